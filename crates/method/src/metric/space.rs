//! Weights that depend on the whole store, frozen at a refit: idf, the centre and the main
//! directions.
//!
//! Invariant: there is one axis for each dimension that some pair had at the refit. Any other
//! dimension can still be weighed, so a space stays usable as the store grows.

use std::sync::LazyLock;

use crate::shards::by_shard;
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use relflow_core::id::{FeatureId, Id, PairId, chain, hash};
use relflow_core::settings::Profile;
use relflow_core::table::{Column, Keys, Table, pack_fields};
use relflow_text::{FAMILIES, family_of};
use rustc_hash::FxHashMap;

use super::latent::Latent;
use super::projection::Projection;
use super::vector::Vector;

/// The centre is the mean of all pairs and this many at the origin, so that in a tiny store no
/// pair falls on it.
const PRIOR_PAIRS: f64 = 10.0;

/// Dimensions are counted in this many ranges, each of which fits the caches.
const RANGES: usize = 8;

/// The main directions are fitted to at most this many pairs, with this many counts together.
const SAMPLE_PAIRS: usize = 4000;
const SAMPLE_COUNTS: usize = 1_500_000;

/// From this many pairs on, a search reads sketches and not all counts.
const SKETCHED_FROM: u64 = 30_000;

/// A lexical count is raised to this power.
const DAMPING: f64 = 0.75;

/// A pair that may be drawn for that sample. The order is that of the draw.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// A hash of its counts, so that the draw is as good as random yet repeats.
    content: u64,
    pair: PairId,
    /// How many counts it has.
    size: usize,
}

/// How much of the store has one dimension.
#[derive(Clone, Copy, Default)]
struct Frequency {
    pairs: u32,
    /// The sum of their counts.
    total: i32,
}

/// How one dimension is weighed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Axis {
    idf: f32,
    /// What is taken from a count first: for an encoded dimension its mean, else 0.
    offset: f32,
    /// The centre's coordinate.
    centre: f32,
}

impl Axis {
    /// That of a coordinate. Nearly all pairs have one, so its rarity says nothing.
    const PLAIN: Self = Self { idf: 1.0, offset: 0.0, centre: 0.0 };
}

/// Turns counts into `Vector`s. The paper's profile has neither idf nor centre.
#[derive(Clone, Default)]
pub struct Space {
    dimensions: Keys<FeatureId>,
    axes: Column<Axis>,
    /// The profile that the vectors are made for.
    pub profile: Profile,
    /// The main directions.
    pub(super) latent: Latent,
    /// How its vectors are sketched, if there are many.
    pub(super) projection: Option<Projection>,
    /// How many pairs there were.
    pairs: u64,
    /// The centre's squared length.
    pub(super) centre_squared_length: f64,
}

pack_fields!(Space { dimensions, axes, latent, projection; profile, pairs, centre_squared_length });

impl Space {
    /// The space before any refit, in which every dimension weighs the same.
    pub fn unfitted(profile: Profile) -> Self {
        Self { profile, ..Self::default() }
    }

    /// The space of these pair vectors.
    pub fn fit(profile: Profile, vectors: &Table<PairId, FeatureId>) -> Self {
        let mut space = Self::unfitted(profile);
        if profile == Profile::Paper {
            return space;
        }
        // Each step weighs the vectors with what the steps before it have found.
        space.pairs = vectors.count_keys() as u64;
        let (dimensions, axes) = space.fit_idf(vectors);
        space.dimensions = dimensions;
        let candidates = space.fit_centre(vectors, axes);
        space.latent = space.fit_latent(vectors, candidates);
        space.projection = (space.pairs >= SKETCHED_FROM).then(|| space.fit_projection());
        space
    }

    pub(super) fn fit_projection(&self) -> Projection {
        let values = self.axes.iter().map(|axis| f64::from(axis.centre));
        let entries: Vec<_> = self.dimensions.iter().copied().zip(values).collect();
        Projection::new(&Vector {
            latent: self.latent.project(&entries),
            entries,
            ..Vector::default()
        })
    }

    /// Every dimension with its axis, in which the centre is still zero.
    fn fit_idf(&self, vectors: &Table<PairId, FeatureId>) -> (Keys<FeatureId>, Vec<Axis>) {
        let mut dimensions = Vec::new();
        let mut axes = Vec::new();
        let count_range = |range| frequencies(vectors, range);
        for frequencies in (0..RANGES).into_par_iter().map(count_range).collect::<Vec<_>>() {
            for (dimension, Frequency { pairs, total }) in frequencies {
                let axis = if family_of(dimension).is_encoded() {
                    Axis { idf: 1.0, offset: total as f32 / pairs as f32, centre: 0.0 }
                } else if family_of(dimension).is_dense() {
                    Axis::PLAIN
                } else {
                    Axis { idf: self.idf_of(pairs) as f32, offset: 0.0, centre: 0.0 }
                };
                dimensions.push(dimension);
                axes.push(axis);
            }
        }
        (dimensions.into(), axes)
    }

    /// Takes `axes` as its own, with the centre filled in. Gives every pair as a candidate for the
    /// sample, which saves another pass.
    fn fit_centre(
        &mut self,
        vectors: &Table<PairId, FeatureId>,
        mut axes: Vec<Axis>,
    ) -> Vec<Candidate> {
        let weigh_shard = |shard| {
            let mut values = Vec::new();
            let mut candidates = Vec::new();
            vectors.for_each_in_shard(shard, |pair, dimensions, counts| {
                let content = chain(
                    hash(bytemuck::cast_slice(dimensions)),
                    hash(bytemuck::cast_slice(counts)),
                );
                candidates.push(Candidate { content, pair, size: dimensions.len() });

                let places: Vec<_> =
                    self.dimensions.find_all(dimensions).into_iter().flatten().collect();
                debug_assert_eq!(places.len(), dimensions.len(), "every dimension has an axis");
                let vector =
                    self.weigh(dimensions, counts, places.iter().map(|&at| axes[at]).collect());
                values
                    .extend(places.into_iter().zip(vector.entries.iter().map(|&(_, value)| value)));
            });
            (values, candidates)
        };
        let mut sums = vec![0.0; axes.len()];
        let mut candidates = Vec::new();
        // The sums are taken in one order, so their rounding does not depend on the cores.
        for (values, more) in by_shard(weigh_shard) {
            candidates.extend(more);
            for (place, value) in values {
                sums[place] += value;
            }
        }
        for (axis, sum) in axes.iter_mut().zip(sums) {
            axis.centre = (sum / (self.pairs as f64 + PRIOR_PAIRS)) as f32;
            self.centre_squared_length += f64::from(axis.centre).powi(2);
        }
        self.axes = axes.into();
        candidates
    }

    /// The main directions of a sample of the `candidates`.
    fn fit_latent(
        &self,
        vectors: &Table<PairId, FeatureId>,
        mut candidates: Vec<Candidate>,
    ) -> Latent {
        candidates.sort_unstable();
        let mut sample = Vec::new();
        let mut size = 0;
        for candidate in candidates.iter().take(SAMPLE_PAIRS) {
            // The cap keeps a few huge pairs from using up the sample.
            size += candidate.size.min(SAMPLE_COUNTS / 100);
            if size > SAMPLE_COUNTS {
                break;
            }
            let vector = vectors
                .with_row(candidate.pair, |dimensions, counts| self.vector(dimensions, counts));
            sample.push(vector.entries);
        }
        let centre = |dimension| self.axes(&[dimension])[0].centre.into();
        Latent::fit(&sample, candidates.len(), centre)
    }

    /// The weight of a dimension, given how many `pairs` have it. It is the root of the usual idf, since
    /// an inner product multiplies two of them.
    fn idf_of(&self, pairs: u32) -> f64 {
        (1.0 + self.pairs.max(1) as f64 / f64::from(pairs)).ln().sqrt()
    }

    /// A dimension that is newer than the space takes the rarest idf; an encoded one has no
    /// weight until its mean is known.
    fn axes(&self, dimensions: &[FeatureId]) -> Vec<Axis> {
        let known = &self.axes[..];
        let rarest = self.idf_of(1) as f32;
        let axis = |(place, dimension): (Option<usize>, &FeatureId)| match place {
            Some(place) => known[place],
            None if family_of(*dimension).is_encoded() => Axis::zeroed(),
            None if family_of(*dimension).is_dense() => Axis::PLAIN,
            None => Axis { idf: rarest, ..Axis::zeroed() },
        };
        self.dimensions.find_all(dimensions).into_iter().zip(dimensions).map(axis).collect()
    }

    /// For each of `dimensions`, `[idf, offset]`: a damped count loses the offset, and is then
    /// multiplied by the idf.
    pub fn weighting(&self, dimensions: &[FeatureId]) -> impl Iterator<Item = [f64; 2]> + use<> {
        self.axes(dimensions).into_iter().map(|axis| [axis.idf.into(), axis.offset.into()])
    }

    /// What a count is worth before idf. A logarithm would let the many features that a
    /// well-covered pair has once outweigh the few that it has often.
    #[inline]
    pub fn damp(&self, dimension: FeatureId, count: i32) -> f64 {
        // Nearly all counts are small, and a search damps millions of them.
        static SMALL: LazyLock<[f64; 256]> =
            LazyLock::new(|| std::array::from_fn(|count| (count as f64).powf(DAMPING)));
        match self.profile {
            Profile::Paper => count.into(),
            _ if family_of(dimension).is_dense() => count.into(),
            _ => {
                SMALL.get(count as usize).copied().unwrap_or_else(|| f64::from(count).powf(DAMPING))
            }
        }
    }

    /// The vector of these counts: each family is normalised, then given its share.
    pub fn vector(&self, dimensions: &[FeatureId], counts: &[i32]) -> Vector {
        self.weigh(dimensions, counts, self.axes(dimensions))
    }

    fn weigh(&self, dimensions: &[FeatureId], counts: &[i32], axes: Vec<Axis>) -> Vector {
        debug_assert_eq!(dimensions.len(), counts.len());
        debug_assert!(dimensions.is_sorted(), "a vector's entries ascend");
        let mut squared_lengths = [0.0; FAMILIES.len()];
        let mut centre_products = [0.0; FAMILIES.len()];
        let mut entries = Vec::with_capacity(dimensions.len());
        for ((&dimension, &count), axis) in dimensions.iter().zip(counts).zip(axes) {
            let value =
                (self.damp(dimension, count) - f64::from(axis.offset)) * f64::from(axis.idf);
            squared_lengths[dimension.family()] += value * value;
            centre_products[dimension.family()] += value * f64::from(axis.centre);
            entries.push((dimension, value));
        }

        let scales = family_scales(squared_lengths);
        for (dimension, value) in &mut entries {
            *value *= scales[dimension.family()];
        }
        let scaled = centre_products.iter().zip(scales).map(|(product, scale)| product * scale);
        let latent = self.latent.project(&entries);
        Vector { entries, centre_product: scaled.sum(), latent, scales }
    }
}

/// What to multiply families of these squared lengths by, for each to have its share of a vector of
/// length one.
fn family_scales(squared_lengths: [f64; FAMILIES.len()]) -> [f64; FAMILIES.len()] {
    // A family that the pair lacks leaves its share to the others.
    let share =
        |family: usize| if squared_lengths[family] > 0.0 { FAMILIES[family].share } else { 0.0 };
    let shares: f64 = (0..FAMILIES.len()).map(share).sum();
    std::array::from_fn(|family| {
        (share(family) / (shares * squared_lengths[family]).max(f64::MIN_POSITIVE)).sqrt()
    })
}

/// The dimensions in one of the [`RANGES`], in order, with their frequencies.
fn frequencies(vectors: &Table<PairId, FeatureId>, range: usize) -> Vec<(FeatureId, Frequency)> {
    let mut frequencies = FxHashMap::<FeatureId, Frequency>::default();
    vectors.for_each(|_, dimensions, counts| {
        let start = dimensions.partition_point(|dimension| dimension.part(RANGES) < range);
        let end = dimensions.partition_point(|dimension| dimension.part(RANGES) <= range);
        for (&dimension, &count) in dimensions[start..end].iter().zip(&counts[start..]) {
            let frequency = frequencies.entry(dimension).or_default();
            frequency.pairs += 1;
            frequency.total = frequency.total.saturating_add(count);
        }
    });
    let mut frequencies: Vec<_> = frequencies.into_iter().collect();
    frequencies.sort_unstable_by_key(|&(dimension, _)| dimension);
    frequencies
}

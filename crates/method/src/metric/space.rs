//! Weights that depend on the whole store, frozen at a refit: idf, the centre and the main
//! directions.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use relflow_core::id::{FeatureId, Id, PairId, chain, hash};
use relflow_core::parallel;
use relflow_core::settings::Profile;
use relflow_core::table::{Column, Keys, SHARDS, Table, pack_fields};
use relflow_text::FAMILIES;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::latent::Latent;

/// The centre is the mean of all pairs and this many at the origin, so that in a tiny store no
/// pair falls on it.
const PHANTOM_PAIRS: f64 = 10.0;

/// Dimensions are counted in this many ranges, each of which fits the caches.
const RANGES: usize = 8;

/// The main directions are fitted to at most this many pairs, and counts.
const SAMPLE: (usize, usize) = (4000, 1_500_000);

/// A weighted pair vector of length one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vector {
    /// The dimensions in ascending order, with their values.
    pub entries: Vec<(FeatureId, f64)>,
    /// Its inner product with the centre.
    pub lean: f64,
    /// Its further coordinates, along the main directions.
    pub latent: Vec<f64>,
    /// What each family's damped, idf-weighted counts were multiplied by.
    pub scales: [f64; FAMILIES.len()],
}

impl Vector {
    /// The inner product of the further coordinates.
    pub fn kinship(&self, other: &Self) -> f64 {
        ndarray::aview1(&self.latent).dot(&ndarray::aview1(&other.latent))
    }

    /// The products with `other`, dimension by dimension.
    pub fn products<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (FeatureId, f64)> + 'a {
        let mut theirs = other.entries.iter().peekable();
        self.entries.iter().filter_map(move |&(dimension, value)| {
            while theirs.next_if(|entry| entry.0 < dimension).is_some() {}
            Some((dimension, value * theirs.next_if(|entry| entry.0 == dimension)?.1))
        })
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Axis {
    idf: f32,
    /// What is taken from a count first: for an encoded dimension its mean, else 0.
    offset: f32,
    centre: f32,
}

/// Turns counts into [`Vector`]s. The paper's profile has neither idf nor centre.
#[derive(Clone, Default)]
pub struct Space {
    dimensions: Keys<FeatureId>,
    axes: Column<Axis>,
    /// The profile.
    pub profile: Profile,
    /// The directions along which features occur together.
    pub latent: Latent,
    pairs: u64,
    /// The centre's squared length.
    pub centre_mass: f64,
}

pack_fields!(Space { dimensions, axes, latent; profile, pairs, centre_mass });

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
        space.pairs = vectors.count_keys() as u64;
        let (mut dimensions, mut axes) = (Vec::new(), Vec::new());
        let spread = |range| spread(vectors, range);
        parallel::in_order(RANGES, vectors.size(), spread, |spread| {
            for (dimension, (pairs, sum)) in spread {
                let (idf, offset) = match relflow_text::family_of(dimension).is_encoded() {
                    true => (1.0, sum as f32 / pairs as f32),
                    false => (space.idf_of(pairs) as f32, 0.0),
                };
                dimensions.push(dimension);
                axes.push(Axis { idf, offset, centre: 0.0 });
            }
        });
        let (dimensions, mut sums) = (Keys::from(dimensions), vec![0.0; axes.len()]);
        let values = |shard| {
            let (mut values, mut draws) = (Vec::new(), Vec::new());
            vectors.for_each_in_shard(shard, |pair, own, counts| {
                let content =
                    chain(hash(bytemuck::cast_slice(own)), hash(bytemuck::cast_slice(counts)));
                draws.push((content, pair, own.len()));
                let places: Vec<_> = dimensions.find_all(own).into_iter().flatten().collect();
                let vector = space.weigh(own, counts, places.iter().map(|&at| axes[at]).collect());
                values.extend(places.into_iter().zip(vector.entries.iter().map(|entry| entry.1)));
            });
            (values, draws)
        };
        let mut draws = Vec::new();
        parallel::in_order(SHARDS, vectors.size(), values, |(values, more)| {
            draws.extend(more);
            values.into_iter().for_each(|(place, value)| sums[place] += value);
        });
        for (axis, sum) in axes.iter_mut().zip(sums) {
            axis.centre = (sum / (space.pairs as f64 + PHANTOM_PAIRS)) as f32;
            space.centre_mass += f64::from(axis.centre).powi(2);
        }
        let (space, mut counts) = (Self { dimensions, axes: axes.into(), ..space }, 0);
        draws.sort_unstable();
        let drawn = draws.iter().take(SAMPLE.0).take_while(|draw| {
            counts += draw.2.min(SAMPLE.1 / 100);
            counts <= SAMPLE.1
        });
        let entries =
            |draw: &(_, PairId, _)| vectors.with_row(draw.1, |own, n| space.vector(own, n).entries);
        let centre = |dimension| space.axes(&[dimension])[0].centre.into();
        let latent = Latent::fit(&drawn.map(entries).collect::<Vec<_>>(), draws.len(), centre);
        Self { latent, ..space }
    }

    fn idf_of(&self, pairs: u32) -> f64 {
        (1.0 + self.pairs.max(1) as f64 / f64::from(pairs)).ln().sqrt()
    }

    /// A dimension that is newer than the space takes the rarest idf; an encoded one has no
    /// weight until its mean is known.
    fn axes(&self, dimensions: &[FeatureId]) -> Vec<Axis> {
        let (known, rarest) = (&self.axes[..], self.idf_of(1) as f32);
        let axis = |(place, dimension): (Option<usize>, &FeatureId)| match place {
            Some(place) => known[place],
            None if relflow_text::family_of(*dimension).is_encoded() => Axis::zeroed(),
            None => Axis { idf: rarest, ..Axis::zeroed() },
        };
        self.dimensions.find_all(dimensions).into_iter().zip(dimensions).map(axis).collect()
    }

    /// For each of `dimensions`, what a damped count is multiplied by, and what it loses before.
    pub fn weighting(&self, dimensions: &[FeatureId]) -> impl Iterator<Item = [f64; 2]> + use<> {
        self.axes(dimensions).into_iter().map(|axis| [axis.idf.into(), axis.offset.into()])
    }

    /// What a count is worth before idf. A logarithm would let the many features that a
    /// well-covered pair has once outweigh the few that it has often.
    #[inline]
    pub fn damp(&self, dimension: FeatureId, count: i32) -> f64 {
        static SMALL: LazyLock<[f64; 256]> =
            LazyLock::new(|| std::array::from_fn(|count| (count as f64).powf(0.75)));
        match self.profile {
            Profile::Paper => count.into(),
            _ if relflow_text::family_of(dimension).is_encoded() => count.into(),
            _ => SMALL.get(count as usize).copied().unwrap_or_else(|| f64::from(count).powf(0.75)),
        }
    }

    /// The vector of these counts: each family is normalised, then given its share.
    pub fn vector(&self, dimensions: &[FeatureId], counts: &[i32]) -> Vector {
        self.weigh(dimensions, counts, self.axes(dimensions))
    }

    fn weigh(&self, dimensions: &[FeatureId], counts: &[i32], axes: Vec<Axis>) -> Vector {
        let (mut masses, mut leans) = ([0.0; FAMILIES.len()], [0.0; FAMILIES.len()]);
        let weighted =
            dimensions.iter().zip(counts).zip(axes).map(|((&dimension, &count), axis)| {
                let value =
                    (self.damp(dimension, count) - f64::from(axis.offset)) * f64::from(axis.idf);
                masses[dimension.family()] += value * value;
                leans[dimension.family()] += value * f64::from(axis.centre);
                (dimension, value)
            });
        let mut entries: Vec<_> = weighted.collect();
        let share = |family: usize| if masses[family] > 0.0 { FAMILIES[family].share } else { 0.0 };
        let shares: f64 = (0..FAMILIES.len()).map(share).sum();
        let scale =
            |family| (share(family) / (shares * masses[family]).max(f64::MIN_POSITIVE)).sqrt();
        let scales: [f64; FAMILIES.len()] = std::array::from_fn(scale);
        entries.iter_mut().for_each(|(dimension, value)| *value *= scales[dimension.family()]);
        Vector {
            latent: self.latent.project(&entries),
            entries,
            lean: leans.iter().zip(scales).map(|(lean, scale)| lean * scale).sum(),
            scales,
        }
    }
}

/// The dimensions in one of the [`RANGES`], in order, each with the number of pairs that have it
/// and the sum of their counts.
fn spread(vectors: &Table<PairId, FeatureId>, range: usize) -> Vec<(FeatureId, (u32, i32))> {
    let mut spread = FxHashMap::<FeatureId, (u32, i32)>::default();
    vectors.for_each(|_, all, counts| {
        let [start, end] = [range, range + 1].map(|r| all.partition_point(|d| d.part(RANGES) < r));
        for (&dimension, &count) in all[start..end].iter().zip(&counts[start..]) {
            let (pairs, sum) = spread.entry(dimension).or_default();
            (*pairs, *sum) = (*pairs + 1, sum.saturating_add(count));
        }
    });
    let mut spread: Vec<_> = spread.into_iter().collect();
    spread.sort_unstable();
    spread
}

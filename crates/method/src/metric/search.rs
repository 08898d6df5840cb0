//! Finds the pairs nearest to some examples by one pass over all pair vectors.

use bytemuck::{Pod, Zeroable};
use ndarray::{Array2, Axis};
use relflow_core::id::{FeatureId, Id, PairId};
use relflow_core::parallel;
use relflow_core::settings::Profile;
use relflow_core::table::{Column, SHARDS, Table, pack_fields};
use relflow_text::FAMILIES;
use rustc_hash::FxHashMap;

use super::model::{Model, Point, distance};
use super::space::Vector;

/// Of the pairs that have changed since the refit, the most promising are summarised anew until
/// they have this many counts together, and no fewer than [`LEAST_FRESH`].
const FRESH_COUNTS: usize = 1_000_000;
const LEAST_FRESH: usize = 200;

/// Pairs are summarised this many at a time, so that the metric is a matrix product.
const BATCH: usize = 256;

/// What the pass needs of a pair besides its counts. Working it out costs O(anchors²).
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Summary {
    /// Tells whether the counts are still those that were summarised.
    checksum: u32,
    scales: [f32; FAMILIES.len()],
    lean: f32,
    mass: f32,
}

#[inline]
fn checksum(dimensions: &[FeatureId], counts: &[i32]) -> u32 {
    let terms =
        dimensions.iter().zip(counts).map(|(id, &n)| (id.0 >> 16 | 1).wrapping_mul(n as u64));
    terms.fold(0, u64::wrapping_add) as u32
}

/// The summary of every pair at the refit.
#[derive(Default)]
pub struct Summaries {
    pairs: Column<PairId>,
    all: Column<Summary>,
}

pack_fields!(Summaries { pairs, all; });

/// One stretched vector that ranks pairs as their mean distance to the examples does.
struct Probe {
    /// Its weights, with idf applied.
    weights: FxHashMap<FeatureId, f32>,
    sieve: Sieve,
    /// Its inner product with the offsets.
    offsets: Products,
    lean: f64,
    /// The squared length to use for it.
    mass: f64,
}

/// Rules out most dimensions that a [`Probe`] lacks, with no branch to guess wrong.
struct Sieve(Vec<u64>);

impl Sieve {
    fn of<'a>(dimensions: impl ExactSizeIterator<Item = &'a FeatureId>) -> Self {
        let mut this = Self(vec![0; dimensions.len() / 2 + 1]);
        for dimension in dimensions {
            let bit = dimension.part(64 * this.0.len());
            this.0[bit / 64] |= 1 << (bit % 64);
        }
        this
    }

    /// The places of those of `dimensions` that pass, in `places`.
    #[inline]
    fn sift<'a>(&self, dimensions: &[FeatureId], places: &'a mut Vec<usize>) -> &'a [usize] {
        places.resize(places.len().max(dimensions.len()), 0);
        let mut passed = 0;
        for (place, dimension) in dimensions.iter().enumerate() {
            let bit = dimension.part(64 * self.0.len());
            places[passed] = place;
            passed += (self.0[bit / 64] >> (bit % 64) & 1) as usize;
        }
        &places[..passed]
    }
}

/// The inner product with a [`Probe`] in each family, before the family is scaled.
type Products = [f32; FAMILIES.len()];

/// A pair that has changed since its summary was made.
struct Changed {
    pair: PairId,
    products: Products,
    counts: usize,
    /// Its cosine with the probe as far as the lexical counts alone tell.
    promise: f64,
}

impl Model {
    /// Summarises every pair.
    pub(super) fn summarise(&self, vectors: &Table<PairId, FeatureId>) -> Summaries {
        let (mut pairs, mut all, m) = (Vec::new(), Vec::new(), self.m.mapv(|value| value as f32));
        let summarise = |shard| {
            let (mut pairs, mut all, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
            vectors.for_each_in_shard(shard, |pair, dimensions, counts| {
                pairs.push(pair);
                waiting.push(self.weighed(dimensions, counts));
                if waiting.len() == BATCH {
                    all.extend(self.summaries_of(&m, std::mem::take(&mut waiting)));
                }
            });
            all.extend(self.summaries_of(&m, waiting));
            (pairs, all)
        };
        parallel::in_order(SHARDS, vectors.size(), summarise, |(more_pairs, more)| {
            pairs.extend(more_pairs);
            all.extend(more);
        });
        Summaries { pairs: pairs.into(), all: all.into() }
    }

    fn weighed(&self, dimensions: &[FeatureId], counts: &[i32]) -> (u32, Vector) {
        (checksum(dimensions, counts), self.space.vector(dimensions, counts))
    }

    /// The summaries of vectors with their checksums. `m` is M in single precision.
    fn summaries_of(&self, m: &Array2<f32>, vectors: Vec<(u32, Vector)>) -> Vec<Summary> {
        let mut products = Array2::<f32>::zeros((vectors.len(), m.nrows()));
        for (mut row, (_, vector)) in products.rows_mut().into_iter().zip(&vectors) {
            let exact = self.anchors.products(&self.space, vector, m.nrows());
            row.zip_mut_with(&exact, |product, &exact| *product = exact as f32);
        }
        let learned = (products.dot(m) * &products).sum_axis(Axis(1));
        let summary = |((checksum, vector), learned): ((u32, Vector), f32)| Summary {
            checksum,
            scales: vector.scales.map(|scale| scale as f32),
            lean: vector.lean as f32,
            mass: self.plain_mass(&vector) as f32 + learned,
        };
        vectors.into_iter().zip(learned).map(summary).collect()
    }

    /// The `top` pairs that `admit` lets in with the least mean distance to `examples`, nearest
    /// first. The pass ranks in single precision; the best of it are measured again in full.
    pub fn nearest(
        &self,
        vectors: &Table<PairId, FeatureId>,
        examples: &[Point],
        top: usize,
        admit: impl Fn(PairId) -> bool + Sync,
    ) -> Vec<(PairId, f64)> {
        let (probe, wanted) = (self.probe(examples), top.saturating_mul(2).saturating_add(16));
        let (mut ranked, mut changed) = (Vec::new(), Vec::new());
        let scan = |shard| self.scan(vectors, shard, &probe, &admit);
        parallel::in_order(SHARDS, vectors.size(), scan, |(more_ranked, more_changed)| {
            ranked.extend(more_ranked);
            changed.extend(more_changed);
        });
        changed.sort_by(|one: &Changed, other| other.promise.total_cmp(&one.promise));
        let mut counts = 0;
        let affordable = changed.iter().take_while(|next| {
            counts += next.counts;
            counts <= FRESH_COUNTS
        });
        changed.truncate(affordable.count().max(LEAST_FRESH).max(wanted));
        let m = if changed.is_empty() { Array2::zeros((0, 0)) } else { self.m.mapv(|v| v as f32) };
        for batch in changed.chunks(BATCH) {
            let weighed = |own: &Changed| vectors.with_row(own.pair, |own, n| self.weighed(own, n));
            let summaries = self.summaries_of(&m, batch.iter().map(weighed).collect());
            ranked.extend(batch.iter().zip(summaries).map(|(changed, summary)| {
                (changed.pair, self.estimate(&probe, changed.products, summary))
            }));
        }
        keep_nearest(&mut ranked, wanted);
        for (pair, distance) in &mut ranked {
            let point =
                vectors.with_row(*pair, |own, counts| self.point(self.space.vector(own, counts)));
            *distance = self.mean_distance(examples, &point);
        }
        keep_nearest(&mut ranked, top);
        ranked
    }

    /// The distances of one shard's pairs from `probe`, and the pairs that have no summary.
    fn scan(
        &self,
        vectors: &Table<PairId, FeatureId>,
        shard: usize,
        probe: &Probe,
        admit: impl Fn(PairId) -> bool,
    ) -> (Vec<(PairId, f64)>, Vec<Changed>) {
        let (known, summaries) = (&self.summaries.pairs[..], &self.summaries.all[..]);
        let mut next = known.partition_point(|pair| pair.part(SHARDS) < shard);
        let (mut ranked, mut changed, mut places) = (Vec::new(), Vec::new(), Vec::new());
        vectors.for_each_in_shard(shard, |pair, dimensions, counts| {
            next += known[next..].iter().take_while(|&&known| known < pair).count();
            if !admit(pair) {
                return;
            }
            let mut products = Products::default();
            for &place in probe.sieve.sift(dimensions, &mut places) {
                let (dimension, count) = (dimensions[place], counts[place]);
                if let Some(weight) = probe.weights.get(&dimension) {
                    products[dimension.family()] +=
                        weight * self.space.damp(dimension, count) as f32;
                }
            }
            match summaries.get(next).filter(|_| known[next] == pair) {
                Some(&summary) if summary.checksum == checksum(dimensions, counts) => {
                    ranked.push((pair, self.estimate(probe, products, summary)));
                }
                _ => {
                    let lexical = dimensions
                        .iter()
                        .zip(counts)
                        .filter(|own| !relflow_text::family_of(*own.0).is_encoded());
                    let mass = lexical.map(|(&own, &count)| self.space.damp(own, count).powi(2));
                    let promise = f64::from(
                        products.iter().sum::<f32>()
                            - products[relflow_text::encoded_dimension(0).family()],
                    ) / mass.sum::<f64>().sqrt().max(1.0);
                    changed.push(Changed { pair, products, counts: counts.len(), promise });
                }
            }
        });
        (ranked, changed)
    }

    fn estimate(&self, probe: &Probe, products: Products, summary: Summary) -> f64 {
        let plain = (0..FAMILIES.len()).map(|family| {
            f64::from((products[family] - probe.offsets[family]) * summary.scales[family])
        });
        let inner = self.centred(plain.sum(), probe.lean, summary.lean.into());
        distance(self.space.profile, inner, probe.mass, summary.mass.into())
    }

    /// The mean distance of `point` to `examples`.
    pub fn mean_distance(&self, examples: &[Point], point: &Point) -> f64 {
        examples.iter().map(|example| self.distance(example, point)).sum::<f64>()
            / examples.len() as f64
    }

    fn probe(&self, examples: &[Point]) -> Probe {
        let is_cosine = self.space.profile == Profile::Default;
        let share =
            |point: &Point| if is_cosine { point.mass.max(1e-12).sqrt().recip() } else { 1.0 };
        let shares: f64 = examples.iter().map(share).sum();
        let (mut weights, mut lean, mut mass) = (FxHashMap::default(), 0.0, 0.0);
        let mut offsets = Products::default();
        for example in examples {
            let (stretched, share) = (self.stretch(example), share(example) / shares);
            let (further, constant) = self.space.latent.pull_back(&stretched.latent);
            lean += share * (stretched.lean + constant);
            mass += share * example.mass;
            let (dimensions, values): (Vec<_>, Vec<_>) =
                stretched.entries.into_iter().chain(further).unzip();
            for ((&dimension, value), [idf, offset]) in
                dimensions.iter().zip(values).zip(self.space.weighting(&dimensions))
            {
                *weights.entry(dimension).or_default() += (share * value * idf) as f32;
                offsets[dimension.family()] += (share * value * idf * offset) as f32;
            }
        }
        Probe { sieve: Sieve::of(weights.keys()), weights, offsets, lean, mass }
    }
}

fn keep_nearest(ranked: &mut Vec<(PairId, f64)>, top: usize) {
    let order = |one: &(PairId, f64), other: &(PairId, f64)| {
        one.1.total_cmp(&other.1).then(one.0.cmp(&other.0))
    };
    if top < ranked.len() {
        ranked.select_nth_unstable_by(top, order);
        ranked.truncate(top);
    }
    ranked.sort_unstable_by(order);
}

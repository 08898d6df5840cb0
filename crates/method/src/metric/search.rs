//! Finds the pairs nearest to some examples.
//!
//! The examples become one query vector. A pass over all pair vectors estimates each pair's distance
//! from it in single precision, with the help of the pair's [`PairSummary`]. In a large store the pass
//! is over sketches, and over the vectors that have changed since those were made.
//!
//! Invariant: estimates only choose candidates. Every distance returned is measured in full.

use ndarray::{Array2, Axis};
use rayon::prelude::*;
use relflow_core::id::{FeatureId, Id, PairId};
use relflow_core::settings::Profile;
use relflow_core::table::{SHARDS, Table};
use relflow_text::FAMILIES;
use rustc_hash::{FxHashMap, FxHashSet};

use super::filter::DimensionFilter;
use super::model::{Model, Point, distance};
use super::summary::{PairSummary, Summaries, checksum};
use super::vector::Vector;

/// Of the pairs that have changed since the refit, those that look nearest are summarised anew
/// until they have this many counts together, and no fewer than [`LEAST_FRESH`].
const FRESH_COUNTS: usize = 1_000_000;
const LEAST_FRESH: usize = 200;

/// Sketches are rougher than summaries, so this many more of their best are measured.
const SKETCH_MARGIN: usize = 200;

/// An example is searched for by at most this many of its dimensions, the heaviest. The many others
/// of a very large pair would miss the caches on every count, and move few estimates.
const HEAVIEST: usize = 20_000;

/// Pairs are summarised this many at a time, so that the metric is a matrix product.
const BATCH: usize = 256;

/// A vector with the metric applied. It ranks pairs as their mean distance to the examples does.
struct Query {
    /// Its weights, with idf applied.
    weights: FxHashMap<FeatureId, f32>,
    /// Rules out most dimensions that `weights` lacks.
    filter: DimensionFilter,
    /// Its inner product with the offsets that are taken from counts.
    offsets: Products,
    /// Its inner product with the centre.
    centre_product: f64,
    /// The weighted mean of the examples' squared lengths.
    squared_length: f64,
}

/// The inner product with a [`Query`] in each family, before the family is scaled.
type Products = [f32; FAMILIES.len()];

/// A pair's vector on its way to a summary.
struct Unsummarised {
    checksum: u32,
    vector: Vector,
}

/// A pair that is new, or has changed since its summary was made.
struct Changed {
    pair: PairId,
    products: Products,
    /// How many counts it has, which is what a new summary costs.
    counts: usize,
    /// Its cosine with the query as far as its unweighted counts tell.
    rough_cosine: f64,
}

/// What a pass has found.
#[derive(Default)]
struct Scanned {
    /// The pairs that have a summary, with their estimated distances.
    estimates: Vec<(PairId, f64)>,
    changed: Vec<Changed>,
}

impl Model {
    /// Summarises every pair.
    pub(super) fn summarise(&self, vectors: &Table<PairId, FeatureId>) -> Summaries {
        let m = self.m.mapv(|value| value as f32);
        let summarise_shard = |shard| {
            let mut pairs = Vec::new();
            let mut summaries = Vec::new();
            let mut batch = Vec::new();
            vectors.for_each_in_shard(shard, |pair, dimensions, counts| {
                pairs.push(pair);
                batch.push(self.unsummarised(dimensions, counts));
                if batch.len() == BATCH {
                    summaries.extend(self.summaries_of(&m, std::mem::take(&mut batch)));
                }
            });
            summaries.extend(self.summaries_of(&m, batch));
            pairs.into_iter().zip(summaries)
        };
        let (pairs, all): (Vec<_>, Vec<_>) =
            (0..SHARDS).into_par_iter().flat_map_iter(summarise_shard).unzip();
        debug_assert!(pairs.is_sorted(), "a search walks the summaries in step with the table");
        Summaries { pairs: pairs.into(), all: all.into() }
    }

    fn unsummarised(&self, dimensions: &[FeatureId], counts: &[i32]) -> Unsummarised {
        let vector = self.space.vector(dimensions, counts);
        Unsummarised { checksum: checksum(dimensions, counts), vector }
    }

    /// The summaries of one batch. `m` is M in single precision.
    fn summaries_of(&self, m: &Array2<f32>, batch: Vec<Unsummarised>) -> Vec<PairSummary> {
        let mut products = Array2::<f32>::zeros((batch.len(), m.nrows()));
        for (mut row, unsummarised) in products.rows_mut().into_iter().zip(&batch) {
            let exact = self.anchors.products(&self.space, &unsummarised.vector, m.nrows());
            row.zip_mut_with(&exact, |product, &exact| *product = exact as f32);
        }
        // What the metric adds to each squared length: (Xᵀx)ᵀ M (Xᵀx).
        let learned = (products.dot(m) * &products).sum_axis(Axis(1));
        let summary =
            |(Unsummarised { checksum, vector }, learned): (Unsummarised, f32)| PairSummary {
                checksum,
                scales: vector.scales.map(|scale| scale as f32),
                centre_product: vector.centre_product as f32,
                squared_length: self.plain_squared_length(&vector) as f32 + learned,
            };
        batch.into_iter().zip(learned).map(summary).collect()
    }

    /// The `top` pairs that `admit` lets in with the least mean distance to `examples`, nearest
    /// first. A large store is spared a pass if it knows the pairs that have `changed` since the refit.
    pub fn nearest(
        &self,
        vectors: &Table<PairId, FeatureId>,
        changed: Option<&[PairId]>,
        examples: &[Point],
        top: usize,
        admit: impl Fn(PairId) -> bool + Sync,
    ) -> Vec<(PairId, f64)> {
        // Estimates can swap close pairs, so more are kept than were asked for.
        let wanted = top.saturating_mul(2).saturating_add(16);
        let mut candidates = match &self.space.projection {
            Some(projection) => {
                let listed = || self.sketches.outdated_by(vectors);
                let mut changed = changed.map_or_else(listed, <[_]>::to_vec);
                let is_gone = |pair: &mut PairId| vectors.get(*pair).is_none();
                let gone: FxHashSet<_> = changed.extract_if(.., is_gone).collect();
                changed.retain(|&pair| admit(pair));
                // The old sketch of a changed pair is a second chance for it.
                let may_stand = |pair| !gone.contains(&pair) && admit(pair);
                let mut ranked = self.rank_sketches(projection, examples, may_stand);
                keep_nearest(&mut ranked, wanted.saturating_add(SKETCH_MARGIN));
                let fresh = self.likeliest_of(vectors, changed, examples, wanted);
                ranked.into_iter().map(|(pair, _)| pair).chain(fresh).collect()
            }
            None => self.likeliest_of_all(vectors, examples, wanted, &admit),
        };
        candidates.sort_unstable();
        candidates.dedup();

        let measure = |pair| {
            let point =
                vectors.with_row(pair, |dimensions, counts| self.place(dimensions, counts))?;
            Some((pair, self.mean_distance(examples, &point)))
        };
        let mut ranked = candidates.into_par_iter().filter_map(measure).collect();
        keep_nearest(&mut ranked, top);
        ranked
    }

    /// The `wanted` pairs that one pass over all `vectors` puts nearest to `examples`.
    fn likeliest_of_all(
        &self,
        vectors: &Table<PairId, FeatureId>,
        examples: &[Point],
        wanted: usize,
        admit: impl Fn(PairId) -> bool + Sync,
    ) -> Vec<PairId> {
        let query = self.query(examples);
        let mut ranked = Vec::new();
        let mut changed = Vec::new();
        let scan = |shard| self.scan(vectors, shard, &query, &admit);
        for scanned in (0..SHARDS).into_par_iter().map(scan).collect::<Vec<_>>() {
            ranked.extend(scanned.estimates);
            changed.extend(scanned.changed);
        }
        self.likeliest(vectors, &query, Scanned { estimates: ranked, changed }, wanted)
    }

    /// The `wanted` of some changed `pairs` that seem nearest to `examples`.
    fn likeliest_of(
        &self,
        vectors: &Table<PairId, FeatureId>,
        pairs: Vec<PairId>,
        examples: &[Point],
        wanted: usize,
    ) -> Vec<PairId> {
        if pairs.len() <= wanted.max(LEAST_FRESH) {
            return pairs;
        }
        let query = self.query(examples);
        let compare = |places: &mut Vec<usize>, pair| {
            vectors.with_row(pair, |dimensions, counts| {
                let products = self.products(&query, dimensions, counts, places);
                self.changed(pair, products, dimensions, counts)
            })
        };
        let changed = pairs.into_par_iter().map_init(Vec::new, compare).collect();
        self.likeliest(vectors, &query, Scanned { estimates: Vec::new(), changed }, wanted)
    }

    /// The `wanted` pairs of a pass with the least estimates.
    fn likeliest(
        &self,
        vectors: &Table<PairId, FeatureId>,
        query: &Query,
        Scanned { mut estimates, mut changed }: Scanned,
        wanted: usize,
    ) -> Vec<PairId> {
        keep_affordable(&mut changed, wanted);
        estimates.extend(self.estimate_changed(vectors, query, &changed));
        keep_nearest(&mut estimates, wanted);
        estimates.into_iter().map(|(pair, _)| pair).collect()
    }

    /// Compares the pairs of one shard with `query`.
    fn scan(
        &self,
        vectors: &Table<PairId, FeatureId>,
        shard: usize,
        query: &Query,
        admit: impl Fn(PairId) -> bool,
    ) -> Scanned {
        let summarised = &self.summaries.pairs[..];
        let summaries = &self.summaries.all[..];
        let mut next = summarised.partition_point(|pair| pair.part(SHARDS) < shard);
        let mut scanned = Scanned::default();
        let mut places = Vec::new();
        vectors.for_each_in_shard(shard, |pair, dimensions, counts| {
            // Both lists ascend, so no search for the summary is needed.
            next += summarised[next..].iter().take_while(|&&known| known < pair).count();
            if !admit(pair) {
                return;
            }
            let products = self.products(query, dimensions, counts, &mut places);
            if summarised.get(next) == Some(&pair)
                && let Some(&summary) = summaries.get(next)
                && summary.checksum == checksum(dimensions, counts)
            {
                scanned.estimates.push((pair, self.estimate(query, products, summary)));
            } else {
                scanned.changed.push(self.changed(pair, products, dimensions, counts));
            }
        });
        scanned
    }

    /// The inner product of `query` with these counts. `places` is scratch memory.
    #[inline]
    fn products(
        &self,
        query: &Query,
        dimensions: &[FeatureId],
        counts: &[i32],
        places: &mut Vec<usize>,
    ) -> Products {
        let mut products = Products::default();
        for &place in query.filter.passing(dimensions, places) {
            let dimension = dimensions[place];
            if let Some(weight) = query.weights.get(&dimension) {
                let value = self.space.damp(dimension, counts[place]) as f32;
                products[dimension.family()] += weight * value;
            }
        }
        products
    }

    fn changed(
        &self,
        pair: PairId,
        products: Products,
        dimensions: &[FeatureId],
        counts: &[i32],
    ) -> Changed {
        let rough_cosine = self.rough_cosine(products, dimensions, counts);
        Changed { pair, products, counts: counts.len(), rough_cosine }
    }

    /// A cheap stand-in for the cosine of a pair that has no summary. The encoder's family is left
    /// out, since its counts mean little until their offsets are taken off.
    fn rough_cosine(&self, products: Products, dimensions: &[FeatureId], counts: &[i32]) -> f64 {
        let mut squares = [0.0; FAMILIES.len()];
        for (&dimension, &count) in dimensions.iter().zip(counts) {
            squares[dimension.family()] += self.space.damp(dimension, count).powi(2);
        }
        let counted = (0..FAMILIES.len()).filter(|&family| !FAMILIES[family].is_encoded());
        counted.map(|family| f64::from(products[family]) / squares[family].sqrt().max(1.0)).sum()
    }

    /// The estimated distances of `changed` pairs, from summaries that are made for this search.
    fn estimate_changed(
        &self,
        vectors: &Table<PairId, FeatureId>,
        query: &Query,
        changed: &[Changed],
    ) -> Vec<(PairId, f64)> {
        // Converting M is costly, and right after a refit nothing needs it.
        if changed.is_empty() {
            return Vec::new();
        }
        let m = self.m.mapv(|value| value as f32);
        let read = |stale: &Changed| {
            vectors.with_row(stale.pair, |dimensions, counts| self.unsummarised(dimensions, counts))
        };
        let of_batch = |batch: &[Changed]| {
            let summaries = self.summaries_of(&m, batch.iter().map(read).collect());
            let estimate = |(stale, summary): (&Changed, _)| {
                (stale.pair, self.estimate(query, stale.products, summary))
            };
            batch.iter().zip(summaries).map(estimate).collect::<Vec<_>>()
        };
        changed.par_chunks(BATCH).flat_map_iter(of_batch).collect()
    }

    /// The distance from `query` of the pair with these products and this summary.
    fn estimate(&self, query: &Query, products: Products, summary: PairSummary) -> f64 {
        let scaled = |family: usize| {
            f64::from((products[family] - query.offsets[family]) * summary.scales[family])
        };
        let plain = (0..FAMILIES.len()).map(scaled).sum();
        let inner = self.centred(plain, query.centre_product, summary.centre_product.into());
        distance(self.space.profile, inner, query.squared_length, summary.squared_length.into())
    }

    /// The mean distance of `point` to `examples`.
    pub fn mean_distance(&self, examples: &[Point], point: &Point) -> f64 {
        let sum: f64 = examples.iter().map(|example| self.distance(example, point)).sum();
        sum / examples.len() as f64
    }

    /// The weighted mean of `examples`, as weights on damped counts.
    fn query(&self, examples: &[Point]) -> Query {
        // The mean of cosines ranks as the inner product with the mean of unit vectors does.
        let is_cosine = self.space.profile == Profile::Default;
        let weight = |point: &Point| {
            if is_cosine { point.squared_length.max(1e-12).sqrt().recip() } else { 1.0 }
        };
        let total_weight: f64 = examples.iter().map(weight).sum();

        let mut weights = FxHashMap::default();
        let mut offsets = Products::default();
        let mut centre_product = 0.0;
        let mut squared_length = 0.0;
        for example in examples {
            let share = weight(example) / total_weight;
            let mut mapped = self.apply_metric(example);
            if mapped.entries.len() > HEAVIEST {
                mapped.entries.select_nth_unstable_by(HEAVIEST, |(_, one), (_, other)| {
                    other.abs().total_cmp(&one.abs())
                });
                mapped.entries.truncate(HEAVIEST);
            }
            // With the latent part written as weights, the pass need not project any pair.
            let (latent_weights, constant) = self.space.latent.as_weights(&mapped.latent);
            centre_product += share * (mapped.centre_product + constant);
            squared_length += share * example.squared_length;

            let (dimensions, values): (Vec<_>, Vec<_>) =
                mapped.entries.into_iter().chain(latent_weights).unzip();
            let weighting = self.space.weighting(&dimensions);
            for ((&dimension, value), [idf, offset]) in dimensions.iter().zip(values).zip(weighting)
            {
                let weight = share * value * idf;
                *weights.entry(dimension).or_default() += weight as f32;
                offsets[dimension.family()] += (weight * offset) as f32;
            }
        }
        let filter = DimensionFilter::of(weights.keys());
        Query { weights, filter, offsets, centre_product, squared_length }
    }
}

/// Keeps the changed pairs that look nearest: as many as a search can afford to summarise, but no
/// fewer than `wanted`.
fn keep_affordable(changed: &mut Vec<Changed>, wanted: usize) {
    changed.sort_by(|one, other| other.rough_cosine.total_cmp(&one.rough_cosine));
    let mut affordable = 0;
    let mut counts = 0;
    for next in changed.iter() {
        counts += next.counts;
        if counts > FRESH_COUNTS {
            break;
        }
        affordable += 1;
    }
    changed.truncate(affordable.max(LEAST_FRESH).max(wanted));
}

/// Keeps the `top` nearest, in order. Ties go by identifier, not by the order of the pass.
fn keep_nearest(ranked: &mut Vec<(PairId, f64)>, top: usize) {
    let order = |(pair, distance): &(PairId, f64), (other_pair, other_distance): &(PairId, f64)| {
        distance.total_cmp(other_distance).then(pair.cmp(other_pair))
    };
    if top < ranked.len() {
        ranked.select_nth_unstable_by(top, order);
        ranked.truncate(top);
    }
    ranked.sort_unstable_by(order);
}

//! Finds the pairs nearest to some examples by one pass over all pair vectors.

use bytemuck::{Pod, Zeroable};
use ndarray::{Array2, Axis};
use rustc_hash::FxHashMap;

use super::model::{Model, Point, distance};
use super::space::Vector;
use crate::id::{FeatureId, PairId};
use crate::settings::Profile;
use crate::table::{Column, Table, pack_fields};
use crate::text::FAMILIES;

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

impl Summary {
    fn new(checksum: u32, vector: &Vector, mass: f64) -> Self {
        let scales = vector.scales.map(|scale| scale as f32);
        Self { checksum, scales, lean: vector.lean as f32, mass: mass as f32 }
    }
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

impl Model {
    /// Summarises `vectors`, some hundreds at a time so that the metric is a matrix product.
    pub(super) fn summarise(&self, vectors: &Table<PairId, FeatureId>) -> Summaries {
        let (mut pairs, mut all, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
        let m = self.m.mapv(|value| value as f32);
        let mut flush = |waiting: &mut Vec<(u32, Vector)>| {
            let mut products = Array2::<f32>::zeros((waiting.len(), m.nrows()));
            for (mut row, (_, vector)) in products.rows_mut().into_iter().zip(&*waiting) {
                let exact = self.anchors.products(&self.space, vector, m.nrows());
                row.zip_mut_with(&exact, |product, &exact| *product = exact as f32);
            }
            let learned = (products.dot(&m) * &products).sum_axis(Axis(1));
            all.extend(waiting.drain(..).zip(learned).map(|((checksum, vector), learned)| {
                let mass = self.centred(1.0, vector.lean, vector.lean) + f64::from(learned);
                Summary::new(checksum, &vector, mass)
            }));
        };
        vectors.for_each(|pair, dimensions, counts| {
            pairs.push(pair);
            waiting.push((checksum(dimensions, counts), self.space.vector(dimensions, counts)));
            if waiting.len() == 256 {
                flush(&mut waiting);
            }
        });
        flush(&mut waiting);
        Summaries { pairs: pairs.into(), all: all.into() }
    }

    /// The `top` pairs that `admit` lets in with the least mean distance to `examples`, nearest
    /// first. The pass ranks in single precision; the best of it are measured again in full.
    pub fn nearest(
        &self,
        vectors: &Table<PairId, FeatureId>,
        examples: &[Point],
        top: usize,
        admit: impl Fn(PairId) -> bool,
    ) -> Vec<(PairId, f64)> {
        let (weights, lean, mass) = self.probe(examples);
        let (known, summaries) = (&self.summaries.pairs[..], &self.summaries.all[..]);
        let (mut next, mut ranked) = (0, Vec::new());
        vectors.for_each(|pair, dimensions, counts| {
            next += known[next..].iter().take_while(|&&known| known < pair).count();
            if !admit(pair) {
                return;
            }
            let checksum = checksum(dimensions, counts);
            let summary = match summaries.get(next) {
                Some(summary) if known[next] == pair && summary.checksum == checksum => *summary,
                _ => {
                    let point = self.point(self.space.vector(dimensions, counts));
                    Summary::new(checksum, &point.vector, point.mass)
                }
            };
            let mut plain = 0.0;
            for (dimension, &count) in dimensions.iter().zip(counts) {
                if let Some(weight) = weights.get(dimension) {
                    let scale = summary.scales[dimension.family()];
                    plain += f64::from(weight * scale) * self.space.damp(count);
                }
            }
            let inner = self.centred(plain, lean, summary.lean.into());
            ranked.push((pair, distance(self.space.profile, inner, mass, summary.mass.into())));
        });
        keep_nearest(&mut ranked, top.saturating_mul(2).saturating_add(16));
        for (pair, distance) in &mut ranked {
            let point =
                vectors.with_row(*pair, |own, counts| self.point(self.space.vector(own, counts)));
            *distance = self.mean_distance(examples, &point);
        }
        keep_nearest(&mut ranked, top);
        ranked
    }

    /// The mean distance of `point` to `examples`.
    pub fn mean_distance(&self, examples: &[Point], point: &Point) -> f64 {
        examples.iter().map(|example| self.distance(example, point)).sum::<f64>()
            / examples.len() as f64
    }

    /// One stretched vector that ranks as the mean distance to `examples` does: its weights with
    /// idf applied, its lean, and the squared length to use for it.
    fn probe(&self, examples: &[Point]) -> (FxHashMap<FeatureId, f32>, f64, f64) {
        let is_cosine = self.space.profile == Profile::Default;
        let share =
            |point: &Point| if is_cosine { point.mass.max(1e-12).sqrt().recip() } else { 1.0 };
        let shares: f64 = examples.iter().map(share).sum();
        let (mut weights, mut lean, mut mass) = (FxHashMap::default(), 0.0, 0.0);
        for example in examples {
            let (stretched, share) = (self.stretch(example), share(example) / shares);
            lean += share * stretched.lean;
            mass += share * example.mass;
            for (dimension, value) in stretched.entries {
                *weights.entry(dimension).or_default() +=
                    (share * value * self.space.idf(dimension)) as f32;
            }
        }
        (weights, lean, mass)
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

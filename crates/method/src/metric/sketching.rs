//! Sketches the pairs under a model, and compares the sketches with a query.

use ndarray::{Array2, Axis};
use rayon::prelude::*;
use relflow_core::id::{FeatureId, PairId};
use relflow_core::table::Table;

use super::model::{Model, Point};
use super::projection::{Projection, WIDTH};
use super::sketch::{Sketch, Sketches, unit_for};
use super::summary::checksum;
use super::vector::Vector;
use crate::shards::by_shard;

/// Sketches are measured this many at a time, so that the metric is a matrix product.
const BATCH: usize = 256;

/// Under an estimated metric, a squared length keeps at least this share of the plain one.
const LEAST_SHARE: f32 = 0.1;

impl Model {
    /// Sketches every pair. Those of an `earlier` model of the same space are used again.
    pub(super) fn sketch_all(
        &self,
        projection: &Projection,
        vectors: &Table<PairId, FeatureId>,
        earlier: &Sketches,
    ) -> Sketches {
        let sketch_shard = |shard| {
            let mut sketched = Vec::new();
            vectors.for_each_in_shard(shard, |pair, dimensions, counts| {
                let checksum = checksum(dimensions, counts);
                let known = earlier.of(pair).filter(|sketch| sketch.checksum == checksum);
                let new =
                    || self.sketch(projection, self.space.vector(dimensions, counts), checksum);
                sketched.push((pair, known.copied().unwrap_or_else(new)));
            });
            sketched
        };
        let (pairs, all): (Vec<_>, Vec<_>) = by_shard(sketch_shard).flatten().unzip();
        let lengths = self.estimate_lengths(projection, &all);
        Sketches { pairs: pairs.into(), all: all.into(), lengths: lengths.into() }
    }

    fn sketch(&self, projection: &Projection, vector: Vector, checksum: u32) -> Sketch {
        let values = projection.apply(&vector);
        let unit = unit_for(&values, i8::MAX.into());
        Sketch {
            checksum,
            squared_length: self.plain_squared_length(&vector) as f32,
            unit,
            multiples: std::array::from_fn(|at| (values[at] / unit).round() as i8),
        }
    }

    /// The lengths of `sketches` under the metric, with the anchors sketched too.
    fn estimate_lengths(&self, projection: &Projection, sketches: &[Sketch]) -> Vec<f32> {
        let anchors: Vec<_> =
            self.basis().iter().map(|one| projection.apply(&one.vector)).collect();
        let anchors = Array2::from_shape_fn((WIDTH, anchors.len()), |(at, one)| anchors[one][at]);
        let m = self.m.mapv(|value| value as f32);
        let of_batch = |batch: &[Sketch]| {
            let value =
                |(one, at): (usize, usize)| f32::from(batch[one].multiples[at]) * batch[one].unit;
            let products = Array2::from_shape_fn((batch.len(), WIDTH), value).dot(&anchors);
            // What the metric adds to each squared length: (Xᵀx)ᵀ M (Xᵀx).
            let learned = (products.dot(&m) * &products).sum_axis(Axis(1));
            let length = |(Sketch { squared_length: plain, .. }, learned): (&Sketch, f32)| {
                (plain + learned).max(LEAST_SHARE * plain).max(f32::MIN_POSITIVE).sqrt()
            };
            batch.iter().zip(learned).map(length).collect::<Vec<_>>()
        };
        sketches.par_chunks(BATCH).flat_map_iter(of_batch).collect()
    }

    /// The sketched pairs that `admit` lets in, each with a number that is least for those which
    /// seem nearest to `examples`.
    pub(super) fn rank_sketches(
        &self,
        projection: &Projection,
        examples: &[Point],
        admit: impl Fn(PairId) -> bool + Sync,
    ) -> Vec<(PairId, f64)> {
        // The mean of cosines ranks as the inner product with the sum of unit vectors does.
        let mut query = vec![0.0; WIDTH];
        for example in examples {
            let length = example.squared_length.max(1e-12).sqrt() as f32;
            let mapped = projection.apply(&self.apply_metric(example));
            query.iter_mut().zip(mapped).for_each(|(sum, value)| *sum += value / length);
        }
        self.sketches.rank(&query, admit)
    }
}

#[cfg(test)]
mod tests {
    use relflow_core::id::chain;
    use relflow_core::settings::{Learning, Profile};

    use super::super::{Example, Space, Teaching};
    use super::*;

    const PAIRS: u64 = 4000;
    const KINDS: u64 = 40;

    fn pair(number: u64) -> PairId {
        PairId(chain(7, number))
    }

    /// A pair has features that its kind prefers, and others. Its `edition` changes them.
    fn counts(number: u64, edition: u64) -> impl Iterator<Item = (PairId, FeatureId, i32)> {
        (0..30).map(move |turn| {
            let draw = chain(chain(number, edition), turn);
            let word = if turn < 15 { chain(number % KINDS, draw % 60) } else { draw % 3000 };
            (pair(number), FeatureId::new(chain(1, word), 1), 1)
        })
    }

    fn teaching(vectors: &Table<PairId, FeatureId>, labels: u64) -> Teaching {
        let example = |number| Example {
            pair: pair(number),
            counts: vectors.row(pair(number)).into_iter().unzip(),
            relation: Some((number % KINDS).to_string()),
        };
        Teaching { examples: (0..labels).map(example).collect(), ..Teaching::default() }
    }

    fn learned(vectors: &Table<PairId, FeatureId>, is_sketched: bool) -> Model {
        let mut space = Space::fit(Profile::Default, vectors);
        space.projection = is_sketched.then(|| space.fit_projection());
        Model::learn(space, Learning::default(), vectors, &teaching(vectors, 120)).unwrap().0
    }

    fn nearest(
        model: &Model,
        vectors: &Table<PairId, FeatureId>,
        changed: Option<&[PairId]>,
        number: u64,
    ) -> Vec<(PairId, f64)> {
        let point = vectors.with_row(pair(number), |ids, counts| model.place(ids, counts)).unwrap();
        model.nearest(vectors, changed, &[point], 10, |_| true)
    }

    #[test]
    fn sketches_find_the_pairs_that_a_pass_over_all_counts_does() {
        let vectors: Table<_, _> = (0..PAIRS).flat_map(|number| counts(number, 0)).collect();
        let [plain, sketched] = [false, true].map(|is_sketched| learned(&vectors, is_sketched));
        for number in (0..PAIRS).step_by(199) {
            let [expected, found] =
                [&plain, &sketched].map(|x| nearest(x, &vectors, Some(&[]), number));
            assert_eq!(found, expected);
        }
    }

    #[test]
    fn pairs_that_came_or_went_since_the_refit_are_found_or_left_out() {
        let before: Table<_, _> = (0..PAIRS).flat_map(|number| counts(number, 0)).collect();
        let [plain, sketched] = [false, true].map(|is_sketched| learned(&before, is_sketched));
        // Of the old pairs only two kinds stay, and the example's own is not among them.
        let numbers = (0..PAIRS + 300).filter(|&n| n == 5 || n >= PAIRS || n % KINDS < 2);
        let after: Table<_, _> = numbers.flat_map(|number| counts(number, 0)).collect();
        let changed = sketched.sketches.outdated_by(&after);
        assert_eq!(changed.len() as u64, PAIRS - 2 * PAIRS / KINDS - 1 + 300);

        let expected = nearest(&plain, &after, None, 5);
        assert_eq!(expected.len(), 10);
        assert_eq!(nearest(&sketched, &after, Some(&changed), 5), expected);
        assert_eq!(nearest(&sketched, &after, None, 5), expected);
    }

    #[test]
    fn sketches_that_are_used_again_equal_new_ones() {
        let before: Table<_, _> = (0..PAIRS).flat_map(|number| counts(number, 0)).collect();
        let after: Table<_, _> = (9..PAIRS + 9).flat_map(|n| counts(n, n % 2)).collect();
        let model = learned(&before, true);
        let teaching = teaching(&after, 0);
        let (again, _) = model.relearn(Learning::default(), &after, &teaching).unwrap();
        let (anew, _) =
            Model::learn(model.space.clone(), Learning::default(), &after, &teaching).unwrap();
        let bytes = |model: &Model| bytemuck::cast_slice::<_, u8>(&model.sketches.all).to_vec();
        assert!(bytes(&again) == bytes(&anew));
        assert_eq!(again.sketches.pairs.len() as u64, PAIRS);
    }
}

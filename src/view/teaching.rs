//! The labels of a snapshot, joined to the pairs that they are about, for the metric.

use relflow_core::id::{PairId, fingerprint};
use relflow_method::metric::itml::Constraint;
use relflow_method::metric::{Example, Teaching};
use rustc_hash::{FxHashMap, FxHashSet};

use super::period::Period;
use super::snapshot::Snapshot;
use crate::records::{Label, LabelSet};

impl Snapshot {
    /// Identifies what decides the clusters and the weights besides the counts.
    pub fn method_fingerprint(&self) -> u64 {
        fingerprint(&(self.settings.learning, &self.rules.finder))
    }

    /// Identifies what a refit learns from besides the counts: the labels, the method, and which
    /// encoder has reached the labelled pairs.
    pub fn training_fingerprint(&self) -> u64 {
        let mut encoders = Vec::new();
        if self.view.encoded.size() > 0 {
            let stamps =
                self.label_set.pairs().filter_map(|(a, b)| self.view.encoded.get(self.pair(a, b)));
            encoders.extend(stamps.map(|[model, _]| model));
        }
        fingerprint(&(&self.label_set, self.method_fingerprint(), encoders))
    }

    /// The labels and the confirmed facts of `lessons` that teach: none that is rejected, and no
    /// confirmed fact that another example has taught already.
    pub(super) fn examples<'a>(&self, lessons: &'a LabelSet) -> Vec<&'a Label> {
        let fact = |label: &'a Label| (self.pair(&label.a, &label.b), &*label.relation);
        let mut taken = FxHashSet::default();
        for rejection in &lessons.rejections {
            let (pair, relation) = fact(rejection);
            taken.insert((pair, relation));
            if lessons.settings(relation).symmetric == Some(true) {
                taken.insert((pair.reverse(), relation));
            }
        }
        let mut examples: Vec<_> =
            lessons.labels.iter().filter(|label| !taken.contains(&fact(label))).collect();
        taken.extend(examples.iter().map(|label| fact(label)));
        examples.extend(lessons.confirmations.iter().filter(|label| taken.insert(fact(label))));
        examples
    }

    /// `label_set` with their counts. Pairs without evidence are left out.
    pub fn teaching(&self, label_set: &LabelSet) -> Teaching {
        let mut teaching = Teaching::default();
        // For each pair, the place of its example for all times, if it has one.
        let mut places = FxHashMap::default();
        for label in self.examples(label_set) {
            let pair = self.pair(&label.a, &label.b);
            let period = Period::between(label.from, label.until);
            let place = self.add_example(&mut teaching, pair, period, Some(&label.relation));
            if period == Period::default() {
                places.insert(pair, place);
            }
        }
        for judgement in &label_set.judgements {
            let pairs =
                [self.pair(&judgement.a, &judgement.b), self.pair(&judgement.c, &judgement.d)];
            let both = pairs.map(|pair| {
                let add = || self.add_example(&mut teaching, pair, Period::default(), None);
                *places.entry(pair).or_insert_with(add)
            });
            if let [Some(i), Some(j)] = both {
                teaching.judged.push(Constraint { i, j, similar: judgement.similar });
            }
        }
        teaching
    }

    /// Adds `pair` to the examples and gives its place, unless it has no evidence in `period`.
    fn add_example(
        &self,
        teaching: &mut Teaching,
        pair: PairId,
        period: Period,
        relation: Option<&String>,
    ) -> Option<usize> {
        let (dimensions, counts) = self.counts(pair, period);
        if dimensions.is_empty() {
            return None;
        }
        teaching.examples.push(Example {
            pair,
            counts: (dimensions, counts),
            relation: relation.cloned(),
        });
        Some(teaching.examples.len() - 1)
    }
}

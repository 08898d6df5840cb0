//! What the metric learns from: labels, verdicts, and the pairs that stand for the starters.

use relflow_core::id::{PairId, fingerprint};
use relflow_method::metric::itml::Constraint;
use relflow_method::metric::{Example, Teaching, exemplars};
use relflow_reading::{Coordinates, STARTERS, Starter};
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
        if self.settings.counting.counts_readings() {
            self.add_starters(&mut teaching, label_set);
        }
        teaching
    }

    /// Adds the pairs that stand for each starter, in both orders, and sets rejected facts against
    /// them. Where nothing is taught, all starters count.
    fn add_starters(&self, teaching: &mut Teaching, lessons: &LabelSet) {
        let used = lessons.starters.iter();
        let mut starters: Vec<_> = used
            .filter_map(|used| Some((Starter::place(&used.starter)?, &*used.relation)))
            .collect();
        if starters.is_empty() && teaching.examples.is_empty() {
            starters.extend((0..).zip(STARTERS.map(|starter| starter.relation)));
        }
        let is_denial = |label: &&Label| label.is_none();
        let denials = lessons.rejections.iter().chain(lessons.labels.iter().filter(is_denial));
        let denied: FxHashSet<_> =
            denials.map(|label| self.pair(&label.a, &label.b).link()).collect();
        let dimensions: Vec<_> = starters.iter().map(|x| Coordinates::of_starter(x.0)).collect();
        let chosen =
            exemplars(&self.view.vectors, &dimensions, |pair| !denied.contains(&pair.link()));

        let mut groups = Vec::new();
        for (pairs, (starter, _)) in chosen.into_iter().zip(&starters) {
            let is_directed = !STARTERS[usize::from(*starter)].is_symmetric;
            let reversed =
                pairs.iter().filter(|_| is_directed).map(|pair| pair.reverse()).collect();
            groups.extend([pairs, reversed].map(|pairs: Vec<_>| {
                let example = |pair| self.example(pair, Period::default(), None);
                let is_counted = |pair: &PairId| self.view.vectors.row_size(*pair) > 0;
                pairs.into_iter().filter(is_counted).filter_map(example).collect()
            }));
        }
        let places = teaching.add_groups(groups);
        for (group, (_, relation)) in places.into_iter().step_by(2).zip(starters) {
            let rejected = lessons.rejections.iter().filter(|fact| fact.relation == relation);
            for fact in rejected.take(group.len()) {
                let pair = self.pair(&fact.a, &fact.b);
                let Some(i) = self.add_example(teaching, pair, Period::default(), None) else {
                    continue;
                };
                teaching.judged.extend(group.clone().map(|j| Constraint { i, j, similar: false }));
            }
        }
    }

    fn example(&self, pair: PairId, period: Period, relation: Option<&String>) -> Option<Example> {
        let counts = self.counts(pair, period);
        (!counts.0.is_empty()).then(|| Example { pair, counts, relation: relation.cloned() })
    }

    /// Adds `pair` to the examples and gives its place, unless it has no evidence in `period`.
    fn add_example(
        &self,
        teaching: &mut Teaching,
        pair: PairId,
        period: Period,
        relation: Option<&String>,
    ) -> Option<usize> {
        teaching.examples.push(self.example(pair, period, relation)?);
        Some(teaching.examples.len() - 1)
    }
}

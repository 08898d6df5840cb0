//! Learns relations one at a time, and joins them into a classifier.
//!
//! Invariant: a relation follows from the sample and its own lessons. So neither where it is
//! learned nor what else is taught changes it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::adjust::{adjust, count_missed};
use crate::classifier::{Classifier, Judge, Prior};
use crate::features::FeatureSet;
use crate::learn::{FittedRelation, learn};
use crate::lesson::Lessons;
use crate::matching::Patterns;
use crate::relation::Relation;
use crate::sample::Sample;
use crate::training_set::TrainingSet;
use crate::weights::WeightTable;

/// A column of the table is a `u16`, and a relation has two.
const MOST_RELATIONS: usize = 1 << 15;

/// A relation with phrases stays literal until it has this many labelled pairs that they miss.
const FEWEST_BEYOND_PHRASES: usize = 8;

/// Smaller weights are left out of the table.
const LEAST_WEIGHT: f32 = 0.02;

/// One relation's part of a [`Classifier`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RelationWeights {
    /// Its description.
    pub relation: Relation,
    judge: Judge,
    /// Each feature's key, with a direction and its weight there.
    weights: Vec<(u64, u16, f32)>,
}

/// Learns relations from one sample.
pub struct Learner {
    sample: Arc<Sample>,
    /// The sample as each kind of relation needs it. Preparing that takes about as long as learning two.
    for_adjusting: Option<TrainingSet>,
    for_learning: Option<TrainingSet>,
}

impl Learner {
    /// One that learns from `sample`.
    pub fn new(sample: Arc<Sample>) -> Self {
        Self { sample, for_adjusting: None, for_learning: None }
    }

    /// Learns the relation that has these `lessons`.
    pub fn learn(&mut self, lessons: &Lessons) -> RelationWeights {
        let mut prior = Prior { starters: lessons.starters.clone(), ..Prior::default() };
        if !lessons.starters.is_empty() || !lessons.phrases.is_empty() {
            let mut nothing = TrainingSet::default();
            let training = match lessons.need_sample() {
                true => prepared(&mut self.for_adjusting, &self.sample, FeatureSet::ContentWords),
                false => &mut nothing,
            };
            training.set_lessons(lessons);
            prior.patterns = Patterns::new(&training.phrases, training.sampled());
            if !lessons.starters.is_empty()
                || count_missed(training, &prior) < FEWEST_BEYOND_PHRASES
            {
                return RelationWeights::new(adjust(training, lessons, prior), training, lessons);
            }
        }
        let training = prepared(&mut self.for_learning, &self.sample, FeatureSet::All);
        training.set_lessons(lessons);
        RelationWeights::new(learn(training, lessons, prior), training, lessons)
    }
}

fn prepared<'a>(
    kept: &'a mut Option<TrainingSet>,
    sample: &Sample,
    set: FeatureSet,
) -> &'a mut TrainingSet {
    kept.get_or_insert_with(|| TrainingSet::of(sample, set))
}

impl RelationWeights {
    fn new(fitted: FittedRelation, training: &TrainingSet, lessons: &Lessons) -> Self {
        let directions = if fitted.relation.is_symmetric { 1 } else { 2 };
        let mut weights = Vec::new();
        for (&key, slots) in &training.rows.slots {
            let by_direction = (0..directions).zip(slots.map(|slot| fitted.weights[slot as usize]));
            let large = by_direction.filter(|(_, weight)| weight.abs() >= LEAST_WEIGHT);
            weights.extend(large.map(|(direction, weight)| (key, direction, weight)));
        }
        let starter =
            lessons.starters.first().map(|&place| relflow_reading::STARTERS[usize::from(place)]);
        let nature = starter.map(|starter| starter.nature).unwrap_or_default();
        Self { relation: Relation { nature, ..fitted.relation }, judge: fitted.judge, weights }
    }
}

impl Classifier {
    /// The classifier of `relations`, in that order.
    pub fn new(relations: Vec<RelationWeights>) -> Self {
        let mut joined = Self::default();
        let mut cells = Vec::new();
        for (place, part) in relations.into_iter().take(MOST_RELATIONS).enumerate() {
            let column = |direction| 2 * place as u16 + direction;
            cells.extend(
                part.weights
                    .iter()
                    .map(|&(key, direction, weight)| (key, column(direction), weight)),
            );
            joined.relations.push(part.relation);
            joined.judges.push(part.judge);
        }
        Self { weights: WeightTable::new(cells), ..joined }
    }

    /// Its relations, each on its own.
    pub fn split(&self) -> Vec<RelationWeights> {
        let part = |(relation, judge): (&Relation, &Judge)| RelationWeights {
            relation: relation.clone(),
            judge: judge.clone(),
            weights: Vec::new(),
        };
        let mut parts: Vec<_> = self.relations.iter().zip(&self.judges).map(part).collect();
        for (key, column, weight) in self.weights.entries() {
            parts[usize::from(column / 2)].weights.push((key, column % 2, weight));
        }
        parts
    }
}

//! Weighs a pair in its sentence for each relation. The result depends only on the sentence and the
//! weights.

use relflow_core::name_type::NameType;
use relflow_reading::{PairReading, Stance};
use relflow_text::Snippet;
use serde::{Deserialize, Serialize};

use crate::calibration::Curve;
use crate::context::Context;
use crate::features::{self, ContextFeature, FeatureSet};
use crate::matching::{LISTED, Patterns, UNSTATED};
use crate::relation::Relation;
use crate::weights::WeightTable;

/// No claim has a lower confidence than this.
pub const FLOOR: f32 = 0.1;

/// What one sentence says about its two names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// The relation's place in [`Classifier::relations`].
    pub relation: u16,
    /// Whether it holds from the second name to the first. Never so for a symmetric relation.
    pub is_reversed: bool,
    /// What the sentence says of it.
    pub stance: Stance,
    /// The probability that the claim is right.
    pub confidence: f32,
}

/// Memory for weighing. Keep one for each thread.
#[derive(Default)]
pub struct Scratch {
    features: Vec<ContextFeature>,
    scores: Vec<f32>,
}

/// What a relation has before any label: the network's starters, and its phrases.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prior {
    pub starters: Vec<u8>,
    pub patterns: Patterns,
}

impl Prior {
    /// The log odds of `context` in each direction.
    pub fn scores(&self, context: &Context) -> [f32; 2] {
        let phrased = self.patterns.scores(context);
        [0, 1].map(|direction| match context.reading.best(&self.starters, direction) {
            // A phrase that the network knows already is to change nothing.
            Some(score) if score.log_odds() > LISTED => score.log_odds(),
            score => score.map_or(UNSTATED, |score| score.log_odds()).max(phrased[direction]),
        })
    }
}

/// How the scores of one relation become claims.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judge {
    pub prior: Prior,
    /// The calibration of its weights, if they are a regression of their own. Else they add to the prior.
    pub curve: Option<Curve>,
    /// The types that the user requires.
    pub filter: [Option<NameType>; 2],
    /// The stance that asserts this relation, though it would undo another.
    pub own_stance: Option<Stance>,
}

impl Judge {
    /// The confidence in each direction, given the scores that its weights have `taught`.
    fn confidences(&self, context: &Context, taught: [f32; 2]) -> [f32; 2] {
        let prior = self.prior.scores(context);
        [0, 1].map(|direction| match self.curve {
            Some(curve) => {
                curve.confidence(taught[direction]).max(Curve::NETWORK.confidence(prior[direction]))
            }
            None => Curve::NETWORK.confidence(prior[direction] + taught[direction]),
        })
    }

    /// Whether the names of `context` pass the filter, when it is read in `direction`.
    fn admits(&self, context: &Context, direction: usize) -> bool {
        // Listed names whose type nobody stated are of the type `Other`.
        if context.arguments.iter().all(|argument| argument.name_type == Some(NameType::Other)) {
            return true;
        }
        (0..2).all(|role| {
            let found = context.arguments[role ^ direction].name_type;
            self.filter[role].zip(found).is_none_or(|(required, found)| required == found)
        })
    }

    fn stance(&self, reading: &PairReading, direction: usize) -> Stance {
        let stage = reading
            .best(&self.prior.starters, direction)
            .map_or(reading.stage, |score| score.stage);
        if Some(stage.stance()) == self.own_stance { Stance::Asserted } else { stage.stance() }
    }
}

/// Tells which relations a sentence states. The default knows none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Classifier {
    pub(crate) relations: Vec<Relation>,
    pub(crate) judges: Vec<Judge>,
    /// Column `2 * relation + direction` holds a relation's weights for that direction.
    pub(crate) weights: WeightTable,
}

impl Classifier {
    /// The relations, in the order in which they were given.
    pub fn relations(&self) -> &[Relation] {
        &self.relations
    }

    /// What a `reading` says of the relation at this place, from its first name to its second, if
    /// it is about that relation.
    pub fn stance(&self, relation: u16, reading: &PairReading) -> Stance {
        let judge = self.judges.get(usize::from(relation));
        judge.map_or(reading.stage.stance(), |judge| judge.stance(reading, 0))
    }

    /// Gives the predictions for a pair with this `reading`: at most one for each relation, in its
    /// likelier direction. Where the reading tells all, the `snippet` is not asked for.
    pub fn predict(
        &self,
        scratch: &mut Scratch,
        reading: PairReading,
        snippet: impl FnOnce() -> Snippet,
        each: impl FnMut(Prediction),
    ) {
        let reads_words = !self.weights.is_empty()
            || self.judges.iter().any(|judge| !judge.prior.patterns.is_empty());
        if !reads_words && reading.orders.iter().all(|order| order.starters.is_empty()) {
            return;
        }
        if let Some(context) = Context::of(&snippet(), reading) {
            self.predict_down_to(FLOOR, scratch, &context, each);
        }
    }

    /// Whether some relation has this `starter`.
    pub(crate) fn has_starter(&self, starter: u8) -> bool {
        self.judges.iter().any(|judge| judge.prior.starters.contains(&starter))
    }

    /// Whether `context` alone would have a fact listed.
    pub(crate) fn lists(&self, scratch: &mut Scratch, context: &Context) -> bool {
        let mut is_listed = false;
        self.predict_down_to(FLOOR, scratch, context, |claim| {
            is_listed |= claim.confidence >= self.relations[usize::from(claim.relation)].cutoff;
        });
        is_listed
    }

    /// Gives the predictions for `context` whose confidence is at least `floor`.
    pub(crate) fn predict_down_to(
        &self,
        floor: f32,
        Scratch { features, scores }: &mut Scratch,
        context: &Context,
        mut each: impl FnMut(Prediction),
    ) {
        scores.clear();
        scores.resize(2 * self.relations.len(), 0.0);
        if !self.weights.is_empty() {
            features::extract(context, FeatureSet::All, features);
            for feature in features.iter() {
                for (column, weight) in self.weights.get(feature.key()).iter() {
                    scores[usize::from(column)] += weight * feature.value;
                }
            }
        }

        let judged = self.relations.iter().zip(&self.judges).zip(scores.chunks_exact(2));
        for (place, ((relation, judge), taught)) in judged.enumerate() {
            // A symmetric relation has weights for one direction only.
            let taught = [taught[0], taught[usize::from(!relation.is_symmetric)]];
            let confidences = judge.confidences(context, taught);
            let direction = usize::from(confidences[1] > confidences[0]);
            let confidence = confidences[direction];
            let is_admitted = || {
                judge.admits(context, direction)
                    || (relation.is_symmetric && judge.admits(context, 1 - direction))
            };
            if confidence >= floor && is_admitted() && !judge.prior.patterns.rules_out(context) {
                each(Prediction {
                    relation: place as u16,
                    is_reversed: !relation.is_symmetric && context.is_y_first != (direction == 1),
                    stance: judge.stance(&context.reading, direction),
                    confidence,
                });
            }
        }
    }
}

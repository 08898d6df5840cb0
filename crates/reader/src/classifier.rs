//! Weighs a reading for each relation. The result depends only on the reading, the two names and
//! the weights.

use relflow_core::id::NameId;
use relflow_core::name_type::NameType;

use serde::{Deserialize, Serialize};

use crate::calibration::Curve;
use crate::features::{self, SkeletonFeature};
use crate::profile::traits_of;
use crate::relation::Relation;
use crate::skeleton::Skeleton;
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
    /// The probability that the claim is right.
    pub confidence: f32,
}

/// Memory for reading. Keep one for each thread.
#[derive(Default)]
pub struct Scratch {
    pub(crate) skeleton: Skeleton,
    features: Vec<SkeletonFeature>,
    scores: Vec<f32>,
}

/// How the scores of one relation become claims.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judge {
    /// `None` if nothing teaches the relation, which then has no claims.
    pub curve: Option<Curve>,
    /// The types that the user requires.
    pub filter: [Option<NameType>; 2],
}

impl Judge {
    /// Whether the names of `skeleton` pass the filter, when it is read in `direction`.
    fn admits(&self, skeleton: &Skeleton, direction: usize) -> bool {
        // Listed names whose type nobody stated are of the type `Other`.
        if skeleton.arguments.iter().all(|argument| argument.name_type == Some(NameType::Other)) {
            return true;
        }
        (0..2).all(|role| {
            let found = skeleton.arguments[role ^ direction].name_type;
            self.filter[role].zip(found).is_none_or(|(required, found)| required == found)
        })
    }
}

/// Tells which relations a reading states. The default knows none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Classifier {
    pub(crate) relations: Vec<Relation>,
    pub(crate) judges: Vec<Judge>,
    /// Column `2 * relation + direction` holds a relation's weights for that direction.
    pub(crate) weights: WeightTable,
    /// The traits of the commonest names.
    pub(crate) profiles: WeightTable,
}

impl Classifier {
    /// The relations, in the order in which they were given.
    pub fn relations(&self) -> &[Relation] {
        &self.relations
    }

    /// Gives the predictions for the sentence with this `reading`: at most one for each relation,
    /// in its likelier direction. X is the first of `names`, and is named second if it `is_flipped`.
    pub fn predict(
        &self,
        scratch: &mut Scratch,
        names: [NameId; 2],
        reading: &[u8],
        is_flipped: bool,
        each: impl FnMut(Prediction),
    ) {
        self.predict_down_to(FLOOR, scratch, names, reading, is_flipped, each);
    }

    /// As [`predict`](Self::predict), with another floor.
    pub(crate) fn predict_down_to(
        &self,
        floor: f32,
        scratch: &mut Scratch,
        names: [NameId; 2],
        reading: &[u8],
        is_flipped: bool,
        mut each: impl FnMut(Prediction),
    ) {
        let Scratch { skeleton, features, scores } = scratch;
        let can_relate = !self.relations.is_empty() && names[0] != names[1];
        let Some(skeleton) = can_relate.then(|| skeleton.load(reading, is_flipped)).flatten()
        else {
            return;
        };
        let traits = skeleton.in_text_order(names).map(|name| traits_of(&self.profiles, name));
        features::extract(skeleton, traits, features);
        scores.clear();
        scores.resize(2 * self.relations.len(), 0.0);
        for feature in features.iter() {
            for (column, weight) in self.weights.get(feature.key()).iter() {
                scores[usize::from(column)] += weight * feature.value;
            }
        }

        let judged = self.relations.iter().zip(&self.judges).zip(scores.chunks_exact(2));
        for (place, ((relation, judge), scores)) in judged.enumerate() {
            let direction = usize::from(!relation.is_symmetric && scores[1] > scores[0]);
            let confidence = judge.curve.map_or(0.0, |curve| curve.confidence(scores[direction]));
            if confidence < floor {
                continue;
            }
            let is_admitted = judge.admits(skeleton, direction)
                || (relation.is_symmetric && judge.admits(skeleton, 1));
            if is_admitted {
                each(Prediction {
                    relation: place as u16,
                    is_reversed: !relation.is_symmetric && skeleton.is_y_first != (direction == 1),
                    confidence,
                });
            }
        }
    }
}

//! Teaches further a relation that has starters or phrases: lessons add to that prior, or take from it.
//!
//! Invariant: a lesson that the prior agrees with changes nothing, examples only raise scores, and
//! counterexamples only lower them. So confirming right facts never loses others. Each moves only
//! the sentences that share a content word with it.

use crate::calibration::Curve;
use crate::classifier::{Judge, Prior};
use crate::context::Context;
use crate::evidence::Evidence;
use crate::learn::FittedRelation;
use crate::lesson::Lessons;
use crate::regression::{Regression, TrainingCase, sigmoid};
use crate::relation::Relation;
use crate::training_set::{BagLabel, Member, TrainingSet};

/// The confidence from which its facts are listed. It favours precision.
const CUTOFF: f32 = 0.55;

/// The cost of an example that the prior misses, and of a counterexample that it claims.
const MISSED: f32 = 6.0;
const CLAIMED: f32 = 1.5;

/// What it costs to move the score of an unlabelled sentence that is listed, and of any other. The
/// others may well have the new wording that an example shows.
const LISTED_ANCHOR: f32 = 0.3;
const OTHER_ANCHOR: f32 = 0.03;

const PASSES: usize = 3;

/// The relation that has this `prior`, and whose `lessons` are in `training`.
pub fn adjust(training: &TrainingSet, lessons: &Lessons, prior: Prior) -> FittedRelation {
    let evidence = Evidence::of(training);
    let is_starter = !prior.starters.is_empty();
    let is_symmetric = lessons.symmetric.unwrap_or(!is_starter && evidence.seems_symmetric());
    let adjustment = Adjustment { training, prior: &prior, is_symmetric };
    let raised = adjustment.fit(adjustment.missed().concat());
    let lowered = adjustment.fit(adjustment.claimed());
    let weights =
        raised.iter().zip(&lowered).map(|(up, down)| up.max(0.0) + down.min(0.0)).collect();
    let mut relation = Relation { is_symmetric, cutoff: CUTOFF, ..evidence.describe(lessons) };
    if is_starter {
        relation.types = lessons.types;
    } else {
        relation.needs = relation.greatest_need();
    }
    let own_stance = evidence.own_stance().filter(|_| !is_starter);
    let judge = Judge { prior, curve: None, filter: lessons.types, own_stance };
    FittedRelation { relation, weights, judge }
}

/// How many of the labelled pairs in `training` have sentences, and none that `prior` lists.
pub fn count_missed(training: &TrainingSet, prior: &Prior) -> usize {
    Adjustment { training, prior, is_symmetric: true }.missed().len()
}

struct Adjustment<'a> {
    training: &'a TrainingSet,
    prior: &'a Prior,
    is_symmetric: bool,
}

impl Adjustment<'_> {
    /// The case of `context` in `row`, with the prior's score and as yet no cost.
    fn case(&self, context: &Context, row: usize, direction: usize) -> TrainingCase {
        let scores = self.prior.scores(context);
        let (direction, offset) = match self.is_symmetric {
            true => (0, scores[0].max(scores[1])),
            false => (direction, scores[direction]),
        };
        TrainingCase { offset, ..TrainingCase::new(row, direction, 0.0, 0.0) }
    }

    fn member_case(&self, member: &Member, turn: usize) -> TrainingCase {
        let sentence = &self.training.sentences[member.sentence];
        self.case(&sentence.context, sentence.row, member.direction ^ turn)
    }

    /// The cases of each example that the prior misses. Its cost goes to its likelier sentences.
    fn missed(&self) -> Vec<Vec<TrainingCase>> {
        let mut missed = Vec::new();
        for bag in self.training.bags.iter().filter(|bag| bag.label == BagLabel::Holds) {
            let mut cases: Vec<_> =
                bag.members.iter().map(|member| self.member_case(member, 0)).collect();
            if cases.is_empty() || cases.iter().any(is_listed) {
                continue;
            }
            let total: f32 = cases.iter().map(|case| sigmoid(case.offset)).sum();
            for case in &mut cases {
                case.positive = MISSED * sigmoid(case.offset) / total;
            }
            missed.push(cases);
        }
        missed
    }

    /// The listed sentences of the counterexamples.
    fn claimed(&self) -> Vec<TrainingCase> {
        let labelled = self.training.bags.iter().map(|bag| {
            let turns = match bag.label {
                BagLabel::Holds => 0..0,
                BagLabel::Rejected => 0..1,
                BagLabel::Unrelated => 0..2,
            };
            turns
                .flat_map(|turn| {
                    bag.members.iter().map(move |member| self.member_case(member, turn))
                })
                .collect::<Vec<_>>()
        });
        let mut claimed = Vec::new();
        for mut cases in labelled {
            cases.retain(is_listed);
            let negative = CLAIMED / cases.len() as f32;
            claimed.extend(cases.into_iter().map(|case| TrainingCase { negative, ..case }));
        }
        claimed
    }

    /// The weights that serve `cases`, and move the other sentences of the sample least.
    fn fit(&self, mut cases: Vec<TrainingCase>) -> Vec<f32> {
        let TrainingSet { rows, sentences, .. } = self.training;
        let mut fit = Regression::new(rows);
        if cases.is_empty() {
            return fit.weights;
        }
        for sentence in sentences.iter().filter(|sentence| sentence.is_sampled) {
            for direction in 0..if self.is_symmetric { 1 } else { 2 } {
                let case = self.case(&sentence.context, sentence.row, direction);
                let cost = if is_listed(&case) { LISTED_ANCHOR } else { OTHER_ANCHOR };
                let positive = cost * sigmoid(case.offset);
                cases.push(TrainingCase { positive, negative: cost - positive, ..case });
            }
        }
        fit.fit(rows, &cases, PASSES);
        fit.weights
    }
}

fn is_listed(case: &TrainingCase) -> bool {
    Curve::NETWORK.confidence(case.offset) >= CUTOFF
}

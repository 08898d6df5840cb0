//! Teaches a starter relation further: lessons add to the network's scores, or take from them.
//!
//! Invariant: a lesson that the network agrees with changes nothing, examples only raise scores, and
//! counterexamples only lower them. So confirming right facts never loses others. Each moves only
//! the sentences that share a content word with it.

use crate::calibration::Curve;
use crate::classifier::{Judge, UNSTATED, starter_score};
use crate::context::Context;
use crate::evidence::Evidence;
use crate::learn::FittedRelation;
use crate::lesson::Lessons;
use crate::regression::{Regression, TrainingCase, sigmoid};
use crate::relation::Relation;
use crate::training_set::{BagLabel, Member, TrainingSet};

/// The confidence from which a starter's facts are listed. It favours precision.
const CUTOFF: f32 = 0.55;

/// The cost of an example that the network misses, and of a counterexample that it claims.
const MISSED: f32 = 6.0;
const CLAIMED: f32 = 1.5;

/// What it costs to move the score of an unlabelled sentence that is listed, and of any other. The
/// others may well have the new wording that an example shows.
const LISTED_ANCHOR: f32 = 0.3;
const OTHER_ANCHOR: f32 = 0.03;

/// The log odds from which the network is taken to know a phrase.
const SURE_PHRASE: f32 = 1.5;

const PASSES: usize = 3;

/// The starter relation whose `lessons` are in `training`.
pub fn adjust(training: &TrainingSet, lessons: &Lessons) -> FittedRelation {
    let adjustment =
        Adjustment { training, lessons, is_symmetric: lessons.symmetric == Some(true) };
    let raised = adjustment.fit(adjustment.missed());
    let lowered = adjustment.fit(adjustment.claimed());
    let weights =
        raised.iter().zip(&lowered).map(|(up, down)| up.max(0.0) + down.min(0.0)).collect();

    let evidence = Evidence::of(training);
    let relation = Relation {
        name: lessons.name.clone(),
        is_symmetric: adjustment.is_symmetric,
        types: lessons.types,
        labels: evidence.labels,
        labels_with_sentences: evidence.positives.len(),
        phrases: evidence.templates.len(),
        cutoff: CUTOFF,
        ..Relation::default()
    };
    let judge = Judge {
        curve: Some(Curve::NETWORK),
        filter: lessons.types,
        starters: lessons.starters.clone(),
        own_stance: None,
    };
    FittedRelation { relation, weights, judge }
}

struct Adjustment<'a> {
    training: &'a TrainingSet,
    lessons: &'a Lessons,
    is_symmetric: bool,
}

impl Adjustment<'_> {
    /// The case of `context` in `row`, with the network's score and as yet no cost.
    fn case(&self, context: &Context, row: usize, direction: usize) -> TrainingCase {
        let score = |direction| starter_score(&context.reading, &self.lessons.starters, direction);
        if self.is_symmetric {
            TrainingCase { offset: score(0).max(score(1)), ..TrainingCase::new(row, 0, 0.0, 0.0) }
        } else {
            TrainingCase { offset: score(direction), ..TrainingCase::new(row, direction, 0.0, 0.0) }
        }
    }

    fn member_case(&self, member: &Member, turn: usize) -> TrainingCase {
        let sentence = &self.training.sentences[member.sentence];
        self.case(&sentence.context, sentence.row, member.direction ^ turn)
    }

    /// For each phrase that is a counter-phrase, or each that is none: its own cases, and those of
    /// the sentences that have its words.
    fn phrases(&self, is_counter: bool) -> impl Iterator<Item = [Vec<TrainingCase>; 2]> {
        let templates = self.training.templates.iter();
        templates.filter(move |template| template.phrase.is_counter == is_counter).map(|template| {
            let phrase = &template.phrase;
            let own = template
                .rows
                .clone()
                .map(|row| self.case(&phrase.context, row, phrase.direction()));
            let alike =
                self.training.sentences.iter().filter(|sentence| phrase.matches(&sentence.context));
            let alike = alike
                .map(|sentence| self.case(&sentence.context, sentence.row, phrase.direction()));
            [own.collect(), alike.collect()]
        })
    }

    /// The examples that the network misses. Each one's cost goes to its likelier sentences.
    fn missed(&self) -> Vec<TrainingCase> {
        let bags = self.training.bags.iter().filter(|bag| bag.label == BagLabel::Holds);
        let labelled = bags
            .map(|bag| {
                bag.members.iter().map(|member| self.member_case(member, 0)).collect::<Vec<_>>()
            })
            .filter(|cases| !cases.iter().any(is_listed));
        // A bare phrase may well score higher than real sentences with its words.
        let is_known = |[own, alike]: &[Vec<TrainingCase>; 2]| {
            own.iter().all(|case| case.offset >= SURE_PHRASE) && alike.iter().all(is_listed)
        };
        let phrased = self.phrases(false).filter(|cases| !is_known(cases)).map(|[own, _]| {
            own.into_iter().map(|case| TrainingCase { offset: UNSTATED, ..case }).collect()
        });
        let mut missed = Vec::new();
        for cases in labelled.chain(phrased) {
            let total: f32 = cases.iter().map(|case| sigmoid(case.offset)).sum();
            let costed = |case: TrainingCase| TrainingCase {
                positive: MISSED * sigmoid(case.offset) / total,
                ..case
            };
            missed.extend(cases.into_iter().map(costed));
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
                .collect()
        });
        let mut claimed = Vec::new();
        for mut cases in labelled.chain(self.phrases(true).map(|cases| cases.concat())) {
            cases.retain(is_listed);
            let negative = CLAIMED / cases.len() as f32;
            claimed.extend(cases.into_iter().map(|case| TrainingCase { negative, ..case }));
        }
        claimed
    }

    /// The weights that serve `cases`, and move the other sentences of the sample least.
    fn fit(&self, mut cases: Vec<TrainingCase>) -> Vec<f32> {
        let TrainingSet { rows, sentences, templates, .. } = self.training;
        let mut fit = Regression::new(rows);
        if cases.is_empty() {
            return fit.weights;
        }
        let is_spoken_for =
            |context| templates.iter().any(|template| template.phrase.matches(context));
        for sentence in sentences
            .iter()
            .filter(|sentence| sentence.is_sampled && !is_spoken_for(&sentence.context))
        {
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

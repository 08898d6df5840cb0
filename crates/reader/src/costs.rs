//! What it costs one relation to misread each sentence.
//!
//! A labelled pair's sentences share one cost. Unlabelled sentences are cheap negatives, since most
//! of them state something else: this is what lets a reader say "none" without being taught to.

use relflow_core::id::PairId;

use crate::classifier::Prior;
use crate::evidence::Evidence;

use crate::regression::{TrainingCase, sigmoid};
use crate::spreading::Seeds;
use crate::training_set::{BagLabel, LabelledBag, Member, TrainingSentence};

/// The cost of a pair that is labelled with the relation, or whose fact was rejected.
const POSITIVE: f32 = 2.0;

/// The cost of its reverse, and of a pair that has no relation.
const NEGATIVE: f32 = 1.0;

/// The cost of a sentence's decoy, as a share of the sentence's.
const DECOY: f32 = 0.3;

/// The cost of an unlabelled sentence.
const UNLABELLED: f32 = 0.03;

/// A small corpus has too few unlabelled sentences to outweigh the lessons. Those that share no topic
/// with a lesson then divide this cost among them, up to so much each.
const UNLIKE_TOTAL: f32 = 50.0;
const MOST_UNLIKE: f32 = 0.4;

/// The probability that a sentence states the relation if a label has spread to it.
const SPREAD: f32 = 0.9;

/// Into how many parts the pairs are cut, to be held out in turn.
pub const FOLDS: usize = 4;

/// The fold of a pair, in either order.
pub fn fold(pair: PairId) -> usize {
    (pair.link().0 >> 1) as usize % FOLDS
}

/// The cases of one relation. The first are the readings: each sentence in each direction.
pub struct Costs<'a> {
    evidence: &'a Evidence<'a>,
    /// One for a symmetric relation, and else two.
    directions: usize,
    /// For each reading: how much of its pair's cost it bears, in any unit.
    shares: Vec<f32>,
    /// For each reading: the probability that it states the relation, whatever its label.
    beliefs: Vec<f32>,
    /// For each sentence: its cost as long as nobody has labelled it.
    unlabelled: Vec<f32>,
}

impl<'a> Costs<'a> {
    /// The costs before anything is fitted.
    pub fn new(evidence: &'a Evidence<'a>, prior: &Prior, is_symmetric: bool) -> Self {
        let directions = if is_symmetric { 1 } else { 2 };
        let sentences = &evidence.training.sentences;
        let readings = directions * sentences.len();
        let mut beliefs = vec![0.0; readings];
        for (place, sentence) in sentences.iter().enumerate() {
            for (direction, score) in prior.scores(&sentence.context).into_iter().enumerate() {
                let belief = &mut beliefs[place * directions + direction % directions];
                *belief = sigmoid(score).max(*belief);
            }
        }
        let unlabelled = unlabelled_costs(evidence);
        Self { evidence, directions, shares: vec![1.0; readings], beliefs, unlabelled }
    }

    /// Each reading: a sentence and a direction.
    pub fn readings(&self) -> impl Iterator<Item = (&'a TrainingSentence, usize)> + use<'a> {
        let directions = self.directions;
        let sentences = self.evidence.training.sentences.iter();
        sentences.flat_map(move |sentence| (0..directions).map(move |way| (sentence, way)))
    }

    /// The place of the reading in which a sentence says what its label does.
    pub fn reading(&self, member: &Member) -> usize {
        member.sentence * self.directions + member.direction % self.directions
    }

    /// Takes in the held-out score of each reading. A pair's cost moves to the sentences that state
    /// its relation, and an unlabelled sentence that states it becomes a cheap positive.
    pub fn revise(&mut self, scores: &[f32], confidence: impl Fn(f32) -> f32) {
        for (at, score) in scores.iter().enumerate() {
            self.shares[at] = sigmoid(*score).max(f32::EPSILON);
            self.beliefs[at] = self.beliefs[at].max(confidence(*score));
        }
    }

    /// Takes the unlabelled sentences that are like a labelled pair's best one to state the relation.
    pub fn spread(&mut self) {
        let readings: Vec<_> = self.readings().collect();
        let best = self.evidence.positives.iter().filter_map(|bag| {
            let own = bag.members.iter().map(|member| self.reading(member));
            own.max_by(|one, other| self.shares[*one].total_cmp(&self.shares[*other]))
        });
        let seeds = Seeds::new(best.map(|at| (&readings[at].0.context, readings[at].1)));
        for (belief, (sentence, direction)) in self.beliefs.iter_mut().zip(readings) {
            if *belief < SPREAD && seeds.reach(&sentence.context, direction) {
                *belief = SPREAD;
            }
        }
    }

    /// The cases, as if nobody had labelled the pairs of the fold `left_out`. They are the same rows
    /// in the same order in every call.
    pub fn cases(&self, left_out: Option<usize>) -> Vec<TrainingCase> {
        let is_kept = |bag: &&LabelledBag| Some(fold(bag.pair)) != left_out;
        let mut cases = self.unlabelled();
        for bag in self.evidence.training.bags.iter().filter(is_kept) {
            self.set_negative(bag, &mut cases);
        }
        // Positives come last, since a pair may have several labels.
        for bag in &self.evidence.positives {
            self.set_positive(bag, is_kept(bag), &mut cases);
        }
        cases
    }

    fn unlabelled(&self) -> Vec<TrainingCase> {
        let case = |(at, (sentence, direction)): (usize, (&TrainingSentence, usize))| {
            let cost = self.unlabelled[at / self.directions];
            let positive = cost * self.beliefs[at];
            TrainingCase::new(sentence.row, direction, positive, cost - positive)
        };
        self.readings().enumerate().map(case).collect()
    }

    fn set_negative(&self, bag: &LabelledBag, cases: &mut [TrainingCase]) {
        // For the label's order, and for the reverse.
        let costs = match bag.label {
            BagLabel::Holds => [None, Some(NEGATIVE)],
            BagLabel::Rejected => [Some(POSITIVE), None],
            BagLabel::Unrelated => [Some(NEGATIVE); 2],
        };
        for member in &bag.members {
            for (turn, cost) in costs.into_iter().enumerate() {
                let Some(cost) = cost else { continue };
                let turned = Member { direction: member.direction ^ turn, ..*member };
                let case = &mut cases[self.reading(&turned)];
                case.positive = 0.0;
                case.negative = case.negative.max(cost / bag.members.len() as f32);
            }
        }
    }

    fn set_positive(&self, bag: &LabelledBag, is_kept: bool, cases: &mut Vec<TrainingCase>) {
        let total: f32 = bag.members.iter().map(|member| self.shares[self.reading(member)]).sum();
        for member in &bag.members {
            let at = self.reading(member);
            let cost = POSITIVE * self.shares[at] / total;
            if is_kept {
                cases[at].positive = cost;
                cases[at].negative = 0.0;
            }
            if let Some(row) = member.decoy {
                let negative = if is_kept { DECOY * cost } else { 0.0 };
                cases.push(TrainingCase::new(row, cases[at].direction, 0.0, negative));
            }
        }
    }
}

fn unlabelled_costs(evidence: &Evidence<'_>) -> Vec<f32> {
    let sentences = &evidence.training.sentences;
    let unlike = (UNLIKE_TOTAL / sentences.len() as f32).clamp(UNLABELLED, MOST_UNLIKE);
    let taught = evidence.topics();
    let cost = |sentence: &TrainingSentence| {
        if !sentence.is_sampled {
            return 0.0;
        }
        let is_alike = sentence.context.topics().any(|topic| taught.contains(&topic));
        if is_alike { UNLABELLED } else { unlike }
    };
    sentences.iter().map(cost).collect()
}

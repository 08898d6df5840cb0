//! The choices in reading a document that are learned from examples.
//!
//! Each is a conditional logit model: an option's score is the sum of the weights of its hashed
//! features, and the scores of one question compete in a softmax. `examples/choices/` learns the
//! weights, which are integers, so a score is the same on every platform.

use std::ops::Range;

use relflow_core::id::{chain, hash};

/// How many weights there are. Features that hash alike share one.
pub const WEIGHT_COUNT: usize = 1 << 19;

/// A stored weight counts this much in log odds.
pub const WEIGHT_UNIT: f32 = 1.0 / 32.0;

static WEIGHTS: &[u8] = include_bytes!("../data/choices.bin");

/// What is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Task {
    /// Whether a sentence is a byline, a credit, a link to another story or the like.
    Furniture,
    /// Whether a capital speaks for its country.
    Capital,
    /// Whether a word is a pronoun or the noun of a description that stands for a named thing.
    Anaphor,
    /// Whether a word ends a post that is held at a named thing which the sentence leaves out.
    Title,
    /// Which thing that is.
    Antecedent,
}

/// One answer that a question may have.
#[derive(Clone, Debug, Default)]
pub struct Candidate {
    /// The places of its features' weights.
    pub features: Vec<u32>,
    /// For an antecedent, the bytes of the text that first name it.
    pub named_at: Range<usize>,
}

impl Candidate {
    /// Adds the feature called `name` with these `values`.
    pub(crate) fn add(&mut self, name: &str, values: &[u64]) {
        let id = values.iter().fold(hash(name.as_bytes()), |id, &value| chain(id, value));
        self.features.push((id % WEIGHT_COUNT as u64) as u32);
    }
}

/// A choice among candidates, of which the first means "no" or "none".
#[derive(Clone, Debug)]
pub struct Question {
    /// What is asked.
    pub task: Task,
    /// The bytes of the text that it is about.
    pub span: Range<usize>,
    /// The possible answers.
    pub candidates: Vec<Candidate>,
}

/// Gives the chance of each candidate of a question. Training puts the truth in its place.
pub type Judge<'a> = &'a mut dyn FnMut(&Question) -> Vec<f32>;

/// The chance that `judge` gives to "yes", which has these features.
pub(crate) fn chance_of(judge: Judge<'_>, task: Task, span: Range<usize>, yes: Candidate) -> f32 {
    judge(&Question { task, span, candidates: vec![Candidate::default(), yes] })[1]
}

impl Question {
    /// The chance of each candidate, by the built-in weights.
    pub fn chances(&self) -> Vec<f32> {
        self.chances_by(|place| f32::from(WEIGHTS[place].cast_signed()) * WEIGHT_UNIT)
    }

    /// The same by other weights.
    pub fn chances_by(&self, weight: impl Fn(usize) -> f32) -> Vec<f32> {
        let score = |candidate: &Candidate| -> f32 {
            candidate.features.iter().map(|&place| weight(place as usize)).sum()
        };
        let scores: Vec<_> = self.candidates.iter().map(score).collect();
        let best = scores.iter().copied().fold(f32::MIN, f32::max);
        let total: f32 = scores.iter().map(|score| (score - best).exp()).sum();
        scores.iter().map(|score| (score - best).exp() / total).collect()
    }
}

/// A count on a scale that is exact up to 3, and then has a step for each doubling.
pub(crate) fn scaled(count: usize) -> u64 {
    if count < 4 { count as u64 } else { u64::from(count.ilog2()) + 2 }
}

//! A sentence's reading: all that is worked out from its words, whatever has been taught.
//!
//! It is made once and kept as bytes, with those of each pair in turn, so a new lesson only weighs
//! it again.

use serde::{Deserialize, Serialize};

use crate::stance::{Stage, Stance};

/// How many values a pair's vector has in each order.
pub const VECTOR_WIDTH: usize = 32;

/// Log odds and the values of a vector are kept as whole multiples of this. The rounding also hides
/// most differences between the arithmetic of two processors.
const UNIT: f32 = 1.0 / 16.0;

/// `value` in the form that is kept. The cast saturates.
pub(crate) fn rounded(value: f32) -> i8 {
    (value / UNIT).round() as i8
}

/// How likely a sentence is to be about a starter relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StarterScore {
    /// The starter's [place](crate::Starter::place).
    pub starter: u8,
    pub(crate) log_odds: i8,
    /// What the sentence says of it.
    pub stage: Stage,
}

impl StarterScore {
    /// The calibrated log odds that the sentence is about it.
    pub fn log_odds(self) -> f32 {
        f32::from(self.log_odds) * UNIT
    }

    /// The same as a probability.
    pub fn chance(self) -> f32 {
        1.0 / (1.0 + (-self.log_odds()).exp())
    }
}

/// What a part of a sentence may tell of a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ValueKind {
    /// When it began or happened.
    When,
    /// When it ended.
    Until,
    /// Its price or sum.
    Amount,
    /// The share that is held.
    Stake,
    /// The person's post.
    Role,
}

impl ValueKind {
    /// Every kind, in the order of the network's outputs.
    pub(crate) const ALL: [Self; 5] =
        [Self::When, Self::Until, Self::Amount, Self::Stake, Self::Role];
}

/// What a sentence says from one name to another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OrderReading {
    /// The starters that it may be about. Those that it surely is not about are left out.
    pub starters: Vec<StarterScore>,
    /// The values of those facts, as they are written.
    pub values: Vec<(ValueKind, String)>,
    /// Whether it only looks back on them, or mentions them in passing.
    pub is_recalled: bool,
    /// The chances, in percent, that the first is hostile to the second, and friendly.
    pub tone: [u8; 2],
    pub(crate) vector: [i8; VECTOR_WIDTH],
}

impl OrderReading {
    /// How the two relate, as values whose squares are about 1 on average.
    pub fn vector(&self) -> [f32; VECTOR_WIDTH] {
        self.vector.map(|value| f32::from(value) * UNIT)
    }

    /// The chance that it states this `starter`.
    pub fn chance(&self, starter: u8) -> f32 {
        self.starters.iter().find(|score| score.starter == starter).map_or(0.0, |x| x.chance())
    }

    /// Its value of this `kind`.
    pub fn value(&self, kind: ValueKind) -> Option<&str> {
        self.values.iter().find(|value| value.0 == kind).map(|value| &*value.1)
    }
}

/// What a sentence says of two names. The default, that of a pair which was not read, says nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PairReading {
    /// From the first name of its [pair](relflow_text::MarkedSentence::pairs) to the second, and back.
    pub orders: [OrderReading; 2],
    /// What it says of their relation, whichever that is.
    pub stage: Stage,
}

impl PairReading {
    /// The reading in these [bytes](pair_bytes).
    pub fn of(bytes: &[u8]) -> Self {
        postcard::from_bytes(bytes).unwrap_or_default()
    }

    /// The same with its names the other way round, if it `is_flipped`.
    pub fn flipped_if(mut self, is_flipped: bool) -> Self {
        if is_flipped {
            self.orders.reverse();
        }
        self
    }

    /// The stage with this `stance` that it gives in one `order`, or else the plainest.
    pub fn stage_with(&self, stance: Stance, order: usize) -> Stage {
        let fitting = self.orders[order].starters.iter().filter(|x| x.stage.stance() == stance);
        let likeliest = fitting.max_by_key(|score| score.log_odds).map(|score| score.stage);
        let mut stages = likeliest.into_iter().chain([self.stage]).chain(Stage::ALL);
        stages.find(|stage| stage.stance() == stance).unwrap_or_default()
    }

    /// The likeliest starter, and the order in which it holds.
    pub fn likeliest(&self) -> Option<(StarterScore, usize)> {
        // Of equals the last is taken, and a symmetric starter is to have the first order.
        let scores = [1, 0]
            .into_iter()
            .flat_map(|order| self.orders[order].starters.iter().map(move |score| (*score, order)));
        scores.max_by_key(|(score, _)| score.log_odds)
    }

    /// The best score of any of `starters` in one `order`.
    pub fn best(&self, starters: &[u8], order: usize) -> Option<StarterScore> {
        let wanted =
            self.orders[order].starters.iter().filter(|score| starters.contains(&score.starter));
        wanted.max_by_key(|score| score.log_odds).copied()
    }
}

/// The reading of a sentence with these `pairs`. It is never empty.
pub(crate) fn sentence_bytes(pairs: &[PairReading]) -> Vec<u8> {
    fn bytes(value: &impl Serialize) -> Vec<u8> {
        postcard::to_stdvec(value).expect("a reading is plain data")
    }
    bytes(&pairs.iter().map(bytes).collect::<Vec<_>>())
}

/// The part of a `sentence`'s reading that is about the pair in `slot`; none if it was not read.
pub fn pair_bytes(sentence: &[u8], slot: u8) -> &[u8] {
    // The parts follow their number, and are stepped over without being collected.
    let (_, mut rest) = postcard::take_from_bytes::<usize>(sentence).unwrap_or_default();
    let mut part: &[u8] = &[];
    for _ in 0..=slot {
        (part, rest) = postcard::take_from_bytes(rest).unwrap_or_default();
    }
    part
}

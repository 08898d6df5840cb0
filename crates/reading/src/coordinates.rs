//! Readings as a part of a pair's vector: a sum of whole numbers, so that an edit takes back exactly
//! what it gave.

use relflow_core::id::FeatureId;
use relflow_text::reading_dimension;

use crate::reading::{PairReading, VECTOR_WIDTH};
use crate::starter::STARTERS;

/// Each order has the starters, the two tones and the vector.
const OF_ORDER: usize = STARTERS.len() + 2 + VECTOR_WIDTH;

/// What a sure starter, a sure tone and a unit of the vector count. The starter then weighs about as
/// much as the whole vector does.
const STARTER: f32 = 128.0;
const TONE: f32 = 48.0;
const VECTOR: f32 = 16.0;

/// The share of its vector that a sentence gives if it states no starter. Most of a pair's sentences
/// only name the two, and should not drown the few that relate them.
const UNSTATED_SHARE: f32 = 0.3;

/// A lower chance is left out, which keeps the starters sparse.
const LEAST_CHANCE: f32 = 0.15;

/// The sum of some readings of one ordered pair.
pub struct Coordinates([i32; 2 * OF_ORDER]);

impl Default for Coordinates {
    fn default() -> Self {
        Self([0; 2 * OF_ORDER])
    }
}

impl Coordinates {
    /// Adds this many copies of `reading`, which runs from the pair's first name to its second.
    pub fn add(&mut self, reading: &PairReading, copies: i32) {
        let sureness = reading.likeliest().map_or(0.0, |(score, _)| score.chance());
        let share = UNSTATED_SHARE + (1.0 - UNSTATED_SHARE) * sureness;
        let counted = |chance: f32, scale| if chance < LEAST_CHANCE { 0.0 } else { scale * chance };
        for (sums, order) in self.0.chunks_exact_mut(OF_ORDER).zip(&reading.orders) {
            let starters = (0..STARTERS.len() as u8).map(|at| counted(order.chance(at), STARTER));
            let tones = order.tone.map(|percent| counted(f32::from(percent) / 100.0, TONE));
            let vector = order.vector().map(|value| share * VECTOR * value);
            for (sum, value) in sums.iter_mut().zip(starters.chain(tones).chain(vector)) {
                *sum += copies * value.round() as i32;
            }
        }
    }

    /// Its dimensions with their values, but for those that are zero.
    pub fn entries(&self) -> impl Iterator<Item = (FeatureId, i32)> {
        let placed = self.0.iter().enumerate().filter(|(_, sum)| **sum != 0);
        placed.map(|(place, sum)| (reading_dimension(place), *sum))
    }

    /// The dimension in which a pair has `starter` from its first name to its second.
    pub fn of_starter(starter: u8) -> FeatureId {
        reading_dimension(starter.into())
    }
}

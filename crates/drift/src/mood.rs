//! The tone of many sentences, and the test for a difference between two such tones.

use std::f64::consts::SQRT_2;

use statrs::function::erf::erfc;

use crate::observation::Observation;

/// The weighted tones of some observations.
#[derive(Clone, Copy, Default)]
pub struct Mood {
    weight: f64,
    squared_weights: f64,
    sum: f64,
    squares: f64,
}

impl Mood {
    /// The mood of `observations`.
    pub fn of<'a>(observations: impl IntoIterator<Item = &'a Observation>) -> Self {
        let mut mood = Self::default();
        for &Observation { weight, tone, .. } in observations {
            mood.weight += weight;
            mood.squared_weights += weight * weight;
            mood.sum += weight * tone;
            mood.squares += weight * tone * tone;
        }
        mood
    }

    /// The mean tone, which is 0 if there is none.
    pub fn tone(&self) -> f64 {
        if self.weight > 0.0 { self.sum / self.weight } else { 0.0 }
    }

    /// The chance of two tones so far apart, either way, if the sentences of both were of one kind.
    pub fn chance_of_difference(&self, other: &Self) -> f64 {
        if self.weight == 0.0 || other.weight == 0.0 {
            return 1.0;
        }
        let weight = self.weight + other.weight;
        let mean = (self.sum + other.sum) / weight;
        let variance = (self.squares + other.squares) / weight - mean * mean;
        // One over the number of equal sentences that would tell as much.
        let uncertainty = |mood: &Self| mood.squared_weights / (mood.weight * mood.weight);
        let error = (variance.max(1e-9) * (uncertainty(self) + uncertainty(other))).sqrt();
        erfc((self.tone() - other.tone()).abs() / error / SQRT_2)
    }
}

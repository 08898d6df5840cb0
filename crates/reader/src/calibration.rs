//! From scores to probabilities.
//!
//! Labels are no random sample of the corpus, so the share of them that is right says little. What
//! can be compared is how the scores of held-out pairs are spread, and how those of all sentences
//! are: where the first are dense and the second sparse, claims are right.

use serde::{Deserialize, Serialize};

use crate::regression::sigmoid;

/// The share of labelled pairs that none of their sentences states.
const UNSTATED: f32 = 0.1;

// How far a relation's own curve may be from the usual one.
const SLOPE_SPREAD: f32 = 0.3;
const MIDDLE_SPREAD: f32 = 1.0;
const CEILING_SPREAD: f32 = 0.05;

/// The number of labels that is trusted in full. Fewer are trusted in proportion.
const TRUSTED_LABELS: f32 = 30.0;
const LEAST_TRUST: f32 = 0.15;

/// Scores are counted in steps of this size.
const STEP: f32 = 0.125;

const LEAST_CUTOFF: f32 = 0.35;

/// A rising curve from scores to probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// The score at which it reaches half of its ceiling.
    middle: f32,
    slope: f32,
    ceiling: f32,
}

/// Scores, with how often each occurs.
pub struct Histogram {
    counts: Vec<(f32, f32)>,
    total: f32,
}

impl Histogram {
    /// Counts `scores`.
    pub fn of(scores: impl Iterator<Item = f32>) -> Self {
        let mut steps: Vec<_> = scores.map(|score| (score / STEP).round() as i32).collect();
        steps.sort_unstable();
        let runs = steps.chunk_by(|one, other| one == other);
        let counts = runs.map(|run| (run[0] as f32 * STEP, run.len() as f32)).collect();
        Self { counts, total: steps.len() as f32 }
    }

    fn sum(&self, of: impl Fn(f32) -> f32) -> f32 {
        self.counts.iter().map(|(score, count)| count * of(*score)).sum()
    }
}

/// Scores that the model was not fitted to.
pub struct HeldOutScores {
    /// The scores of the sentences of each pair that has the relation.
    pub positives: Vec<Vec<f32>>,
    /// The best score of each pair that does not.
    pub negatives: Histogram,
    /// The scores of a sample of all sentences.
    pub corpus: Histogram,
}

impl HeldOutScores {
    /// How far the labels may make a curve stricter, up to 1. A few are mostly the clear cases or
    /// the suggested ones, which score high, and would hide every claim that is worded otherwise.
    fn trust(&self) -> f32 {
        (self.positives.len() as f32 / TRUSTED_LABELS).clamp(LEAST_TRUST, 1.0)
    }
}

impl Curve {
    /// That of the network's scores, which are calibrated already. Only a person's word is certain.
    pub const NETWORK: Self = Self { middle: 0.0, slope: 1.0, ceiling: 0.99 };

    /// The curve to expect of a regression, before any pair is held out.
    pub const USUAL: Self = Self { middle: -1.0, slope: 1.2, ceiling: 0.88 };

    /// The probability that a claim with this score is right.
    pub fn confidence(&self, score: f32) -> f32 {
        self.ceiling * sigmoid(self.slope * (score - self.middle))
    }

    /// The likeliest curve near this one, by a search along each parameter in shrinking steps.
    pub fn fitted(self, held_out: &HeldOutScores) -> Self {
        let trust = held_out.trust();
        let merit =
            |curve: &Self| curve.likelihood(held_out) - curve.negative_log_prior(&self, trust);
        let mut best = self;
        let mut best_merit = merit(&best);
        for step in [1.0, 0.5, 0.25, 0.1].into_iter().flat_map(|step| [step; 6]) {
            for curve in best.neighbours(step) {
                let merit = merit(&curve);
                if merit > best_merit {
                    best = curve;
                    best_merit = merit;
                }
            }
        }
        best
    }

    fn neighbours(self, size: f32) -> impl Iterator<Item = Self> {
        [size, -size].into_iter().flat_map(move |step| {
            [
                Self { middle: self.middle + step, ..self },
                Self { slope: self.slope * (0.3 * step).exp(), ..self },
                Self { ceiling: (self.ceiling + 0.05 * step).clamp(0.6, 0.98), ..self },
            ]
        })
    }

    /// The negative log prior of this curve: a Gaussian around `usual`. With little
    /// [`trust`](HeldOutScores::trust) it is narrower on the strict side, since the first labels that
    /// people give are easy cases.
    fn negative_log_prior(&self, usual: &Self, trust: f32) -> f32 {
        let spread = if self.middle > usual.middle { trust * MIDDLE_SPREAD } else { MIDDLE_SPREAD };
        let deviations = [
            (self.middle - usual.middle) / spread,
            (self.slope / usual.slope).ln() / SLOPE_SPREAD,
            (self.ceiling - usual.ceiling) / CEILING_SPREAD,
        ];
        deviations.iter().map(|deviation| deviation * deviation / 2.0).sum()
    }

    /// How likely the held-out scores are, as a logarithm, if one sentence of each positive pair
    /// was drawn from the right claims of the corpus, and each negative from the wrong ones.
    fn likelihood(&self, held_out: &HeldOutScores) -> f32 {
        let right = held_out.corpus.sum(|score| self.confidence(score));
        // One right claim is added, or a relation that the sample lacks would seem certain.
        let right_share = (right + 1.0) / (held_out.corpus.total + 2.0);
        let positive = |scores: &Vec<f32>| {
            let sum: f32 = scores.iter().map(|score| self.confidence(*score)).sum();
            let ratio = sum / scores.len() as f32 / right_share;
            (UNSTATED + (1.0 - UNSTATED) * ratio).ln()
        };
        let negative = |score| ((1.0 - self.confidence(score)) / (1.0 - right_share)).ln();
        let positives: f32 = held_out.positives.iter().map(positive).sum();
        positives + held_out.trust() * held_out.negatives.sum(negative)
    }

    /// The confidence from which to list claims. The best F1 is reached at half of its own value.
    pub fn cutoff(&self, corpus: &Histogram) -> f32 {
        let all_right = corpus.sum(|score| self.confidence(score));
        let mut listed = 0.0;
        let mut right = 0.0;
        let mut best_f1 = 0.0_f32;
        for (score, count) in corpus.counts.iter().rev() {
            listed += count;
            right += count * self.confidence(*score);
            best_f1 = best_f1.max(2.0 * right / (listed + all_right));
        }
        (best_f1 / 2.0).max(LEAST_CUTOFF)
    }

    /// The share of `pairs` that have a sentence whose score reaches `cutoff`.
    pub fn recall(&self, pairs: &[Vec<f32>], cutoff: f32) -> f64 {
        let is_listed = |score: &f32| self.confidence(*score) >= cutoff;
        let found = pairs.iter().filter(|scores| scores.iter().any(is_listed));
        found.count() as f64 / pairs.len().max(1) as f64
    }
}

/// Each further sentence of a fact counts this much of the one before it.
const FURTHER_SENTENCE: f32 = 0.5;

/// The confidence of a fact, from those of its distinct sentences in any order.
///
/// Sentences on one pair tend to be misread alike. So the best counts in full and each further one
/// for less: all of them together count as two at most.
pub fn combine(confidences: impl IntoIterator<Item = f32>) -> f32 {
    let mut confidences: Vec<f32> = confidences.into_iter().collect();
    confidences.sort_unstable_by(|one, other| other.total_cmp(one));
    let mut combined = 0.0;
    let mut share = 1.0;
    for confidence in confidences {
        combined += (1.0 - combined) * confidence.clamp(0.0, 1.0) * share;
        share *= FURTHER_SENTENCE;
    }
    combined
}

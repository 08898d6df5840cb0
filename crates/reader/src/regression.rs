//! Logistic regression with a Gaussian prior, by coordinate descent on its dual.
//!
//! The weights always equal their priors plus each case's row times its dual variable. So a fit can go on
//! from another when the costs of the cases have changed.

use crate::rows::DesignMatrix;

/// A change of a dual variable below this share of the case's cost is not worth a pass over its row.
const NEGLIGIBLE: f32 = 2e-3;

/// A negative that is given less than this probability is left as it is.
const SETTLED: f32 = 0.01;

const REFINING_PASSES: usize = 3;

/// A row in one direction, as something to learn from.
#[derive(Clone, Copy, Debug)]
pub struct TrainingCase {
    /// The row.
    pub row: usize,
    /// The direction in which it is read.
    pub direction: usize,
    /// Its score before any weight.
    pub offset: f32,
    /// What it costs to take it for a negative.
    pub positive: f32,
    /// What it costs to take it for a positive.
    pub negative: f32,
}

impl TrainingCase {
    /// A case with these costs, and no offset.
    pub fn new(row: usize, direction: usize, positive: f32, negative: f32) -> Self {
        Self { row, direction, offset: 0.0, positive, negative }
    }
}

/// A fit, finished or not.
#[derive(Clone)]
pub struct Regression {
    /// The weight of each slot.
    pub weights: Vec<f32>,
    duals: Vec<f32>,
}

/// The logistic function.
pub fn sigmoid(score: f32) -> f32 {
    1.0 / (1.0 + (-score).exp())
}

impl Regression {
    /// The fit before any case is seen.
    pub fn new(rows: &DesignMatrix) -> Self {
        Self { weights: rows.priors.clone(), duals: Vec::new() }
    }

    /// Goes over all cases `passes` times, and refines the result. The cases must be the same rows
    /// in every call.
    pub fn fit(&mut self, rows: &DesignMatrix, cases: &[TrainingCase], passes: usize) {
        self.duals.resize(cases.len(), 0.0);
        for pass in 0..passes {
            for at in scattered(cases.len(), pass) {
                self.step(rows, &cases[at], at);
            }
        }
        self.refine(rows, cases);
    }

    /// Goes on with a fit, but passes over the negatives that are far from being mistaken, which
    /// are nearly all cases.
    pub fn refine(&mut self, rows: &DesignMatrix, cases: &[TrainingCase]) {
        let is_active = |at: &usize| {
            let TrainingCase { positive, negative, .. } = cases[*at];
            positive > SETTLED * negative || self.duals[*at].abs() > SETTLED * negative
        };
        let active: Vec<_> = (0..cases.len()).filter(is_active).collect();
        for pass in 0..REFINING_PASSES {
            for at in scattered(active.len(), pass).map(|place| active[place]) {
                self.step(rows, &cases[at], at);
            }
        }
    }

    fn step(&mut self, rows: &DesignMatrix, case: &TrainingCase, at: usize) {
        let cost = case.positive + case.negative;
        let dual = self.duals[at];
        if cost == 0.0 && dual == 0.0 {
            return;
        }
        let entries = rows.row(case.row);
        let mut score = case.offset;
        let mut norm = 0.0;
        for entry in entries {
            score += self.weights[entry.slots[case.direction] as usize] * entry.value;
            norm += entry.value * entry.value;
        }
        let change = best_dual(case, score - norm * dual, norm, score) - dual;
        if change.abs() <= NEGLIGIBLE * cost {
            return;
        }
        self.duals[at] += change;
        for entry in entries {
            self.weights[entry.slots[case.direction] as usize] += change * entry.value;
        }
    }
}

/// The dual variable that equals the case's error at the score which it leads to, by Newton's method
/// within a bracket. `without` is the score if the variable were zero.
fn best_dual(case: &TrainingCase, without: f32, norm: f32, guess: f32) -> f32 {
    let cost = case.positive + case.negative;
    let mut low = without - norm * case.negative;
    let mut high = without + norm * case.positive;
    let mut score = guess.max(low).min(high);
    let mut dual = 0.0;
    for _ in 0..20 {
        let probability = sigmoid(score);
        dual = case.positive - cost * probability;
        let excess = score - without - norm * dual;
        if excess.abs() < 0.02 {
            break;
        }
        if excess > 0.0 {
            high = score;
        } else {
            low = score;
        }
        let next = score - excess / (1.0 + norm * cost * probability * (1.0 - probability));
        // Far from the answer, whole steps would swing between the bracket's two ends.
        let is_short = 2.0 * (next - score).abs() <= high - low;
        score = if is_short { next } else { low.midpoint(high) };
    }
    dual
}

/// Each of `0..count` once, in an order that mixes neighbours and differs from pass to pass.
fn scattered(count: usize, pass: usize) -> impl Iterator<Item = usize> {
    // A prime above any count shares no factor with it, so its multiples reach every place.
    const PRIMES: [u64; 4] = [2_654_435_761, 2_246_822_519, 3_266_489_917, 4_294_967_291];
    let stride = PRIMES[pass % PRIMES.len()];
    (0..count as u64).map(move |step| (step * stride % count as u64) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dual_variable_is_the_error_that_it_leaves_however_far_the_start() {
        for (without, norm) in [(-5.0, 7.0), (-9.0, 30.0), (0.0, 1.0), (8.0, 20.0)] {
            for (positive, negative) in [(3.0, 0.0), (0.0, 2.0), (0.1, 0.2)] {
                let case = TrainingCase::new(0, 0, positive, negative);
                let dual = best_dual(&case, without, norm, without);
                let error = positive - (positive + negative) * sigmoid(without + norm * dual);
                assert!((dual - error).abs() < 0.02, "{without} {norm} {case:?}");
            }
        }
    }
}

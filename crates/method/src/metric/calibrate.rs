//! Maps distances to similarities in [0, 1].
//!
//! Invariant: a fitted sigmoid falls, so similarities rank pairs as their distances do.

use serde::{Deserialize, Serialize};

/// A falling sigmoid of the distance, scaled to give 1 at distance 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sigmoid {
    offset: f64,
    slope: f64,
}

/// The most steps of Newton's method.
const MOST_STEPS: usize = 50;

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

impl Sigmoid {
    /// Platt scaling of (distance, similar) examples, with both kinds weighing the same.
    /// There is none if a kind is missing or similar examples are not the nearer.
    pub fn fit(examples: &[(f64, bool)]) -> Option<Self> {
        let similar = examples.iter().filter(|&&(_, is_similar)| is_similar).count() as f64;
        let dissimilar = examples.len() as f64 - similar;
        if similar == 0.0 || dissimilar == 0.0 {
            return None;
        }
        // Platt's soft targets keep the slope finite where the kinds separate. Examples share
        // their points, so they are worth about the square root of their number.
        let smoothing = 1.0 / (examples.len() as f64).sqrt().max(4.0);
        let mut offset = 0.0;
        let mut slope = 0.0;
        for _ in 0..MOST_STEPS {
            // The gradient of the log-loss.
            let mut by_offset = 0.0;
            let mut by_slope = 0.0;
            // Its Hessian, whose diagonal starts above zero so that it can always be inverted.
            let mut offset_offset = 1e-9;
            let mut offset_slope = 0.0;
            let mut slope_slope = 1e-9;
            for &(distance, is_similar) in examples {
                let weight = 1.0 / if is_similar { similar } else { dissimilar };
                let target = if is_similar { 1.0 - smoothing } else { smoothing };
                let p = logistic(offset - slope * distance);
                let error = weight * (p - target);
                let curvature = weight * p * (1.0 - p);
                by_offset += error;
                by_slope -= error * distance;
                offset_offset += curvature;
                offset_slope -= curvature * distance;
                slope_slope += curvature * distance.powi(2);
            }
            let determinant = offset_offset * slope_slope - offset_slope.powi(2);
            offset -= (slope_slope * by_offset - offset_slope * by_slope) / determinant;
            slope -= (offset_offset * by_slope - offset_slope * by_offset) / determinant;
            if by_offset.abs() + by_slope.abs() < 1e-10 {
                break;
            }
        }
        let is_falling = slope > 1e-6 && slope.is_finite();
        // `at` divides by the logistic of the offset, which must not round to zero.
        let is_in_range = offset.abs() < 500.0;
        (is_falling && is_in_range).then_some(Self { offset, slope })
    }

    /// The similarity at `distance`.
    pub fn at(self, distance: f64) -> f64 {
        logistic(self.offset - self.slope * distance) / logistic(self.offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_midpoint_falls_between_the_kinds() {
        let examples: Vec<_> = (0..200).map(|i| (f64::from(i) / 100.0, i < 100)).collect();
        let sigmoid = Sigmoid::fit(&examples).unwrap();
        assert_eq!(sigmoid.at(0.0), 1.0);
        assert!((sigmoid.at(1.0) - 0.5).abs() < 0.02 && sigmoid.at(2.0) < 0.05);
    }

    #[test]
    fn one_kind_or_an_inverted_order_gives_none() {
        assert_eq!(Sigmoid::fit(&[(0.1, true), (0.5, true)]), None);
        assert_eq!(Sigmoid::fit(&[(0.1, false), (0.5, true)]), None);
    }
}

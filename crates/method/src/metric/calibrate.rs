//! Maps distances to similarities in [0, 1].

use serde::{Deserialize, Serialize};

/// A falling sigmoid of the distance, scaled to give 1 at distance 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sigmoid {
    offset: f64,
    slope: f64,
}

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

impl Sigmoid {
    /// Platt scaling of (distance, similar) examples, with both kinds weighing the same.
    /// There is none if a kind is missing or similar examples are not the nearer.
    pub fn fit(examples: &[(f64, bool)]) -> Option<Self> {
        let similar = examples.iter().filter(|example| example.1).count() as f64;
        let sizes = [examples.len() as f64 - similar, similar];
        if sizes.contains(&0.0) {
            return None;
        }
        // Platt's soft targets keep the slope finite where the kinds separate. Examples share
        // their points, so they are worth about the square root of their number.
        let doubt = 1.0 / (examples.len() as f64).sqrt().max(4.0);
        let (mut offset, mut slope) = (0.0, 0.0);
        for _ in 0..50 {
            let (mut gradient, mut hessian) = ([0.0; 2], [1e-9, 0.0, 1e-9]);
            for &(distance, similar) in examples {
                let weight = 1.0 / sizes[usize::from(similar)];
                let p = logistic(offset - slope * distance);
                let error = weight * (p - if similar { 1.0 - doubt } else { doubt });
                let curve = weight * p * (1.0 - p);
                gradient = [gradient[0] + error, gradient[1] - error * distance];
                hessian = [
                    hessian[0] + curve,
                    hessian[1] - curve * distance,
                    hessian[2] + curve * distance.powi(2),
                ];
            }
            let determinant = hessian[0] * hessian[2] - hessian[1].powi(2);
            offset -= (hessian[2] * gradient[0] - hessian[1] * gradient[1]) / determinant;
            slope -= (hessian[0] * gradient[1] - hessian[1] * gradient[0]) / determinant;
            if gradient[0].abs() + gradient[1].abs() < 1e-10 {
                break;
            }
        }
        (slope > 1e-6 && slope.is_finite() && offset.abs() < 500.0)
            .then_some(Self { offset, slope })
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

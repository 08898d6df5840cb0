//! Gaussian beliefs about word vectors, updated by one preference at a time.
//!
//! The score of two queries is (Rq)·(Rq′) + w·φ(q, q′), and a preference observes that one score
//! exceeds another. As in Matchbox (Stern, Herbrich and Graepel 2009), that threshold is passed by
//! expectation propagation and the products by variational messages, in one sweep each way.

use serde::{Deserialize, Serialize};
use statrs::function::erf::erfc;

/// A belief about one number.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Gaussian {
    pub mean: f64,
    pub variance: f64,
}

/// Independent beliefs about every coordinate of every word, and about the feature's weight.
#[derive(Serialize, Deserialize)]
pub struct Beliefs {
    pub dimensions: usize,
    /// Word by word.
    pub words: Vec<Gaussian>,
    pub weight: Gaussian,
    /// The variance of the noise on a preference.
    pub noise: f64,
}

/// A sparse vector over words.
type Weights = [(usize, f64)];

/// For a standard normal that is known to exceed −z: its mean, and the share of its variance that
/// it loses.
fn truncation(z: f64) -> (f64, f64) {
    // Far in the tail the ratio is 0/0, and a continued fraction takes its place.
    let excess = if z < -5.0 {
        (1..=40).rev().fold(0.0, |rest, k| f64::from(k) / (rest - z))
    } else {
        let density = (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt();
        z + 2.0 * density / erfc(-z / std::f64::consts::SQRT_2)
    };
    (excess - z, (excess - z) * excess)
}

impl Beliefs {
    /// The coordinates of one word.
    pub fn word(&self, word: usize) -> &[Gaussian] {
        &self.words[word * self.dimensions..][..self.dimensions]
    }

    /// The belief about Rq.
    pub fn sum(&self, query: impl IntoIterator<Item = (usize, f64)>) -> Vec<Gaussian> {
        let mut sums = vec![Gaussian::default(); self.dimensions];
        for (word, x) in query.into_iter().filter(|word| word.1 != 0.0) {
            for (sum, own) in sums.iter_mut().zip(self.word(word)) {
                sum.mean += x * own.mean;
                sum.variance += x * x * own.variance;
            }
        }
        sums
    }

    /// Observes that `query` scores higher with `better` than with `worse`, where the feature is
    /// higher by `feature`.
    pub fn prefer(&mut self, query: &Weights, better: &Weights, worse: &Weights, feature: f64) {
        // Each word once, with its weight x in the query and y in better − worse.
        let mut words: Vec<_> = query.iter().map(|&(word, x)| (word, x, 0.0)).collect();
        words.extend(better.iter().map(|&(word, y)| (word, 0.0, y)));
        words.extend(worse.iter().map(|&(word, y)| (word, 0.0, -y)));
        words.sort_by_key(|word| word.0);
        words.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            if is_same {
                *kept = (kept.0, kept.1 + next.1, kept.2 + next.2);
            }
            is_same
        });
        let a = self.sum(words.iter().map(|&(word, x, _)| (word, x)));
        let b = self.sum(words.iter().map(|&(word, _, y)| (word, y)));

        let product = |(a, b): (&Gaussian, &Gaussian)| Gaussian {
            mean: a.mean * b.mean,
            variance: (a.mean.powi(2) + a.variance) * b.variance + b.mean.powi(2) * a.variance,
        };
        let products: Vec<_> = a.iter().zip(&b).map(product).collect();
        let margin = products.iter().map(|p| p.mean).sum::<f64>() + self.weight.mean * feature;
        let variance = products.iter().map(|p| p.variance).sum::<f64>()
            + self.weight.variance * feature.powi(2)
            + self.noise;
        let (shift, loss) = truncation(margin / variance.sqrt());
        let (alpha, beta) = (shift / variance.sqrt(), loss / variance);

        // Each sum's variance, and the precision and pull of the message to it.
        let messages = products.iter().zip(a.iter().zip(&b)).map(|(product, (a, b))| {
            let damping = 1.0 - beta * product.variance;
            let (pi, tau) = (beta / damping, (alpha + beta * product.mean) / damping);
            [(a, b), (b, a)].map(|(own, other)| {
                let precision = pi * (other.mean.powi(2) + other.variance);
                (own.variance, precision, tau * other.mean - precision * own.mean)
            })
        });
        let messages: Vec<_> = messages.collect();
        for (word, x, y) in words {
            for (own, messages) in self.words[word * self.dimensions..].iter_mut().zip(&messages) {
                let (mut gain, mut pull) = (0.0, 0.0);
                for (x, &(variance, precision, towards)) in [x, y].into_iter().zip(messages) {
                    if x != 0.0 {
                        let share = x / (1.0 + precision * (variance - x * x * own.variance));
                        (gain, pull) = (gain + share * x * precision, pull + share * towards);
                    }
                }
                own.variance /= 1.0 + own.variance * gain;
                own.mean += own.variance * pull;
            }
        }
        let covariance = self.weight.variance * feature;
        self.weight.mean += alpha * covariance;
        self.weight.variance -= beta * covariance.powi(2);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_update_gives_the_reference_values() {
        let beliefs = |means: [f64; 8], variances: [f64; 8]| {
            means.into_iter().zip(variances).map(|(mean, variance)| Gaussian { mean, variance })
        };
        let words = beliefs(
            [0.5, -0.2, 0.1, 0.4, 0.3, 0.3, -0.4, 0.2],
            [0.2, 0.1, 0.3, 0.2, 0.1, 0.4, 0.25, 0.15],
        );
        let weight = Gaussian { mean: 0.0, variance: 1.0 };
        let mut model = Beliefs { dimensions: 2, words: words.collect(), weight, noise: 0.25 };
        model.prefer(&[(0, 0.6), (1, 0.8)], &[(0, 0.5), (2, 0.7)], &[(3, 1.0)], 0.3);
        let expected = beliefs(
            [
                0.56915229,
                -0.19972853,
                0.22043112,
                0.38139889,
                0.30737905,
                0.34084883,
                -0.42635376,
                0.1781167,
            ],
            [
                0.18501142, 0.09862505, 0.25238655, 0.19282433, 0.09829262, 0.38829159, 0.22822223,
                0.14663981,
            ],
        );
        let expected = expected.chain([Gaussian { mean: 0.20242818, variance: 0.93417786 }]);
        for (found, expected) in model.words.iter().chain([&model.weight]).zip(expected) {
            assert!((found.mean - expected.mean).abs() < 1e-7, "{found:?}");
            assert!((found.variance - expected.variance).abs() < 1e-7, "{found:?}");
        }
    }

    #[test]
    fn truncation_holds_far_into_the_tail() {
        let at_zero = std::f64::consts::FRAC_2_PI;
        for (z, v, g) in
            [(0.0, at_zero.sqrt(), at_zero), (-10.0, 10.098093234, 0.9905546222), (50.0, 0.0, 0.0)]
        {
            let (shift, loss) = truncation(z);
            assert!((shift - v).abs() < 1e-9 && (loss - g).abs() < 1e-9, "{z}");
        }
    }
}

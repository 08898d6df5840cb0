//! Gaussian beliefs about word vectors, updated by one preference at a time.
//!
//! The score of two queries is (Rq)·(Rq′) + w·φ(q, q′), and a preference observes that one score
//! exceeds another. As in Matchbox (Stern, Herbrich and Graepel 2009), that threshold is passed by
//! expectation propagation and the products by variational messages, in one sweep each way.
//!
//! Invariant: a preference changes only the words of its three queries, and the weight w.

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
    /// R: the coordinates, word by word.
    pub words: Vec<Gaussian>,
    /// w: the weight of the feature φ.
    pub weight: Gaussian,
    /// The variance of the noise on a preference.
    pub noise: f64,
}

/// A sparse vector over words.
type Weights = [(usize, f64)];

/// A word of a triple. The triple's margin is (Rx)·(Ry) + w·φ.
#[derive(Clone, Copy)]
struct Term {
    word: usize,
    /// Its weight in the query.
    x: f64,
    /// Its weight in the better query, less that in the worse.
    y: f64,
}

/// What a preference says about one coordinate of Rx or of Ry.
struct Message {
    /// That coordinate's variance before the preference.
    variance: f64,
    precision: f64,
    /// The precision times how far the message's mean is from the coordinate's.
    shift: f64,
}

/// Each word of the three queries once, in order.
fn terms(query: &Weights, better: &Weights, worse: &Weights) -> Vec<Term> {
    let mut terms: Vec<_> = query.iter().map(|&(word, x)| Term { word, x, y: 0.0 }).collect();
    terms.extend(better.iter().map(|&(word, y)| Term { word, x: 0.0, y }));
    terms.extend(worse.iter().map(|&(word, y)| Term { word, x: 0.0, y: -y }));
    terms.sort_by_key(|term| term.word);
    terms.dedup_by(|next, kept| {
        let is_same = next.word == kept.word;
        if is_same {
            kept.x += next.x;
            kept.y += next.y;
        }
        is_same
    });
    terms
}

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
    let mean = excess - z;
    (mean, mean * excess)
}

impl Beliefs {
    /// The coordinates of one word.
    pub fn word(&self, word: usize) -> &[Gaussian] {
        &self.words[word * self.dimensions..][..self.dimensions]
    }

    /// The belief about Rq.
    pub fn sum(&self, query: impl IntoIterator<Item = (usize, f64)>) -> Vec<Gaussian> {
        let mut sums = vec![Gaussian::default(); self.dimensions];
        for (word, x) in query.into_iter().filter(|&(_, x)| x != 0.0) {
            for (sum, belief) in sums.iter_mut().zip(self.word(word)) {
                sum.mean += x * belief.mean;
                sum.variance += x * x * belief.variance;
            }
        }
        sums
    }

    /// Observes that `query` scores higher with `better` than with `worse`, where the feature is
    /// higher by `feature`.
    pub fn prefer(&mut self, query: &Weights, better: &Weights, worse: &Weights, feature: f64) {
        // Forward: from the words to the belief about the margin.
        let terms = terms(query, better, worse);
        let a = self.sum(terms.iter().map(|term| (term.word, term.x)));
        let b = self.sum(terms.iter().map(|term| (term.word, term.y)));
        let product = |(a, b): (&Gaussian, &Gaussian)| Gaussian {
            mean: a.mean * b.mean,
            variance: (a.mean.powi(2) + a.variance) * b.variance + b.mean.powi(2) * a.variance,
        };
        let products: Vec<_> = a.iter().zip(&b).map(product).collect();
        let margin = products.iter().map(|p| p.mean).sum::<f64>() + self.weight.mean * feature;
        let variance = products.iter().map(|p| p.variance).sum::<f64>()
            + self.weight.variance * feature.powi(2)
            + self.noise;

        // The observation: the margin is above zero. Whatever has covariance c with it gains αc in
        // its mean, and loses βc² of its variance.
        let (shift, loss) = truncation(margin / variance.sqrt());
        let alpha = shift / variance.sqrt();
        let beta = loss / variance;

        // Backward: to each product, and from there to its two factors.
        let messages = products.iter().zip(a.iter().zip(&b)).map(|(product, (a, b))| {
            // The message to the product: its precision π, and τ, which is π times its mean.
            let damping = 1.0 - beta * product.variance;
            let pi = beta / damping;
            let tau = (alpha + beta * product.mean) / damping;
            let message = |belief: &Gaussian, other: &Gaussian| {
                let precision = pi * (other.mean.powi(2) + other.variance);
                let shift = tau * other.mean - precision * belief.mean;
                Message { variance: belief.variance, precision, shift }
            };
            [message(a, b), message(b, a)]
        });
        let messages: Vec<_> = messages.collect();
        for term in terms {
            self.update_word(term, &messages);
        }
        let covariance = self.weight.variance * feature;
        self.weight.mean += alpha * covariance;
        self.weight.variance -= beta * covariance.powi(2);
    }

    /// Passes on to one word the `messages` to each coordinate of Rx and Ry.
    #[inline]
    fn update_word(&mut self, Term { word, x, y }: Term, messages: &[[Message; 2]]) {
        debug_assert_eq!(messages.len(), self.dimensions);
        for (belief, messages) in self.words[word * self.dimensions..].iter_mut().zip(messages) {
            let mut precision = 0.0;
            let mut shift = 0.0;
            for (weight, message) in [x, y].into_iter().zip(messages) {
                if weight != 0.0 {
                    // Uncertainty about the sum's other words weakens the message to this one.
                    let others_variance = message.variance - weight * weight * belief.variance;
                    let share = weight / (1.0 + message.precision * others_variance);
                    precision += share * weight * message.precision;
                    shift += share * message.shift;
                }
            }
            belief.variance /= 1.0 + belief.variance * precision;
            belief.mean += belief.variance * shift;
        }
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

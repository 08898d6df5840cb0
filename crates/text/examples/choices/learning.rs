//! Fits the weights of the conditional logit model by AdaGrad, with a Gaussian prior.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use relflow_text::choice::{Question, WEIGHT_COUNT, WEIGHT_UNIT};

const EPOCHS: usize = 12;
const RATE: f32 = 0.25;

/// The prior's precision. It is shared among the examples that have a feature.
const PRECISION: f32 = 0.7;

/// A question, and the places of its right candidates.
pub struct Example {
    pub question: Question,
    pub right: Vec<usize>,
}

/// The weights that make the right candidates of `examples` likeliest, in stored units.
pub fn fit(examples: &[&Example]) -> Vec<i8> {
    let mut uses = vec![0.0_f32; WEIGHT_COUNT];
    for candidate in examples.iter().flat_map(|example| &example.question.candidates) {
        candidate.features.iter().for_each(|&place| uses[place as usize] += 1.0);
    }
    let mut weights = vec![0.0_f32; WEIGHT_COUNT];
    let mut squares = vec![0.1_f32; WEIGHT_COUNT];
    let mut order = examples.to_vec();
    let mut draw = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..EPOCHS {
        order.shuffle(&mut draw);
        for Example { question, right } in &order {
            let chances = question.chances_by(|place| weights[place]);
            let of_right: f32 = right.iter().map(|&place| chances[place]).sum::<f32>().max(1e-9);
            for (place, candidate) in question.candidates.iter().enumerate() {
                let target = if right.contains(&place) { chances[place] / of_right } else { 0.0 };
                for feature in candidate.features.iter().map(|&feature| feature as usize) {
                    let prior = PRECISION * weights[feature] / uses[feature];
                    let gradient = chances[place] - target + prior;
                    squares[feature] += gradient * gradient;
                    weights[feature] -= RATE * gradient / squares[feature].sqrt();
                }
            }
        }
    }
    weights.iter().map(|weight| (weight / WEIGHT_UNIT).round() as i8).collect()
}

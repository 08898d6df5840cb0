//! A centred vector in a few hundred values, from which its sketch is made.
//!
//! The main directions and the reader's coordinates keep a value each. All other dimensions are hashed
//! into the rest with a random sign, as in a count sketch, so an inner product is right on average.

use relflow_core::id::{FeatureId, Id};
use relflow_core::table::{Keys, pack_fields};
use relflow_text::{FeatureOrigin, family_of};

use super::vector::Vector;

/// How many values a projected vector has.
pub const WIDTH: usize = 384;

/// Projects the vectors of one space.
#[derive(Clone)]
pub struct Projection {
    /// The dimensions that have a value to themselves.
    exact: Keys<FeatureId>,
    /// Minus the projection of the centre.
    origin: Vec<f32>,
}

pack_fields!(Projection { exact; origin });

impl Projection {
    /// That of a space with this `centre`, which has a value for every dimension and main direction.
    pub fn new(centre: &Vector) -> Self {
        let is_exact = |id: &FeatureId| matches!(family_of(*id).origin, FeatureOrigin::Reader);
        let exact: Vec<_> = centre.entries.iter().map(|(id, _)| *id).filter(is_exact).collect();
        let uncentred = Self { exact: exact.into(), origin: vec![0.0; WIDTH] };
        let origin = uncentred.apply(centre).into_iter().map(|value| -value).collect();
        Self { origin, ..uncentred }
    }

    /// The values of `vector`, from the centre.
    pub fn apply(&self, vector: &Vector) -> Vec<f32> {
        let mut values = self.origin.clone();
        let (latent, rest) = values.split_at_mut(vector.latent.len());
        let (exact, hashed) = rest.split_at_mut(self.exact.len());
        latent.iter_mut().zip(&vector.latent).for_each(|(sum, value)| *sum += *value as f32);
        for &(dimension, value) in &vector.entries {
            let place = family_of(dimension).is_dense().then(|| self.exact.find(dimension));
            if let Some(place) = place.flatten() {
                exact[place] += value as f32;
            } else {
                // The highest bits choose the place, so one from the middle is independent of it.
                let sign = (dimension.bits() >> 32 & 1) as f32 * 2.0 - 1.0;
                hashed[dimension.part(hashed.len())] += sign * value as f32;
            }
        }
        values
    }
}

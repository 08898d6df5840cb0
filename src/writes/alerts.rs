//! What it takes for a change of a fact to be alerted.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::write::{Write, WriteEntry, entry};
use crate::catalog::Declaration;
use crate::engine::Engine;
use crate::error::Result;
use crate::store::AlertFloors;

pub(super) const WRITES: &[WriteEntry] = &[entry::<SetAlertFloors>()];

/// Sets what a change of a fact needs before it is alerted
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
struct SetAlertFloors {
    /// The least confidence of the fact, which is at first 0.85
    #[schemars(range(min = 0, max = 1))]
    min_confidence: f64,
    /// The fewest documents that tell of it, each in its own words, which is at first 2
    min_sources: usize,
}

impl Write for SetAlertFloors {
    type Reply = Self;

    const DECLARATION: Declaration = Declaration::named("set_alert_floors").at("/v1/alerts/floors");

    fn perform(self, engine: &Engine) -> Result<Self> {
        let floors = AlertFloors { confidence: self.min_confidence, sources: self.min_sources };
        engine.set_alert_floors(floors).map(|()| self)
    }
}

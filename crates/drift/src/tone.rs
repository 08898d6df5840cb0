//! Whether a relation got worse or better.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which way a relation went.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Direction {
    /// More hostile, or less friendly
    Worse,
    /// More friendly, or less hostile
    Better,
}

impl Direction {
    /// The way of a tone or of a difference of tones, if it is at least `least` from zero.
    pub(crate) fn of(tone: f64, least: f64) -> Option<Self> {
        let direction = if tone < 0.0 { Self::Worse } else { Self::Better };
        (tone.abs() >= least).then_some(direction)
    }

    /// Whether a turn this way can end in `tone`. Friends of whom nothing friendly is said for a
    /// while have not fallen out, whereas enemies who stop fighting have got on better.
    pub(crate) fn can_end_in(self, tone: f64) -> bool {
        self == Self::Better || tone < 0.0
    }

    /// −1 or 1.
    pub(crate) fn sign(self) -> f64 {
        match self {
            Self::Worse => -1.0,
            Self::Better => 1.0,
        }
    }
}

impl std::fmt::Display for Direction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

//! The status of a fact, and a step in its history.

use relflow_core::time::Time;
use relflow_reading::Stance;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dates::WorldDate;

/// What the evidence as a whole says of a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FactStatus {
    /// It holds
    Asserted,
    /// It is intended, agreed or rumoured
    Planned,
    /// It does not hold, or was called off
    Denied,
    /// It held once
    Ended,
    /// Every sentence was edited away
    Withdrawn,
}

impl From<Stance> for FactStatus {
    fn from(stance: Stance) -> Self {
        match stance {
            Stance::Planned => Self::Planned,
            Stance::Denied => Self::Denied,
            Stance::Ended => Self::Ended,
            _ => Self::Asserted,
        }
    }
}

impl std::fmt::Display for FactStatus {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Asserted => "asserted",
            Self::Planned => "planned",
            Self::Denied => "denied",
            Self::Ended => "ended",
            Self::Withdrawn => "withdrawn",
        })
    }
}

/// A status that a fact took on, or one occasion of an act.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Step {
    /// The time of the document that brought it, if that is dated.
    pub time: Option<Time>,
    /// The status.
    pub status: FactStatus,
    /// When that happened in the world, if a text says or implies it.
    #[serde(default)]
    pub when: Option<WorldDate>,
}

impl std::fmt::Display for Step {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}", self.status)?;
        self.time.map_or(Ok(()), |time| write!(formatter, " {}", time.date()))
    }
}

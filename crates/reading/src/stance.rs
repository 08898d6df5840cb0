//! Whether a sentence says that its relation holds, is intended, does not hold, or is over.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a sentence says of a relation. Of two sentences of the same time, the one with the greater
/// stance is taken for the later.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stance {
    /// It is intended, agreed or rumoured.
    Planned,
    /// It does not hold, or was called off.
    Denied,
    /// It holds.
    Asserted,
    /// It held once.
    Ended,
}

impl Stance {
    /// Every stance. A stance's place here is its value `as usize`.
    pub const ALL: [Self; 4] = [Self::Planned, Self::Denied, Self::Asserted, Self::Ended];
}

/// A stance, with the stages of a plan told apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    /// It holds.
    #[default]
    Holds,
    /// It is considered, or reported without confirmation.
    Rumoured,
    /// One side has proposed it.
    Offered,
    /// It is settled, and not yet done.
    Agreed,
    /// It does not hold, or was called off.
    Denied,
    /// It held once.
    Ended,
}

impl Stage {
    /// Every stage, in the order of the network's outputs.
    pub const ALL: [Self; 6] =
        [Self::Holds, Self::Rumoured, Self::Offered, Self::Agreed, Self::Denied, Self::Ended];

    /// The stance that it is a kind of.
    pub fn stance(self) -> Stance {
        match self {
            Self::Holds => Stance::Asserted,
            Self::Rumoured | Self::Offered | Self::Agreed => Stance::Planned,
            Self::Denied => Stance::Denied,
            Self::Ended => Stance::Ended,
        }
    }

    /// The likeliest stage of the likeliest stance, by these `logits`. A plan of an unclear stage
    /// is still a plan.
    pub(crate) fn likeliest(logits: &[f32]) -> Self {
        let odds = |stage: Self| logits[stage as usize].exp();
        let merit = |stage: &Self| {
            let alike = Self::ALL.into_iter().filter(|other| other.stance() == stage.stance());
            // Odds are never negative, so their bits are in their order.
            (alike.map(odds).sum::<f32>().to_bits(), odds(*stage).to_bits())
        };
        Self::ALL.into_iter().max_by_key(merit).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stages_of_a_plan_count_together() {
        assert_eq!(Stage::likeliest(&[1.0, 0.5, 0.4, 0.6, -3.0, -3.0]), Stage::Agreed);
        assert_eq!(Stage::likeliest(&[2.0, 0.5, 0.4, 0.6, -3.0, -3.0]), Stage::Holds);
    }
}

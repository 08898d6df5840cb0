//! What one sentence says about one relation of its two names.
//!
//! Invariant: a claim is plain numbers, so that a table can hold it and an equal one retract it.

use bytemuck::{Pod, Zeroable};
use relflow_core::id::{PairId, hash};
use relflow_text::Sighting;
use serde::{Deserialize, Serialize};

use crate::Stance;

/// A confidence is held in millionths.
const PARTS: f32 = 1_000_000.0;

/// The hash of a relation's name. A claim thus stays as it is when other relations come and go.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(transparent)]
pub struct RelationId(pub u64);

impl RelationId {
    /// That of the relation called `name`.
    pub fn of(name: &str) -> Self {
        Self(hash(name.as_bytes()))
    }
}

/// A sighting that states a relation.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct Claim {
    /// The relation.
    pub relation: RelationId,
    is_reversed: u16,
    stance: u16,
    confidence: u32,
    /// Where and when it was said.
    pub sighting: Sighting,
}

impl Claim {
    /// The claim of `sighting` that `relation` holds in the order of `pair`.
    pub fn new(
        pair: PairId,
        relation: RelationId,
        stance: Stance,
        confidence: f32,
        sighting: Sighting,
    ) -> Self {
        Self {
            relation,
            is_reversed: pair.is_reversed().into(),
            stance: stance as u16,
            confidence: (confidence * PARTS).round() as u32,
            sighting,
        }
    }

    /// The order of its `link` in which the relation holds.
    pub fn pair(&self, link: PairId) -> PairId {
        if self.is_reversed == 1 { link.reverse() } else { link }
    }

    /// What the sentence says of the relation.
    pub fn stance(&self) -> Stance {
        Stance::ALL[usize::from(self.stance)]
    }

    /// The probability that the sentence is about this relation, in this direction.
    pub fn confidence(&self) -> f32 {
        self.confidence as f32 / PARTS
    }
}

//! What one sentence says about one relation of its two names.
//!
//! Invariant: a claim is plain numbers, so that a table can hold it and an equal one retract it.

use bytemuck::{Pod, Zeroable};
use relflow_core::id::{PairId, hash};
use relflow_core::time::Time;
use relflow_reading::{Nature, OrderReading, Stage, Stance, ValueKind};
use relflow_text::Sighting;
use serde::{Deserialize, Serialize};

use crate::dates::{Direction, PackedDate, WorldDate};
use crate::office::Office;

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
    is_reversed: u8,
    stage: u8,
    is_recalled: u8,
    office: u8,
    confidence: u32,
    when: PackedDate,
    until: PackedDate,
    /// Where and when it was said.
    pub sighting: Sighting,
}

impl Claim {
    /// The claim of `sighting` that `relation` is at this `stage` in the order of `pair`.
    pub fn new(
        pair: PairId,
        relation: RelationId,
        stage: Stage,
        confidence: f32,
        sighting: Sighting,
    ) -> Self {
        Self {
            relation,
            is_reversed: pair.is_reversed().into(),
            stage: stage as u8,
            confidence: (confidence * PARTS).round() as u32,
            sighting,
            ..Self::zeroed()
        }
    }

    /// The same with what the `reading` of its sentence, in its order, tells of time and post.
    pub fn detailed(self, reading: &OrderReading, nature: Nature) -> Self {
        let date = |kind, direction| WorldDate::read(reading.value(kind)?, self.said(), direction);
        let directions = match self.stance() {
            Stance::Planned if !nature.is_event() => [Direction::Nearest, Direction::Future],
            Stance::Asserted => [Direction::Past, Direction::Nearest],
            _ => [Direction::Past; 2],
        };
        let office = reading.value(ValueKind::Role).map(|role| Office::of(role, nature));
        let [when, until] =
            [date(ValueKind::When, directions[0]), date(ValueKind::Until, directions[1])];
        Self { office: office.unwrap_or_default() as u8, ..self }.dated(
            when,
            until,
            reading.is_recalled,
        )
    }

    /// The same with these dates, and as a look back or a passing mention if it `is_recalled`.
    pub fn dated(
        self,
        when: Option<WorldDate>,
        until: Option<WorldDate>,
        is_recalled: bool,
    ) -> Self {
        let [when, until] = [when, until].map(PackedDate::of);
        Self { when, until, is_recalled: is_recalled.into(), ..self }
    }

    /// The order of its `link` in which the relation holds.
    pub fn pair(&self, link: PairId) -> PairId {
        if self.is_reversed == 1 { link.reverse() } else { link }
    }

    /// What the sentence says of the relation.
    pub fn stance(&self) -> Stance {
        self.stage().stance()
    }

    pub(crate) fn stage(&self) -> Stage {
        Stage::ALL[usize::from(self.stage)]
    }

    /// The time of its document.
    pub fn said(&self) -> Option<Time> {
        self.sighting.validity.from()
    }

    /// When the sentence says that the fact began or happened.
    pub fn when(&self) -> Option<WorldDate> {
        self.when.get()
    }

    /// When it says that it ended, or will.
    pub fn until(&self) -> Option<WorldDate> {
        self.until.get()
    }

    /// Whether it only looks back on the fact, or mentions it in passing.
    pub fn is_recalled(&self) -> bool {
        self.is_recalled == 1
    }

    pub(crate) fn office(&self) -> Office {
        Office::ALL[usize::from(self.office)]
    }

    /// The probability that the sentence is about this relation, in this direction.
    pub fn confidence(&self) -> f32 {
        self.confidence as f32 / PARTS
    }
}

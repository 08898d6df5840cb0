//! The span of document time for which a version of a document stands.
//!
//! Invariant: a validity is two plain numbers, so that tables can hold it. The extreme values stand
//! for "undated" and "still current", and equal ends for an end that is not known.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::time::Time;

/// The document time for which a version stands: from its own time until the next version's.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct Validity {
    from: i64,
    until: i64,
}

impl Validity {
    const UNDATED: i64 = i64::MIN;
    const OPEN: i64 = i64::MAX;

    /// The validity of the current version.
    pub fn current(time: Option<Time>) -> Self {
        Self { from: time.map_or(Self::UNDATED, |Time(time)| time), until: Self::OPEN }
    }

    /// The validity of a version that one dated `next` follows.
    ///
    /// A version without a time, or corrected at its own time, never stood at any known time.
    /// One that an undated version replaced stood at its own time and is not known to have lasted.
    pub fn superseded(time: Option<Time>, next: Option<Time>) -> Option<Self> {
        if time == next {
            return None;
        }
        let Time(from) = time?;
        let until = next.map_or(from, |Time(next)| next);
        Some(Self { from, until })
    }

    /// Whether no later version exists.
    pub fn is_current(self) -> bool {
        self.until == Self::OPEN
    }

    /// The version's own time.
    pub fn from(self) -> Option<Time> {
        (self.from != Self::UNDATED).then_some(Time(self.from))
    }

    /// About the calendar year of that time, or 0 if it has none.
    pub fn year(self) -> i16 {
        const YEAR: f64 = 365.2425;
        self.from().map_or(0, |time| (1970.0 + time.day() as f64 / YEAR).floor() as i16)
    }

    /// When the next version took over, if that is known.
    pub fn until(self) -> Option<Time> {
        (self.until != Self::OPEN && self.until != self.from).then_some(Time(self.until))
    }
}

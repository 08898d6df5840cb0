//! Gathers input until it fills a tick.
//!
//! A tick's memory follows its sightings, and the same amount of text can hold one or thousands.
//! Ticks therefore start small, and grow for as long as they bring few.

use super::dataflow::{ClickRow, EditionChange};
use crate::platform::Budget;

/// In tests ticks are small, so that an epoch takes several.
#[cfg(test)]
pub const TICK_BYTES: usize = 2048;

/// A tick should bring at most one sighting for this many bytes of its greatest size.
const BYTES_A_SIGHTING: usize = 80;

/// The first tick, and the smallest, is this many times smaller than the greatest.
const SMALLEST_SHARE: usize = 64;

/// The network takes some seconds for this many bytes, and progress shows only between ticks.
const MOST_READ: usize = 1 << 20;

/// What has been taken in and not yet ordered.
pub struct Waiting {
    editions: Vec<EditionChange>,
    bytes: usize,
    pub clicks: Vec<ClickRow>,
    /// How many bytes fill a tick now, and at most.
    full: usize,
    greatest: usize,
}

impl Waiting {
    pub fn new(budget: Budget) -> Self {
        let greatest = budget.tick_bytes();
        #[cfg(test)]
        let greatest = greatest.min(TICK_BYTES);
        let full = greatest / SMALLEST_SHARE;
        Self { editions: Vec::new(), bytes: 0, clicks: Vec::new(), full, greatest }
    }

    /// Whether the tick should end before `next`. An edition that goes stays with those that take
    /// its place, so that the snippets which they share are not counted out and in again.
    pub fn is_full_before(&self, next: &EditionChange, reads_sentences: bool) -> bool {
        let is_apart = |last: &EditionChange| {
            last.edition.document != next.edition.document || (last.sign > 0 && next.sign < 0)
        };
        let full = if reads_sentences { self.full.min(MOST_READ) } else { self.full };
        self.bytes >= full && self.editions.last().is_some_and(is_apart)
    }

    pub fn push(&mut self, change: EditionChange) {
        self.bytes += change.edition.size();
        self.editions.push(change);
    }

    /// The editions so far.
    pub fn take_editions(&mut self) -> Vec<EditionChange> {
        self.bytes = 0;
        std::mem::take(&mut self.editions)
    }

    /// Sizes the next ticks by the `bytes` and the `sightings` of the last.
    pub fn learn(&mut self, bytes: usize, sightings: usize) {
        // A small tick says little about a full one.
        if 8 * bytes < self.full {
            return;
        }
        let fitting = bytes.saturating_mul(self.greatest / BYTES_A_SIGHTING) / sightings.max(1);
        self.full = fitting.min(4 * self.full).clamp(self.greatest / SMALLEST_SHARE, self.greatest);
    }
}

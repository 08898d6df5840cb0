//! How much the whole store read on each day: the background against which a pair can burst.

use std::ops::Range;

/// The store's volume must grow this many times before it explains any of a pair's. Smaller swings
/// are ignored, so that a few unrelated documents move no finding.
const TOLERATED_GROWTH: f64 = 2.0;

/// A day that has documents.
struct Day {
    number: i64,
    /// How many there are up to and including it.
    running_total: u64,
}

/// How many dated document versions a store has, day by day.
pub struct Calendar {
    days: Vec<Day>,
}

impl Calendar {
    /// The calendar of (day, count), by ascending day.
    pub fn new(counts: impl IntoIterator<Item = (i64, u64)>) -> Self {
        let mut days = Vec::new();
        let mut running_total = 0;
        for (number, count) in counts {
            running_total += count;
            days.push(Day { number, running_total });
        }
        debug_assert!(days.is_sorted_by_key(|day| day.number), "days come in order");
        Self { days }
    }

    /// The first day with a document.
    pub fn start(&self) -> Option<i64> {
        self.days.first().map(|day| day.number)
    }

    /// How many documents there are on these `days`.
    pub(crate) fn documents(&self, days: &Range<i64>) -> f64 {
        let before = |day: i64| {
            let end = self.days.partition_point(|counted| counted.number < day);
            self.days[..end].last().map_or(0, |counted| counted.running_total)
        };
        (before(days.end) - before(days.start)) as f64
    }

    /// By how much every pair is expected to be louder in `window` than in `baseline`, as when a
    /// source is added. The pair's `own` documents in the window are no part of that.
    pub(crate) fn growth(
        &self,
        baseline: &Range<i64>,
        window: &Range<i64>,
        observed: usize,
    ) -> f64 {
        let length = |days: &Range<i64>| (days.end - days.start) as f64;
        let usual = (self.documents(baseline) + 1.0) / length(baseline);
        let now = (self.documents(window) - observed as f64) / length(window);
        (now / usual / TOLERATED_GROWTH).max(1.0)
    }
}

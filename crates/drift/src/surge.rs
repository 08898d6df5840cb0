//! Surges: a pair is mentioned on far more days than its past share of the news would give.
//!
//! Invariant: a pair's mentions count by the day, so any number on one day are one.

use relflow_core::time::Time;
use relflow_text::Statement;
use statrs::function::beta::checked_beta_reg;

use crate::event::{Basis, DriftKind, Event, Mark};

/// The days that are tested, and the days before them that they are compared with.
const WINDOW: i64 = 28;
const BASELINE: i64 = 730;

/// A surge needs this many days with a mention, and this many times the usual share.
const FEWEST_DAYS: usize = 5;
const LEAST_RATIO: f64 = 3.0;

/// Every day with a mention is tested, so each test is this much stricter.
const DAILY_TESTING: f64 = 100.0;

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

    /// How many documents there are up to and including `day`.
    fn through(&self, day: i64) -> u64 {
        let end = self.days.partition_point(|own| own.number <= day);
        self.days[..end].last().map_or(0, |own| own.running_total)
    }
}

/// What the window, or the baseline before it, holds.
struct Period {
    /// The days on which the pair is mentioned.
    days: f64,
    /// The documents of the whole store.
    documents: f64,
}

/// The p-value of a surge in `window`, unless the rise is too small or cannot be judged.
fn p_value(window: Period, baseline: Period) -> Option<f64> {
    // A store that has only just begun to read says little about what is usual.
    if baseline.documents < window.documents {
        return None;
    }
    // With one day added, a pair that was silent in the baseline still has a usual share.
    let usual_days = baseline.days + 1.0;
    if window.days / window.documents < LEAST_RATIO * usual_days / baseline.documents {
        return None;
    }
    // The chance of so many of all its days falling in the window, if each fell as the news does.
    let window_share = window.documents / (window.documents + baseline.documents);
    Some(checked_beta_reg(window.days, usual_days, window_share).unwrap_or(1.0))
}

/// The surges of a pair. Days that test high within two windows of each other are one surge.
pub fn surges(statements: &[Statement], calendar: &Calendar, sensitivity: f64) -> Vec<Event> {
    // The first mention of each day.
    let mut mentions: Vec<Time> = statements.iter().filter_map(|said| said.from).collect();
    mentions.dedup_by_key(|time| time.day());
    let mentions_through = |day| mentions.partition_point(|time| time.day() <= day);
    let statements_through =
        |day| statements.partition_point(|said| said.from.is_none_or(|time| time.day() <= day));

    let mut events = Vec::<Event>::new();
    let mut last_high_day = i64::MIN;
    for &now in &mentions {
        // The last day before the baseline, of the baseline, and of the window.
        let bounds = [now.day() - WINDOW - BASELINE, now.day() - WINDOW, now.day()];
        let [past, start, end] = bounds.map(mentions_through);
        // A pair without a past has appeared, not surged.
        if end - start < FEWEST_DAYS || start == 0 {
            continue;
        }
        let [oldest, old, all] = bounds.map(|day| calendar.through(day) as f64);
        let window = Period { days: (end - start) as f64, documents: all - old };
        let baseline = Period { days: (start - past) as f64, documents: old - oldest };
        let Some(p) = p_value(window, baseline) else { continue };
        if p > sensitivity / DAILY_TESTING {
            continue;
        }

        let [baseline_start, window_start, window_end] = bounds.map(statements_through);
        let goes_on = now.day() <= last_high_day.saturating_add(2 * WINDOW);
        if goes_on && let Some(Event { basis: Basis::Test(least), after, .. }) = events.last_mut() {
            *least = p.min(*least);
            let first_new = after.last().map_or(window_start, |last| last + 1);
            after.extend(first_new..window_end);
        } else {
            let time = mentions[start];
            let mark = Mark { kind: DriftKind::Surge, time, earliest: time, latest: now };
            // If the baseline has no statement, the last one before it stands for the past.
            let before = (baseline_start.min(window_start - 1)..window_start).collect();
            let after = (window_start..window_end).collect();
            events.push(Event { mark, basis: Basis::Test(p), before, after });
        }
        last_high_day = now.day();
    }
    events
}

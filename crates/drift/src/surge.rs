//! Surges: a pair is mentioned on far more days than its past share of the news would give.

use relflow_core::time::Time;
use relflow_text::Statement;
use statrs::function::beta::checked_beta_reg;

use crate::{Basis, DriftKind, Event, Mark};

/// The days that are tested, and the days before them that they are compared with.
const WINDOW: i64 = 28;
const BASELINE: i64 = 730;

/// A surge needs this many days with a mention, and this many times the usual share.
const FEWEST_DAYS: usize = 5;
const LEAST_RATIO: f64 = 3.0;

/// Every day with a mention is tested, so each test is this much stricter.
const DAILY_TESTING: f64 = 100.0;

/// How many dated document versions a store has, day by day.
pub struct Calendar {
    /// Each day that has any, with the number up to and including it.
    running: Vec<(i64, u64)>,
}

impl Calendar {
    /// The calendar of (day, count), by ascending day.
    pub fn new(days: impl IntoIterator<Item = (i64, u64)>) -> Self {
        let running = days.into_iter().scan(0, |sum, (day, count)| {
            *sum += count;
            Some((day, *sum))
        });
        Self { running: running.collect() }
    }

    /// The first day with a document.
    pub fn start(&self) -> Option<i64> {
        self.running.first().map(|first| first.0)
    }

    fn through(&self, day: i64) -> u64 {
        self.running[..self.running.partition_point(|known| known.0 <= day)]
            .last()
            .map_or(0, |known| known.1)
    }
}

/// The surges of a pair. Days that test high within two windows of each other are one surge.
pub fn surges(statements: &[Statement], calendar: &Calendar, sensitivity: f64) -> Vec<Event> {
    let mut seen: Vec<Time> = statements.iter().filter_map(|statement| statement.from).collect();
    seen.dedup_by_key(|time| time.day());
    let seen_through = |day| seen.partition_point(|time| time.day() <= day);
    let said_through =
        |day| statements.partition_point(|said| said.from.is_none_or(|time| time.day() <= day));
    let (mut events, mut last_high) = (Vec::<Event>::new(), i64::MIN);
    for &now in &seen {
        let bounds = [now.day() - WINDOW - BASELINE, now.day() - WINDOW, now.day()];
        let [past, start, end] = bounds.map(seen_through);
        let [oldest, old, all] = bounds.map(|day| calendar.through(day) as f64);
        let days = (end - start) as f64;
        let usual_days = (start - past) as f64;
        let news = all - old;
        let usual_news = old - oldest;
        // A pair without a past has appeared, not surged.
        if end - start < FEWEST_DAYS
            || start == 0
            || usual_news < news
            || days / news < LEAST_RATIO * (usual_days + 1.0) / usual_news
        {
            continue;
        }
        // The chance of so many of all its days falling in the window, if each fell as the news does.
        let p = checked_beta_reg(days, usual_days + 1.0, news / (news + usual_news)).unwrap_or(1.0);
        if p > sensitivity / DAILY_TESTING {
            continue;
        }
        let [past, window, through] = bounds.map(said_through);
        match events.last_mut().filter(|_| now.day() <= last_high.saturating_add(2 * WINDOW)) {
            Some(Event { basis: Basis::Test(least), after, .. }) => {
                *least = p.min(*least);
                after.extend(after.last().map_or(window, |last| last + 1)..through);
            }
            _ => events.push(Event {
                mark: Mark {
                    kind: DriftKind::Surge,
                    time: seen[start],
                    earliest: seen[start],
                    latest: now,
                },
                basis: Basis::Test(p),
                before: (past.min(window - 1)..window).collect(),
                after: (window..through).collect(),
            }),
        }
        last_high = now.day();
    }
    events
}

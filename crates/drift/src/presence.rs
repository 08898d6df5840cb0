//! When a pair appears and when it is withdrawn: its first statement comes, or its last one goes.
//!
//! Invariant: every statement is in one period, and periods do not overlap.

use std::collections::BTreeSet;

use relflow_core::time::Time;
use relflow_text::Statement;

use crate::event::{Basis, DriftKind, Event, Mark};

/// A pair has appeared only if the store had been reading for this many days without it.
const SETTLING_DAYS: i64 = 28;

/// A time during which some statement always stood.
struct Period {
    /// The places of its statements, of which there is at least one.
    members: Vec<usize>,
    /// When the last of them ended, unless one still stands.
    end: Option<Time>,
}

/// When a statement ended, if it has. One that an undated version replaced is not known to have
/// outlasted its last dated one.
pub fn end_of(said: &Statement) -> Option<Time> {
    let validity = said.last.validity;
    if validity.is_current() {
        return None;
    }
    validity.until().or(validity.from())
}

/// The times at which the number of standing statements leaves zero, or falls to it. `first_day`
/// is that of the store's first dated document.
pub fn appearances_and_withdrawals(statements: &[Statement], first_day: Option<i64>) -> Vec<Event> {
    let mut events = Vec::new();
    for (number, period) in periods(statements).into_iter().enumerate() {
        if let Some(time) = statements[period.members[0]].from {
            // When a store begins, every pair is new to it, and that is no news.
            let has_settled = first_day.is_some_and(|first| time.day() >= first + SETTLING_DAYS);
            if number > 0 || has_settled {
                events.push(appearance(statements, &period, time));
            }
        }
        events.extend(withdrawal(statements, period));
    }
    events
}

fn periods(statements: &[Statement]) -> Vec<Period> {
    let mut periods = Vec::<Period>::new();
    for (at, said) in statements.iter().enumerate() {
        let end = end_of(said);
        match periods.last_mut() {
            // Undated evidence may have stood at any time, so it never begins a second period.
            Some(period) if period.end.is_none() || said.from <= period.end => {
                period.members.push(at);
                period.end = period.end.zip(end).map(|(one, other)| one.max(other));
            }
            _ => periods.push(Period { members: vec![at], end }),
        }
    }
    periods
}

/// The start of `period` at `time`, with the statements of its first days as the evidence.
fn appearance(statements: &[Statement], period: &Period, time: Time) -> Event {
    let is_early = |&at: &usize| {
        statements[at].from.is_some_and(|from| from.day() < time.day() + SETTLING_DAYS)
    };
    let after: Vec<_> = period.members.iter().copied().filter(is_early).collect();
    let mark = Mark { kind: DriftKind::Appeared, time, earliest: time, latest: time };
    Event::new(mark, pages(statements, &after), Vec::new(), after)
}

/// The end of `period`, if it has one at a known time.
fn withdrawal(statements: &[Statement], Period { members, end }: Period) -> Option<Event> {
    let time = end?;
    let removals = members.iter().filter_map(|&at| statements[at].last.validity.until());
    // An undated deletion gives no time to report.
    if !removals.clone().any(|removal| removal == time) {
        return None;
    }
    let earliest = removals.min().unwrap_or(time);
    let mark = Mark { kind: DriftKind::Withdrawn, time, earliest, latest: time };
    Some(Event::new(mark, pages(statements, &members), members, Vec::new()))
}

/// The pages that the statements at `places` come from.
fn pages(statements: &[Statement], places: &[usize]) -> Basis {
    let documents: BTreeSet<_> = places.iter().map(|&at| statements[at].last.document).collect();
    Basis::Pages(documents.len())
}

//! Changes that facts show: what was claimed of a pair stops, and something else is claimed.
//!
//! Invariant: no fact is counted on both sides of one succession.

use std::collections::{BTreeMap, BTreeSet};

use relflow_core::time::Time;
use relflow_text::Statement;

use crate::event::{Basis, DriftKind, Event, Mark, NEAREST};

/// Each side needs claims from this many days, since one sentence may be misread.
const FEWEST_DAYS: usize = 2;

/// Claims on the wrong side are tolerated up to this share of the smaller side.
const TOLERATED_SHARE: f64 = 0.25;

/// A statement that claims a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Told {
    /// When it was first said.
    pub time: Time,
    /// Its place among the statements.
    pub statement: usize,
    /// Tells the pair's facts apart.
    pub fact: usize,
}

/// How often one fact is claimed on each side of a split.
#[derive(Clone, Copy, Default)]
struct Sides {
    before: usize,
    after: usize,
}

/// The successions among `claims`, which must be by time.
pub fn successions(statements: &[Statement], claims: &[Told]) -> Vec<Event> {
    debug_assert!(claims.is_sorted_by_key(|claim| claim.time), "claims come by time");
    let mut events = Vec::new();
    let mut untested = vec![claims];
    while let Some(claims) = untested.pop() {
        let Some(at) = best_split(claims) else { continue };
        let (before, after) = claims.split_at(at);
        events.push(event(statements, before, after));
        untested.extend([before, after]);
    }
    events
}

/// Where `claims` part most cleanly into old facts and new ones, if they do anywhere.
fn best_split(claims: &[Told]) -> Option<usize> {
    let mut facts = BTreeMap::<usize, Sides>::new();
    for claim in claims {
        facts.entry(claim.fact).or_default().after += 1;
    }
    let days: Vec<_> = claims.chunk_by(|one, next| one.time.day() == next.time.day()).collect();
    let mut best = None;
    let mut best_merit = 0.0;
    let mut at = 0;
    for (days_before, day) in (1..).zip(&days) {
        for claim in *day {
            let sides = facts.entry(claim.fact).or_default();
            sides.before += 1;
            sides.after -= 1;
        }
        at += day.len();
        if days_before < FEWEST_DAYS || days.len() - days_before < FEWEST_DAYS {
            continue;
        }
        // A fact belongs to the side that has most of it.
        let strays: usize = facts.values().map(|sides| sides.before.min(sides.after)).sum();
        let smaller_side = at.min(claims.len() - at) as f64;
        let merit = smaller_side - strays as f64 / TOLERATED_SHARE;
        if merit > best_merit {
            best = Some(at);
            best_merit = merit;
        }
    }
    best
}

fn event(statements: &[Statement], before: &[Told], after: &[Told]) -> Event {
    let places = |claims: &[Told]| -> Vec<_> {
        claims.iter().map(|claim| claim.statement).collect::<BTreeSet<_>>().into_iter().collect()
    };
    let pages = |claims: &[Told]| {
        let documents = claims.iter().map(|claim| statements[claim.statement].last.document);
        documents.collect::<BTreeSet<_>>().len()
    };
    let time = after[0].time;
    let earliest = before[before.len() - 1].time;
    Event::new(
        Mark { kind: DriftKind::Changed, time, earliest, latest: time },
        Basis::Pages(pages(before).min(pages(after))),
        places(&before[before.len().saturating_sub(NEAREST)..]),
        places(&after[..after.len().min(NEAREST)]),
    )
}

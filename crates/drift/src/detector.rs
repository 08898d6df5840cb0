//! Runs every kind of test on a pair's statements, and puts their findings together.
//!
//! Invariant: events come out by time, and a change that both the test and a rewritten page show
//! is reported once.

use relflow_text::Statement;

use crate::event::{DriftKind, Event, Mark, recognise};
use crate::presence::appearances_and_withdrawals;
use crate::rewrites::rewrites;
use crate::series::{FEWEST_UNITS, Series};
use crate::space::Space;
use crate::surge::{Calendar, surges};

/// Alerts test again whenever evidence arrives, so each test is this much stricter.
const REPEATED_TESTING: f64 = 10.0;

/// Looks for drift in one store.
pub struct Detector<'a> {
    /// Where statements are compared.
    pub space: &'a Space,
    /// How many documents the store has for each day.
    pub calendar: &'a Calendar,
    /// The accepted chance of a false `changed` for one pair.
    pub sensitivity: f64,
}

impl Detector<'_> {
    /// Everything that happened to a pair, by time. `statements` must be by time too.
    pub fn events(&self, statements: &[Statement]) -> Vec<Event> {
        let changes = Series::new(self.space, statements).changes(self.sensitivity, &[]);
        self.with_others(statements, changes)
    }

    /// What has happened besides the `known` findings, with evidence enough for an alert.
    pub fn news(&self, statements: &[Statement], known: &[Mark]) -> Vec<Event> {
        // A finding whose evidence retention has erased must not be taken for a newer one.
        let first = statements.iter().find_map(|said| said.from);
        let has_evidence =
            |mark: &Mark| mark.kind == DriftKind::Appeared || Some(mark.time) > first;
        let known: Vec<_> = known.iter().copied().filter(has_evidence).collect();

        // The series is cut at the known changes, so the test cannot find them again.
        let mut cuts: Vec<_> =
            known.iter().filter(|mark| mark.kind == DriftKind::Changed).copied().collect();
        cuts.sort_by_key(|mark| mark.time);
        let level = self.sensitivity / REPEATED_TESTING;
        let changes = Series::new(self.space, statements).changes(level, &cuts);

        // The other kinds are found again every time, and have to be recognised.
        let others = self.with_others(statements, Vec::new());
        let matches = recognise(&others, &known);
        let mut events = changes;
        let tested = events.len();
        for (event, known_as) in others.into_iter().zip(matches) {
            if known_as.is_none() && is_apart(&event, &events[..tested]) {
                events.push(event);
            }
        }
        events.sort_by_key(|event| (event.mark.time, event.mark.kind));
        events
    }

    /// Whether there are enough dated statements to test for a change.
    pub fn can_test(&self, statements: &[Statement]) -> bool {
        Series::new(self.space, statements).len() >= FEWEST_UNITS
    }

    /// The `changes` that the test found, with the findings of every other kind, by time.
    fn with_others(&self, statements: &[Statement], changes: Vec<Event>) -> Vec<Event> {
        debug_assert!(statements.is_sorted_by_key(|said| said.from), "statements come by time");
        let mut events = rewrites(statements);
        // Where both show one change, the test's finding is the one that stays.
        events.retain(|rewrite| is_apart(rewrite, &changes));
        events.extend(changes);
        events.extend(appearances_and_withdrawals(statements, self.calendar.start()));
        events.extend(surges(statements, self.calendar, self.sensitivity));
        events.sort_by_key(|event| (event.mark.time, event.mark.kind));
        events
    }
}

/// Whether none of `others` could be the same finding as `event`.
fn is_apart(event: &Event, others: &[Event]) -> bool {
    !others.iter().any(|other| other.mark.could_be(&event.mark))
}

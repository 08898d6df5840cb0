//! Runs every kind of test on a pair's statements, and puts their findings together.
//!
//! Invariant: events come out by time, and a change that several tests show is reported once.

use relflow_core::time::DAY;
use relflow_text::Statement;

use crate::calendar::Calendar;
use crate::event::{DriftKind, Event, Mark, recognise};
use crate::mood::Mood;
use crate::observation::{Observation, observe};
use crate::presence::appearances_and_withdrawals;
use crate::rewrites::rewrites;
use crate::series::{FEWEST_UNITS, Series};
use crate::stages::deal_turns;
use crate::succession::{Told, successions};
use crate::sudden::Turns;
use crate::tone::Direction;

/// Alerts test again whenever evidence arrives, so the slow test is this much stricter for them.
const REPEATED_TESTING: f64 = 10.0;

/// A sudden turn is how a slow change began if it comes at most so long before it, or after it.
const ONSET_BEFORE: i64 = 60 * DAY;
const ONSET_AFTER: i64 = 28 * DAY;

/// Findings at most this far apart tell of one turn.
const SAME_TURN: u64 = 2 * DAY as u64;

/// Tones at least this far apart give a change a direction.
const LEAST_SHIFT: f64 = 0.15;

/// Everything that has been said of one pair.
#[derive(Clone, Copy)]
pub struct History<'a> {
    /// By time.
    pub statements: &'a [Statement],
    /// Those of them that claim a fact, by time.
    pub claims: &'a [Told],
}

/// Looks for drift in one store.
pub struct Detector<'a> {
    /// How many documents the store has for each day.
    pub calendar: &'a Calendar,
    /// The accepted chance of a false `changed` for one pair.
    pub sensitivity: f64,
}

impl Detector<'_> {
    /// Everything that happened to a pair, by time.
    pub fn events(&self, history: History<'_>) -> Vec<Event> {
        let observations = observe(history.statements);
        let slow = Series::new(&observations).changes(self.sensitivity, &[]);
        self.with_others(history, &observations, slow)
    }

    /// What has happened besides the `known` findings, with evidence enough for an alert.
    pub fn news(&self, history: History<'_>, known: &[Mark]) -> Vec<Event> {
        // A finding whose evidence retention has erased must not be taken for a newer one.
        let first = history.statements.iter().find_map(|said| said.from);
        let has_evidence =
            |mark: &Mark| mark.kind == DriftKind::Appeared || Some(mark.time) > first;
        let known: Vec<_> = known.iter().copied().filter(has_evidence).collect();

        // The series is cut at the known changes, so the slow test cannot find them again.
        let mut cuts: Vec<_> =
            known.iter().filter(|mark| mark.kind == DriftKind::Changed).copied().collect();
        cuts.sort_by_key(|mark| mark.time);
        let observations = observe(history.statements);
        let slow = Series::new(&observations).changes(self.sensitivity / REPEATED_TESTING, &cuts);

        // The other tests find everything again each time, and what is known has to be recognised.
        let events = self.with_others(history, &observations, slow);
        let marks: Vec<_> = events.iter().map(|event| event.mark).collect();
        let matches = events.into_iter().zip(recognise(&marks, &known));
        matches.filter(|(_, known_as)| known_as.is_none()).map(|(event, _)| event).collect()
    }

    /// The `slow` changes, with the findings of every other test, by time.
    fn with_others(
        &self,
        History { statements, claims }: History<'_>,
        observations: &[Observation],
        slow: Vec<Event>,
    ) -> Vec<Event> {
        debug_assert!(statements.is_sorted_by_key(|said| said.from), "statements come by time");
        let mut changes = slow;
        // Where several show one change, the finding that rests on a test is the one that stays.
        for others in [successions(statements, claims), rewrites(statements)] {
            let is_apart =
                |other: &Event| !changes.iter().any(|change| change.mark.could_be(&other.mark));
            let apart: Vec<_> = others.into_iter().filter(is_apart).collect();
            changes.extend(apart);
        }

        let mut turns = Turns::new(observations, self.calendar, self.sensitivity).find();
        let mut events = Vec::new();
        for mut change in changes {
            change.direction = direction(&change, observations);
            events.push(match take_onset(&mut turns, &change) {
                Some(turn) => joined(change, turn),
                None => change,
            });
        }
        events.extend(turns);
        add_deal_turns(&mut events, deal_turns(observations));
        events.extend(appearances_and_withdrawals(statements, self.calendar.start()));
        events.sort_by_key(|event| (event.mark.time, event.mark.kind));
        events
    }
}

/// Adds a deal's `turns`. Each says more than a finding of the same days, and takes its place.
fn add_deal_turns(events: &mut Vec<Event>, mut turns: Vec<Event>) {
    for turn in &mut turns {
        let time = turn.mark.time;
        let same = events.extract_if(.., |other| other.mark.time.0.abs_diff(time.0) <= SAME_TURN);
        turn.score = same.map(|other| other.score).fold(turn.score, f64::max);
    }
    events.extend(turns);
}

/// Whether there are enough dated statements to test for a slow change.
pub fn can_test(statements: &[Statement]) -> bool {
    Series::new(&observe(statements)).len() >= FEWEST_UNITS
}

/// Which way the tone went from one side of `change` to the other.
fn direction(change: &Event, observations: &[Observation]) -> Option<Direction> {
    let tone = |side: &[usize]| {
        Mood::of(observations.iter().filter(|seen| side.contains(&seen.statement))).tone()
    };
    let after = tone(&change.after);
    Direction::of(after - tone(&change.before), LEAST_SHIFT).filter(|way| way.can_end_in(after))
}

/// Takes the strongest of the `turns` with which `change` may have begun.
fn take_onset(turns: &mut Vec<Event>, change: &Event) -> Option<Event> {
    let is_onset = |turn: &Event| {
        (-ONSET_BEFORE..=ONSET_AFTER).contains(&(turn.mark.time.0 - change.mark.time.0))
    };
    let onsets = turns.iter().enumerate().filter(|(_, turn)| is_onset(turn));
    let (place, _) = onsets.max_by(|(_, one), (_, other)| one.score.total_cmp(&other.score))?;
    Some(turns.remove(place))
}

/// One finding for a `change` that began with a `turn`, which knows the day best.
fn joined(change: Event, turn: Event) -> Event {
    Event {
        mark: Mark { kind: DriftKind::Changed, ..turn.mark },
        basis: if change.score > turn.score { change.basis } else { turn.basis },
        score: change.score.max(turn.score),
        direction: turn.direction.or(change.direction),
        ..turn
    }
}

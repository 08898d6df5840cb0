//! Finds where a pair's relation changed, from its dated statements.
//!
//! Everything is a function of the statements, the drift space and the calendar, so the result
//! does not depend on the order in which documents arrived. `docs/drift.md` explains the method.

mod contrast;
mod gist;
mod pages;
mod scan;
mod series;
mod space;
mod surge;

pub use contrast::Contrast;
pub use gist::Gist;
pub use series::FEWEST_UNITS;
pub use space::{SAMPLE, Space};
pub use surge::Calendar;

use relflow_core::time::{DAY, Time};
use relflow_text::Statement;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::series::Series;

/// Alerts test again whenever evidence arrives, so each test is this much stricter.
const REPEATED_TESTING: f64 = 10.0;

/// Two findings whose likely ranges come this close are taken for one.
const SLACK: i64 = 35 * DAY;

/// What happened to a pair.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DriftKind {
    /// What is said about the pair is different
    Changed,
    /// Something is said about it, where nothing was
    Appeared,
    /// The pages that spoke of it no longer do
    Withdrawn,
    /// Its share of the news has jumped
    Surge,
}

impl std::fmt::Display for DriftKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// What happened, and when.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// What happened.
    pub kind: DriftKind,
    /// The likeliest time.
    pub time: Time,
    /// The start of the likely range.
    pub earliest: Time,
    /// Its end.
    pub latest: Time,
}

/// What a finding rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    /// A test, with the chance of so strong a result if nothing had happened.
    Test(f64),
    /// A fact about so many pages.
    Pages(usize),
}

/// A finding, with its evidence as places among the statements.
#[derive(Clone, Debug)]
pub struct Event {
    /// What happened, and when.
    pub mark: Mark,
    /// What it rests on.
    pub basis: Basis,
    /// The statements before.
    pub before: Vec<usize>,
    /// The statements after.
    pub after: Vec<usize>,
}

impl Event {
    /// Its strength: −log₁₀ p for a test, and 2 + log₂ of the number of pages for a fact.
    pub fn score(&self) -> f64 {
        match self.basis {
            Basis::Test(p) => -p.max(1e-300).log10(),
            Basis::Pages(pages) => 2.0 + (pages as f64).log2(),
        }
    }
}

impl Mark {
    /// Whether `other` could be the same finding, dated otherwise.
    fn could_be(&self, other: &Self) -> bool {
        let is_near =
            self.earliest.0 <= other.latest.0 + SLACK && other.earliest.0 <= self.latest.0 + SLACK;
        // A late document can move a first mention back any distance.
        self.kind == other.kind
            && (is_near || (self.kind == DriftKind::Appeared && other.time < self.time))
    }
}

/// For each event, the place of the `known` finding that it is, if any. The closest match first.
pub fn recognise(events: &[Event], known: &[Mark]) -> Vec<Option<usize>> {
    let mut candidates = Vec::new();
    for (at, event) in events.iter().enumerate() {
        let same = known.iter().enumerate().filter(|(_, mark)| mark.could_be(&event.mark));
        candidates
            .extend(same.map(|(place, mark)| (mark.time.0.abs_diff(event.mark.time.0), at, place)));
    }
    candidates.sort_unstable();
    let mut matches = vec![None; events.len()];
    for (_, at, place) in candidates {
        if matches[at].is_none() && !matches.contains(&Some(place)) {
            matches[at] = Some(place);
        }
    }
    matches
}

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
        self.with_others(
            statements,
            Series::new(self.space, statements).changes(self.sensitivity, &[]),
        )
    }

    /// What has happened besides the `known` findings, with evidence enough for an alert.
    pub fn news(&self, statements: &[Statement], known: &[Mark]) -> Vec<Event> {
        // A finding whose evidence retention has erased must not be taken for a newer one.
        let first = statements.iter().find_map(|said| said.from);
        let known: &Vec<_> = &known
            .iter()
            .filter(|mark| mark.kind == DriftKind::Appeared || Some(mark.time) > first)
            .copied()
            .collect();
        let mut cuts: Vec<_> =
            known.iter().filter(|mark| mark.kind == DriftKind::Changed).copied().collect();
        cuts.sort_by_key(|mark| mark.time);
        let mut changes =
            Series::new(self.space, statements).changes(self.sensitivity / REPEATED_TESTING, &cuts);
        let others = self.with_others(statements, Vec::new());
        let unknown =
            recognise(&others, known).into_iter().zip(others).filter(|(known, _)| known.is_none());
        let others: Vec<_> =
            unknown.map(|(_, event)| event).filter(|event| is_apart(event, &changes)).collect();
        changes.extend(others);
        changes.sort_by_key(|event| (event.mark.time, event.mark.kind));
        changes
    }

    /// Whether there are enough dated statements to test for a change.
    pub fn can_test(&self, statements: &[Statement]) -> bool {
        Series::new(self.space, statements).len() >= FEWEST_UNITS
    }

    fn with_others(&self, statements: &[Statement], changes: Vec<Event>) -> Vec<Event> {
        let mut events = pages::rewrites(statements);
        events.retain(|rewrite| is_apart(rewrite, &changes));
        events.extend(changes);
        events.extend(pages::comings_and_goings(statements, self.calendar.start()));
        events.extend(surge::surges(statements, self.calendar, self.sensitivity));
        events.sort_by_key(|event| (event.mark.time, event.mark.kind));
        events
    }
}

fn is_apart(event: &Event, others: &[Event]) -> bool {
    !others.iter().any(|other| other.mark.could_be(&event.mark))
}

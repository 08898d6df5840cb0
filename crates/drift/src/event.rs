//! What the detector finds, and how a finding is known again after more evidence has come.
//!
//! Invariant: an event's evidence is places in the one list of statements that it was found in.

use relflow_core::time::{DAY, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
            // A p-value can round to zero, and the score must stay finite.
            Basis::Test(p) => -p.max(1e-300).log10(),
            Basis::Pages(pages) => 2.0 + (pages as f64).log2(),
        }
    }
}

impl Mark {
    /// Whether `other` could be the same finding, dated otherwise.
    pub(crate) fn could_be(&self, other: &Self) -> bool {
        let is_near =
            self.earliest.0 <= other.latest.0 + SLACK && other.earliest.0 <= self.latest.0 + SLACK;
        // A late document can move a first mention back any distance.
        let has_moved_back = self.kind == DriftKind::Appeared && other.time < self.time;
        self.kind == other.kind && (is_near || has_moved_back)
    }
}

/// For each event, the place of the `known` finding that it is, if any. The closest match first.
pub fn recognise(events: &[Event], known: &[Mark]) -> Vec<Option<usize>> {
    let mut candidates = Vec::new();
    for (at, event) in events.iter().enumerate() {
        for (place, mark) in known.iter().enumerate() {
            if mark.could_be(&event.mark) {
                let gap = mark.time.0.abs_diff(event.mark.time.0);
                candidates.push((gap, at, place));
            }
        }
    }
    candidates.sort_unstable();
    let mut matches = vec![None; events.len()];
    for (_, at, place) in candidates {
        // One known finding accounts for one event, so a second one near it is still new.
        if matches[at].is_none() && !matches.contains(&Some(place)) {
            matches[at] = Some(place);
        }
    }
    matches
}

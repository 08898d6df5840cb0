//! What the detector finds, and how a finding is known again after more evidence has come.
//!
//! Invariant: an event's evidence is places in the one list of statements that it was found in.

use relflow_core::time::{DAY, Time};
use relflow_text::Statement;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::tone::Direction;

/// The most statements on each side of a change that count as its evidence.
pub const NEAREST: usize = 30;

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
    /// Suddenly much more is said about it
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
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Basis {
    /// A test, with the chance of so strong a result if nothing had happened.
    Test(f64),
    /// A fact about this many pages.
    Pages(usize),
}

/// A finding, with its evidence as places among the statements.
#[derive(Clone, Debug)]
pub struct Event {
    /// What happened, and when.
    pub mark: Mark,
    /// What it rests on.
    pub basis: Basis,
    /// Ranks it among findings of any kind: the strength of its basis, weighed by how much it tells.
    pub score: f64,
    /// Whether things got worse or better, if the tone tells.
    pub direction: Option<Direction>,
    /// The statements before.
    pub before: Vec<usize>,
    /// The statements after.
    pub after: Vec<usize>,
}

impl Basis {
    /// Its strength: −log₁₀ p for a test, and 2 + log₂ of the number of pages otherwise.
    pub fn strength(self) -> f64 {
        match self {
            // A p-value can round to zero, and the score must stay finite.
            Self::Test(p) => -p.max(1e-300).log10(),
            Self::Pages(pages) => 2.0 + (pages as f64).log2(),
        }
    }
}

impl Event {
    /// An event without a direction, which scores the strength of its `basis`.
    pub fn new(mark: Mark, basis: Basis, before: Vec<usize>, after: Vec<usize>) -> Self {
        Self { mark, basis, score: basis.strength(), direction: None, before, after }
    }

    /// An event that is known by its `mark` alone, with the `statements` next to it as evidence.
    pub fn around(mark: Mark, basis: Basis, statements: &[Statement]) -> Self {
        let dated = statements.partition_point(|said| said.from.is_none());
        let at = statements.partition_point(|said| said.from < Some(mark.time));
        let before = at.saturating_sub(NEAREST).max(dated)..at;
        let after = at..statements.len().min(at + NEAREST);
        Self::new(mark, basis, before.collect(), after.collect())
    }
}

impl DriftKind {
    /// The kind that stands for it when findings are matched. More evidence can show that a surge
    /// was a change, and it is still the same finding.
    pub fn family(self) -> Self {
        if self == Self::Surge { Self::Changed } else { self }
    }
}

impl Mark {
    /// Whether `other` could be the same finding, dated otherwise.
    pub(crate) fn could_be(&self, other: &Self) -> bool {
        let is_near =
            self.earliest.0 <= other.latest.0 + SLACK && other.earliest.0 <= self.latest.0 + SLACK;
        // A late document can move a first mention back any distance.
        let has_moved_back = self.kind == DriftKind::Appeared && other.time < self.time;
        self.kind.family() == other.kind.family() && (is_near || has_moved_back)
    }
}

/// For each of `events`, the place of the `known` finding that it is, if any. The closest match first.
pub fn recognise(events: &[Mark], known: &[Mark]) -> Vec<Option<usize>> {
    let mut candidates = Vec::new();
    for (at, event) in events.iter().enumerate() {
        for (place, mark) in known.iter().enumerate() {
            if mark.could_be(event) {
                let gap = mark.time.0.abs_diff(event.time.0);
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

//! A finding as the detector gives it and as users see it, and the filter that chooses among them.

use relflow_core::id::{PairId, fingerprint};
use relflow_core::time::Time;
use relflow_drift::{DriftKind, Event, Mark};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::query::sentences::Sentence;
use crate::store::{Finding, Verdict};
use crate::view::Period;

/// Something that happened to a pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Drift {
    /// Stays the same once the finding has been alerted, confirmed or dismissed.
    pub id: String,
    /// The first name.
    pub a: String,
    /// The second name.
    pub b: String,
    /// What happened.
    pub kind: DriftKind,
    /// The likeliest time.
    pub time: Time,
    /// The start of the likely range.
    pub earliest: Time,
    /// The end of the likely range.
    pub latest: Time,
    /// Its strength: −log₁₀ `p`, or 2 + log₂ `pages`.
    pub score: f64,
    /// If it rests on a test: the chance of so strong a result had nothing happened.
    pub p: Option<f64>,
    /// If it rests on what pages did: how many.
    pub pages: Option<usize>,
    /// The relation before: a label where one fits, else the leading pattern or words.
    pub before: Option<String>,
    /// The relation after.
    pub after: Option<String>,
    /// Typical sentences from before.
    pub before_sentences: Vec<Sentence>,
    /// Typical sentences from after.
    pub after_sentences: Vec<Sentence>,
    /// What a user has said of it.
    pub verdict: Option<Verdict>,
}

/// Which findings are wanted. The default is all that are not dismissed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DriftFilter {
    /// Only findings on or after this date
    pub since: Option<Time>,
    /// Only findings on or before this date
    pub until: Option<Time>,
    /// Only pairs with one of these names
    pub names: Vec<String>,
    /// Only pairs with a name in one of these groups
    pub groups: Vec<String>,
    /// Only these kinds
    pub kinds: Vec<DriftKind>,
    /// The accepted chance of a false change for each pair; higher finds more [default: the store's]
    pub sensitivity: Option<f64>,
    /// Include dismissed findings
    pub dismissed: bool,
}

/// A pair with too few dated sentences to test for a change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Thin {
    /// The first name.
    pub a: String,
    /// The second name.
    pub b: String,
    /// Always `thin`.
    pub kind: String,
    /// Why it cannot be tested.
    pub note: String,
    /// What little it has.
    pub sentences: Vec<Sentence>,
}

/// Findings, with what the user should know besides.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// The findings, the strongest first.
    pub reports: Vec<Drift>,
    /// The one pair that was asked for, if it cannot be tested.
    pub thin: Option<Thin>,
    /// What the user should know about them.
    pub notes: Vec<String>,
}

/// An event of a pair, and what the store remembers of it.
pub struct Found {
    /// The pair, in the order in which it is shown.
    pub pair: PairId,
    /// What the detector found.
    pub event: Event,
    /// What the store would remember of it.
    pub finding: Finding,
}

impl Found {
    /// An event that the store does not know yet.
    pub fn new(pair: PairId, event: Event) -> Self {
        let Mark { kind, time, .. } = event.mark;
        let link = pair.link();
        // Twelve hexadecimal digits are few enough to type.
        let id = format!("{:012x}", fingerprint(&(link, kind, time.0)) >> 16);
        let finding = Finding { id, link, mark: event.mark, verdict: None };
        Self { pair, event, finding }
    }
}

impl DriftFilter {
    /// Whether the kind, time and verdict of `found` pass.
    pub(crate) fn admits(&self, found: &Found) -> bool {
        let Mark { kind, time, .. } = found.event.mark;
        let has_kind = self.kinds.is_empty() || self.kinds.contains(&kind);
        let is_early = self.since.is_some_and(|since| time < since);
        let is_late = Period::new(None, self.until).end().is_some_and(|end| time > end);
        let is_hidden = !self.dismissed && found.finding.verdict == Some(Verdict::Dismissed);
        has_kind && !is_early && !is_late && !is_hidden
    }
}

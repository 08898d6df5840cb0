//! A finding as the detector gives it and as users see it, and the filter that chooses among them.

use relflow_core::id::PairId;
use relflow_core::time::Time;
use relflow_drift::{Direction, DriftKind, Event, Mark};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::query::facts::Fact;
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
    /// Ranks it among findings of any kind: about −log₁₀ `p`, or 2 + log₂ `pages`.
    pub score: f64,
    /// If it rests on a test: the chance of so strong a result had nothing happened.
    pub p: Option<f64>,
    /// If it rests on what pages did: how many.
    pub pages: Option<usize>,
    /// The relation before: a fact or a label where one fits, else the leading pattern, starter or words.
    pub before: Option<String>,
    /// The relation after.
    pub after: Option<String>,
    /// Typical sentences from before.
    pub before_sentences: Vec<Sentence>,
    /// Typical sentences from after.
    pub after_sentences: Vec<Sentence>,
    /// What a user has said of it.
    pub verdict: Option<Verdict>,
    /// Whether things got worse or better, if the tone tells.
    #[serde(default)]
    pub direction: Option<Direction>,
    /// The tone after it, from −1 for hostile to 1 for friendly.
    #[serde(default)]
    pub tone: Option<f64>,
    /// The one sentence that best says what happened.
    #[serde(default)]
    pub headline: Option<Sentence>,
    /// The pair's facts that began, changed status or gave way with it.
    #[serde(default)]
    pub facts: Vec<Fact>,
    /// The other pairs of the same story, whose own findings it stands for.
    #[serde(default)]
    pub also: Vec<[String; 2]>,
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
    /// Only findings with this verdict
    pub verdict: Option<Verdict>,
    /// Only findings in this direction
    pub direction: Option<Direction>,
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

/// Which findings come first.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FindingOrder {
    /// The strongest first
    #[default]
    Score,
    /// The latest first
    Date,
}

/// Findings, with what the user should know besides.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// The findings, in the order that was asked for.
    pub reports: Vec<Drift>,
    /// The one pair that was asked for, if it cannot be tested.
    pub thin: Option<Thin>,
    /// What the user should know about them.
    pub notes: Vec<String>,
}

/// An event of a link, and what the store remembers of it.
pub struct Found {
    /// The link.
    pub link: PairId,
    /// The order in which it is shown, unless that is its usual one.
    pub order: Option<PairId>,
    /// What the detector found.
    pub event: Event,
    /// What the store would remember of it.
    pub finding: Finding,
    /// The links of the weaker findings of its story.
    pub also: Vec<PairId>,
}

impl DriftFilter {
    /// Whether the kind and the time of a finding pass.
    pub(crate) fn admits(&self, Mark { kind, time, .. }: Mark) -> bool {
        let has_kind = self.kinds.is_empty() || self.kinds.contains(&kind);
        let is_early = self.since.is_some_and(|since| time < since);
        let is_late = Period::new(None, self.until).end().is_some_and(|end| time > end);
        has_kind && !is_early && !is_late
    }

    /// Whether a finding with this `verdict` passes.
    pub(crate) fn admits_verdict(&self, verdict: Option<Verdict>) -> bool {
        match self.verdict {
            Some(_) => verdict == self.verdict,
            None => self.dismissed || verdict != Some(Verdict::Dismissed),
        }
    }

    /// Whether a finding in this `direction` passes.
    pub(crate) fn admits_direction(&self, direction: Option<Direction>) -> bool {
        self.direction.is_none() || direction == self.direction
    }
}

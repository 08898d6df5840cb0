//! What users teach: the relation of a pair, or whether two pairs relate alike.

use relflow_core::id::PairId;
use relflow_core::time::Time;
use relflow_text::{Matcher, check_pair, tidy};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Two names, in order.
pub type Pair = (String, String);

/// The relation of a pair that has none of the others.
pub const NONE: &str = "none";

/// Says that `a : b` has a relation.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[non_exhaustive]
pub struct Label {
    /// The first name.
    pub a: String,
    /// The second name.
    pub b: String,
    /// What the relation is called.
    pub relation: String,
    /// When the relation began, if it has not always held.
    pub from: Option<Time>,
    /// When it ended, if it has.
    pub until: Option<Time>,
}

/// Says whether `a : b` relates as `c : d` does.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Judgement {
    /// The first pair's first name.
    pub a: String,
    /// The first pair's second name.
    pub b: String,
    /// The second pair's first name.
    pub c: String,
    /// The second pair's second name.
    pub d: String,
    /// Whether they relate alike.
    pub similar: bool,
}

impl Label {
    /// A label that holds at all times.
    pub fn new(a: impl Into<String>, b: impl Into<String>, relation: impl Into<String>) -> Self {
        Self { a: a.into(), b: b.into(), relation: relation.into(), from: None, until: None }
    }

    /// Has it hold from `from` until `until` only. Either may be open.
    pub fn during(self, from: Option<Time>, until: Option<Time>) -> Self {
        Self { from, until, ..self }
    }

    /// Whether it says that the pair has none of the taught relations.
    pub(crate) fn is_none(&self) -> bool {
        self.relation.eq_ignore_ascii_case(NONE)
    }

    /// The pair and the period that it is about.
    pub(super) fn subject(&self, names: &Matcher) -> (PairId, Option<Time>, Option<Time>) {
        (names.pair(&self.a, &self.b), self.from, self.until)
    }

    /// The form that is stored. Fails with what is wrong.
    pub(crate) fn checked(self) -> Result<Self, String> {
        let [a, b, relation] = [self.a, self.b, self.relation].map(tidy);
        check_pair(&a, &b)?;
        match self.from.zip(self.until) {
            _ if relation.is_empty() => Err("`relation` is empty".into()),
            Some((from, until)) if from >= until => {
                Err(format!("`from` ({from}) is not before `until` ({until})"))
            }
            _ => Ok(Self { a, b, relation, from: self.from, until: self.until }),
        }
    }
}

impl Judgement {
    /// A judgement on two pairs.
    pub fn new(one: (&str, &str), other: (&str, &str), similar: bool) -> Self {
        let [a, b, c, d] = [one.0, one.1, other.0, other.1].map(String::from);
        Self { a, b, c, d, similar }
    }

    /// The form that is stored. Fails with what is wrong.
    pub(crate) fn checked(self) -> Result<Self, String> {
        let [a, b, c, d] = [self.a, self.b, self.c, self.d].map(tidy);
        check_pair(&a, &b).and(check_pair(&c, &d))?;
        Ok(Self { a, b, c, d, similar: self.similar })
    }
}

/// A warning if two of `labels` name relations that differ only in case.
pub fn near_twins<'a>(labels: impl Iterator<Item = &'a Label>) -> Option<String> {
    let mut spellings = FxHashMap::default();
    labels.map(|label| &label.relation).find_map(|relation| {
        let first = *spellings.entry(relation.to_lowercase()).or_insert(relation);
        (first != relation).then(|| format!("{first:?} and {relation:?} count as two relations"))
    })
}

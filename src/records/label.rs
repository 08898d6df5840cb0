//! What users teach: the relation of a pair, or whether two pairs relate alike.

use relflow_core::id::PairId;
use relflow_core::time::Time;
use relflow_text::{Matcher, check_pair, tidy};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Two names, in order.
pub type Pair = (String, String);

/// Says that `a : b` has a relation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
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

/// Labels and judgements together.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LabelSet {
    /// Relations of single pairs.
    pub labels: Vec<Label>,
    /// Comparisons of two pairs.
    pub judgements: Vec<Judgement>,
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

    /// The pair and the period that it is about.
    fn subject(&self, names: &Matcher) -> (PairId, Option<Time>, Option<Time>) {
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

impl LabelSet {
    /// Labels without judgements.
    pub fn of(labels: impl IntoIterator<Item = Label>) -> Self {
        Self { labels: labels.into_iter().collect(), ..Self::default() }
    }

    /// How many labels and judgements there are.
    pub fn count(&self) -> usize {
        self.labels.len() + self.judgements.len()
    }

    /// Adds `more`, in place of what was known of the same pairs in the same periods.
    pub fn add(&mut self, more: Self, names: &Matcher) -> Result<usize, String> {
        let count = more.count();
        let labels = more.labels.into_iter().map(Label::checked).collect::<Result<Vec<_>, _>>()?;
        let relabelled: FxHashSet<_> = labels.iter().map(|label| label.subject(names)).collect();
        self.labels.retain(|label| !relabelled.contains(&label.subject(names)));
        self.labels.extend(labels);
        self.labels.sort();
        self.labels.dedup();
        let judgements =
            more.judgements.into_iter().map(Judgement::checked).collect::<Result<Vec<_>, _>>()?;
        self.withdraw(&judgements, names);
        self.judgements.extend(judgements);
        self.judgements.sort();
        self.judgements.dedup();
        Ok(count)
    }

    /// The labels that adding `more` would replace by other relations.
    pub fn overruled_by(&self, more: &Self, names: &Matcher) -> Vec<&Label> {
        let mut relations = FxHashMap::<_, Vec<_>>::default();
        for label in &more.labels {
            relations.entry(label.subject(names)).or_default().push(tidy(label.relation.clone()));
        }
        let is_overruled = |label: &&Label| {
            relations.get(&label.subject(names)).is_some_and(|new| !new.contains(&label.relation))
        };
        self.labels.iter().filter(is_overruled).collect()
    }

    /// Removes `less`, in which an empty relation stands for any, and no dates for all periods.
    /// Fails if nothing matches.
    pub fn remove(&mut self, less: &Self, names: &Matcher) -> Result<usize, String> {
        let before = self.count();
        let unwanted: FxHashSet<_> = less
            .labels
            .iter()
            .map(|l| (names.pair(&l.a, &l.b), &*l.relation, [l.from, l.until]))
            .collect();
        self.labels.retain(|label| {
            let pair = names.pair(&label.a, &label.b);
            let periods = [[None, None], [label.from, label.until]];
            let is_unwanted = |relation| {
                periods.iter().any(|&period| unwanted.contains(&(pair, relation, period)))
            };
            !is_unwanted("") && !is_unwanted(&label.relation)
        });
        self.withdraw(&less.judgements, names);
        Some(before - self.count())
            .filter(|&removed| removed > 0)
            .ok_or_else(|| "no such label is stored".into())
    }

    fn withdraw(&mut self, judgements: &[Judgement], names: &Matcher) {
        let subject = |j: &Judgement| -> [PairId; 2] {
            let (one, other) = (names.pair(&j.a, &j.b), names.pair(&j.c, &j.d));
            [one.min(other), one.max(other)]
        };
        let unwanted: FxHashSet<_> = judgements.iter().map(subject).collect();
        self.judgements.retain(|judgement| !unwanted.contains(&subject(judgement)));
    }

    /// Every pair that is mentioned.
    pub fn pairs(&self) -> impl Iterator<Item = (&String, &String)> {
        let judged = self.judgements.iter().flat_map(|j| [(&j.a, &j.b), (&j.c, &j.d)]);
        self.labels.iter().map(|label| (&label.a, &label.b)).chain(judged)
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

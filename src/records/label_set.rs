//! Everything that users have taught, and how a new lesson changes it.
//!
//! Invariant: every list is sorted and has no repeats, so equal lessons make an equal set. Names
//! are kept as they were spelled, so that a lesson follows its things through merges.

use std::collections::{BTreeMap, BTreeSet};

use relflow_core::id::PairId;
use relflow_reading::{STARTERS, Side};
use relflow_text::{Matcher, tidy};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::label::{Judgement, Label, Pair};
use super::relation::{OneAtATime, Phrase, RelationSettings, RequiredType, StarterUse};
use crate::error::{Invalid, Missing, Result};

/// Labels, judgements, phrases and verdicts together.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LabelSet {
    /// Relations of single pairs.
    pub labels: Vec<Label>,
    /// Those of the labels that an agent has given, and no person since.
    #[serde(default)]
    pub by_agent: Vec<Label>,
    /// Comparisons of two pairs.
    pub judgements: Vec<Judgement>,
    /// Wordings that state a relation.
    #[serde(default)]
    pub phrases: Vec<Phrase>,
    /// The starters that are switched on.
    #[serde(default)]
    pub starters: Vec<StarterUse>,
    /// Facts that a person has confirmed. Unlike a label, a verdict makes no name watched.
    #[serde(default)]
    pub confirmations: Vec<Label>,
    /// Facts that a person has rejected: each pair does not have that relation.
    #[serde(default)]
    pub rejections: Vec<Label>,
    /// How relations behave, by their names.
    #[serde(default)]
    pub relations: BTreeMap<String, RelationSettings>,
}

impl LabelSet {
    /// Only labels.
    pub fn of(labels: impl IntoIterator<Item = Label>) -> Self {
        Self { labels: labels.into_iter().collect(), ..Self::default() }
    }

    /// Only one phrase.
    pub fn of_phrase(phrase: &str, relation: &str) -> Self {
        Self {
            phrases: vec![Phrase { relation: relation.into(), phrase: phrase.into() }],
            ..Self::default()
        }
    }

    /// The starters of the sets and relations with these `names`, or of all.
    pub fn of_starters(names: &[impl AsRef<str>]) -> Result<Self> {
        let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
        let known: Vec<_> =
            STARTERS.iter().flat_map(|starter| [starter.set, starter.relation]).collect();
        if let Some(unknown) = names.iter().find(|name| !known.contains(name)) {
            let known = BTreeSet::from_iter(known).into_iter().collect::<Vec<_>>().join(", ");
            return Err(Invalid::UnknownStarter { name: unknown.to_string(), known }.into());
        }

        let mut lessons = Self::default();
        for starter in STARTERS {
            if !names.is_empty()
                && !names.contains(&starter.set)
                && !names.contains(&starter.relation)
            {
                continue;
            }
            lessons.starters.push(StarterUse {
                relation: starter.relation.into(),
                starter: starter.relation.into(),
            });
            let [a_type, b_type] = starter.types.map(|name_type| Some(RequiredType::of(name_type)));
            let settings = RelationSettings {
                symmetric: Some(starter.is_symmetric),
                a_type,
                b_type,
                one_at_a_time: None,
            };
            lessons.relations.insert(starter.relation.into(), settings);
        }
        Ok(lessons)
    }

    /// How many labels and judgements there are.
    pub fn count(&self) -> usize {
        self.labels.len() + self.judgements.len()
    }

    /// How many labels, judgements, phrases, starters and verdicts there are.
    pub(super) fn count_lessons(&self) -> usize {
        self.count() + self.phrases.len() + self.starters.len() + self.verdicts().count()
    }

    /// The labels and the confirmed facts.
    pub fn examples(&self) -> impl Iterator<Item = &Label> {
        self.labels.iter().chain(&self.confirmations)
    }

    /// The relations that examples, phrases or starters teach.
    pub fn taught(&self) -> BTreeSet<&str> {
        let labelled =
            self.examples().filter(|label| !label.is_none()).map(|label| &*label.relation);
        let phrased = self.phrases.iter().map(|phrase| &*phrase.relation);
        labelled.chain(phrased).chain(self.starters.iter().map(|used| &*used.relation)).collect()
    }

    /// How `relation` behaves.
    pub fn settings(&self, relation: &str) -> RelationSettings {
        let set = self.relations.get(relation).copied().unwrap_or_default();
        let starter = self.starters.iter().find(|used| used.relation == relation);
        let starter =
            starter.and_then(|used| STARTERS.iter().find(|one| one.relation == used.starter));
        let usual = starter.and_then(|starter| starter.one_at_a_time).map(|side| match side {
            Side::A => OneAtATime::A,
            Side::B => OneAtATime::B,
        });
        RelationSettings { one_at_a_time: set.one_at_a_time.or(usual), ..set }
    }

    /// Adds `more`, in place of what was known of the same pairs in the same periods.
    pub fn add(&mut self, more: Self, names: &Matcher) -> Result<usize, String> {
        let more = more.checked()?;
        let relabelled: FxHashSet<_> =
            more.labels.iter().map(|label| label.subject(names)).collect();
        let repeated: FxHashSet<_> = more.labels.iter().collect();
        self.labels.retain(|label| {
            repeated.contains(label) || !relabelled.contains(&label.subject(names))
        });
        self.add_beside(more, names)
    }

    /// Adds `more`, and keeps the other relations of its pairs. What it contradicts goes.
    pub fn add_beside(&mut self, more: Self, names: &Matcher) -> Result<usize, String> {
        let more = more.checked()?;
        let count = more.count_lessons();
        self.drop_verdicts_against(&more.labels, names);
        let related: FxHashSet<_> = more
            .labels
            .iter()
            .filter(|label| !label.is_none())
            .map(|label| label.subject(names))
            .collect();
        let repeated: FxHashSet<_> =
            more.labels.iter().map(|label| (label.subject(names), &label.relation)).collect();
        self.labels.retain(|label| {
            let subject = label.subject(names);
            let is_overruled = label.is_none() && related.contains(&subject);
            !is_overruled && !repeated.contains(&(subject, &label.relation))
        });
        self.withdraw(&more.judgements, names);

        // What a person gives again is theirs.
        self.drop_loose_marks();
        self.labels.extend(more.labels);
        self.judgements.extend(more.judgements);
        self.phrases.extend(more.phrases);
        self.starters.extend(more.starters);
        // These come with starters, and must not undo what a person has set.
        for (relation, usual) in more.relations {
            self.relations.insert(relation.clone(), self.settings(&relation).or(usual));
        }
        self.put_in_order();
        Ok(count)
    }

    /// Drops the verdicts that a new one of `labels` contradicts. A label that is only repeated, as a
    /// definition's are at each start, is older than any verdict on it.
    fn drop_verdicts_against(&mut self, labels: &[Label], names: &Matcher) {
        let pair = |label: &Label| names.pair(&label.a, &label.b);
        let mut related = FxHashSet::default();
        let mut unrelated = FxHashSet::default();
        for label in labels.iter().filter(|label| self.labels.binary_search(label).is_err()) {
            if !label.is_none() {
                related.insert((pair(label), &*label.relation));
            } else if label.from.or(label.until).is_none() {
                unrelated.insert(pair(label).link());
            }
        }
        self.rejections.retain(|fact| !related.contains(&(pair(fact), &*fact.relation)));
        self.confirmations.retain(|fact| !unrelated.contains(&pair(fact).link()));
    }

    /// Adds an agent's `labels`, in place of its earlier ones on those pairs. Fails if a person has
    /// decided on one of the pairs.
    pub fn add_from_agent(&mut self, labels: Vec<Label>, names: &Matcher) -> Result<usize, String> {
        let more = Self::of(labels).checked()?;
        let link = |label: &Label| names.pair(&label.a, &label.b).link();
        let by_people =
            self.labels.iter().filter(|label| self.by_agent.binary_search(label).is_err());
        let decided: FxHashSet<_> = by_people.chain(self.verdicts()).map(link).collect();
        if let Some(Label { a, b, .. }) =
            more.labels.iter().find(|label| decided.contains(&link(label)))
        {
            return Err(format!("a person has decided on {a} : {b}, and that stands"));
        }
        let marked = more.labels.clone();
        let count = self.add(more, names)?;
        self.by_agent.extend(marked);
        self.put_in_order();
        Ok(count)
    }

    /// Lets go of the agents' marks on labels that have gone.
    fn drop_loose_marks(&mut self) {
        self.by_agent.retain(|label| self.labels.binary_search(label).is_ok());
    }

    /// The form that is stored. Fails with what is wrong.
    fn checked(self) -> Result<Self, String> {
        Ok(Self {
            labels: self.labels.into_iter().map(Label::checked).collect::<Result<_, _>>()?,

            judgements: self
                .judgements
                .into_iter()
                .map(Judgement::checked)
                .collect::<Result<_, _>>()?,
            phrases: self.phrases.into_iter().map(Phrase::checked).collect::<Result<_, _>>()?,
            starters: self
                .starters
                .into_iter()
                .map(StarterUse::checked)
                .collect::<Result<_, _>>()?,
            relations: self.relations,
            ..Self::default()
        })
    }

    pub(super) fn put_in_order(&mut self) {
        fn order<T: Ord>(list: &mut Vec<T>) {
            list.sort();
            list.dedup();
        }
        order(&mut self.labels);
        order(&mut self.by_agent);
        order(&mut self.judgements);
        order(&mut self.phrases);
        order(&mut self.starters);
        order(&mut self.confirmations);
        order(&mut self.rejections);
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
        let before = self.count_lessons();
        remove_labels(&mut self.labels, &less.labels, names);

        self.withdraw(&less.judgements, names);
        let phrases: BTreeSet<_> =
            less.phrases.iter().filter_map(|phrase| phrase.clone().checked().ok()).collect();
        self.phrases.retain(|phrase| !phrases.contains(phrase));
        // A starter goes by its own name, whatever its relation has come to be called.
        self.starters
            .retain(|used| less.starters.iter().all(|other| other.starter != used.starter));

        self.drop_untaught();
        match before - self.count_lessons() {
            0 if !less.starters.is_empty() => Err("no such starter is switched on".into()),
            0 if less.phrases.is_empty() => Err("no such label is stored".into()),
            0 => Err("no such phrase is stored".into()),
            removed => Ok(removed),
        }
    }

    /// A relation without lessons is gone, and a new one of that name starts afresh.
    pub(super) fn drop_untaught(&mut self) {
        self.drop_loose_marks();
        let taught: BTreeSet<_> = self.taught().into_iter().map(String::from).collect();
        self.relations.retain(|relation, _| taught.contains(relation));
    }

    /// The labels of two names, in either order.
    pub fn between<'a>(
        &'a self,
        (a, b): &Pair,
        names: &'a Matcher,
    ) -> impl Iterator<Item = &'a Label> + use<'a> {
        let link = names.pair(a, b).link();
        self.labels.iter().filter(move |label| names.pair(&label.a, &label.b).link() == link)
    }

    /// Gives `pair` the labels `after` in place of those `before`, which must be all that it has.
    pub fn replace(
        &mut self,
        pair: &Pair,
        before: &[Label],
        after: Vec<Label>,
        names: &Matcher,
    ) -> Result<usize> {
        let stored: Vec<_> = self.between(pair, names).cloned().collect();
        let meaning = |all: &[Label]| -> BTreeSet<_> {
            all.iter().map(|label| (label.subject(names), tidy(label.relation.clone()))).collect()
        };
        if meaning(&stored) != meaning(before) {
            let relations: Vec<_> = stored.iter().map(|label| &*label.relation).collect();
            let now = if stored.is_empty() { "no label".into() } else { relations.join(", ") };
            return Err(Invalid::LabelsChanged { a: pair.0.clone(), b: pair.1.clone(), now }.into());
        }
        // A label that stays is left as it is, and so stays its giver's.
        let new = after.iter().filter(|label| !stored.contains(label)).cloned();
        self.labels.retain(|label| !stored.contains(label) || after.contains(label));
        let added = self.add_beside(Self::of(new), names).map_err(Invalid::BadLabel)?;
        self.drop_untaught();
        Ok(added.max(stored.len()))
    }

    fn withdraw(&mut self, judgements: &[Judgement], names: &Matcher) {
        let subject = |judgement: &Judgement| -> [PairId; 2] {
            let one = names.pair(&judgement.a, &judgement.b);
            let other = names.pair(&judgement.c, &judgement.d);
            [one.min(other), one.max(other)]
        };
        let unwanted: FxHashSet<_> = judgements.iter().map(subject).collect();
        self.judgements.retain(|judgement| !unwanted.contains(&subject(judgement)));
    }

    /// Fails unless `relation` is taught.
    pub fn require(&self, relation: &str) -> Result<()> {
        let taught = self.taught();
        if taught.contains(relation) {
            return Ok(());
        }
        if taught.is_empty() {
            return Err(Missing::NoRelations.into());
        }
        let known = taught.into_iter().collect::<Vec<_>>().join(", ");
        Err(Missing::UnknownRelation { name: relation.into(), known }.into())
    }

    /// Fails if a relation has this `name` in any case, unless that is the one being `renamed`.
    pub fn require_free(&self, name: &str, renamed: Option<&str>) -> Result<()> {
        let is_taken = |known: &&str| {
            *known == name
                || (known.to_lowercase() == name.to_lowercase() && Some(*known) != renamed)
        };
        let taken = self.taught().into_iter().find(is_taken);
        taken.map_or(Ok(()), |known| Err(Invalid::RelationExists(known.into()).into()))
    }

    /// Every pair that is labelled or judged.
    pub fn pairs(&self) -> impl Iterator<Item = (&String, &String)> {
        let judged = self
            .judgements
            .iter()
            .flat_map(|judgement| [(&judgement.a, &judgement.b), (&judgement.c, &judgement.d)]);
        self.labels.iter().map(|label| (&label.a, &label.b)).chain(judged)
    }
}

/// Removes `less` from `labels`, as [`LabelSet::remove`] says.
fn remove_labels(labels: &mut Vec<Label>, less: &[Label], names: &Matcher) {
    let unwanted: FxHashSet<_> =
        less.iter().map(|label| (label.subject(names), &*label.relation)).collect();
    labels.retain(|label| {
        let about @ (pair, ..) = label.subject(names);
        let is_unwanted = |relation| {
            [about, (pair, None, None)]
                .iter()
                .any(|&subject| unwanted.contains(&(subject, relation)))
        };
        !is_unwanted("") && !is_unwanted(&label.relation)
    });
}

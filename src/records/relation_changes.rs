//! Renaming, merging and removing relations, and undoing the last two.
//!
//! Invariant: the lessons of a relation that is merged or removed are kept, as they were, until
//! that is undone.

use serde::{Deserialize, Serialize};

use super::label::Label;
use super::label_set::LabelSet;
use super::relation::{RelationSettings, checked_name};
use crate::error::{Invalid, Result};

/// A change to a relation as a whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum RelationChange {
    /// Gives it a name that no other has.
    Rename(String),
    /// Makes all its lessons those of this other relation.
    MergeInto(String),
    /// Undoes its latest merge into this other relation.
    SplitFrom(String),
    /// Changes how it behaves.
    Set(RelationSettings),
    /// Sets all its lessons aside.
    Remove,
    /// Undoes its latest removal.
    Restore,
}

/// A relation that was merged into another or removed.
#[derive(Serialize, Deserialize)]
struct Retired {
    relation: String,
    lessons: LabelSet,
    /// The relation that took the lessons, if one did.
    merged_into: Option<String>,
    /// Those of the lessons that it had already, and how it behaved before.
    shared: LabelSet,
    kept_settings: RelationSettings,
}

/// The relations that were merged or removed, the latest last.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RetiredRelations(Vec<Retired>);

impl RetiredRelations {
    /// Changes `relation` among `all` lessons, and counts its own.
    pub fn change(
        &mut self,
        all: &mut LabelSet,
        relation: &str,
        change: RelationChange,
    ) -> Result<usize> {
        let lessons = all.of_relation(relation);
        let count = lessons.count_lessons();
        match change {
            RelationChange::Restore => return self.bring_back(all, relation, None),
            RelationChange::SplitFrom(kept) => return self.bring_back(all, relation, Some(kept)),
            _ if count == 0 => all.require(relation)?,
            RelationChange::Rename(name) => {
                let name = checked_name(name).map_err(Invalid::BadLabel)?;
                all.require_free(&name, Some(relation))?;
                all.subtract(&lessons);
                all.unite(lessons.renamed(&name));
                let heirs = self.0.iter_mut().filter_map(|retired| retired.merged_into.as_mut());
                heirs.filter(|heir| *heir == relation).for_each(|heir| heir.clone_from(&name));
            }
            RelationChange::MergeInto(kept) if kept == relation => {}
            RelationChange::MergeInto(kept) => {
                all.require(&kept)?;
                self.retire(all, relation, lessons.clone(), Some(kept.clone()));
                all.unite(lessons.renamed(&kept));
            }
            RelationChange::Set(settings) => {
                all.relations.insert(relation.into(), settings.or(all.settings(relation)));
            }
            RelationChange::Remove => self.retire(all, relation, lessons, None),
        }
        Ok(count)
    }

    /// The lessons of each relation.
    pub fn lessons(&mut self) -> impl Iterator<Item = &mut LabelSet> {
        self.0.iter_mut().flat_map(|retired| [&mut retired.lessons, &mut retired.shared])
    }

    fn retire(
        &mut self,
        all: &mut LabelSet,
        relation: &str,
        lessons: LabelSet,
        merged_into: Option<String>,
    ) {
        all.subtract(&lessons);
        let kept = merged_into.as_deref().unwrap_or(relation);
        let shared = all.of_relation(kept).renamed(relation).among(&lessons);
        let kept_settings = all.settings(kept);
        self.0.push(Retired {
            relation: relation.into(),
            lessons,
            merged_into,
            shared,
            kept_settings,
        });
    }

    /// Undoes the latest removal of `relation`, or its latest merge into `kept`.
    fn bring_back(
        &mut self,
        all: &mut LabelSet,
        relation: &str,
        kept: Option<String>,
    ) -> Result<usize> {
        let is_it = |retired: &Retired| retired.relation == relation && retired.merged_into == kept;
        let Some(place) = self.0.iter().rposition(is_it) else {
            let change = kept.map_or("removed".into(), |kept| format!("merged into {kept:?}"));
            return Err(Invalid::NothingToUndo { relation: relation.into(), change }.into());
        };
        let Retired { mut lessons, shared, kept_settings, .. } = self.0.remove(place);
        if let Some(kept) = kept {
            all.require(&kept)?;
            // What a person has taken back or set since the merge stays so.
            lessons = lessons.among(&all.of_relation(&kept).renamed(relation));
            if all.settings(&kept) == kept_settings.or(lessons.settings(relation)) {
                all.relations.insert(kept.clone(), kept_settings);
            }
            let mut moved = lessons.clone();
            moved.subtract(&shared);
            all.subtract(&moved.renamed(&kept));
        }
        let count = lessons.count_lessons();
        all.unite(lessons);
        Ok(count)
    }
}

impl LabelSet {
    fn label_lists(&self) -> [&Vec<Label>; 4] {
        [&self.labels, &self.by_agent, &self.confirmations, &self.rejections]
    }

    fn label_lists_mut(&mut self) -> [&mut Vec<Label>; 4] {
        [&mut self.labels, &mut self.by_agent, &mut self.confirmations, &mut self.rejections]
    }

    /// The lessons and the settings of `relation`.
    fn of_relation(&self, relation: &str) -> Self {
        let mut lessons = Self { judgements: Vec::new(), ..self.clone() };
        for list in lessons.label_lists_mut() {
            list.retain(|label| label.relation == relation && !label.is_none());
        }
        lessons.phrases.retain(|phrase| phrase.relation == relation);
        lessons.starters.retain(|used| used.relation == relation);
        lessons.relations.retain(|name, _| name == relation);
        lessons
    }

    /// These lessons of one relation, as those of the relation called `name`.
    pub(crate) fn renamed(mut self, name: &str) -> Self {
        for label in self.label_lists_mut().into_iter().flatten() {
            label.relation = name.into();
        }
        for phrase in &mut self.phrases {
            phrase.relation = name.into();
        }
        for used in &mut self.starters {
            used.relation = name.into();
        }
        self.relations =
            self.relations.into_values().map(|settings| (name.into(), settings)).collect();
        self
    }

    /// Keeps the lessons for which being in `other` is as `wanted`.
    fn retain_by(&mut self, other: &Self, wanted: bool) {
        for (list, others) in self.label_lists_mut().into_iter().zip(other.label_lists()) {
            list.retain(|label| others.binary_search(label).is_ok() == wanted);
        }
        self.phrases.retain(|phrase| other.phrases.binary_search(phrase).is_ok() == wanted);
        self.starters.retain(|used| other.starters.contains(used) == wanted);
    }

    /// The lessons that `other` has too.
    fn among(mut self, other: &Self) -> Self {
        self.retain_by(other, true);
        self
    }

    fn subtract(&mut self, less: &Self) {
        self.retain_by(less, false);
        self.drop_untaught();
    }

    /// Adds `more`. Of two settings, the present one stays.
    fn unite(&mut self, more: Self) {
        for (list, others) in self.label_lists_mut().into_iter().zip(more.label_lists()) {
            list.extend_from_slice(others);
        }
        self.phrases.extend(more.phrases);
        self.starters.extend(more.starters);
        for (relation, settings) in more.relations {
            self.relations.insert(relation.clone(), self.settings(&relation).or(settings));
        }
        self.put_in_order();
    }
}

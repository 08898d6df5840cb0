//! Teaching relations, and reading their facts.

use relflow_core::error::Result;

use super::engine::Engine;
use super::reader::Reader;
use crate::engine::{Receipt, Write};
use crate::query::{Fact, FactFilter, GraphFormat, RelationReport};
use crate::records::FactVerdict;
use crate::records::{Label, LabelSet, RelationChange, RelationSettings};

impl Engine {
    /// Adds labels, and keeps the other relations of their pairs.
    pub fn add_labels(&self, labels: impl IntoIterator<Item = Label>) -> Result<Receipt> {
        Ok(self.inner().write(Write::TeachBeside(LabelSet::of(labels)))?)
    }

    /// Teaches that a `phrase` such as "X agreed to buy Y" states `relation`.
    pub fn add_phrase(&self, phrase: &str, relation: &str) -> Result<Receipt> {
        Ok(self.inner().write(Write::Teach(LabelSet::of_phrase(phrase, relation)))?)
    }

    /// Removes a phrase.
    pub fn remove_phrase(&self, phrase: &str, relation: &str) -> Result<Receipt> {
        Ok(self.inner().write(Write::Unteach(LabelSet::of_phrase(phrase, relation)))?)
    }

    /// Loads the built-in phrases of these sets (`business`, `people`, `world`) or relations, or
    /// with no `names` of all.
    pub fn add_starters(&self, names: &[&str]) -> Result<Receipt> {
        Ok(self.inner().write(Write::Teach(LabelSet::of_starters(names)?))?)
    }

    /// Confirms or rejects the fact called `id`, which also teaches. With no `verdict`, takes an
    /// earlier one back.
    pub fn decide(&self, id: &str, verdict: Option<FactVerdict>) -> Result<Fact> {
        Ok(self.inner().decide(id, verdict)?)
    }

    /// Gives `relation` a `name` that no other has.
    pub fn rename_relation(&self, relation: &str, name: &str) -> Result<Receipt> {
        self.change_relation(relation, RelationChange::Rename(name.into()))
    }

    /// Makes all lessons of `other` those of `keep`.
    pub fn merge_relations(&self, keep: &str, other: &str) -> Result<Receipt> {
        self.change_relation(other, RelationChange::MergeInto(keep.into()))
    }

    /// Changes how `relation` behaves.
    pub fn set_relation(&self, relation: &str, settings: RelationSettings) -> Result<Receipt> {
        self.change_relation(relation, RelationChange::Set(settings))
    }

    /// Sets `relation` aside, with all its lessons.
    pub fn remove_relation(&self, relation: &str) -> Result<Receipt> {
        self.change_relation(relation, RelationChange::Remove)
    }

    /// Undoes the latest merge of `other` into `keep`.
    pub fn unmerge_relations(&self, keep: &str, other: &str) -> Result<Receipt> {
        self.change_relation(other, RelationChange::SplitFrom(keep.into()))
    }

    /// Undoes the latest removal of `relation`.
    pub fn restore_relation(&self, relation: &str) -> Result<Receipt> {
        self.change_relation(relation, RelationChange::Restore)
    }

    fn change_relation(&self, relation: &str, change: RelationChange) -> Result<Receipt> {
        Ok(self.inner().write(Write::Relations(vec![relation.into()], change))?)
    }
}

impl Reader {
    /// The `top` facts that pass `filter`, the surest first, each with at most so many `sentences`.
    ///
    /// [During](Self::during) a period, they are the facts as they stood at its end that began or
    /// changed status since its start.
    pub fn facts(&self, filter: &FactFilter, top: usize, sentences: usize) -> Result<Vec<Fact>> {
        Ok(self.inner.facts(filter, top, sentences)?)
    }

    /// Every taught relation, with how well it is read.
    pub fn relations(&self) -> Result<Vec<RelationReport>> {
        Ok(self.inner.relations()?)
    }

    /// The bytes of a file that holds the facts that pass `filter` as a graph.
    pub fn graph(&self, filter: &FactFilter, format: GraphFormat) -> Result<Vec<u8>> {
        Ok(format.write(&self.inner.edges(filter)?))
    }
}

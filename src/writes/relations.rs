//! Changing a relation as a whole.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::write::{Write, WriteEntry, entry};
use crate::catalog::Declaration;
use crate::catalog::prose::count;
use crate::engine::{Engine, Receipt};
use crate::error::{Invalid, Result};
use crate::records::{RelationChange, RelationSettings, RetiredRelations, checked_name};

pub(super) const WRITES: &[WriteEntry] = &[
    entry::<AdoptRelation>(),
    entry::<RenameRelation>(),
    entry::<MergeRelations>(),
    entry::<SetRelation>(),
    entry::<RemoveRelations>(),
];

impl Engine {
    /// Makes the [suggested](crate::Reader::suggest_relations) kind with this `number` a relation,
    /// under a `name` that no other has.
    pub fn adopt_relation(&self, number: u32, name: &str) -> Result<Receipt> {
        let name = checked_name(name.into()).map_err(Invalid::BadLabel)?;
        let reader = self.reader()?;
        reader.snapshot.label_set.require_free(&name, None)?;
        self.teach(reader.adoption(number, &name)?, false)
    }

    /// Gives `relation` a `name` that no other has.
    pub fn rename_relation(&self, relation: &str, name: &str) -> Result<Receipt> {
        self.change_relations(&[relation], RelationChange::Rename(name.into()))
    }

    /// Makes all lessons of `other` those of `keep`.
    pub fn merge_relations(&self, keep: &str, other: &str) -> Result<Receipt> {
        self.change_relations(&[other], RelationChange::MergeInto(keep.into()))
    }

    /// Undoes the latest merge of `other` into `keep`.
    pub fn unmerge_relations(&self, keep: &str, other: &str) -> Result<Receipt> {
        self.change_relations(&[other], RelationChange::SplitFrom(keep.into()))
    }

    /// Changes how `relation` behaves.
    pub fn set_relation(&self, relation: &str, settings: RelationSettings) -> Result<Receipt> {
        self.change_relations(&[relation], RelationChange::Set(settings))
    }

    /// Sets `relation` aside, with all its lessons.
    pub fn remove_relation(&self, relation: &str) -> Result<Receipt> {
        self.change_relations(&[relation], RelationChange::Remove)
    }

    /// Undoes the latest removal of `relation`.
    pub fn restore_relation(&self, relation: &str) -> Result<Receipt> {
        self.change_relations(&[relation], RelationChange::Restore)
    }

    /// Makes one `change` to all `relations` or to none, and counts their lessons.
    fn change_relations(
        &self,
        relations: &[impl AsRef<str>],
        change: RelationChange,
    ) -> Result<Receipt> {
        self.edit(|store| {
            store.edit_both(|known, retired: &mut RetiredRelations| {
                let lessons = relations
                    .iter()
                    .map(|name| retired.change(known, name.as_ref(), change.clone()));
                lessons.sum::<Result<_>>().map(Receipt::of)
            })
        })
    }
}

fn extent(relations: usize, receipt: &Receipt) -> String {
    format!("{} with {}", count(relations, "relation"), count(receipt.changed, "lesson"))
}

fn undoable(done: &str, what: &str, is_undone: bool) -> String {
    match is_undone {
        true => format!("Brought back {what}."),
        false => format!("{done} {what}; the same command with --undo reverts it."),
    }
}

/// Make a suggested kind of relation one of the store's, with facts
#[derive(Serialize, Deserialize, JsonSchema)]
struct AdoptRelation {
    /// Its number, as `relations --suggest` shows it
    number: u32,
    /// What it is to be called
    name: String,
}

impl Write for AdoptRelation {
    type Reply = Receipt;
    const DECLARATION: Declaration =
        Declaration::named("adopt_relation").at("/v1/relations/adopt").command(
            &["relations", "adopt"],
            &["number", "name"],
            &["relflow relations adopt 6528 defeated"],
        );

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        engine.adopt_relation(self.number, &self.name)
    }

    fn tell(&self, _: &Receipt) -> String {
        format!("Adopted it; `relflow facts --relation {:?}` lists its facts.", self.name)
    }
}

/// Give a relation another name
#[derive(Serialize, Deserialize, JsonSchema)]
struct RenameRelation {
    /// The relation
    relation: String,
    /// Its new name
    #[schemars(title = "NAME")]
    to: String,
}

impl Write for RenameRelation {
    type Reply = Receipt;

    const DECLARATION: Declaration =
        Declaration::named("rename_relation").at("/v1/relations/rename").command(
            &["relations", "rename"],
            &["relation", "to"],
            &["relflow relations rename acquirer bought"],
        );

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        engine.rename_relation(&self.relation, &self.to)
    }

    fn tell(&self, receipt: &Receipt) -> String {
        format!("Renamed {}.", extent(1, receipt))
    }
}

/// Make several relations one
#[derive(Serialize, Deserialize, JsonSchema)]
struct MergeRelations {
    /// The relation that stays
    keep: String,
    /// The relations whose lessons go to it
    other: Vec<String>,
    /// Take this merge back
    #[serde(default)]
    undo: bool,
}

impl Write for MergeRelations {
    type Reply = Receipt;

    const DECLARATION: Declaration =
        Declaration::named("merge_relations").at("/v1/relations/merge").command(
            &["relations", "merge"],
            &["keep", "other"],
            &["relflow relations merge acquirer buyer"],
        );

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        let change = if self.undo { RelationChange::SplitFrom } else { RelationChange::MergeInto };
        engine.change_relations(&self.other, change(self.keep))
    }

    fn tell(&self, receipt: &Receipt) -> String {
        undoable("Merged", &extent(self.other.len(), receipt), self.undo)
    }
}

/// Change how a relation behaves
#[derive(Serialize, Deserialize, JsonSchema)]
struct SetRelation {
    /// The relation
    relation: String,
    #[serde(flatten)]
    settings: RelationSettings,
}

impl Write for SetRelation {
    type Reply = Receipt;

    const DECLARATION: Declaration =
        Declaration::named("set_relation").at("/v1/relations/set").command(
            &["relations", "set"],
            &["relation"],
            &[
                "relflow relations set rival --symmetric",
                "relflow relations set head_of --one-at-a-time a --a-type person",
            ],
        );

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        if self.settings == RelationSettings::default() {
            return Err(Invalid::BadValue("give at least one setting to change".into()).into());
        }
        engine.set_relation(&self.relation, self.settings)
    }

    fn tell(&self, receipt: &Receipt) -> String {
        format!("Changed {}.", extent(1, receipt))
    }
}

/// Set relations aside, with all their lessons
#[derive(Serialize, Deserialize, JsonSchema)]
struct RemoveRelations {
    /// The relations
    relation: Vec<String>,
    /// Bring them back, with their lessons
    #[serde(default)]
    undo: bool,
}

impl Write for RemoveRelations {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("remove_relations")
        .deleting_at("/v1/relations")
        .command(&["relations", "remove"], &["relation"], &["relflow relations remove supplier"]);

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        let change = if self.undo { RelationChange::Restore } else { RelationChange::Remove };
        engine.change_relations(&self.relation, change)
    }

    fn tell(&self, receipt: &Receipt) -> String {
        undoable("Removed", &extent(self.relation.len(), receipt), self.undo)
    }
}

//! Teaching by phrases, deciding on facts, and changing relations.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::engine::{Receipt, Write};
use crate::error::Result;
use crate::live::Service;
use crate::query::Fact;
use crate::records::FactVerdict;
use crate::records::{LabelSet, RelationChange, RelationSettings};
use crate::server::actions::Action;
use crate::server::call::Call;

/// Teaches a relation by a phrase, with no example pair
#[derive(Deserialize, JsonSchema)]
pub struct TeachPhrase {
    /// The wording, with X for the first name and Y for the second
    phrase: String,
    /// The relation that it states
    relation: String,
}

impl Action for TeachPhrase {
    type Reply = Receipt;

    fn perform(self, service: &Service, _: &Call) -> Result<Receipt> {
        service.engine.offer(Write::Teach(LabelSet::of_phrase(&self.phrase, &self.relation)))
    }
}

/// Removes a phrase
#[derive(Deserialize, JsonSchema)]
pub struct UnteachPhrase {
    /// The wording, with X for the first name and Y for the second
    phrase: String,
    /// The relation that it states
    relation: String,
}

impl Action for UnteachPhrase {
    type Reply = Receipt;

    fn perform(self, service: &Service, _: &Call) -> Result<Receipt> {
        service.engine.offer(Write::Unteach(LabelSet::of_phrase(&self.phrase, &self.relation)))
    }
}

/// Loads built-in phrases
#[derive(Deserialize, JsonSchema)]
pub struct TeachStarters {
    /// A set (business, people or world) or one of its relations; all, if none is named
    #[serde(default)]
    name: Vec<String>,
}

impl Action for TeachStarters {
    type Reply = Receipt;

    fn perform(self, service: &Service, _: &Call) -> Result<Receipt> {
        service.engine.offer(Write::Teach(LabelSet::of_starters(&self.name)?))
    }
}

/// Says that a fact is right, which also teaches
#[derive(Deserialize, JsonSchema)]
pub struct Confirm {
    /// The fact's id
    id: String,
}

impl Action for Confirm {
    type Reply = Fact;

    fn perform(self, service: &Service, _: &Call) -> Result<Fact> {
        service.engine.decide(&self.id, Some(FactVerdict::Confirmed))
    }
}

/// Says that a fact is wrong, which hides it and also teaches
#[derive(Deserialize, JsonSchema)]
pub struct Reject {
    /// The fact's id
    id: String,
}

impl Action for Reject {
    type Reply = Fact;

    fn perform(self, service: &Service, _: &Call) -> Result<Fact> {
        service.engine.decide(&self.id, Some(FactVerdict::Rejected))
    }
}

/// Takes back a verdict on a fact
#[derive(Deserialize, JsonSchema)]
pub struct Clear {
    /// The fact's id
    id: String,
}

impl Action for Clear {
    type Reply = Fact;

    fn perform(self, service: &Service, _: &Call) -> Result<Fact> {
        service.engine.decide(&self.id, None)
    }
}

/// Gives a relation another name
#[derive(Deserialize, JsonSchema)]
pub struct Rename {
    /// The relation
    relation: String,
    /// Its new name
    to: String,
}

impl Action for Rename {
    type Reply = Receipt;

    fn perform(self, service: &Service, _: &Call) -> Result<Receipt> {
        service.engine.offer(Write::Relations(vec![self.relation], RelationChange::Rename(self.to)))
    }
}

/// Makes several relations one
#[derive(Deserialize, JsonSchema)]
pub struct Merge {
    /// The relation that stays
    keep: String,
    /// A relation whose lessons go to it
    other: Vec<String>,
    /// Take this merge back
    #[serde(default)]
    undo: bool,
}

impl Action for Merge {
    type Reply = Receipt;

    fn perform(self, service: &Service, _: &Call) -> Result<Receipt> {
        let change = if self.undo { RelationChange::SplitFrom } else { RelationChange::MergeInto };
        service.engine.offer(Write::Relations(self.other, change(self.keep)))
    }
}

/// Changes how a relation behaves
#[derive(Deserialize, JsonSchema)]
pub struct Set {
    /// The relation
    relation: String,
    #[serde(flatten)]
    settings: RelationSettings,
}

impl Action for Set {
    type Reply = Receipt;

    fn perform(self, service: &Service, _: &Call) -> Result<Receipt> {
        service
            .engine
            .offer(Write::Relations(vec![self.relation], RelationChange::Set(self.settings)))
    }
}

/// Sets a relation aside, with all its lessons
#[derive(Deserialize, JsonSchema)]
pub struct Remove {
    /// The relation
    relation: String,
    /// Bring it back
    #[serde(default)]
    undo: bool,
}

impl Action for Remove {
    type Reply = Receipt;

    fn perform(self, service: &Service, _: &Call) -> Result<Receipt> {
        let change = if self.undo { RelationChange::Restore } else { RelationChange::Remove };
        service.engine.offer(Write::Relations(vec![self.relation], change))
    }
}

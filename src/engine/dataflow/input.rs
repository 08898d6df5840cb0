//! What the leader feeds into the dataflow.

use std::sync::Arc;

use relflow_core::id::{FeatureId, PairId, TextId};
use relflow_core::table::{Table, Texts};
use relflow_facts::FactModel;
use relflow_text::Sighting;
use serde::{Deserialize, Serialize};

use crate::records::{Edition, NameRules};
use crate::view::Counted;

/// A document, a query, and how many clicks are added between them.
pub type ClickRow = (TextId, TextId, i64);

/// An edition that comes or goes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EditionChange {
    /// The edition.
    pub edition: Edition,
    /// +1 or -1.
    pub sign: i32,
    /// Whether to read it with the rules before the current ones, to take back what those found.
    pub is_outdated: bool,
    /// Whether the engine has met it before, and so may have crashed on it.
    pub is_repeat: bool,
}

impl EditionChange {
    /// That of a version which has just arrived.
    pub fn new(edition: Edition, sign: i32) -> Self {
        Self { edition, sign, is_outdated: false, is_repeat: false }
    }

    /// That of a version which is read back from the log.
    pub fn again(edition: Edition, sign: i32) -> Self {
        Self { edition, sign, is_outdated: false, is_repeat: true }
    }

    /// Takes back what the previous rules found in `edition`.
    pub fn outdated(edition: Edition) -> Self {
        Self { edition, sign: -1, is_outdated: true, is_repeat: true }
    }
}

/// Part of the view's evidence, to be counted again.
#[derive(Debug, Serialize, Deserialize)]
pub struct Saved {
    pub evidence: Table<PairId, Sighting>,
    /// At least the texts of that evidence.
    pub texts: Texts<TextId>,
    pub dimensions: Table<FeatureId, FeatureId>,
}

/// One worker's part of a checkpoint, which it uses in place.
#[derive(Debug, Serialize, Deserialize)]
pub struct Restored {
    pub counted: Counted,
    /// At least the texts of its wordings.
    pub texts: Texts<TextId>,
    pub dimensions: Table<FeatureId, FeatureId>,
}

/// What the leader tells a worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Control {
    /// Count this again.
    Load(Arc<Saved>),
    /// Go on from this.
    Restore(Arc<Restored>),
    /// From the next tick on, read documents by these rules.
    Watch(Arc<NameRules>),
    /// From the next tick on, read claims with this model.
    ReadClaims(Arc<FactModel>),
    /// These patterns change clusters.
    Assign(Table<FeatureId, FeatureId>),
    /// The same, but the view has the vectors that follow already.
    Reassign(Table<FeatureId, FeatureId>),
    /// Add these clicks, which may only be what the view has already.
    Clicks { rows: Arc<[ClickRow]>, are_saved: bool },
    /// Report your tables for a checkpoint, and share these texts of the view in place of your own.
    Dump(Texts<TextId>),
}

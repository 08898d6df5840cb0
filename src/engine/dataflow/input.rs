//! What the leader feeds into the dataflow.

use std::sync::Arc;

use relflow_core::id::{DayId, FeatureId, NameId, PairId, TextId};
use relflow_core::table::{SHARDS, Table, Texts};
use relflow_facts::{FactModel, Revision};
use relflow_names::Joins;
use relflow_reader::{Lessons, Sample};
use relflow_text::Sighting;
use serde::{Deserialize, Serialize};

use crate::records::{Edition, NameRules};
use crate::view::{Counted, Decisions, View};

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
    /// Whether the engine may have crashed on it before.
    pub is_suspect: bool,
}

impl EditionChange {
    /// That which follows from a write.
    pub fn new(edition: Edition, sign: i32) -> Self {
        Self { edition, sign, is_outdated: false, is_suspect: false }
    }

    /// That of a version which was logged, and is not in the checkpoint.
    pub fn replayed(edition: Edition, sign: i32) -> Self {
        Self { is_suspect: true, ..Self::new(edition, sign) }
    }

    /// Takes back what the previous rules found in `edition`.
    pub fn outdated(edition: Edition) -> Self {
        Self { is_outdated: true, ..Self::new(edition, -1) }
    }
}

/// A sighting that comes or goes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SightingChange {
    /// The names, in the order of their link.
    pub names: [NameId; 2],
    pub sighting: Sighting,
    /// Its snippet's text.
    pub text: Arc<str>,
    /// Its sentence's reading, once that is read; empty if the sighting before it has that.
    pub reading: Option<Arc<[u8]>>,
    pub sign: i32,
}

/// One worker's part of a checkpoint, which it uses in place.
#[derive(Debug, Serialize, Deserialize)]
pub struct Restored {
    /// Its links, at least their texts and readings, and its dimensions.
    pub view: View,
    pub counted: Counted,
}

/// The next generation, as the owners of links need it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Proposal {
    pub revision: Revision,
    pub decisions: Decisions,
    /// The days of the drift tests' calendar.
    pub days: Table<DayId, u8>,
    pub sensitivity: f64,
    /// The links to test besides those with decisions or revised claims, unless all are.
    pub untested: Option<Table<PairId, u8>>,
}

/// One of several steps through all shards.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ShardStep {
    pub number: usize,
    pub steps: usize,
}

impl ShardStep {
    /// Its shards. Neighbouring ones have one owner, so each owner has a share of every step.
    pub fn shards(self) -> impl Iterator<Item = usize> {
        (self.number..SHARDS).step_by(self.steps)
    }
}

/// What the leader tells a worker. Each gets one in every tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Control {
    /// Nothing but that there is a tick.
    #[default]
    Proceed,
    /// Take in these links and dimensions of the view, and count the links again.
    Load(Arc<View>),
    /// Go on from this.
    Restore(Arc<Restored>),
    /// These readings are made already.
    Readings(Texts<TextId>),
    /// From the next tick on, read documents by these rules.
    Watch(Arc<NameRules>),
    /// From the next tick on, file sightings by these joins.
    Join(Arc<Joins>),
    /// These sightings leave their links, or come to others, since the joins have changed.
    Refile(Arc<[SightingChange]>),
    /// The claims that are loaded are those of this model.
    Model(Arc<FactModel>),
    /// Learn these relations, from this sample or else from the last one.
    Learn(Option<Arc<Sample>>, Arc<[Lessons]>),
    /// Begin to prepare this generation, in place of any other that is being prepared.
    Propose(Arc<Proposal>),
    /// Work out its claims and findings for the links of this step.
    Prepare(ShardStep),
    /// Put its claims in force.
    Adopt,
    /// These patterns change clusters.
    Assign(Table<FeatureId, FeatureId>),
    /// Add these clicks.
    Clicks(Arc<[ClickRow]>),
    /// Report your tables for a checkpoint, and share the view's texts and readings in place of
    /// your own.
    Dump { texts: Texts<TextId>, readings: Texts<TextId> },
}

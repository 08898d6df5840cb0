//! What the workers tell the leader of a tick.

use relflow_core::id::PairId;
use relflow_facts::LearnedRelation;
use serde::{Deserialize, Serialize};

use crate::view::{Counted, Detected, LinkTables, View};

/// What one operator, or one worker, produced in one tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// The worker's number.
    pub worker: usize,
    /// The change to the view.
    pub change: View,
    /// The tables of its links, with that change. They reach the leader only within its process,
    /// where sharing them spares it a copy of its own.
    #[serde(skip)]
    pub links: Option<LinkTables>,
    /// The worker's own tables, if it was asked for them. They never leave its process either.
    #[serde(skip)]
    pub counted: Counted,
    /// The relations that it was asked to learn.
    pub learned: Vec<LearnedRelation>,
    /// What it found on the links that it was asked to test.
    pub detected: Vec<(PairId, Detected)>,
    /// How many snippets came or went.
    pub turnover: u64,
    /// How many records the operators handled.
    pub work: usize,
    /// How many bytes of text were read.
    pub read: usize,
}

impl Report {
    /// Adds the report of another operator.
    pub fn merged(mut self, other: Self) -> Self {
        self.change.add(&other.change);
        self.links = self.links.or(other.links);
        self.counted.stack(&other.counted);
        self.learned.extend(other.learned);
        self.detected.extend(other.detected);
        self.turnover += other.turnover;
        self.work += other.work;
        self.read += other.read;
        self
    }
}

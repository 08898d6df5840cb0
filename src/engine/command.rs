//! What the leader is told and asked.

use std::sync::Arc;

use crossbeam_channel::Sender;
use relflow_clicks::Click;
use relflow_core::id::{NameId, PairId};

use super::dataflow::EditionChange;
use super::refit::Depth;
use crate::error::Result;
use crate::records::{LabelSet, NameRules};
use crate::view::{Encoding, Position, Snapshot};

/// A message to the leader. Those about writes come in the order of the log.
pub enum LeaderCommand {
    /// A write begins. Nothing is published until every one that has begun has ended.
    Begin,
    /// Editions come or go.
    Read(Vec<EditionChange>),
    /// Clicks come or are taken back.
    Click(Vec<Click>),
    /// The rules for names change.
    Watch(Arc<NameRules>),
    /// The labels change.
    Teach(Arc<LabelSet>),
    /// The encoder has results.
    Encoded(Vec<Encoding>),
    /// Everything up to this position has been told.
    Reached(Position),
    /// A write ends.
    End,
    /// Reply when everything told so far is counted.
    #[cfg(feature = "probes")]
    Count(Sender<()>),
    /// Reply with the versions that have any of these keys, after everything told so far.
    Versions(Vec<NameId>, Sender<Vec<i64>>),
    /// Reply with a snapshot of everything told so far.
    Publish(Sender<Arc<Snapshot>>),
    /// As `Publish`, with what has changed since this follower last asked.
    Touched(Follower, Sender<Touched>),
    /// Refit, on a snapshot no older than now, and reply when it is published.
    Refit(Depth, Sender<()>),
    /// Save a checkpoint and reply.
    Save(Sender<Result<()>>),
}

impl LeaderCommand {
    /// Whether its sender waits for a finished epoch.
    pub fn awaits_epoch(&self) -> bool {
        matches!(self, Self::Publish(_) | Self::Touched(..) | Self::Refit(..) | Self::Save(_))
    }
}

/// One who keeps up with changes to the evidence.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Follower {
    /// The alerts on drift.
    Drift,
    /// The alerts on facts.
    Facts,
}

/// The reply to [`LeaderCommand::Touched`].
pub struct Touched {
    /// Everything told so far.
    pub snapshot: Arc<Snapshot>,
    /// The links whose evidence has changed. A leader that is asked for the first time cannot tell.
    pub links: Option<Vec<PairId>>,
}

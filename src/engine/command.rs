//! What the leader is told and asked.

use std::sync::Arc;

use crossbeam_channel::Sender;
use relflow_clicks::Click;
use relflow_core::id::PairId;
use relflow_text::Matcher;

use super::dataflow::EditionChange;
use crate::error::Result;
use crate::records::LabelSet;
use crate::view::{Encoding, Position, Snapshot};

/// A message to the leader. Those about writes come in the order of the log.
pub enum Command {
    /// A write begins. Nothing is published until every one that has begun has ended.
    Begin,
    /// Editions come or go.
    Read(Vec<EditionChange>),
    /// Clicks come or are taken back.
    Click(Vec<Click>),
    /// The watchlist changes.
    Watch(Arc<Matcher>),
    /// The labels change.
    Teach(Arc<LabelSet>),
    /// The encoder has results.
    Encoded(Vec<Encoding>),
    /// Everything up to this position has been told.
    Reached(Position),
    /// A write ends.
    End,
    /// Reply when everything told so far is counted.
    Count(Sender<()>),
    /// Reply with a snapshot of everything told so far.
    Publish(Sender<Arc<Snapshot>>),
    /// As `Publish`, with what has changed since this was last asked.
    Touched(Sender<Touched>),
    /// Refit, on a snapshot no older than now, and reply when it is published.
    Refit(Sender<()>),
    /// Save a checkpoint and reply.
    Save(Sender<Result<()>>),
}

impl Command {
    /// Whether its sender waits for a finished epoch.
    pub fn awaits_epoch(&self) -> bool {
        matches!(self, Self::Publish(_) | Self::Touched(_) | Self::Refit(_) | Self::Save(_))
    }
}

/// The reply to [`Command::Touched`].
pub struct Touched {
    /// Everything told so far.
    pub snapshot: Arc<Snapshot>,
    /// The links whose evidence has changed.
    pub links: Vec<PairId>,
}

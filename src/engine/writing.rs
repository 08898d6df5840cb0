//! Writing through a running engine.

use relflow_core::time::Time;
use relflow_text::Watchlist;

use super::finding::Progress;
use super::handle::Engine;
use super::pipeline::QUEUE;
use super::write::{Receipt, Write};
use crate::error::Result;
use crate::platform::locked;
use crate::records::{Batch, Document, Judgement, Label, LabelSet};
use crate::store::Store;

/// The most commands that one write of documents sends.
const COMMANDS_A_WRITE: usize = 8;

impl Engine {
    /// Stores `write`, waiting if the leader is behind.
    pub fn write(&self, write: Write) -> Result<Receipt> {
        self.write_showing(write, &mut |_, _| ())
    }

    /// As [`write`](Self::write), and tells `progress` how far the name model has got.
    pub fn write_showing(&self, write: Write, progress: Progress<'_>) -> Result<Receipt> {
        self.mend()?;
        self.check_alive()?;
        if let Write::Forget(id) = write {
            return self.leave_no_trace(id);
        }
        let mut finding = locked(&self.finding);
        let spans = finding.prepare(&self.writer, &write, progress)?;
        locked(&self.writer).write(write, &spans)
    }

    /// As [`write`](Self::write), but refuses rather than wait for a missing process.
    pub fn offer(&self, write: Write) -> Result<Receipt> {
        let has_room = self.queue().is_some_and(|queue| queue.len() < QUEUE - COMMANDS_A_WRITE);
        let awaits_workers =
            matches!(write, Write::Forget(_) | Write::Correct(_) | Write::Uncorrect(_));
        if !has_room || awaits_workers {
            self.available()?;
        }
        self.write(write)
    }

    /// Adds, edits or deletes documents. If one is invalid, none is stored.
    pub fn ingest(&self, documents: impl IntoIterator<Item = Document>) -> Result<Receipt> {
        self.write(Write::Documents(Batch {
            documents: documents.into_iter().collect(),
            ..Batch::default()
        }))
    }

    /// Erases a document and its history from every file of the store.
    pub fn forget(&self, id: &str) -> Result<Receipt> {
        self.write(Write::Forget(id.into()))
    }

    /// Adds labels, in place of earlier ones for the same pair and period.
    pub fn label(&self, labels: impl IntoIterator<Item = Label>) -> Result<Receipt> {
        self.write(Write::Teach(LabelSet::of(labels)))
    }

    /// Adds judgements, in place of earlier ones on the same two pairs.
    pub fn judge(&self, judgements: impl IntoIterator<Item = Judgement>) -> Result<Receipt> {
        self.write(Write::Teach(LabelSet {
            judgements: judgements.into_iter().collect(),
            ..LabelSet::default()
        }))
    }

    /// Removes every label of `a : b`.
    pub fn unlabel(&self, a: &str, b: &str) -> Result<Receipt> {
        self.write(Write::Unteach(LabelSet::of([Label::new(a, b, "")])))
    }

    /// Adds to the watchlist, which applies to stored documents too.
    pub fn watch(&self, more: Watchlist) -> Result<Receipt> {
        self.write(Write::Watch(more))
    }

    /// Removes names, aliases or pairs from the watchlist.
    pub fn unwatch(&self, less: Watchlist) -> Result<Receipt> {
        self.write(Write::Unwatch(less))
    }

    /// Erases the history that the `retention` setting no longer covers.
    pub fn expire(&self) -> Result<()> {
        let Some(retention) = self.published.latest().settings.retention else { return Ok(()) };
        let now = Time::now().0;
        let age = i64::try_from(retention.0.as_micros()).unwrap_or(i64::MAX).min(now);
        self.write(Write::Expire(Time(now - age))).map(drop)
    }

    /// Writes something that no count depends on, which makes no epoch.
    pub fn keep(&self, write: impl FnOnce(&Store) -> Result<()>) -> Result<()> {
        let outcome = write(&locked(&self.writer).store);
        if outcome.is_err() {
            self.published.note_write(&outcome);
        }
        outcome
    }
}

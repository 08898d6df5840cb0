//! Writing through a running engine.

use relflow_core::time::Time;

use super::handle::Engine;
use super::name_model::ReportProgress;
use super::pipeline::QUEUE;
use super::transaction::{Receipt, Transaction};
use crate::error::Result;
use crate::platform::locked;
use crate::query::Backlog;
use crate::store::Store;

/// The most commands that one write of documents sends.
const COMMANDS_A_WRITE: usize = 8;

impl Engine {
    /// Stores `write`, waiting if the leader is behind.
    pub(crate) fn commit(&self, write: Transaction<'_>) -> Result<Receipt> {
        self.commit_showing(write, &mut |_, _| ())
    }

    /// As [`commit`](Self::commit), and tells `progress` how far the name model has got.
    pub(crate) fn commit_showing(
        &self,
        write: Transaction<'_>,
        progress: ReportProgress<'_>,
    ) -> Result<Receipt> {
        let has_room = self.queue().is_some_and(|queue| queue.len() < QUEUE - COMMANDS_A_WRITE);
        if !has_room || matches!(write, Transaction::Forget(_)) {
            self.require_workers()?;
        }
        self.mend()?;
        self.check_alive()?;
        if let Transaction::Forget(ids) = write {
            return self.leave_no_trace(ids);
        }
        let mut finding = locked(&self.finding);
        let spans = finding.prepare(&self.writer, &write, progress)?;
        locked(&self.writer).write(write, &spans)
    }

    /// The text that is stored and not yet read, if there is any.
    pub(crate) fn backlog(&self) -> Option<Backlog> {
        self.published.progress.backlog()
    }

    /// Whether the leader can go on.
    #[cfg(feature = "cli")]
    pub(crate) fn is_available(&self) -> bool {
        self.published.check_available().is_ok()
    }

    /// Has `edit` change the watchlist, the corrections or the lessons, in one transaction.
    pub(crate) fn edit(&self, edit: impl FnOnce(&Store) -> Result<Receipt>) -> Result<Receipt> {
        self.commit(Transaction::Edit(Box::new(edit)))
    }

    /// Erases the history that the `retention` setting no longer covers. Call it now and then.
    pub fn expire(&self) -> Result<()> {
        let Some(retention) = self.published.latest().settings.retention else { return Ok(()) };
        let now = Time::now().0;
        let age = i64::try_from(retention.0.as_micros()).unwrap_or(i64::MAX).min(now);
        self.commit(Transaction::Expire(Time(now - age))).map(drop)
    }

    /// Writes something that no count depends on, which makes no epoch.
    pub(crate) fn keep(&self, write: impl FnOnce(&Store) -> Result<()>) -> Result<()> {
        let outcome = write(&locked(&self.writer).store);
        if outcome.is_err() {
            self.published.note_write(&outcome);
        }
        outcome
    }
}

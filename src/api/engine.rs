//! The writer of a store.

use std::path::Path;
use std::sync::Arc;

use relflow_clicks::Click;
use relflow_core::error::{Error, Result};
use relflow_text::Watchlist;

use super::options::Options;
use super::reader::Reader;
use crate::engine::{self, Receipt, Write};
use crate::live::Service;
use crate::query::{Drift, DriftFilter};
use crate::records::{Batch, Document, Judgement, Label};
use crate::store::Verdict;

/// A running engine, which alone may write to its store.
///
/// Every write is on disk when its method returns. Share an engine between threads by reference.
/// If one of the engine's own threads panics, its methods fail with [`Error::Crashed`]; drop it
/// and open the store again.
pub struct Engine {
    pub(super) service: Arc<Service>,
}

impl Engine {
    pub(crate) fn new(engine: engine::Engine) -> Self {
        Self { service: Service::new(engine) }
    }

    pub(super) fn inner(&self) -> &engine::Engine {
        &self.service.engine
    }

    /// Opens the store in `folder`, making it if there is none, and catches up with its log.
    pub fn open(folder: impl AsRef<Path>, options: Options) -> Result<Self> {
        Ok(Self::new(engine::Engine::open(folder, options.0)?))
    }

    /// Adds, edits or deletes documents. If one is invalid, none is stored.
    pub fn ingest(&self, documents: impl IntoIterator<Item = Document>) -> Result<Receipt> {
        Ok(self.inner().ingest(documents)?)
    }

    /// Erases a document and its history from every file of the store.
    pub fn forget(&self, id: &str) -> Result<Receipt> {
        Ok(self.inner().forget(id)?)
    }

    /// Adds labels, in place of earlier ones for the same pair and period.
    pub fn label(&self, labels: impl IntoIterator<Item = Label>) -> Result<Receipt> {
        Ok(self.inner().label(labels)?)
    }

    /// Adds judgements, in place of earlier ones on the same two pairs.
    pub fn judge(&self, judgements: impl IntoIterator<Item = Judgement>) -> Result<Receipt> {
        Ok(self.inner().judge(judgements)?)
    }

    /// Removes every label of `a : b`.
    pub fn unlabel(&self, a: &str, b: &str) -> Result<Receipt> {
        Ok(self.inner().unlabel(a, b)?)
    }

    /// Adds to the watchlist, which applies to stored documents too.
    pub fn watch(&self, more: Watchlist) -> Result<Receipt> {
        Ok(self.inner().watch(more)?)
    }

    /// Removes names, aliases or pairs from the watchlist.
    pub fn unwatch(&self, less: Watchlist) -> Result<Receipt> {
        Ok(self.inner().unwatch(less)?)
    }

    /// Adds rows of a query, a document and a number of clicks. A negative number takes clicks
    /// back. If one row is invalid, none is stored.
    pub fn add_clicks<'a>(
        &self,
        rows: impl IntoIterator<Item = (&'a str, &'a str, i64)>,
    ) -> Result<Receipt> {
        let click = |(query, document, clicks): (_, _, i64)| {
            Click::new(query, document, &clicks.to_string())
        };
        let clicks =
            rows.into_iter().map(click).collect::<Result<_, _>>().map_err(Error::Invalid)?;
        Ok(self.inner().write(Write::Documents(Batch { clicks, ..Batch::default() }))?)
    }

    /// Reclusters and relearns, and returns when the result is in use. Writes and queries from
    /// other threads go on meanwhile.
    pub fn refit(&self) -> Result<()> {
        Ok(self.inner().refit()?)
    }

    /// A reader of the state that includes every write so far.
    pub fn reader(&self) -> Result<Reader> {
        Ok(Reader { inner: self.inner().reader()? })
    }

    /// A reader of the latest finished epoch, at once. Recent writes may not show in it yet.
    pub fn latest(&self) -> Reader {
        Reader { inner: self.inner().latest() }
    }

    /// Gives `deliver` each finding that the writes so far support, that passes `filter`, and
    /// that has not been given before, in this or an earlier run. Call it after writing.
    ///
    /// A finding is remembered once `deliver` returns. If that fails, or the process dies first,
    /// it is given again.
    pub fn alerts(
        &self,
        filter: &DriftFilter,
        deliver: impl FnMut(&Drift) -> Result<()>,
    ) -> Result<()> {
        self.inner().alerts(filter, deliver)
    }

    /// Remembers what a user says of the finding called `id`.
    pub fn review(&self, id: &str, verdict: Verdict) -> Result<()> {
        Ok(self.inner().review(id, Some(verdict))?)
    }

    /// Takes back the verdict on the finding called `id`.
    pub fn clear_review(&self, id: &str) -> Result<()> {
        Ok(self.inner().review(id, None)?)
    }

    /// Erases the history that the `retention` setting no longer covers. Call it now and then.
    pub fn expire(&self) -> Result<()> {
        Ok(self.inner().expire()?)
    }

    /// Saves the checkpoint and stops. Dropping an engine loses nothing either, but the next to
    /// open the store then has to catch up.
    pub fn close(self) -> Result<()> {
        Ok(self.inner().save()?)
    }
}

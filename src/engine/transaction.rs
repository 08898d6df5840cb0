//! The kinds of transaction on the log.

use relflow_core::time::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Invalid, Result};
use crate::records::{Batch, Dating, FinderName, FoundSpans};
use crate::store::{Appended, Change, Store};
use crate::view::Position;

type Edit<'a> = Box<dyn FnOnce(&Store) -> Result<Receipt> + 'a>;

/// A change to a store. Each is stored whole or not at all.
pub enum Transaction<'a> {
    /// Adds, edits and deletes documents, adds clicks, and keeps the records that could not be read.
    Documents(Batch),
    /// Erases documents with their history.
    Forget(Vec<String>),
    /// Erases the versions that had been superseded or withdrawn before this time.
    Expire(Time),
    /// Sets or removes the name model, which reads the stored documents first.
    Finder(FinderName),
    /// Changes how documents are read or what is learned from them. The engine finds out what follows.
    Edit(Edit<'a>),
}

impl Transaction<'_> {
    /// Whether it changes documents, and not how they are read or what is learned from them.
    pub(super) fn is_on_documents(&self) -> bool {
        matches!(self, Self::Documents(_) | Self::Forget(_) | Self::Expire(_))
    }

    /// Makes the changes to the log, and gives a receipt without its epoch. The editions that come
    /// or go are added to `changes`.
    pub(super) fn apply(
        self,
        store: &Store,
        spans: &[FoundSpans],
        position: &mut Position,
        changes: &mut Vec<Change>,
    ) -> Result<Receipt> {
        match self {
            Self::Documents(batch) => append(store, batch, spans, position, changes),
            Self::Forget(ids) => store.erase(&ids, position, changes).map(Receipt::of),
            Self::Expire(cutoff) => store.expire(cutoff, position, changes).map(Receipt::of),
            Self::Finder(finder) => store.put(&finder).map(|()| Receipt::of(1)),
            Self::Edit(edit) => edit(store),
        }
    }
}

/// Proof that a write is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Receipt {
    /// The first epoch that includes it.
    pub epoch: u64,
    /// How many document versions, labels or watched names it stored or removed.
    pub changed: usize,
    /// How many documents, labels or corrections it took the place of.
    pub replaced: usize,
}

impl Receipt {
    /// That of a write which `changed` this many things, and replaced none.
    pub(crate) fn of(changed: usize) -> Self {
        Self { changed, ..Self::default() }
    }
}

impl std::ops::AddAssign for Receipt {
    /// Makes this the receipt of a `later` write too.
    fn add_assign(&mut self, later: Self) {
        self.epoch = later.epoch;
        self.changed += later.changed;
        self.replaced += later.replaced;
    }
}

/// Logs a batch, and counts its clicks and its documents that were news.
fn append(
    store: &Store,
    mut batch: Batch,
    spans: &[FoundSpans],
    position: &mut Position,
    changes: &mut Vec<Change>,
) -> Result<Receipt> {
    for (key, value) in &batch.cursors {
        store.set_cursor(key, value.as_deref())?;
    }
    store.tell_files_apart(&mut batch)?;
    store.reject(&batch.rejected)?;
    store.append_clicks(&batch.clicks, position)?;

    let FinderName(model) = store.get()?;
    let last_indexed = position.version;
    let mut receipt = Receipt { changed: batch.clicks.len(), ..Receipt::default() };
    for (document, number) in batch.documents.into_iter().zip(1..) {
        let mut checked =
            document.checked().map_err(|cause| Invalid::BadDocument { number, cause })?;
        if let Some(withdrawal) = store.withdrawal_of_moved(&checked)? {
            checked.time = checked.time.or(withdrawal.time);
            store.append(withdrawal, Dating::AsGiven, position, changes)?;
        }
        match store.append(checked, batch.dating, position, changes)? {
            Appended::Repeat => continue,
            Appended::Replacement => receipt.replaced += 1,
            Appended::Addition => {}
        }
        receipt.changed += 1;
        if let Some((model, found)) = model.as_ref().zip(spans.get(number - 1)) {
            store.keep_spans(model, position.version, found)?;
        }
    }
    if position.version > last_indexed {
        store.index_after(last_indexed)?;
    }
    Ok(receipt)
}

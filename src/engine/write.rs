//! The kinds of write, and what each does to the log.

use relflow_core::settings::Profile;
use relflow_core::time::Time;
use relflow_text::{Correction, Corrections, Watchlist, tidy};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Invalid, Missing, Result};
use crate::records::{
    Batch, Finder, FoundSpans, Label, LabelSet, Pair, Rejected, RelationChange, Settings,
};
use crate::store::{Change, Encoder, State, Store};
use crate::view::Position;

/// A change to a store. Each is stored whole or not at all.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Write {
    /// Adds, edits and deletes documents, adds clicks, and keeps the records that could not be read.
    Documents(Batch),
    /// Adds labels and judgements, in place of earlier ones on the same pairs and period.
    Teach(LabelSet),
    /// The same, but keeps the other relations of its pairs.
    TeachBeside(LabelSet),
    /// Adds labels as an agent's, unless a person has decided on one of the pairs.
    TeachAsAgent(Vec<Label>),
    /// Changes each of these relations as a whole.
    Relations(Vec<String>, RelationChange),
    /// Removes labels and judgements. A label with an empty relation stands for all of its pair's.
    Unteach(LabelSet),
    /// Replaces all labels of a pair, unless they are others than the writer has seen.
    Relabel {
        /// The two names, in either order.
        pair: Pair,
        /// The labels that it has.
        before: Vec<Label>,
        /// Those that it is to have.
        after: Vec<Label>,
    },
    /// Adds to the watchlist.
    Watch(Watchlist),
    /// Removes from the watchlist.
    Unwatch(Watchlist),
    /// Takes from one watched name one of its aliases.
    Unalias(String, String),
    /// Corrects names.
    Correct(Vec<Correction>),
    /// Takes corrections back.
    Uncorrect(Vec<Correction>),
    /// Sets or removes the name model.
    Finder(Finder),
    /// Sets or removes the sentence encoder.
    Encoder(Encoder),
    /// Erases a document with its history.
    Forget(String),
    /// Erases the versions that had been superseded or withdrawn before this time.
    Expire(Time),
}

impl Write {
    /// Only keeps records that could not be read.
    pub fn rejecting(rejected: Vec<Rejected>) -> Self {
        Self::Documents(Batch { rejected, ..Batch::default() })
    }

    /// Whether it changes documents, and not how they are read or what is learned from them.
    pub(super) fn is_on_documents(&self) -> bool {
        matches!(self, Self::Documents(_) | Self::Forget(_) | Self::Expire(_))
    }

    /// Makes the changes to the log, within a transaction, and counts them. The editions that come
    /// or go are added to `changes`.
    pub(super) fn apply(
        self,
        store: &Store,
        spans: &[FoundSpans],
        position: &mut Position,
        changes: &mut Vec<Change>,
    ) -> Result<usize> {
        match self {
            Self::Documents(batch) => append(store, batch, spans, position, changes),
            Self::Expire(cutoff) => store.expire(cutoff, position, changes),
            Self::Forget(id) => match store.erase(&tidy(id.clone()), position, changes)? {
                0 => Err(Missing::UnknownDocument(id).into()),
                erased => Ok(erased),
            },
            Self::Encoder(encoder) => {
                if store.get::<Settings>()?.counting.profile == Profile::Paper {
                    return Err(Invalid::EncoderWithPaperProfile.into());
                }
                store.put(&encoder).map(|()| 1)
            }
            Self::Finder(finder) => store.put(&finder).map(|()| 1),
            Self::Correct(more) => correct(store, more),
            Self::Uncorrect(less) => edit(store, |known: &mut Corrections| {
                let undone = less.iter().try_for_each(|correction| known.undo(correction));
                undone.map(|()| less.len()).map_err(Invalid::BadCorrection)
            }),
            Self::Teach(more) => {
                let names = store.names()?;
                edit(store, |known: &mut LabelSet| {
                    known.add(more, &names).map_err(Invalid::BadLabel)
                })
            }
            Self::TeachBeside(more) => {
                let names = store.names()?;
                edit(store, |known: &mut LabelSet| {
                    known.add_beside(more, &names).map_err(Invalid::BadLabel)
                })
            }
            Self::TeachAsAgent(labels) => {
                let names = store.names()?;
                edit(store, |known: &mut LabelSet| {
                    known.add_from_agent(labels, &names).map_err(Invalid::BadLabel)
                })
            }
            Self::Relations(relations, change) => edit(store, |known: &mut LabelSet| {
                relations
                    .iter()
                    .map(|relation| known.change(relation, change.clone()))
                    .sum::<Result<_>>()
            }),
            Self::Unteach(less) => {
                let names = store.names()?;
                edit(store, |known: &mut LabelSet| {
                    known.remove(&less, &names).map_err(Invalid::BadLabel)
                })
            }
            Self::Relabel { pair, before, after } => {
                let names = store.names()?;
                edit(store, |known: &mut LabelSet| known.replace(&pair, &before, after, &names))
            }
            Self::Unalias(name, alias) => edit(store, |known: &mut Watchlist| {
                known.remove_alias(&name, &alias).map_err(Invalid::BadName)
            }),
            Self::Watch(more) => {
                edit(store, |known: &mut Watchlist| known.add(more).map_err(Invalid::BadName))
            }
            Self::Unwatch(less) => {
                edit(store, |known: &mut Watchlist| known.remove(&less).map_err(Invalid::BadName))
            }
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
}

/// Logs a batch, and counts its clicks and its documents that were news.
fn append(
    store: &Store,
    batch: Batch,
    spans: &[FoundSpans],
    position: &mut Position,
    changes: &mut Vec<Change>,
) -> Result<usize> {
    for (key, value) in &batch.cursors {
        store.set_cursor(key, value.as_deref())?;
    }
    store.reject(&batch.rejected)?;
    store.append_clicks(&batch.clicks, position)?;

    let Finder(model) = store.get()?;
    let mut stored = batch.clicks.len();
    for (document, number) in batch.documents.into_iter().zip(1..) {
        let checked = document.checked().map_err(|cause| Invalid::BadDocument { number, cause })?;
        if !store.append(checked, batch.dating, position, changes)? {
            continue;
        }
        stored += 1;
        if let Some((model, found)) = model.as_ref().zip(spans.get(number - 1)) {
            store.keep_spans(model, position.version, found)?;
        }
    }
    Ok(stored)
}

/// Adds corrections, unless the watchlist contradicts one.
fn correct(store: &Store, more: Vec<Correction>) -> Result<usize> {
    let names = store.names()?;
    edit(store, |known: &mut Corrections| -> Result<usize, Invalid> {
        let count = more.len();
        for correction in more {
            names.check(&correction)?;
            known.add(correction)?;
        }
        Ok(count)
    })
}

/// Changes a value that the store keeps whole.
fn edit<T: State, E: Into<Error>>(
    store: &Store,
    change: impl FnOnce(&mut T) -> Result<usize, E>,
) -> Result<usize> {
    let mut value = store.get()?;
    let changed = change(&mut value).map_err(Into::into)?;
    store.put(&value)?;
    Ok(changed)
}

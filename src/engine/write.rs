//! The kinds of write, and what each does to the log.

use relflow_core::settings::Profile;
use relflow_core::time::Time;
use relflow_text::{Correction, Matcher, OverruledCorrections, Watchlist};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Invalid, Result};
use crate::records::{
    Batch, Dating, Finder, FoundSpans, Label, LabelSet, Pair, Rejected, RelationChange,
    RetiredRelations, Ruling, Settings,
};
use crate::store::{Appended, Change, Encoder, Store};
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
    /// Gives or takes back verdicts on facts.
    Rule(Ruling),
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
    /// Erases the verdicts on facts whose names only a forgotten document had.
    ForgetVerdicts(Vec<Label>),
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

    /// Makes the changes to the log, within a transaction, and gives a receipt without its epoch.
    /// The editions that come or go are added to `changes`.
    pub(super) fn apply(
        self,
        store: &Store,
        spans: &[FoundSpans],
        position: &mut Position,
        changes: &mut Vec<Change>,
    ) -> Result<Receipt> {
        let changed = match self {
            Self::Documents(batch) => return append(store, batch, spans, position, changes),
            Self::Correct(more) => return correct(store, more),
            Self::Teach(more) => return teach(store, |known, names| known.add(more, names)),
            Self::TeachBeside(more) => {
                return teach(store, |known, names| known.add_beside(more, names));
            }
            Self::TeachAsAgent(labels) => {
                return teach(store, |known, names| known.add_from_agent(labels, names));
            }
            Self::Relabel { pair, before, after } => {
                let replaced = before.iter().filter(|label| !after.contains(label)).count();
                let names = store.names()?;
                let changed = store
                    .edit(|known: &mut LabelSet| known.replace(&pair, &before, after, &names))?;
                return Ok(Receipt { changed, replaced, ..Receipt::default() });
            }
            Self::Rule(ruling) => store.edit(|known: &mut LabelSet| {
                let count = ruling.facts.len();
                known.rule(ruling);
                Ok(count)
            }),
            Self::Expire(cutoff) => store.expire(cutoff, position, changes),
            Self::Forget(id) => store.erase(&id, position, changes),
            Self::ForgetVerdicts(gone) => store.erase_verdicts(&gone),
            Self::Encoder(encoder) => {
                if store.get::<Settings>()?.counting.profile == Profile::Paper {
                    return Err(Invalid::EncoderWithPaperProfile.into());
                }
                store.put(&encoder).map(|()| 1)
            }
            Self::Finder(finder) => store.put(&finder).map(|()| 1),
            Self::Uncorrect(less) => {
                store.edit_both(|known, overruled: &mut OverruledCorrections| {
                    let undone =
                        less.iter().try_for_each(|correction| overruled.undo(known, correction));
                    Ok(undone.map(|()| less.len()).map_err(Invalid::BadCorrection)?)
                })
            }
            Self::Relations(relations, change) => {
                store.edit_both(|known, retired: &mut RetiredRelations| {
                    relations
                        .iter()
                        .map(|relation| retired.change(known, relation, change.clone()))
                        .sum()
                })
            }
            Self::Unteach(less) => {
                let names = store.names()?;
                store.edit(|known: &mut LabelSet| {
                    Ok(known.remove(&less, &names).map_err(Invalid::BadLabel)?)
                })
            }
            Self::Unalias(name, alias) => watch(store, |known| known.remove_alias(&name, &alias)),
            Self::Watch(more) => watch(store, |known| known.add(more)),
            Self::Unwatch(less) => watch(store, |known| known.remove(&less)),
        };
        Ok(Receipt { changed: changed?, ..Receipt::default() })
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

    let Finder(model) = store.get()?;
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
    Ok(receipt)
}

/// Adds corrections, unless the watchlist contradicts one.
fn correct(store: &Store, more: Vec<Correction>) -> Result<Receipt> {
    let names = store.names()?;
    store.edit_both(|known, overruled: &mut OverruledCorrections| {
        let mut receipt = Receipt { changed: more.len(), ..Receipt::default() };
        for correction in more {
            names.check(&correction).map_err(Invalid::BadCorrection)?;
            receipt.replaced +=
                overruled.make(known, correction).map_err(Invalid::BadCorrection)?;
        }
        Ok(receipt)
    })
}

/// Has `add` add lessons, and counts the labels and verdicts that give way to them.
fn teach(
    store: &Store,
    add: impl FnOnce(&mut LabelSet, &Matcher) -> Result<usize, String>,
) -> Result<Receipt> {
    let names = store.names()?;
    store.edit(|known: &mut LabelSet| {
        let before = known.clone();
        let changed = add(known, &names).map_err(Invalid::BadLabel)?;
        let gone = before.labels.iter().filter(|label| known.labels.binary_search(label).is_err());
        let replaced = gone.count() + before.verdicts().count() - known.verdicts().count();
        Ok(Receipt { changed, replaced, ..Receipt::default() })
    })
}

fn watch(
    store: &Store,
    change: impl FnOnce(&mut Watchlist) -> Result<usize, String>,
) -> Result<usize> {
    store.edit(|known| Ok(change(known).map_err(Invalid::BadName)?))
}

//! Commits writes to the log, then tells the leader what follows from them.

use std::sync::Arc;

use crossbeam_channel::Sender;
use serde::{Deserialize, Serialize};

use super::dataflow::Reading;
use super::leader::Command;
use crate::document::Batch;
use crate::label::Lessons;
use crate::settings::{Profile, Settings};
use crate::store::{Change, Encoder, Rejected, Store};
use crate::text::Matcher;
use crate::view::Position;
use crate::{Document, Error, Result, Time, Watchlist};

/// Editions read back from the log go to the leader this many at a time.
const CHUNK: usize = 2048;

/// A change to a store. Each is stored whole or not at all.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Write {
    /// Adds, edits and deletes documents, adds clicks, and keeps the records that could not be read.
    Documents(Batch),
    /// Adds labels and judgements, in place of earlier ones on the same pairs and period.
    Teach(Lessons),
    /// Removes labels and judgements. A label with an empty relation stands for all of its pair's.
    Unteach(Lessons),
    /// Adds to the watchlist.
    Watch(Watchlist),
    /// Removes from the watchlist.
    Unwatch(Watchlist),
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
}

/// Proof that a write is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Receipt {
    /// The first epoch that includes it.
    pub epoch: u64,
    /// How many document versions, labels or watched names it stored or removed.
    pub changed: usize,
}

/// The one connection that writes.
pub struct Writer {
    pub store: Store,
    /// Closed once the leader can no longer be kept in step with the log.
    pub leader: Option<Arc<Sender<Command>>>,
    watched: Watchlist,
    position: Position,
}

impl Writer {
    /// Tells `leader`, which has reached `position`, everything that was logged after it.
    pub fn resume(store: Store, leader: Arc<Sender<Command>>, position: Position) -> Result<Self> {
        let writer =
            Self { watched: store.watched()?, position: store.get()?, store, leader: Some(leader) };
        writer.tell(Command::Begin)?;
        writer.tell(Command::Teach(writer.store.get::<Lessons>()?.into()))?;
        writer
            .stream(|give| writer.store.replay(position.version, |change| give(current(change))))?;
        writer.tell_clicks(position.clicks)?;
        writer.tell(Command::Reached(writer.position))?;
        writer.tell(Command::End)?;
        Ok(writer)
    }

    /// Sends a command, waiting while the leader's queue is full.
    pub fn tell(&self, command: Command) -> Result<()> {
        self.leader.as_ref().and_then(|leader| leader.send(command).ok()).ok_or(Error::Stopped)
    }

    fn tell_clicks(&self, after: i64) -> Result<()> {
        self.store.clicks_after(after, |clicks| self.tell(Command::Click(clicks)))
    }

    fn stream(
        &self,
        read: impl FnOnce(&mut dyn FnMut(Reading) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let mut chunk = Vec::new();
        read(&mut |reading| {
            chunk.push(reading);
            if chunk.len() < CHUNK {
                Ok(())
            } else {
                self.tell(Command::Read(std::mem::take(&mut chunk)))
            }
        })?;
        self.tell(Command::Read(chunk))
    }

    /// Stores `write`.
    pub fn write(&mut self, write: Write) -> Result<Receipt> {
        self.leader.as_ref().ok_or(Error::Stopped)?;
        let is_on_documents =
            matches!(write, Write::Documents(_) | Write::Forget(_) | Write::Expire(_));
        let mut changes = Vec::new();
        let (changed, position) =
            self.store.commit(|position| apply(&self.store, write, position, &mut changes))?;
        if position != self.position {
            let clicks = std::mem::replace(&mut self.position, position).clicks;
            self.announce(changes, clicks, is_on_documents).inspect_err(|_| self.leader = None)?;
        }
        Ok(Receipt { epoch: position.epoch, changed })
    }

    fn announce(&mut self, changes: Vec<Change>, clicks: i64, is_on_documents: bool) -> Result<()> {
        self.tell(Command::Begin)?;
        if is_on_documents {
            self.tell(Command::Read(changes.into_iter().map(current).collect()))?;
            self.tell_clicks(clicks)?;
        } else {
            self.tell(Command::Teach(self.store.get::<Lessons>()?.into()))?;
            self.rewatch()?;
        }
        self.tell(Command::Reached(self.position))?;
        self.tell(Command::End)
    }

    /// If what is watched has changed, has the documents that it could affect read again.
    fn rewatch(&mut self) -> Result<()> {
        let watched = self.store.watched()?;
        if watched == self.watched {
            return Ok(());
        }
        let affected = Matcher::new(self.watched.difference(&watched));
        // A given pair depends on aliases alone.
        let aliases_differ = watched.entities != self.watched.entities;
        let is_affected = |document: &Document| {
            let names = |text: &str| affected.spellings_in(text).next().is_some();
            match document.a.iter().zip(&document.b).next() {
                Some((a, b)) => aliases_differ && (names(a) || names(b) || names(&document.body())),
                None => affected.watchlist().discover || names(&document.body()),
            }
        };
        self.tell(Command::Watch(Arc::new(Matcher::new(watched.clone()))))?;
        self.watched = watched;
        self.stream(|give| {
            self.store.editions(is_affected, |edition| {
                give(Reading { edition: edition.clone(), sign: -1, outdated: true })?;
                give(current((edition, 1)))
            })
        })
    }
}

fn current((edition, sign): Change) -> Reading {
    Reading { edition, sign, outdated: false }
}

/// Makes the write's changes to the log, and counts them.
fn apply(
    store: &Store,
    write: Write,
    position: &mut Position,
    changes: &mut Vec<Change>,
) -> Result<usize> {
    match write {
        Write::Expire(cutoff) => store.expire(cutoff, position, changes),
        Write::Documents(Batch { documents, clicks, rejected, dating, cursors }) => {
            cursors.iter().try_for_each(|(key, value)| store.set_cursor(key, value.as_deref()))?;
            store.reject(&rejected)?;
            store.append_clicks(&clicks, position)?;
            documents.into_iter().zip(1..).try_fold(
                clicks.len(),
                |stored, (document, number): (_, usize)| {
                    let checked = document
                        .checked()
                        .map_err(|cause| Error::Invalid(format!("document {number}: {cause}")))?;
                    Ok(stored + usize::from(store.append(checked, dating, position, changes)?))
                },
            )
        }
        Write::Forget(id) => {
            match store.erase(&crate::document::tidy(id.clone()), position, changes)? {
                0 => Err(Error::NotFound(format!(
                    "there is no document {id:?}; `export documents` shows the ids"
                ))),
                erased => Ok(erased),
            }
        }
        Write::Encoder(encoder) => match store.get::<Settings>()?.counting.profile {
            Profile::Paper => Err(Error::Invalid("the paper profile takes no encoder".into())),
            Profile::Default => store.put(&encoder).map(|()| 1),
        },
        Write::Teach(more) => {
            let aliases = Matcher::new(store.get()?);
            edit(store, |lessons: &mut Lessons| lessons.add(more, &aliases))
        }
        Write::Unteach(less) => {
            let aliases = Matcher::new(store.get()?);
            edit(store, |lessons: &mut Lessons| lessons.remove(&less, &aliases))
        }
        Write::Watch(more) => edit(store, |watchlist: &mut Watchlist| watchlist.add(more)),
        Write::Unwatch(less) => edit(store, |watchlist: &mut Watchlist| watchlist.remove(&less)),
    }
}

fn edit<T: crate::store::State>(
    store: &Store,
    change: impl FnOnce(&mut T) -> Result<usize, String>,
) -> Result<usize> {
    let mut value = store.get()?;
    let changed = change(&mut value).map_err(Error::Invalid)?;
    store.put(&value)?;
    Ok(changed)
}

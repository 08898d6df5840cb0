//! Commits writes to the log, then tells the leader what follows from them.
//!
//! Invariant: the leader hears of every committed write, whole and in order. If telling it fails
//! half way, the writer takes no more writes, and the next to open the store replays the log.

use std::sync::Arc;

use crossbeam_channel::Sender;
use relflow_text::{Matcher, Watchlist};
use tracing::debug;

use super::command::Command;
use super::dataflow::EditionChange;
use super::write::{Receipt, Write};
use crate::error::{Error, Result};
use crate::records::{Document, LabelSet};
use crate::store::{Change, Store};
use crate::view::Position;

/// Editions read back from the log go to the leader this many at a time.
const CHUNK: usize = 2048;

/// The one connection that writes.
pub struct Writer {
    pub store: Store,
    leader: Option<Arc<Sender<Command>>>,
    /// What the leader was last told to watch.
    watched: Watchlist,
    /// How far the leader has been told.
    position: Position,
}

impl Writer {
    /// Tells `leader`, which has reached `saved`, everything that was logged after it.
    pub fn resume(store: Store, leader: Arc<Sender<Command>>, saved: Position) -> Result<Self> {
        let writer =
            Self { watched: store.watched()?, position: store.get()?, store, leader: Some(leader) };
        debug!(versions = writer.position.version - saved.version, "replaying the log");
        writer.tell(Command::Begin)?;
        writer.tell_labels()?;
        writer.tell_editions(|give| {
            writer
                .store
                .replay(saved.version, |(edition, sign)| give(EditionChange::again(edition, sign)))
        })?;
        writer.tell_clicks(saved.clicks)?;
        writer.tell_end()?;
        Ok(writer)
    }

    /// Stores `write`.
    pub fn write(&mut self, write: Write) -> Result<Receipt> {
        if self.leader.is_none() {
            return Err(Error::Stopped);
        }
        let is_on_documents = write.is_on_documents();
        let mut changes = Vec::new();
        let (changed, position) =
            self.store.commit(|position| write.apply(&self.store, position, &mut changes))?;

        // A write that changed nothing makes no epoch.
        if position != self.position {
            let before = std::mem::replace(&mut self.position, position);
            let told = if is_on_documents {
                self.announce_documents(changes, before)
            } else {
                self.announce_teaching()
            };
            told.inspect_err(|_| self.disconnect())?;
        }
        Ok(Receipt { epoch: position.epoch, changed })
    }

    /// Sends a command, waiting while the leader's queue is full.
    pub fn tell(&self, command: Command) -> Result<()> {
        let leader = self.leader.as_ref().ok_or(Error::Stopped)?;
        leader.send(command).map_err(|_| Error::Stopped)
    }

    /// Lets go of the leader, which ends once it has done what it was told.
    pub fn disconnect(&mut self) {
        self.leader = None;
    }

    fn announce_documents(&self, changes: Vec<Change>, before: Position) -> Result<()> {
        let change = |(edition, sign): Change| match edition.version > before.version {
            true => EditionChange::new(edition, sign),
            false => EditionChange::again(edition, sign),
        };
        self.tell(Command::Begin)?;
        self.tell(Command::Read(changes.into_iter().map(change).collect()))?;
        self.tell_clicks(before.clicks)?;
        self.tell_end()
    }

    fn announce_teaching(&mut self) -> Result<()> {
        self.tell(Command::Begin)?;
        self.tell_labels()?;
        self.rewatch()?;
        self.tell_end()
    }

    /// If what is watched has changed, has the documents that it could affect read again. Finding
    /// them reads the whole log.
    fn rewatch(&mut self) -> Result<()> {
        let watched = self.store.watched()?;
        if watched == self.watched {
            return Ok(());
        }
        let affected = Matcher::new(self.watched.difference(&watched));
        let names_affected = |text: &str| affected.spellings_in(text).next().is_some();
        let aliases_differ = watched.entities != self.watched.entities;
        let is_affected = |document: &Document| match (&document.a, &document.b) {
            // A given pair depends on aliases alone.
            (Some(a), Some(b)) => {
                aliases_differ
                    && (names_affected(a) || names_affected(b) || names_affected(&document.body()))
            }
            _ => affected.watchlist().discover || names_affected(&document.body()),
        };

        self.tell(Command::Watch(Arc::new(Matcher::new(watched.clone()))))?;
        self.watched = watched;
        self.tell_editions(|give| {
            self.store.editions(is_affected, |edition| {
                give(EditionChange::outdated(edition.clone()))?;
                give(EditionChange::again(edition, 1))
            })
        })
    }

    fn tell_labels(&self) -> Result<()> {
        self.tell(Command::Teach(self.store.get::<LabelSet>()?.into()))
    }

    fn tell_clicks(&self, after: i64) -> Result<()> {
        self.store.clicks_after(after, |clicks| self.tell(Command::Click(clicks)))
    }

    /// Tells what `read` gives, a chunk at a time, so that a long log is never in memory whole.
    fn tell_editions(
        &self,
        read: impl FnOnce(&mut dyn FnMut(EditionChange) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let mut chunk = Vec::new();
        read(&mut |change| {
            chunk.push(change);
            if chunk.len() < CHUNK {
                Ok(())
            } else {
                self.tell(Command::Read(std::mem::take(&mut chunk)))
            }
        })?;
        self.tell(Command::Read(chunk))
    }

    fn tell_end(&self) -> Result<()> {
        self.tell(Command::Reached(self.position))?;
        self.tell(Command::End)
    }
}

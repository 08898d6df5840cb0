//! Commits writes to the log, then tells the leader what follows from them.
//!
//! Invariant: the leader hears of every committed write, whole and in order. If telling it fails
//! half way, the writer takes no more writes, and the next to open the store replays the log.

use std::sync::Arc;

use crossbeam_channel::{Sender, bounded};
use tracing::debug;

use super::command::LeaderCommand;
use super::dataflow::EditionChange;
use super::published::Published;
use super::scope::Rescan;
use super::transaction::{Receipt, Transaction};
use crate::error::{Error, Result};
use crate::records::{Edition, FoundSpans, LabelSet, NameRules};
use crate::store::{Change, Store};
use crate::view::{Position, versions_with};

/// Editions read back from the log go to the leader this many at a time.
const CHUNK: usize = 2048;

/// The one connection that writes.
pub struct Writer {
    pub store: Store,
    leader: Option<Arc<Sender<LeaderCommand>>>,
    published: Arc<Published>,
    /// The rules that the leader was last told.
    rules: Arc<NameRules>,
    /// How far the leader has been told.
    position: Position,
}

impl Writer {
    /// A writer that has no leader yet.
    pub fn new(store: Store, published: Arc<Published>) -> Result<Self> {
        Ok(Self {
            rules: store.rules()?.into(),
            position: store.get()?,
            store,
            leader: None,
            published,
        })
    }

    /// Tells `leader`, which has reached `saved`, everything that was logged after it.
    pub fn connect(
        &mut self,
        leader: Arc<Sender<LeaderCommand>>,
        published: Arc<Published>,
        saved: Position,
    ) -> Result<()> {
        self.leader = Some(leader);
        self.published = published;
        self.rules = self.store.rules()?.into();
        debug!(versions = self.position.version - saved.version, "replaying the log");
        self.tell(LeaderCommand::Begin)?;
        self.tell(LeaderCommand::Teach(self.store.get::<LabelSet>()?.into()))?;
        self.tell_editions(|give| {
            self.store.replay(saved.version, |(edition, sign)| {
                give(EditionChange::replayed(self.with_spans(edition)?, sign))
            })
        })?;
        self.tell_clicks(saved.clicks)?;
        self.tell_end()
    }

    /// Stores `write`, with the name model's `spans` for each of its documents.
    pub fn write(&mut self, write: Transaction<'_>, spans: &[FoundSpans]) -> Result<Receipt> {
        if self.leader.is_none() {
            return Err(Error::Stopped);
        }
        let is_on_documents = write.is_on_documents();
        let mut changes = Vec::new();
        let outcome =
            self.store.commit(|position| write.apply(&self.store, spans, position, &mut changes));
        self.published.note_write(&outcome);
        let (receipt, position) = outcome?;

        // A write that changed nothing makes no epoch.
        if position != self.position {
            let before = std::mem::replace(&mut self.position, position);
            let told = if is_on_documents {
                self.announce_documents(changes, before)
            } else {
                self.announce_teaching()
            };
            told.inspect_err(|error| {
                self.published.note_refusal(error);
                self.disconnect();
            })?;
        }
        Ok(Receipt { epoch: position.epoch, ..receipt })
    }

    /// Sends a command, waiting while the leader's queue is full.
    pub fn tell(&self, command: LeaderCommand) -> Result<()> {
        let leader = self.leader.as_ref().ok_or(Error::Stopped)?;
        if let LeaderCommand::Read(changes) = &command {
            self.published.progress.give(changes.iter().map(|change| change.edition.size()).sum());
        }
        leader.send(command).map_err(|_| Error::Stopped)
    }

    /// Lets go of the leader, which ends once it has done what it was told.
    pub fn disconnect(&mut self) {
        self.leader = None;
    }

    fn announce_documents(&self, changes: Vec<Change>, before: Position) -> Result<()> {
        let mut editions = Vec::with_capacity(changes.len());
        for (edition, sign) in changes {
            editions.push(EditionChange::new(self.with_spans(edition)?, sign));
        }
        self.tell(LeaderCommand::Begin)?;
        self.tell(LeaderCommand::Read(editions))?;
        self.tell_clicks(before.clicks)?;
        self.tell_end()
    }

    fn announce_teaching(&mut self) -> Result<()> {
        let lessons = self.store.get()?;
        let rules = self.store.rules_under(&lessons)?;
        self.tell(LeaderCommand::Begin)?;
        self.tell(LeaderCommand::Teach(lessons.into()))?;
        self.reread(rules.into())?;
        self.tell_end()
    }

    /// If the `rules` for names have changed, has the documents that they could affect read again.
    fn reread(&mut self, rules: Arc<NameRules>) -> Result<()> {
        if rules == self.rules {
            return Ok(());
        }
        let old = std::mem::replace(&mut self.rules, rules.clone());
        let scope = Rescan::between(&old, &rules);
        let (listed, after) = self.candidates(&scope)?;
        self.tell(LeaderCommand::Watch(rules))?;
        self.tell_editions(|give| {
            let replace = |edition: Edition| {
                give(EditionChange::outdated(
                    self.store.with_spans(edition.clone(), &old.finder)?,
                ))?;
                give(EditionChange::new(self.with_spans(edition)?, 1))
            };
            self.store.editions(&listed, after, |document| scope.admits(document), replace)
        })
    }

    /// The versions that may be in `scope`: some that are listed, and all after a number.
    fn candidates(&self, scope: &Rescan) -> Result<(Vec<i64>, i64)> {
        match scope {
            Rescan::Texts(affected) if let Some(words) = affected.words() => {
                // Words do not depend on the rules, so any snapshot will do, and nobody waits.
                let snapshot = self.published.latest();
                let filed = snapshot.position.version;
                Ok((versions_with(&snapshot.view.words, words, filed), filed))
            }
            Rescan::Names(keys) => {
                let (reply, versions) = bounded(1);
                self.tell(LeaderCommand::Versions(keys.clone(), reply))?;
                Ok((versions.recv().map_err(|_| Error::Stopped)?, self.position.version))
            }
            Rescan::Texts(_) | Rescan::Everything => Ok((Vec::new(), 0)),
        }
    }

    fn with_spans(&self, edition: Edition) -> Result<Edition> {
        self.store.with_spans(edition, &self.rules.finder)
    }

    fn tell_clicks(&self, after: i64) -> Result<()> {
        self.store.clicks_after(after, |clicks| self.tell(LeaderCommand::Click(clicks)))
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
                self.tell(LeaderCommand::Read(std::mem::take(&mut chunk)))
            }
        })?;
        self.tell(LeaderCommand::Read(chunk))
    }

    fn tell_end(&self) -> Result<()> {
        self.tell(LeaderCommand::Reached(self.position))?;
        self.tell(LeaderCommand::End)
    }
}

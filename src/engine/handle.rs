//! The handle of a running engine: opening it, writing through it, asking it and closing it.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, SendTimeoutError, Sender, bounded};
use relflow_core::id::PairId;
use relflow_core::time::Time;
use relflow_text::Watchlist;

use super::command::Command;
use super::finding::{Finding, Progress};
use super::options::Options;
use super::peers::PeerListener;
use super::pipeline::{Pipeline, QUEUE};
use super::published::Published;
use super::refit::{Depth, Due};
use super::write::{Receipt, Write};
use super::writer::Writer;
use crate::error::{Error, Result};
use crate::models::EncoderModel;
use crate::platform::{Budget, locked};
use crate::query::Reader;
use crate::records::{Batch, Document, Judgement, Label, LabelSet};
use crate::store::{Lock, Store};

/// The most commands that one write of documents sends.
const COMMANDS_A_WRITE: usize = 8;

/// How often somebody who waits for the leader looks whether that still makes sense.
const GLANCE: Duration = Duration::from_millis(200);

/// What the facts were read with when their changes were last logged.
#[derive(PartialEq)]
pub(super) struct Followed {
    pub generation: u64,
    pub lessons: Arc<LabelSet>,
}

/// A running engine, which alone may write to its store.
///
/// Every write is on disk when its method returns. After a panic on one of its threads, every
/// method that needs that thread fails with [`Error::Crashed`].
pub struct Engine {
    pub(super) writer: Mutex<Writer>,
    pub(super) pipeline: Mutex<Pipeline>,
    /// The links whose new evidence alerts have yet to test; unknown until the first call.
    pub(super) unalerted: Mutex<Option<Vec<PairId>>>,
    pub(super) followed: Mutex<Option<Followed>>,
    /// The sentence encoder with its revision, once it has been needed.
    pub(super) encoder: Mutex<Option<(String, EncoderModel)>>,
    /// Held through each write, so that no document slips past a change of name model.
    finding: Mutex<Finding>,
    /// Held by `forget`, and by whoever may write a snapshot's words to the log.
    pub(super) quoting: Mutex<()>,
    pub(super) published: Arc<Published>,
    /// The connection that readers share.
    pub(super) log: Arc<Mutex<Store>>,
    pub(super) options: Options,
    /// This process's share of the memory.
    pub budget: Budget,
    _lock: Lock,
}

impl Engine {
    /// Opens the store in `folder`, making it if there is none, and catches up with its log.
    pub fn open(folder: impl AsRef<Path>, options: Options) -> Result<Self> {
        // A wrong setting or a busy port is found before a store is made.
        options.settings(None)?;
        let lock = Lock::take(folder.as_ref())?;
        let listener = options.hosts.clone().map(PeerListener::open).transpose()?;
        let store = Store::for_writing(&lock)?;
        let settings = options.settings(store.find()?)?;
        let processes = options.hosts.as_ref().map_or(1, |hosts| hosts.addresses.len());
        let budget = settings.budget().for_each_of(processes);
        store.keep_within(budget)?;
        store.commit(|_| store.put(&settings))?;

        let published = Arc::new(Published::new(settings));
        let mut writer = Writer::new(store, published.clone())?;
        let pipeline = Pipeline::start(&mut writer, &options, budget, listener, &published)?;
        let engine = Self {
            writer: writer.into(),
            pipeline: pipeline.into(),
            unalerted: Mutex::default(),
            followed: Mutex::default(),
            encoder: Mutex::default(),
            finding: Mutex::default(),
            quoting: Mutex::default(),
            published,
            log: Arc::new(Mutex::new(Store::for_reading(lock.folder())?)),
            options,
            budget,
            _lock: lock,
        };
        engine.resume_forgetting()?;
        Ok(engine)
    }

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

    /// Reclusters and relearns, and returns when the result is in use.
    pub fn refit(&self) -> Result<()> {
        self.ask(|reply| Command::Refit(Depth::Whole, reply))
    }

    /// Waits for a refit, if the schedule calls for one now.
    pub fn refit_if_due(&self) -> Result<()> {
        let snapshot = self.ask(Command::Publish)?;
        let Some(depth) = Due::of(&snapshot, self.options.leader.background).and_then(Due::now)
        else {
            return Ok(());
        };
        self.ask(|reply| Command::Refit(depth, reply))
    }

    /// A reader of the state that includes every write so far. While a process is missing, that
    /// of the latest finished epoch, with a warning.
    pub fn reader(&self) -> Result<Reader> {
        match self.ask_while(Command::Publish, || self.available()) {
            Err(Error::Peers(_)) => Ok(self.latest()),
            snapshot => Ok(Reader::new(snapshot?, self.log.clone(), self.published.warning())),
        }
    }

    /// A reader of the latest finished epoch, at once. Recent writes may not show in it yet.
    pub fn latest(&self) -> Reader {
        Reader::new(self.published.latest(), self.log.clone(), self.published.warning())
    }

    /// Fails while a process is missing, and names it.
    pub fn available(&self) -> Result<()> {
        self.published.check_available()
    }

    /// Fails while it cannot take writes, or a process is missing. It never waits for a write.
    pub fn check_health(&self) -> Result<()> {
        self.available()?;
        // The disk may have room again, with nobody writing to find out.
        if self.published.refusal().is_some()
            && let Ok(writer) = self.writer.try_lock()
            && self.queue().is_some()
        {
            self.published.note_write(&writer.store.probe());
        }
        self.published.refusal().map_or(Ok(()), |cause| Err(Error::Source(cause)))
    }

    /// Brings the checkpoint up to date.
    pub fn save(&self) -> Result<()> {
        self.ask(Command::Save)??;
        locked(&self.writer).store.scrub().map(drop)
    }

    /// Saves the checkpoint and stops.
    pub fn close(self) -> Result<()> {
        self.save()
    }

    /// Saves, takes no more writes, and gives the last state. A failure to save loses nothing, so
    /// it is only the reader's warning.
    pub fn shut(&self) -> Result<Reader> {
        self.mend()?;
        let mut writer = locked(&self.writer);
        let (publish_reply, published) = bounded(1);
        let (save_reply, saved) = bounded(1);
        // If the leader is gone, the missing replies say so below.
        writer.tell(Command::Publish(publish_reply)).ok();
        writer.tell(Command::Save(save_reply)).ok();
        writer.disconnect();
        self.join_leader();

        let snapshot = published.try_recv().map_err(|_| self.published.why_gone())?;
        let saved = saved.try_recv().map_err(|_| self.published.why_gone())?;
        self.custody().check()?;
        let failure = saved.and(writer.store.scrub()).err();
        let warning = failure.map(|error| {
            format!("everything is stored, but the checkpoint was not saved: {error}")
        });
        Ok(Reader::new(snapshot, self.log.clone(), warning))
    }

    fn join_leader(&self) {
        let leader = locked(&self.pipeline).leader.take();
        if let Some(thread) = leader {
            thread.join().ok();
        }
    }

    /// The way to the leader, unless the writer has let go of it.
    fn queue(&self) -> Option<Arc<Sender<Command>>> {
        locked(&self.pipeline).commands.upgrade()
    }

    /// Sends the command that `command` makes, and waits for the leader's reply.
    pub(super) fn ask<R>(&self, command: impl Fn(Sender<R>) -> Command) -> Result<R> {
        self.ask_while(command, || Ok(()))
    }

    /// The same, for as long as `patience` holds. A reply from damaged tables is asked for again.
    fn ask_while<R>(
        &self,
        command: impl Fn(Sender<R>) -> Command,
        patience: impl Fn() -> Result<()>,
    ) -> Result<R> {
        self.mend()?;
        let custody = self.custody();
        let reply = self.ask_once(&command, &patience);
        if !custody.is_damaged() {
            return reply;
        }
        self.mend()?;
        self.ask_once(command, patience)
    }

    fn ask_once<R>(
        &self,
        command: impl Fn(Sender<R>) -> Command,
        patience: impl Fn() -> Result<()>,
    ) -> Result<R> {
        let (reply, answer) = bounded(1);
        let mut command = command(reply);
        let queue = self.queue().ok_or_else(|| self.published.why_gone())?;
        patience()?;
        while let Err(SendTimeoutError::Timeout(unsent)) = queue.send_timeout(command, GLANCE) {
            patience()?;
            command = unsent;
        }
        // Holding the queue would keep the leader from ending when the engine is shut.
        drop(queue);
        loop {
            match answer.recv_timeout(GLANCE) {
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Timeout) => patience()?,
                Err(RecvTimeoutError::Disconnected) => return Err(self.published.why_gone()),
            }
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        locked(&self.writer).disconnect();
        // The leader may be waiting for a process that never comes.
        if let Some(hosts) = &self.options.hosts {
            hosts.stop.raise();
        }
        self.join_leader();
    }
}

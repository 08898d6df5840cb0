//! The handle of a running engine: opening it, writing through it, asking it and closing it.

use std::path::Path;
use std::sync::{Arc, Mutex, Weak};
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, SendTimeoutError, Sender, bounded};
use relflow_core::id::PairId;
use relflow_core::settings::Counting;
use relflow_core::table::Shelf;
use relflow_core::time::Time;
use relflow_text::Watchlist;
use tracing::debug;

use super::command::Command;
use super::finding::{Finding, Progress};
use super::leader::Leader;
use super::options::Options;
use super::peers::{Hosts, PeerListener};
use super::published::Published;
use super::refit::{Depth, Due};
use super::saver::Saver;
use super::workers::{PeerGroup, Workers};
use super::write::{Receipt, Write};
use super::writer::Writer;
use crate::error::{Error, Result};
use crate::models::EncoderModel;
use crate::platform::{Budget, locked, priority};
use crate::query::Reader;
use crate::records::{Batch, Document, Judgement, Label, LabelSet};
use crate::store::{Checkpoint, FileShelf, Lock, ResumeState, Store};
use crate::view::Snapshot;

/// How many commands may wait for the leader before writers wait too.
const QUEUE: usize = 32;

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
    /// The writer's way to the leader, for questions that should not wait for a write to be stored.
    /// It is weak because the leader ends when the writer lets go of it.
    commands: Weak<Sender<Command>>,
    /// The links whose new evidence alerts have yet to test; unknown until the first call.
    pub(super) unalerted: Mutex<Option<Vec<PairId>>>,
    pub(super) followed: Mutex<Option<Followed>>,
    /// The sentence encoder, once it has been needed.
    pub(super) encoder: Mutex<Option<EncoderModel>>,
    /// Held through each write, so that no document slips past a change of name model.
    finding: Mutex<Finding>,
    /// Held by `forget`, and by whoever may write a snapshot's words to the log.
    pub(super) quoting: Mutex<()>,
    published: Arc<Published>,
    /// The connection that readers share.
    pub(super) log: Arc<Mutex<Store>>,
    leader: Mutex<Option<JoinHandle<()>>>,
    /// Whether it publishes, refits and saves unasked.
    is_lasting: bool,
    hosts: Option<Hosts>,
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

        let checkpoint = Checkpoint::of(&store)?;
        let saved = checkpoint.resume(&store)?;
        let saver = Saver::new(checkpoint, saved.as_ref().map(|(snapshot, _)| snapshot));
        let (snapshot, resume_state) = match saved {
            Some((snapshot, resume_state)) => (Snapshot { settings, ..snapshot }, resume_state),
            None => (Snapshot::empty(settings, store.rules()?), ResumeState::default()),
        };
        let position = snapshot.position;
        debug!(epoch = position.epoch, "starting from the checkpoint");

        let published = Arc::new(Published::new(snapshot.clone()));
        let shelf = FileShelf::shared(Some(lock.folder()), budget);
        let workers =
            start_workers(&options, settings.counting, budget, listener, &published, shelf)?;
        let is_lasting = options.leader.background;
        let (commands, inbox) = bounded(QUEUE);
        let leader = Leader::spawn(
            workers,
            snapshot,
            resume_state,
            saver,
            published.clone(),
            options.leader,
            inbox,
        );
        let commands = Arc::new(commands);
        Ok(Self {
            commands: Arc::downgrade(&commands),
            writer: Writer::resume(store, commands, published.clone(), position)?.into(),
            unalerted: Mutex::default(),
            followed: Mutex::default(),
            encoder: Mutex::default(),
            finding: Mutex::default(),
            quoting: Mutex::default(),
            published,
            log: Arc::new(Mutex::new(Store::for_reading(lock.folder())?)),
            leader: Some(leader).into(),
            is_lasting,
            hosts: options.hosts,
            budget,
            _lock: lock,
        })
    }

    /// Stores `write`, waiting if the leader is behind.
    pub fn write(&self, write: Write) -> Result<Receipt> {
        self.write_showing(write, &mut |_, _| ())
    }

    /// As [`write`](Self::write), and tells `progress` how far the name model has got.
    pub fn write_showing(&self, write: Write, progress: Progress<'_>) -> Result<Receipt> {
        self.check_alive()?;
        if matches!(write, Write::Forget(_)) {
            return self.leave_no_trace(|| locked(&self.writer).write(write, &[]));
        }
        let mut finding = locked(&self.finding);
        let spans = finding.prepare(&self.writer, &write, progress)?;
        locked(&self.writer).write(write, &spans)
    }

    /// As [`write`](Self::write), but refuses rather than wait for a missing process.
    pub fn offer(&self, write: Write) -> Result<Receipt> {
        let has_room =
            self.commands.upgrade().is_some_and(|queue| queue.len() < QUEUE - COMMANDS_A_WRITE);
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
        let Some(depth) = Due::of(&snapshot, self.is_lasting).and_then(Due::now) else {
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
            && self.commands.strong_count() > 0
        {
            self.published.note_write(&writer.store.probe());
        }
        self.published.refusal().map_or(Ok(()), |cause| Err(Error::Source(cause)))
    }

    /// Fails once one of the engine's threads has panicked.
    pub fn check_alive(&self) -> Result<()> {
        self.published.check_alive()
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
        let failure = saved.and(writer.store.scrub()).err();
        let warning = failure.map(|error| {
            format!("everything is stored, but the checkpoint was not saved: {error}")
        });
        Ok(Reader::new(snapshot, self.log.clone(), warning))
    }

    fn join_leader(&self) {
        if let Some(thread) = locked(&self.leader).take() {
            thread.join().ok();
        }
    }

    /// Sends the command that `command` makes, and waits for the leader's reply.
    pub(super) fn ask<R>(&self, command: impl FnOnce(Sender<R>) -> Command) -> Result<R> {
        self.ask_while(command, || Ok(()))
    }

    /// The same, for as long as `patience` holds.
    fn ask_while<R>(
        &self,
        command: impl FnOnce(Sender<R>) -> Command,
        patience: impl Fn() -> Result<()>,
    ) -> Result<R> {
        let (reply, answer) = bounded(1);
        let mut command = command(reply);
        let queue = self.commands.upgrade().ok_or_else(|| self.published.why_gone())?;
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
        if let Some(hosts) = &self.hosts {
            hosts.stop.raise();
        }
        self.join_leader();
    }
}

fn start_workers(
    options: &Options,
    counting: Counting,
    budget: Budget,
    listener: Option<PeerListener>,
    published: &Arc<Published>,
    shelf: Arc<dyn Shelf>,
) -> Result<Workers> {
    let threads = options.threads();
    match listener {
        Some(listener) => {
            let published = published.clone();
            Ok(Workers::of(PeerGroup { listener, threads, counting, budget, published }, shelf))
        }
        // Queries share these cores, and a person is waiting for them.
        None if options.leader.background => {
            priority::giving_way(|| Workers::start(threads, counting, shelf))
        }
        None => Workers::start(threads, counting, shelf),
    }
}

//! The engine: the one writer of a store, and the threads that keep its answers current.
//!
//! ```text
//! caller ── writer ──► log
//!              └─► leader ◄─► timely workers
//!                    ├─► refit, checkpoint
//!                    └─► board ─► readers
//! ```

mod alerts;
mod board;
mod crew;
mod dataflow;
mod encoding;
mod leader;
mod load;
mod options;
mod peers;
mod refit;
mod saver;
pub mod stages;
#[cfg(test)]
mod tests;
mod tracker;
mod vital;
mod workers;
mod writer;

pub use board::locked;
pub use crew::serve as serve_leader;
pub use options::{MOST_WORKERS, Options};
pub use peers::Hosts;
pub use vital::spawn;
pub use writer::{Receipt, Write};

use std::path::Path;
use std::sync::{Arc, Mutex, Weak};
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, SendTimeoutError, Sender, bounded};

use self::board::Board;
use self::leader::{Command, Leader};
use self::peers::Post;
use self::saver::Saver;
use self::tracker::Tracker;
use self::workers::{Cluster, Workers};
use self::writer::Writer;
use crate::document::Batch;
use crate::label::{Judgement, Label, Lessons};
use crate::store::{Checkpoint, Lock, Store};
use crate::text::Matcher;
use crate::view::Snapshot;
use crate::{Document, Error, Reader, Result, Time, Watchlist, parallel};

/// How many commands may wait for the leader before writers wait too.
const QUEUE: usize = 32;

/// How often somebody who waits for the leader looks whether that still makes sense.
const GLANCE: Duration = Duration::from_millis(200);

/// A running engine, which alone may write to its store.
///
/// Every write is on disk when its method returns. Share an engine between threads by reference.
/// A panic on one of the engine's own threads ends the process.
pub struct Engine {
    writer: Mutex<Writer>,
    /// The writer's way to the leader, for questions that should not wait for a write to be stored.
    commands: Weak<Sender<Command>>,
    lookout: Mutex<alerts::Lookout>,
    encoder: Mutex<Option<crate::encoder::Model>>,
    board: Arc<Board>,
    log: Arc<Mutex<Store>>,
    leader: Mutex<Option<JoinHandle<()>>>,
    hosts: Option<Hosts>,
    _lock: Lock,
}

impl Engine {
    /// Opens the store in `folder`, making it if there is none, and catches up with its log.
    pub fn open(folder: impl AsRef<Path>, options: Options) -> Result<Self> {
        options.settings(None)?;
        let lock = Lock::take(folder.as_ref())?;
        let post = options.hosts.clone().map(Post::open).transpose()?;
        let store = Store::for_writing(&lock)?;
        let settings = options.settings(store.find()?)?;
        store.commit(|_| store.put(&settings))?;

        let checkpoint = Checkpoint::of(&store)?;
        let saved = checkpoint.resume(&store)?;
        let saver = Saver::new(checkpoint, saved.as_ref().map(|(saved, _)| saved));
        let (snapshot, reserve) = match saved {
            Some((snapshot, reserve)) => (Snapshot { settings, ..snapshot }, reserve),
            None => (
                Snapshot::empty(settings, Matcher::new(store.watched()?).into()),
                Default::default(),
            ),
        };
        let (position, board) = (snapshot.position, Arc::new(Board::new(snapshot.clone())));
        let (threads, counting) = (options.workers.clamp(1, MOST_WORKERS), settings.counting);
        let workers = match post {
            Some(post) => Workers::of(Cluster { post, threads, counting, board: board.clone() }),
            None if options.habits.background => {
                parallel::giving_way(|| Workers::start(threads, counting))?
            }
            None => Workers::start(threads, counting)?,
        };
        let ((commands, inbox), shared, habits) = (bounded(QUEUE), board.clone(), options.habits);
        let leader = vital::spawn("leader", move || {
            habits.background.then(|| parallel::give_way(parallel::Work::Stream));
            match Tracker::new(workers, snapshot, reserve, habits.background) {
                Ok(tracker) => Leader::new(tracker, shared, saver, habits).run(&inbox),
                Err(error) => shared.note_end(&error),
            }
            // If the leader has given up, dropping what is asked of it tells those who wait.
            inbox.iter().for_each(drop);
        });
        let log = Arc::new(Mutex::new(Store::for_reading(lock.folder())?));
        let commands = Arc::new(commands);
        let writer = Writer::resume(store, commands.clone(), position)?;
        Ok(Self {
            writer: writer.into(),
            commands: Arc::downgrade(&commands),
            lookout: Mutex::default(),
            encoder: Mutex::default(),
            board,
            log,
            leader: Some(leader).into(),
            hosts: options.hosts,
            _lock: lock,
        })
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
        self.write(Write::Teach(Lessons {
            labels: labels.into_iter().collect(),
            judgements: Vec::new(),
        }))
    }

    /// Adds judgements, in place of earlier ones on the same two pairs.
    pub fn judge(&self, judgements: impl IntoIterator<Item = Judgement>) -> Result<Receipt> {
        self.write(Write::Teach(Lessons {
            labels: Vec::new(),
            judgements: judgements.into_iter().collect(),
        }))
    }

    /// Removes every label of `a : b`.
    pub fn unlabel(&self, a: &str, b: &str) -> Result<Receipt> {
        self.write(Write::Unteach(Lessons {
            labels: vec![Label::new(a, b, "")],
            judgements: Vec::new(),
        }))
    }

    /// Adds to the watchlist, which applies to stored documents too.
    pub fn watch(&self, more: Watchlist) -> Result<Receipt> {
        self.write(Write::Watch(more))
    }

    /// Removes names, aliases or pairs from the watchlist.
    pub fn unwatch(&self, less: Watchlist) -> Result<Receipt> {
        self.write(Write::Unwatch(less))
    }

    /// Reclusters and relearns, and returns when the result is in use. Writes and queries from
    /// other threads go on meanwhile.
    pub fn refit(&self) -> Result<()> {
        self.ask(Command::Refit)
    }

    /// A reader of the state that includes every write so far.
    pub fn reader(&self) -> Result<Reader> {
        match self.ask_while(Command::Publish, || self.available()) {
            Err(Error::Cluster(_)) => Ok(self.latest()),
            snapshot => Ok(Reader::new(snapshot?, self.log.clone(), self.board.trouble())),
        }
    }

    /// Fails, naming it, while a process of the cluster is missing.
    pub(crate) fn available(&self) -> Result<()> {
        self.board.stall().map_or(Ok(()), |stall| Err(Error::Cluster(stall)))
    }

    /// As [`write`](Self::write), but refuses rather than wait for a missing process.
    pub(crate) fn offer(&self, write: Write) -> Result<Receipt> {
        let has_room = self.commands.upgrade().is_some_and(|queue| queue.len() < QUEUE - 8);
        if !has_room || matches!(write, Write::Forget(_)) {
            self.available()?;
        }
        self.write(write)
    }

    /// Saves the checkpoint and stops. Dropping an engine loses nothing either, but the next to
    /// open the store then has to catch up.
    pub fn close(self) -> Result<()> {
        self.save()
    }

    /// Erases the history that the `retention` setting no longer covers. Call it now and then.
    pub fn expire(&self) -> Result<()> {
        let Some(retention) = self.board.latest().settings.retention else { return Ok(()) };
        let age = i64::try_from(retention.0.as_micros()).unwrap_or(i64::MAX).min(Time::now().0);
        self.write(Write::Expire(Time(Time::now().0 - age))).map(drop)
    }

    /// Brings the checkpoint up to date, and leaves no erased text in any file.
    pub(crate) fn save(&self) -> Result<()> {
        self.ask(Command::Save)??;
        locked(&self.writer).store.scrub()
    }

    /// Saves, takes no more writes, and gives the last state. A failure to save loses nothing, so
    /// it is only the reader's warning.
    pub(crate) fn shut(&self) -> Result<Reader> {
        let mut writer = locked(&self.writer);
        let (published, snapshot) = bounded(1);
        let (saved, outcome) = bounded(1);
        writer.tell(Command::Publish(published)).and(writer.tell(Command::Save(saved))).ok();
        writer.leader = None;
        locked(&self.leader).take().map(JoinHandle::join);
        let (snapshot, outcome) = snapshot
            .try_recv()
            .and_then(|snapshot| Ok((snapshot, outcome.try_recv()?)))
            .map_err(|_| self.board.explain(Error::Stopped))?;
        let trouble = outcome.and(writer.store.scrub()).err().map(|error| {
            format!("everything is stored, but the checkpoint was not saved: {error}")
        });
        Ok(Reader::new(snapshot, self.log.clone(), trouble))
    }

    /// Writes something that no count depends on, which makes no epoch.
    pub(crate) fn keep(&self, write: impl FnOnce(&Store) -> Result<()>) -> Result<()> {
        write(&locked(&self.writer).store)
    }

    /// Waits for a refit, if the schedule calls for one now.
    pub(crate) fn refit_if_due(&self) -> Result<()> {
        if refit::due_in(&*self.ask(Command::Publish)?) == Some(Duration::ZERO) {
            self.refit()
        } else {
            Ok(())
        }
    }

    /// A reader of the latest finished epoch, at once. Recent writes may not show in it yet.
    pub fn latest(&self) -> Reader {
        Reader::new(self.board.latest(), self.log.clone(), self.board.trouble())
    }

    pub(crate) fn write(&self, write: Write) -> Result<Receipt> {
        let erases = matches!(write, Write::Forget(_));
        let receipt = locked(&self.writer).write(write)?;
        if erases {
            self.save()?;
        }
        Ok(receipt)
    }

    fn ask<R>(&self, command: impl FnOnce(Sender<R>) -> Command) -> Result<R> {
        self.ask_while(command, || Ok(()))
    }

    /// Waits for the leader's reply for as long as `patience` holds.
    fn ask_while<R>(
        &self,
        command: impl FnOnce(Sender<R>) -> Command,
        patience: impl Fn() -> Result<()>,
    ) -> Result<R> {
        let ((reply, answer), gone) = (bounded(1), || self.board.explain(Error::Stopped));
        let (mut command, queue) = (command(reply), self.commands.upgrade().ok_or_else(gone)?);
        patience()?;
        while let Err(SendTimeoutError::Timeout(unsent)) = queue.send_timeout(command, GLANCE) {
            command = patience().map(|()| unsent)?;
        }
        drop(queue);
        loop {
            match answer.recv_timeout(GLANCE) {
                Err(RecvTimeoutError::Timeout) => patience()?,
                reply => return reply.map_err(|_| gone()),
            }
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        locked(&self.writer).leader = None;
        self.hosts.iter().for_each(|hosts| hosts.stop.raise());
        locked(&self.leader).take().map(JoinHandle::join);
    }
}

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
pub use peers::Hosts;
pub use vital::spawn;
pub use writer::{Receipt, Write};

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Sender, bounded};

use self::board::Board;
use self::leader::{Command, Habits, Leader};
use self::peers::Post;
use self::saver::Saver;
use self::tracker::Tracker;
use self::workers::{Cluster, Workers};
use self::writer::Writer;
use crate::document::Batch;
use crate::label::{Judgement, Label, Lessons};
use crate::settings::{Profile, Settings};
use crate::store::{Checkpoint, Lock, Store};
use crate::text::Matcher;
use crate::view::Snapshot;
use crate::{Document, Error, Reader, Result, Time, Watchlist};

/// How many commands may wait for the leader before writers wait too.
const QUEUE: usize = 32;

/// The most worker threads.
pub const MOST_WORKERS: usize = 256;

/// How to open an [`Engine`].
#[derive(Clone)]
pub struct Options {
    workers: usize,
    profile: Option<Profile>,
    settings: Vec<(String, String)>,
    habits: Habits,
    hosts: Option<Hosts>,
}

impl Default for Options {
    fn default() -> Self {
        let workers = std::thread::available_parallelism().map_or(1, usize::from);
        let (profile, settings, habits, hosts) = Default::default();
        Self { workers, profile, settings, habits, hosts }
    }
}

impl Options {
    /// Sets the number of worker threads. The default is one for each core.
    pub fn workers(self, workers: usize) -> Self {
        Self { workers, ..self }
    }

    /// Sets the profile of a new store. Opening a store that has another is an error.
    pub fn profile(self, profile: Profile) -> Self {
        Self { profile: Some(profile), ..self }
    }

    /// Changes a stored setting, named and written as in `docs/settings.md`.
    pub fn set(mut self, name: impl Into<String>, value: impl ToString) -> Self {
        self.settings.push((name.into(), value.to_string()));
        self
    }

    /// For a process that writes and exits: all its writes make one epoch, and a refit that is
    /// due runs at the end instead of in the background.
    pub(crate) fn one_shot(mut self) -> Self {
        self.habits.background = false;
        self
    }

    /// Leads these processes, each with as many worker threads as this one.
    pub(crate) fn hosts(self, hosts: Option<Hosts>) -> Self {
        Self { hosts: hosts.filter(|hosts| hosts.addresses.len() > 1), ..self }
    }

    /// Whether refits that are due may run, whatever the store's settings allow.
    pub(crate) fn refits(mut self, allowed: bool) -> Self {
        self.habits.refits = allowed;
        self
    }

    pub(crate) fn allows_refits(&self) -> bool {
        self.habits.refits
    }

    /// The settings that a store with `stored` ones is to have.
    pub(crate) fn settings(&self, stored: Option<Settings>) -> Result<Settings> {
        let mut settings = stored.unwrap_or_default();
        settings.counting.profile = self.profile.unwrap_or(settings.counting.profile);
        self.settings.iter().try_for_each(|(name, value)| settings.set(name, value))?;
        match stored.map(|stored| stored.counting.profile) {
            Some(profile) if profile != settings.counting.profile => Err(Error::Invalid(format!(
                "this store was made with the {} profile; use a new --store for another",
                format!("{profile:?}").to_lowercase()
            ))),
            _ => Ok(settings),
        }
    }
}

/// A running engine, which alone may write to its store.
///
/// Every write is on disk when its method returns. Share an engine between threads by reference.
/// A panic on one of the engine's own threads ends the process.
pub struct Engine {
    writer: Mutex<Writer>,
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
            None => Workers::start(threads, counting)?,
        };
        let ((commands, inbox), shared, habits) = (bounded(QUEUE), board.clone(), options.habits);
        let leader = vital::spawn("leader", move || {
            crate::parallel::give_way();
            match Tracker::new(workers, snapshot, reserve, habits.background) {
                Ok(tracker) => Leader::new(tracker, shared, saver, habits).run(&inbox),
                Err(error) => shared.note_end(&error),
            }
        });
        let log = Arc::new(Mutex::new(Store::for_reading(lock.folder())?));
        let writer = Writer::resume(store, commands, position).map_err(|e| board.explain(e))?;
        Ok(Self {
            writer: writer.into(),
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
        if self.board.stall().is_some() {
            return Ok(self.latest());
        }
        let snapshot = self.ask(Command::Publish)?;
        Ok(Reader::new(snapshot, self.log.clone(), self.board.trouble()))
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
        let (mut writer, (published, snapshot), (saved, outcome)) =
            (locked(&self.writer), bounded(1), bounded(1));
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
        if refit::due_in(&self.reader()?.snapshot) == Some(Duration::ZERO) {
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
        let receipt = locked(&self.writer).write(write).map_err(|e| self.board.explain(e))?;
        if erases {
            self.save()?;
        }
        Ok(receipt)
    }

    fn ask<R>(&self, command: impl FnOnce(Sender<R>) -> Command) -> Result<R> {
        let (reply, answer) = bounded(1);
        let told = locked(&self.writer).tell(command(reply));
        told.ok()
            .and_then(|()| answer.recv().ok())
            .ok_or_else(|| self.board.explain(Error::Stopped))
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        locked(&self.writer).leader = None;
        self.hosts.iter().for_each(|hosts| hosts.stop.raise());
        locked(&self.leader).take().map(JoinHandle::join);
    }
}

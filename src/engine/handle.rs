//! The handle of a running engine: opening it, reading its state and closing it.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, Mutex};

use crossbeam_channel::bounded;
use relflow_core::id::PairId;

use super::command::LeaderCommand;
use super::name_model::LoadedNameModel;
use super::options::Options;
use super::peers::PeerListener;
use super::pipeline::Pipeline;
use super::published::Published;
use super::refit::{Depth, Due};
use super::writer::Writer;
use crate::error::{Error, Result};
use crate::models::EncoderModel;
use crate::platform::{Budget, Stop, locked};
use crate::query::{Health, Reader};
use crate::records::LabelSet;
use crate::store::{Lock, Store};

/// What the facts were read with when their changes were last logged.
#[derive(PartialEq)]
pub(super) struct Followed {
    pub generation: u64,
    pub lessons: Arc<LabelSet>,
}

/// A running engine, which alone may write to its store.
///
/// Every write is on disk when its method returns. Clones are the same engine, which runs until the
/// last is dropped. If one of its own threads panics, its methods fail with [`Error::Crashed`]; drop
/// it and open the store again.
#[derive(Clone)]
pub struct Engine {
    pub(crate) shared: Arc<Shared>,
    /// Whether a call waits for a missing process of the group, or is refused meanwhile.
    pub(super) is_patient: bool,
}

#[doc(hidden)]
impl Deref for Engine {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.shared
    }
}

/// What the clones of an engine share.
pub struct Shared {
    pub(super) writer: Mutex<Writer>,
    pub(super) pipeline: Mutex<Pipeline>,
    /// The links whose new evidence alerts have yet to test; unknown until the first call.
    pub(super) unalerted: Mutex<Option<Vec<PairId>>>,
    pub(super) followed: Mutex<Option<Followed>>,
    /// The sentence encoder with its revision, once it has been needed.
    pub(super) encoder: Mutex<Option<(String, EncoderModel)>>,
    /// Held through each write, so that no document slips past a change of name model.
    pub(super) finding: Mutex<LoadedNameModel>,
    /// Held by `forget`, and by whoever may write a snapshot's words to the log.
    pub(super) quoting: Mutex<()>,
    pub(super) published: Arc<Published>,
    /// The connection that readers share.
    pub(super) log: Arc<Mutex<Store>>,
    pub(super) options: Options,
    /// This process's share of the memory.
    pub(crate) budget: Budget,
    /// Ends the next wait of each task that runs beside it.
    pub(crate) stop: Stop,
    /// How each of those tasks is doing.
    pub(crate) tasks: Mutex<BTreeMap<String, Health>>,
    /// How added feeds are fetched, once they are.
    #[cfg(feature = "web")]
    pub(crate) web_options: std::sync::OnceLock<crate::sources::web::WebOptions>,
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
        let shared = Shared {
            stop: Stop::default(),
            tasks: Mutex::default(),
            #[cfg(feature = "web")]
            web_options: Default::default(),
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
        let engine = Self { shared: shared.into(), is_patient: true };
        engine.resume_forgetting()?;
        Ok(engine)
    }

    /// The same engine for a server, whose clients are refused rather than left waiting for a
    /// missing process.
    pub(crate) fn impatient(&self) -> Self {
        Self { shared: self.shared.clone(), is_patient: false }
    }

    /// Fails if waiting for the workers could take for ever, and the caller would not wait so long.
    pub(crate) fn require_workers(&self) -> Result<()> {
        if self.is_patient { Ok(()) } else { self.available() }
    }

    /// Reclusters and relearns, and returns when the result is in use. Writes and queries from
    /// other threads go on meanwhile.
    pub fn refit(&self) -> Result<()> {
        self.require_workers()?;
        self.ask(|reply| LeaderCommand::Refit(Depth::Whole, reply))
    }

    /// Waits for a refit, if the schedule calls for one now.
    pub(crate) fn refit_if_due(&self) -> Result<()> {
        self.require_workers()?;
        let snapshot = self.ask(LeaderCommand::Publish)?;
        let Some(depth) = Due::of(&snapshot, self.options.leader.background).and_then(Due::now)
        else {
            return Ok(());
        };
        self.ask(|reply| LeaderCommand::Refit(depth, reply))
    }

    /// A reader of the state that includes every write so far. While a process is missing, that
    /// of the latest finished epoch, with a warning.
    pub fn reader(&self) -> Result<Reader> {
        match self.ask_while(LeaderCommand::Publish, || self.available()) {
            Err(Error::Cluster(_)) => Ok(self.latest()),
            snapshot => Ok(Reader::new(snapshot?, self.log.clone(), self.published.warning())),
        }
    }

    /// A reader of the latest finished epoch, at once. Recent writes may not show in it yet.
    pub fn latest(&self) -> Reader {
        Reader::new(self.published.latest(), self.log.clone(), self.published.warning())
    }

    /// Fails while a process is missing, and names it.
    pub(crate) fn available(&self) -> Result<()> {
        self.published.check_available()
    }

    /// Fails while it cannot take writes, or a process is missing. It never waits for a write.
    pub(crate) fn check_health(&self) -> Result<()> {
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
    pub(crate) fn save(&self) -> Result<()> {
        self.require_workers()?;
        self.ask(LeaderCommand::Save)??;
        locked(&self.writer).store.scrub().map(drop)
    }

    /// Saves the checkpoint and drops it. Dropping alone loses nothing either, but the next to open
    /// the store then has to catch up.
    pub fn close(self) -> Result<()> {
        self.save()
    }

    /// Saves, takes no more writes, and gives the last state. A failure to save loses nothing, so
    /// it is only the reader's warning.
    pub(crate) fn shut(&self) -> Result<Reader> {
        self.mend()?;
        let mut writer = locked(&self.writer);
        let (publish_reply, published) = bounded(1);
        let (save_reply, saved) = bounded(1);
        // If the leader is gone, the missing replies say so below.
        writer.tell(LeaderCommand::Publish(publish_reply)).ok();
        writer.tell(LeaderCommand::Save(save_reply)).ok();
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
}

impl Shared {
    fn join_leader(&self) {
        let leader = locked(&self.pipeline).leader.take();
        if let Some(thread) = leader {
            thread.join().ok();
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        locked(&self.writer).disconnect();
        // The leader may be waiting for a process that never comes.
        if let Some(hosts) = &self.options.hosts {
            hosts.stop.raise();
        }
        self.join_leader();
    }
}

//! The leader and its workers, from one start to their end.

use std::sync::{Arc, Weak};
use std::thread::JoinHandle;

use crossbeam_channel::{Sender, bounded};
use tracing::debug;

use super::command::LeaderCommand;
use super::leader::Leader;
use super::options::Options;
use super::peers::PeerListener;
use super::published::Published;
use super::saver::Saver;
use super::workers::{PeerGroup, Workers};
use super::writer::Writer;
use crate::error::Result;
use crate::platform::{Budget, priority};
use crate::records::Settings;
use crate::store::{Checkpoint, Custody, FileSpillStore, ResumeState};
use crate::view::Snapshot;

/// How many commands may wait for the leader before writers wait too.
pub const QUEUE: usize = 32;

/// The threads that turn the log into snapshots. They end when their writer lets go of them.
pub struct Pipeline {
    /// The writer's way to the leader, for questions that should not wait for a write to be stored.
    pub commands: Weak<Sender<LeaderCommand>>,
    /// Watches over their table files.
    pub custody: Arc<Custody>,
    /// None once somebody has waited for its end.
    pub leader: Option<JoinHandle<()>>,
}

impl Pipeline {
    /// Starts from the checkpoint, and has `writer` tell what the log has besides.
    pub fn start(
        writer: &mut Writer,
        options: &Options,
        budget: Budget,
        listener: Option<PeerListener>,
        published: &Arc<Published>,
    ) -> Result<Self> {
        let store = &writer.store;
        let settings: Settings = store.get()?;
        let checkpoint = Checkpoint::of(store)?;
        let custody = checkpoint.custody.clone();
        let saved = checkpoint.resume(store)?;
        let saver = Saver::new(checkpoint, saved.as_ref().map(|(snapshot, _)| snapshot));
        let (snapshot, resume_state) = match saved {
            Some((snapshot, resume_state)) => (Snapshot { settings, ..snapshot }, resume_state),
            None => (Snapshot::empty(settings, store.rules()?), ResumeState::default()),
        };
        let position = snapshot.position;
        debug!(epoch = position.epoch, "starting from the checkpoint");
        published.begin(&snapshot);

        let spill_store = FileSpillStore::shared(custody.clone(), budget);
        let (threads, counting) = (options.threads(), settings.counting);
        let workers = match listener {
            Some(listener) => {
                let published = published.clone();
                Workers::of(
                    PeerGroup { listener, threads, counting, budget, published },
                    spill_store,
                )
            }
            // Queries share these cores, and a person is waiting for them.
            None if options.leader.background => {
                priority::giving_way(|| Workers::start(threads, counting, spill_store))?
            }
            None => Workers::start(threads, counting, spill_store)?,
        };
        let (commands, inbox) = bounded(QUEUE);
        let leader = Leader::spawn(
            workers,
            snapshot,
            resume_state,
            saver,
            published.clone(),
            options.leader.clone(),
            inbox,
        );
        let commands = Arc::new(commands);
        let pipeline = Self { commands: Arc::downgrade(&commands), custody, leader: Some(leader) };
        writer
            .connect(commands, published.clone(), position)
            .inspect_err(|_| writer.disconnect())?;
        Ok(pipeline)
    }
}

//! Decides when the checkpoint is saved: on request, and in the background for at most a
//! twentieth of the time.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;
use tracing::debug;

use super::published::Published;
use super::tracker::Tracker;
use crate::error::Result;
use crate::platform::priority::{Work, give_way};
use crate::platform::{guarded, spawn};
use crate::store::{Checkpoint, ResumeState};
use crate::view::{Position, Snapshot};

/// The shortest pause between background saves, and the pause after one that failed.
const PAUSE: Duration = Duration::from_secs(1);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(30);

/// What tells two snapshots of one store apart.
#[derive(Clone, Copy, PartialEq)]
struct State {
    position: Position,
    generation: u64,
    /// The encoder's results change a snapshot without a write, and show only here.
    turnover: u64,
}

impl State {
    fn of(snapshot: &Snapshot) -> Self {
        Self {
            position: snapshot.position,
            generation: snapshot.generation.number,
            turnover: snapshot.turnover,
        }
    }
}

/// Saves checkpoints, one at a time.
pub struct Saver {
    checkpoint: Checkpoint,
    /// The state that the checkpoint on disk has, or soon will.
    saved: Option<State>,
    /// Those who have asked for a save.
    pub waiters: Vec<Sender<Result<()>>>,
    /// A background save. If it works, it gives the time before which the next should not start.
    saving: Option<JoinHandle<Option<Instant>>>,
    not_before: Instant,
}

impl Saver {
    /// A saver for a checkpoint that holds `saved`.
    pub fn new(checkpoint: Checkpoint, saved: Option<&Snapshot>) -> Self {
        Self {
            checkpoint,
            saved: saved.map(State::of),
            waiters: Vec::new(),
            saving: None,
            not_before: Instant::now() + PAUSE,
        }
    }

    /// Waits for a background save.
    pub fn finish(&mut self) {
        let Some(thread) = self.saving.take() else { return };
        if let Ok(Some(not_before)) = thread.join() {
            self.not_before = not_before;
        } else {
            self.saved = None;
            self.not_before = Instant::now() + PAUSE_AFTER_FAILURE;
        }
    }

    /// Saves the settled state if that is wanted. Returns when to look again.
    pub fn advance(
        &mut self,
        tracker: &mut Tracker,
        published: &Arc<Published>,
        background: bool,
    ) -> Option<Duration> {
        // Two saves would write the same draft, so a request waits for the background one.
        if !self.waiters.is_empty() || self.saving.as_ref().is_some_and(JoinHandle::is_finished) {
            self.finish();
        }
        for waiter in std::mem::take(&mut self.waiters) {
            waiter.send(self.save_now(tracker)).ok();
        }
        if !background {
            return None;
        }

        if self.is_behind(tracker) && self.saving.is_none() && Instant::now() >= self.not_before {
            self.save_in_background(tracker, published.clone());
        }
        (self.is_behind(tracker) || self.saving.is_some()).then_some(PAUSE / 4)
    }

    fn is_behind(&self, tracker: &Tracker) -> bool {
        self.saved != Some(State::of(&tracker.snapshot))
    }

    /// Makes the tracker's snapshot fit to be saved, and gives what is saved with it.
    fn prepare(&self, tracker: &mut Tracker) -> ResumeState {
        if self.checkpoint.predates_erasure(tracker.snapshot.position) {
            tracker.snapshot.view.purge();
        }
        tracker.resume_state()
    }

    fn save_now(&mut self, tracker: &mut Tracker) -> Result<()> {
        if self.is_behind(tracker) {
            let start = Instant::now();
            let resume_state = self.prepare(tracker);
            self.saved = None;
            self.checkpoint.save(&tracker.snapshot, &resume_state, false)?;
            self.saved = Some(State::of(&tracker.snapshot));
            debug!(took = ?start.elapsed(), "saved the checkpoint");
        }
        Ok(())
    }

    fn save_in_background(&mut self, tracker: &mut Tracker, published: Arc<Published>) {
        let start = Instant::now();
        let resume_state = self.prepare(tracker);
        let snapshot = tracker.snapshot.clone();
        let checkpoint = self.checkpoint.clone();
        self.saved = Some(State::of(&snapshot));
        self.saving = Some(spawn("checkpoint", move || {
            give_way(Work::Chore);
            // The log has everything, so even a panic here is only a warning.
            let outcome = guarded(|| checkpoint.save(&snapshot, &resume_state, true))
                .unwrap_or_else(|crash| Err(crash.into()));
            published.note_save(&outcome);
            debug!(took = ?start.elapsed(), "saved the checkpoint in the background");
            outcome.ok().map(|()| next_start(start.elapsed()))
        }));
    }
}

/// When the next background save may start, after one that took so long.
fn next_start(last_save: Duration) -> Instant {
    Instant::now() + PAUSE.max(20 * last_save)
}

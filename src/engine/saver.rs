//! Decides when the checkpoint is saved.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;

use super::board::Board;
use super::tracker::Tracker;
use super::vital;
use crate::Result;
use crate::parallel::{Work, give_way};
use crate::store::Checkpoint;
use crate::view::{Position, Snapshot};

/// What tells two snapshots of one store apart.
type State = (Position, u64, u64);

fn state(snapshot: &Snapshot) -> State {
    (snapshot.position, snapshot.generation.number, snapshot.turnover)
}

/// Saves checkpoints: on request, and in the background for at most a twentieth of the time.
pub struct Saver {
    checkpoint: Checkpoint,
    /// The state that the checkpoint on disk has, or soon will.
    saved: Option<State>,
    /// Those who have asked for a save.
    pub waiters: Vec<Sender<Result<()>>>,
    /// Gives the time before which the next background save should not start, if this one worked.
    saving: Option<JoinHandle<Option<Instant>>>,
    not_before: Instant,
}

impl Saver {
    const PAUSE: Duration = Duration::from_secs(1);

    /// What a first save is expected to write in a second, for want of one to go by.
    const BYTES_A_SECOND: f64 = 1e9;

    /// A saver for a checkpoint that holds `saved`.
    pub fn new(checkpoint: Checkpoint, saved: Option<&Snapshot>) -> Self {
        let bytes = saved.map_or(0, |_| checkpoint.bytes());
        let not_before = Self::after(Duration::from_secs_f64(bytes as f64 / Self::BYTES_A_SECOND));
        Self { checkpoint, saved: saved.map(state), waiters: Vec::new(), saving: None, not_before }
    }

    /// When the next background save may start, after one that took so long.
    fn after(save: Duration) -> Instant {
        Instant::now() + Self::PAUSE.max(20 * save)
    }

    /// Waits for a background save.
    pub fn finish(&mut self) {
        match self.saving.take().and_then(|thread| thread.join().ok()) {
            Some(Some(not_before)) => self.not_before = not_before,
            Some(None) => (self.saved, self.not_before) = (None, Instant::now() + 30 * Self::PAUSE),
            None => {}
        }
    }

    /// Saves the settled state if that is wanted. Returns when to look again.
    pub fn advance(
        &mut self,
        tracker: &mut Tracker,
        board: &Arc<Board>,
        background: bool,
    ) -> Option<Duration> {
        if !self.waiters.is_empty() || self.saving.as_ref().is_some_and(JoinHandle::is_finished) {
            self.finish();
        }
        let state = Some(state(&tracker.snapshot));
        for waiter in std::mem::take(&mut self.waiters) {
            let reserve = (self.saved != state).then(|| tracker.reserve());
            let result =
                reserve.map_or(Ok(()), |reserve| self.checkpoint.save(&tracker.snapshot, &reserve));
            self.saved = state.filter(|_| result.is_ok());
            waiter.send(result).ok();
        }
        if background
            && self.saved != state
            && self.saving.is_none()
            && Instant::now() >= self.not_before
        {
            let (start, reserve) = (Instant::now(), tracker.reserve());
            let checkpoint = self.checkpoint.clone();
            let snapshot = tracker.snapshot.clone();
            let board = board.clone();
            self.saved = state;
            self.saving = Some(vital::spawn("checkpoint", move || {
                give_way(Work::Chore);
                let result = checkpoint.save_gently(&snapshot, &reserve);
                board.note_trouble(result.as_ref().err());
                result.ok().map(|()| Self::after(start.elapsed()))
            }));
        }
        (background && (self.saved != state || self.saving.is_some())).then_some(Self::PAUSE / 4)
    }
}

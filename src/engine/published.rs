//! What the leader makes known to every other thread: the latest snapshot, and its troubles.

use std::sync::{Arc, Mutex};

use super::progress::Progress;
use crate::error::{Crash, Error, Result};
use crate::platform::locked;
use crate::records::{NameRules, Settings};
use crate::view::Snapshot;

/// The engine's state, as readers see it. No lock in it is held for longer than a copy takes.
pub struct Published {
    latest: Mutex<Arc<Snapshot>>,
    pub progress: Progress,
    /// Why the latest background checkpoint failed.
    failed_save: Mutex<Option<String>>,
    /// Why the log takes no writes, if it does not.
    refusal: Mutex<Option<String>>,
    /// Why no epoch can finish for now.
    stall: Mutex<Option<String>>,
    /// Why no epoch will ever finish.
    crash: Mutex<Option<Crash>>,
}

impl Published {
    /// Shows an empty store with these `settings` until a leader begins.
    pub fn new(settings: Settings) -> Self {
        Self {
            latest: Mutex::new(Snapshot::empty(settings, NameRules::default()).into()),
            progress: Progress::default(),
            failed_save: Mutex::default(),
            refusal: Mutex::default(),
            stall: Mutex::default(),
            crash: Mutex::default(),
        }
    }

    /// Shows the `snapshot` that a new leader starts from, and forgets the troubles of the last.
    pub fn begin(&self, snapshot: &Snapshot) {
        self.publish(snapshot);
        self.progress.restart();
        for trouble in [&self.failed_save, &self.refusal, &self.stall] {
            *locked(trouble) = None;
        }
        *locked(&self.crash) = None;
    }

    /// Shows `snapshot` from now on.
    pub fn publish(&self, snapshot: &Snapshot) {
        let fresh = Arc::new(snapshot.clone());
        // The old one is dropped after the lock is released, since freeing it can take a while.
        let _old = std::mem::replace(&mut *locked(&self.latest), fresh);
    }

    /// The snapshot that is shown.
    pub fn latest(&self) -> Arc<Snapshot> {
        locked(&self.latest).clone()
    }

    /// Notes how the latest background checkpoint went.
    pub fn note_save(&self, outcome: &Result<()>) {
        let failure = outcome.as_ref().err();
        *locked(&self.failed_save) =
            failure.map(|error| format!("the checkpoint was not saved: {error}"));
    }

    /// Notes how a write went. One that was wrong in itself says nothing of the log.
    pub fn note_write<T>(&self, outcome: &Result<T>) {
        match outcome {
            Ok(_) => *locked(&self.refusal) = None,
            Err(error @ (Error::Storage(_) | Error::Corrupt(_))) => self.note_refusal(error),
            Err(_) => {}
        }
    }

    /// Notes why the log takes no writes.
    pub fn note_refusal(&self, error: &Error) {
        *locked(&self.refusal) = Some(error.to_string());
    }

    /// Why the latest write was refused, if it was.
    pub fn refusal(&self) -> Option<String> {
        locked(&self.refusal).clone()
    }

    /// Notes why no epoch can finish, or that they can again. Returns whether that is news.
    pub fn note_stall(&self, stall: Option<String>) -> bool {
        std::mem::replace(&mut *locked(&self.stall), stall.clone()) != stall
    }

    /// Notes why the leader has given up.
    pub fn note_end(&self, error: Error) {
        match error {
            Error::Crashed(crash) => _ = locked(&self.crash).get_or_insert(crash),
            other => _ = self.note_stall(Some(other.to_string())),
        }
    }

    /// Fails once a thread of the engine has panicked.
    pub fn check_alive(&self) -> Result<()> {
        locked(&self.crash).clone().map_or(Ok(()), |crash| Err(crash.into()))
    }

    /// Fails while no epoch can finish.
    pub fn check_available(&self) -> Result<()> {
        self.check_alive()?;
        locked(&self.stall).clone().map_or(Ok(()), |stall| Err(Error::Cluster(stall)))
    }

    /// Why the leader does not answer.
    pub fn why_gone(&self) -> Error {
        self.check_available().err().unwrap_or(Error::Stopped)
    }

    /// What readers should be warned of.
    pub fn warning(&self) -> Option<String> {
        match self.check_available() {
            Err(stall) => Some(format!("{stall}; later writes do not show yet")),
            Ok(()) => self.refusal().or_else(|| locked(&self.failed_save).clone()),
        }
    }
}

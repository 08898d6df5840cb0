//! Where the leader publishes snapshots, and readers find the latest.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Error;
use crate::view::Snapshot;

/// Locks a mutex. Nothing here leaves data half changed, so a poisoned one is as good as any.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The latest snapshot.
pub struct Board {
    latest: Mutex<Arc<Snapshot>>,
    trouble: Mutex<Option<String>>,
    stall: Mutex<Option<String>>,
}

impl Board {
    /// A board that shows `snapshot`.
    pub fn new(snapshot: Snapshot) -> Self {
        let (trouble, stall) = Default::default();
        Self { latest: Mutex::new(snapshot.into()), trouble, stall }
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
    pub fn note_trouble(&self, trouble: Option<&Error>) {
        *locked(&self.trouble) =
            trouble.map(|error| format!("the checkpoint was not saved: {error}"));
    }

    /// Notes why no epoch can finish, or that they can again. Returns whether that is news.
    pub fn note_stall(&self, stall: Option<String>) -> bool {
        std::mem::replace(&mut *locked(&self.stall), stall.clone()) != stall
    }

    /// Notes why the leader has given up.
    pub fn note_end(&self, error: &Error) {
        self.note_stall(Some(error.to_string()));
    }

    /// `error`, or the reason behind it if it says that the leader is gone.
    pub fn explain(&self, error: Error) -> Error {
        self.stall().filter(|_| matches!(error, Error::Stopped)).map_or(error, Error::Cluster)
    }

    /// Why no epoch can finish, if none can.
    pub fn stall(&self) -> Option<String> {
        locked(&self.stall).clone()
    }

    /// What readers should be warned of.
    pub fn trouble(&self) -> Option<String> {
        let stall = self.stall().map(|stall| format!("{stall}; later writes do not show yet"));
        stall.or_else(|| locked(&self.trouble).clone())
    }
}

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
}

impl Board {
    /// A board that shows `snapshot`.
    pub fn new(snapshot: Snapshot) -> Self {
        Self { latest: Mutex::new(snapshot.into()), trouble: Mutex::default() }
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

    /// Why the latest background checkpoint failed, if it did.
    pub fn trouble(&self) -> Option<String> {
        locked(&self.trouble).clone()
    }
}

//! How far the engine has got with the text that it has been given.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Counts bytes of text. Clones share the counts.
#[derive(Clone, Default)]
pub struct Progress {
    given: Arc<AtomicU64>,
    taken: Arc<AtomicU64>,
}

impl Progress {
    /// Notes `bytes` that the leader is sent.
    pub(super) fn give(&self, bytes: usize) {
        self.given.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    /// Notes `bytes` that it has taken in. The workers are at most two ticks behind that.
    pub(super) fn take(&self, bytes: usize) {
        self.taken.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    /// Starts again, for a new leader, which is sent anew what the last one had not done.
    pub(super) fn restart(&self) {
        self.taken.store(self.given.load(Ordering::Relaxed), Ordering::Relaxed);
    }

    /// How many bytes have been taken in, and how many given.
    #[cfg(feature = "cli")]
    pub fn bytes(&self) -> (u64, u64) {
        (self.taken.load(Ordering::Relaxed), self.given.load(Ordering::Relaxed))
    }
}

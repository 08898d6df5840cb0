//! Giving freed memory back to the system, which only the program's own allocator can do.

use std::sync::OnceLock;

static RELEASE: OnceLock<fn()> = OnceLock::new();

/// Says how the program's allocator is made to give freed memory back.
pub fn release_memory_with(release: fn()) {
    RELEASE.set(release).ok();
}

/// Gives freed memory back now, if the program has said how.
pub fn release_memory() {
    if let Some(release) = RELEASE.get() {
        release();
    }
}

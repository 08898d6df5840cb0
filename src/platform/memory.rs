//! How much memory an engine may use and does, and giving freed memory back to the system.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use sysinfo::System;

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

/// The bytes of this process's heap. Only Linux tells them apart from mapped files.
pub fn heap_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:"))?;
    Some(line.trim_end_matches("kB").trim().parse::<u64>().ok()? << 10)
}

/// The bytes of heap that an engine aims to stay within, and how they are shared out.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Budget(pub u64);

impl Default for Budget {
    /// A quarter of the machine's memory, or of a container's.
    fn default() -> Self {
        static MACHINE: OnceLock<u64> = OnceLock::new();
        let machine = MACHINE.get_or_init(|| {
            let Ok(mut system) = System::new() else { return 0 };
            system.refresh_memory();
            system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
        });
        // A system that does not tell is taken to have 1 GiB.
        Self((*machine).max(1 << 30) / 4)
    }
}

impl Budget {
    /// What each of the `processes` of one engine has.
    pub fn for_each_of(self, processes: usize) -> Self {
        Self(self.0 / processes as u64)
    }

    /// A share of it, within bounds.
    fn share(self, parts: u64, least: usize, most: usize) -> usize {
        usize::try_from(self.0 / parts).unwrap_or(most).clamp(least, most)
    }

    /// The largest layer that stays on the heap. The smaller layers of all shards of all tables
    /// come to about a thousand times this. Past the bound, the system's cache does as well.
    pub fn layer_bytes(self) -> usize {
        self.share(8192, 128, 512 << 10)
    }

    /// The most text in one tick, which takes about thirty times as much while it is counted.
    pub fn tick_bytes(self) -> usize {
        self.share(256, 64 << 10, 12 << 20)
    }

    /// The most text in one transaction of a bulk ingest, of which about eight can be waiting.
    pub fn batch_bytes(self) -> usize {
        self.share(256, 256 << 10, 16 << 20)
    }

    /// The cache of the log's pages.
    pub fn log_cache_bytes(self) -> usize {
        self.share(16, 1 << 20, 512 << 20)
    }
}

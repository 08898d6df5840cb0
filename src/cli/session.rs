//! What every command has: the global options and the terminal.

use std::path::PathBuf;

use crate::engine::Options;
use crate::error::{Error, Result};
use crate::store::Store;
use relflow_text::Watchlist;

use super::global::Global;
use super::terminal::Terminal;

/// One command's options and output.
pub struct Session {
    pub global: Global,
    pub terminal: Terminal,
}

impl Session {
    pub fn new(global: Global) -> Self {
        Self { terminal: Terminal::new(global.json), global }
    }

    /// The store's folder.
    pub fn store(&self) -> PathBuf {
        self.global.store.clone().unwrap_or_else(|| ".relflow".into())
    }

    pub fn options(&self) -> Options {
        match self.global.workers {
            Some(workers) => Options::default().workers(workers.into()),
            None => Options::default(),
        }
    }

    /// For a command that has no reason to make a store.
    pub fn require_store(&self) -> Result<()> {
        if Store::exists(&self.store()) { Ok(()) } else { Err(Error::NoStore(self.store())) }
    }

    /// What the store watches, or nothing if there is no store yet.
    pub fn stored_watchlist(&self) -> Result<Watchlist> {
        match Store::for_reading(&self.store()) {
            Err(Error::NoStore(_)) => Ok(Watchlist::default()),
            store => store?.watched(),
        }
    }
}

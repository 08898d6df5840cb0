//! How an engine is opened.

use relflow_core::settings::Profile;

use super::leader::LeaderOptions;
use super::peers::Hosts;
use crate::error::{Invalid, Result};
use crate::records::Settings;

/// The most worker threads.
pub const MOST_WORKERS: usize = 256;

/// How to open an engine.
#[derive(Clone, Default)]
pub struct Options {
    profile: Option<Profile>,
    settings: Vec<(String, String)>,
    pub(super) leader: LeaderOptions,
    pub(super) hosts: Option<Hosts>,
}

impl Options {
    /// Sets the number of worker threads. The default is one for each core.
    pub fn workers(mut self, workers: usize) -> Self {
        self.leader.threads = workers.clamp(1, MOST_WORKERS);
        self
    }

    /// Sets the profile of a new store. Opening a store that has another is an error.
    pub fn profile(self, profile: Profile) -> Self {
        Self { profile: Some(profile), ..self }
    }

    /// Changes a stored setting, named and written as in `docs/settings.md`.
    pub fn set(mut self, name: impl Into<String>, value: impl ToString) -> Self {
        self.settings.push((name.into(), value.to_string()));
        self
    }

    /// For a process that writes and exits: all its writes make one epoch, and a refit that is
    /// due runs at the end instead of in the background.
    pub(crate) fn one_shot(mut self) -> Self {
        self.leader.background = false;
        self
    }

    /// Leads these processes, each with as many worker threads as this one.
    pub(crate) fn hosts(self, hosts: Option<Hosts>) -> Self {
        Self { hosts: hosts.filter(|hosts| hosts.addresses.len() > 1), ..self }
    }

    /// Whether refits that are due may run, whatever the store's settings allow.
    pub(crate) fn refits(mut self, allowed: bool) -> Self {
        self.leader.refits = allowed;
        self
    }

    /// How many worker threads this process has.
    pub(super) fn threads(&self) -> usize {
        self.leader.threads.min(MOST_WORKERS)
    }

    /// Whether other processes count for this one.
    pub(crate) fn leads(&self) -> bool {
        self.hosts.is_some()
    }

    /// See [`refits`](Self::refits).
    pub(crate) fn allows_refits(&self) -> bool {
        self.leader.refits
    }

    /// The settings that a store with `stored` ones is to have.
    pub(crate) fn settings(&self, stored: Option<Settings>) -> Result<Settings> {
        let mut settings = stored.unwrap_or_default();
        settings.counting.profile = self.profile.unwrap_or(settings.counting.profile);
        for (name, value) in &self.settings {
            settings.set(name, value)?;
        }
        match stored.map(|stored| stored.counting.profile) {
            Some(profile) if profile != settings.counting.profile => {
                Err(Invalid::ProfileFixed { profile: format!("{profile:?}").to_lowercase() }.into())
            }
            _ => Ok(settings),
        }
    }
}

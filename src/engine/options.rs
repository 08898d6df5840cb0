//! How an engine is opened.

use super::Hosts;
use super::leader::Habits;
use crate::settings::{Profile, Settings};
use crate::{Error, Result};

/// The most worker threads.
pub const MOST_WORKERS: usize = 256;

/// How to open an [`Engine`](super::Engine).
#[derive(Clone)]
pub struct Options {
    pub(super) workers: usize,
    profile: Option<Profile>,
    settings: Vec<(String, String)>,
    pub(super) habits: Habits,
    pub(super) hosts: Option<Hosts>,
}

impl Default for Options {
    fn default() -> Self {
        let workers = std::thread::available_parallelism().map_or(1, usize::from);
        let (profile, settings, habits, hosts) = Default::default();
        Self { workers, profile, settings, habits, hosts }
    }
}

impl Options {
    /// Sets the number of worker threads. The default is one for each core.
    pub fn workers(self, workers: usize) -> Self {
        Self { workers, ..self }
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
        self.habits.background = false;
        self
    }

    /// Leads these processes, each with as many worker threads as this one.
    pub(crate) fn hosts(self, hosts: Option<Hosts>) -> Self {
        Self { hosts: hosts.filter(|hosts| hosts.addresses.len() > 1), ..self }
    }

    /// Whether refits that are due may run, whatever the store's settings allow.
    pub(crate) fn refits(mut self, allowed: bool) -> Self {
        self.habits.refits = allowed;
        self
    }

    pub(crate) fn leads(&self) -> bool {
        self.hosts.is_some()
    }

    pub(crate) fn allows_refits(&self) -> bool {
        self.habits.refits
    }

    /// The settings that a store with `stored` ones is to have.
    pub(crate) fn settings(&self, stored: Option<Settings>) -> Result<Settings> {
        let mut settings = stored.unwrap_or_default();
        settings.counting.profile = self.profile.unwrap_or(settings.counting.profile);
        self.settings.iter().try_for_each(|(name, value)| settings.set(name, value))?;
        match stored.map(|stored| stored.counting.profile) {
            Some(profile) if profile != settings.counting.profile => Err(Error::Invalid(format!(
                "this store was made with the {} profile; use a new --store for another",
                format!("{profile:?}").to_lowercase()
            ))),
            _ => Ok(settings),
        }
    }
}

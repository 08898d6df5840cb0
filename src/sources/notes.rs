//! What a reader has to say about a file that it has read all the same.

use std::sync::{Arc, Mutex};

use crate::platform::locked;

/// More remarks on one file would not be read.
const MOST_NOTES: usize = 20;

/// Remarks on one file and its parts, each once. Clones share them.
#[derive(Clone, Default)]
pub struct Notes(Arc<Mutex<Vec<String>>>);

impl Notes {
    /// Adds a `remark` on `place`.
    pub fn add(&self, place: &str, remark: &str) {
        let mut notes = locked(&self.0);
        // The many files of an archive often call for the same remark.
        if notes.len() < MOST_NOTES && !notes.iter().any(|note| note.ends_with(remark)) {
            notes.push(format!("{place}: {remark}"));
        }
    }

    /// Logs the remarks so far, and forgets them.
    pub fn log(&self) {
        locked(&self.0).drain(..).for_each(|note| tracing::warn!("{note}"));
    }

    /// The remarks so far.
    pub fn all(&self) -> Vec<String> {
        locked(&self.0).clone()
    }
}

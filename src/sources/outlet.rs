//! Where a live source puts its documents, and keeps its place.
//!
//! A cursor is stored in the same batch as the records that it stands after, so a crash can neither
//! lose a record nor repeat one.

use relflow_text::Matcher;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::fields::Parsed;
use crate::error::{Error, Result};
use crate::records::{Batch, Dating, Document};

/// The store, as a source sees it.
pub trait Outlet {
    /// The cursor under `key`.
    fn cursor(&self, key: &str) -> Result<Option<String>>;

    /// What follows `prefix` in the keys of the cursors that start with it.
    fn cursors_under(&self, prefix: &str) -> Result<Vec<String>>;

    /// What is watched.
    fn matcher(&self) -> Result<std::sync::Arc<Matcher>>;

    /// Stores documents and cursors together.
    fn put(&self, batch: Batch) -> Result<()>;
}

impl dyn Outlet + '_ {
    /// The cursor under `key`, as it was given to [`deliver`](Self::deliver).
    pub fn place<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let Some(json) = self.cursor(key)? else { return Ok(None) };
        // A cursor that cannot be read counts as none, and the source starts afresh.
        Ok(serde_json::from_str(&json).ok())
    }

    /// Stores `records`, and with them the cursor under `key`; `None` removes it.
    pub fn deliver(
        &self,
        records: Vec<Parsed<Document>>,
        dating: Dating,
        key: &str,
        place: Option<impl Serialize>,
    ) -> Result<()> {
        let json = place.map(|place| serde_json::json!(place).to_string());
        let cursors = vec![(key.into(), json)];
        self.put(Batch { cursors, ..Batch::of(records, dating) })
    }
}

/// Tries `each` on all `items`, so that one failure holds up no other, and gives the first.
pub fn each_in_turn<T>(
    items: impl IntoIterator<Item = T>,
    mut each: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let mut failures = Vec::new();
    for item in items {
        match each(item) {
            Ok(()) => {}
            // Nothing more can be stored, so the other items would fail too.
            Err(Error::Stopped) => return Err(Error::Stopped),
            Err(failure) => failures.push(failure),
        }
    }
    match failures.len() {
        0 => Ok(()),
        1 => Err(failures.remove(0)),
        count => Err(Error::Source(format!("{} (and {} more)", failures[0], count - 1))),
    }
}

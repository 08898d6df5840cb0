//! Where a live source puts its documents, and keeps its place.

use relflow_text::Matcher;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Parsed;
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
        Ok(self.cursor(key)?.and_then(|json| serde_json::from_str(&json).ok()))
    }

    /// Stores `records`, and with them the cursor under `key`; `None` removes it.
    pub fn deliver(
        &self,
        records: Vec<Parsed<Document>>,
        dating: Dating,
        key: &str,
        place: Option<impl Serialize>,
    ) -> Result<()> {
        let cursors = vec![(key.into(), place.map(|place| serde_json::json!(place).to_string()))];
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
            Err(Error::Stopped) => return Err(Error::Stopped),
            result => failures.extend(result.err()),
        }
    }
    match &failures[..] {
        [first, _, ..] => Err(Error::Source(format!("{first} (and {} more)", failures.len() - 1))),
        _ => failures.pop().map_or(Ok(()), Err),
    }
}

//! The feeds that were added through the HTTP API. They are kept among the cursors.

use super::log::Store;
use crate::error::Result;

const PREFIX: &str = "added feed ";

impl Store {
    /// Each one's address, with the contact that its site is told, which may be empty.
    pub fn added_feeds(&self) -> Result<Vec<(String, String)>> {
        let with_contact = |url: String| {
            Ok((url.clone(), self.cursor(&format!("{PREFIX}{url}"))?.unwrap_or_default()))
        };
        self.cursors_under(PREFIX)?.into_iter().map(with_contact).collect()
    }

    /// Adds the feed at `url`, or without a `contact` removes it.
    pub fn set_added_feed(&self, url: &str, contact: Option<&str>) -> Result<()> {
        self.set_cursor(&format!("{PREFIX}{url}"), contact)
    }
}

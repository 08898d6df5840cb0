//! The feeds that were added through the HTTP API. They are kept among the cursors.
//!
//! Invariant: the log holds no key. An address with one is in a file of its own, and the log has
//! what stands for it.

use url::Url;

use super::log::Store;
use super::private;
use crate::error::{Error, Result};
use crate::records::address;

const PREFIX: &str = "added feed ";

/// The file of the addresses that hold keys, one a line.
pub(super) const FEED_KEYS: &str = "feed-keys";

impl Store {
    /// What each one is listed as.
    pub fn added_feed_ids(&self) -> Result<Vec<String>> {
        self.cursors_under(PREFIX)
    }

    /// Each one's address, with the contact that its site is told, which may be empty.
    pub fn added_feeds(&self) -> Result<Vec<(Url, String)>> {
        let keyed = self.keyed_feeds();
        let with_contact = |id: String| {
            let url = keyed.iter().find(|url| address::id(url) == id).cloned();
            // An earlier format has every address in the log, and is read before it is migrated.
            let is_whole =
                |url: &Url| url.as_str() == id && !url.query().is_some_and(address::is_hash);
            let url = url.or_else(|| Url::parse(&id).ok().filter(is_whole));
            let lost = || Error::Corrupt(format!("`{FEED_KEYS}` lacks the feed {id}"));
            Ok((url.ok_or_else(lost)?, self.cursor(&format!("{PREFIX}{id}"))?.unwrap_or_default()))
        };
        self.added_feed_ids()?.into_iter().map(with_contact).collect()
    }

    /// Adds the feed at `url`, whose site is told `contact`.
    pub fn add_feed(&self, url: &Url, contact: &str) -> Result<()> {
        let id = address::id(url);
        if id != url.as_str() {
            self.set_keyed_feed(&id, Some(url))?;
        }
        self.set_cursor(&format!("{PREFIX}{id}"), Some(contact))
    }

    /// Removes the feed that has this address, or is listed so.
    pub fn remove_feed(&self, text: &str) -> Result<()> {
        let by_address = Url::parse(text.trim()).ok().map(|url| address::id(&url));
        for id in by_address.iter().map(String::as_str).chain([text]) {
            self.set_cursor(&format!("{PREFIX}{id}"), None)?;
            self.set_keyed_feed(id, None)?;
        }
        Ok(())
    }

    fn keyed_feeds(&self) -> Vec<Url> {
        let bytes = std::fs::read(self.folder.join(FEED_KEYS)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).lines().filter_map(|line| Url::parse(line).ok()).collect()
    }

    fn set_keyed_feed(&self, id: &str, url: Option<&Url>) -> Result<()> {
        let before = self.keyed_feeds();
        let after: Vec<_> =
            before.iter().filter(|known| address::id(known) != id).chain(url).collect();
        if after.iter().copied().eq(&before) {
            return Ok(());
        }
        let lines: String = after.iter().map(|url| format!("{url}\n")).collect();
        let path = self.folder.join(FEED_KEYS);
        private::replace(&path, lines.as_bytes()).map_err(Error::at(&path))
    }
}

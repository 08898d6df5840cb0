//! Which revisions of a wiki's page are worth reading.

use std::time::Duration;

use relflow_core::time::{DAY, Time};
use serde_json::Value;

use super::mediawiki::list;

/// A revert takes back at most this many revisions, as MediaWiki itself reckons.
pub const REVERT_DEPTH: usize = 15;

/// A text that has stood for longer than this before it was reverted is part of the page's history.
const REVERT_TIME: i64 = 7 * DAY;

/// One revision of a page.
#[derive(Clone)]
pub struct WikiRevision {
    pub number: u64,
    pub time: Option<Time>,
    /// The hash of its text, if the wiki gives one.
    hash: Option<String>,
    /// Whether its text is hidden, or the wiki has marked it as reverted.
    is_void: bool,
}

impl WikiRevision {
    /// The revision that the API lists as `listed`.
    pub fn of(listed: &Value) -> Self {
        let is_reverted = list(&listed["tags"]).iter().any(|tag| tag == "mw-reverted");
        Self {
            number: listed["revid"].as_u64().unwrap_or(0),
            time: listed["timestamp"].as_str().and_then(|time| time.parse().ok()),
            hash: listed["sha1"].as_str().map(String::from),
            // A revision whose hash is hidden has had its text hidden too.
            is_void: is_reverted || !listed["sha1hidden"].is_null(),
        }
    }

    /// Whether it was made within the last `span`.
    pub fn is_younger_than(&self, span: Duration) -> bool {
        self.time.is_some_and(|time| i128::from(Time::now().0 - time.0) < span.as_micros() as i128)
    }
}

/// Those of `all`, which has the latest first, that can be read and were not reverted.
pub fn standing(all: &[WikiRevision]) -> Vec<WikiRevision> {
    let mut standing = Vec::new();
    let mut rest = all;
    while let Some((latest, older)) = rest.split_first() {
        // The latest text stands even if it was once reverted, and then put back.
        let is_page_now = rest.len() == all.len() && latest.hash.is_some();
        if !latest.is_void || is_page_now {
            standing.push(latest.clone());
        }
        let is_recent = |revision: &&WikiRevision| {
            latest.time.zip(revision.time).is_none_or(|(now, then)| now.0 - then.0 <= REVERT_TIME)
        };
        let undone = older.iter().take(REVERT_DEPTH).take_while(is_recent).count();
        let restored = older
            .iter()
            .take(undone + 1)
            .position(|revision| revision.hash.is_some() && revision.hash == latest.hash);
        rest = &older[restored.unwrap_or(0)..];
    }
    standing
}

/// At most `most` of `revisions`, which has the latest first: that one, and others spread evenly.
/// They come with the oldest first.
pub fn spread(revisions: &[WikiRevision], most: usize) -> impl Iterator<Item = &WikiRevision> {
    let count = revisions.len().min(most);
    (0..count).rev().map(move |step| &revisions[step * (revisions.len() - 1) / (count - 1).max(1)])
}

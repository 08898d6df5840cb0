//! Keeps a feed's item one document when the feed gives it a new id.
//!
//! Some publishers count an item's edits in its id, as `…#0` and `…#1`, and some make the id anew
//! for each request. Others tell different items apart in just those ways. So an item takes an
//! earlier one's place only if it also has that one's address and most of its content.

use relflow_core::id::fingerprint;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::records::Document;
use crate::sources::feed::page_of;

/// How many items are remembered that the feed no longer has.
const DEPARTED: usize = 200;

/// What is remembered of an item.
#[derive(Clone, Serialize, Deserialize)]
pub struct Known {
    /// The id of its document.
    document: String,
    /// The hashes of its id in the feed, whole and without a fragment.
    id: u64,
    stem: u64,
    /// The hash of its [page](page_of).
    page: u64,
    /// The hashes of its title, its text and its time.
    content: [u64; 3],
}

impl Known {
    fn of(item: &Document) -> Option<Self> {
        let id = item.id.as_deref()?;
        let page = page_of(item);
        Some(Self {
            document: id.into(),
            id: fingerprint(&id),
            stem: fingerprint(&id.split('#').next()),
            page: fingerprint(&page),
            content: [fingerprint(&item.title), fingerprint(&item.text), fingerprint(&item.time)],
        })
    }

    /// Whether `later` is this item under another id. If this id is `still_listed`, the feed has
    /// both, and only a true repeat is.
    fn goes_on_as(&self, later: &Self, still_listed: bool) -> bool {
        let shared = self
            .content
            .iter()
            .zip(later.content)
            .filter(|(earlier, other)| **earlier == *other)
            .count();
        let needed = if self.stem == later.stem && !still_listed { 2 } else { 3 };
        self.page == later.page && shared >= needed
    }
}

/// Gives each of `items` the id of the document that it is a version of. Returns what to remember
/// in place of what was `known`.
pub fn identify(items: &mut [Document], known: Vec<Known>) -> Vec<Known> {
    let listed: FxHashSet<_> =
        items.iter().filter_map(Known::of).map(|listed_item| listed_item.id).collect();
    let by_id: rustc_hash::FxHashMap<_, _> = known.iter().map(|entry| (entry.id, entry)).collect();
    let mut by_page = rustc_hash::FxHashMap::<u64, Vec<Known>>::default();
    for entry in &known {
        by_page.entry(entry.page).or_default().push(entry.clone());
    }

    let mut next = Vec::new();
    for item in items {
        let Some(mut current) = Known::of(item) else { continue };
        let at_page = by_page.entry(current.page).or_default();
        let goes_on = |earlier: &&Known| earlier.goes_on_as(&current, listed.contains(&earlier.id));
        // A feed whose items all share one link would otherwise take quadratic time.
        let earlier = by_id
            .get(&current.id)
            .copied()
            .or_else(|| at_page.iter().rev().take(DEPARTED).find(goes_on));
        if let Some(earlier) = earlier {
            current.document = earlier.document.clone();
        }
        item.id = Some(current.document.clone());
        at_page.push(current.clone());
        next.push(current);
    }
    next.extend(known.into_iter().filter(|entry| !listed.contains(&entry.id)).take(DEPARTED));
    next
}

//! What an archive has shown so far, by which a revisit gets its text.
//!
//! A revisit of what another file holds, or of what has been dropped from here, leaves the stored
//! page as it is.

use std::collections::VecDeque;
use std::sync::Arc;

use relflow_core::id::{fingerprint, hash};
use rustc_hash::FxHashMap;

use super::record::ArchiveRecord;
use crate::records::Document;
use crate::sources::unpack::Allowance;

/// About so much of the latest pages is held.
const HELD_BYTES: usize = 64 << 20;

/// What holding a page takes besides its text.
const PAGE_BYTES: usize = 400;

/// A page that was seen, with the keys under which a revisit may ask for it.
struct Visit {
    keys: Vec<u64>,
    bytes: usize,
}

/// The latest pages of one archive.
#[derive(Default)]
pub struct Visits {
    pages: FxHashMap<u64, Arc<Document>>,
    /// The oldest first.
    order: VecDeque<Visit>,
    bytes: usize,
    /// For each address, a hash of what it last showed.
    shown: FxHashMap<u64, u64>,
}

impl Visits {
    /// The version that `record` stands for, unless it holds no text or is no news.
    pub fn document(
        &mut self,
        record: &ArchiveRecord,
        allowance: &Allowance,
    ) -> Option<Result<Document, String>> {
        let page = match record.page(allowance) {
            Some(Ok(page)) if page.deleted => page,
            _ if record.is_revisit() => self.revisited(record)?,
            Some(Ok(page)) => {
                self.hold(record, &page);
                page
            }
            failure => return failure,
        };
        let content = fingerprint(&(&page.title, &page.text));
        let before = self.shown.insert(hash(record.url().as_bytes()), content);
        (!record.is_revisit() || before != Some(content)).then(|| record.with_origin(page))
    }

    fn revisited(&self, record: &ArchiveRecord) -> Option<Document> {
        let named = |name| record.head.get(name);
        let origin = [named("WARC-Refers-To-Target-URI"), named("WARC-Refers-To-Date")].concat();
        let keys = keys([named("WARC-Refers-To"), named("WARC-Payload-Digest"), &origin]);
        keys.iter().find_map(|key| self.pages.get(key)).map(|page| (**page).clone())
    }

    fn hold(&mut self, record: &ArchiveRecord, page: &Document) {
        let named = |name| record.head.get(name);
        let origin = [record.url(), named("WARC-Date")].concat();
        let keys = keys([named("WARC-Record-ID"), named("WARC-Payload-Digest"), &origin]);
        let shared = Arc::new(page.clone());
        self.pages.extend(keys.iter().map(|&key| (key, shared.clone())));
        let bytes = PAGE_BYTES + page.body().len();
        self.bytes += bytes;
        self.order.push_back(Visit { keys, bytes });
        while self.bytes > HELD_BYTES
            && let Some(oldest) = self.order.pop_front()
        {
            self.bytes -= oldest.bytes;
            for key in oldest.keys {
                self.pages.remove(&key);
            }
        }
    }
}

fn keys(names: [&str; 3]) -> Vec<u64> {
    names.into_iter().filter(|name| !name.is_empty()).map(|name| hash(name.as_bytes())).collect()
}

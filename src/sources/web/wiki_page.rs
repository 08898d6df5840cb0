//! Brings one page of a wiki up to date in the store.
//!
//! Invariant: an edit is read only once it has been seen to stand for a while, and never if it was
//! reverted. A revision that cannot be read holds up no later one.

use std::time::Duration;

use relflow_core::time::Time;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::address::Address;
use super::client::Web;
use super::mediawiki::{call, link, list};
use super::revisions::{REVERT_DEPTH, WikiRevision, spread, standing};
use crate::error::{Error, Result};
use crate::records::{Batch, Dating, Document, Rejected};
use crate::sources::Parsed;
use crate::sources::html::text_of;
use crate::sources::outlet::Outlet;

/// What on a wiki page is not its prose.
const NOT_PROSE: &str = "table, figure, sup, h1, h2, h3, h4, h5, h6, .mw-editsection, .toc, \
    .thumb, .hatnote, .navbox, .references, .reflist, .refbegin, .noprint";

/// The API lists this many revisions in a request.
const REVISIONS_LISTED: &str = "500";

/// A page's past is sampled from at most this many lists of revisions.
const LISTS: usize = 10;

/// How far a page has been read.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Place {
    /// The last revision that has been read or passed over.
    revision: u64,
    /// The time of the page's latest version in the store.
    time: Time,
    is_gone: bool,
    /// The wiki's number for the page, which a move keeps.
    #[serde(default)]
    page: Option<u64>,
    /// A later revision, and when it was first seen.
    #[serde(default)]
    waiting: Option<(u64, Time)>,
}

/// A page, as the document with some id.
pub struct WikiPage<'a> {
    /// It is also the key of its cursor.
    pub id: String,
    place: Option<Place>,
    api: &'a Address,
    /// The most revisions that are read at once.
    most: usize,
    /// How long an edit must stand.
    settling: Duration,
    web: &'a Web,
    outlet: &'a dyn Outlet,
}

impl<'a> WikiPage<'a> {
    pub fn open(
        id: String,
        api: &'a Address,
        most: usize,
        settling: Duration,
        web: &'a Web,
        outlet: &'a dyn Outlet,
    ) -> Result<Self> {
        Ok(Self { place: outlet.place(&id)?, id, api, most, settling, web, outlet })
    }

    /// The key of the cursor that holds the id of the page with this `number`.
    pub fn key_by_number(api: &Address, number: u64) -> String {
        format!("wiki page {number} {}", api.key())
    }

    pub fn was_read(&self) -> bool {
        self.place.is_some()
    }

    /// Whether it has been read, and not withdrawn.
    pub fn stands(&self) -> bool {
        self.place.is_some_and(|place| !place.is_gone)
    }

    /// The wiki's number for it, if it stands and that is known.
    pub fn standing_number(&self) -> Option<u64> {
        self.place.filter(|_| self.stands())?.page
    }

    /// Withdraws it, if it stands.
    pub fn withdraw(mut self) -> Result<()> {
        let Some(place) = self.place.filter(|_| self.stands()) else { return Ok(()) };
        let time = self.next_time(Time::now());
        let deletion = Document::deletion(&self.id).with_time(time);
        self.store(vec![Ok(deletion)], Place { time, is_gone: true, waiting: None, ..place })
    }

    /// Withdraws it once the latest revision in its `info`, which says nothing, has stood for a while.
    pub fn withdraw_once_settled(mut self, info: &Value) -> Result<()> {
        let Some(place) = self.place else { return Ok(()) };
        let latest = info["lastrevid"].as_u64().unwrap_or(0);
        match place.waiting.filter(|&(revision, _)| revision == latest) {
            Some((_, seen)) if self.has_settled(seen) => self.withdraw(),
            Some(_) => Ok(()),
            None => self.store(Vec::new(), Place { waiting: Some((latest, Time::now())), ..place }),
        }
    }

    /// Whether an edit that was first `seen` then has stood for long enough.
    fn has_settled(&self, seen: Time) -> bool {
        i128::from(Time::now().0 - seen.0) >= self.settling.as_micros() as i128
    }

    /// Stores what is new and has settled, by the API's `info` on the page.
    pub fn catch_up(mut self, info: &Value) -> Result<()> {
        let latest = info["lastrevid"].as_u64().unwrap_or(0);
        let Some(place) = self.place.filter(|_| self.stands()) else {
            return self.read(info, None);
        };
        let place = Place { page: info["pageid"].as_u64(), ..place };
        match place.waiting {
            _ if latest == place.revision => {
                self.store(Vec::new(), Place { waiting: None, ..place })
            }
            Some((revision, seen)) if self.has_settled(seen) => {
                self.read(info, Some(revision.min(latest)))
            }
            Some(_) => Ok(()),
            None => self.store(Vec::new(), Place { waiting: Some((latest, Time::now())), ..place }),
        }
    }

    /// Stores some of the unread revisions up to the `settled` one, the oldest first. If none is
    /// known to have settled, the wiki's own times decide.
    fn read(&mut self, info: &Value, settled: Option<u64>) -> Result<()> {
        let title = info["title"].as_str().unwrap_or("");
        let all = self.revisions(title)?;
        let mut unread = standing(&all);
        match settled {
            Some(settled) => unread.retain(|revision| revision.number <= settled),
            None if unread.iter().all(|revision| revision.is_younger_than(self.settling)) => {}
            None => unread.retain(|revision| !revision.is_younger_than(self.settling)),
        }
        // After a page or a revision was deleted or restored, the latest may be an old one.
        let last_read = self.place.map_or(0, |place| place.revision);
        let must_read_one = !self.stands() || settled < Some(last_read);
        let new = unread.iter().take_while(|revision| revision.number > last_read).count();
        unread.truncate(new.max(must_read_one.into()));

        let page = info["pageid"].as_u64();
        let mut failures = Vec::new();
        for revision in spread(&unread, self.most) {
            match self.version(title, revision) {
                Ok((document, time)) => {
                    let skipped =
                        failures.drain(..).map(|(number, error)| Err(self.skipped(number, &error)));
                    let records = skipped.chain([Ok(document)]).collect();
                    let place = Place {
                        revision: revision.number,
                        time,
                        is_gone: false,
                        page,
                        waiting: None,
                    };
                    self.store(records, place)?;
                }
                Err(Error::Stopped) => return Err(Error::Stopped),
                Err(error) => failures.push((revision.number, error)),
            }
        }
        // The latest is tried again at the next poll, or gives way to a later one then.
        let waiting =
            failures.last().map(|_| (info["lastrevid"].as_u64().unwrap_or(0), Time::now()));
        if let Some((place, settled)) = self.place.zip(settled) {
            let revision = if failures.is_empty() { settled } else { place.revision };
            self.store(Vec::new(), Place { revision, waiting, ..place })?;
        }
        failures.pop().map_or(Ok(()), |(_, error)| Err(error))
    }

    fn skipped(&self, revision: u64, error: &Error) -> Rejected {
        let cause = format!("revision {revision} cannot be read: {error}");
        Rejected::new(&self.api.shown(), 0, cause, &self.id).of_document(Some(self.id.clone()))
    }

    /// The document of `revision`, and its time. The wiki renders it, since only it knows its
    /// templates.
    fn version(&self, title: &str, revision: &WikiRevision) -> Result<(Document, Time)> {
        let number = revision.number.to_string();
        let parameters = [
            ("action", "parse"),
            ("prop", "text"),
            ("disablelimitreport", "1"),
            ("oldid", &number),
        ];
        let reply = call(self.web, self.api, &parameters)?;
        let text = text_of(reply["parse"]["text"].as_str().unwrap_or(""), NOT_PROSE);
        let time = self.next_time(revision.time.unwrap_or_else(Time::now));
        let document = Document {
            url: link(self.api, "oldid", revision.number),
            source: Some(title.into()),
            // A page that has been blanked says nothing any more.
            deleted: text.trim().is_empty(),
            ..Document::new(text).with_id(&self.id).with_time(time)
        };
        Ok((document, time))
    }

    /// `time`, or the first that is later than the stored version's. Timestamps are whole seconds,
    /// and two edits can share one.
    fn next_time(&self, time: Time) -> Time {
        self.place.map_or(time, |place| time.max(Time(place.time.0 + 1)))
    }

    /// The unread revisions, the latest first, and enough others to tell which are reverts.
    fn revisions(&self, title: &str) -> Result<Vec<WikiRevision>> {
        let last_read = self.place.map_or(0, |place| place.revision);
        let mut all: Vec<WikiRevision> = Vec::new();
        let mut continuation: Option<String> = None;
        for _ in 0..LISTS {
            let mut parameters = vec![
                ("action", "query"),
                ("prop", "revisions"),
                ("rvprop", "ids|timestamp|sha1|tags"),
                ("rvlimit", REVISIONS_LISTED),
                ("titles", title),
            ];
            parameters.extend(continuation.as_deref().map(|token| ("rvcontinue", token)));
            let reply = call(self.web, self.api, &parameters)?;
            all.extend(list(&reply["query"]["pages"][0]["revisions"]).iter().map(WikiRevision::of));
            let has_enough =
                all.iter().filter(|revision| revision.number <= last_read).count() > REVERT_DEPTH;
            match reply["continue"]["rvcontinue"].as_str() {
                Some(next) if !has_enough => continuation = Some(next.into()),
                _ => break,
            }
        }
        Ok(all)
    }

    /// Stores `records`, and moves the cursor to `place`.
    fn store(&mut self, records: Vec<Parsed<Document>>, place: Place) -> Result<()> {
        if records.is_empty() && self.place == Some(place) {
            return Ok(());
        }
        let mut cursors = vec![(self.id.clone(), Some(json!(place).to_string()))];
        let by_number =
            |number| (Self::key_by_number(self.api, number), Some(json!(self.id).to_string()));
        cursors.extend(place.page.map(by_number));
        self.place = Some(place);
        self.outlet.put(Batch { cursors, ..Batch::of(records, Dating::AsGiven) })
    }
}

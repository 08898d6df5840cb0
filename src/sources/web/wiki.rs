//! Pages of a MediaWiki: some past revisions as history, then each change.
//!
//! The stored versions of a page have strictly rising times, so that each replaces the one before.

use std::num::NonZeroUsize;

use relflow_core::time::Time;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::address::Address;
use super::client::Web;
use super::reply::failure;
use crate::error::Result;
use crate::records::{Dating, Document, Interval};
use crate::sources::html::text_of;
use crate::sources::outlet::{Outlet, each_in_turn};

/// What on a wiki page is not its prose.
const NOT_PROSE: &str = "table, figure, sup, h1, h2, h3, h4, h5, h6, .mw-editsection, .toc, \
    .thumb, .hatnote, .navbox, .references, .reflist, .refbegin, .noprint";

/// The API lists this many revisions in a request, and takes this many titles.
const REVISIONS_LISTED: &str = "500";
const TITLES_ASKED: usize = 50;

/// A page's past is sampled from at most this many lists of revisions.
const LISTS: usize = 10;

/// How many unread revisions are read, unless the source says.
const USUAL_REVISIONS: NonZeroUsize = NonZeroUsize::new(12).unwrap();

/// A `mediawiki` source.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wiki {
    /// The wiki's `api.php`.
    pub url: Address,
    /// The pause between polls.
    pub every: Option<Interval>,
    /// The pages; if there are none, those named as the watched things are.
    pub titles: Vec<String>,
    /// How many of a page's unread revisions are read, spread evenly up to the latest.
    pub revisions: NonZeroUsize,
}

impl Default for Wiki {
    fn default() -> Self {
        Self { url: wikipedia(), every: None, titles: Vec::new(), revisions: USUAL_REVISIONS }
    }
}

/// The API of the English Wikipedia.
pub fn wikipedia() -> Address {
    Address("https://en.wikipedia.org/w/api.php".parse().expect("a valid address"))
}

/// Calls the Action API, whose errors come with status 200.
pub fn call(web: &Web, api: &Address, parameters: &[(&str, &str)]) -> Result<Value> {
    // With `maxlag`, a wiki that is overloaded says so instead of answering.
    let common = [("format", "json"), ("formatversion", "2"), ("maxlag", "5")];
    let reply = web.call(&api.with(&common).with(parameters), None, None)?;
    if let Some(code) = reply["error"]["code"].as_str() {
        let info = reply["error"]["info"].as_str().unwrap_or("");
        return Err(failure(api, format_args!("{code}: {info}")));
    }
    if reply["query"].is_null() && reply["parse"].is_null() {
        return Err(failure(api, "this is no MediaWiki API"));
    }
    Ok(reply)
}

/// The address of a page of the wiki, by `curid` or `oldid`.
pub fn link(api: &Address, key: &str, number: &Value) -> Option<String> {
    let index = api.join("index.php").ok()?;
    let number = number.as_u64()?.to_string();
    Some(index.with(&[(key, &number)]).to_string())
}

/// The elements of a JSON list, or none.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The last revision that was read of a page.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Place {
    revision: u64,
    /// The time of the page's latest version in the store.
    time: Time,
    is_gone: bool,
}

impl Place {
    /// `time`, or the first that is later than the stored version's.
    fn next_time(self, time: Time) -> Time {
        time.max(Time(self.time.0 + 1))
    }
}

/// Withdraws the page called `id`, if it has been read and stands.
fn withdraw(id: &str, outlet: &dyn Outlet) -> Result<()> {
    let Some(place) = outlet.place::<Place>(id)?.filter(|place| !place.is_gone) else {
        return Ok(());
    };
    let time = place.next_time(Time::now());
    let deletion = Document::deletion(id).with_time(time);
    let place = Place { time, is_gone: true, ..place };
    outlet.deliver(vec![Ok(deletion)], Dating::AsGiven, id, Some(place))
}

impl Wiki {
    /// Stores the revisions that are new. Asking for the pages' latest revisions, fifty at a time,
    /// costs less than reading all recent changes, and misses nothing after a long pause.
    pub fn poll(&self, web: &Web, outlet: &dyn Outlet) -> Result<()> {
        let matcher = outlet.matcher()?;
        let watched = matcher.watchlist().entities.iter().map(|entity| entity.name.clone());
        let titles = if self.titles.is_empty() { watched.collect() } else { self.titles.clone() };
        if titles.is_empty() {
            return Err(failure(&self.url, "there are no `titles`, and no names are watched"));
        }
        each_in_turn(titles.chunks(TITLES_ASKED), |titles| self.poll_titles(titles, web, outlet))
    }

    fn poll_titles(&self, titles: &[String], web: &Web, outlet: &dyn Outlet) -> Result<()> {
        let titles = titles.join("|");
        let parameters =
            [("action", "query"), ("prop", "info"), ("redirects", "1"), ("titles", &titles)];
        let reply = call(web, &self.url, &parameters)?;
        // A page that has moved is read under its new title, and withdrawn under the old.
        for moved in list(&reply["query"]["redirects"]) {
            let old_title = moved["from"].as_str().unwrap_or("");
            withdraw(&self.id(old_title), outlet)?;
        }
        each_in_turn(list(&reply["query"]["pages"]), |page| self.poll_page(page, web, outlet))
    }

    /// Stores what is new of the page that the API's `info` is about.
    fn poll_page(&self, info: &Value, web: &Web, outlet: &dyn Outlet) -> Result<()> {
        let title = info["title"].as_str().unwrap_or("");
        let id = self.id(title);
        let place = outlet.place::<Place>(&id)?;
        let Some(latest) = info["lastrevid"].as_u64() else {
            // A page that was read has been deleted; any other title is likely mistyped.
            return match place {
                Some(_) => withdraw(&id, outlet),
                None => Err(failure(&self.url, format_args!("there is no page {title:?}"))),
            };
        };
        if place.is_some_and(|place| place.revision == latest && !place.is_gone) {
            return Ok(());
        }
        self.catch_up(title, place, web, outlet)
    }

    /// The id of a page's document, which is also the key of its cursor.
    fn id(&self, title: &str) -> String {
        format!("{} {title}", self.url.key())
    }

    /// Stores some of the revisions after `place`, evenly spread and the oldest first.
    fn catch_up(
        &self,
        title: &str,
        mut place: Option<Place>,
        web: &Web,
        outlet: &dyn Outlet,
    ) -> Result<()> {
        let id = self.id(title);
        let unread = self.revisions_after(title, place, web)?;
        let count = unread.len().min(self.revisions.get());
        // Step 0 is the latest revision, which is thus always among them.
        for step in (0..count).rev() {
            let revision = &unread[step * (unread.len() - 1) / (count - 1).max(1)];
            let number = revision["revid"].as_u64().unwrap_or(0);
            let text = self.prose_of(number, web)?;
            let timestamp = revision["timestamp"].as_str().and_then(|time| time.parse().ok());
            let made = timestamp.unwrap_or_else(Time::now);
            // Timestamps are whole seconds, and two edits can share one.
            let time = place.map_or(made, |place| place.next_time(made));
            let page = Document {
                url: link(&self.url, "oldid", &revision["revid"]),
                source: Some(title.into()),
                // A page that has been blanked says nothing any more.
                deleted: text.trim().is_empty(),
                ..Document::new(text).with_id(&id).with_time(time)
            };
            place = Some(Place { revision: number, time, is_gone: false });
            outlet.deliver(vec![Ok(page)], Dating::AsGiven, &id, place)?;
        }
        Ok(())
    }

    /// The text of a revision. The wiki renders it, since only it knows its templates.
    fn prose_of(&self, revision: u64, web: &Web) -> Result<String> {
        let parameters = [
            ("action", "parse"),
            ("prop", "text"),
            ("disablelimitreport", "1"),
            ("oldid", &revision.to_string()),
        ];
        let reply = call(web, &self.url, &parameters)?;
        Ok(text_of(reply["parse"]["text"].as_str().unwrap_or(""), NOT_PROSE))
    }

    /// The readable revisions after `place`, the latest first.
    fn revisions_after(&self, title: &str, place: Option<Place>, web: &Web) -> Result<Vec<Value>> {
        let last_read = place.map(|place| place.revision);
        let is_unread = |revision: &&Value| revision["revid"].as_u64() > last_read;
        let mut readable = Vec::new();
        let mut continuation: Option<String> = None;
        for _ in 0..LISTS {
            let mut parameters = vec![
                ("action", "query"),
                ("prop", "revisions"),
                ("rvprop", "ids|timestamp|sha1"),
                ("rvlimit", REVISIONS_LISTED),
                ("titles", title),
            ];
            if let Some(continuation) = &continuation {
                parameters.push(("rvcontinue", continuation));
            }
            let reply = call(web, &self.url, &parameters)?;
            let listed = list(&reply["query"]["pages"][0]["revisions"]);
            let mut unread = listed.iter().take_while(is_unread).count();
            // After a page or a revision was deleted or restored, the latest may be an old one.
            if readable.is_empty() {
                unread = unread.max(1);
            }
            // A revision whose hash is hidden has had its text hidden too.
            let shown = listed.iter().take(unread).filter(|one| one["sha1hidden"].is_null());
            readable.extend(shown.cloned());
            match reply["continue"]["rvcontinue"].as_str() {
                Some(next) if unread >= listed.len() => continuation = Some(next.into()),
                _ => break,
            }
        }
        Ok(readable)
    }
}

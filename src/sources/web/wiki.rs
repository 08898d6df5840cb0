//! Pages of a MediaWiki: some past revisions as history, then each change.

use relflow_core::time::Time;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::reply::failure;
use super::{Address, Web};
use crate::error::Result;
use crate::records::{Dating, Document, Interval};
use crate::sources::html::text_of;
use crate::sources::outlet::{Outlet, each_in_turn};

/// What on a wiki page is not its prose.
const APPARATUS: &str = "table, figure, sup, h1, h2, h3, h4, h5, h6, .mw-editsection, .toc, .thumb, .hatnote, .navbox, .references, .reflist, .refbegin, .noprint";

/// The API lists this many revisions in a request, and takes this many titles.
const REVISIONS_LISTED: &str = "500";
const TITLES_ASKED: usize = 50;

/// A page's past is sampled from at most this many lists of revisions.
const LISTS: usize = 10;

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
    pub revisions: std::num::NonZeroUsize,
}

impl Default for Wiki {
    fn default() -> Self {
        Self {
            url: wikipedia(),
            every: None,
            titles: Vec::new(),
            revisions: std::num::NonZeroUsize::MIN.saturating_add(11),
        }
    }
}

/// The API of the English Wikipedia.
pub fn wikipedia() -> Address {
    Address("https://en.wikipedia.org/w/api.php".parse().expect("a valid address"))
}

/// Calls the Action API, whose errors come with status 200.
pub fn call(web: &Web, api: &Address, parameters: &[(&str, &str)]) -> Result<Value> {
    let reply = web.call(
        &api.with(&[("format", "json"), ("formatversion", "2"), ("maxlag", "5")]).with(parameters),
        None,
        None,
    )?;
    match reply["error"]["code"].as_str() {
        Some(code) => Err(failure(
            api,
            format_args!("{code}: {}", reply["error"]["info"].as_str().unwrap_or("")),
        )),
        None if reply["query"].is_null() && reply["parse"].is_null() => {
            Err(failure(api, "this is no MediaWiki API"))
        }
        None => Ok(reply),
    }
}

/// The address of a page of the wiki, by `curid` or `oldid`.
pub fn link(api: &Address, key: &str, number: &Value) -> Option<String> {
    Some(api.join("index.php").ok()?.with(&[(key, &number.as_u64()?.to_string())]).to_string())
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

/// Withdraws the page called `id`, if it has been read and stands.
fn withdraw(id: &str, outlet: &dyn Outlet) -> Result<()> {
    let Some(place) = outlet.place::<Place>(id)?.filter(|place| !place.is_gone) else {
        return Ok(());
    };
    let time = Time::now().max(Time(place.time.0 + 1));
    outlet.deliver(
        vec![Ok(Document::deletion(id).with_time(time))],
        Dating::AsGiven,
        id,
        Some(Place { time, is_gone: true, ..place }),
    )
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
        each_in_turn(titles.chunks(TITLES_ASKED), |titles| {
            let reply = call(
                web,
                &self.url,
                &[
                    ("action", "query"),
                    ("prop", "info"),
                    ("redirects", "1"),
                    ("titles", &titles.join("|")),
                ],
            )?;
            // A page that has moved is read under its new title, and withdrawn under the old.
            for moved in list(&reply["query"]["redirects"]) {
                withdraw(&self.id(moved["from"].as_str().unwrap_or("")), outlet)?;
            }
            each_in_turn(list(&reply["query"]["pages"]), |page| {
                let title = page["title"].as_str().unwrap_or("");
                let id = self.id(title);
                match (page["lastrevid"].as_u64(), outlet.place::<Place>(&id)?) {
                    (Some(latest), Some(place)) if latest == place.revision && !place.is_gone => {
                        Ok(())
                    }
                    (Some(_), place) => self.catch_up(title, &id, place, web, outlet),
                    (None, Some(_)) => withdraw(&id, outlet),
                    (None, None) => {
                        Err(failure(&self.url, format_args!("there is no page {title:?}")))
                    }
                }
            })
        })
    }

    fn id(&self, title: &str) -> String {
        format!("{} {title}", self.url.key())
    }

    fn catch_up(
        &self,
        title: &str,
        id: &str,
        mut place: Option<Place>,
        web: &Web,
        outlet: &dyn Outlet,
    ) -> Result<()> {
        let unread = self.revisions_after(title, place, web)?;
        let count = unread.len().min(self.revisions.get());
        for step in (0..count).rev() {
            let revision = &unread[step * (unread.len() - 1) / (count - 1).max(1)];
            let number = revision["revid"].as_u64().unwrap_or(0);
            let parameters = [
                ("action", "parse"),
                ("prop", "text"),
                ("disablelimitreport", "1"),
                ("oldid", &number.to_string()),
            ];
            let html = call(web, &self.url, &parameters)?;
            let made = revision["timestamp"]
                .as_str()
                .and_then(|time| time.parse().ok())
                .unwrap_or_else(Time::now);
            // Timestamps are whole seconds, and two edits can share one.
            let time = place.map_or(made, |place| made.max(Time(place.time.0 + 1)));
            let text = text_of(html["parse"]["text"].as_str().unwrap_or(""), APPARATUS);
            let (url, source) = (link(&self.url, "oldid", &revision["revid"]), Some(title.into()));
            let page = Document {
                url,
                source,
                deleted: text.trim().is_empty(),
                ..Document::new(text).with_id(id).with_time(time)
            };
            place = Some(Place { revision: number, time, is_gone: false });
            outlet.deliver(vec![Ok(page)], Dating::AsGiven, id, place)?;
        }
        Ok(())
    }

    /// The readable revisions after `place`, the latest first.
    fn revisions_after(&self, title: &str, place: Option<Place>, web: &Web) -> Result<Vec<Value>> {
        let (mut all, mut next) = (Vec::new(), None::<String>);
        for _ in 0..LISTS {
            let mut parameters = vec![
                ("action", "query"),
                ("prop", "revisions"),
                ("rvprop", "ids|timestamp|sha1"),
                ("rvlimit", REVISIONS_LISTED),
                ("titles", title),
            ];
            parameters.extend(next.as_deref().map(|next| ("rvcontinue", next)));
            let reply = call(web, &self.url, &parameters)?;
            let listed = list(&reply["query"]["pages"][0]["revisions"]);
            let is_unread =
                |revision: &Value| revision["revid"].as_u64() > place.map(|place| place.revision);
            // After a page or a revision was deleted or restored, the latest may be an old one.
            let least = usize::from(all.is_empty());
            let unread = listed
                .iter()
                .take(listed.iter().take_while(|revision| is_unread(revision)).count().max(least));
            all.extend(unread.clone().filter(|revision| revision["sha1hidden"].is_null()).cloned());
            next = reply["continue"]["rvcontinue"]
                .as_str()
                .filter(|_| unread.count() == listed.len())
                .map(String::from);
            if next.is_none() {
                break;
            }
        }
        Ok(all)
    }
}

//! RSS, Atom and JSON feeds. An item that leaves a feed stays in the store.

use std::collections::BTreeSet;

use feed_rs::model::{Entry, Text};
use relflow_core::id::fingerprint;
use relflow_core::time::Time;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::pages::main_text;
use super::reply::{Validators, failure};
use super::{Address, Web};
use crate::error::{Error, Result};
use crate::records::{Dating, Document, Interval};
use crate::sources::html::{charset, text_of};
use crate::sources::outlet::{Outlet, each_in_turn};

/// A `feed` source.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feed {
    /// The feeds.
    pub urls: Vec<Address>,
    /// The pause between polls.
    pub every: Option<Interval>,
    /// Whether an item's text is that of the page it links to.
    #[serde(default)]
    pub follow_links: bool,
}

/// How far a feed has been read.
#[derive(Default, Serialize, Deserialize)]
struct Place {
    validators: Validators,
    /// The hashes of the items that it had, so that no link is followed twice.
    items: BTreeSet<u64>,
}

impl Feed {
    /// Stores the items that are new or have changed.
    pub fn poll(&self, web: &Web, outlet: &dyn Outlet) -> Result<()> {
        each_in_turn(&self.urls, |address| self.read(address, web, outlet))
    }

    fn read(&self, address: &Address, web: &Web, outlet: &dyn Outlet) -> Result<()> {
        let key = format!("feed {}", address.key());
        let place: Place = outlet.place(&key)?.unwrap_or_default();
        let reply = web.get(address, false, &place.validators)?;
        match reply.status.as_u16() {
            304 => return Ok(()),
            200..300 => {}
            _ => return Err(reply.refusal()),
        }
        // The parser's own fall-back for a missing id is random, which would repeat the item.
        let parser = feed_rs::parser::Builder::new()
            .base_uri(Some(reply.address.to_string()))
            .id_generator(|_, _, _| String::new());
        // The parser knows a character set only from an XML declaration.
        let is_declared =
            String::from_utf8_lossy(&reply.body[..reply.body.len().min(200)]).contains("encoding=");
        let decoded = charset(reply.header("content-type"))
            .filter(|_| !is_declared)
            .map(|encoding| encoding.decode(&reply.body).0);
        let parser = parser.build();
        let body = decoded.as_deref().map_or(&reply.body[..], str::as_bytes);
        let feed = parser
            .parse(body)
            .or_else(|cause| parser.parse(&mended(body)[..]).map_err(|_| cause))
            .map_err(|cause| failure(address, format_args!("this is no feed: {cause}")))?;
        let source = feed.title.map(|title| title.content);
        let mut items: Vec<_> = feed
            .entries
            .into_iter()
            .filter_map(|entry| item(address, entry, source.clone()))
            .collect();
        // Items that share an id or a link are not versions of each other.
        let ids: Vec<_> = items.iter().map(|item| item.id.clone()).collect();
        let shared: BTreeSet<_> = {
            let mut seen = BTreeSet::new();
            ids.into_iter().filter(|id| !seen.insert(id.clone())).collect()
        };
        for item in items.iter_mut().filter(|item| shared.contains(&item.id)) {
            item.id = Some(format!("{} {:x}", address.key(), hash(item)));
        }
        let mut next =
            Place { validators: reply.validators(), items: items.iter().map(hash).collect() };
        items.retain(|item| !place.items.contains(&hash(item)));
        // An item whose page cannot be had keeps the feed's own text, and is tried again.
        let followed = each_in_turn(items.iter_mut().filter(|_| self.follow_links), |item| {
            let Some(link) = &item.url else { return Ok(()) };
            let link = reply.address.join(link).map_err(|cause| failure(address, cause))?;
            let page =
                web.get(&link, true, &Validators::default()).and_then(|reply| main_text(&reply));
            item.text = page
                .inspect_err(|_| {
                    next.items.remove(&hash(item));
                    next.validators = Validators::default();
                })?
                .text;
            Ok(())
        });
        if !matches!(followed, Err(Error::Stopped)) {
            outlet.deliver(
                items.into_iter().map(Ok).collect(),
                Dating::AsCurrent,
                &key,
                Some(next),
            )?;
        }
        followed
    }
}

/// `feed` without the slips that its publishers make most.
fn mended(feed: &[u8]) -> Vec<u8> {
    let Ok(mut json) = serde_json::from_slice::<Value>(feed) else {
        return escape_ampersands(feed);
    };
    // JSON Feed asks readers to take a numeric id as text.
    let items = json.get_mut("items").and_then(Value::as_array_mut).into_iter().flatten();
    for id in items.filter_map(|item| item.get_mut("id")).filter(|id| id.is_number()) {
        *id = id.to_string().into();
    }
    json.to_string().into()
}

/// `xml` with each ampersand that starts no reference escaped, as in a careless "AT&T".
fn escape_ampersands(xml: &[u8]) -> Vec<u8> {
    let mut parts = xml.split(|&byte| byte == b'&');
    let start = parts.next().unwrap_or_default().to_vec();
    parts.fold(start, |mut all, part| {
        let is_reference =
            part.iter().find(|byte| !byte.is_ascii_alphanumeric() && **byte != b'#') == Some(&b';');
        all.extend(if is_reference { "&" } else { "&amp;" }.as_bytes().iter().chain(part));
        all
    })
}

fn hash(item: &Document) -> u64 {
    fingerprint(&(&item.id, &item.title, &item.text))
}

/// The document of an entry, unless it has no text. Its id is the entry's, else its link.
fn item(feed: &Address, entry: Entry, source: Option<String>) -> Option<Document> {
    let url = entry
        .links
        .into_iter()
        .find(|link| link.rel.as_deref().is_none_or(|rel| rel == "alternate"))
        .map(|link| link.href);
    let id = Some(entry.id)
        .filter(|id| !id.is_empty())
        .or(url.clone())
        .map(|id| format!("{} {id}", feed.key()));
    let plain = |text: String, is_markup: bool| {
        Some(if is_markup { text_of(&text, "") } else { text })
            .filter(|text| !text.trim().is_empty())
    };
    // RSS does not say whether a text is markup, and it often is.
    let read = |text: Text| {
        plain(
            text.content.clone(),
            text.content_type.as_str().contains("html")
                || text.content.contains("</")
                || text.content.contains("&#"),
        )
    };
    let content = entry
        .content
        .and_then(|content| plain(content.body?, content.content_type.as_str().contains("html")));
    let title = entry.title.and_then(read);
    let text = content.or_else(|| entry.summary.and_then(read));
    let time = entry
        .published
        .or(entry.updated)
        .map(|time| Time(time.timestamp_micros()))
        .filter(|&time| time <= Time::now());
    Document { id, time, title, text, url, source, ..Document::default() }.checked().ok()
}

//! RSS, Atom and JSON feeds.
//!
//! An item keeps its id from poll to poll, and one that leaves a feed stays in the store.

use std::collections::{BTreeMap, BTreeSet};

use feed_rs::model::{Entry, Text};
use relflow_core::id::fingerprint;
use relflow_core::time::Time;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::address::Address;
use super::client::Web;
use super::pages::main_text;
use super::reply::{Reply, Validators, failure};
use crate::error::{Error, Result};
use crate::records::{Dating, Document, Interval};
use crate::sources::encoding::{charset, decode};
use crate::sources::html::text_of;
use crate::sources::outlet::{Outlet, each_in_turn};

/// An XML declaration is looked for in this many bytes.
const DECLARATION_WITHIN: usize = 200;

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
        let mut items = items_in(address, &reply)?;
        let mut next =
            Place { validators: reply.validators(), items: items.iter().map(hash).collect() };
        items.retain(|item| !place.items.contains(&hash(item)));

        let followed = if self.follow_links {
            each_in_turn(&mut items, |item| follow_link(item, address, &reply, &mut next, web))
        } else {
            Ok(())
        };
        // After a stop some links were not tried, and storing their items would mark them as read.
        if !matches!(followed, Err(Error::Stopped)) {
            let records = items.into_iter().map(Ok).collect();
            outlet.deliver(records, Dating::AsCurrent, &key, Some(next))?;
        }
        followed
    }
}

/// Gives `item` the text of the page that it links to. If that cannot be had, the item keeps the
/// feed's own text, and `next` is changed so that it is tried again.
fn follow_link(
    item: &mut Document,
    feed: &Address,
    reply: &Reply,
    next: &mut Place,
    web: &Web,
) -> Result<()> {
    let Some(link) = &item.url else { return Ok(()) };
    let link = reply.address.join(link).map_err(|cause| failure(feed, cause))?;
    let fetched = web.get(&link, true, &Validators::default());
    match fetched.and_then(|page| main_text(&page)) {
        Ok(page) => {
            item.text = page.text;
            Ok(())
        }
        Err(error) => {
            next.items.remove(&hash(item));
            // With its validators the feed would come back as unchanged, without the item.
            next.validators = Validators::default();
            Err(error)
        }
    }
}

/// The items of the feed at `address`.
fn items_in(address: &Address, reply: &Reply) -> Result<Vec<Document>> {
    let feed =
        parse(reply).map_err(|cause| failure(address, format_args!("this is no feed: {cause}")))?;
    let source = feed.title.map(|title| title.content);
    let entries = feed.entries.into_iter();
    let mut items: Vec<_> =
        entries.filter_map(|entry| item(address, entry, source.clone())).collect();

    // Items that share an id or a link are not versions of each other, so each gets its own id.
    let mut uses = BTreeMap::<_, usize>::new();
    for item in &items {
        *uses.entry(item.id.clone()).or_default() += 1;
    }
    for item in items.iter_mut().filter(|item| uses[&item.id] > 1) {
        item.id = Some(format!("{} {:x}", address.key(), hash(item)));
    }
    Ok(items)
}

fn parse(reply: &Reply) -> feed_rs::parser::ParseFeedResult<feed_rs::model::Feed> {
    // The parser's own fall-back for a missing id is random, which would repeat the item.
    let parser = feed_rs::parser::Builder::new()
        .base_uri(Some(reply.address.to_string()))
        .id_generator(|_, _, _| String::new())
        .build();
    // The parser decodes by the XML declaration itself, but knows nothing of the header.
    let decoded = match charset(reply.header("content-type").as_bytes()) {
        Some(encoding) if !declares_encoding(&reply.body) => {
            Some(decode(&reply.body, Some(encoding)))
        }
        _ => None,
    };
    let body = decoded.as_deref().map_or(&reply.body[..], str::as_bytes);
    // If the repair does not help, the first error is the one about what the server sent.
    parser.parse(body).or_else(|cause| parser.parse(&repaired(body)[..]).map_err(|_| cause))
}

fn declares_encoding(xml: &[u8]) -> bool {
    const ATTRIBUTE: &[u8] = b"encoding=";
    let start = &xml[..xml.len().min(DECLARATION_WITHIN)];
    start.windows(ATTRIBUTE.len()).any(|word| word == ATTRIBUTE)
}

/// `feed` without the mistakes that its publishers make most.
fn repaired(feed: &[u8]) -> Vec<u8> {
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
    let mut escaped = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        let after_name = part.iter().find(|&&byte| !byte.is_ascii_alphanumeric() && byte != b'#');
        let ampersand = if after_name == Some(&b';') { "&" } else { "&amp;" };
        escaped.extend(ampersand.as_bytes());
        escaped.extend(part);
    }
    escaped
}

/// Tells whether an item has changed.
fn hash(item: &Document) -> u64 {
    fingerprint(&(&item.id, &item.title, &item.text))
}

/// The document of an entry, unless it has no text. Its id is the entry's, else its link.
fn item(feed: &Address, entry: Entry, source: Option<String>) -> Option<Document> {
    // Other links lead to comments, enclosures or the feed itself.
    let mut links = entry.links.into_iter();
    let page = links.find(|link| link.rel.as_deref().is_none_or(|rel| rel == "alternate"));
    let url = page.map(|link| link.href);

    // An entry's id is unique only within its feed.
    let own_id = if entry.id.is_empty() { url.clone() } else { Some(entry.id) };
    let id = own_id.map(|id| format!("{} {id}", feed.key()));

    let title = entry.title.and_then(read_text);
    let content = entry.content.and_then(|content| {
        let is_markup = content.content_type.as_str().contains("html");
        plain_text(content.body?, is_markup)
    });
    let text = content.or_else(|| entry.summary.and_then(read_text));

    let stated = entry.published.or(entry.updated).map(|time| Time(time.timestamp_micros()));
    // An item that is here already cannot be from the future.
    let time = stated.filter(|&time| time <= Time::now());
    Document { id, time, title, text, url, source, ..Document::default() }.checked().ok()
}

/// The plain text of a title or a summary, unless it is blank.
fn read_text(text: Text) -> Option<String> {
    // RSS does not say whether a text is markup, and it often is.
    let is_markup = text.content_type.as_str().contains("html")
        || text.content.contains("</")
        || text.content.contains("&#");
    plain_text(text.content, is_markup)
}

fn plain_text(text: String, is_markup: bool) -> Option<String> {
    let plain = if is_markup { text_of(&text, "") } else { text };
    Some(plain).filter(|plain| !plain.trim().is_empty())
}

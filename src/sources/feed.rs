//! The items of a feed: RSS of any version, Atom 0.3 and 1.0, and JSON Feed.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use relflow_core::id::fingerprint;

use serde_json::Value;
use url::Url;

use super::dates::read_published;
use super::encoding::{self, decode};
use super::fields::Parsed;
use super::html::{plain, starts_as_page, text_of};
use super::xml::{CDATA, Element, XmlTag, elements, root, tags};
use crate::records::{Document, Rejected, address};

/// The names of a feed's outermost element.
const ROOTS: [&str; 3] = ["rss", "feed", "rdf"];

/// The elements that may hold an item's text, the best first, each with its prefix if it is foreign.
const TEXTS: [(&str, &str); 8] = [
    ("content", "encoded"),
    ("", "content"),
    ("", "description"),
    ("", "summary"),
    ("xhtml", "body"),
    ("media", "description"),
    ("dc", "description"),
    ("itunes", "summary"),
];

/// The namespaces of those prefixes.
const NAMESPACES: [(&str, &str); 4] = [
    ("content", "http://purl.org/rss/1.0/modules/content/"),
    ("dc", "http://purl.org/dc/elements/1.1/"),
    ("media", "http://search.yahoo.com/mrss"),
    ("itunes", "http://www.itunes.com/dtds/podcast-1.0.dtd"),
];

/// The elements that may hold its date, the best first, with any prefix.
const DATES: [&str; 7] =
    ["pubDate", "published", "issued", "date", "created", "updated", "modified"];

/// A feed as it was at one moment.
pub struct ParsedFeed {
    /// What it says that its own address is, or else what it calls itself.
    pub name: Option<String>,
    /// Each has the feed's own id for it or else its link, if either. None has been checked.
    pub items: Vec<Document>,
    /// For each of them, why it has no time though it states one.
    bad_dates: Vec<Option<String>>,
}

/// An item, and why it has no time though it states one.
type Item = (Document, Option<String>);

/// `item` with the first of its `stated` times that can be used.
fn dated(item: Document, stated: impl Iterator<Item = String>) -> Item {
    let readings: Vec<_> = stated.filter_map(filled).map(|text| read_published(&text)).collect();
    let time = readings.iter().flatten().flatten().next().copied();
    let cause = readings.into_iter().find_map(Result::err).filter(|_| time.is_none());
    (Document { time, ..item }, cause)
}

/// An aggregator's `item` without the `publisher` after its headline, which its text may only repeat.
fn without_publisher(mut item: Document, publisher: Option<String>) -> Document {
    let Some((publisher, title)) = publisher.zip(item.title.as_mut()) else { return item };
    let before = title.strip_suffix(publisher.trim()).map(str::trim_end);
    let Some(headline) = before.and_then(|rest| rest.strip_suffix(['-', '–', '—', '|'])) else {
        return item;
    };
    let echo = || headline.split_whitespace().chain(publisher.split_whitespace());
    item.text.take_if(|text| text.split_whitespace().eq(echo()));
    title.truncate(headline.trim_end().len());
    item
}

/// Whether a text that starts with `start` is a feed in XML.
pub fn starts_as_feed(start: &str) -> bool {
    // A server's warning may stand before the declaration.
    let may_be_warning = root(start).is_some() && !starts_as_page(start);
    let declaration = start.find("<?xml").filter(|_| may_be_warning);
    let is_feed = |text| root(text).is_some_and(|tag| ROOTS.iter().any(|name| tag.is(name)));
    is_feed(start) || declaration.is_some_and(|at| is_feed(&start[at..]))
}

/// Reads the feed in `bytes`, whose links start from `address`. Fails with the cause.
pub fn parse(
    bytes: &[u8],
    content_type: &str,
    address: Option<&Url>,
) -> Result<ParsedFeed, String> {
    let text = decode(bytes, encoding::of_xml(bytes, content_type));
    let mut feed = if text.trim_start().starts_with('{') {
        json_feed(&serde_json::from_str(&text).map_err(|cause| cause.to_string())?, address)?
    } else {
        xml_feed(&with_usual_prefixes(text.into_owned()), address)?
    };
    for item in &mut feed.items {
        item.id = item.id.take().or_else(|| item.url.clone());
    }
    // A saved feed may give the address that it was fetched from.
    let stated = feed.name.as_deref().and_then(|name| Url::parse(name).ok()).filter(Url::has_host);
    if let Some(address) = address.or(stated.as_ref()) {
        feed.take_out(&address::secrets(address));
    }
    Ok(feed)
}

/// The addresses of the feeds in an OPML list, in order and each once.
pub fn listed_in_opml(bytes: &[u8]) -> Vec<String> {
    let text = decode(bytes, encoding::of_xml(bytes, ""));
    let outlines = tags(&text).filter(|tag| tag.is("outline"));
    let mut seen = rustc_hash::FxHashSet::default();
    let address = |tag: XmlTag<'_>| {
        let is_feed = tag.attribute("type").is_some_and(|kind| kind.eq_ignore_ascii_case("rss"));
        filled(tag.attribute("xmlUrl").or(tag.attribute("url").filter(|_| is_feed))?.into())
    };
    let addresses = outlines.filter_map(address);
    addresses.filter(|address| seen.insert(address.clone())).collect()
}

fn filled(text: String) -> Option<String> {
    Some(text).filter(|text| !text.trim().is_empty())
}

/// `link` as a whole address, if `base` tells what that is.
fn resolve(base: Option<&Url>, link: &str) -> String {
    Url::options().base_url(base).parse(link).map_or_else(|_| link.into(), String::from)
}

fn json_feed(feed: &Value, address: Option<&Url>) -> Result<ParsedFeed, String> {
    let items = feed["items"].as_array().ok_or("it has no list of `items`")?;
    let text = |value: &Value| filled(value.as_str()?.into());
    let undated = |item: &Value| Document {
        // Readers are asked to take a number as text.
        id: text(&item["id"]).or_else(|| Some(item["id"].as_number()?.to_string())),

        title: text(&item["title"]).map(plain),
        text: text(&item["content_html"])
            .and_then(|html| filled(text_of(&html, "")))
            .or_else(|| text(&item["content_text"]))
            .or_else(|| text(&item["summary"]).map(plain)),
        url: text(&item["url"])
            .or_else(|| text(&item["external_url"]))
            .map(|listed| resolve(address, &listed)),
        source: text(&feed["title"]),
        ..Document::default()
    };
    let name = ["feed_url", "home_page_url", "title"].into_iter().find_map(|key| text(&feed[key]));
    let item = |item: &Value| {
        dated(
            undated(item),
            ["date_published", "date_modified"].into_iter().filter_map(|key| text(&item[key])),
        )
    };
    let (items, bad_dates) = items.iter().map(item).unzip();
    Ok(ParsedFeed { name, items, bad_dates })
}

/// `xml` with the usual prefix for each namespace that has another there.
fn with_usual_prefixes(mut xml: String) -> String {
    for (usual, namespace) in NAMESPACES {
        let declared = |(at, _)| {
            let before: &str = &xml[..at];
            let (_, prefix) =
                before.strip_suffix(['"', '\''])?.strip_suffix('=')?.rsplit_once("xmlns:")?;
            prefix.chars().all(char::is_alphanumeric).then(|| prefix.to_owned())
        };
        if let Some(prefix) =
            xml.match_indices(namespace).take(1).find_map(declared).filter(|own| own != usual)
        {
            for start in ["<", "</"] {
                xml = xml.replace(&format!("{start}{prefix}:"), &format!("{start}{usual}:"));
            }
        }
    }
    xml
}

/// Drops each entry of Atom that a later one with its id and its link has corrected.
fn without_outdated<'a>(items: Vec<Element<'a>>) -> Vec<Element<'a>> {
    let revision = |item: &Element<'_>| {
        let fields =
            Fields { children: elements(item.content, &[]), prefix: item.tag.split_name().0 };
        let updated = read_published(&fields.text("", "updated")?).ok()??;
        item.tag.is("entry").then_some(((fields.text("", "id")?, fields.link()), updated))
    };
    let revisions: Vec<_> = items.iter().map(revision).collect();
    let mut latest = BTreeMap::new();
    for (entry, updated) in revisions.iter().flatten() {
        let time = latest.entry(entry).or_insert(updated);
        *time = updated.max(time);
    }
    let is_current =
        |own: &Option<_>| own.as_ref().is_none_or(|(entry, updated)| latest[entry] == updated);
    items
        .into_iter()
        .zip(&revisions)
        .filter(|(_, own)| is_current(own))
        .map(|(item, _)| item)
        .collect()
}

fn xml_feed(text: &str, address: Option<&Url>) -> Result<ParsedFeed, String> {
    // A server's warning may come first, with tags of its own.
    let root = tags(text).find(|tag| ROOTS.iter().any(|name| tag.is(name)));
    let root = root.ok_or("it has no `rss`, `feed` or `RDF` element")?;
    let base = rebased(address.cloned(), root.attribute("xml:base").as_deref());
    let prefix = if root.is("feed") { root.split_name().0 } else { "" };
    let (items, children): (Vec<_>, Vec<_>) = elements(text, &["rss", "feed", "rdf", "channel"])
        .into_iter()
        .partition(|element| element.tag.is("item") || element.tag.is("entry"));

    let head = Fields { children, prefix };
    let source = head.title();
    let name = head.link_with("self").or_else(|| head.text("", "id")).or_else(|| head.link());
    let item = |element: &Element<'_>| {
        let base = rebased(base.clone(), element.tag.attribute("xml:base").as_deref());
        let prefix = element.tag.split_name().0;
        let mut children = elements(element.content, &["group"]);
        // A medium's description may stand inside it.
        let media = children.iter().filter(|child| child.tag.name == "media:content");
        children.extend(media.flat_map(|group| elements(group.content, &[])).collect::<Vec<_>>());
        let (item, bad_date) = Fields { children, prefix }.item(base.as_ref());
        (Document { source: source.clone(), ..item }, bad_date)
    };
    let (items, bad_dates) = without_outdated(items).iter().map(item).unzip();
    Ok(ParsedFeed { items, bad_dates, name: name.or(source.clone()) })
}

fn rebased(base: Option<Url>, stated: Option<&str>) -> Option<Url> {
    stated.and_then(|written| Url::options().base_url(base.as_ref()).parse(written).ok()).or(base)
}

/// The children of a feed or of an item.
struct Fields<'a> {
    children: Vec<Element<'a>>,
    /// That of the format's own elements.
    prefix: &'a str,
}

impl Fields<'_> {
    /// The children with this name and `prefix`, where an empty one is the format's own.
    fn all<'s>(&'s self, prefix: &'s str, name: &'s str) -> impl Iterator<Item = &'s Element<'s>> {
        let prefix = if prefix.is_empty() { self.prefix } else { prefix };
        self.children
            .iter()
            .filter(move |child| child.tag.is(name) && child.tag.split_name().0 == prefix)
    }

    fn text(&self, prefix: &str, name: &str) -> Option<String> {
        self.all(prefix, name).find_map(|element| filled(element.text()))
    }

    fn item(&self, base: Option<&Url>) -> Item {
        let guid = self.text("", "guid");
        // A guid is the item's address unless it says otherwise.
        let is_address =
            |guid: &Element<'_>| guid.tag.attribute("isPermaLink").as_deref() != Some("false");
        let permalink = guid
            .clone()
            .filter(|guid| guid.starts_with("http") && self.all("", "guid").any(is_address));
        let dates =
            DATES.iter().flat_map(|name| self.children.iter().filter(|child| child.tag.is(name)));
        let mut texts = TEXTS.iter().flat_map(|(prefix, name)| self.all(prefix, name));
        let item = Document {
            id: guid.or_else(|| self.text("", "id")),
            title: self.title(),
            text: texts.find_map(prose),
            url: self.link().or(permalink).map(|link| resolve(base, &link)),
            ..Document::default()
        };
        let publisher = self.text("", "source").map(plain).filter(|name| !name.contains('\n'));
        dated(without_publisher(item, publisher), dates.map(Element::text))
    }

    fn title(&self) -> Option<String> {
        let mut titles =
            ["", "dc", "media"].into_iter().flat_map(|prefix| self.all(prefix, "title"));
        // Even a title that calls itself plain text is often escaped twice.
        let title = plain(titles.find_map(prose)?);
        Some(title.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// The address of its page. Other links lead to comments, enclosures or the feed itself.
    fn link(&self) -> Option<String> {
        self.text("", "link").or_else(|| self.link_with("alternate"))
    }

    fn link_with(&self, relation: &str) -> Option<String> {
        let has_relation = |link: &&Element<'_>| {
            link.tag.is("link")
                && link.tag.attribute("rel").as_deref().unwrap_or("alternate") == relation
        };
        self.children
            .iter()
            .filter(has_relation)
            .find_map(|link| filled(link.tag.attribute("href")?.into()))
    }
}

/// The plain text of `element`, by the type that it states, unless it has none.
fn prose(element: &Element<'_>) -> Option<String> {
    let stated = element.tag.attribute("type").unwrap_or_default().to_lowercase();
    if ["image/", "audio/", "video/"].iter().any(|kind| stated.starts_with(kind)) {
        return None;
    }
    let text = element.text();
    // Atom 0.3 says so, and Atom 1.0 has it follow from a media type that is neither text nor XML.
    let is_encoded = element.tag.attribute("mode").as_deref() == Some("base64")
        || (stated.contains('/') && !stated.starts_with("text/") && !stated.ends_with("xml"));
    let letters = || text.split_whitespace().collect::<String>();
    if let Some(Ok(bytes)) = is_encoded.then(|| STANDARD_PAD_INDIFFERENT.decode(letters())) {
        return filled(plain(decode(&bytes, None).into())).filter(|text| encoding::is_text(text));
    }
    filled(match &*stated {
        "text" | "text/plain" => text,
        // Its markup is the feed's own, so nothing in it is escaped a second time.
        _ if stated.contains("xhtml")
            && element.content.trim_start().starts_with('<')
            && !element.content.contains("<![CDATA[") =>
        {
            text_of(&without_prefix(element.content), "")
        }
        _ => {
            // Some publishers escape the marks of character data too.
            let data = text.strip_prefix(CDATA[0]).and_then(|rest| rest.strip_suffix(CDATA[1]));
            plain(data.unwrap_or(&text).into())
        }
    })
}

/// `xhtml` without the prefix that its first tag has, which HTML does not know.
fn without_prefix(xhtml: &str) -> String {
    match root(xhtml).map(|tag| tag.split_name().0) {
        None | Some("") => xhtml.into(),
        Some(prefix) => {
            xhtml.replace(&format!("<{prefix}:"), "<").replace(&format!("</{prefix}:"), "</")
        }
    }
}

/// The link of `item` without a count of edits such as `#1`, and without a query, which may only
/// track the reader.
#[cfg(feature = "web")]
pub fn page_of(item: &Document) -> Option<&str> {
    let link = item.url.as_deref()?;
    let counted = link.rsplit_once('#').filter(|(_, count)| count.parse::<u8>().is_ok());
    counted.map_or(link, |(stem, _)| stem).split('?').next()
}

impl ParsedFeed {
    /// Takes the keys in its address out of its items, whose links may repeat them.
    fn take_out(&mut self, secrets: &[String]) {
        let has_secret = |text: &&mut String| secrets.iter().any(|secret| text.contains(secret));
        for item in &mut self.items {
            for id in item.id.iter_mut().filter(has_secret) {
                *id = format!("{:x}", fingerprint(id));
            }
            for link in item.url.iter_mut().filter(has_secret) {
                *link =
                    Url::parse(link).map(|url| address::without(&url, secrets)).unwrap_or_default();
            }
        }
        for name in self.name.iter_mut().filter(has_secret) {
            *name = Url::parse(name).map(|url| address::id(&url)).unwrap_or_default();
        }
    }

    /// A report on each item of the feed at `place` whose date cannot be used.
    pub fn bad_dates(&self, place: &str) -> Vec<Rejected> {
        let report = |(item, cause): (&Document, &Option<String>)| {
            let cause = format!("an item's date is left out: {}", cause.as_ref()?);
            let shown = [&item.url, &item.id, &item.title].into_iter().flatten().next();
            Some(Rejected::new(place, 0, cause, shown.map_or("", |shown| shown)))
        };
        self.items.iter().zip(&self.bad_dates).filter_map(report).collect()
    }

    /// Its items, with ids that are unique among all feeds if `key` is.
    pub fn into_documents(self, key: &str) -> Vec<Document> {
        let mut items = self.items;
        let mut uses = BTreeMap::<_, usize>::new();
        for item in &mut items {
            item.id = item.id.take().map(|id| format!("{key} {id}"));
            // An item with neither an id nor a link gets one by its content.
            *item = item.clone().checked().unwrap_or_else(|_| item.clone());
            *uses.entry(item.id.clone()).or_default() += 1;
        }
        // Items that share an id or a link are not versions of each other, so each gets its own id.
        for item in items.iter_mut().filter(|item| uses[&item.id] > 1) {
            item.id = Some(format!("{key} {:x}", content_hash(item)));
        }
        items
    }

    /// The same for a file called `name`. Nothing is known of its earlier state, so an id that only
    /// adds a count of edits to the item's address is taken without that.
    pub fn into_saved_documents(mut self, name: &str) -> Vec<Document> {
        for item in &mut self.items {
            let counted = item.id.as_deref().and_then(|id| id.rsplit_once('#'));
            let page = item.url.as_deref().and_then(|url| url.split('?').next());
            let counted =
                counted.filter(|(stem, count)| Some(*stem) == page && count.parse::<u8>().is_ok());
            item.id = counted.map(|(stem, _)| stem.to_owned()).or(item.id.clone());
        }
        let key = self.name.take().unwrap_or_else(|| name.into());
        self.into_documents(&key)
    }
}

/// Tells whether an item has changed.
pub fn content_hash(item: &Document) -> u64 {
    fingerprint(&(&item.id, &item.title, &item.text))
}

/// `item` of the feed at `place` as it is stored, or why it cannot be.
pub fn checked(item: Document, place: &str) -> Parsed<Document> {
    let id = item.id.clone();
    let shown = item.url.clone().or(id.clone()).unwrap_or_default();
    item.checked().map_err(|cause| Rejected::new(place, 0, cause, &shown).of_document(id))
}

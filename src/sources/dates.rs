//! When a page or an item was published.

use dom_query::{Document as Dom, NodeRef};
use relflow_core::time::{DAY, DateOrder, Time};
use serde_json::{Value, json};

use super::xml::unescape;

/// The names of `meta` elements that give the time of publication, the best first.
const PUBLISHED: &str = "article:published_time og:article:published_time og:published_time \
    datepublished publish_date publish-date publishdate publication_date published_time pubdate \
    parsely-pub-date sailthru.date citation_publication_date citation_date dcterms.issued \
    dc.date.issued dcterms.created datecreated dc.date dcterms.date date";

/// Those that give the time of the last change, which is better than none.
const MODIFIED: &str = "article:modified_time og:updated_time datemodified last-modified";

/// The elements that are marked as the page's own date, and then those that may be.
const MARKED: &str = "[itemprop~=datePublished], time[pubdate], .dt-published, time.published";
const LIKELY: [&str; 3] = [
    "article time, main time",
    "time",
    ".published, .entry-date, .post-date, .article-date, .date",
];

/// Where a date is that of something else.
const ELSEWHERE: &str =
    "nav, aside, body > footer, [class*=comment], [id*=comment], [class*=related]";

/// The shortest spelling of a whole date. A year or a month alone would date a page wrongly.
const SHORTEST: usize = "1.2.2024".len();

/// The time that a publisher means by `text`, if it is one that has come.
pub fn published(text: &str) -> Option<Time> {
    read_published(text).ok().flatten()
}

/// The same, or why `text` is none. A time that is only hours ahead comes of a wrong clock or zone,
/// and is as good as none.
pub fn read_published(text: &str) -> Result<Option<Time>, String> {
    let text = unescape(text.trim());
    // Those who write dates with points put the day first.
    let has_points = text.split(' ').next().is_some_and(|date| date.matches('.').count() == 2);
    let read = Time::read(&text, has_points.then_some(DateOrder::DayFirst));
    let time = read.or_else(|cause| by_weekday(&text).ok_or(cause.to_string()))?;
    match time.0 - Time::now().0 {
        _ if text.len() < SHORTEST || time.0 <= 0 => {
            Err(format!("{text:?} is no day of publication"))
        }
        DAY.. => Err(format!("{text:?} is in the future")),
        ahead => Ok((ahead <= 0).then_some(time)),
    }
}

/// A date such as `Tue, 03/05/2024 - 10:00`, if only one order of it falls on that weekday.
fn by_weekday(text: &str) -> Option<Time> {
    let (weekday, date) = text.split_once(", ")?;
    let date = date.replace(" - ", " ");
    let readings =
        [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| Time::read(&date, Some(order)));
    let falls_on_it = |time: &Time| weekday.starts_with(&time.date().strftime("%a").to_string());
    let mut fitting = readings.into_iter().flatten().filter(falls_on_it);
    fitting.next().filter(|first| fitting.all(|other| other == *first))
}

/// When the page was published, by what it says of itself.
pub fn of_page(dom: &Dom) -> Option<Time> {
    let scripts = dom.select("script[type*='ld+json']");
    let linked: Vec<Value> =
        scripts.iter().filter_map(|script| linked_data(&script.text())).collect();
    let in_linked_data = |key| linked.iter().find_map(|data| own_value(data, key));
    in_meta(dom, PUBLISHED.split(' ').take(1))
        .or_else(|| in_linked_data("datePublished"))
        .or_else(|| in_meta(dom, PUBLISHED.split_whitespace()))
        .or_else(|| in_linked_data("dateCreated"))
        .or_else(|| {
            [MARKED].into_iter().chain(LIKELY).find_map(|selector| in_elements(dom, selector))
        })
        .or_else(|| in_meta(dom, MODIFIED.split(' ')))
        .or_else(|| in_linked_data("dateModified"))
}

fn in_meta<'a>(dom: &Dom, mut names: impl Iterator<Item = &'a str>) -> Option<Time> {
    let all = dom.select("meta[content]");
    let named: Vec<_> = all
        .nodes()
        .iter()
        .flat_map(|meta| {
            ["property", "name", "itemprop"].map(|key| meta.attr(key).zip(meta.attr("content")))
        })
        .flatten()
        .collect();
    names.find_map(|wanted| {
        let mut fitting = named.iter().filter(|(name, _)| name.eq_ignore_ascii_case(wanted));
        fitting.find_map(|(_, content)| published(content))
    })
}

fn in_elements(dom: &Dom, selector: &str) -> Option<Time> {
    /// A page's own date is among its first.
    const MOST_TRIED: usize = 20;
    let all = dom.select(selector);
    let mut candidates = all.nodes().iter().take(MOST_TRIED).filter(|element| {
        // A class of the whole page says nothing of its parts.
        let mut around =
            element.ancestors_it(None).take_while(|ancestor| !ancestor.is("body, html, main"));
        !around.any(|ancestor| ancestor.is(ELSEWHERE))
            && (selector == MARKED || !is_in_prose(element))
    });
    candidates.find_map(|element| {
        let mut stated =
            ["datetime", "content", "title"].into_iter().filter_map(|key| element.attr(key));
        stated.find_map(|text| published(&text)).or_else(|| published(&element.text()))
    })
}

/// Whether `date` is part of a sentence on something else than the page's publication.
fn is_in_prose(date: &NodeRef<'_>) -> bool {
    let Some(paragraph) = date.parent().filter(|parent| parent.is("p, li, td")) else {
        return false;
    };
    let around = paragraph.text().replace(&*date.text(), "").to_lowercase();
    let is_byline =
        ["published", "posted", "by "].iter().any(|opening| around.trim().starts_with(opening));
    around.trim_end().ends_with(['.', '!', '?'])
        && around.contains(char::is_alphabetic)
        && !is_byline
}

/// JSON-LD as publishers write it: within a comment, and with line ends inside its strings. Of one
/// that is broken otherwise, the first date is kept.
fn linked_data(script: &str) -> Option<Value> {
    let json = script[script.find(['{', '['])?..].replace(char::is_control, " ");
    let first_value =
        |text| serde_json::Deserializer::from_str(text).into_iter::<Value>().next()?.ok();
    first_value(&json).or_else(|| {
        let (_, rest) = json.split_once("\"datePublished\"")?;
        Some(json!({"datePublished": first_value(rest.trim_start().strip_prefix(':')?)?}))
    })
}

/// The time under `key` of what `data` is about. Comments and related pages lie deeper.
fn own_value(data: &Value, key: &str) -> Option<Time> {
    match data {
        Value::Array(things) => {
            let is_article = |thing: &&Value| {
                ["Article", "Posting"].iter().any(|kind| thing["@type"].to_string().contains(kind))
            };
            let is_page =
                |thing: &&Value| thing["@type"] != "Comment" && thing["@type"] != "WebSite";
            let mut ranked = things.iter().filter(is_article).chain(things.iter().filter(is_page));
            ranked.find_map(|thing| own_value(thing, key))
        }
        Value::Object(thing) => thing
            .get(key)
            .and_then(|time| published(time.as_str()?))
            .or_else(|| own_value(thing.get("@graph").or(thing.get("mainEntity"))?, key)),
        _ => None,
    }
}

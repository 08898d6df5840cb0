//! How each search service is asked, and how it answers.
//!
//! Every service's hits come out as plain documents, unchecked: a service may return text that
//! names only one half of the pair, or neither.

use serde::Deserialize;
use serde_json::{Value, json};

use super::address::Address;
use super::client::{ApiCall, Web};
use super::mediawiki::{self, list};
use super::reply::failure;
use crate::error::Result;
use crate::records::{Document, Pair, address};
use crate::sources::html::text_of;

/// The most words between the names in a near hit.
pub const GAP: usize = 3;

/// MediaWiki and OpenSearch are asked for this many hits a page.
const PAGE_SIZE: u64 = 100;

/// They give no hit past this one.
const DEEPEST: u64 = 10_000;

/// Brave gives at most this many hits a page, and SearXNG about as many.
const SHORT_PAGE: u64 = 20;

/// Brave gives no page past this one, counting from 0.
const BRAVE_LAST_PAGE: u64 = 9;

/// A search service.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Service {
    /// Wikipedia, or another MediaWiki; needs no key
    #[default]
    Mediawiki,
    /// Your own SearXNG, with JSON among its formats
    Searxng,
    /// The Brave Search API
    Brave,
    /// An index of your own in OpenSearch
    Opensearch,
}

/// Where a service is, and what it needs to be asked.
pub struct Endpoint<'a> {
    pub url: Address,
    pub key: Option<String>,
    /// The OpenSearch field that holds the text.
    pub text_field: &'a str,
}

/// One page of results.
pub struct ResultsPage {
    pub hits: Vec<Document>,
    /// The position of the next page, if there may be one.
    pub next: Option<u64>,
}

impl Service {
    /// Where it is, if it is in one place for most users.
    pub fn usual_address(self) -> Option<Address> {
        match self {
            Self::Mediawiki => Some(mediawiki::wikipedia()),
            Self::Brave => {
                Address::try_from("https://api.search.brave.com/res/v1/web/search".to_owned()).ok()
            }
            Self::Searxng | Self::Opensearch => None,
        }
    }

    /// The queries for the names close together, if it has such, and for both anywhere.
    pub fn queries(self, (a, b): &Pair, field: &str) -> (Vec<Value>, Value) {
        let [x, y] = [a, b].map(|name| without_operators(name));
        let anywhere = json!(format!("\"{x}\" \"{y}\""));
        match self {
            Self::Mediawiki => {
                let near = [format!("\"{x} {y}\"~{GAP}"), format!("\"{y} {x}\"~{GAP}")];
                (near.map(Value::from).into(), anywhere)
            }
            Self::Searxng | Self::Brave => (Vec::new(), anywhere),
            // Its queries are JSON, in which a name can stand as it is.
            Self::Opensearch => {
                let names = [a, b]
                    .map(|name| json!({"match": {"query": name, "ordered": true, "max_gaps": 0}}));
                let both = json!({"ordered": false, "max_gaps": GAP, "intervals": names});
                let near = json!({"intervals": {field: {"all_of": both}}});
                let phrases = [a, b].map(|name| json!({"match_phrase": {field: name}}));
                (vec![near], json!({"bool": {"must": phrases}}))
            }
        }
    }

    /// The fewest and the most requests that one pair takes, with a number of `results` a query.
    pub fn requests(self, results: usize) -> [usize; 2] {
        let pages = |size: u64| results.div_ceil(size as usize).max(1);
        match self {
            Self::Mediawiki => [2, 3 * pages(PAGE_SIZE)],
            Self::Opensearch => [1, 2 * pages(PAGE_SIZE)],
            Self::Searxng => [1, pages(SHORT_PAGE)],
            Self::Brave => [1, pages(SHORT_PAGE).min(BRAVE_LAST_PAGE as usize + 1)],
        }
    }

    /// The page of hits at `position`, which is 0 for the first.
    pub(super) fn page(
        self,
        web: &Web,
        endpoint: &Endpoint<'_>,
        query: &Value,
        position: u64,
    ) -> Result<ResultsPage> {
        let words = query.as_str().unwrap_or("");
        match self {
            Self::Mediawiki => wiki(web, &endpoint.url, words, position),
            Self::Searxng => searxng(web, &endpoint.url, words, position),
            Self::Brave => brave(web, endpoint, words, position),
            Self::Opensearch => opensearch(web, endpoint, query, position),
        }
    }
}

/// `name` without what would close its quotes, or start a word with one of SearXNG's commands.
fn without_operators(name: &str) -> String {
    let words = name.split([' ', '"', '\\', '*']);
    let words = words.map(|word| word.trim_start_matches(['!', ':', '<']));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn hit(text: String, url: Option<String>, title: &Value, time: &Value) -> Document {
    let time = time.as_str().and_then(|time| time.parse().ok());
    Document { url, source: title.as_str().map(String::from), time, ..Document::new(text) }
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or("").into()
}

fn wiki(web: &Web, api: &Address, words: &str, offset: u64) -> Result<ResultsPage> {
    let parameters = [
        ("action", "query"),
        ("list", "search"),
        ("srwhat", "text"),
        ("srsearch", words),
        ("srlimit", &PAGE_SIZE.to_string()),
        ("sroffset", &offset.to_string()),
    ];
    let reply = mediawiki::call(web, api, &parameters)?;
    let mut hits = Vec::new();
    for result in list(&reply["query"]["search"]) {
        // A snippet is HTML, and may still hold the wiki's marks for links and bold type.
        let marked = text_of(&string(&result["snippet"]), "");
        let text = marked.replace("[[", "").replace("]]", "").replace("'''", "");
        let url = result["pageid"].as_u64().and_then(|page| mediawiki::link(api, "curid", page));
        // A hit's timestamp is the page's latest edit, which says nothing of the sentence.
        hits.push(hit(text, url, &result["title"], &Value::Null));
    }
    let next = reply["continue"]["sroffset"].as_u64().filter(|&next| next < DEEPEST);
    Ok(ResultsPage { hits, next })
}

fn searxng(web: &Web, instance: &Address, words: &str, page: u64) -> Result<ResultsPage> {
    let search = if instance.0.path().ends_with("/search") {
        instance.clone()
    } else {
        instance.under("search")
    };
    // SearXNG counts pages from 1.
    let number = (page + 1).to_string();
    let address = search.with(&[("q", words), ("format", "json"), ("pageno", &number)]);
    let reply = web.call(&address, ApiCall::default())?;
    let results = list(&reply["results"]);
    // Without this, a blocked instance would pass for one that found nothing.
    let unresponsive = &reply["unresponsive_engines"];
    if results.is_empty() && page == 0 && are_all_engines(list(unresponsive), web, &search) {
        return Err(failure(instance, format_args!("its engines did not answer: {unresponsive}")));
    }
    let mut hits = Vec::new();
    for result in results {
        let url = Some(string(&result["url"]));
        hits.push(hit(string(&result["content"]), url, &result["title"], &result["publishedDate"]));
    }
    // It never says which page is the last.
    Ok(ResultsPage { hits, next: Some(page + 1) })
}

/// Whether the `unresponsive` engines are all that the instance asks. On most days some engine is
/// blocked, and the others' finding nothing is an answer.
fn are_all_engines(unresponsive: &[Value], web: &Web, search: &Address) -> bool {
    if unresponsive.is_empty() {
        return false;
    }
    let config = search
        .join("config")
        .ok()
        .and_then(|config| web.call(&config, ApiCall::default()).ok())
        .unwrap_or_default();
    // Those that only give answers, such as Wikipedia's, have no pages of results.
    let is_asked = |engine: &&Value| {
        engine["enabled"] == true
            && engine["paging"] != false
            && list(&engine["categories"]).contains(&json!("general"))
    };
    let asked: Vec<_> = list(&config["engines"]).iter().filter(is_asked).collect();
    if asked.is_empty() {
        return unresponsive.len() > 1;
    }
    asked.iter().all(|engine| unresponsive.iter().any(|failure| failure[0] == engine["name"]))
}

fn brave(web: &Web, endpoint: &Endpoint<'_>, words: &str, page: u64) -> Result<ResultsPage> {
    let address = endpoint.url.with(&[
        ("q", words),
        ("offset", &page.to_string()),
        ("count", &SHORT_PAGE.to_string()),
        ("extra_snippets", "true"),
        ("spellcheck", "false"),
        ("text_decorations", "false"),
        ("result_filter", "web"),
    ]);
    let key = endpoint.key.as_deref().unwrap_or("");
    let reply = web.call(
        &address,
        ApiCall { key: Some(("X-Subscription-Token", key)), ..ApiCall::default() },
    )?;
    let mut hits = Vec::new();
    for result in list(&reply["web"]["results"]) {
        for html in std::iter::once(&result["description"]).chain(list(&result["extra_snippets"])) {
            let text = text_of(&string(html), "");
            let url = Some(string(&result["url"]));
            hits.push(hit(text, url, &result["title"], &result["page_age"]));
        }
    }
    let has_more = page < BRAVE_LAST_PAGE && reply["query"]["more_results_available"] == true;
    Ok(ResultsPage { hits, next: has_more.then_some(page + 1) })
}

fn opensearch(web: &Web, endpoint: &Endpoint<'_>, query: &Value, from: u64) -> Result<ResultsPage> {
    let index = &endpoint.url;
    let field = endpoint.text_field;
    // Highlights without tags are the passages around the names, as plain text.
    let mut body = json!({
        "query": query,
        "from": from,
        "size": PAGE_SIZE,
        "highlight": {
            "fields": {field: {"fragment_size": 300, "number_of_fragments": 10}},
            "pre_tags": [""],
            "post_tags": [""],
        },
        "_source": ["url", "title", "time"],
    });
    let mut reply = ask_opensearch(web, endpoint, &body);
    // One long document fails the whole search, unless only its start is to be highlighted.
    if let Some(limit) = reply.as_ref().err().and_then(|error| highlight_limit(&error.to_string()))
    {
        body["highlight"]["max_analyzer_offset"] = json!(limit.saturating_sub(1));
        reply = ask_opensearch(web, endpoint, &body);
    }
    let reply = reply?;
    let results = list(&reply["hits"]["hits"]);
    let mut hits = Vec::new();
    for result in results {
        let stored = &result["_source"];
        let url = match stored["url"].as_str() {
            Some(url) => url.to_owned(),
            None => {
                let document = index.under("_doc").under(&string(&result["_id"]));
                address::without(&document.0, &address::secrets(&index.0))
            }
        };
        for passage in list(&result["highlight"][field]) {
            hits.push(hit(string(passage), Some(url.clone()), &stored["title"], &stored["time"]));
        }
    }
    let next = from + PAGE_SIZE;
    let has_more = results.len() as u64 == PAGE_SIZE && next < DEEPEST;
    Ok(ResultsPage { hits, next: has_more.then_some(next) })
}

fn ask_opensearch(web: &Web, endpoint: &Endpoint<'_>, body: &Value) -> Result<Value> {
    let key = endpoint.key.as_deref().map(|key| ("Authorization", key));
    let reply = web
        .call(&endpoint.url.under("_search"), ApiCall { body: Some(body), key, is_wiki: false })?;
    // Partial results come with status 200, and would count as the pair's until it is due again.
    let shards = &reply["_shards"];
    if reply["timed_out"] == true || shards["failed"].as_u64().unwrap_or(0) > 0 {
        let reason = shards["failures"][0]["reason"]["reason"].as_str().unwrap_or("time ran out");
        return Err(failure(
            &endpoint.url,
            format_args!("only some of the shards answered: {reason}"),
        ));
    }
    Ok(reply)
}

/// The most characters that the index highlights, if `error` says that a document has more.
fn highlight_limit(error: &str) -> Option<u64> {
    let (_, after) = error.split_once("has exceeded [").filter(|_| error.contains("highlight"))?;
    after.split_once(']')?.0.parse().ok()
}

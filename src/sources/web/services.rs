//! How each search service is asked, and how it answers.

use serde::Deserialize;
use serde_json::{Value, json};

use super::reply::failure;
use super::search::{GAP, Search};
use super::wiki::{self, list};
use super::{Address, Web};
use crate::error::{Error, Result};
use crate::records::{Document, Pair};
use crate::sources::html::text_of;

/// MediaWiki and OpenSearch give this many hits a page, and none past the second figure.
const PAGE: u64 = 100;
const DEEPEST: u64 = 10_000;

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

/// One page's hits, and the position of the next page.
type Page = (Vec<Document>, Option<u64>);

impl Service {
    /// Where it is, if it is in one place for most users.
    pub fn usual_address(self) -> Option<Address> {
        match self {
            Self::Mediawiki => Some(wiki::wikipedia()),
            Self::Brave => {
                Address::try_from("https://api.search.brave.com/res/v1/web/search".to_owned()).ok()
            }
            Self::Searxng | Self::Opensearch => None,
        }
    }

    /// The queries for the names close together, if it has such, and for both anywhere.
    pub fn queries(self, (a, b): &Pair, field: &str) -> (Vec<Value>, Value) {
        // No name may close its quotes, or start a word with one of SearXNG's commands.
        let [x, y] = [a, b].map(|name| {
            let words = name
                .split([' ', '"', '\\', '*'])
                .map(|word| word.trim_start_matches(['!', ':', '<']));
            words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
        });
        let both = json!(format!("\"{x}\" \"{y}\""));
        match self {
            Self::Mediawiki => (
                vec![json!(format!("\"{x} {y}\"~{GAP}")), json!(format!("\"{y} {x}\"~{GAP}"))],
                both,
            ),
            Self::Searxng | Self::Brave => (Vec::new(), both),
            Self::Opensearch => {
                let whole = [a, b]
                    .map(|name| json!({"match": {"query": name, "ordered": true, "max_gaps": 0}}));
                let near = json!({"intervals": {field: {"all_of": {"ordered": false, "max_gaps": GAP, "intervals": whole}}}});
                (
                    vec![near],
                    json!({"bool": {"must": ([a, b].map(|name| json!({"match_phrase": {field: name}})))}}),
                )
            }
        }
    }

    /// The page of hits at `position`, which is 0 for the first.
    pub fn page(self, search: &Search, web: &Web, query: &Value, position: u64) -> Result<Page> {
        let url = search.url().map_err(Error::Source)?;
        let key = search.key().map_err(Error::Source)?;
        let words = query.as_str().unwrap_or("");
        match self {
            Self::Mediawiki => mediawiki(web, &url, words, position),
            Self::Searxng => searxng(web, &url, words, position),
            Self::Brave => brave(web, &url, key.as_deref().unwrap_or(""), words, position),
            Self::Opensearch => opensearch(
                web,
                &url,
                key.as_deref(),
                search.text_field.as_deref().unwrap_or("text"),
                query,
                position,
            ),
        }
    }
}

fn hit(text: String, url: Option<String>, title: &Value, time: &Value) -> Document {
    let time = time.as_str().and_then(|time| time.parse().ok());
    Document { url, source: title.as_str().map(String::from), time, ..Document::new(text) }
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or("").into()
}

fn mediawiki(web: &Web, api: &Address, words: &str, offset: u64) -> Result<Page> {
    let (limit, start) = (PAGE.to_string(), offset.to_string());
    let parameters = [
        ("action", "query"),
        ("list", "search"),
        ("srwhat", "text"),
        ("srsearch", words),
        ("srlimit", &limit),
        ("sroffset", &start),
    ];
    let reply = wiki::call(web, api, &parameters)?;
    // A hit's timestamp is the page's latest edit, which says nothing of the sentence.
    let hits = list(&reply["query"]["search"]).iter().map(|found| {
        let text = text_of(&string(&found["snippet"]), "")
            .replace("[[", "")
            .replace("]]", "")
            .replace("'''", "");
        hit(text, wiki::link(api, "curid", &found["pageid"]), &found["title"], &Value::Null)
    });
    Ok((hits.collect(), reply["continue"]["sroffset"].as_u64().filter(|&next| next < DEEPEST)))
}

fn searxng(web: &Web, instance: &Address, words: &str, page: u64) -> Result<Page> {
    let endpoint = if instance.0.path().ends_with("/search") {
        instance.clone()
    } else {
        instance.under("search")
    };
    let reply = web.call(
        &endpoint.with(&[("q", words), ("format", "json"), ("pageno", &(page + 1).to_string())]),
        None,
        None,
    )?;
    let results = list(&reply["results"]);
    if results.is_empty() && page == 0 && !list(&reply["unresponsive_engines"]).is_empty() {
        return Err(failure(
            instance,
            format_args!("its engines did not answer: {}", reply["unresponsive_engines"]),
        ));
    }
    let hits = results.iter().map(|found| {
        hit(
            string(&found["content"]),
            Some(string(&found["url"])),
            &found["title"],
            &found["publishedDate"],
        )
    });
    Ok((hits.collect(), Some(page + 1)))
}

fn brave(web: &Web, api: &Address, key: &str, words: &str, page: u64) -> Result<Page> {
    let options = [
        ("count", "20"),
        ("extra_snippets", "true"),
        ("spellcheck", "false"),
        ("text_decorations", "false"),
        ("result_filter", "web"),
    ];
    let address = api.with(&[("q", words), ("offset", &page.to_string())]).with(&options);
    let reply = web.call(&address, None, Some(("X-Subscription-Token", key)))?;
    let hits = list(&reply["web"]["results"]).iter().flat_map(|found| {
        let texts = std::iter::once(&found["description"]).chain(list(&found["extra_snippets"]));
        texts.map(|text| {
            hit(
                text_of(&string(text), ""),
                Some(string(&found["url"])),
                &found["title"],
                &found["page_age"],
            )
        })
    });
    Ok((
        hits.collect(),
        (page < 9 && reply["query"]["more_results_available"] == true).then_some(page + 1),
    ))
}

fn opensearch(
    web: &Web,
    index: &Address,
    key: Option<&str>,
    field: &str,
    query: &Value,
    from: u64,
) -> Result<Page> {
    let highlight = json!({"fields": {field: {"fragment_size": 300, "number_of_fragments": 10}}, "pre_tags": [""], "post_tags": [""]});
    let body = json!({"query": query, "from": from, "size": PAGE, "highlight": highlight, "_source": ["url", "title", "time"]});
    let reply =
        web.call(&index.under("_search"), Some(&body), key.map(|key| ("Authorization", key)))?;
    if reply["timed_out"] == true || reply["_shards"]["failed"].as_u64() > Some(0) {
        return Err(failure(index, "only some of the shards answered"));
    }
    let found = list(&reply["hits"]["hits"]);
    let hits = found.iter().flat_map(|found| {
        let url = found["_source"]["url"].as_str().map_or_else(
            || index.under("_doc").under(&string(&found["_id"])).to_string(),
            String::from,
        );
        list(&found["highlight"][field]).iter().map(move |text| {
            hit(
                string(text),
                Some(url.clone()),
                &found["_source"]["title"],
                &found["_source"]["time"],
            )
        })
    });
    Ok((
        hits.collect(),
        Some(from + PAGE).filter(|&next| found.len() as u64 == PAGE && next < DEEPEST),
    ))
}

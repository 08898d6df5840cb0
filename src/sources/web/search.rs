//! The paper's retrieval: snippets that name both halves of a pair, from a search service.
//!
//! The paper sends six wildcard queries for the names at most three words apart, in either order,
//! and falls back on both names anywhere. No service today has that wildcard, so each is asked for
//! the nearest superset, and the distance is checked here.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use relflow_core::time::Time;
use relflow_text::{Class, Matcher, Scanner, closest};
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::address::Address;
use super::client::Web;
use super::options::WebOptions;
use super::services::{Endpoint, GAP, Service};
use super::setbacks::Setbacks;
use crate::error::{Error, Missing, Result};
use crate::platform::environment::secret_in;
use crate::platform::locked;
use crate::records::{Dating, Document, Interval, Pair};
use crate::sources::outlet::Outlet;

/// How many results are read for each query, unless the source says.
const USUAL_RESULTS: usize = 200;

/// The most pages of results for one query.
const MOST_PAGES: usize = 100;

/// A `search` source, and the options of `fetch`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// The search service
    pub service: Service,
    /// Its address: a wiki's api.php, a SearXNG instance or an OpenSearch index [default: Wikipedia's or Brave's]
    pub url: Option<Address>,
    /// The environment variable with Brave's key, or OpenSearch's Authorization header [default: BRAVE_API_KEY]
    pub key_env: Option<String>,
    /// The OpenSearch field that holds the text [default: text]
    pub text_field: Option<String>,
    /// The most results to read for each query [default: 200]
    pub results: Option<usize>,
    /// How long a pair's results are good for
    pub every: Option<Interval>,
    /// The pairs whose searches have failed
    #[serde(skip)]
    pub setbacks: Arc<Mutex<Setbacks>>,
}

impl Search {
    /// The service's address.
    pub fn url(&self) -> Result<Address, String> {
        let url = self.url.clone().or(self.service.usual_address());
        url.ok_or_else(|| "this service needs its `url`".into())
    }

    /// The service's key, if it takes one.
    pub fn key(&self) -> Result<Option<String>, String> {
        let variable = match &self.key_env {
            Some(variable) => variable,
            None if self.service == Service::Brave => "BRAVE_API_KEY",
            None => return Ok(None),
        };
        Ok(Some(secret_in(variable, "the service's key")?.trim().into()))
    }

    fn endpoint(&self) -> Result<Endpoint<'_>, String> {
        let text_field = self.text_field.as_deref().unwrap_or("text");
        Ok(Endpoint { url: self.url()?, key: self.key()?, text_field })
    }

    /// Says what keeps it from working.
    pub fn check(&self, web: &WebOptions) -> Result<(), String> {
        web.check(&self.endpoint()?.url)
    }

    /// How long a pair's results are good for.
    pub fn period(&self) -> Duration {
        self.every.map_or(Duration::from_secs(86_400), |every| every.0)
    }

    /// The pause between polls. Each pair has a schedule of its own, and a poll finds those that
    /// are due.
    pub fn pause(&self) -> Duration {
        self.period().min(Duration::from_secs(2))
    }

    /// Says how many requests it takes to follow a number of `pairs`, if there are any.
    pub fn cost(&self, pairs: usize) -> Option<String> {
        let [least, most] = self
            .service
            .requests(self.results.unwrap_or(USUAL_RESULTS))
            .map(|requests| requests * pairs);
        let rounds = Duration::from_hours(30 * 24).div_duration_f64(self.period());
        let [low, high] = [least, most].map(|requests| (requests as f64 * rounds).ceil());
        let subject =
            if pairs == 1 { "1 pair takes".into() } else { format!("{pairs} pairs take") };
        (pairs > 0).then(|| {
            format!("{subject} {least} to {most} requests a round, or {low} to {high} in 30 days; fewer `results` or a longer `every` take fewer")
        })
    }

    /// Searches for the watched pairs that are new or due.
    pub fn poll(&self, web: &Web, outlet: &dyn Outlet) -> Result<()> {
        let matcher = outlet.matcher()?;
        let url = self.url().map_err(Error::Source)?;
        let pairs = &matcher.watchlist().pairs;
        if pairs.is_empty() {
            return Err(Missing::NoWatchedPairs.into());
        }
        let is_fresh =
            |last: Time| i128::from(Time::now().0 - last.0) < self.period().as_micros() as i128;
        // A pair's cursor is the time of its last search.
        let key = |(a, b): &Pair| format!("search {} {a} : {b}", url.key());
        let mut due = Vec::new();
        for pair in pairs {
            if !outlet.place(&key(pair))?.is_some_and(is_fresh) {
                due.push(pair);
            }
        }
        locked(&self.setbacks).go_through(&due, self.pause(), |pair| {
            let records = self.retrieve(pair, web, &matcher)?.into_iter().map(Ok).collect();
            outlet.deliver(records, Dating::AsCurrent, &key(pair), Some(Time::now()))
        })
    }

    /// The distinct snippets for `pair`. Each is a document of its own, so one that drops out of
    /// the ranking stays.
    pub fn retrieve(&self, pair: &Pair, web: &Web, matcher: &Matcher) -> Result<Vec<Document>> {
        let endpoint = self.endpoint().map_err(Error::Source)?;
        let (near_queries, anywhere) = self.service.queries(pair, endpoint.text_field);
        let mut snippets = Snippets {
            pair,
            matcher,
            wordings: FxHashSet::default(),
            near: Vec::new(),
            far: Vec::new(),
        };
        for query in &near_queries {
            self.run(web, &endpoint, query, &mut snippets)?;
        }
        if !snippets.near.is_empty() {
            return Ok(snippets.near);
        }
        self.run(web, &endpoint, &anywhere, &mut snippets)?;
        // A service without a near query has just been asked for near hits and far ones at once.
        // There the far ones count only if it has no others, as in the paper.
        let is_fall_back = !near_queries.is_empty() || snippets.near.is_empty();
        if is_fall_back {
            snippets.near.append(&mut snippets.far);
        }
        Ok(snippets.near)
    }

    /// Reads page after page, until there are no more, or enough, or one brings nothing new.
    fn run(
        &self,
        web: &Web,
        endpoint: &Endpoint<'_>,
        query: &serde_json::Value,
        snippets: &mut Snippets<'_>,
    ) -> Result<()> {
        let mut seen_hits = FxHashSet::default();
        // A result is an address, and may give several hits.
        let mut results = FxHashSet::default();
        let mut position = 0;
        for _ in 0..MOST_PAGES {
            let page = self.service.page(web, endpoint, query, position)?;
            let mut has_new_hit = false;
            for hit in page.hits {
                results.insert(hit.url.clone());
                if seen_hits.insert((hit.url.clone(), hit.text.clone())) {
                    has_new_hit = true;
                    snippets.add(hit);
                }
            }
            let has_enough = results.len() >= self.results.unwrap_or(USUAL_RESULTS);
            match page.next {
                Some(next) if has_new_hit && !has_enough => position = next,
                _ => break,
            }
        }
        Ok(())
    }
}

/// The hits that name both halves of a pair, each wording once.
struct Snippets<'a> {
    pair: &'a Pair,
    matcher: &'a Matcher,
    wordings: FxHashSet<u64>,
    near: Vec<Document>,
    far: Vec<Document>,
}

impl Snippets<'_> {
    fn add(&mut self, mut hit: Document) {
        // Checking derives the id. That leaves the date out, which services change for the same text.
        let time = hit.time.take();
        let Ok(mut hit) = hit.with_pair(&self.pair.0, &self.pair.1).checked() else { return };
        hit.time = time;

        let mut mentions = Scanner::default().mentions(self.matcher, &hit.body(), Some(self.pair));
        let Some(mention) = mentions.pop() else { return };
        if !self.wordings.insert(mention.snippet.wording()) {
            return;
        }
        // Punctuation does not count towards the distance.
        let words: Vec<_> =
            mention.snippet.terms().filter(|term| term.class != Class::Mark).collect();
        let is_near = closest(&words).is_some_and(|(first, second)| second - first <= GAP + 1);
        if is_near {
            self.near.push(hit);
        } else {
            self.far.push(hit);
        }
    }
}

//! The paper's retrieval: snippets that name both halves of a pair, from a search service.
//!
//! The paper sends six wildcard queries for the names at most three words apart, in either order,
//! and falls back on both names anywhere. No service today has that wildcard, so each is asked for
//! the nearest superset, and the distance is checked here.

use std::time::Duration;

use relflow_core::time::Time;
use relflow_text::{Class, Matcher, Scanner, closest};
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::services::Service;
use super::{Address, Web, WebOptions};
use crate::error::{Error, Missing, Result};
use crate::records::{Dating, Document, Interval, Pair};
use crate::sources::outlet::{Outlet, each_in_turn};

/// The most words between the names in a near hit.
pub const GAP: usize = 3;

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
}

impl Search {
    /// The service's address.
    pub fn url(&self) -> Result<Address, String> {
        self.url
            .clone()
            .or(self.service.usual_address())
            .ok_or_else(|| "this service needs its `url`".into())
    }

    /// The service's key, if it takes one.
    pub fn key(&self) -> Result<Option<String>, String> {
        let variable =
            self.key_env.as_deref().or((self.service == Service::Brave).then_some("BRAVE_API_KEY"));
        let read = |variable| {
            std::env::var(variable).map(|key| key.trim().into()).map_err(|_| {
                format!("the environment variable {variable} must hold the service's key")
            })
        };
        variable.map(read).transpose()
    }

    /// Says what keeps it from working.
    pub fn check(&self, web: &WebOptions) -> Result<(), String> {
        self.key().and(web.check(&self.url()?))
    }

    /// How long a pair's results are good for.
    pub fn period(&self) -> Duration {
        self.every.map_or(Duration::from_secs(86_400), |every| every.0)
    }

    /// Searches for the watched pairs that are new or due.
    pub fn poll(&self, web: &Web, outlet: &dyn Outlet) -> Result<()> {
        let (matcher, url) = (outlet.matcher()?, self.url().map_err(Error::Source)?);
        if matcher.watchlist().pairs.is_empty() {
            return Err(Error::NotFound(Missing::NoWatchedPairs));
        }
        let mut failures = 0;
        each_in_turn(&matcher.watchlist().pairs, |pair| {
            let key = format!("search {} {} : {}", url.key(), pair.0, pair.1);
            let is_fresh =
                |last: Time| i128::from(Time::now().0 - last.0) < self.period().as_micros() as i128;
            // After a few failures it is the service that fails, and the other pairs can wait.
            if failures >= 5 || outlet.place(&key)?.is_some_and(is_fresh) {
                return Ok(());
            }
            let snippets = self.retrieve(pair, web, &matcher).inspect_err(|_| failures += 1)?;
            outlet.deliver(
                snippets.into_iter().map(Ok).collect(),
                Dating::AsCurrent,
                &key,
                Some(Time::now()),
            )
        })
    }

    /// The distinct snippets for `pair`. Each is a document of its own, so one that drops out of
    /// the ranking stays.
    pub fn retrieve(&self, pair: &Pair, web: &Web, matcher: &Matcher) -> Result<Vec<Document>> {
        let (near, anywhere) =
            self.service.queries(pair, self.text_field.as_deref().unwrap_or("text"));
        let mut harvest = Harvest {
            pair,
            matcher,
            wordings: FxHashSet::default(),
            near: Vec::new(),
            far: Vec::new(),
        };
        let is_only_query = near.is_empty();
        near.iter().try_for_each(|query| self.run(query, web, &mut harvest))?;
        if harvest.near.is_empty() {
            self.run(&anywhere, web, &mut harvest)?;
            // Where the one query stands for all seven, far hits are the fall-back for near ones.
            if !is_only_query || harvest.near.is_empty() {
                harvest.near.append(&mut harvest.far);
            }
        }
        Ok(harvest.near)
    }

    /// Reads page after page, until there are no more, or enough, or one brings nothing new.
    fn run(&self, query: &serde_json::Value, web: &Web, harvest: &mut Harvest<'_>) -> Result<()> {
        let mut seen = FxHashSet::default();
        let mut results = FxHashSet::default();
        let mut next = Some(0);
        for _ in 0..MOST_PAGES {
            let Some(position) = next else { break };
            let (hits, more) = self.service.page(self, web, query, position)?;
            let before = seen.len();
            for hit in hits {
                results.insert(hit.url.clone());
                if seen.insert((hit.url.clone(), hit.text.clone())) {
                    harvest.take(hit);
                }
            }
            next =
                more.filter(|_| seen.len() > before && results.len() < self.results.unwrap_or(200));
        }
        Ok(())
    }
}

/// The hits that name both halves of a pair, each wording once.
struct Harvest<'a> {
    pair: &'a Pair,
    matcher: &'a Matcher,
    wordings: FxHashSet<u64>,
    near: Vec<Document>,
    far: Vec<Document>,
}

impl Harvest<'_> {
    fn take(&mut self, hit: Document) {
        // The id leaves the date out, which services change for the same text.
        let Ok(undated) =
            Document { time: None, ..hit.clone() }.with_pair(&self.pair.0, &self.pair.1).checked()
        else {
            return;
        };
        let Some(mention) =
            Scanner::default().mentions(self.matcher, &undated.body(), Some(self.pair)).pop()
        else {
            return;
        };
        let terms: Vec<_> =
            mention.snippet.terms().filter(|term| term.class != Class::Mark).collect();
        if self.wordings.insert(mention.snippet.wording()) {
            let is_near = closest(&terms).is_some_and(|(first, second)| second - first <= GAP + 1);
            (if is_near { &mut self.near } else { &mut self.far })
                .push(Document { time: hit.time, ..undated });
        }
    }
}

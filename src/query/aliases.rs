//! Other names for watched things, as searchers' clicks suggest them.
//!
//! Invariant: a query is suggested for one thing at most, and never if it is watched already.

use std::collections::BTreeMap;

use relflow_clicks::{normalised, words};
use relflow_core::id::TextId;
use relflow_text::{Entity, Matcher, Tokens, Watchlist, check_name, name_id};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reader::Reader;
use crate::error::Result;

/// An alias has at most this many words.
const ALIAS_WORDS: usize = 4;

/// An alias shares at least this much of its clicks with the name.
const LEAST_OVERLAP: f64 = 0.3;

/// A query that may be another name for a watched thing.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Alias {
    /// The watched thing.
    pub name: String,
    /// The query that may be another name for it.
    pub alias: String,
    /// From 0 to 1: how much of the two spreads of clicks over documents is common to both.
    pub overlap: f64,
    /// How often that query was clicked through.
    pub clicks: i64,
    /// Documents that both lead to.
    pub documents: Vec<String>,
}

/// Clicks by document.
type Spread = FxHashMap<TextId, i64>;

/// What a query's clicks have in common with a watched thing's.
#[derive(Default)]
struct Common {
    overlap: f64,
    documents: Vec<TextId>,
}

impl Reader {
    /// Short queries that lead where a watched name does, without holding it; the likeliest first.
    pub(crate) fn aliases(&self) -> Result<Vec<Alias>> {
        self.require_clicks()?;
        let graph = &self.snapshot.view.clicks;
        let matcher = &self.snapshot.matcher;
        let entities = &matcher.watchlist().entities;
        let shares = self.shares_by_document();

        let mut found = Vec::new();
        graph.for_each_query(|query, edges| {
            let clicks: i64 = edges.iter().map(|edge| edge.clicks).sum();
            // Ordered, so that a tie between two things is settled the same way on every run.
            let mut by_entity = BTreeMap::<usize, Common>::new();
            for edge in edges {
                for &(entity, share) in shares.get(&edge.document).into_iter().flatten() {
                    let common = by_entity.entry(entity).or_default();
                    common.overlap += share.min(edge.clicks as f64 / clicks as f64);
                    common.documents.push(edge.document);
                }
            }
            let best = by_entity
                .into_iter()
                .max_by(|(_, one), (_, other)| one.overlap.total_cmp(&other.overlap));
            let best = best.filter(|(_, common)| common.overlap >= LEAST_OVERLAP);
            let Some((place, common)) = best else { return };

            let entity = &entities[place];
            let alias = graph.texts.get(query);
            let is_known = matcher.entity(name_id(alias)).is_some() || holds(alias, entity);
            if !is_known && could_be_a_name(alias) {
                found.push(Alias {
                    name: entity.name.clone(),
                    alias: alias.into(),
                    overlap: common.overlap,
                    clicks,
                    documents: self.clicked_documents(common.documents),
                });
            }
        });
        found.sort_by(|one, other| {
            other.overlap.total_cmp(&one.overlap).then(other.clicks.cmp(&one.clicks))
        });
        Ok(found)
    }

    /// For each document, the places of the watched things that lead to it, each with the share of
    /// its clicks that go there.
    fn shares_by_document(&self) -> FxHashMap<TextId, Vec<(usize, f64)>> {
        let mut shares = FxHashMap::<_, Vec<_>>::default();
        for (entity, spread) in self.spreads().into_iter().enumerate() {
            let total: i64 = spread.values().sum();
            for (document, clicks) in spread {
                shares.entry(document).or_default().push((entity, clicks as f64 / total as f64));
            }
        }
        shares
    }

    /// Each watched thing's clicks by document: those of the queries that are its name, or if there
    /// are none, of those that hold its name.
    fn spreads(&self) -> Vec<Spread> {
        let graph = &self.snapshot.view.clicks;
        let entities = &self.snapshot.matcher.watchlist().entities;
        // Queries are in lower case, so the names must match in it.
        let mut in_lower_case = Watchlist::default();
        in_lower_case.entities = entities.clone();
        for entity in &mut in_lower_case.entities {
            entity.aliases = entity.spellings().map(|spelling| normalised(spelling)).collect();
        }
        let names = Matcher::new(in_lower_case);
        let places: FxHashMap<_, usize> =
            entities.iter().map(|entity| name_id(&entity.name)).zip(0..).collect();

        let mut exact = vec![Spread::default(); entities.len()];
        let mut within = exact.clone();
        graph.for_each_query(|query, edges| {
            let tokens = Tokens::of(graph.texts.get(query));
            for found in names.candidates(&tokens) {
                let spreads = if found.run.len() < tokens.len() { &mut within } else { &mut exact };
                let spread = &mut spreads[places[&found.name.id]];
                for edge in edges {
                    *spread.entry(edge.document).or_default() += edge.clicks;
                }
            }
        });
        let both = exact.into_iter().zip(within);
        both.map(|(exact, within)| if exact.is_empty() { within } else { exact }).collect()
    }
}

fn could_be_a_name(query: &str) -> bool {
    (1..=ALIAS_WORDS).contains(&words(query).len()) && check_name(query).is_ok()
}

/// Whether `query` has all words of one of the names of `entity`.
fn holds(query: &str, entity: &Entity) -> bool {
    let query_words: FxHashSet<_> = words(query).into_iter().collect();
    entity.spellings().any(|name| words(name).iter().all(|word| query_words.contains(word)))
}

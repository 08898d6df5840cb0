//! Other names for watched things, as searchers' clicks suggest them.

use relflow_clicks::{normalised, words};
use relflow_core::id::TextId;
use relflow_text::{Entity, Matcher, Tokens, Watchlist, check_name, name_id};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reader::Reader;
use crate::error::Result;

/// An alias has at most this many words, and shares at least this much of its clicks.
const ALIAS_WORDS: usize = 4;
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

impl Reader {
    /// Short queries that lead where a watched name does, without holding it; the likeliest first.
    pub fn aliases(&self) -> Result<Vec<Alias>> {
        self.require_clicks()?;
        let (graph, matcher) = (&self.snapshot.view.clicks, &self.snapshot.matcher);
        let entities = &matcher.watchlist().entities;
        let mut owners = FxHashMap::<TextId, Vec<(usize, f64)>>::default();
        for (entity, spread) in self.spreads().into_iter().enumerate() {
            let total: i64 = spread.values().sum();
            spread.into_iter().for_each(|(id, n)| {
                owners.entry(id).or_default().push((entity, n as f64 / total as f64))
            });
        }
        let mut found = Vec::new();
        graph.for_each_query(|query, edges| {
            let clicks: i64 = edges.iter().map(|edge| edge.clicks).sum();
            let mut common = std::collections::BTreeMap::<usize, (f64, Vec<TextId>)>::new();
            for edge in edges {
                for &(entity, share) in owners.get(&edge.document).into_iter().flatten() {
                    let (overlap, documents) = common.entry(entity).or_default();
                    *overlap += share.min(edge.clicks as f64 / clicks as f64);
                    documents.push(edge.document);
                }
            }
            let best = common.into_iter().max_by(|one, other| one.1.0.total_cmp(&other.1.0));
            let Some((entity, (overlap, documents))) =
                best.filter(|best| best.1.0 >= LEAST_OVERLAP)
            else {
                return;
            };
            let (alias, entity) = (graph.texts.get(query), &entities[entity]);
            let is_known = matcher.entity(name_id(alias)).is_some() || holds(alias, entity);
            if !is_known
                && (1..=ALIAS_WORDS).contains(&words(alias).len())
                && check_name(alias).is_ok()
            {
                let (name, documents) = (entity.name.clone(), self.documents(documents));
                found.push(Alias { name, alias: alias.into(), overlap, clicks, documents });
            }
        });
        found.sort_by(|one, other| {
            other.overlap.total_cmp(&one.overlap).then(other.clicks.cmp(&one.clicks))
        });
        Ok(found)
    }

    /// Each watched thing's clicks by document: those of the queries that are its name, or if there
    /// are none, of those that hold its name.
    fn spreads(&self) -> Vec<FxHashMap<TextId, i64>> {
        let graph = &self.snapshot.view.clicks;
        let entities = &self.snapshot.matcher.watchlist().entities;
        // Queries are in lower case, so the names must match in it.
        let mut in_lower_case = Watchlist::default();
        in_lower_case.entities = entities.clone();
        for entity in &mut in_lower_case.entities {
            entity.aliases = entity.spellings().map(|spelling| normalised(spelling)).collect();
        }
        let names = Matcher::new(in_lower_case);
        let places: FxHashMap<_, _> =
            entities.iter().map(|entity| name_id(&entity.name)).zip(0..).collect();
        let mut spreads =
            vec![[FxHashMap::<_, i64>::default(), FxHashMap::default()]; entities.len()];
        graph.for_each_query(|query, edges| {
            let tokens = Tokens::of(graph.texts.get(query));
            for found in names.candidates(&tokens) {
                let spread = &mut spreads[places[&found.name.id]]
                    [usize::from(found.run.len() < tokens.len())];
                edges
                    .iter()
                    .for_each(|edge| *spread.entry(edge.document).or_default() += edge.clicks);
            }
        });
        spreads
            .into_iter()
            .map(|[exact, within]| if exact.is_empty() { within } else { exact })
            .collect()
    }
}

/// Whether `query` has all words of one of the names of `entity`.
fn holds(query: &str, entity: &Entity) -> bool {
    let own: FxHashSet<_> = words(query).into_iter().collect();
    entity.spellings().any(|name| words(name).iter().all(|word| own.contains(word)))
}

//! The two-step random walk from a query to a document, and on to another query.
//!
//! Invariant: ties go by hashes, so the walk depends on the clicks alone, and not on their order.

use std::cmp::Reverse;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use relflow_core::id::{Id, TextId, chain};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// K: how many positives a query has.
pub const POSITIVES: usize = 10;

/// The second step goes only to this many of a document's queries, those with most clicks. A
/// document with n queries then costs n times this, not n².
pub const MOST_EXITS: usize = 256;

/// A document, as the walk leaves it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Page {
    document: TextId,
    /// The clicks from all its queries.
    total: i64,
    /// The queries that the walk can go on to, with their clicks.
    exits: Arc<[(TextId, i64)]>,
}

impl Page {
    /// The page of `document`, given each of its queries with their clicks.
    pub fn new(document: TextId, mut queries: Vec<(TextId, i64)>) -> Self {
        let total = queries.iter().map(|&(_, clicks)| clicks).sum();
        // With the document in the hash, no query loses its ties on every page.
        queries.sort_unstable_by_key(|&(query, clicks)| {
            (Reverse(clicks), chain(document.bits(), query.bits()))
        });
        queries.truncate(MOST_EXITS);
        Self { document, total, exits: queries.into() }
    }
}

/// A query that the walk reaches.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct Step {
    /// The query that the walk reaches.
    pub query: TextId,
    /// The probability's bits, since a table's values need a total order.
    bits: u64,
}

impl Step {
    /// How probably.
    pub fn probability(self) -> f64 {
        f64::from_bits(self.bits)
    }
}

/// The likeliest other queries from `query`, given its pages in order, each with its own clicks.
/// Ties go by a hash of both queries.
pub fn positives<'a>(
    query: TextId,
    pages: impl Iterator<Item = (&'a Page, i64)> + Clone,
) -> Vec<Step> {
    let total: i64 = pages.clone().map(|(_, clicks)| clicks).sum();
    let exits: usize = pages.clone().map(|(page, _)| page.exits.len()).sum();
    // Pages share many of their queries, so room for all exits could be far too much.
    let capacity = exits.min(1 << 16);
    let mut reached = FxHashMap::<_, f64>::with_capacity_and_hasher(capacity, Default::default());
    for (page, clicks) in pages {
        // The chance of going to this page, and of leaving it by any one click.
        let per_click = clicks as f64 / total as f64 / page.total as f64;
        for &(other, clicks) in page.exits.iter() {
            *reached.entry(other).or_default() += per_click * clicks as f64;
        }
    }
    reached.remove(&query);
    let mut steps: Vec<_> =
        reached.into_iter().map(|(query, p)| Step { query, bits: p.to_bits() }).collect();
    if steps.len() > POSITIVES {
        // The bits of positive floats sort as the floats do.
        steps.select_nth_unstable_by_key(POSITIVES, |step| {
            (Reverse(step.bits), chain(query.bits(), step.query.bits()))
        });
        steps.truncate(POSITIVES);
    }
    steps
}

//! The query-document graph with its walk, as tables.
//!
//! Invariant: a query has at most one edge to a document. An edge whose clicks are zero or fewer is
//! stored, since later clicks add to it, but every reader passes over it.

use bytemuck::{Pod, Zeroable};
use relflow_core::id::TextId;
use relflow_core::table::{Table, TableBuilder, Texts, pack_fields};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::walk::{Page, Step, positives};

/// The sum of a query's clicks on a document. It is part of the graph while it is above zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Edge {
    /// What was clicked on.
    pub document: TextId,
    /// How often.
    pub clicks: i64,
}

/// What the click dataflow has produced.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Graph {
    /// Each query's edges.
    pub edges: Table<TextId, Edge>,
    /// Each query's positives.
    pub walk: Table<TextId, Step>,
    /// The queries and documents.
    pub texts: Texts<TextId>,
}

pack_fields!(Graph { edges, walk, texts; });

impl Graph {
    /// Adds a change.
    pub fn add(&mut self, change: &Self) {
        self.edges.add(&change.edges);
        self.walk.add(&change.walk);
        self.texts.add(&change.texts);
    }

    /// Calls `each` on every query that has clicks, in order, with its edges.
    pub fn for_each_query(&self, mut each: impl FnMut(TextId, &[Edge])) {
        let mut live = Vec::new();
        self.edges.for_each(|query, edges, _| {
            live.clear();
            live.extend(edges.iter().filter(|edge| edge.clicks > 0));
            if !live.is_empty() {
                each(query, &live);
            }
        });
    }

    /// The documents that both queries lead to.
    pub fn shared(&self, one: TextId, other: TextId) -> Vec<TextId> {
        let mut of_query = Vec::new();
        self.edges.read_row(one, &mut of_query, |_, _| true);
        self.edges.with_row(other, |theirs, _| {
            // Edges sort by their document first, so a row can be searched by it.
            let is_theirs = |document: &TextId| {
                let place = theirs.binary_search_by_key(document, |edge| edge.document);
                place.is_ok_and(|at| theirs[at].clicks > 0)
            };
            let clicked = of_query.iter().filter(|(edge, _)| edge.clicks > 0);
            clicked.map(|(edge, _)| edge.document).filter(is_theirs).collect()
        })
    }

    /// The graph of the queries that are `wanted`, with a walk of its own.
    pub fn among(&self, wanted: impl Fn(TextId) -> bool) -> Self {
        let edges = self.edges.filter(|query, _| wanted(query));
        let part = Self { edges, walk: Table::default(), texts: self.texts.clone() };

        // The whole graph's walk will not do: it leads to the queries that are left out.
        let mut by_document = FxHashMap::<_, Vec<_>>::default();
        part.for_each_query(|query, edges| {
            for edge in edges {
                by_document.entry(edge.document).or_default().push((query, edge.clicks));
            }
        });
        let pages: FxHashMap<_, _> =
            by_document.into_iter().map(|(id, queries)| (id, Page::new(id, queries))).collect();
        let mut walk = TableBuilder::default();
        part.for_each_query(|query, edges| {
            let clicked = edges.iter().map(|edge| (&pages[&edge.document], edge.clicks));
            for step in positives(query, clicked) {
                walk.push(query, step, 1);
            }
        });
        Self { walk: walk.finish(), ..part }
    }
}

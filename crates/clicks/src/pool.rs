//! The queries of a graph, from which triples are drawn.
//!
//! Invariant: a query's place follows from its identifier, so draws do not depend on the order in
//! which clicks arrived.

use std::cell::OnceCell;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use relflow_core::id::TextId;
use relflow_core::table::Keys;

use crate::graph::Graph;
use crate::words::{Bag, Vocabulary};

/// A triple is dropped if this many draws give no negative.
const DRAWS: usize = 200;

/// The queries that have clicks, known by their places. Each is read when it is first needed.
pub struct Pool<'a> {
    graph: &'a Graph,
    vocabulary: &'a Vocabulary,
    /// The queries, in the order of their places.
    pub queries: Keys<TextId>,
    bags: Vec<OnceCell<Bag>>,
}

impl<'a> Pool<'a> {
    /// The pool of `graph`.
    pub fn new(graph: &'a Graph, vocabulary: &'a Vocabulary) -> Self {
        let mut queries = Vec::new();
        graph.for_each_query(|query, _| queries.push(query));
        Self {
            graph,
            vocabulary,
            bags: vec![OnceCell::new(); queries.len()],
            queries: queries.into(),
        }
    }

    /// The words of a query.
    pub fn bag(&self, query: usize) -> &Bag {
        self.bags[query].get_or_init(|| {
            let text = self.graph.texts.get(self.queries[query]);
            self.vocabulary.bag(text)
        })
    }

    /// The queries that the walk takes to mean the same.
    pub fn positives(&self, query: usize) -> Vec<usize> {
        let steps = self.graph.walk.row(self.queries[query]).into_iter();
        steps.filter_map(|(step, _)| self.queries.find(step.query)).collect()
    }

    /// A random query that shares no document with `query`, and at most `words` words.
    pub fn negative(&self, query: usize, words: usize, random: &mut ChaCha8Rng) -> Option<usize> {
        let mut draws = (0..DRAWS).map(|_| random.random_range(0..self.queries.len()));
        draws.find(|&other| {
            // The words are checked first, since that needs no lookup in the graph.
            self.bag(query).shared(self.bag(other)).count() <= words
                && self.graph.shared(self.queries[query], self.queries[other]).is_empty()
        })
    }
}

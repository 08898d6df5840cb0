//! Feeds patterns to Algorithm 1 in its order: by falling total, then by the bytes of their text.
//!
//! Invariant: the order follows from the patterns' content, however they were listed before.

use std::cmp::Reverse;

use relflow_core::id::FeatureId;
use relflow_core::table::Texts;

use super::ranks::{RankedVectors, Ranks};
use super::tables::Patterns;

/// A pattern that is waiting for a cluster.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unassigned {
    pub pattern: FeatureId,
    /// The sum of its counts.
    pub total: i32,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SortKey {
    total: Reverse<i32>,
    /// The first sixteen bytes of the text, which settle nearly every comparison.
    start: u128,
    pattern: FeatureId,
}

/// `patterns` in the order of their assignment.
pub fn in_assignment_order(patterns: Vec<Unassigned>, texts: &Texts<FeatureId>) -> Vec<Unassigned> {
    let key = |Unassigned { pattern, total }| {
        let mut start = [0; 16];
        for (to, from) in start.iter_mut().zip(texts.get(pattern).bytes()) {
            *to = from;
        }
        SortKey { total: Reverse(total), start: u128::from_be_bytes(start), pattern }
    };
    let mut keys: Vec<_> = patterns.into_iter().map(key).collect();
    keys.sort_unstable();
    // Only the ties need their whole texts looked up.
    for tied in keys.chunk_by_mut(|one, other| one.total == other.total && one.start == other.start)
    {
        tied.sort_by_cached_key(|key| texts.get(key.pattern));
    }
    let unassigned = |SortKey { total: Reverse(total), pattern, .. }| Unassigned { pattern, total };
    let mut ordered: Vec<_> = keys.into_iter().map(unassigned).collect();
    // Collecting reuses the keys' memory, which is twice what is needed.
    ordered.shrink_to_fit();
    ordered
}

/// The vectors of the patterns of `chunk`, in its order.
pub fn read_vectors(patterns: &Patterns, ranks: &Ranks, chunk: &[Unassigned]) -> RankedVectors {
    // That order jumps about in the table, so the rows are fetched ahead, by key.
    let mut keys: Vec<_> = chunk.iter().map(|unassigned| unassigned.pattern).collect();
    keys.sort_unstable();
    patterns.counts.fetch(&keys);
    let mut vectors = RankedVectors::default();
    for unassigned in chunk {
        patterns
            .counts
            .with_row(unassigned.pattern, |pairs, counts| vectors.push(ranks, pairs, counts));
    }
    vectors
}

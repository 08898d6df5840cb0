//! Groups patterns that occur with the same pairs: Algorithm 1, and its upkeep between refits.
//!
//! A pattern is a vector of counts over pairs, and a cluster's *centroid* is the sum of its
//! patterns. Clusters are known by their *age*, the order in which they began, and pairs by their
//! *rank*, the commonest first.
//!
//! Invariant: right after a refit, the clusters are exactly those of Algorithm 1 on the patterns
//! that the [`Rule`] takes.

mod carry;
mod centroid;
mod centroids;
mod clustering;
mod order;
mod ranks;
mod rule;
mod sketch;
mod tables;
#[cfg(test)]
mod tests;

pub use clustering::Clustering;
pub use rule::Rule;
pub use tables::{Assignment, Moves, Patterns, Tag, Upkeep};

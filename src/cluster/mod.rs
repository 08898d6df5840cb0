//! Groups patterns that occur with the same pairs: Algorithm 1, and its upkeep between refits.

mod carry;
mod centroids;
mod clustering;

pub use clustering::{Clustering, Moves, Patterns, Tag};

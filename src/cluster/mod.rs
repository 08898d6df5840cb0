//! Groups patterns that occur with the same pairs: Algorithm 1, and its upkeep between refits.

mod carry;
mod centroid;
mod centroids;
mod clustering;
mod ranks;

pub use clustering::{Assignment, Clustering, Moves, Patterns, Tag};

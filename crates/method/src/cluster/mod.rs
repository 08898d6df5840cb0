//! Groups patterns that occur with the same pairs: Algorithm 1, and its upkeep between refits.

mod carry;
mod centroid;
mod centroids;
mod clustering;
mod ranks;
mod tables;

pub use clustering::Clustering;
pub use tables::{Assignment, Moves, Patterns, Tag};

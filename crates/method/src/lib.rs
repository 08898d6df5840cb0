//! The mathematics of the two papers on relational similarity: clusters of patterns, and a metric
//! that is learned from labelled pairs.
//!
//! This crate is a part of `relflow`, whose API is the stable one. It does no I/O.

pub mod cluster;
pub mod metric;
mod shards;
#[cfg(any(test, feature = "testing"))]
pub mod textbook;

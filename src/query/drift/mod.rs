//! Questions about change over time.
//!
//! Invariant: findings follow from a pair's evidence. The store adds only their ids and verdicts,
//! so the order in which documents arrived changes nothing.

mod describe;
mod finding;
mod late;
mod listing;
mod remembered;
mod sides;
mod timeline;

pub use finding::{Drift, DriftFilter, FindingOrder, Findings, Found, Thin};
pub use timeline::{Bucket, Every};

//! Questions about change over time.
//!
//! Invariant: findings are computed from a pair's evidence whenever they are asked for. The store
//! adds only their ids and verdicts, so the order in which documents arrived changes nothing.

mod describe;
mod detect;
mod finding;
mod timeline;

pub use finding::{Drift, DriftFilter, Findings, Found, Thin};
pub use timeline::{Bucket, Every};

//! From counts to distances: weights, the learned metric, and calibrated scores.
//!
//! A pair's counts become a weighted vector in a [`Space`]. The labelled and judged pairs are the
//! *anchors*; with their centred vectors as the columns of X, the metric is A = I + X M Xᵀ. A
//! [`Model`] holds all of that, and a [`Point`] is a vector made ready to be compared under A.
//!
//! Invariant: a fit depends on the content of the counts and labels, never on their order of
//! arrival or on the number of cores.

mod anchors;
mod calibrate;
mod constraints;
mod exemplars;
mod filter;
pub mod itml;
mod latent;
mod learn;
mod model;
mod projection;
mod search;
mod sketch;
mod sketching;
mod space;
mod summary;
mod ties;
mod tuning;
mod vector;
mod vote;

pub use exemplars::exemplars;
pub use learn::{Example, Fit, Teaching};
pub use model::{Model, Point};
pub use space::Space;
pub use vote::Ballot;

//! From counts to distances: weights, the learned metric, and calibrated scores.

mod calibrate;
mod constraints;
pub mod itml;
mod latent;
mod learn;
mod model;
mod search;
mod space;
mod suggest;
mod support;
mod tuning;
mod vote;

pub use learn::{Example, Fit, Teaching};
pub use model::{Model, Point};
pub use space::Space;
pub use vote::Ballot;

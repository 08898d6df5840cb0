//! From counts to distances: weights, the learned metric, and calibrated scores.

mod calibrate;
mod constraints;
pub mod itml;
mod learn;
mod model;
mod search;
mod space;
mod vote;

pub use learn::{Example, Fit, Teaching};
pub use model::{Model, Point};

//! Measures relflow on a user's own labelled files.

mod drift;

pub use drift::{DriftScore, Truth};

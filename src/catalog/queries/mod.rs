//! The queries, by subject. Each says what it asks, how it is reached and how it is shown.

pub mod clicks;
mod common;
pub mod documents;
pub mod drift;
pub mod eval;
pub mod evidence;
pub mod export;
pub mod facts;
pub mod findings;
pub mod names;
pub mod path;
pub mod relations;
mod scores;
pub mod similarity;
pub mod status;

pub use common::{Top, assignment};

//! Action-induced semantics: queries that lead to the same pages mean the same, and that teaches
//! what their words mean.
//!
//! [`Click`]s make a [`Graph`] of queries and documents. A random walk on it gives each query its
//! *positives*, the queries that mean the same; a *negative* is a random unrelated one. From
//! *triples* of a query, a positive and a negative, [`Embeddings`] learns a vector for each word.
//!
//! This crate is a part of `relflow`, whose API is the stable one. It does no I/O.

mod click;
mod embeddings;
mod gaussian;
mod graph;
mod pool;
mod walk;
mod words;

pub use click::{Click, normalised};
pub use embeddings::{Embeddings, TrainingOptions};
pub use graph::{Edge, Graph};
pub use pool::Pool;
pub use walk::{Page, Step, positives};
pub use words::words;

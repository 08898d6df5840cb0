//! What one English sentence says of each pair of its names.
//!
//! A [`SentenceReader`] turns a marked sentence into word pieces (`vocabulary`, `input`), runs the
//! built-in network on them (`network`), and writes down the result (`reading`). docs/reader.md
//! gives the method and what the network learned from.
//!
//! A reading depends on its sentence alone: each is read by itself, on one thread.

mod coordinates;
mod input;
mod network;
mod parallel;
mod reader;
mod reading;
mod stance;
mod starter;
mod vocabulary;

pub use coordinates::Coordinates;
pub use input::{Position, Role, Window, windows};
pub use reader::SentenceReader;
pub use reading::{OrderReading, PairReading, StarterScore, VECTOR_WIDTH, ValueKind, pair_bytes};
pub use stance::{Stage, Stance};
pub use starter::{Nature, STARTERS, Side, Starter};
pub use vocabulary::{word_cluster, word_embedding, word_variants};

/// Changes with the weights, which retires every checkpoint.
pub const READER_VERSION: u32 = 2;

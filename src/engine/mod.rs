//! The engine: the one writer of a store, and the threads that keep its answers current.
//!
//! ```text
//! caller ── writer ──► log
//!              └─► leader ◄─► timely workers
//!                    ├─► refit, checkpoint
//!                    └─► published ─► readers
//! ```
//!
//! Invariant: the log is the truth. The leader hears of a write only after it is committed, and
//! in the order of the log, so every thread here can die without losing anything acknowledged.

mod alerts;
mod asking;
#[cfg(feature = "probes")]
pub mod benchmarks;
mod catch_up;
mod clusters;
mod command;
mod dataflow;

mod encoding;
mod following;
mod forgetting;
mod generations;
mod handle;
mod joining;
mod leader;
mod load;
mod mending;
mod name_model;
mod options;
mod pacing;
mod peers;
mod pipeline;
mod progress;
mod published;
mod recovery;
mod refit;
mod rollout;
mod saver;
mod scope;
mod setting;
mod swap;
#[cfg(test)]
mod tests;
mod ticks;
mod tracker;
mod transaction;
mod worker;
mod workers;
mod writer;
mod writing;

pub use catch_up::open_reader;
pub use handle::Engine;
pub use options::{MOST_WORKERS, Options};
pub use peers::Hosts;
pub use setting::Setting;
pub use transaction::{Receipt, Transaction};
pub use worker::serve as serve_leader;

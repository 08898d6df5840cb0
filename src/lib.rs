//! relflow tracks how named things relate as text changes.
//!
//! An [`Engine`] takes documents, edits and deletions into a store and keeps its counts, clusters
//! and learned metric current. A [`Reader`] answers questions about one consistent state of it.
//!
//! ```
//! use relflow::{Document, Engine, Label, Options, Watchlist};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! let engine = Engine::open(&folder, Options::default())?;
//! engine.watch(Watchlist::of(["Google", "YouTube", "Adobe", "Macromedia", "Einstein", "Ulm"]))?;
//! engine.ingest([
//!     Document::new("Google agreed to buy YouTube."),
//!     Document::new("In 2005 Adobe agreed to buy Macromedia."),
//!     Document::new("Einstein was born in Ulm."),
//! ])?;
//! engine.label([Label::new("Adobe", "Macromedia", "acquirer")])?;
//! engine.refit()?;
//!
//! let reader = engine.reader()?;
//! assert_eq!(reader.like(&[("Google", "YouTube")], 1)?[0].a, "Adobe");
//! assert_eq!(reader.classify("Google", "YouTube")?.relation.as_deref(), Some("acquirer"));
//! engine.close()?;
//! # Ok::<(), relflow::Error>(())
//! ```
//!
//! `ARCHITECTURE.md` walks through the modules.

mod cli;
mod clicks;
mod cluster;
mod document;
mod drift;
mod encoder;
mod engine;
mod error;
mod eval;
mod id;
mod label;
mod live;
mod metric;
mod notice;
mod parallel;
mod probes;
mod query;
mod server;
mod settings;
mod sort;
mod sources;
mod stop;
mod store;
mod subspace;
mod table;
#[cfg(test)]
mod testing;
mod text;
mod time;
mod view;

pub use document::Document;
pub use drift::Kind as DriftKind;
pub use engine::{Engine, Options, Receipt};
pub use error::{Error, Result};
pub use label::{Judgement, Label};
pub use query::{
    Analogy, Bucket, Classification, Cluster, Counterpart, Cue, Drift, DriftFilter, Every,
    Explanation, Health, Neighbour, Reader, Sentence, Similarity, Status, Suggestion, Tie,
};
pub use settings::Profile;
pub use store::Verdict;
pub use text::{Entity, Watchlist};
pub use time::Time;
pub use view::Period;

/// What the binary and the benchmarks need. It is no part of the API, and changes without notice.
#[doc(hidden)]
pub mod internal {
    pub use crate::cli::main;
    pub use crate::engine::stages;
    pub use crate::probes::*;
    pub use crate::settings::Counting;
    pub use crate::sort::by_hash;
    pub use crate::text::{Extractor, Matcher, Scanner, Standing};
}

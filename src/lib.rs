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
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli` (default) | The `relflow` command, with `server` and `web` |
//! | `server` | `Engine::serve`: the HTTP API and the console |
//! | `web` | Feeds, pages and wikis as a [`Source`] |
//! | `encoder` | Running a sentence encoder |
//!
//! Warnings and progress are [`tracing`] events. `ARCHITECTURE.md` walks through the modules.

mod api;
mod catalog;
mod engine;
mod error;
mod eval;
mod live;
mod models;
mod platform;
mod query;
mod records;
#[cfg(feature = "server")]
mod server;
mod sources;
mod store;
mod view;

#[doc(hidden)]
pub mod internal;

#[cfg(feature = "server")]
pub use api::Server;
pub use api::{Engine, Ingested, Options, Reader, Setting, Source, Subscription};
pub use engine::Receipt;
pub use live::Alert;
pub use query::{
    Analogy, Bucket, Classification, Cluster, Counterpart, Cue, Drift, DriftFilter, Every,
    Explanation, Export, Health, NearWord, Neighbour, Sentence, SimilarQuery, Similarity, Status,
    Suggestion, Tie, Trained,
};
pub use records::{Document, Judgement, Label, Rejected};
pub use relflow_clicks::TrainingOptions;
pub use relflow_core::error::{Error, Result};
pub use relflow_core::settings::Profile;
pub use relflow_core::time::Time;
pub use relflow_drift::DriftKind;
pub use relflow_text::{Entity, Watchlist};
pub use store::Verdict;
pub use view::Period;

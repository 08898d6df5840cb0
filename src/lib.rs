//! relflow reads a stream of text, and keeps a live, dated table of what holds between named things.
//!
//! An [`Engine`] takes documents, edits and deletions into a store and keeps its names, facts,
//! clusters and learned metric current. A [`Reader`] answers questions about one consistent state.
//!
//! ```
//! use relflow::{Document, Engine, FactFilter, FactStatus, Options, Watchlist};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! let engine = Engine::open(&folder, Options::default())?;
//! let mut watchlist = Watchlist::default();
//! watchlist.discover = true;
//! engine.watch(watchlist)?;
//! engine.ingest([
//!     Document::new("Google agreed to buy YouTube."),
//!     Document::new("In 2005 Adobe bought Macromedia."),
//!     Document::new("Einstein was born in Ulm."),
//! ])?;
//! engine.add_starters(&["acquirer"])?;
//! engine.refit()?;
//!
//! let mut filter = FactFilter::default();
//! filter.names.push("YouTube".into());
//! let facts = engine.reader()?.facts(&filter, 10, 1)?;
//! assert_eq!((facts[0].a.as_str(), facts[0].status), ("Google", FactStatus::Planned));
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
//! | `documents` (default) | Reading PDF, Word, RTF, mail and archives |
//! | `tables` (default) | Reading Parquet and workbooks |
//! | `mcp` (default) | `relflow mcp`, with `cli` |
//! | `kafka` | Kafka in definitions |
//! | `models` (default) | Running a downloaded name model or sentence encoder |
//!
//! Warnings and progress are [`tracing`] events. `ARCHITECTURE.md` walks through the modules.

#![cfg_attr(
    not(all(feature = "mcp", feature = "tables")),
    allow(
        dead_code,
        unused_imports,
        reason = "some of the layers serve only the faces that are left out"
    )
)]

#[cfg(feature = "server")]
pub mod bindings;
mod catalog;
#[cfg(feature = "cli")]
pub mod cli;
mod engine;
mod error;
mod eval;
mod live;
mod models;
mod platform;
#[cfg(feature = "probes")]
#[doc(hidden)]
pub mod probes;
mod query;
mod records;
#[cfg(feature = "server")]
mod server;
mod sources;
mod store;
mod view;
mod writes;

pub use engine::{Engine, Options, Receipt, Setting};
pub use error::{Error, Result};
pub use live::{Alert, Source, Subscription};
pub use query::{
    Analogy, Backlog, Bucket, Chain, ChangeKind, Classification, Cluster, Counterpart, Cue,
    DocumentFilter, DocumentMention, Drift, DriftFilter, EndingFact, Every, Explanation, Export,
    Fact, FactChange, FactFilter, FactSentence, FoundSentence, GraphFormat, Health, Instance,
    JoinedName, KnownName, LikelyMerge, ListedDocument, NameFilter, NearWord, Neighbour,
    ReadDocument, Reader, RelationReport, Sentence, SimilarQuery, Similarity, Status,
    SuggestedRelation, Suggestion, Tie, Trained,
};
#[cfg(feature = "server")]
pub use server::Server;
pub use writes::Ingested;

pub use records::{
    Document, FactVerdict, Ids, Judgement, Label, OneAtATime, Rejected, RelationSettings,
    RequiredType,
};
pub use relflow_clicks::TrainingOptions;

pub use relflow_core::name_type::NameType;
pub use relflow_core::settings::Profile;
pub use relflow_core::time::{DateError, DateOrder, Time};
pub use relflow_drift::{Direction, DriftKind};
pub use relflow_facts::{Amount, FactStatus, PlanStage, Stance, Step, WorldDate};
pub use relflow_text::{Correction, Entity, Watchlist};
pub use store::Verdict;
pub use view::Period;

//! The public API: thin wrappers that keep the engine's own types and errors out of it.
//!
//! Invariant: what has been released here is never changed or taken away.
//! `tests/released/` holds programs that were written against each release.

mod engine;
mod facts;
mod names;
mod options;
mod reader;
#[cfg(feature = "server")]
mod server;
mod sources;
mod subscription;

pub use engine::Engine;
pub use options::{Options, Setting};
pub use reader::Reader;
#[cfg(feature = "server")]
pub use server::Server;
pub use sources::{Ingested, Source};
pub use subscription::Subscription;

//! The error that users of the `relflow` library get.
//!
//! It is defined here because parsing a [`Time`](crate::time::Time) gives one.

use std::path::PathBuf;

/// The result of anything in relflow that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. [`code`](Self::code) is stable; the wording is not.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, setting or request is not as it must be.
    #[error("{0}")]
    Invalid(String),
    /// The store holds nothing that answers the question.
    #[error("{0}")]
    NotFound(String),
    /// There is no store in the folder.
    #[error("no store at {}", .0.display())]
    NoStore(PathBuf),
    /// Another process is writing to the store.
    #[error("the store is being written by {0}")]
    Locked(String),
    /// The store was written by a later release.
    #[error("the store has format {0}, which needs a newer relflow")]
    TooNew(i64),
    /// The store's database is damaged.
    #[error("the store is damaged ({0}); restore it from a backup")]
    Corrupt(String),
    /// The store's database could not be read or written.
    #[error("store: {0}")]
    Storage(String),
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// Something on the web did not answer as it should.
    #[error("{0}")]
    Source(String),
    /// The processes of a group cannot work together.
    #[error("{0}")]
    Cluster(String),
    /// The engine is no longer running.
    #[error("the engine has stopped")]
    Stopped,
    /// A thread of the engine has panicked. Nothing that was acknowledged is lost, and the store
    /// can be opened again.
    #[error("{0}")]
    Crashed(String),
}

impl Error {
    /// A short name for the kind of failure, for programs to match on.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Invalid(_) => "invalid",
            Self::NotFound(_) => "not_found",
            Self::NoStore(_) => "no_store",
            Self::Locked(_) => "locked",
            Self::TooNew(_) => "too_new",
            Self::Corrupt(_) => "corrupt",
            Self::Storage(_) => "storage",
            Self::Io { .. } => "io",
            Self::Source(_) => "source",
            Self::Cluster(_) => "cluster",
            Self::Stopped => "stopped",
            Self::Crashed(_) => "crashed",
        }
    }
}

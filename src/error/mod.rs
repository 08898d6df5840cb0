//! What can go wrong, by type.
//!
//! A message names the place and the cause, and reads the same on every face. Advice that only
//! makes sense on the command line is a separate [hint](Error::hint).
//!
//! Programs match on an error's [code](Error::code) and [reason](Error::reason), so neither ever
//! changes. A reason is its variant's name in snake case, and `docs/errors.md` lists them all.

mod invalid;
mod missing;

use std::any::Any;
use std::path::{Path, PathBuf};

pub use invalid::Invalid;
pub use missing::{Missing, NoEvidence};
use relflow_core::time::DateError;
use serde::{Deserialize, Serialize};

/// The result of anything in relflow that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Its [`code`](Self::code) and its [`reason`](Self::reason) are stable; its wording is not.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, setting or request is not as it must be.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The store holds nothing that answers the question.
    #[error(transparent)]
    NotFound(#[from] Missing),
    /// There is no store in the folder.
    #[error("no store at {}", .0.display())]
    NoStore(PathBuf),
    /// The process with this description is writing to the store.
    #[error("the store is being written by {0}")]
    Locked(String),
    /// The store has this format, which a later release wrote.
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
    /// A thread of the engine has panicked.
    #[error(transparent)]
    Crashed(#[from] Crash),
    /// The engine in another process has failed on a request from this one.
    #[error("{}", .0.message)]
    Relayed(Box<ErrorReport>),
}

/// A panic on one of the engine's threads.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the engine thread {thread} failed ({cause}); nothing acknowledged is lost")]
pub struct Crash {
    /// The thread's name.
    pub thread: String,
    /// The panic's message.
    pub cause: String,
}

impl Crash {
    /// The crash of the current thread, from what `catch_unwind` gave.
    pub fn caught(panic: &(dyn Any + Send)) -> Self {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let cause = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        let thread = std::thread::current().name().unwrap_or("unnamed").to_owned();
        Self { thread, cause: cause.into() }
    }
}

/// An error as data, for another process.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ErrorReport {
    /// The kind of failure, such as `invalid` or `not_found`.
    pub code: String,
    /// What exactly failed, such as `unknown_setting`.
    pub reason: String,
    /// The place and the cause, for people. Its wording may change.
    pub message: String,
    /// Advice for the command line, which alone is sent it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub hint: Option<String>,
}

impl Error {
    /// For `map_err`: blames an I/O failure on `path`.
    pub(crate) fn at(path: impl AsRef<Path>) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io { path: path.as_ref().to_owned(), source }
    }

    /// The kind of failure.
    pub fn code(&self) -> &str {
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
            Self::Relayed(report) => &report.code,
        }
    }

    /// What exactly failed. It is the [code](Self::code) where that says all.
    pub fn reason(&self) -> &str {
        match self {
            Self::Invalid(invalid) => invalid.into(),
            Self::NotFound(missing) => missing.into(),
            Self::Relayed(report) => &report.reason,
            other => other.code(),
        }
    }

    /// What a user of the command line can do about it.
    pub(crate) fn hint(&self) -> Option<String> {
        match self {
            Self::Invalid(invalid) => invalid.hint(),
            Self::NotFound(missing) => missing.hint().map(String::from),
            Self::NoStore(_) => {
                Some("run `relflow ingest FILE` or `relflow demo`, or name one with --store".into())
            }
            Self::Relayed(report) => report.hint.clone(),
            _ => None,
        }
    }

    /// The message, followed by the hint if there is one.
    pub(crate) fn with_hint(&self) -> String {
        match self.hint() {
            Some(hint) => format!("{self}; {hint}"),
            None => self.to_string(),
        }
    }

    /// The error as data, without its hint.
    pub(crate) fn report(&self) -> ErrorReport {
        ErrorReport {
            code: self.code().into(),
            reason: self.reason().into(),
            message: self.to_string(),
            hint: None,
        }
    }
}

impl From<DateError> for Error {
    fn from(cause: DateError) -> Self {
        Invalid::BadValue(cause.to_string()).into()
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantNames;

    use super::*;

    /// The page is the promise: renaming a variant would take a reason away from it.
    #[test]
    fn the_manual_lists_exactly_the_reasons_there_are() {
        let page = include_str!("../../docs/errors.md");
        for (code, reasons) in [("invalid", Invalid::VARIANTS), ("not_found", Missing::VARIANTS)] {
            let section = page.split(&format!("\n## `{code}`\n")).nth(1).unwrap();
            let section = section.split("\n## ").next().unwrap();
            let first_cells = section.lines().filter_map(|row| row.split('|').nth(1));
            let mut listed: Vec<_> =
                first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
            let mut reasons = reasons.to_vec();
            listed.sort_unstable();
            reasons.sort_unstable();
            assert_eq!(listed, reasons);
        }
    }
}

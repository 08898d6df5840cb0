//! Reads what users bring: documents, labels and watchlists, in files as people save them.

mod clicks;
mod delimited;
mod documents;
mod files;
#[cfg(test)]
mod fuzz;
mod html;
mod input;
mod json;
mod lists;
mod local;
mod outlet;
mod questions;
mod record;
mod warc;
#[cfg(feature = "web")]
pub mod web;

pub use clicks::{logs_in, read_clicks};
pub use delimited::FORMULA;
pub use documents::{files_in, read_documents};
pub use input::Input;
pub use lists::{
    read_cases, read_entities, read_label_set, read_pairs, read_query_pairs, read_truths,
};
pub use local::{LocalKind, LocalSource};
pub use outlet::Outlet;
pub use questions::read_questions;
pub use record::{Dialect, Parsed, keep_readable};

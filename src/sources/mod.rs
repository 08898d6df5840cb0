//! Reads what users bring: documents, labels, watchlists and definitions, in files as people save them.

mod clicks;
mod definition;
mod delimited;
mod documents;
mod files;
#[cfg(test)]
mod fuzz;
mod html;
mod input;
mod json;
mod lists;
mod outlet;
mod questions;
mod record;
mod source;
mod warc;
pub mod web;

pub use clicks::{logs_in, read_clicks};
pub use definition::{Alerts, Definition, Like};
pub use delimited::FORMULA;
pub use documents::{files_in, read_documents};
pub use input::Input;
pub use lists::{
    read_cases, read_entities, read_lessons, read_pairs, read_query_pairs, read_truths,
};
pub use outlet::Outlet;
pub use questions::read_questions;
pub use record::{Dialect, Parsed, assignment};
pub use source::Source;

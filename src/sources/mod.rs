//! Reads what users bring: documents, labels and watchlists, in files as people save them.
//!
//! Bytes become lines (`input`), lines become records with named fields (`record`), and records
//! become documents, labels or clicks. A record that cannot be read is rejected alone; only a file
//! that cannot be read on is an error.

mod archive;
mod clicks;
mod codings;
mod columns;
#[cfg(feature = "documents")]
mod container;
#[cfg(any(feature = "documents", feature = "tables"))]
mod damage;
mod dates;
mod delimited;
mod document_record;
mod documents;
mod downloads;
mod encoding;
mod envelope;
mod feed;
mod fields;
mod files;
mod folders;
mod formats;
mod front_matter;
#[cfg(test)]
mod fuzz;
mod html;
mod input;
mod json;
pub mod kafka;
mod lists;
mod local;
mod notes;
mod numbering;
mod outlet;
mod questions;
mod record;
mod rows;
mod sample;
mod tables;
mod unpack;
#[cfg(feature = "web")]
pub mod web;
mod xml;

pub use clicks::{UnreadClicks, logs_in, read_clicks};
pub use delimited::FORMULA;
pub use documents::{read_documents, read_in_batches};
pub use feed::listed_in_opml;
pub use fields::{Dialect, Parsed, keep_readable};
pub use folders::files_in;
pub use input::Input;
pub use lists::{
    read_cases, read_corrections, read_entities, read_gold_facts, read_label_set, read_pairs,
    read_query_pairs, read_truths,
};
pub use local::{LocalKind, LocalSource};
pub use outlet::Outlet;
pub use questions::read_questions;
pub use sample::DemoSample;
pub use tables::BinaryTable;
pub use unpack::is_bzip2;

//! The built-in sample, which is model-written.

use relflow_text::Watchlist;

use super::documents::read_documents;
use super::fields::{Dialect, Parsed};
use super::input::Input;
use super::lists::{read_entities, read_label_set};
use crate::error::Result;
use crate::records::{Document, LabelSet};

const DOCUMENTS: &str = include_str!("../../dataflows/demo/documents.jsonl");
const ENTITIES: &str = include_str!("../../dataflows/demo/entities.csv");
const LABELS: &str = include_str!("../../dataflows/demo/labels.csv");

/// Dated sentences about well-known facts, with their names and some labels.
pub struct DemoSample {
    /// Its names.
    pub watchlist: Watchlist,
    /// Its labels.
    pub label_set: LabelSet,
    /// Its documents.
    pub documents: Vec<Parsed<Document>>,
}

impl DemoSample {
    /// The `source` of its documents, which tells them from a user's.
    pub const SOURCE: &str = "demo";

    /// The starters that it switches on. Labels alone teach its other relations.
    pub const STARTERS: [&str; 2] = ["acquirer", "chief_executive"];

    /// Reads it.
    pub fn load() -> Result<Self> {
        let dialect = Dialect::default();
        let mut watchlist = Watchlist::default();
        watchlist.entities.extend(
            read_entities(Input::new("entities.csv", ENTITIES.as_bytes())?, &dialect)?
                .into_iter()
                .flatten(),
        );
        let (label_set, _) =
            read_label_set(Input::new("labels.csv", LABELS.as_bytes())?, &dialect)?;
        let mut documents = Vec::new();
        read_documents(Input::new("documents.jsonl", DOCUMENTS.as_bytes())?, &dialect, |record| {
            documents.push(
                record.map(|document| Document { source: Some(Self::SOURCE.into()), ..document }),
            );
            Ok(())
        })?;
        Ok(Self { watchlist, label_set, documents })
    }
}

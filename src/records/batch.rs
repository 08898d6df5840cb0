//! Documents and clicks that are stored in one transaction.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document::Document;
use super::rejected::Rejected;

/// One transaction stores about this much text.
pub const BATCH_BYTES: usize = 4 << 20;

/// What a record takes besides its text.
const RECORD_OVERHEAD: usize = 100;

/// About how much memory a record takes.
pub fn size(record: &Result<Document, Rejected>) -> usize {
    RECORD_OVERHEAD + record.as_ref().map_or_else(|bad| bad.record.len(), Document::size)
}

/// How the documents of a batch come by their times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dating {
    /// They keep the times that they have, or none.
    #[default]
    AsGiven,
    /// An undated one is dated now, unless it says what the current version does.
    OnArrival,
    /// Each is what its source shows now: if it differs from the current version, it follows it.
    AsCurrent,
    /// As on arrival, but each replaces the current version, whose time it takes if that is later.
    InOrder,
}

/// What the ids in a file stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ids {
    /// The same id is the same document in any file, so these rows are edits
    Shared,
    /// They tell apart only the rows of this file, which get ids of their own
    PerFile,
}

/// The file that all documents of a batch are rows of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileRows {
    /// Its full path, or else what it is called.
    pub name: String,
    /// Whether that is a path. Any pipe or upload may have the name of another.
    pub has_path: bool,
    /// A hash of its first document, if it was read from its start.
    pub head: Option<u64>,
    /// Whether these are its first rows.
    pub is_start: bool,
    /// Whether it has several rows so far, whose ids count them from 0 or from 1.
    pub counts_rows: bool,
    /// What the user has said of its ids.
    pub ids: Option<Ids>,
}

/// Documents that are stored together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Batch {
    /// The new versions.
    pub documents: Vec<Document>,
    /// New rows of clicks.
    #[serde(default)]
    pub clicks: Vec<relflow_clicks::Click>,
    /// The unreadable records that came with them.
    pub rejected: Vec<Rejected>,
    /// How they are dated.
    pub dating: Dating,
    /// How far their source has got, by key; `None` removes a key.
    pub cursors: Vec<(String, Option<String>)>,
    /// The file of the documents, if their ids may mean something within it alone.
    pub file: Option<FileRows>,
}

impl Batch {
    /// The batch of what a reader of clicks gave.
    pub fn of_clicks(rows: Vec<Result<relflow_clicks::Click, Rejected>>) -> Self {
        let mut batch = Self::default();
        for row in rows {
            row.map_or_else(|bad| batch.rejected.push(bad), |good| batch.clicks.push(good));
        }
        batch
    }

    /// Whether `next` can be stored as a part of this batch.
    pub fn goes_on_with(&self, next: &Self) -> bool {
        match (&self.file, &next.file) {
            (Some(_), Some(file)) => !file.is_start,
            (file, other) => file.is_none() && other.is_none(),
        }
    }

    /// This batch with the records and the cursors of `more`.
    pub fn joined(mut self, more: Self) -> Self {
        self.documents.extend(more.documents);
        self.clicks.extend(more.clicks);
        self.rejected.extend(more.rejected);
        self.cursors.extend(more.cursors);
        self
    }

    /// About how much memory its records take.
    pub fn size(&self) -> usize {
        let rejected = self.rejected.iter().map(|record| record.record.len());
        self.documents
            .iter()
            .map(Document::size)
            .chain(rejected)
            .map(|bytes| RECORD_OVERHEAD + bytes)
            .sum()
    }

    /// The batch of what a reader gave.
    pub fn of(records: Vec<Result<Document, Rejected>>, dating: Dating) -> Self {
        let mut batch = Self { dating, ..Self::default() };
        records.into_iter().for_each(|record| {
            record.map_or_else(|bad| batch.rejected.push(bad), |good| batch.documents.push(good))
        });
        batch
    }
}

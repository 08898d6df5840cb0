//! Documents and clicks that are stored in one transaction.

use serde::{Deserialize, Serialize};

use super::document::Document;
use super::rejected::Rejected;

/// One transaction stores about this much text.
pub const BATCH_BYTES: usize = 4 << 20;

/// About how much memory a record takes.
pub fn size(record: &Result<Document, Rejected>) -> usize {
    100 + record.as_ref().map_or_else(|bad| bad.record.len(), |document| document.body().len())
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

    /// The batch of what a reader gave.
    pub fn of(records: Vec<Result<Document, Rejected>>, dating: Dating) -> Self {
        let mut batch = Self { dating, ..Self::default() };
        records.into_iter().for_each(|record| {
            record.map_or_else(|bad| batch.rejected.push(bad), |good| batch.documents.push(good))
        });
        batch
    }
}

//! Records that could not be read, kept for inspection.

use serde::{Deserialize, Serialize};

use super::Store;
use crate::Result;

/// The most bytes kept of one record.
const KEPT_BYTES: usize = 64 << 10;

/// The most records kept; the oldest go first.
const KEPT_RECORDS: i64 = 100_000;

/// A record that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rejected {
    /// The file or source that it came from.
    pub place: String,
    /// The line that it starts on, from 1; 0 for a whole file.
    pub line: u32,
    /// What is wrong with it.
    pub cause: String,
    /// The record as it was written.
    pub record: String,
}

impl Rejected {
    pub(crate) fn new(place: &str, line: u32, cause: impl Into<String>, record: &str) -> Self {
        let record = record[..record.floor_char_boundary(KEPT_BYTES)].into();
        Self { place: place.into(), line, cause: cause.into(), record }
    }
}

impl std::fmt::Display for Rejected {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            0 => write!(f, "{}: {}", self.place, self.cause),
            line => write!(f, "{}, line {line}: {}", self.place, self.cause),
        }
    }
}

impl Store {
    /// Keeps `records`.
    pub fn reject(&self, records: &[Rejected]) -> Result<()> {
        for Rejected { place, line, cause, record } in records {
            let mut insert = self
                .database
                .prepare_cached("INSERT OR IGNORE INTO rejected VALUES (?, ?, ?, ?)")?;
            insert.execute((place, line, cause, record))?;
            let trim = "DELETE FROM rejected WHERE rowid <= (SELECT max(rowid) FROM rejected) - ?";
            self.database.prepare_cached(trim)?.execute([KEPT_RECORDS])?;
        }
        Ok(())
    }

    /// The kept records, or so many of the `latest`; the oldest first.
    pub fn rejected(&self, latest: Option<u32>) -> Result<Vec<Rejected>> {
        let sql = "SELECT * FROM rejected WHERE rowid > (SELECT max(rowid) FROM rejected) - ? ORDER BY rowid";
        let mut select = self.database.prepare(sql)?;
        let rows = select.query_map([latest.unwrap_or(u32::MAX)], |row| {
            Ok(Rejected {
                place: row.get(0)?,
                line: row.get(1)?,
                cause: row.get(2)?,
                record: row.get(3)?,
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// How many records are kept.
    pub fn count_rejected(&self) -> Result<u32> {
        Ok(self.database.query_row("SELECT count(*) FROM rejected", [], |row| row.get(0))?)
    }
}

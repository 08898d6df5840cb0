//! The checksums of the log's records.
//!
//! A page has a [checksum](super::pages) only once it has left the write-ahead log. So each row has
//! a hash of its other columns too, which is checked whenever the row is read.

use relflow_core::id::{chain, hash};
use rusqlite::functions::FunctionFlags;
use rusqlite::types::{FromSql, ValueRef};
use rusqlite::{Connection, Row};

use crate::error::{Error, Result};

/// A table whose rows have checksums.
#[derive(Clone, Copy)]
pub struct SummedTable {
    pub table: &'static str,
    /// How many columns come before the checksum.
    columns: usize,
}

pub const VERSIONS: SummedTable = SummedTable { table: "versions", columns: 12 };
pub const STATE: SummedTable = SummedTable { table: "state", columns: 2 };
pub const CLICKS: SummedTable = SummedTable { table: "clicks", columns: 4 };
pub const FINDINGS: SummedTable = SummedTable { table: "findings", columns: 3 };
pub const CURSORS: SummedTable = SummedTable { table: "cursors", columns: 2 };
pub const ALERTS: SummedTable = SummedTable { table: "alerts", columns: 4 };
pub const FOLLOWED_FACTS: SummedTable = SummedTable { table: "followed_facts", columns: 3 };
pub const SPANS: SummedTable = SummedTable { table: "spans", columns: 4 };
pub const ENCODINGS: SummedTable = SummedTable { table: "encodings", columns: 3 };

pub const ALL: [SummedTable; 9] =
    [STATE, VERSIONS, FINDINGS, CLICKS, CURSORS, ALERTS, FOLLOWED_FACTS, SPANS, ENCODINGS];

/// Gives the SQL of `database` the function `checksum(column, ...)`.
pub fn register(database: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    database.create_scalar_function("checksum", -1, flags, |call| {
        Ok(checksum((0..call.len()).map(|place| call.get_raw(place))))
    })?;
    Ok(())
}

/// Stored rows depend on this, so it never changes.
fn checksum<'a>(values: impl Iterator<Item = ValueRef<'a>>) -> i64 {
    let hashes = values.map(|value| match value {
        ValueRef::Null => 0,
        ValueRef::Integer(number) => chain(1, number as u64),
        ValueRef::Real(number) => chain(2, number.to_bits()),
        ValueRef::Text(bytes) => chain(3, hash(bytes)),
        ValueRef::Blob(bytes) => chain(4, hash(bytes)),
    });
    hashes.fold(0, chain) as i64
}

impl SummedTable {
    /// One `column` of a `row` that is [verified](Self::verify) first.
    pub fn read<T: FromSql>(self, row: &Row<'_>, column: usize) -> Result<T> {
        self.verify(row)?;
        Ok(row.get(column)?)
    }

    /// Fails unless `row`, which has all columns of the table, is as it was written.
    pub fn verify(self, row: &Row<'_>) -> Result<()> {
        // A store of an earlier format is read before it is migrated, and has no checksums yet.
        let Ok(stored) = row.get_ref(self.columns) else { return Ok(()) };
        // A column that was added later counts only where it is filled, so old rows stay as they are.
        let later = row.get_ref(self.columns + 1).ok().filter(|value| *value != ValueRef::Null);
        let values = (0..self.columns).map(|place| row.get_ref_unwrap(place)).chain(later);
        if stored == ValueRef::Integer(checksum(values)) {
            return Ok(());
        }
        let key = match row.get_ref_unwrap(0) {
            ValueRef::Integer(number) => number.to_string(),
            ValueRef::Text(text) => format!("{:?}", String::from_utf8_lossy(text)),
            _ => "without a key".into(),
        };
        Err(Error::Corrupt(format!("record {key} of `{}` fails its checksum", self.table)))
    }
}

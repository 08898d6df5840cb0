//! The checksums of the log's records.
//!
//! SQLite notices a broken page, but not a changed value. Each row that holds what a user gave
//! therefore ends with a hash of its other columns, which is checked whenever the row is read.

use relflow_core::id::{chain, hash};
use rusqlite::functions::FunctionFlags;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row};

use crate::error::{Error, Result};

/// A table whose rows have checksums.
#[derive(Clone, Copy)]
pub struct Summed {
    pub table: &'static str,
    /// How many columns come before the checksum.
    columns: usize,
}

pub const VERSIONS: Summed = Summed { table: "versions", columns: 12 };
pub const STATE: Summed = Summed { table: "state", columns: 2 };
pub const CLICKS: Summed = Summed { table: "clicks", columns: 4 };
pub const FINDINGS: Summed = Summed { table: "findings", columns: 3 };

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

impl Summed {
    /// Fails unless `row`, which has all columns of the table, is as it was written.
    pub fn verify(self, row: &Row<'_>) -> Result<()> {
        // A store of an earlier format is read before it is migrated, and has no checksums yet.
        let Ok(stored) = row.get_ref(self.columns) else { return Ok(()) };
        let values = (0..self.columns).map(|place| row.get_ref_unwrap(place));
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

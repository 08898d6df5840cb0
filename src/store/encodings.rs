//! The choice of sentence encoder, and what it has computed.
//!
//! Invariant: a vector is kept only as long as the document version that it was computed from.

use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};

use super::log::{State, Store};
use crate::error::Result;

/// The model's name on Hugging Face, or its folder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Encoder(pub Option<String>);

impl State for Encoder {
    const KEY: &'static str = "encoder";
}

impl Store {
    /// The vector that is kept under `key`.
    pub fn encoding(&self, key: u64) -> Result<Option<Vec<i8>>> {
        let mut select =
            self.database.prepare_cached("SELECT vector FROM encodings WHERE key = ?")?;
        let bytes: Option<Vec<u8>> = select.query_row([key as i64], |row| row.get(0)).optional()?;
        Ok(bytes.map(bytemuck::cast_vec))
    }

    /// Keeps each (key, version, vector) until that version is erased.
    pub fn keep_encodings(&self, encodings: &[(u64, i64, Vec<i8>)]) -> Result<()> {
        let transaction = self.database.unchecked_transaction()?;
        // The version may have been erased while it was encoded, and then no row is selected.
        let sql =
            "INSERT OR IGNORE INTO encodings SELECT ?, version, ? FROM versions WHERE version = ?";
        for (key, version, vector) in encodings {
            let row = (*key as i64, bytemuck::cast_slice::<i8, u8>(vector), version);
            transaction.prepare_cached(sql)?.execute(row)?;
        }
        Ok(transaction.commit()?)
    }
}

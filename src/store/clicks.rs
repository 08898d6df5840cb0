//! The log of clicks.
//!
//! Invariant: rows are numbered from 1 without a gap, so a count of rows is a position in the log.

use relflow_clicks::Click;

use super::checksums::CLICKS;
use super::log::Store;
use crate::error::Result;
use crate::view::Position;

/// Rows are read back this many at a time.
const CHUNK: i64 = 50_000;

impl Store {
    /// Logs `clicks`.
    pub fn append_clicks(&self, clicks: &[Click], position: &mut Position) -> Result<()> {
        let mut insert = self.database.prepare_cached(
            "INSERT INTO clicks VALUES (?1, ?2, ?3, ?4, checksum(?1, ?2, ?3, ?4))",
        )?;
        for Click { query, document, clicks } in clicks {
            position.clicks += 1;
            insert.execute((position.clicks, query, document, clicks))?;
        }
        Ok(())
    }

    /// Gives the rows after the one with this `number`, some at a time.
    pub fn clicks_after(
        &self,
        mut number: i64,
        mut each: impl FnMut(Vec<Click>) -> Result<()>,
    ) -> Result<()> {
        let sql = "SELECT * FROM clicks WHERE number > ? ORDER BY number LIMIT ?";
        let mut select = self.database.prepare_cached(sql)?;
        loop {
            let rows = select.query_and_then((number, CHUNK), |row| {
                CLICKS.verify(row)?;
                Ok(Click { query: row.get(1)?, document: row.get(2)?, clicks: row.get(3)? })
            })?;
            let rows = rows.collect::<Result<Vec<_>>>()?;
            if rows.is_empty() {
                return Ok(());
            }
            number += rows.len() as i64;
            each(rows)?;
        }
    }
}

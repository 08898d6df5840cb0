//! Records that could not be read, kept for inspection.
//!
//! Invariant: their number is bounded, so a source of bad records cannot fill the disk.

use relflow_core::time::Time;

use super::log::Store;
use crate::error::Result;
use crate::records::Rejected;

/// The most records kept; the oldest go first.
const KEPT_RECORDS: i64 = 100_000;

impl Store {
    /// Keeps `records`.
    pub fn reject(&self, records: &[Rejected]) -> Result<()> {
        for Rejected { place, line, cause, record, document, .. } in records {
            let mut insert = self
                .database
                .prepare_cached("INSERT OR IGNORE INTO rejected VALUES (?, ?, ?, ?, ?, ?)")?;
            insert.execute((
                place,
                line,
                cause,
                record,
                document,
                Time::now().to_the_second().0,
            ))?;
        }
        if !records.is_empty() {
            let trim = "DELETE FROM rejected WHERE rowid <= (SELECT max(rowid) FROM rejected) - ?";
            self.database.prepare_cached(trim)?.execute([KEPT_RECORDS])?;
        }
        Ok(())
    }

    /// The kept records, or only the `latest`; the oldest first.
    pub fn rejected(&self, latest: Option<u32>) -> Result<Vec<Rejected>> {
        let sql = "SELECT * FROM rejected WHERE rowid > (SELECT max(rowid) FROM rejected) - ? ORDER BY rowid";
        let mut select = self.database.prepare(sql)?;
        let rows = select.query_map([latest.unwrap_or(u32::MAX)], read)?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Erases the kept versions of the document called `id`, and counts them.
    pub(super) fn erase_rejected(&self, id: &str) -> Result<usize> {
        let sql = "SELECT *, rowid FROM rejected WHERE document = ? OR document IS NULL";
        let mut select = self.database.prepare(sql)?;
        let mut of_document = Vec::new();
        for row in select.query_map([id], |row| Ok((read(row)?, row.get::<_, i64>("rowid")?)))? {
            let (record, number) = row?;
            of_document.extend(record.is_version_of(id).then_some(number));
        }
        for number in &of_document {
            self.database.execute("DELETE FROM rejected WHERE rowid = ?", [number])?;
        }
        Ok(of_document.len())
    }

    /// How many records are kept.
    pub fn count_rejected(&self) -> Result<u32> {
        Ok(self.database.query_row("SELECT count(*) FROM rejected", [], |row| row.get(0))?)
    }
}

fn read(row: &rusqlite::Row<'_>) -> rusqlite::Result<Rejected> {
    Ok(Rejected {
        place: row.get(0)?,
        line: row.get(1)?,
        cause: row.get(2)?,
        record: row.get(3)?,
        // A store of an earlier format may be read before it is migrated.
        document: row.get("document").unwrap_or_default(),
        time: row.get::<_, Option<i64>>("time").unwrap_or_default().map(Time),
    })
}

//! What a running engine keeps besides documents: how far each source has got, and its alerts.
//!
//! Invariant: an alert's row is emptied but never deleted, so no finding is alerted twice.

use relflow_core::time::Time;
use rusqlite::Row;

use super::checksums::{ALERTS, CURSORS};
use super::log::Store;
use crate::error::Result;

const EMPTY_ALERTS: &str =
    "UPDATE alerts SET alert = NULL, checksum = checksum(number, id, time, NULL)";

impl Store {
    /// The cursor under `key`.
    pub fn cursor(&self, key: &str) -> Result<Option<String>> {
        let mut select = self.database.prepare_cached("SELECT * FROM cursors WHERE key = ?")?;
        let mut values = select.query_and_then([key], |row| CURSORS.read(row, 1))?;
        values.next().transpose()
    }

    /// What follows `prefix` in the keys of the cursors that start with it.
    pub fn cursors_under(&self, prefix: &str) -> Result<Vec<String>> {
        // A range can use the index. It ends at the last character that Unicode has.
        let sql = "SELECT * FROM cursors WHERE key >= ?1 AND key < ?1 || char(1114111)";
        let mut select = self.database.prepare_cached(sql)?;
        let rest = |row: &Row<'_>| Ok(CURSORS.read::<String>(row, 0)?.split_off(prefix.len()));
        select.query_and_then([prefix], rest)?.collect()
    }

    /// Sets or removes the cursor under `key`.
    pub fn set_cursor(&self, key: &str, value: Option<&str>) -> Result<()> {
        // An unchanged cursor writes nothing to the disk.
        let sql = match value {
            Some(_) => {
                "INSERT INTO cursors VALUES (?1, ?2, checksum(?1, ?2))
                 ON CONFLICT DO UPDATE SET value = ?2, checksum = checksum(?1, ?2) WHERE value <> ?2"
            }
            None => "DELETE FROM cursors WHERE key = ?1 AND ?2 IS NULL",
        };
        self.database.prepare_cached(sql)?.execute((key, value))?;
        Ok(())
    }

    /// Adds an alert to the log of alerts, unless one with its `id` is there.
    pub fn log_alert(&self, id: &str, json: &str) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO alerts VALUES (?1, ?2, ?3, ?4, checksum(?1, ?2, ?3, ?4))";
        let row = (self.last_alert()? + 1, id, Time::now().0, json);
        self.database.prepare_cached(sql)?.execute(row)?;
        Ok(())
    }

    /// The next few alerts after `number`, with their numbers.
    pub fn alerts_after(&self, number: i64) -> Result<Vec<(i64, String)>> {
        self.select_alerts(number, i64::MAX, 500)
    }

    /// The alerts after the number `first` and up to `last`, with their numbers.
    pub fn alerts_between(&self, first: i64, last: i64) -> Result<Vec<(i64, String)>> {
        self.select_alerts(first, last, -1)
    }

    fn select_alerts(&self, first: i64, last: i64, most: i64) -> Result<Vec<(i64, String)>> {
        let sql = "SELECT * FROM alerts WHERE number > ? AND number <= ? AND alert NOT NULL
                   ORDER BY number LIMIT ?";
        let mut select = self.database.prepare_cached(sql)?;
        let read = |row: &Row<'_>| Ok((row.get(0)?, ALERTS.read(row, 3)?));
        select.query_and_then([first, last, most], read)?.collect()
    }

    /// The ids of all alerts there have been.
    pub fn alert_ids(&self) -> Result<Vec<String>> {
        let mut select = self.database.prepare("SELECT * FROM alerts")?;
        select.query_and_then([], |row| ALERTS.read(row, 1))?.collect()
    }

    /// The number of the latest alert, or 0.
    pub fn last_alert(&self) -> Result<i64> {
        let sql = "SELECT ifnull(max(number), 0) FROM alerts";
        Ok(self.database.query_row(sql, [], |row| row.get(0))?)
    }

    /// Empties the alerts that quote the document called `id`. Their ids stay, so none is repeated.
    pub fn erase_alerts_on(&self, id: &str) -> Result<()> {
        let quote = format!("\"document\":{}", serde_json::Value::from(id));
        self.database.execute(&format!("{EMPTY_ALERTS} WHERE instr(alert, ?)"), [quote])?;
        Ok(())
    }

    /// Empties the alerts from before `cutoff` that every destination has had.
    pub fn erase_alerts_before(&self, cutoff: Time) -> Result<()> {
        let delivered = "time < ? AND alert NOT NULL AND NOT EXISTS (
            SELECT 1 FROM cursors WHERE key GLOB 'alerts to *' AND CAST(value AS INTEGER) < number)";
        self.database.execute(&format!("{EMPTY_ALERTS} WHERE {delivered}"), [cutoff.0])?;
        Ok(())
    }
}

//! The connection to a store's log, its transactions, and the values that it keeps whole.

use std::path::{Path, PathBuf};

use relflow_text::{Corrections, Matcher, OverruledCorrections, Watchlist};
use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::checksums::STATE;
use super::lock::Lock;
use super::manifest::{CHECKPOINT, Manifest};
use super::private::{self, DATABASE};
use super::{pages, schema};
use crate::error::{Error, Result};
use crate::platform::Budget;
use crate::records::{FinderName, LabelSet, NameRules, RetiredRelations, Settings};
use crate::view::Position;

/// A value that the store keeps whole, as JSON under a key.
pub trait State: Serialize + DeserializeOwned + Default {
    /// The key.
    const KEY: &'static str;
}

impl State for Settings {
    const KEY: &'static str = "settings";
}
impl State for Watchlist {
    const KEY: &'static str = "watchlist";
}
impl State for Corrections {
    const KEY: &'static str = "corrections";
}

impl State for OverruledCorrections {
    const KEY: &'static str = "overruled corrections";
}
impl State for RetiredRelations {
    const KEY: &'static str = "retired relations";
}
impl State for FinderName {
    const KEY: &'static str = "finder";
}

impl State for LabelSet {
    const KEY: &'static str = "labels";
}
impl State for Position {
    const KEY: &'static str = "position";
}

/// A connection to a store's log.
pub struct Store {
    pub(super) folder: PathBuf,
    pub(super) database: Connection,
}

impl Store {
    /// Whether `folder` holds a store, or what is left of one.
    pub fn exists(folder: &Path) -> bool {
        folder.join(DATABASE).is_file() || has_checkpoint(folder)
    }

    /// Opens the log for writing, and makes it if there is none. The lock proves the right to.
    pub fn for_writing(lock: &Lock) -> Result<Self> {
        let folder = lock.folder();
        let path = folder.join(DATABASE);
        // SQLite would make it readable by all, and gives its other files the same permissions.
        if !Self::exists(folder) {
            private::write(&path, &[]).map_err(Error::at(&path))?;
        }
        let store =
            Self { folder: folder.into(), database: connect(folder, OpenFlags::default())? };
        let check = || store.check_log()?.verdict();
        let rewrite =
            || store.take_keys_out_of_addresses().and_then(|()| store.switch_starters_on());
        schema::prepare(&store.database, check, rewrite)?;
        store.check_acknowledged()?;
        store.check_not_behind()?;
        Ok(store)
    }

    /// Opens the log for reading, beside any writer.
    pub fn for_reading(folder: &Path) -> Result<Self> {
        if !Self::exists(folder) {
            return Err(Error::NoStore(folder.into()));
        }
        let database = connect(folder, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        if schema::format(&database)? == 0 {
            return Err(Error::NoStore(folder.into()));
        }
        let store = Self { folder: folder.into(), database };
        store.check_acknowledged()?;
        Ok(store)
    }

    /// Fails if the checkpoint has writes that the log has lost. Going on would hide the loss, and
    /// replace the last trace of them.
    pub(super) fn check_not_behind(&self) -> Result<()> {
        // The checkpoint is read first, since a writer may be moving both on.
        let Some(manifest) = Manifest::read(&self.folder) else { return Ok(()) };
        let (saved, logged) = (manifest.position.epoch, self.get::<Position>()?.epoch);
        if saved > logged && manifest.identity == self.identity()? {
            return Err(lost(&format!("has {logged} of the {saved} writes that were stored")));
        }
        Ok(())
    }

    /// Lets the log's cache take its share of `budget`.
    pub fn keep_within(&self, budget: Budget) -> Result<()> {
        // SQLite takes a negative size as kibibytes.
        let size = -((budget.log_cache_bytes() >> 10) as i64);
        Ok(self.database.pragma_update(None, "cache_size", size)?)
    }

    /// The store's folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Runs `write` as one transaction, which is on disk when this returns. It may move the
    /// position on; if it changes any row, that makes a new epoch.
    pub fn commit<R>(
        &self,
        write: impl FnOnce(&mut Position) -> Result<R>,
    ) -> Result<(R, Position)> {
        let transaction = self.database.unchecked_transaction()?;
        let (mut position, before) = (self.get::<Position>()?, self.database.total_changes());
        let result = write(&mut position)?;
        let has_changed = self.database.total_changes() != before;
        if has_changed {
            position.epoch += 1;
            self.put(&position)?;
        }
        transaction.commit()?;
        if has_changed {
            self.acknowledge(position.epoch);
        }
        Ok((result, position))
    }

    /// Reads a value, or gives its default if it was never written.
    pub fn get<T: State>(&self) -> Result<T> {
        Ok(self.find()?.unwrap_or_default())
    }

    /// Reads a value.
    pub fn find<T: State>(&self) -> Result<Option<T>> {
        let json = self.state(T::KEY)?;
        let parse = |json: String| serde_json::from_str(&json);
        json.map(parse).transpose().map_err(|cause| Error::Corrupt(format!("{}: {cause}", T::KEY)))
    }

    fn state(&self, key: &str) -> Result<Option<String>> {
        let mut select = self.database.prepare_cached("SELECT * FROM state WHERE key = ?")?;
        let mut rows = select.query([key])?;
        let Some(row) = rows.next()? else { return Ok(None) };
        STATE.verify(row)?;
        Ok(Some(row.get(1)?))
    }

    /// Writes a value.
    pub fn put<T: State>(&self, value: &T) -> Result<()> {
        let json =
            serde_json::to_string(value).map_err(|cause| Error::Storage(cause.to_string()))?;
        let upsert = "INSERT INTO state VALUES (?1, ?2, checksum(?1, ?2))
            ON CONFLICT DO UPDATE SET value = ?2, checksum = checksum(?1, ?2) WHERE value <> ?2";
        self.database.prepare_cached(upsert)?.execute((T::KEY, json))?;
        Ok(())
    }

    /// Has `change` alter a value, unless that fails.
    pub fn edit<T: State, R>(&self, change: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let mut value = self.get()?;
        let result = change(&mut value)?;
        self.put(&value)?;
        Ok(result)
    }

    /// The same for two values.
    pub fn edit_both<T: State, U: State, R>(
        &self,
        change: impl FnOnce(&mut T, &mut U) -> Result<R>,
    ) -> Result<R> {
        self.edit(|one| self.edit(|other| change(one, other)))
    }

    /// A random number given to the store when it was made, which ties a checkpoint to it.
    pub(super) fn identity(&self) -> Result<String> {
        self.state("identity")?.ok_or_else(|| Error::Corrupt("its identity is missing".into()))
    }

    /// What the dataflow watches: the watchlist and every labelled pair.
    pub fn watched(&self) -> Result<Watchlist> {
        Ok(self.rules()?.watchlist)
    }

    /// How documents are read.
    pub fn rules(&self) -> Result<NameRules> {
        self.rules_under(&self.get()?)
    }

    /// The same for a caller that has read the stored `lessons` already.
    pub fn rules_under(&self, lessons: &LabelSet) -> Result<NameRules> {
        let mut labelled = Watchlist::default();
        labelled.pairs = lessons.pairs().map(|(a, b)| (a.clone(), b.clone())).collect();
        let mut watchlist: Watchlist = self.get()?;
        watchlist.add(labelled).map_err(Error::Corrupt)?;
        let reads_sentences = self.get::<Settings>()?.counting.counts_readings()
            || watchlist.discover
            || !lessons.taught().is_empty();
        let (corrections, finder) = (self.get()?, self.get()?);
        Ok(NameRules { watchlist, corrections, finder, reads_sentences, ..NameRules::default() })
    }

    /// Says which thing a spelling names, by the watchlist and the corrections.
    pub fn names(&self) -> Result<Matcher> {
        Ok(Matcher::with_corrections(self.get()?, self.get()?))
    }

    /// Runs `write` as one transaction that makes no epoch, since no count depends on it.
    pub fn atomically(&self, write: impl FnOnce() -> Result<()>) -> Result<()> {
        let transaction = self.database.unchecked_transaction()?;
        write()?;
        Ok(transaction.commit()?)
    }

    /// Empties the write-ahead log, so that erased text is left in no file. Says whether it did,
    /// which it cannot while a reader that began earlier goes on for over five seconds.
    pub fn scrub(&self) -> Result<bool> {
        let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
        let is_busy: bool = self.database.query_row(sql, [], |row| row.get("busy"))?;
        if !is_busy {
            self.drop_acknowledgement();
        }
        Ok(!is_busy)
    }

    /// Writes to the disk without changing anything, to learn whether it can.
    pub fn probe(&self) -> Result<()> {
        let format = schema::format(&self.database)? as i64;
        Ok(self.database.pragma_update(None, "user_version", format)?)
    }
}

fn has_checkpoint(folder: &Path) -> bool {
    folder.join(CHECKPOINT).is_file()
}

/// Opens the log in `folder`, unless a checkpoint shows that it has lost all it had.
fn connect(folder: &Path, flags: OpenFlags) -> Result<Connection> {
    let path = folder.join(DATABASE);
    // SQLite would take it for a new one, and throw its write-ahead log away.
    if has_checkpoint(folder) && path.metadata().map_or(true, |about| about.len() == 0) {
        return Err(lost("is missing or empty"));
    }
    let database = pages::open(&path, flags)?;
    database.pragma_update(None, "cell_size_check", true)?;
    if has_checkpoint(folder) && schema::format(&database)? == 0 {
        return Err(lost("is missing or empty"));
    }
    Ok(database)
}

fn lost(how: &str) -> Error {
    Error::Corrupt(format!("{DATABASE} {how}; to go on with it as it is, delete `{CHECKPOINT}`"))
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        if error
            .sqlite_error()
            .is_some_and(|cause| cause.extended_code.get() == ffi::SQLITE_IOERR_DATA)
        {
            return Self::Corrupt(format!("a page of {DATABASE} fails its checksum"));
        }
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Corrupt(error.to_string())
            }
            Some(ErrorCode::DiskFull) => Self::Storage(
                "the disk is full; this write was not stored, and earlier ones are safe".into(),
            ),
            Some(ErrorCode::SystemIoFailure) => Self::Storage(format!(
                "{error}; is the disk full, or over a quota? Earlier writes are safe"
            )),
            _ => Self::Storage(error.to_string()),
        }
    }
}

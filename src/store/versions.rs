//! The history of each document, and the changes to the dataflow's input that follow from it.
//!
//! A document's versions are ordered by rank, then by arrival, and the last is current. A new
//! version affects only the one before it, so neither writing nor replaying reads a whole history.

use relflow_core::id::{DocumentId, chain};
use relflow_core::time::Time;
use relflow_core::validity::Validity;
use rusqlite::{Params, Row};

use super::checksums::VERSIONS;
use super::log::Store;
use crate::error::{Error, Invalid, Result};
use crate::records::{Dating, Document, Edition};
use crate::view::Position;

/// An edition that comes (+1) or goes (-1).
pub type Change = (Edition, i32);

/// What came of a document that was to be logged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Appended {
    /// Nothing, since it repeats the version before it.
    Repeat,
    /// A new document, or an old version of one.
    Addition,
    /// It took the place of the current version, or withdrew that.
    Replacement,
}

/// A row of the log.
struct Version {
    number: i64,
    rank: i64,
    key: i64,
    document: Document,
}

impl Version {
    fn read(row: &Row<'_>) -> Result<Self> {
        VERSIONS.verify(row)?;
        let document = Document {
            id: row.get(3)?,
            time: row.get::<_, Option<i64>>(4)?.map(Time),
            title: row.get(5)?,
            text: row.get(6)?,
            url: row.get(7)?,
            source: row.get(8)?,
            a: row.get(9)?,
            b: row.get(10)?,
            deleted: row.get(11)?,
            // A store of an earlier format may be read before it is migrated.
            given: row
                .get::<_, Option<String>>(13)
                .unwrap_or_default()
                .and_then(|json| serde_json::from_str(&json).ok()),
        };
        Ok(Self { number: row.get(0)?, key: row.get(1)?, rank: row.get(2)?, document })
    }

    /// Its edition when `next` follows it.
    fn edition(&self, next: Option<&Self>) -> Option<Edition> {
        let validity = match next {
            None => Validity::current(self.document.time),
            Some(next) => Validity::superseded(self.document.time, next.document.time)?,
        };
        (!self.document.deleted).then(|| Edition::new(self.number, &self.document, validity))
    }

    /// What changes when it arrives between `before` and `after`.
    fn arrival(
        &self,
        before: Option<&Self>,
        after: Option<&Self>,
    ) -> impl Iterator<Item = Change> + use<> {
        let shortened = |next| before.and_then(|before| before.edition(next));
        let changes =
            [(shortened(after), -1), (shortened(Some(self)), 1), (self.edition(after), 1)];
        changes.into_iter().filter_map(|(edition, sign)| Some((edition?, sign)))
    }
}

fn key(id: &str) -> i64 {
    DocumentId::of(id).0 as i64
}

impl Store {
    fn one(&self, sql: &str, params: impl Params) -> Result<Option<Version>> {
        self.database.prepare_cached(sql)?.query_and_then(params, Version::read)?.next().transpose()
    }

    fn each(
        &self,
        sql: &str,
        params: impl Params,
        mut each: impl FnMut(Version) -> Result<()>,
    ) -> Result<()> {
        let mut select = self.database.prepare(sql)?;
        select.query_and_then(params, Version::read)?.try_for_each(|version| each(version?))
    }

    /// Gives the versions that arrived after `number`, in that order. If that is all of them, it
    /// also makes sure that none is lost, which a row's own checksum cannot tell.
    fn each_after(&self, number: i64, mut each: impl FnMut(Version) -> Result<()>) -> Result<()> {
        let sql = "SELECT * FROM versions WHERE version > ? ORDER BY version";
        if number > 0 {
            return self.each(sql, [number], each);
        }
        // Beside a writer, the table and its index must be read as of one moment.
        let is_alone = self.database.is_autocommit();
        let _moment = is_alone.then(|| self.database.unchecked_transaction()).transpose()?;
        let term =
            |values: [i64; 3]| values.into_iter().fold(0, |sum, value| chain(sum, value as u64));
        let mut difference = 0_u64;
        self.each(sql, [i64::MIN], |version| {
            difference ^= term([version.key, version.rank, version.number]);
            each(version)
        })?;
        let sql = "SELECT document, rank, version FROM versions INDEXED BY history";
        let mut select = self.database.prepare(sql)?;
        for entry in select.query_map([], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]))? {
            difference ^= term(entry.unwrap_or_default());
        }
        match difference {
            0 => Ok(()),
            _ => Err(Error::Corrupt("versions of documents are missing from the log".into())),
        }
    }

    /// The last version up to `rank` among those that arrived before `number`.
    fn before(&self, key: i64, rank: i64, number: i64) -> Result<Option<Version>> {
        let sql = "SELECT * FROM versions WHERE document = ?1 AND rank = ?2 AND version < ?3 ORDER BY version DESC LIMIT 1";
        let lower = "SELECT * FROM versions WHERE document = ?1 AND rank < ?2 AND version < ?3
                     ORDER BY rank DESC, version DESC LIMIT 1";
        let tied = if rank == i64::MAX { None } else { self.one(sql, (key, rank, number))? };
        tied.map_or_else(|| self.one(lower, (key, rank, number)), |tied| Ok(Some(tied)))
    }

    /// The version that follows `version` among those that arrived before `number`.
    fn after(&self, version: &Version, number: i64) -> Result<Option<Version>> {
        let sql =
            "SELECT * FROM versions WHERE document = ? AND (rank, version) > (?, ?) AND version < ?
                   ORDER BY rank, version LIMIT 1";
        self.one(sql, (version.key, version.rank, version.number, number))
    }

    /// Logs a [checked](Document::checked) document and adds what follows to `changes`.
    pub fn append(
        &self,
        mut document: Document,
        dating: Dating,
        position: &mut Position,
        changes: &mut Vec<Change>,
    ) -> Result<Appended> {
        let key = key(document.id.as_deref().unwrap_or_default());
        let number = position.version + 1;
        let latest = self.before(key, i64::MAX, number)?;
        if let Some(other) = latest.as_ref().filter(|latest| latest.document.id != document.id) {
            let [id, other] =
                [&document.id, &other.document.id].map(|id| id.as_deref().unwrap_or_default());
            return Err(Invalid::BadRecord(format!(
                "the id {id:?} has the hash of {other:?}; give it another"
            ))
            .into());
        }
        let latest_rank = latest.as_ref().map_or(i64::MIN, |latest| latest.rank);
        if dating == Dating::InOrder {
            document.time = document.time.map(|time| time.max(Time(latest_rank)));
        }
        if dating == Dating::AsCurrent || (dating != Dating::AsGiven && document.time.is_none()) {
            let current = latest.as_ref().map(|latest| &latest.document);
            if current.map_or(document.deleted, |current| document.says_the_same_as(current)) {
                return Ok(Appended::Repeat);
            }
            let now = Time(Time::now().0.max(latest_rank.saturating_add(1)));
            document.time = document.time.filter(|_| latest.is_none()).or(Some(now));
        }
        let new = Version {
            number,
            key,
            rank: document.time.map_or(latest_rank, |time| time.0),
            document,
        };
        let (before, after) = if new.rank >= latest_rank {
            (latest, None)
        } else {
            (self.before(key, new.rank, number)?, self.after(&new, number)?)
        };
        if before.as_ref().is_some_and(|before| before.document == new.document) {
            return Ok(Appended::Repeat);
        }
        self.write_version("INSERT", &new)?;
        position.version = number;
        changes.extend(new.arrival(before.as_ref(), after.as_ref()));
        let replaces = after.is_none() && before.is_some_and(|before| !before.document.deleted);
        Ok(if replaces { Appended::Replacement } else { Appended::Addition })
    }

    /// Writes `version` with an SQL `verb`. `REPLACE` journals each page that it touches once more,
    /// which would double the cost of an ingest.
    fn write_version(&self, verb: &str, version: &Version) -> Result<()> {
        let Version { number, rank, key, document } = version;
        let Document { id, time, title, text, url, source, a, b, deleted, given } = document;
        let time = time.map(|time| time.0);
        let given = given.as_ref().map(|given| serde_json::json!(given).to_string());
        let insert = format!(
            "{verb} INTO versions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12,
            iif(?13 IS NULL, checksum(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12),
                checksum(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)), ?13)"
        );
        let row = (number, key, rank, id, time, title, text, url, source, a, b, deleted, given);
        self.database.prepare_cached(&insert)?.execute(row)?;
        Ok(())
    }

    /// Has `change` alter each version whose id is a web address. The checkpoint must be rebuilt.
    pub(super) fn rewrite_web_versions(&self, mut change: impl FnMut(&mut Document)) -> Result<()> {
        let mut select =
            self.database.prepare("SELECT version FROM versions WHERE id GLOB 'http*'")?;
        let numbers: Vec<i64> =
            select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        for number in numbers {
            let Some(mut version) = self.numbered(number)? else { continue };
            let before = version.document.clone();
            change(&mut version.document);
            if version.document != before {
                version.key = key(version.document.id.as_deref().unwrap_or_default());
                self.write_version("REPLACE", &version)?;
            }
        }
        Ok(())
    }

    /// Every version of the document called `id`, the current one last.
    pub(super) fn history(&self, id: &str) -> Result<Vec<Document>> {
        let sql = "SELECT * FROM versions WHERE document = ? ORDER BY rank, version";
        let mut select = self.database.prepare_cached(sql)?;
        select.query_and_then([key(id)], |row| Ok(Version::read(row)?.document))?.collect()
    }

    /// Gives again the changes of every version that arrived after `number`.
    pub fn replay(&self, number: i64, mut each: impl FnMut(Change) -> Result<()>) -> Result<()> {
        // For documents with a history, the highest rank so far. Nothing follows a version above it.
        let mut highest = rustc_hash::FxHashMap::default();
        self.each_after(number, |new| {
            let before = self.before(new.key, new.rank, new.number)?;
            let is_last = highest.get(&new.key).is_some_and(|&rank| rank <= new.rank);
            let after = if is_last { None } else { self.after(&new, new.number)? };
            highest.extend((before.is_some() && after.is_none()).then_some((new.key, new.rank)));
            new.arrival(before.as_ref(), after.as_ref()).try_for_each(&mut each)
        })
    }

    /// Gives the edition of every version that is `wanted`, among the `listed` ones and those that
    /// arrived `after` a number.
    pub fn editions(
        &self,
        listed: &[i64],
        after: i64,
        wanted: impl Fn(&Document) -> bool,
        mut each: impl FnMut(Edition) -> Result<()>,
    ) -> Result<()> {
        let mut give = |version: Version| {
            if !wanted(&version.document) {
                return Ok(());
            }
            version.edition(self.after(&version, i64::MAX)?.as_ref()).map_or(Ok(()), &mut each)
        };
        for &number in listed.iter().filter(|&&number| number <= after) {
            self.numbered(number)?.map_or(Ok(()), &mut give)?;
        }
        self.each_after(after, give)
    }

    fn numbered(&self, number: i64) -> Result<Option<Version>> {
        self.one("SELECT * FROM versions WHERE version = ?", [number])
    }

    /// The first `most` versions that arrived after `number`, each with its own number.
    pub fn versions_after(&self, number: i64, most: u32) -> Result<Vec<(i64, Document)>> {
        let mut versions = Vec::new();
        let sql = "SELECT * FROM versions WHERE version > ? ORDER BY version LIMIT ?";
        self.each(sql, (number, most), |version| {
            versions.push((version.number, version.document));
            Ok(())
        })?;
        Ok(versions)
    }

    /// Gives every current document, in order of arrival.
    pub fn current(&self, mut each: impl FnMut(Document) -> Result<()>) -> Result<()> {
        self.current_versions(|_, document| each(document))
    }

    /// The same, each with the number of its version.
    pub fn current_versions(
        &self,
        mut each: impl FnMut(i64, Document) -> Result<()>,
    ) -> Result<()> {
        let sql = "SELECT 1 FROM versions WHERE document = ? AND (rank, version) > (?, ?)";
        let mut later = self.database.prepare(sql)?;
        self.each_after(0, |Version { number, rank, key, document }| {
            let is_current = !document.deleted && !later.exists((key, rank, number))?;
            if is_current { each(number, document) } else { Ok(()) }
        })
    }

    /// The number and the time of each version from `first` to `last`.
    pub fn times_between(&self, first: Time, last: Time) -> Result<Vec<(i64, Time)>> {
        let sql = "SELECT version, time FROM versions WHERE NOT deleted AND time BETWEEN ? AND ?";
        let mut select = self.database.prepare_cached(sql)?;
        let rows =
            select.query_map([first.0, last.0], |row| Ok((row.get(0)?, Time(row.get(1)?))))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Whether a document called `id` is current.
    pub fn has_document(&self, id: &str) -> Result<bool> {
        Ok(self.current_version(id)?.is_some())
    }

    /// The current version of the document called `id`, with its number.
    pub fn current_version(&self, id: &str) -> Result<Option<(i64, Document)>> {
        let latest = self.before(key(id), i64::MAX, i64::MAX)?;
        Ok(latest.filter(|own| !own.document.deleted).map(|own| (own.number, own.document)))
    }

    /// One version, unless it has been erased.
    pub fn version(&self, number: i64) -> Result<Option<Document>> {
        Ok(self.numbered(number)?.map(|version| version.document))
    }

    /// Erases every version of a document, adds what follows to `changes`, and counts them.
    pub(super) fn erase_versions(
        &self,
        id: &str,
        position: &mut Position,
        changes: &mut Vec<Change>,
    ) -> Result<usize> {
        self.erase_where("document = ?1", key(id), position, changes)
    }

    /// Erases the versions that had been superseded or withdrawn before `cutoff`. They are the
    /// start of their document's history, so no other version changes. A withdrawal itself stays, so
    /// that an old version that arrives again does not come back.
    pub fn expire(
        &self,
        cutoff: Time,
        position: &mut Position,
        changes: &mut Vec<Change>,
    ) -> Result<usize> {
        self.erase_alerts_before(cutoff)?;
        let is_over = "rank < ?1 AND EXISTS (SELECT 1 FROM versions AS later WHERE later.document = versions.document
            AND (later.rank, later.version) > (versions.rank, versions.version) AND later.rank < ?1)";
        let erased = self.erase_where(is_over, cutoff.0, position, changes)?;
        if erased > 0 {
            self.compact_index()?;
        }
        Ok(erased)
    }

    fn erase_where(
        &self,
        condition: &str,
        value: i64,
        position: &mut Position,
        changes: &mut Vec<Change>,
    ) -> Result<usize> {
        let finder = self.get()?;
        let mut numbers = Vec::new();
        self.each(&format!("SELECT * FROM versions WHERE {condition}"), [value], |version| {
            // The spans go with the version, so they are read now.
            if let Some(edition) = version.edition(self.after(&version, i64::MAX)?.as_ref()) {
                changes.push((self.with_spans(edition, &finder)?, -1));
            }
            numbers.push(version.number);
            Ok(())
        })?;
        position.erasures += u64::from(!numbers.is_empty());
        let mut delete = self.database.prepare_cached("DELETE FROM versions WHERE version = ?")?;
        numbers.iter().try_fold(0, |erased, number| Ok(erased + delete.execute([number])?))
    }
}

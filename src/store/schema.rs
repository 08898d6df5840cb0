//! The log's tables and format version.

use rusqlite::Connection;

use super::{checksums, pages};
use crate::error::{Error, Result};

/// Step i takes a store from format i to format i + 1. A released step never changes.
const MIGRATIONS: &[&str] = &["
    CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
    INSERT INTO state VALUES ('identity', hex(randomblob(16)));

    CREATE TABLE versions (
        version INTEGER PRIMARY KEY, -- order of arrival
        document INTEGER NOT NULL,   -- the hash of id
        rank INTEGER NOT NULL,       -- time; without one, the rank of the version it replaced
        id TEXT NOT NULL, time INTEGER, title TEXT, text TEXT, url TEXT, source TEXT,
        a TEXT, b TEXT, deleted INTEGER NOT NULL
    ) STRICT;
    CREATE INDEX history ON versions (document, rank);

    CREATE TABLE findings (id TEXT PRIMARY KEY, link INTEGER NOT NULL, finding TEXT NOT NULL) STRICT;
    CREATE INDEX findings_by_link ON findings (link);

    CREATE TABLE cursors (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
    CREATE TABLE alerts (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, time INTEGER NOT NULL,
        alert TEXT -- JSON; null once erased
    ) STRICT;

    CREATE TABLE rejected (
        place TEXT NOT NULL, line INTEGER NOT NULL, cause TEXT NOT NULL, record TEXT NOT NULL,
        UNIQUE (place, line, record)
    ) STRICT;
", "
    CREATE TABLE encodings (
        key INTEGER PRIMARY KEY,  -- the hash of the model, the sentence and the names' places
        version INTEGER NOT NULL, -- a version that has the sentence
        vector BLOB NOT NULL
    ) STRICT;
    CREATE INDEX encodings_by_version ON encodings (version);
    CREATE TRIGGER erase_encodings AFTER DELETE ON versions BEGIN
        DELETE FROM encodings WHERE version = old.version;
    END;

    CREATE TABLE clicks (
        number INTEGER PRIMARY KEY, query TEXT NOT NULL, document TEXT NOT NULL,
        clicks INTEGER NOT NULL -- negative where they are taken back
    ) STRICT;
", "
    CREATE TABLE spans (
        version INTEGER NOT NULL,  -- a version that has the sentence
        model INTEGER NOT NULL,    -- the hash of the name model's name
        sentence INTEGER NOT NULL, -- the hash of the sentence
        spans TEXT NOT NULL,       -- JSON
        PRIMARY KEY (version, model, sentence)
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX spans_by_sentence ON spans (sentence, model);
    CREATE TRIGGER erase_spans AFTER DELETE ON versions BEGIN
        DELETE FROM spans WHERE version = old.version;
    END;
    CREATE TABLE followed_facts (
        id TEXT PRIMARY KEY, link INTEGER NOT NULL,
        fact TEXT NOT NULL -- JSON: the fact as it was last alerted
    ) STRICT;
    CREATE INDEX followed_facts_by_link ON followed_facts (link);
", "
    ALTER TABLE state ADD COLUMN checksum INTEGER;
    UPDATE state SET checksum = checksum(key, value);
    ALTER TABLE versions ADD COLUMN checksum INTEGER;
    UPDATE versions SET checksum =
        checksum(version, document, rank, id, time, title, text, url, source, a, b, deleted);
    ALTER TABLE clicks ADD COLUMN checksum INTEGER;
    UPDATE clicks SET checksum = checksum(number, query, document, clicks);
    ALTER TABLE findings ADD COLUMN checksum INTEGER;
    UPDATE findings SET checksum = checksum(id, link, finding);
    ALTER TABLE rejected ADD COLUMN document TEXT;
    ALTER TABLE rejected ADD COLUMN time INTEGER;
", "
    ALTER TABLE versions ADD COLUMN given TEXT; -- JSON: the fields that had markup, with it
    CREATE INDEX whole_files ON versions (length(text), substr(text, 1, 32)) WHERE id = source;
    ALTER TABLE cursors ADD COLUMN checksum INTEGER;
    UPDATE cursors SET checksum = checksum(key, value);
    ALTER TABLE alerts ADD COLUMN checksum INTEGER;
    UPDATE alerts SET checksum = checksum(number, id, time, alert);
    ALTER TABLE followed_facts ADD COLUMN checksum INTEGER;
    UPDATE followed_facts SET checksum = checksum(id, link, fact);
    ALTER TABLE spans ADD COLUMN checksum INTEGER;
    UPDATE spans SET checksum = checksum(version, model, sentence, spans);
    ALTER TABLE encodings ADD COLUMN checksum INTEGER;
    UPDATE encodings SET checksum = checksum(key, version, vector);
", "
    CREATE INDEX versions_by_time ON versions (time, source, document, rank) WHERE NOT deleted;
    CREATE VIRTUAL TABLE words USING fts5(
        title, text, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
    );
    INSERT INTO words (rowid, title, text) SELECT version, title, text FROM versions WHERE NOT deleted;
    CREATE TRIGGER erase_words AFTER DELETE ON versions WHEN NOT old.deleted BEGIN
        DELETE FROM words WHERE rowid = old.version;
    END;
"];

/// The first format whose pages have checksums, whose addresses hold no keys, and whose starters are
/// no phrases.
const SEALED_FROM: usize = 5;

/// The store's format version, which is 0 until its tables exist.
pub fn format(database: &Connection) -> Result<usize> {
    let format: i64 = database.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let known = usize::try_from(format).ok().filter(|&format| format <= MIGRATIONS.len());
    let format = known.ok_or(Error::TooNew(format))?;
    if format >= SEALED_FROM && !pages::are_sealed(database) {
        return Err(Error::Corrupt("its pages have lost their checksums".into()));
    }
    Ok(format)
}

/// Whether the store needs no migration.
pub fn is_current(database: &Connection) -> Result<bool> {
    Ok(format(database)? == MIGRATIONS.len())
}

/// Sets a writing connection up, and brings the store to the current format. Before its pages get
/// checksums it must pass `check`, and afterwards `rewrite` runs in the same transaction.
pub fn prepare(
    database: &Connection,
    check: impl FnOnce() -> Result<()>,
    rewrite: impl Fn() -> Result<()>,
) -> Result<()> {
    let format = format(database)?;
    checksums::register(database)?;
    database.pragma_update(None, "page_size", 8192)?;
    if format < SEALED_FROM {
        pages::ask_for_seals(database);
    }
    // Without `fullfsync`, macOS leaves a commit in the drive's cache.
    database.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             PRAGMA secure_delete = ON; PRAGMA wal_autocheckpoint = 8000;
             PRAGMA journal_size_limit = 67108864",
    )?;
    if (1..SEALED_FROM).contains(&format) {
        // Damage from before would get a checksum too, and could never be found again.
        check()?;
        database.execute_batch("VACUUM")?;
    }
    for (migration, next) in MIGRATIONS.iter().zip(1..).skip(format) {
        let transaction = database.unchecked_transaction()?;
        database.execute_batch(migration)?;
        if next == SEALED_FROM {
            rewrite()?;
        }
        database.pragma_update(None, "user_version", next as i64)?;
        transaction.commit()?;
    }
    // Else the journal of a large statement, which holds users' text, would go to a file outside the store.
    database.pragma_update(None, "temp_store", "MEMORY")?;
    Ok(())
}

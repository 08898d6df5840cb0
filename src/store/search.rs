//! The index of the documents' words, and the list of current documents.
//!
//! Invariant: every version that has text is in the index from the transaction that logs it.

use relflow_core::time::Time;
use rusqlite::{Connection, named_params};

use super::log::Store;
use crate::error::Result;

/// How both indexes cut text into words. The log's has this in its schema.
const TOKENIZER: &str = "porter unicode61 remove_diacritics 2";

/// Selects the current versions of a source and a period. A folder is the source of its files.
const IS_WANTED: &str = "NOT deleted
    AND (:source IS NULL OR source = :source OR substr(source, 1, length(:source) + 1) = :source || '/')
    AND (:since IS NULL OR time >= :since) AND (:until IS NULL OR time <= :until)
    AND NOT EXISTS (SELECT 1 FROM versions AS later WHERE later.document = versions.document
        AND (later.rank, later.version) > (versions.rank, versions.version))";

/// The words of one sentence are taken to stand within this many of each other.
const SENTENCE_WORDS: usize = 60;

/// Which documents are wanted.
#[derive(Clone, Copy, Default)]
pub struct Shelf<'a> {
    pub source: Option<&'a str>,
    pub since: Option<Time>,
    pub until: Option<Time>,
}

/// What a user searches for: words, and phrases in quotes. Nothing in it is an operator.
pub struct Terms(Vec<String>);

impl Terms {
    /// The terms of `text`, unless it has no word.
    pub fn of(text: &str) -> Option<Self> {
        /// More would only make the search slow.
        const MOST: usize = 32;
        let parts = text.split(['"', '“', '”']).enumerate();
        let terms = parts.flat_map(|(place, part)| match place % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        });
        let quoted = |term: &str| format!("\"{}\"", term.replace(char::is_control, " "));
        let terms: Vec<_> = terms
            .filter(|term| term.contains(char::is_alphanumeric))
            .take(MOST)
            .map(quoted)
            .collect();
        (!terms.is_empty()).then_some(Self(terms))
    }
}

impl Store {
    /// Adds the versions after `number` to the index. One statement for a whole batch is many times
    /// faster than one for each.
    pub fn index_after(&self, number: i64) -> Result<()> {
        let sql = "INSERT INTO words (rowid, title, text)
                   SELECT version, title, text FROM versions WHERE version > ? AND NOT deleted";
        Ok(self.database.prepare_cached(sql)?.execute([number]).map(drop)?)
    }

    /// Writes the index anew. Until then, the words of an erased version are only marked as gone.
    pub fn compact_index(&self) -> Result<()> {
        Ok(self.database.execute_batch("INSERT INTO words (words) VALUES ('optimize')")?)
    }

    /// The current versions on `shelf` in which all `terms` stand close together, the best first.
    pub fn versions_with_terms(&self, terms: &Terms, shelf: Shelf<'_>) -> Result<Vec<i64>> {
        let sql = format!(
            "SELECT version FROM words CROSS JOIN versions ON version = words.rowid
             WHERE words MATCH :terms AND {IS_WANTED} ORDER BY bm25(words), version DESC"
        );
        let near = format!("NEAR({}, {SENTENCE_WORDS})", terms.0.join(" "));
        let [since, until] = [shelf.since, shelf.until].map(|time| time.map(|time| time.0));
        let values = named_params! {":terms": near, ":source": shelf.source, ":since": since, ":until": until};
        let mut select = self.database.prepare_cached(&sql)?;
        Ok(select.query_map(values, |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// The current versions on `shelf`, the latest first.
    pub fn versions_on(&self, shelf: Shelf<'_>) -> Result<Vec<i64>> {
        let sql = format!("SELECT version FROM versions WHERE {IS_WANTED} ORDER BY time DESC");
        let [since, until] = [shelf.since, shelf.until].map(|time| time.map(|time| time.0));
        let values = named_params! {":source": shelf.source, ":since": since, ":until": until};
        let mut select = self.database.prepare_cached(&sql)?;
        Ok(select.query_map(values, |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// The ids of the documents whose last text, current or withdrawn, is from `source`.
    pub fn ids_from(&self, source: &str) -> Result<Vec<String>> {
        let of_texts =
            IS_WANTED.replace("versions.document", "versions.document AND NOT later.deleted");
        let mut select =
            self.database.prepare(&format!("SELECT id FROM versions WHERE {of_texts}"))?;
        let values =
            named_params! {":source": source, ":since": None::<i64>, ":until": None::<i64>};
        Ok(select.query_map(values, |row| row.get(0))?.collect::<Result<_, _>>()?)
    }
}

/// An index of some sentences, which matches words just as the log's does.
pub struct SentenceIndex(Connection);

/// A sentence that has all the terms.
pub struct Match {
    /// The place at which it was added.
    pub place: usize,
    /// Its BM25 score.
    pub score: f64,
    /// The words that matched, as it writes them.
    pub words: Vec<String>,
}

impl SentenceIndex {
    pub fn new() -> Result<Self> {
        let database = Connection::open_in_memory()?;
        // It is never committed, which spares it a write for each sentence.
        database.execute_batch(&format!(
            "CREATE VIRTUAL TABLE sentences USING fts5(text, tokenize = '{TOKENIZER}'); BEGIN"
        ))?;
        Ok(Self(database))
    }

    pub fn add(&self, place: usize, text: &str) -> Result<()> {
        let mut insert =
            self.0.prepare_cached("INSERT INTO sentences (rowid, text) VALUES (?, ?)")?;
        Ok(insert.execute((place as i64, text)).map(drop)?)
    }

    /// The sentences that have all `terms`, the best first.
    pub fn matches(&self, terms: &Terms) -> Result<Vec<Match>> {
        let sql = "SELECT rowid, -bm25(sentences), highlight(sentences, 0, char(1), char(1))
                   FROM sentences WHERE sentences MATCH ? ORDER BY bm25(sentences), rowid";
        let mut select = self.0.prepare_cached(sql)?;
        let found = select.query_map([terms.0.join(" ")], |row| {
            let marked: String = row.get(2)?;
            let words = marked.split('\u{1}').skip(1).step_by(2).map(String::from).collect();
            Ok(Match { place: row.get::<_, i64>(0)? as usize, score: row.get(1)?, words })
        })?;
        Ok(found.collect::<Result<_, _>>()?)
    }
}

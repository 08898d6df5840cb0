//! What name models have found in each version of a document.
//!
//! Invariant: a version's spans are stored before the dataflow reads it with that model, and stay
//! until the version is erased. Taking an edition back therefore undoes just what adding it did.

use super::checksums::SPANS;
use super::log::Store;
use crate::error::{Error, Result};
use crate::records::{Edition, FinderName, FoundSpans};
use relflow_core::id::TextId;
use relflow_core::name_type::Span;

fn model_key(model: &str) -> i64 {
    TextId::of(model).0 as i64
}

fn parse(json: &str) -> Result<Vec<Span>> {
    serde_json::from_str(json).map_err(|cause| Error::Corrupt(format!("spans: {cause}")))
}

impl Store {
    /// What `model` found in `sentence`, if any stored version has it.
    pub fn spans_of(&self, model: &str, sentence: TextId) -> Result<Option<Vec<Span>>> {
        let sql = "SELECT * FROM spans WHERE sentence = ? AND model = ? LIMIT 1";
        let key = (sentence.0 as i64, model_key(model));
        let mut select = self.database.prepare_cached(sql)?;
        let mut found = select.query_and_then(key, |row| parse(&SPANS.read::<String>(row, 3)?))?;
        found.next().transpose()
    }

    /// Keeps what `model` found in the sentences of `version`.
    pub fn keep_spans(&self, model: &str, version: i64, found: &FoundSpans) -> Result<()> {
        let mut insert = self.database.prepare_cached(
            "INSERT OR IGNORE INTO spans VALUES (?1, ?2, ?3, ?4, checksum(?1, ?2, ?3, ?4))",
        )?;
        for (sentence, spans) in found {
            let json = serde_json::json!(spans).to_string();
            insert.execute((version, model_key(model), sentence.0 as i64, json))?;
        }
        Ok(())
    }

    /// `edition` with the spans that `finder` has for it.
    pub fn with_spans(&self, mut edition: Edition, finder: &FinderName) -> Result<Edition> {
        let FinderName(Some(model)) = finder else { return Ok(edition) };
        let sql = "SELECT * FROM spans WHERE version = ? AND model = ?";
        let mut select = self.database.prepare_cached(sql)?;
        let mut rows = select.query((edition.version, model_key(model)))?;
        while let Some(row) = rows.next()? {
            let sentence = TextId(row.get::<_, i64>(2)? as u64);
            edition.spans.insert(sentence, parse(&SPANS.read::<String>(row, 3)?)?);
        }
        Ok(edition)
    }
}

//! Input that could not be read.

use relflow_core::time::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The most bytes kept of one record.
const KEPT_BYTES: usize = 64 << 10;

/// A record that could not be read. Its `time` plays no part in comparisons.
#[derive(Clone, Debug, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rejected {
    /// The file or source that it came from.
    pub place: String,
    /// The line that it starts on, from 1; 0 for a whole file.
    pub line: u32,
    /// What is wrong with it.
    pub cause: String,
    /// The record as it was written.
    pub record: String,
    /// The id of the document that it was meant to be a version of, if that could be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub document: Option<String>,
    /// When the store took it, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
}

impl Rejected {
    /// A file that could not be read at all, for the reason in `message`.
    #[doc(hidden)]
    pub fn whole_file(file: &std::path::Path, message: &str) -> Self {
        let place = file.display().to_string();
        // The place has a field of its own, so the cause does not repeat it.
        let cause =
            message.strip_prefix(&place).unwrap_or(message).trim_start_matches([',', ':', ' ']);
        Self::new(&place, 0, cause, "")
    }

    /// A record at `line` of `place`. Of a long one, the start is kept.
    pub(crate) fn new(place: &str, line: u32, cause: impl Into<String>, record: &str) -> Self {
        let record = record[..record.floor_char_boundary(KEPT_BYTES)].into();
        Self { place: place.into(), line, cause: cause.into(), record, document: None, time: None }
    }

    /// Says which document it was meant to be a version of.
    pub(crate) fn of_document(self, id: Option<String>) -> Self {
        Self { document: id.map(relflow_text::tidy), ..self }
    }

    /// Whether it is a version of the document called `id`. If it was too broken to tell, its text
    /// does: by the first key `id` in JSON, or else by its first cell.
    pub(crate) fn is_version_of(&self, id: &str) -> bool {
        if let Some(document) = &self.document {
            return document == id;
        }
        let Some((_, rest)) = self.record.split_once("\"id\"") else {
            let first_cell = self.record.split([',', ';', '\t']).next().unwrap_or_default();
            return first_cell.trim().trim_matches('"') == id;
        };
        let rest = rest.trim_start().strip_prefix(':').unwrap_or_default();
        match serde_json::Deserializer::from_str(rest).into_iter().next() {
            Some(Ok(Value::String(given))) => given.trim() == id,
            Some(Ok(Value::Number(given))) => given.to_string() == id,
            _ => false,
        }
    }
}

/// What `ingest` returns has no time yet, and equals what the store gives back.
impl PartialEq for Rejected {
    fn eq(&self, other: &Self) -> bool {
        let Self { place, line, cause, record, document, time: _ } = self;
        (place, line, cause, record, document)
            == (&other.place, &other.line, &other.cause, &other.record, &other.document)
    }
}

impl std::fmt::Display for Rejected {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            0 => write!(f, "{}: {}", self.place, self.cause),
            line => write!(f, "{}, line {line}: {}", self.place, self.cause),
        }
    }
}

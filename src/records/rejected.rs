//! Input that could not be read.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The most bytes kept of one record.
const KEPT_BYTES: usize = 64 << 10;

/// A record that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
        Self { place: place.into(), line, cause: cause.into(), record }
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

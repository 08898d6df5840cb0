//! One row of a click log, checked and in the form that is stored.
//!
//! Invariant: spellings of a query that differ only in case, spacing or the encoding of accents
//! become one.

use relflow_text::composed;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The most bytes in a query, and in a document's name.
const LONGEST: usize = 8192;

/// The most clicks in one row, either way.
const MOST_CLICKS: f64 = 1e9;

/// So many clicks on a document from a query. A negative number takes clicks back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Click {
    /// What was searched for, [normalised].
    pub query: String,
    /// What was clicked on.
    pub document: String,
    /// How often.
    pub clicks: i64,
}

impl Click {
    /// The form that is stored. Fails with what is wrong.
    pub fn new(query: &str, document: &str, clicks: &str) -> Result<Self, String> {
        if query.len().max(document.len()) > LONGEST {
            return Err(format!("a query or document is longer than {LONGEST} bytes"));
        }
        let Some(number) = whole_number(clicks.trim()) else {
            return Err(format!(
                "`clicks` must be a whole number without separators, not {clicks:?}"
            ));
        };
        if number.abs() > MOST_CLICKS {
            return Err("`clicks` is over a billion".into());
        }
        Ok(Self {
            query: normalised(query),
            document: composed(document.trim()).into(),
            clicks: number as i64,
        })
    }
}

/// The whole number that `text` stands for beyond doubt.
fn whole_number(text: &str) -> Option<f64> {
    // "1.000" is a thousand to some and one to others.
    if text.split_once('.').is_some_and(|(_, rest)| rest.len() == 3) {
        return None;
    }
    // Spreadsheets write "3.0", "1e3" and a typographic minus.
    let number: f64 = text.replace('−', "-").parse().ok()?;
    (number.fract() == 0.0).then_some(number)
}

/// `query` in lower case, with single spaces and composed accents.
pub fn normalised(query: &str) -> String {
    let lower = composed(query).to_lowercase();
    lower.split_whitespace().collect::<Vec<_>>().join(" ")
}

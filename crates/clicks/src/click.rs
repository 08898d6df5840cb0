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

/// A number of clicks on a document from a query. A negative number takes clicks back.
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
            return Err(format!("`clicks` must be a whole number, not {clicks:?}"));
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
    if text.split_once('.').is_some_and(|(_, rest)| rest == "000") {
        return None;
    }
    // Spreadsheets write "3.0", "1e3" and a typographic minus.
    let text = text.replace('−', "-");
    let number: f64 = without_separators(&text).unwrap_or(text).parse().ok()?;
    (number.fract() == 0.0).then_some(number)
}

/// `text` without the marks between its thousands, if it has such.
fn without_separators(text: &str) -> Option<String> {
    let mark = text.chars().find(|letter| ",.'’ \u{a0}\u{202f}".contains(*letter))?;
    let groups: Vec<_> = text.split(mark).collect();
    let [first, middle @ .., last] = &groups[..] else { return None };
    // India groups by two before the last three digits.
    let is_grouped = matches!(first.trim_start_matches('-').as_bytes(), [b'1'..=b'9', rest @ ..] if rest.len() < 3)
        && middle.iter().all(|group| matches!(group.len(), 2 | 3))
        && last.split(['.', ',']).next().is_some_and(|digits| digits.len() == 3);
    is_grouped.then(|| groups.concat().replace(',', "."))
}

/// `query` in lower case, with single spaces and composed accents.
pub fn normalised(query: &str) -> String {
    let lower = composed(query).to_lowercase();
    lower.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_may_be_set_apart_where_that_is_beyond_doubt() {
        for text in ["1,200", "1.200", "1 200", "1'200", "1,200.00", "1.200,00", "1200.0"] {
            assert_eq!(whole_number(text), Some(1200.0), "{text}");
        }
        assert_eq!(
            [whole_number("-1,000,000"), whole_number("12,34,567")],
            [Some(-1e6), Some(1_234_567.0)]
        );
        for text in ["1.000", "1,5", "0,200", "1,20", "1.5", "1234,567"] {
            assert_eq!(whole_number(text), None, "{text}");
        }
    }
}

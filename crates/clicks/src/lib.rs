//! Action-induced semantics: queries that lead to the same pages mean the same, and that teaches
//! what their words mean.

mod embeddings;
mod gaussian;
mod graph;
mod pool;
mod walk;
mod words;

pub use embeddings::{Embeddings, TrainingOptions};
pub use graph::{Edge, Graph};
pub use pool::Pool;
pub use walk::{Page, Step, positives};
pub use words::words;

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
        let number = clicks.trim().replace('−', "-").parse::<f64>().ok();
        // "1.000" is a thousand to some and one to others.
        let is_grouped = clicks.trim().split_once('.').is_some_and(|(_, rest)| rest.len() == 3);
        match number.filter(|number| number.fract() == 0.0 && !is_grouped) {
            _ if query.len().max(document.len()) > LONGEST => {
                Err(format!("a query or document is longer than {LONGEST} bytes"))
            }
            None => {
                Err(format!("`clicks` must be a whole number without separators, not {clicks:?}"))
            }
            Some(number) if number.abs() > MOST_CLICKS => Err("`clicks` is over a billion".into()),
            Some(number) => Ok(Self {
                query: normalised(query),
                document: composed(document.trim()).into(),
                clicks: number as i64,
            }),
        }
    }
}

/// `query` in lower case, with single spaces and composed accents.
pub fn normalised(query: &str) -> String {
    composed(query).to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

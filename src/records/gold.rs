//! The right answers that users give to measure relflow against.

use relflow_core::time::Time;

use super::label::{Label, Pair};

/// A label for cross-validation.
#[derive(Clone, Debug)]
pub struct FoldLabel {
    /// The label.
    pub label: Label,
    /// The fold in which it is held out, if the user has fixed that.
    pub fold: Option<String>,
}

/// A multiple-choice analogy.
#[derive(Clone, Debug, PartialEq)]
pub struct AnalogyQuestion {
    /// The pair that a choice must relate like.
    pub stem: Pair,
    /// The pairs to choose from.
    pub choices: Vec<Pair>,
    /// The right choice's place.
    pub answer: usize,
}

/// What is known of whether a pair's relation changed. A pair may have several.
#[derive(Clone, Debug)]
pub struct KnownChange {
    /// The first name.
    pub a: String,
    /// The second name.
    pub b: String,
    /// When it changed; never, for a steady pair.
    pub changed: Option<Time>,
}

/// A fact that a document states.
#[derive(Clone, Debug)]
pub struct GoldFact {
    /// The spellings of the first name.
    pub a: Vec<String>,
    /// The relation.
    pub relation: String,
    /// The spellings of the second name.
    pub b: Vec<String>,
}

/// A stored document, with all or some of its facts. Rows for one document add up.
#[derive(Clone, Debug)]
pub struct GoldDocument {
    /// The document's id.
    pub id: String,
    /// Its facts.
    pub facts: Vec<GoldFact>,
}

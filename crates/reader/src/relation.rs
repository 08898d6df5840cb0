//! What is known about a learned relation.

use relflow_core::name_type::NameType;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A learned relation, and how good it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Relation {
    /// Its name.
    pub name: String,
    /// Whether it holds both ways.
    pub is_symmetric: bool,
    /// How it lies in time, which only a starter tells.
    pub nature: relflow_reading::Nature,
    /// The types of its two names: as set, or else as most of its examples have them.
    pub types: [Option<NameType>; 2],
    /// How many pairs are labelled with it.
    pub labels: usize,
    /// How many of those stand together in a sentence.
    pub labels_with_sentences: usize,
    /// How many phrases teach it.
    pub phrases: usize,
    /// The share of held-out pairs with a sentence that reach the cut-off.
    pub recall: Option<f64>,
    /// What would help it most.
    pub needs: Option<Need>,
    /// The confidence from which its facts are listed by default.
    pub cutoff: f32,
}

/// What would help a relation most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    /// Most of its labelled pairs stand in no sentence.
    Sentences,
    /// It has too few labelled pairs to be measured.
    Examples,
    /// It misses many held-out pairs, so it needs more wordings.
    Phrases,
    /// Many of its judged facts are wrong, so it needs rejected facts or pairs labelled `none`.
    Counterexamples,
}

impl Need {
    /// The advice in a few words.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Sentences => "labels whose two names share a sentence",
            Self::Examples => "more labelled pairs",
            Self::Phrases => "phrases or labels with other wordings",
            Self::Counterexamples => "rejected facts, or pairs labelled none",
        }
    }
}

/// With fewer labelled pairs than this, more of them help most.
const ENOUGH_LABELS: usize = 10;

/// A recall from here on needs no advice.
const GOOD: f64 = 0.7;

impl Relation {
    /// What would help most, by its counts and figures.
    pub(crate) fn greatest_need(&self) -> Option<Need> {
        if 2 * self.labels_with_sentences < self.labels {
            return Some(Need::Sentences);
        }
        match self.recall {
            _ if self.labels_with_sentences < ENOUGH_LABELS => Some(Need::Examples),
            Some(recall) if recall < GOOD => Some(Need::Phrases),
            _ => None,
        }
    }
}

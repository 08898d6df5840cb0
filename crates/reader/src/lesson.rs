//! What a user has taught of one relation, which is all that it is learned from besides the corpus.

use std::sync::Arc;

use relflow_core::id::NameId;
use relflow_core::name_type::NameType;
use serde::{Deserialize, Serialize};

use crate::corpus::Candidate;
use crate::sample::distinct;

/// How many sentences of a labelled pair are learned from.
pub const LARGEST_BAG: usize = 40;

/// The lessons of one relation. Their order does not matter.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lessons {
    /// The relation's name.
    pub name: String,
    /// Whether it holds both ways. `None` leaves that to the labels and phrases.
    pub symmetric: Option<bool>,
    /// The type that each name must have. A name of unknown type always passes.
    pub types: [Option<NameType>; 2],
    /// The [places](relflow_reading::Starter::place) of the starters that read it.
    pub starters: Vec<u8>,
    /// Its phrases. One that [`check_phrase`](crate::check_phrase) refuses is left out.
    pub phrases: Vec<String>,
    /// The pairs that have it.
    pub positives: Vec<LabelledPair>,
    /// The pairs that do not have it, in the order given.
    pub rejected: Vec<LabelledPair>,
    /// The pairs that have no relation.
    pub unrelated: Arc<[LabelledPair]>,
}

impl Lessons {
    /// Whether the relation depends on a corpus. A starter that nobody has taught further does not.
    pub fn need_sample(&self) -> bool {
        let pairs = self.positives.len() + self.rejected.len() + self.unrelated.len();
        self.starters.is_empty() || pairs + self.phrases.len() > 0
    }
}

/// A labelled pair.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LabelledPair {
    /// The names, in the label's order.
    pub names: [NameId; 2],
    /// Some of its distinct sentences.
    pub sentences: Vec<Candidate>,
}

impl LabelledPair {
    /// The pair of these `names`, whose `sentences` may have them in either order.
    pub fn new(names: [NameId; 2], sentences: Vec<Candidate>) -> Self {
        let mut sentences = distinct(sentences);
        sentences.truncate(LARGEST_BAG);
        Self { names, sentences }
    }
}

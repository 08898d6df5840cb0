//! What the reader needs to see of a store.

use relflow_core::id::{DocumentId, NameId, PairId, TextId, chain};
use relflow_reading::PairReading;
use relflow_text::Snippet;
use serde::{Deserialize, Serialize};

use crate::context::Context;

/// A sentence with two names, which may state a relation between them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Candidate {
    /// The two names.
    pub names: [NameId; 2],
    /// The sentence, with the first of `names` as X.
    pub snippet: Snippet,
    /// The document that has the sentence.
    pub document: DocumentId,
    /// The pair's [part](relflow_reading::pair_bytes) of the sentence's reading.
    pub reading: Vec<u8>,
}

impl Candidate {
    /// The same sentence with the names the other way round.
    pub fn mirrored(&self) -> Self {
        let [a, b] = self.names;
        Self { names: [b, a], snippet: self.snippet.mirrored(), ..self.clone() }
    }

    /// The one of its two orders in which X is named first.
    pub(crate) fn upright(self) -> Self {
        let [a, b] = self.names;
        if self.snippet.flipped {
            Self { names: [b, a], snippet: self.snippet.mirrored(), ..self }
        } else {
            self
        }
    }

    /// Its context, unless it lacks a name.
    pub(crate) fn context(&self) -> Option<Context> {
        Context::of(&self.snippet, PairReading::of(&self.reading))
    }

    /// Its two names, in order.
    pub fn pair(&self) -> PairId {
        PairId::new(self.names[0], self.names[1])
    }

    /// Identifies the pair and the sentence, in either order and in any document.
    pub(crate) fn key(&self) -> u64 {
        Self::key_of(self.names, self.snippet.flipped, TextId::of(&self.snippet.text))
    }

    /// The key of the candidate with these `names`, whose snippet has this `text`.
    pub fn key_of(names: [NameId; 2], is_flipped: bool, text: TextId) -> u64 {
        let link = PairId::new(names[0], names[1]).link();
        chain(chain(link.0, names[usize::from(is_flipped)].0), text.0)
    }
}

/// The current sentences of a store.
pub trait Corpus: Sync {
    /// The sightings in one of `parts` whose [key](Candidate::key_of) is at most `greatest`.
    /// Together the parts have every such sighting once, in one of its two orders.
    fn draw(&self, part: usize, parts: usize, greatest: u64) -> Vec<Candidate>;

    /// How many sightings there are.
    fn size(&self) -> usize;
}

//! What the reader needs to see of a store.

use relflow_core::id::{DocumentId, NameId, PairId, chain, hash};
use relflow_core::parallel;
use relflow_text::Snippet;

/// A pass over the corpus is cut into so many parts, whatever the number of cores.
const PARTS: usize = 16;

/// About how many steps of [`parallel::in_order`] one sighting is worth.
const STEPS_A_SIGHTING: usize = 10;

/// A sentence with two names, which may state a relation between them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    /// The two names.
    pub names: [NameId; 2],
    /// The sentence, with the first of `names` as X.
    pub snippet: Snippet,
    /// The document that has the sentence.
    pub document: DocumentId,
}

impl Candidate {
    /// The same sentence with the names the other way round.
    pub fn mirrored(&self) -> Self {
        let [a, b] = self.names;
        Self { names: [b, a], snippet: self.snippet.mirrored(), document: self.document }
    }

    /// The one of its two orders in which X is named first.
    pub(crate) fn upright(self) -> Self {
        if self.snippet.flipped { self.mirrored() } else { self }
    }

    pub(crate) fn pair(&self) -> PairId {
        PairId::new(self.names[0], self.names[1])
    }

    /// Identifies the pair and the sentence, in either order and in any document.
    pub(crate) fn key(&self) -> u64 {
        let named_first = self.names[usize::from(self.snippet.flipped)];
        chain(chain(self.pair().link().0, named_first.0), hash(self.snippet.text.as_bytes()))
    }
}

/// The current sentences of a store.
pub trait Corpus: Sync {
    /// Gives the sightings of one of `parts`. Together the parts give every current sighting once,
    /// in one of its two orders. Those of a pair are in one part, and follow each other.
    fn for_each_in(&self, part: usize, parts: usize, each: &mut dyn FnMut(Candidate));

    /// The sightings of one pair, with `a` as X.
    fn sentences(&self, a: NameId, b: NameId) -> Vec<Candidate>;

    /// How a name is written.
    fn spelling(&self, name: NameId) -> &str;

    /// How many sightings there are.
    fn size(&self) -> usize;
}

/// Visits every sighting on all cores, with one state for each part, and hands the states to `take`.
pub fn pass<State: Default + Send>(
    corpus: &dyn Corpus,
    visit: impl Fn(&mut State, Candidate) + Sync,
    take: impl FnMut(State),
) {
    let work = |part| {
        let mut state = State::default();
        corpus.for_each_in(part, PARTS, &mut |candidate| visit(&mut state, candidate));
        state
    };
    parallel::in_order(PARTS, corpus.size().saturating_mul(STEPS_A_SIGHTING), work, take);
}

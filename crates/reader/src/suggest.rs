//! Chooses the sentences whose labels would teach most.

use relflow_core::id::PairId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::corpus::{Candidate, Corpus};
use crate::reader::{ClaimReader, Scratch};
use crate::sample::sample;

/// How many sentences are chosen from.
const POOL: usize = 50_000;

/// A sentence to ask the user about.
#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    /// The sentence, with its names in the order in which the relation would hold.
    pub candidate: Candidate,
    /// The place of the relation that it may state.
    pub relation: u16,
    /// The probability that it does.
    pub confidence: f32,
}

impl ClaimReader {
    /// The `top` sentences whose labels would teach most, best first, each of another pair. Pairs
    /// that `is_known` in either order are passed over.
    pub fn suggest(
        &self,
        corpus: &dyn Corpus,
        is_known: &dyn Fn(PairId) -> bool,
        top: usize,
    ) -> Vec<Suggestion> {
        let mut scratch = Scratch::default();
        let mut by_wording = FxHashMap::<_, Vec<Suggestion>>::default();
        for candidate in sample(corpus, POOL) {
            if is_known(candidate.pair()) || is_known(candidate.pair().reverse()) {
                continue;
            }
            let mut claims = Vec::new();
            self.read(&mut scratch, candidate.names, &candidate.snippet, |claim| {
                claims.push(claim)
            });
            for claim in claims {
                let candidate =
                    if claim.is_reversed { candidate.mirrored() } else { candidate.clone() };
                let own =
                    by_wording.entry((claim.relation, scratch.skeleton.wording())).or_default();
                own.push(Suggestion {
                    candidate,
                    relation: claim.relation,
                    confidence: claim.confidence,
                });
            }
        }
        let doubt = |own: &Suggestion| own.confidence * (1.0 - own.confidence);
        let mut ranked: Vec<_> = by_wording
            .into_values()
            .filter_map(|alike| {
                let count = alike.len() as f32;
                let best =
                    alike.into_iter().max_by(|one, other| doubt(one).total_cmp(&doubt(other)))?;
                Some((doubt(&best) * (1.0 + count).ln(), best))
            })
            .collect();
        ranked.sort_by(|one, other| {
            other.0.total_cmp(&one.0).then_with(|| {
                (&one.1.candidate, one.1.relation).cmp(&(&other.1.candidate, other.1.relation))
            })
        });
        let mut seen = FxHashSet::default();
        ranked
            .into_iter()
            .map(|(_, own)| own)
            .filter(|own| seen.insert(own.candidate.pair().link()))
            .take(top)
            .collect()
    }
}

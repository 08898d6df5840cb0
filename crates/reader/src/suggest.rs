//! Chooses the sentences whose labels would teach most.
//!
//! A label teaches most where the reader is in doubt, and where many sentences are worded alike.
//! The choice depends only on the reader, the set of sentences and the known pairs.

use std::collections::BTreeMap;

use rayon::prelude::*;
use relflow_core::id::PairId;

use rustc_hash::FxHashSet;

use crate::classifier::{Classifier, Prediction, Scratch};
use crate::corpus::{Candidate, Corpus};
use crate::sample::sample;

/// How many sentences are chosen from.
const POOL: usize = 50_000;

/// How many a thread weighs at a time.
const PART: usize = 2000;

/// A wording that no lesson has is far under the floor of claims, and still worth asking about.
const LEAST_CONFIDENCE: f32 = 0.01;

/// The worth of a question grows with this power of the doubt about all sentences like it.
const REACH: f32 = 0.75;

/// A sentence to ask the user about.
#[derive(Clone, Debug, PartialEq)]
pub struct DoubtfulSentence {
    /// The sentence, with its names in the order in which the relation would hold.
    pub candidate: Candidate,
    /// The place of the relation that it may state.
    pub relation: u16,
    /// The probability that it does. This may be under [`FLOOR`](crate::FLOOR).
    pub confidence: f32,
}

/// The sentences of one wording, as one relation reads them.
struct Question<'a> {
    /// The most doubtful of them.
    candidate: &'a Candidate,
    /// What the reader makes of that one.
    claim: Prediction,
    /// The sum of the doubts about them all.
    total_doubt: f32,
}

impl Question<'_> {
    fn worth(&self) -> f32 {
        doubt(self.claim).powf(1.0 - REACH) * self.total_doubt.powf(REACH)
    }

    fn suggestion(&self) -> DoubtfulSentence {
        let Prediction { relation, is_reversed, confidence, .. } = self.claim;
        let candidate =
            if is_reversed { self.candidate.mirrored() } else { self.candidate.clone() };
        DoubtfulSentence { candidate, relation, confidence }
    }
}

/// Greatest for a claim that is as likely wrong as right.
fn doubt(claim: Prediction) -> f32 {
    claim.confidence * (1.0 - claim.confidence)
}

impl Classifier {
    /// The `top` sentences whose labels would teach most, best first, each of another pair. Pairs
    /// that `is_known` in either order are passed over. The relations take turns.
    pub fn suggest(
        &self,
        corpus: &dyn Corpus,
        is_known: &dyn Fn(PairId) -> bool,
        top: usize,
    ) -> Vec<DoubtfulSentence> {
        let mut pool = sample(corpus, POOL);
        pool.retain(|candidate| {
            !is_known(candidate.pair()) && !is_known(candidate.pair().reverse())
        });

        let mut turns = Vec::new();
        for by_wording in self.questions(&pool) {
            let mut ranked: Vec<_> = by_wording.into_values().collect();
            ranked.sort_by(|one, other| other.worth().total_cmp(&one.worth()));
            turns.extend(ranked.into_iter().enumerate());
        }
        turns.sort_by(|one, other| {
            one.0.cmp(&other.0).then_with(|| other.1.worth().total_cmp(&one.1.worth()))
        });

        let mut asked = FxHashSet::default();
        let questions = turns.iter().map(|(_, question)| question);
        let fresh = questions.filter(|question| asked.insert(question.candidate.pair().link()));
        fresh.take(top).map(Question::suggestion).collect()
    }

    /// For each relation, its questions by their wording.
    fn questions<'a>(&self, pool: &'a [Candidate]) -> Vec<BTreeMap<u64, Question<'a>>> {
        let mut questions: Vec<_> = self.relations.iter().map(|_| BTreeMap::new()).collect();
        let note = |(candidate, wording, claim): (&'a Candidate, u64, Prediction)| {
            let question = questions[usize::from(claim.relation)]
                .entry(wording)
                .or_insert(Question { candidate, claim, total_doubt: 0.0 });
            question.total_doubt += doubt(claim);
            if doubt(claim) > doubt(question.claim) {
                question.candidate = candidate;
                question.claim = claim;
            }
        };
        let all: Vec<_> =
            pool.par_chunks(PART).flat_map_iter(|part| self.faint_claims(part)).collect();
        all.into_iter().for_each(note);
        questions
    }

    /// The claims of `candidates` down to [`LEAST_CONFIDENCE`], each with its sentence's wording.
    fn faint_claims<'a>(
        &self,
        candidates: &'a [Candidate],
    ) -> Vec<(&'a Candidate, u64, Prediction)> {
        let mut scratch = Scratch::default();
        let mut all = Vec::new();
        for candidate in candidates {
            let Some(context) = candidate.context() else { continue };
            let note = |claim| all.push((candidate, context.wording(), claim));
            self.predict_down_to(LEAST_CONFIDENCE, &mut scratch, &context, note);
        }
        all
    }
}

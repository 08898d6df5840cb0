//! Chooses the sentences whose labels would teach most.
//!
//! A label teaches most where the reader is in doubt, and where many sentences are worded alike.
//! The choice depends only on the reader, the set of sentences and the known pairs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use relflow_core::id::PairId;

use relflow_reading::PairReading;
use rustc_hash::FxHashSet;

use crate::classifier::{Classifier, Prediction, Scratch};
use crate::corpus::{Candidate, Corpus};
use crate::discovery::kinds_among;
use crate::sample::sample;

/// How many sentences are chosen from.
const POOL: usize = 50_000;

/// How many a thread weighs at a time.
const PART: usize = 2000;

/// A wording that no lesson has is far under the floor of claims, and still worth asking about.
const LEAST_CONFIDENCE: f32 = 0.01;

/// The worth of a question grows with this power of the doubt about all sentences like it.
const REACH: f32 = 0.75;

/// One in this many questions is about a kind of relation that nobody has taught.
const SHARE_OF_NOVEL: usize = 4;

/// Up to this many labels it is one in two, since most relations have not been met yet.
const EARLY_LABELS: usize = 40;

/// Those kinds are found among this many sentences.
const NOVEL_POOL: usize = 12_000;

/// A sentence to ask the user about.
#[derive(Clone, Debug, PartialEq)]
pub struct DoubtfulSentence {
    /// The sentence, with its names in the order in which the relation would hold.
    pub candidate: Candidate,
    /// The place of the relation that it may state, and the probability that it does, which may be
    /// under [`FLOOR`](crate::FLOOR). There is none if it is like nothing that is taught.
    pub guess: Option<(u16, f32)>,
}

/// What is to be asked about.
pub struct Asking<'a> {
    /// Whether a person has decided on a link already.
    pub is_known: &'a (dyn Fn(PairId) -> bool + Sync),
    /// How many labels there are. The turns are counted by them, so that a user who asks for one
    /// sentence at a time gets all sorts.
    pub labels: usize,
    /// The one relation to ask about, if not all.
    pub only: Option<u16>,
    /// How many sentences are wanted.
    pub top: usize,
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
        DoubtfulSentence { candidate, guess: Some((relation, confidence)) }
    }
}

/// Greatest for a claim that is as likely wrong as right.
fn doubt(claim: Prediction) -> f32 {
    claim.confidence * (1.0 - claim.confidence)
}

/// How many of the first `questions` are on untaught kinds.
fn novel_among(questions: usize) -> usize {
    let early = questions.min(EARLY_LABELS);
    early / 2 + (questions - early) / SHARE_OF_NOVEL
}

impl Classifier {
    /// The sentences whose labels would teach most, best first, each of another pair.
    ///
    /// Those in doubt come first. With few lessons the doubts are too narrow to spend every question
    /// on, so the others are of kinds that are not taught yet.
    pub fn suggest(&self, corpus: &dyn Corpus, asking: &Asking<'_>) -> Vec<DoubtfulSentence> {
        let &Asking { is_known, labels, only, top } = asking;
        let mut pool = sample(corpus, POOL);
        pool.retain(|candidate| !is_known(candidate.pair().link()));
        let novel_turns = novel_among(labels)..novel_among(labels.saturating_add(top));
        let novel = if only.is_some() { 0 } else { novel_turns.len().min(top) };

        let mut asked = FxHashSet::default();
        let mut is_fresh = |one: &DoubtfulSentence| asked.insert(one.candidate.pair().link());
        let doubtful = self.doubtful(&pool, only).into_iter().map(|question| question.suggestion());
        let mut chosen: Vec<_> = doubtful.filter(&mut is_fresh).take(top - novel).collect();
        if chosen.len() < top && only.is_none() {
            let novel = self.novel(&pool, novel_turns.start);
            // Names that only stand in one list come after those that the reader finds related.
            pool.sort_by_cached_key(|candidate| {
                let likeliest = PairReading::of(&candidate.reading).likeliest();
                Reverse(likeliest.map_or(0.0, |(score, _)| score.chance()).to_bits())
            });
            let others = novel.into_iter().chain(pool);
            let others = others.map(|candidate| DoubtfulSentence { candidate, guess: None });
            chosen.extend(others.filter(is_fresh).take(top - chosen.len()));
        }
        chosen
    }

    /// Sentences of the untaught kinds in `pool`, which take turns from the one at this place.
    fn novel(&self, pool: &[Candidate], first: usize) -> Vec<Candidate> {
        let mut kinds = kinds_among(&pool[..pool.len().min(NOVEL_POOL)], self);
        let first = first % kinds.len().max(1);
        kinds.rotate_left(first);
        let turns = kinds.into_iter().flat_map(|kind| kind.sentences.into_iter().enumerate());
        let mut turns: Vec<_> = turns.collect();
        turns.sort_by_key(|(turn, _)| *turn);
        turns.into_iter().map(|(_, candidate)| candidate).collect()
    }

    /// The questions on `pool`, the best first. The relations take turns, unless there is `only` one.
    fn doubtful<'a>(&self, pool: &'a [Candidate], only: Option<u16>) -> Vec<Question<'a>> {
        let mut turns = Vec::new();
        let by_relation = self.questions(pool).into_iter().zip(0..);
        for (by_wording, _) in by_relation.filter(|(_, place)| only.is_none_or(|x| x == *place)) {
            let mut ranked: Vec<_> = by_wording.into_values().collect();
            ranked.sort_by(|one, other| other.worth().total_cmp(&one.worth()));
            turns.extend(ranked.into_iter().enumerate());
        }
        turns.sort_by(|one, other| {
            one.0.cmp(&other.0).then_with(|| other.1.worth().total_cmp(&one.1.worth()))
        });
        turns.into_iter().map(|(_, question)| question).collect()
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

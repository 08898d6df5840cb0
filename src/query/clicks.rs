//! Questions about searchers' queries and their words, and the training that they rest on.
//!
//! Invariant: scores come from the saved embeddings and evidence from the snapshot's clicks, which
//! may be newer. A query that the embeddings know nothing of gets no score.

use rayon::prelude::*;
use relflow_clicks::{Embeddings, TrainingOptions, normalised, words};
use relflow_core::id::TextId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reader::Reader;
use crate::error::{Invalid, Missing, Result};
use crate::records::Pair;
use crate::store::EmbeddingsFile;

/// The most documents that are shown as evidence.
const SHOWN: usize = 3;

/// A logged query that means about the same as another.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SimilarQuery {
    /// The logged query.
    pub query: String,
    /// How alike the two are.
    pub score: f64,
    /// The chance that the walk from the other ends here, if this is one of its positives.
    pub probability: Option<f64>,
    /// Documents that both lead to; or else, some that this one does.
    pub documents: Vec<String>,
}

/// A word near another.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct NearWord {
    /// The word.
    pub word: String,
    /// How alike the two are.
    pub score: f64,
    /// From 1, when nothing is known of this word, towards 0.
    pub variance: f64,
    /// The same for the word that was asked about.
    pub own_variance: f64,
}

/// The score of two queries; none without evidence.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Scored {
    /// One query.
    pub left: String,
    /// The other.
    pub right: String,
    /// How alike they are.
    pub score: Option<f64>,
}

/// What a training run did.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Trained {
    /// How many queries it read.
    pub queries: usize,
    /// How many words have a vector.
    pub words: usize,
    /// The length of a vector.
    pub dimensions: usize,
    /// How many triples it learned from.
    pub triples: u64,
}

impl Reader {
    /// The store's word embeddings.
    pub(crate) fn embeddings(&self) -> Result<Embeddings> {
        self.require_clicks()?;
        EmbeddingsFile::of(&self.folder()).open()
    }

    /// Fails if the store has no clicks.
    pub(crate) fn require_clicks(&self) -> Result<()> {
        match self.snapshot.position.clicks {
            0 => Err(Missing::NoClicks.into()),
            _ => Ok(()),
        }
    }

    /// Learns embeddings anew from all clicks, and saves them.
    pub(crate) fn train(
        &self,
        options: TrainingOptions,
        progress: impl FnMut(usize, usize),
    ) -> Result<Trained> {
        check_training(options)?;
        self.require_clicks()?;
        let learned = Embeddings::train(&self.snapshot.view.clicks, options, progress);
        let queries = learned.vocabulary.queries;
        let words = learned.vocabulary.words.len();
        let triples = learned.triples;
        if triples == 0 {
            return Err(Missing::NoTriples.into());
        }
        let embeddings = Embeddings { through: self.snapshot.position.clicks, ..learned };
        EmbeddingsFile::of(&self.folder()).save(&embeddings)?;
        Ok(Trained { queries, words, dimensions: options.dimensions.into(), triples })
    }

    /// The names of the first few of `documents`.
    pub(super) fn clicked_documents(
        &self,
        documents: impl IntoIterator<Item = TextId>,
    ) -> Vec<String> {
        let texts = &self.snapshot.view.clicks.texts;
        documents.into_iter().take(SHOWN).map(|id| texts.get(id).into()).collect()
    }

    /// The `top` logged queries that score highest with `query`, which need not be logged; or those
    /// whose embeddings have the greatest cosine with its own.
    pub(crate) fn rank_queries(
        &self,
        query: &str,
        top: usize,
        is_cosine: bool,
    ) -> Result<Vec<SimilarQuery>> {
        let model = self.embeddings()?;
        let graph = &self.snapshot.view.clicks;
        let query = normalised(query);
        let asked = TextId::of(&query);
        let mut others = Vec::new();
        graph.for_each_query(|other, _| {
            if other != asked {
                others.push(other);
            }
        });

        let bag = model.vocabulary.bag(&query);
        let score = model.scorer(&bag);
        // Never zero, since it is divided by.
        let length = |bag: &_| model.scorer(bag)(bag).unwrap_or(0.0).max(1e-12).sqrt();
        let own_length = length(&bag);
        let scored = |&other| {
            let theirs = model.vocabulary.bag(graph.texts.get(other));
            let lengths = if is_cosine { own_length * length(&theirs) } else { 1.0 };
            Some((score(&theirs)? / lengths, other))
        };
        let mut ranked: Vec<_> = others.par_iter().filter_map(scored).collect();
        if ranked.is_empty() {
            return Err(Missing::NoSharedWord(query).into());
        }
        ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));

        let steps = graph.walk.row(asked);
        let describe = |(score, other)| {
            let mut documents = graph.shared(asked, other);
            if documents.is_empty() {
                // What a query shares with itself is all that it leads to.
                documents = graph.shared(other, other);
            }
            let step = steps.iter().find(|(step, _)| step.query == other);
            SimilarQuery {
                query: graph.texts.get(other).into(),
                score,
                probability: step.map(|(step, _)| step.probability()),
                documents: self.clicked_documents(documents),
            }
        };
        Ok(ranked.into_iter().take(top).map(describe).collect())
    }

    /// The `top` words nearest to `word`, by the inner product of their means or by its cosine.
    pub(crate) fn rank_words(
        &self,
        word: &str,
        top: usize,
        is_cosine: bool,
    ) -> Result<Vec<NearWord>> {
        let model = self.embeddings()?;
        let known = match &words(&normalised(word))[..] {
            [only] => model.vocabulary.place(only),
            _ => return Err(Invalid::NotOneWord(word.into()).into()),
        };
        let asked = known.ok_or_else(|| Missing::UnknownWord(word.into()))?;
        let others = (0..model.vocabulary.words.len()).filter(|&other| other != asked);
        let mut ranked: Vec<_> =
            others.map(|other| (model.likeness(asked, other, is_cosine), other)).collect();
        ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        let describe = |(score, other): (f64, usize)| NearWord {
            word: model.vocabulary.words[other].0.clone(),
            score,
            variance: model.variance(other),
            own_variance: model.variance(asked),
        };
        Ok(ranked.into_iter().take(top).map(describe).collect())
    }

    /// The score of each two queries.
    pub(crate) fn score_pairs(&self, pairs: &[Pair]) -> Result<Vec<Scored>> {
        let model = self.embeddings()?;
        let score = |(left, right): &Pair| {
            let [one, other] = [left, right].map(|query| model.vocabulary.bag(&normalised(query)));
            Scored { left: left.clone(), right: right.clone(), score: model.scorer(&one)(&other) }
        };
        Ok(pairs.iter().map(score).collect())
    }
}

/// Fails on options that a command line would have refused.
pub fn check_training(options: TrainingOptions) -> Result<()> {
    if (1..=512).contains(&options.dimensions) && options.passes >= 1 {
        return Ok(());
    }
    let cause = "`dimensions` must be 1 to 512, and `passes` 1 to 255";
    Err(Invalid::BadValue(cause.into()).into())
}

//! Questions about queries and their words.

use serde::{Deserialize, Serialize};

use super::{Pair, Reader};
use crate::clicks::{Embeddings, Recipe, normalised, words};
use crate::id::TextId;
use crate::{Error, Result, parallel};

/// The most documents that are shown as evidence.
const SHOWN: usize = 3;

/// A logged query that means about the same as another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SimilarQuery {
    pub query: String,
    pub score: f64,
    /// The chance that the walk from the other ends here, if this is one of its positives.
    pub probability: Option<f64>,
    /// Documents that both lead to; or else, some that this one does.
    pub documents: Vec<String>,
}

/// A word near another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NearWord {
    pub word: String,
    pub score: f64,
    /// From 1, when nothing is known of this word, towards 0.
    pub variance: f64,
    /// The same for the word that was asked about.
    pub own_variance: f64,
}

/// The score of two queries; none without evidence.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scored {
    pub left: String,
    pub right: String,
    pub score: Option<f64>,
}

/// What a training run did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trained {
    pub queries: usize,
    pub words: usize,
    pub dimensions: usize,
    pub triples: u64,
}

impl Reader {
    pub(crate) fn folder(&self) -> std::path::PathBuf {
        self.log().folder().into()
    }

    pub(crate) fn embeddings(&self) -> Result<Embeddings> {
        self.require_clicks().and_then(|()| Embeddings::open(&self.folder()))
    }

    pub(crate) fn require_clicks(&self) -> Result<()> {
        match self.snapshot.position.clicks {
            0 => Err(Error::NotFound(
                "the store has no clicks; add some with `relflow clicks ingest FILE`".into(),
            )),
            _ => Ok(()),
        }
    }

    /// Learns embeddings anew from all clicks, and saves them.
    pub(crate) fn train(
        &self,
        recipe: Recipe,
        progress: impl FnMut(usize, usize),
    ) -> Result<Trained> {
        self.require_clicks()?;
        let learned = Embeddings::train(&self.snapshot.view.clicks, recipe, progress);
        let queries = learned.vocabulary.queries;
        let words = learned.vocabulary.words.len();
        let triples = learned.triples;
        if triples == 0 {
            return Err(Error::NotFound(
                "there is nothing to learn: it takes two queries that lead to one document, and a third that does not".into(),
            ));
        }
        Embeddings { through: self.snapshot.position.clicks, ..learned }.save(&self.folder())?;
        Ok(Trained { queries, words, dimensions: recipe.dimensions.into(), triples })
    }

    pub(super) fn documents(&self, documents: impl IntoIterator<Item = TextId>) -> Vec<String> {
        documents
            .into_iter()
            .take(SHOWN)
            .map(|id| self.snapshot.view.clicks.texts.get(id).into())
            .collect()
    }

    /// The `top` logged queries that score highest with `query`, which need not be logged; or those
    /// whose embeddings have the greatest cosine with its own.
    pub(crate) fn similar_queries(
        &self,
        query: &str,
        top: usize,
        is_cosine: bool,
    ) -> Result<Vec<SimilarQuery>> {
        let model = self.embeddings()?;
        let graph = &self.snapshot.view.clicks;
        let query = normalised(query);
        let (own, bag, mut others) = (TextId::of(&query), model.vocabulary.bag(&query), Vec::new());
        graph.for_each_query(|other, _| others.extend((other != own).then_some(other)));
        let score = model.scorer(&bag);
        let chunks = others.chunks(4096).collect::<Vec<_>>();
        let mut ranked = Vec::new();
        let length = |bag: &_| model.scorer(bag)(bag).unwrap_or(0.0).max(1e-12).sqrt();
        let own_length = length(&bag);
        let rank = |chunk: usize| {
            let scored = |&other| {
                let theirs = model.vocabulary.bag(graph.texts.get(other));
                let lengths = if is_cosine { own_length * length(&theirs) } else { 1.0 };
                Some((score(&theirs)? / lengths, other))
            };
            chunks[chunk].iter().filter_map(scored).collect::<Vec<_>>()
        };
        parallel::in_order(chunks.len(), 50 * others.len(), rank, |more| ranked.extend(more));
        if ranked.is_empty() {
            return Err(Error::NotFound(format!(
                "no evidence: no other query has a word of {query:?}"
            )));
        }
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        let steps = graph.walk.row(own);
        let describe = |(score, other)| {
            let shared = Some(graph.shared(own, other)).filter(|shared| !shared.is_empty());
            SimilarQuery {
                query: graph.texts.get(other).into(),
                score,
                probability: steps
                    .iter()
                    .find(|step| step.0.query == other)
                    .map(|step| step.0.probability()),
                documents: self.documents(shared.unwrap_or_else(|| graph.shared(other, other))),
            }
        };
        Ok(ranked.into_iter().take(top).map(describe).collect())
    }

    /// The `top` words nearest to `word`, by the inner product of their means or by its cosine.
    pub(crate) fn near_words(
        &self,
        word: &str,
        top: usize,
        is_cosine: bool,
    ) -> Result<Vec<NearWord>> {
        let model = self.embeddings()?;
        let own = match &words(&normalised(word))[..] {
            [only] => model.vocabulary.place(only),
            _ => {
                return Err(Error::Invalid(format!(
                    "{word:?} is not one word; `clicks similar` takes a query"
                )));
            }
        };
        let own = own.ok_or_else(|| {
            Error::NotFound(format!("no evidence: {word:?} is not in the vocabulary"))
        })?;
        let others = (0..model.vocabulary.words.len()).filter(|&other| other != own);
        let mut ranked: Vec<_> =
            others.map(|other| (model.likeness(own, other, is_cosine), other)).collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        let describe = |(score, other): (f64, usize)| NearWord {
            word: model.vocabulary.words[other].0.clone(),
            score,
            variance: model.variance(other),
            own_variance: model.variance(own),
        };
        Ok(ranked.into_iter().take(top).map(describe).collect())
    }

    /// The score of each two queries.
    pub(crate) fn score_queries(&self, pairs: &[Pair]) -> Result<Vec<Scored>> {
        let model = self.embeddings()?;
        let score = |(left, right): &Pair| {
            let [one, other] = [left, right].map(|query| model.vocabulary.bag(&normalised(query)));
            Scored { left: left.clone(), right: right.clone(), score: model.scorer(&one)(&other) }
        };
        Ok(pairs.iter().map(score).collect())
    }
}

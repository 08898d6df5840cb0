//! Preference accuracy on queries that training has not seen.
//!
//! A triple is a query, a positive that led to the same documents, and a negative that did not. The
//! same seed holds out the same queries and draws the same negatives.

use std::cmp::Ordering;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use relflow_clicks::{Embeddings, Pool, TrainingOptions};
use relflow_core::id::{TextId, chain};
use schemars::JsonSchema;
use serde::Serialize;

use super::scores::mean;
use crate::error::{Missing, Result};
use crate::query::Reader;

/// One query in this many is held out.
const HELD_OUT: u64 = 5;

/// How often a positive scored above its negative, on one kind of triple. A tie counts as half.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ClickScore {
    /// `paper`, with negatives that share at most a word; or `hard`, where neither side shares one.
    pub slice: &'static str,
    pub triples: usize,
    pub accuracy: Option<f64>,
    /// The same for the TF-IDF cosine alone.
    pub tfidf: Option<f64>,
}

impl Reader {
    /// Trains without a fifth of the queries, which then have no part in the walk, the vocabulary
    /// or the idf, and tests on their triples in the whole graph. The store's embeddings stay.
    pub(crate) fn eval_clicks(&self, options: TrainingOptions) -> Result<Vec<ClickScore>> {
        self.require_clicks()?;
        let graph = &self.snapshot.view.clicks;
        let is_held_out = |query: TextId| chain(options.seed, query.0).is_multiple_of(HELD_OUT);
        let training = graph.among(|query| !is_held_out(query));
        let model = Embeddings::train(&training, options, |_, _| ());

        let pool = Pool::new(graph, &model.vocabulary);
        let held_out = (0..pool.queries.len()).filter(|&query| is_held_out(pool.queries[query]));
        let test = Test { model: &model, pool: &pool, queries: held_out.collect() };
        let mut random = ChaCha8Rng::seed_from_u64(options.seed);
        let paper = test.score("paper", 1, &mut random);
        if paper.triples == 0 {
            return Err(Missing::TooFewLinkedQueries.into());
        }
        let hard = test.score("hard", 0, &mut random);
        Ok(vec![paper, hard])
    }
}

/// A model, and the queries that it has not seen.
struct Test<'a> {
    model: &'a Embeddings,
    pool: &'a Pool<'a>,
    /// Places in the pool.
    queries: Vec<usize>,
}

impl Test<'_> {
    /// Scores the triples whose negative has at most `shared_words` in common with the query.
    fn score(
        &self,
        slice: &'static str,
        shared_words: usize,
        random: &mut ChaCha8Rng,
    ) -> ClickScore {
        let mut model_wins = Vec::new();
        let mut tfidf_wins = Vec::new();
        for &query in &self.queries {
            let words = self.pool.bag(query);
            let scorer = self.model.scorer(words);
            for positive in self.pool.positives(query) {
                let positive = self.pool.bag(positive);
                // Where the negative may share no word, one in the positive would give it away.
                if shared_words == 0 && words.shared(positive).count() > 0 {
                    continue;
                }
                let Some(negative) = self.pool.negative(query, shared_words, random) else {
                    continue;
                };
                let negative = self.pool.bag(negative);
                let similarity = |other| scorer(other).unwrap_or(0.0);
                model_wins.push(win(similarity(positive), similarity(negative)));
                tfidf_wins.push(win(words.cosine(positive), words.cosine(negative)));
            }
        }
        let triples = model_wins.len();
        ClickScore { slice, triples, accuracy: mean(model_wins), tfidf: mean(tfidf_wins) }
    }
}

/// What it is worth that a triple's positive and negative got these scores.
fn win(positive: f64, negative: f64) -> f64 {
    match positive.partial_cmp(&negative) {
        Some(Ordering::Greater) => 1.0,
        Some(Ordering::Less) => 0.0,
        Some(Ordering::Equal) | None => 0.5,
    }
}

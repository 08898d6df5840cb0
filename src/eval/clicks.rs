//! Preference accuracy on queries that training has not seen.

use rand::SeedableRng;
use relflow_clicks::{Embeddings, Pool, TrainingOptions};
use relflow_core::id::{TextId, chain};
use schemars::JsonSchema;
use serde::Serialize;

use super::scores::mean;
use crate::error::{Error, Missing, Result};
use crate::query::Reader;

/// One query in so many is held out.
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
    pub fn eval_clicks(&self, options: TrainingOptions) -> Result<Vec<ClickScore>> {
        self.require_clicks()?;
        let graph = &self.snapshot.view.clicks;
        let is_held = |query: TextId| chain(options.seed, query.0).is_multiple_of(HELD_OUT);
        let model = Embeddings::train(&graph.among(|query| !is_held(query)), options, |_, _| ());
        let pool = Pool::new(graph, &model.vocabulary);
        let mut random = SeedableRng::seed_from_u64(options.seed);
        let win = |better: f64, worse: f64| {
            f64::from(better.partial_cmp(&worse).map_or(0, |order| order as i8) + 1) / 2.0
        };
        let scores = [("paper", 1), ("hard", 0)].map(|(slice, shared)| {
            let mut wins = Vec::new();
            for query in (0..pool.queries.len()).filter(|&query| is_held(pool.queries[query])) {
                let (own, score) = (pool.bag(query), model.scorer(pool.bag(query)));
                let positives =
                    pool.positives(query).into_iter().map(|positive| pool.bag(positive));
                for better in
                    positives.filter(|better| shared > 0 || own.shared(better).count() == 0)
                {
                    let Some(worse) =
                        pool.negative(query, shared, &mut random).map(|at| pool.bag(at))
                    else {
                        continue;
                    };
                    let [high, low] = [better, worse].map(|other| score(other).unwrap_or(0.0));
                    wins.push([win(high, low), win(own.cosine(better), own.cosine(worse))]);
                }
            }
            let [accuracy, tfidf] = [0, 1].map(|method| mean(wins.iter().map(|win| win[method])));
            ClickScore { slice, triples: wins.len(), accuracy, tfidf }
        });
        match scores[0].triples {
            0 => Err(Error::NotFound(Missing::TooFewLinkedQueries)),
            _ => Ok(scores.into()),
        }
    }
}

//! Word embeddings that are learned from a click graph.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use relflow_core::id::{TextId, chain, hash};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gaussian::{Beliefs, Gaussian};
use crate::graph::Graph;
use crate::pool::Pool;
use crate::words::{Bag, Vocabulary};

/// Means start at random with this deviation, since all zeros would never move.
const START: f64 = 0.3;

/// How to train.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TrainingOptions {
    /// The length of a word's vector
    #[schemars(title = "D", range(min = 1, max = 512))]
    pub dimensions: u16,
    /// Passes over the triples; more rank better, but leave the variances too small
    #[schemars(title = "N", range(min = 1, max = 255))]
    pub passes: u8,
    /// The same seed and clicks give the same embeddings
    #[schemars(title = "SEED")]
    pub seed: u64,
}

impl Default for TrainingOptions {
    fn default() -> Self {
        Self { dimensions: 64, passes: 1, seed: 0 }
    }
}

/// What has been learned. Its serialised form is kept in stores, so it changes only with
/// the file's version.
#[derive(Serialize, Deserialize)]
pub struct Embeddings {
    /// How it was trained.
    pub options: TrainingOptions,
    /// The words that have vectors.
    pub vocabulary: Vocabulary,
    /// The mean and variance of every coordinate.
    pub beliefs: Beliefs,
    /// How many triples it has learned from.
    pub triples: u64,
    /// The last row of the store's clicks that it knows.
    pub through: i64,
}

impl Embeddings {
    /// Learns from all of `graph`. `progress` is told how many triples are done, of how many.
    pub fn train(
        graph: &Graph,
        options: TrainingOptions,
        progress: impl FnMut(usize, usize),
    ) -> Self {
        let mut queries = Vec::new();
        graph.for_each_query(|query, _| queries.push(query));
        let vocabulary = Vocabulary::of(queries.iter().map(|&query| graph.texts.get(query)));
        let dimensions = options.dimensions.into();
        let weight = Gaussian { mean: 0.0, variance: 0.1 };
        let beliefs = Beliefs { dimensions, words: Vec::new(), weight, noise: 1.0 };
        let mut this = Self { options, vocabulary, beliefs, triples: 0, through: 0 };
        this.learn(graph, &queries, progress);
        this
    }

    /// Goes on learning from `queries`, whose clicks have changed.
    pub fn update(&mut self, graph: &Graph, queries: &[TextId]) {
        self.vocabulary.extend(queries.iter().map(|&query| graph.texts.get(query)));
        self.learn(graph, queries, |_, _| ());
    }

    fn learn(&mut self, graph: &Graph, queries: &[TextId], mut progress: impl FnMut(usize, usize)) {
        let Self { options, vocabulary, beliefs, triples, .. } = self;
        for (word, _) in &vocabulary.words[beliefs.words.len() / beliefs.dimensions..] {
            let mut random = ChaCha8Rng::seed_from_u64(chain(options.seed, hash(word.as_bytes())));
            let start = |_| Gaussian { mean: START * normal(&mut random), variance: 1.0 };
            beliefs.words.extend((0..beliefs.dimensions).map(start));
        }
        let (pool, mut pairs) = (Pool::new(graph, vocabulary), Vec::new());
        for query in queries.iter().filter_map(|&query| pool.queries.find(query)) {
            pairs.extend(pool.positives(query).into_iter().map(|positive| (query, positive)));
        }
        let mut random = ChaCha8Rng::seed_from_u64(chain(options.seed, *triples));
        let passes = usize::from(options.passes);
        for pass in 0..passes {
            pairs.shuffle(&mut random);
            for (done, &(query, positive)) in pairs.iter().enumerate() {
                if done % 4096 == 0 {
                    progress(pass * pairs.len() + done, passes * pairs.len());
                }
                let Some(negative) = pool.negative(query, 1, &mut random) else { continue };
                let [query, better, worse] = [query, positive, negative].map(|own| pool.bag(own));
                let feature = query.cosine(better) - query.cosine(worse);
                if feature != 0.0 || !(query.known.is_empty() || better.known == worse.known) {
                    beliefs.prefer(&query.known, &better.known, &worse.known, feature);
                    *triples += 1;
                }
            }
        }
    }

    /// Scores other queries against `query`. There is no score where the two share no word and
    /// one has no known word.
    pub fn scorer<'a>(&'a self, query: &'a Bag) -> impl Fn(&Bag) -> Option<f64> + 'a {
        let sum = self.beliefs.sum(query.known.iter().copied());
        move |other| {
            let inner = other.known.iter().map(|&(word, x)| x * dot(&sum, self.beliefs.word(word)));
            let is_grounded = !(query.known.is_empty() || other.known.is_empty())
                || query.shared(other).next().is_some();
            is_grounded.then(|| inner.sum::<f64>() + self.beliefs.weight.mean * query.cosine(other))
        }
    }

    /// The inner product of two words' means, or their cosine.
    pub fn likeness(&self, one: usize, other: usize, is_cosine: bool) -> f64 {
        let (one, other) = (self.beliefs.word(one), self.beliefs.word(other));
        dot(one, other) / if is_cosine { (dot(one, one) * dot(other, other)).sqrt() } else { 1.0 }
    }

    /// A word's mean variance: 1 before any learning, and less the more is known of it.
    pub fn variance(&self, word: usize) -> f64 {
        let sum: f64 = self.beliefs.word(word).iter().map(|own| own.variance).sum();
        sum / self.beliefs.dimensions as f64
    }

    /// The means in word2vec's text format, line by line.
    pub fn word2vec(&self) -> impl Iterator<Item = String> {
        let lines = self.vocabulary.words.iter().enumerate().map(|(at, (word, _))| {
            let means = self.beliefs.word(at).iter().map(|own| format!(" {:.6}", own.mean));
            word.clone() + &means.collect::<String>()
        });
        [format!("{} {}", self.vocabulary.words.len(), self.beliefs.dimensions)]
            .into_iter()
            .chain(lines)
    }
}

fn dot(one: &[Gaussian], other: &[Gaussian]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one.mean * other.mean).sum()
}

/// A standard normal, by Box and Muller's method.
fn normal(random: &mut ChaCha8Rng) -> f64 {
    let (radius, angle): (f64, f64) = (random.random(), random.random());
    (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * angle).cos()
}

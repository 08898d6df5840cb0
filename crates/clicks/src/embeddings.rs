//! Word embeddings that are learned from a click graph.
//!
//! Invariant: every word of the vocabulary has a vector, and the same seed and clicks give the
//! same vectors.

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
const START_DEVIATION: f64 = 0.3;

/// Progress is reported after every this many triples.
const PROGRESS_STEP: usize = 4096;

/// A negative may share this many words with its query.
const MOST_SHARED_WORDS: usize = 1;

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

    /// Gives a random vector to each word that has none.
    fn start_new_words(&mut self) {
        let dimensions = self.beliefs.dimensions;
        let started = self.beliefs.words.len() / dimensions;
        for (word, _) in &self.vocabulary.words[started..] {
            // Seeded by the word, its start does not depend on when it joined the vocabulary.
            let seed = chain(self.options.seed, hash(word.as_bytes()));
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            let start = |_| Gaussian { mean: START_DEVIATION * normal(&mut random), variance: 1.0 };
            self.beliefs.words.extend((0..dimensions).map(start));
        }
        debug_assert_eq!(self.beliefs.words.len(), self.vocabulary.words.len() * dimensions);
    }

    /// Learns from one triple for each positive of each of `queries`, in every pass.
    fn learn(&mut self, graph: &Graph, queries: &[TextId], mut progress: impl FnMut(usize, usize)) {
        self.start_new_words();
        let pool = Pool::new(graph, &self.vocabulary);
        let mut pairs = Vec::new();
        for query in queries.iter().filter_map(|&query| pool.queries.find(query)) {
            pairs.extend(pool.positives(query).into_iter().map(|positive| (query, positive)));
        }
        // With the count of triples in the seed, an update does not repeat earlier draws.
        let mut random = ChaCha8Rng::seed_from_u64(chain(self.options.seed, self.triples));
        let passes = usize::from(self.options.passes);
        for pass in 0..passes {
            pairs.shuffle(&mut random);
            for (done, &(query, positive)) in pairs.iter().enumerate() {
                if done % PROGRESS_STEP == 0 {
                    progress(pass * pairs.len() + done, passes * pairs.len());
                }
                let Some(negative) = pool.negative(query, MOST_SHARED_WORDS, &mut random) else {
                    continue;
                };
                let query = pool.bag(query);
                let better = pool.bag(positive);
                let worse = pool.bag(negative);
                let feature = query.cosine(better) - query.cosine(worse);
                // If neither the words nor the cosine tell the two apart, nothing is learned.
                let words_tell = !query.known.is_empty() && better.known != worse.known;
                if words_tell || feature != 0.0 {
                    self.beliefs.prefer(&query.known, &better.known, &worse.known, feature);
                    self.triples += 1;
                }
            }
        }
    }

    /// Scores other queries against `query`. There is no score where the two share no word and
    /// one has no known word.
    pub fn scorer<'a>(&'a self, query: &'a Bag) -> impl Fn(&Bag) -> Option<f64> + 'a {
        // The query's own vector is summed once, for all that it is scored against.
        let vector = self.beliefs.sum(query.known.iter().copied());
        move |other| {
            let both_have_vectors = !query.known.is_empty() && !other.known.is_empty();
            if !both_have_vectors && query.shared(other).next().is_none() {
                return None;
            }
            let product = |&(word, x): &(usize, f64)| x * dot(&vector, self.beliefs.word(word));
            let inner: f64 = other.known.iter().map(product).sum();
            Some(inner + self.beliefs.weight.mean * query.cosine(other))
        }
    }

    /// The inner product of two words' means, or their cosine.
    pub fn likeness(&self, one: usize, other: usize, is_cosine: bool) -> f64 {
        let one = self.beliefs.word(one);
        let other = self.beliefs.word(other);
        let inner = dot(one, other);
        if is_cosine { inner / (dot(one, one) * dot(other, other)).sqrt() } else { inner }
    }

    /// A word's mean variance: 1 before any learning, and less the more is known of it.
    pub fn variance(&self, word: usize) -> f64 {
        let sum: f64 = self.beliefs.word(word).iter().map(|belief| belief.variance).sum();
        sum / self.beliefs.dimensions as f64
    }

    /// The means in word2vec's text format, line by line.
    pub fn word2vec(&self) -> impl Iterator<Item = String> {
        let lines = self.vocabulary.words.iter().enumerate().map(|(at, (word, _))| {
            let means = self.beliefs.word(at).iter().map(|belief| format!(" {:.6}", belief.mean));
            word.clone() + &means.collect::<String>()
        });
        let header = format!("{} {}", self.vocabulary.words.len(), self.beliefs.dimensions);
        std::iter::once(header).chain(lines)
    }
}

/// The inner product of the means.
fn dot(one: &[Gaussian], other: &[Gaussian]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one.mean * other.mean).sum()
}

/// A standard normal, by Box and Muller's method.
fn normal(random: &mut ChaCha8Rng) -> f64 {
    // A draw can be 0 but never 1, so this logarithm is finite.
    let radius = (-2.0 * (1.0 - random.random::<f64>()).ln()).sqrt();
    let angle = std::f64::consts::TAU * random.random::<f64>();
    radius * angle.cos()
}

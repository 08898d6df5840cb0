//! Queries as TF-IDF vectors over the commonest words.
//!
//! Invariant: a word keeps its place and its idf once it is in the vocabulary, so what has been
//! learned about it stays valid as words are added.

use std::cmp::Reverse;
use std::sync::OnceLock;

use relflow_core::id::hash;
use relflow_text::Tokens;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// The most words that get an embedding.
const MOST_WORDS: usize = 30_000;

/// The words and numbers of `query`, in lower case. `c#` and `c++` keep their marks.
pub fn words(query: &str) -> Vec<String> {
    let tokens = Tokens::of(query);
    let mut words = Vec::<String>::new();
    let mut is_in_word = false;
    for at in 0..tokens.len() {
        let token = tokens.text(at);
        let is_suffix = is_in_word && matches!(token, "#" | "+") && tokens.is_attached(at);
        if is_suffix && let Some(word) = words.last_mut() {
            word.push_str(token);
            continue;
        }
        is_in_word = token.starts_with(char::is_alphanumeric);
        if is_in_word {
            words.push(token.into());
        }
    }
    words
}

/// How much some queries use one word.
#[derive(Default)]
struct Usage {
    occurrences: usize,
    queries: usize,
}

/// A query's words with their weights.
#[derive(Clone, Debug, Default)]
pub struct Bag {
    /// The words of the vocabulary, by their place in it.
    pub known: Vec<(usize, f64)>,
    /// All words by their hash, ascending, as a vector of length one.
    all: Vec<(u64, f64)>,
}

impl Bag {
    /// The product of the weights of each word that both have.
    pub fn shared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = f64> + 'a {
        self.all.iter().filter_map(|(word, weight)| {
            let place = other.all.binary_search_by_key(word, |&(theirs, _)| theirs).ok()?;
            let (_, their_weight) = other.all[place];
            Some(weight * their_weight)
        })
    }

    /// The TF-IDF cosine, in which words outside the vocabulary count too.
    pub fn cosine(&self, other: &Self) -> f64 {
        // `sum` would give -0.0 where no word is shared.
        self.shared(other).fold(0.0, |sum, product| sum + product)
    }
}

/// The words that have embeddings: the commonest first, and later additions after them.
#[derive(Serialize, Deserialize)]
pub struct Vocabulary {
    /// Each with its idf.
    pub words: Vec<(String, f64)>,
    /// How many queries it was made from.
    pub queries: usize,
    /// The root of the mean squared length of those queries, which all are divided by.
    length: f64,
    #[serde(skip)]
    places: OnceLock<FxHashMap<String, usize>>,
}

impl Vocabulary {
    /// The vocabulary of `queries`.
    pub fn of<'a>(queries: impl ExactSizeIterator<Item = &'a str> + Clone) -> Self {
        let mut this = Self {
            words: Vec::new(),
            queries: queries.len(),
            length: 1.0,
            places: OnceLock::new(),
        };
        this.extend(queries.clone());
        // While `length` is one, bags come out unscaled.
        let weights = queries.flat_map(|query| this.bag(query).known);
        let squares: f64 = weights.map(|(_, weight)| weight * weight).sum();
        if squares > 0.0 {
            this.length = (squares / this.queries as f64).sqrt();
        }
        this
    }

    /// Adds the new words of `queries`, while there is room.
    pub fn extend<'a>(&mut self, queries: impl Iterator<Item = &'a str>) {
        let mut usages = FxHashMap::<String, Usage>::default();
        for mut words in queries.map(words) {
            words.sort_unstable();
            for same in words.chunk_by(|one, other| one == other) {
                if self.place(&same[0]).is_none() {
                    let usage = usages.entry(same[0].clone()).or_default();
                    usage.occurrences += same.len();
                    usage.queries += 1;
                }
            }
        }
        let by_use =
            |(word, usage): (String, Usage)| (Reverse(usage.occurrences), word, usage.queries);
        let mut new: Vec<_> = usages.into_iter().map(by_use).collect();
        new.sort_unstable();
        new.truncate(MOST_WORDS - self.words.len());
        for (_, word, queries) in new {
            let idf = self.idf(queries);
            self.words.push((word, idf));
        }
        // The index lacks the new words, and is built again on its next use.
        self.places.take();
    }

    /// The idf of a word, given how many `queries` have it.
    fn idf(&self, queries: usize) -> f64 {
        // A later word can be in more queries than the vocabulary was made from.
        ((1.0 + self.queries as f64) / (1.0 + queries as f64)).ln().max(0.0)
    }

    /// The place of `word`.
    pub fn place(&self, word: &str) -> Option<usize> {
        let index = || self.words.iter().map(|(word, _)| word.clone()).zip(0..).collect();
        self.places.get_or_init(index).get(word).copied()
    }

    /// The weights of `query`.
    pub fn bag(&self, query: &str) -> Bag {
        let mut words = words(query);
        words.sort_unstable();
        let mut bag = Bag::default();
        for same in words.chunk_by(|one, other| one == other) {
            let word = &same[0];
            let occurrences = same.len() as f64;
            let weight = match self.place(word) {
                Some(place) => {
                    let (_, idf) = self.words[place];
                    let weight = occurrences * idf;
                    bag.known.push((place, weight / words.len() as f64 / self.length));
                    weight
                }
                // An unknown word is taken to be as rare as can be.
                None => occurrences * self.idf(0),
            };
            bag.all.push((hash(word.as_bytes()), weight));
        }
        let squares: f64 = bag.all.iter().map(|(_, weight)| weight * weight).sum();
        let length = squares.sqrt().max(1e-12);
        for (_, weight) in &mut bag.all {
            *weight /= length;
        }
        bag.all.sort_unstable_by_key(|&(word, _)| word);
        bag
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_squared_length_is_one_and_unknown_words_count_only_in_the_cosine() {
        let queries = ["learn C++ fast", "learn c#", "fast fast cars"];
        let vocabulary = Vocabulary::of(queries.into_iter());
        let squared_length =
            |query| vocabulary.bag(query).known.iter().map(|word| word.1.powi(2)).sum::<f64>();
        assert!((queries.map(squared_length).iter().sum::<f64>() - 3.0).abs() < 1e-12);
        assert_eq!(vocabulary.words[0], ("fast".into(), (4.0_f64 / 3.0).ln()));
        assert!(vocabulary.place("c++").is_some() && vocabulary.place("c").is_none());
        let zebra = vocabulary.bag("Zebra!");
        assert_eq!((zebra.known.len(), zebra.cosine(&vocabulary.bag("zebra"))), (0, 1.0));
    }
}

//! Queries as TF-IDF vectors over the commonest words.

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
    let (tokens, mut words, mut is_open) = (Tokens::of(query), Vec::<String>::new(), false);
    for at in 0..tokens.len() {
        match (tokens.text(at), words.last_mut()) {
            (mark @ ("#" | "+"), Some(word)) if is_open && tokens.is_attached(at) => *word += mark,
            (token, _) => {
                is_open = token.starts_with(char::is_alphanumeric);
                words.extend(is_open.then(|| token.into()));
            }
        }
    }
    words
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
            Some(weight * other.all[other.all.binary_search_by_key(word, |own| own.0).ok()?].1)
        })
    }

    /// The TF-IDF cosine, in which words outside the vocabulary count too.
    pub fn cosine(&self, other: &Self) -> f64 {
        self.shared(other).fold(0.0, |sum, product| sum + product)
    }
}

/// The words that have embeddings, the commonest first.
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
        let (words, places) = Default::default();
        let mut this = Self { words, queries: queries.len(), length: 1.0, places };
        this.extend(queries.clone());
        let mass: f64 = queries.flat_map(|query| this.bag(query).known).map(|w| w.1 * w.1).sum();
        Self { length: if mass > 0.0 { (mass / this.queries as f64).sqrt() } else { 1.0 }, ..this }
    }

    /// Adds the new words of `queries`, while there is room.
    pub fn extend<'a>(&mut self, queries: impl Iterator<Item = &'a str>) {
        let mut counts = FxHashMap::<String, [usize; 2]>::default();
        for mut words in queries.map(words) {
            words.sort_unstable();
            for same in words.chunk_by(|a, b| a == b).filter(|same| self.place(&same[0]).is_none())
            {
                let [uses, queries] = counts.entry(same[0].clone()).or_default();
                (*uses, *queries) = (*uses + same.len(), *queries + 1);
            }
        }
        let mut new: Vec<_> =
            counts.into_iter().map(|(word, [uses, n])| (Reverse(uses), word, n)).collect();
        new.sort_unstable();
        new.truncate(MOST_WORDS - self.words.len());
        let new: Vec<_> =
            new.into_iter().map(|(_, word, queries)| (word, self.idf(queries))).collect();
        self.words.extend(new);
        self.places.take();
    }

    fn idf(&self, queries: usize) -> f64 {
        ((1.0 + self.queries as f64) / (1.0 + queries as f64)).ln().max(0.0)
    }

    /// The place of `word`.
    pub fn place(&self, word: &str) -> Option<usize> {
        let index = || self.words.iter().map(|word| word.0.clone()).zip(0..).collect();
        self.places.get_or_init(index).get(word).copied()
    }

    /// The weights of `query`.
    pub fn bag(&self, query: &str) -> Bag {
        let (mut words, mut bag) = (words(query), Bag::default());
        words.sort_unstable();
        for same in words.chunk_by(|a, b| a == b) {
            let place = self.place(&same[0]);
            let weight =
                same.len() as f64 * place.map_or_else(|| self.idf(0), |at| self.words[at].1);
            bag.known.extend(place.map(|at| (at, weight / words.len() as f64 / self.length)));
            bag.all.push((hash(same[0].as_bytes()), weight));
        }
        let length = bag.all.iter().map(|word| word.1 * word.1).sum::<f64>().sqrt().max(1e-12);
        bag.all.iter_mut().for_each(|word| word.1 /= length);
        bag.all.sort_unstable_by_key(|word| word.0);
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
        let mass =
            |query| vocabulary.bag(query).known.iter().map(|word| word.1.powi(2)).sum::<f64>();
        assert!((queries.map(mass).iter().sum::<f64>() - 3.0).abs() < 1e-12);
        assert_eq!(vocabulary.words[0], ("fast".into(), (4.0_f64 / 3.0).ln()));
        assert!(vocabulary.place("c++").is_some() && vocabulary.place("c").is_none());
        let zebra = vocabulary.bag("Zebra!");
        assert_eq!((zebra.known.len(), zebra.cosine(&vocabulary.bag("zebra"))), (0, 1.0));
    }
}

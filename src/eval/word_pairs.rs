//! Finds the snippets of pairs of ordinary words, in any of their inflections.
//!
//! A pair keeps a bounded number of wordings, and which ones does not depend on the order in which
//! the documents are read.

use std::collections::BTreeMap;
use std::ops::Range;

use relflow_core::id::{NameId, PairId, chain};
use relflow_text::{Snippet, Tokens, inflections, name_id, sentences};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::records::Pair;

/// The most tokens between the two words.
const APART: usize = 10;

/// How many tokens are kept on each side of them.
const AROUND: usize = 5;

/// The most snippets of one pair. Those with the least hashes are kept.
const MOST_SNIPPETS: usize = 300;

/// The id under which a pair's snippets are found.
pub fn pair_id((a, b): &Pair) -> PairId {
    PairId::new(name_id(a), name_id(b))
}

/// A wanted word that some tokens can stand for.
#[derive(Clone, Copy, PartialEq)]
struct Word {
    id: NameId,
    /// Whether the tokens are the word itself, and not an inflection.
    is_exact: bool,
}

/// Tokens that are a form of some wanted words.
struct Hit {
    tokens: Range<usize>,
    words: Vec<Word>,
}

impl Hit {
    fn is_exactly(&self, id: NameId) -> bool {
        self.words.contains(&Word { id, is_exact: true })
    }
}

/// Collects the snippets of the wanted pairs from the texts that it reads.
#[derive(Default)]
pub struct PairFinder {
    /// The words of each form, by the hash of its tokens. Each beginning of a form is a key too,
    /// without words, so that a search knows when to go on.
    forms: FxHashMap<u64, Vec<Word>>,
    wanted: FxHashSet<PairId>,
    /// Each pair's snippets, by the hash of their wording.
    found: FxHashMap<PairId, BTreeMap<u64, Snippet>>,
}

impl PairFinder {
    /// Has `pair` looked for in the texts to come.
    pub fn want(&mut self, pair: &Pair) {
        self.wanted.insert(pair_id(pair));
        for word in [&pair.0, &pair.1] {
            let id = name_id(word);
            let exact = word.to_lowercase();
            for form in inflections(&exact).iter().chain([&exact]) {
                self.add_form(form, Word { id, is_exact: *form == exact });
            }
        }
    }

    fn add_form(&mut self, form: &str, word: Word) {
        let mut key = 0;
        for token in Tokens::of(form).iter() {
            key = chain(key, token.hash);
            self.forms.entry(key).or_default();
        }
        let words = self.forms.entry(key).or_default();
        if !words.contains(&word) {
            words.push(word);
        }
    }

    /// Collects the snippets in `text`.
    pub fn read(&mut self, text: &str) {
        let tokens = Tokens::of(text);
        for sentence in sentences(text, &tokens, std::iter::empty()) {
            let hits = self.hits(&tokens, &sentence);
            for (at, first) in hits.iter().enumerate() {
                let reach = first.tokens.end + APART;
                let near = hits[at + 1..].iter().take_while(|hit| hit.tokens.start <= reach);
                for second in near.filter(|hit| hit.tokens.start >= first.tokens.end) {
                    self.add_snippets(&tokens, &sentence, first, second);
                }
            }
        }
    }

    /// The forms in `sentence`, by where they start.
    fn hits(&self, tokens: &Tokens, sentence: &Range<usize>) -> Vec<Hit> {
        let mut hits = Vec::new();
        for start in sentence.clone() {
            let mut key = 0;
            for last in start..sentence.end {
                key = chain(key, tokens[last].hash);
                let Some(words) = self.forms.get(&key) else { break };
                hits.push(Hit { tokens: start..last + 1, words: words.clone() });
            }
        }
        hits
    }

    /// Keeps a snippet for each wanted pair that two hits stand for.
    fn add_snippets(
        &mut self,
        tokens: &Tokens,
        sentence: &Range<usize>,
        first: &Hit,
        second: &Hit,
    ) {
        let start = first.tokens.start.saturating_sub(AROUND).max(sentence.start);
        let end = (second.tokens.end + AROUND).min(sentence.end);
        for a in &first.words {
            for b in &second.words {
                // In the pair "dog : dogs", neither word may pass for a form of the other.
                if first.is_exactly(b.id) || second.is_exactly(a.id) {
                    continue;
                }
                let orders = [(PairId::new(a.id, b.id), false), (PairId::new(b.id, a.id), true)];
                for (pair, is_reversed) in orders {
                    if self.wanted.contains(&pair) {
                        let names = [
                            (first.tokens.clone(), is_reversed),
                            (second.tokens.clone(), !is_reversed),
                        ];
                        self.keep(pair, Snippet::new(tokens, start..end, &names));
                    }
                }
            }
        }
    }

    fn keep(&mut self, pair: PairId, snippet: Snippet) {
        let snippets = self.found.entry(pair).or_default();
        snippets.insert(snippet.wording(), snippet);
        if snippets.len() > MOST_SNIPPETS {
            snippets.pop_last();
        }
    }

    /// Each snippet that was kept, with its pair.
    pub fn snippets(&self) -> impl Iterator<Item = (PairId, &Snippet)> {
        let found = self.found.iter();
        found.flat_map(|(&pair, snippets)| snippets.values().map(move |snippet| (pair, snippet)))
    }
}

//! The words under which a document is filed, so that a new name finds it without a search.
//!
//! Invariant: a document that spells a name, in any way that folds to it, has all the name's words.

use std::sync::LazyLock;

use relflow_core::id::{WordId, hash};

use crate::folding::{core, words, words_at};
use crate::markup::{Plain, without_markup};
use crate::phrases::korean_stems;
use crate::token::{Tokens, composed, word_key};

/// Words that would file a large part of all documents, and so narrow no search.
const COMMON: [&str; 16] = [
    "a", "an", "and", "as", "at", "by", "for", "from", "in", "is", "of", "on", "s", "the", "to",
    "with",
];

fn is_telling(key: &u64) -> bool {
    static KEYS: LazyLock<[u64; COMMON.len()]> =
        LazyLock::new(|| COMMON.map(|word| hash(word.as_bytes())));
    !KEYS.contains(key)
}

/// The words of the name that `tokens` spell.
pub fn words_of_name(tokens: &Tokens) -> Vec<WordId> {
    let keys = words(tokens, core(tokens, 0..tokens.len())).map(|word| word.key);
    keys.filter(is_telling).map(WordId).collect()
}

/// Lists the words of documents. It holds only scratch memory.
#[derive(Default)]
pub struct WordLister {
    tokens: Tokens,
    words: Vec<WordId>,
}

impl WordLister {
    /// The distinct words of a document. If its pair is `given`, no other name in it counts.
    pub fn list(&mut self, body: &str, given: Option<&(String, String)>) -> &[WordId] {
        self.words.clear();
        match given {
            Some((a, b)) => {
                self.add(&without_markup(&composed(a)));
                self.add(&without_markup(&composed(b)));
            }
            None => self.add(&Plain::of(body).text),
        }
        self.words.sort_unstable();
        self.words.dedup();
        &self.words
    }

    fn add(&mut self, text: &str) {
        self.tokens.read(text);
        let may_be_korean = !self.tokens.are_ascii();
        for at in 0..self.tokens.len() {
            let word = if may_be_korean { self.tokens.text(at) } else { "" };
            let stems = korean_stems(word).map(|(stem, _)| word_key(stem));
            let keys = words_at(&self.tokens, at).chain(stems);
            self.words.extend(keys.filter(is_telling).map(WordId));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::folding::spelling_tokens;

    fn is_filed(text: &str, name: &str) -> bool {
        let wanted = words_of_name(&spelling_tokens(name));
        assert!(!wanted.is_empty(), "{name}");
        let mut lister = WordLister::default();
        let listed = lister.list(text, None);
        wanted.iter().all(|word| listed.contains(word))
    }

    #[test]
    fn a_text_has_the_words_of_a_name_in_any_spelling() {
        for (text, name) in [
            ("DAHL AND ÖRM WON", "The Dahl & Orm Company"),
            ("The US won.", "U.S."),
            ("At the U.S.A. base", "US"),
            ("Plan B. J.P. Dahl spoke.", "JP Dahl"),
            ("**Brim\u{ad}field** grew", "Brimfield Inc"),
            ("오름이 샀다", "오름"),
            ("谷歌收购了Vask。", "谷歌"),
        ] {
            assert!(is_filed(text, name), "{name} in {text}");
        }
        assert!(!is_filed("Vask used Dahl's bus.", "Dahl & Orm"));
    }
}

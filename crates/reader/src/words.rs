//! What the reader knows of English words: their stems, their part in a sentence, and which of
//! them mean much the same. The lists are in data/words.txt.
//!
//! A word that is not listed, in any language, is a content word in a group of its own.

use std::sync::LazyLock;

use relflow_core::id::{chain, hash};
use relflow_core::name_type::NameType;
use rustc_hash::{FxHashMap, FxHashSet};

/// The part that a token plays in a sentence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WordClass {
    /// A word with a meaning of its own.
    #[default]
    Content,
    /// An article, an auxiliary or an adverb, which changes no relation.
    Filler,
    /// A word such as "plans" or "denies", which tells the stance on what follows it.
    Stance,
    /// A preposition.
    Preposition,
    /// "And", "or" and their like.
    Conjunction,
    /// A word that opens a clause, such as "who" or "after".
    Clause,
    /// The ending "'s".
    Possessive,
    /// A comma.
    Comma,
    /// A hyphen.
    Hyphen,
    /// Any other punctuation mark.
    Mark,
    /// A number or a date.
    Number,
    /// A name other than the pair's.
    Name,
    /// One of the pair's two names.
    Argument,
    /// The place before or after the sentence.
    Edge,
}

/// A token, as the features see it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SkeletonWord {
    /// Equal for all forms of a word.
    pub stem: u64,
    /// Equal for words that mean much the same.
    pub group: u64,
    /// Its part in the sentence.
    pub kind: WordClass,
}

/// A different small number for each type, and for none.
pub fn type_code(name_type: Option<NameType>) -> u64 {
    name_type.map_or(0, |name_type| 1 + name_type as u64)
}

impl SkeletonWord {
    /// A comma at which an aside may end.
    pub const COMMA_BEFORE_VERB: Self = Self { stem: u64::MAX, ..Self::any(WordClass::Comma) };

    /// Stands for any name of a type, other than the pair's.
    pub fn name(name_type: Option<NameType>) -> Self {
        Self {
            stem: chain(WordClass::Name as u64, type_code(name_type)),
            ..Self::any(WordClass::Name)
        }
    }

    /// Stands for any token of its kind.
    pub const fn any(kind: WordClass) -> Self {
        Self { stem: kind as u64, group: kind as u64, kind }
    }

    /// Whether it has a meaning of its own.
    pub fn has_meaning(&self) -> bool {
        matches!(self.kind, WordClass::Content | WordClass::Stance)
    }
}

/// The listed words.
pub struct WordLists {
    /// By the hash of the word as it is written.
    forms: FxHashMap<u64, SkeletonWord>,
    /// The groups of content words, by stem.
    groups: FxHashMap<u64, u64>,
    /// What two words in a row mean together, by their stems.
    compounds: FxHashMap<[u64; 2], SkeletonWord>,
    auxiliaries: FxHashSet<&'static str>,
    irregular_verbs: FxHashSet<&'static str>,
    /// The stem of "to".
    pub to: u64,
    /// The stem of "that".
    pub that: u64,
    /// The stems of the opening and the closing bracket.
    pub brackets: [u64; 2],
    /// The groups of words such as "unit" and "plant", which name a part of something.
    pub parts: [u64; 3],
}

/// The built-in lists.
pub static LEXICON: LazyLock<WordLists> =
    LazyLock::new(|| WordLists::parse(include_str!("../data/words.txt")));

impl WordLists {
    fn parse(text: &'static str) -> Self {
        let mut lexicon = Self {
            forms: FxHashMap::default(),
            groups: FxHashMap::default(),
            compounds: FxHashMap::default(),
            auxiliaries: FxHashSet::default(),
            irregular_verbs: FxHashSet::default(),
            to: stem_hash("to"),
            that: stem_hash("that"),
            brackets: ["(", ")"].map(stem_hash),
            parts: ["unit", "asset", "stake"].map(group_hash),
        };
        let lists = text.split("\n[").skip(1).filter_map(|list| list.split_once(']'));
        for (title, words) in lists {
            for word in words.split_whitespace() {
                lexicon.add(title, word);
            }
        }
        lexicon
    }

    fn add(&mut self, title: &str, text: &'static str) {
        match title {
            "filler" => self.add_form(text, WordClass::Filler),
            "auxiliary" => {
                self.add_form(text, WordClass::Filler);
                self.auxiliaries.insert(text);
            }
            "stance" => self.add_form(text, WordClass::Stance),
            "preposition" => self.add_form(text, WordClass::Preposition),
            "conjunction" => self.add_form(text, WordClass::Conjunction),
            "clause" => self.add_form(text, WordClass::Clause),
            "number" => self.add_form(text, WordClass::Number),
            "irregular" | "alias" => {
                let Some((form, base)) = text.split_once('=') else { return };
                self.forms.insert(hash(form.as_bytes()), self.look_up(base));
                if title == "irregular" {
                    self.irregular_verbs.insert(form);
                }
            }
            "compound" => {
                let [first, second, meaning] = text.split(['+', '=']).collect::<Vec<_>>()[..]
                else {
                    return;
                };
                let stems = [first, second].map(|text| self.look_up(text).stem);
                self.compounds.insert(stems, self.look_up(meaning));
            }
            _ => {
                self.groups.entry(stem_hash(text)).or_insert(group_hash(title));
            }
        }
    }

    fn add_form(&mut self, text: &str, kind: WordClass) {
        let stem = stem_hash(text);
        let word = match kind {
            WordClass::Number | WordClass::Conjunction => SkeletonWord::any(kind),
            _ => {
                SkeletonWord { stem, group: self.groups.get(&stem).copied().unwrap_or(stem), kind }
            }
        };
        self.forms.insert(hash(text.as_bytes()), word);
        if kind == WordClass::Stance {
            for form in relflow_text::inflections(text) {
                self.forms.entry(hash(form.as_bytes())).or_insert(word);
            }
        }
    }

    /// The one word that two in a row stand for, as "step down" does for "resign".
    pub fn compound(&self, first: SkeletonWord, second: SkeletonWord) -> Option<SkeletonWord> {
        self.compounds.get(&[first.stem, second.stem]).copied()
    }

    /// Whether a word in lower case is an auxiliary, such as "has".
    pub fn is_auxiliary(&self, text: &str) -> bool {
        self.auxiliaries.contains(text)
    }

    /// Whether a word in lower case is an irregular form of a verb, such as "bought".
    pub fn is_irregular(&self, text: &str) -> bool {
        self.irregular_verbs.contains(text)
    }

    /// Whether a word in lower case is a [filler](WordClass::Filler).
    pub fn is_filler(&self, text: &str) -> bool {
        self.look_up(text).kind == WordClass::Filler
    }

    /// Looks up a word in lower case.
    pub fn look_up(&self, text: &str) -> SkeletonWord {
        self.word(text, hash(text.as_bytes()))
    }

    /// Looks up a word in lower case, whose hash is `text_hash`.
    pub fn word(&self, text: &str, text_hash: u64) -> SkeletonWord {
        if let Some(word) = self.forms.get(&text_hash) {
            return *word;
        }
        let stem = match stem(text) {
            shorter if shorter.len() < text.len() => hash(shorter.as_bytes()),
            _ => text_hash,
        };
        SkeletonWord {
            stem,
            group: self.groups.get(&stem).copied().unwrap_or(stem),
            kind: WordClass::Content,
        }
    }
}

fn group_hash(title: &str) -> u64 {
    !hash(title.as_bytes())
}

fn stem_hash(word: &str) -> u64 {
    hash(stem(word).as_bytes())
}

/// The start of `word` that its regular forms share: "marr" for "marry", "marries" and "married".
fn stem(word: &str) -> &str {
    const SHORTEST: usize = 3;
    let bytes = word.as_bytes();
    let ending = match bytes {
        [.., b's' | b'u', b's'] => 0,
        [.., b'i', b'n', b'g', b's'] => 4,
        [.., b'i', b'n', b'g'] => 3,
        [.., b'e', b'd'] if bytes.len() == SHORTEST + 1 => 1,
        [.., b'e', b'd'] => 2,
        [.., b's'] => 1,
        _ => 0,
    };
    let mut end = if bytes.len() >= SHORTEST + ending { bytes.len() - ending } else { bytes.len() };
    while end > SHORTEST {
        let last = bytes[end - 1];
        let is_doubled = last.is_ascii_lowercase() && last == bytes[end - 2];
        if !is_doubled && !matches!(last, b'e' | b'i' | b'y') {
            break;
        }
        end -= 1;
    }
    &word[..end]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn word(text: &str) -> SkeletonWord {
        LEXICON.look_up(text)
    }

    #[test]
    fn the_forms_of_a_word_are_one_word() {
        let words = [
            "buy buys buying bought",
            "acquire acquires acquired acquiring",
            "marry marries married marrying",
            "sue sues sued suing",
            "plan plans planned planning",
            "sell sells sold selling",
        ];
        for forms in words {
            let forms: Vec<_> = forms.split(' ').collect();
            assert!(forms.iter().all(|form| word(form) == word(forms[0])), "{forms:?}");
        }
    }

    #[test]
    fn words_of_like_meaning_share_a_group_and_keep_their_stems() {
        assert_eq!(word("bought").group, word("acquires").group);
        assert_ne!(word("bought").stem, word("acquires").stem);
        assert_ne!(word("bought").group, word("sold").group);
    }

    #[test]
    fn a_stem_ends_on_a_character() {
        assert_eq!(stem("cafés"), "café");
        assert_eq!(stem("買収"), "買収");
        assert_eq!(stem(""), "");
    }
}

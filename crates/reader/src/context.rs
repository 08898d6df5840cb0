//! The context of a pair: the words of its sentence, and that sentence's reading.
//!
//! It runs in the order of the text, so it is the same for both orders of the pair. Direction 0 is
//! from the earlier name to the later.

use relflow_core::id::{NameId, chain};
use relflow_core::name_type::NameType;
use relflow_reading::{PairReading, word_cluster};
use relflow_text::{Class, Snippet, Term, closest, is_content_word, is_preposition, is_verb_form};

/// How many words are read before the first name and after the second.
const OUTER_REACH: usize = 5;

/// What a word of a context is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind {
    /// A word with a meaning of its own.
    Content,
    /// A preposition.
    Preposition,
    /// Any other word, or a number.
    Function,
    /// A punctuation mark.
    Mark,
    /// A name.
    Name,
    /// The place before or after the sentence.
    Edge,
}

/// A token, as the features see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContextWord {
    /// The hash of its text.
    pub hash: u64,
    /// Equal for words that start alike; for names, for those of one type.
    pub stem: u64,
    /// Equal for words of like meaning.
    pub group: u64,
    pub kind: WordKind,
    /// Whether it looks like a verb that has a tense.
    pub is_verb: bool,
}

impl ContextWord {
    /// The place before or after the sentence.
    pub const EDGE: Self =
        Self { hash: 0, stem: 0, group: 0, kind: WordKind::Edge, is_verb: false };

    /// Stands for any name of a type.
    pub fn name(name_type: Option<NameType>) -> Self {
        let stem = chain(1, type_code(name_type));
        Self { hash: 1, stem, group: 1, kind: WordKind::Name, is_verb: false }
    }

    fn of(term: &Term<'_>) -> Self {
        let Term { hash, text, .. } = *term;
        let plain =
            |kind| Self { hash, stem: hash, group: hash, kind, is_verb: is_verb_form(text) };
        match term.class {
            Class::X | Class::Y => Self::name(term.name_type),
            _ if term.name_type.is_some() => Self::name(term.name_type),
            Class::Mark => plain(WordKind::Mark),
            _ if is_preposition(text) => plain(WordKind::Preposition),
            _ if !term.is_word() || !is_content_word(term.text) => plain(WordKind::Function),
            _ => {
                let stem = term.stem().hash;
                let group =
                    word_cluster(term.text).map_or(stem, |cluster| chain(2, cluster.into()));
                Self { stem, group, ..plain(WordKind::Content) }
            }
        }
    }

    /// Whether it is written so.
    pub fn is(&self, text: &str) -> bool {
        self.hash == relflow_core::id::hash(text.as_bytes())
    }

    /// Whether it has a meaning of its own.
    pub fn has_meaning(&self) -> bool {
        self.kind == WordKind::Content
    }
}

/// A different small number for each type, and for none.
pub fn type_code(name_type: Option<NameType>) -> u64 {
    name_type.map_or(0, |name_type| 1 + name_type as u64)
}

/// One of the pair's names.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// Its place among the words.
    pub at: usize,
    /// Its type, if that is known.
    pub name_type: Option<NameType>,
    /// Whether a pronoun stands for it.
    pub is_pronoun: bool,
}

/// A pair in its sentence.
#[derive(Clone, Debug)]
pub struct Context {
    /// The words, with each name as one.
    pub words: Vec<ContextWord>,
    /// The two mentions of the names that stand closest.
    pub arguments: [Argument; 2],
    /// Whether Y is the earlier of them.
    pub is_y_first: bool,
    /// What the network makes of them.
    pub reading: PairReading,
}

impl Context {
    /// That of `snippet`, unless it lacks X or Y. The `reading` is in the order of its text.
    pub fn of(snippet: &Snippet, reading: PairReading) -> Option<Self> {
        let terms: Vec<_> = snippet.terms().filter(|term| !term.continues_name).collect();
        let (first, second) = closest(&terms)?;
        let argument = |at: usize| Argument {
            at,
            name_type: terms[at].name_type,
            is_pronoun: terms[at].is_pronoun,
        };
        let is_y_first = terms[first].class == Class::Y;
        Some(Self {
            words: terms.iter().map(ContextWord::of).collect(),
            arguments: [first, second].map(argument),
            is_y_first,
            reading: reading.flipped_if(is_y_first != snippet.flipped),
        })
    }

    /// The names of X and Y, in the order of the text.
    pub fn in_text_order(&self, [x, y]: [NameId; 2]) -> [NameId; 2] {
        if self.is_y_first { [y, x] } else { [x, y] }
    }

    /// Identifies what stands between the names, up to words of like meaning: its content words,
    /// and its last word, which tells "acquired" from "acquired by".
    pub fn wording(&self) -> u64 {
        let Some((last, earlier)) = self.between().split_last() else { return 0 };
        let telling = earlier.iter().filter(|word| word.has_meaning());
        telling.chain([last]).fold(0, |id, word| chain(id, word.group))
    }

    /// What it seems to be about: the starters that it likely states, and its head word. That is the
    /// last content word between the names, or else the nearest on either side of them.
    pub fn topics(&self) -> impl Iterator<Item = u64> {
        let scores = self.reading.orders.iter().flat_map(|order| &order.starters);
        let starters =
            scores.filter(|score| score.log_odds() > 0.0).map(|score| u64::from(score.starter));
        let heads = match self.between().iter().rfind(|word| word.has_meaning()) {
            Some(head) => [Some(*head), None],
            None => self.outer_words().map(|words| words.first().copied()),
        };
        starters.chain(heads.into_iter().flatten().flat_map(|word| [word.group, word.stem]))
    }

    /// The content words just before the first name and just after the second, the nearest first.
    pub fn outer_words(&self) -> [Vec<ContextWord>; 2] {
        let before = self.before().iter().rev().take(OUTER_REACH).copied();
        let after = self.after().iter().take(OUTER_REACH).copied();
        [
            before.filter(ContextWord::has_meaning).collect(),
            after.filter(ContextWord::has_meaning).collect(),
        ]
    }

    /// Whether the second name only describes the word after it, as in "Y software".
    pub fn is_second_a_modifier(&self) -> bool {
        let is_noun = |next: &ContextWord| next.has_meaning() && !next.is_verb;
        self.arguments[1].name_type != Some(NameType::Person)
            && self.after().first().is_some_and(is_noun)
    }

    /// Whether an apostrophe follows the second name.
    pub fn is_second_an_owner(&self) -> bool {
        self.after().first().is_some_and(|next| next.is("'"))
    }

    /// The same sentence with made-up content words, which differ from `draw` to `draw`.
    ///
    /// As a negative it shows that "X buys Y" states its relation by "buys", and not by its shape.
    pub fn decoy(&self, draw: u64) -> Self {
        let mut decoy = self.clone();
        for word in decoy.words.iter_mut().filter(|word| word.has_meaning()) {
            word.stem = chain(word.stem, draw);
            word.group = word.stem;
        }
        for order in &mut decoy.reading.orders {
            order.starters.clear();
        }
        decoy
    }

    /// The words before the first name.
    pub fn before(&self) -> &[ContextWord] {
        &self.words[..self.arguments[0].at]
    }

    /// The words between the names.
    pub fn between(&self) -> &[ContextWord] {
        &self.words[self.arguments[0].at + 1..self.arguments[1].at]
    }

    /// The words after the second name.
    pub fn after(&self) -> &[ContextWord] {
        &self.words[self.arguments[1].at + 1..]
    }
}

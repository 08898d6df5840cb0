//! A snippet: the tokens of a sentence, with the names of one pair masked as `X` and `Y`.
//!
//! What is known about a token (its capital, and the name that it is part of) is held in the byte
//! before it, so the words of a snippet are the same whatever is known about them.

use std::ops::Range;
use std::sync::Arc;

use relflow_core::id::{chain, hash};
use relflow_core::name_type::NameType;
use serde::{Deserialize, Serialize};

use crate::lexicon::{FUNCTION_WORDS, SUFFIXES, TITLES, WORDY_SUFFIXES};
use crate::token::Tokens;

/// What the byte before a token says about it. Every such byte is a space or a control
/// character, which no token holds.
#[derive(Clone, Copy, Default)]
struct Separator {
    is_capitalised: bool,
    name_type: Option<NameType>,
    /// For `X` and `Y`: a pronoun stood here. For any other token: it continues a name.
    flag: bool,
}

impl Separator {
    const PLAIN: u8 = b' ';
    const PLAIN_CAPITAL: u8 = b'\t';

    // The bytes from 0x10 to 0x1f stand before the tokens of names.
    const NAME: u8 = 0b1_0000;
    const NAME_CAPITAL: u8 = 0b1000;
    const NAME_FLAG: u8 = 0b100;
    const NAME_TYPE: u8 = 0b11;

    fn encode(self) -> char {
        let byte = match self.name_type {
            None if self.is_capitalised => Self::PLAIN_CAPITAL,
            None => Self::PLAIN,
            Some(name_type) => {
                let capital = if self.is_capitalised { Self::NAME_CAPITAL } else { 0 };
                let flag = if self.flag { Self::NAME_FLAG } else { 0 };
                Self::NAME | capital | flag | name_type as u8
            }
        };
        byte.into()
    }

    fn decode(byte: u8) -> Self {
        if byte & Self::NAME == 0 {
            return Self { is_capitalised: byte == Self::PLAIN_CAPITAL, ..Self::default() };
        }
        Self {
            is_capitalised: byte & Self::NAME_CAPITAL != 0,
            name_type: Some(NameType::ALL[usize::from(byte & Self::NAME_TYPE)]),
            flag: byte & Self::NAME_FLAG != 0,
        }
    }
}

/// A name in a sentence, as a snippet is to show it.
#[derive(Clone, Debug)]
pub struct NameRun {
    /// Its tokens.
    pub run: Range<usize>,
    /// [`Class::X`] or [`Class::Y`] for a name of the pair, and `None` for any other name.
    pub mask: Option<Class>,
    /// What sort of thing it names, if that is known.
    pub name_type: Option<NameType>,
    /// Whether a pronoun stands for the name.
    pub is_pronoun: bool,
}

/// A masked sentence. Both orders of a pair share one text, in which the first name is `X`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Snippet {
    /// The tokens in lower case, each after a separator.
    pub text: Arc<str>,
    /// Whether `X` and `Y` in the text are to be read the other way round.
    pub flipped: bool,
}

/// What a token of a snippet is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// The pair's first name.
    X,
    /// The pair's second name.
    Y,
    /// Any number.
    Number,
    /// A punctuation mark.
    Mark,
    /// A word in lower case.
    Word,
    /// A word that had a capital letter.
    Capitalised,
}

/// A token of a snippet.
#[derive(Clone, Copy, Debug)]
pub struct Term<'a> {
    /// As it is written in a pattern: `X`, `Y`, `D` or the token in lower case.
    pub text: &'a str,
    /// The hash of `text`.
    pub hash: u64,
    /// What it is.
    pub class: Class,
    /// The type of the name that it is, or is a part of. `None` outside names, and for the names
    /// of a given pair whose type nobody stated.
    pub name_type: Option<NameType>,
    /// Whether it is a later token of a name other than X and Y.
    pub continues_name: bool,
    /// Whether it is an X or a Y that was written as a pronoun.
    pub is_pronoun: bool,
}

impl Term<'_> {
    /// Stands for a name other than X and Y.
    pub const OTHER_NAME: Term<'static> = Term {
        text: "N",
        hash: 1,
        class: Class::Capitalised,
        name_type: None,
        continues_name: false,
        is_pronoun: false,
    };

    /// Its first five letters, which most forms of a word share in most languages.
    pub fn stem(&self) -> Self {
        let Some((end, _)) = self.text.char_indices().nth(5) else { return *self };
        Self { text: &self.text[..end], hash: hash(&self.text.as_bytes()[..end]), ..*self }
    }

    /// Whether this is a word other than the two names.
    pub fn is_word(&self) -> bool {
        matches!(self.class, Class::Word | Class::Capitalised)
    }
}

impl Snippet {
    /// Masks `names` in `sentence`. Each is a run of tokens, by position, and whether it is Y.
    pub fn new(tokens: &Tokens, sentence: Range<usize>, names: &[(Range<usize>, bool)]) -> Self {
        let untyped = |(run, is_y): &(Range<usize>, bool)| NameRun {
            run: run.clone(),
            mask: Some(if *is_y { Class::Y } else { Class::X }),
            name_type: None,
            is_pronoun: false,
        };
        Self::with_names(tokens, sentence, &names.iter().map(untyped).collect::<Vec<_>>())
    }

    /// Masks the pair's names in `sentence`, and marks the others. `names` are by position, and
    /// do not overlap.
    pub fn with_names(tokens: &Tokens, sentence: Range<usize>, names: &[NameRun]) -> Self {
        let first_mask = names.iter().find_map(|name| name.mask);
        let mut writer = Writer { tokens, text: String::with_capacity(8 * sentence.len()) };
        let mut done = sentence.start;
        for (place, name) in names.iter().enumerate() {
            if name.mask.is_none() {
                if !name.is_pronoun {
                    writer.copy(done..name.run.start, None);
                    writer.copy(name.run.clone(), name.name_type);
                    done = name.run.end;
                }
                continue;
            }
            writer.copy(done..title_start(tokens, done, name.run.start), None);
            writer.mask(if name.mask == first_mask { 'X' } else { 'Y' }, name);
            let limit = names.get(place + 1).map_or(sentence.end, |next| next.run.start);
            done = suffix_end(tokens, name.run.end, limit);
        }
        writer.copy(done..sentence.end, None);
        Self { text: writer.text.into(), flipped: first_mask == Some(Class::Y) }
    }

    /// The same snippet for the reverse pair.
    pub fn mirrored(&self) -> Self {
        Self { text: self.text.clone(), flipped: !self.flipped }
    }

    /// Identifies the sequence of words and numbers; snippets that share it count once.
    pub fn wording(&self) -> u64 {
        let words = split(&self.text).filter(|(word, _)| word.starts_with(char::is_alphanumeric));
        words.fold(u64::from(self.flipped), |id, (word, _)| chain(id, hash(word.as_bytes())))
    }

    /// The tokens, with numbers as `D`.
    pub fn terms(&self) -> impl Iterator<Item = Term<'_>> {
        split(&self.text).map(|(word, separator)| {
            let is_number = || word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','));
            let (text, class) = match word {
                "X" | "Y" if (word == "X") != self.flipped => ("X", Class::X),
                "X" | "Y" => ("Y", Class::Y),
                _ if separator.is_capitalised => (word, Class::Capitalised),
                _ if !word.starts_with(char::is_alphanumeric) => (word, Class::Mark),
                _ if is_number() => ("D", Class::Number),
                _ => (word, Class::Word),
            };
            let is_masked = matches!(class, Class::X | Class::Y);
            Term {
                text,
                hash: hash(text.as_bytes()),
                class,
                name_type: separator.name_type,
                continues_name: separator.flag && !is_masked,
                is_pronoun: separator.flag && is_masked,
            }
        })
    }
}

/// Writes the text of a snippet.
struct Writer<'a> {
    tokens: &'a Tokens,
    text: String,
}

impl Writer<'_> {
    /// Writes the tokens of `run`, which are one name if they have a type.
    fn copy(&mut self, run: Range<usize>, name_type: Option<NameType>) {
        for at in run.clone() {
            let is_capitalised = self.tokens.is_capitalised(at);
            self.text.push(Separator { is_capitalised, name_type, flag: at > run.start }.encode());
            self.text.push_str(self.tokens.text(at));
        }
    }

    fn mask(&mut self, letter: char, name: &NameRun) {
        let separator =
            Separator { is_capitalised: false, name_type: name.name_type, flag: name.is_pronoun };
        self.text.push(separator.encode());
        self.text.push(letter);
        // "His wife" then shares its patterns with "Lee's wife".
        if name.is_pronoun && is_possessive_pronoun(self.tokens, name.run.start) {
            self.text.push_str(" ' s");
        }
        // A Korean particle tells the subject from the object.
        let particle = self.tokens.particle(name.run.end - 1);
        if !particle.is_empty() {
            self.text.push(' ');
            self.text.push_str(particle);
        }
    }
}

/// Whether the token at `at` is "his", "its", or the "her" of "her son".
pub fn is_possessive_pronoun(tokens: &Tokens, at: usize) -> bool {
    match tokens.text(at) {
        "his" | "its" => true,
        "her" => {
            let next = tokens.text(at + 1);
            next.starts_with(char::is_alphanumeric) && !FUNCTION_WORDS.has(next)
        }
        _ => false,
    }
}

/// Each token of a snippet's text, and what its separator says.
fn split(text: &str) -> impl Iterator<Item = (&str, Separator)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (&separator, after) = rest.as_bytes().split_first()?;
        let length = after.iter().position(|&byte| byte <= b' ').unwrap_or(after.len());
        let word = rest.get(1..=length)?;
        rest = &rest[1 + length..];
        Some((word, Separator::decode(separator)))
    })
}

/// Where the name at `start` begins with its titles, which reach back to `limit` at most.
fn title_start(tokens: &Tokens, limit: usize, mut start: usize) -> usize {
    while start > limit {
        let length = 1 + usize::from(tokens.text(start - 1) == ".");
        match start.checked_sub(length) {
            Some(title) if title >= limit && TITLES.has(tokens.text(title)) => start = title,
            _ => break,
        }
    }
    start
}

/// Where the name that reaches `end` ends with its legal suffixes, at `limit` at most.
fn suffix_end(tokens: &Tokens, mut end: usize, limit: usize) -> usize {
    loop {
        let at = end + usize::from(tokens.text(end) == ",");
        let word = tokens.text(at);
        let dotted = tokens.text(at + 1) == ".";
        let length = match word {
            _ if at >= limit => return end,
            _ if SUFFIXES.has(word) || (word == "co" && dotted) => 1 + usize::from(dotted),
            _ if tokens.is_capitalised(at) && WORDY_SUFFIXES.has(word) => 1,
            _ => return end,
        };
        end = limit.min(at + length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(run: Range<usize>, mask: Option<Class>, name_type: NameType) -> NameRun {
        NameRun { run, mask, name_type: Some(name_type), is_pronoun: false }
    }

    #[test]
    fn terms_tell_the_names_and_their_types() {
        let tokens = Tokens::of("She left Bank of Orm for Vask");
        let names = [
            NameRun { is_pronoun: true, ..name(0..1, Some(Class::Y), NameType::Person) },
            name(2..5, None, NameType::Organisation),
            name(6..7, Some(Class::X), NameType::Place),
        ];
        let snippet = Snippet::with_names(&tokens, 0..7, &names);
        let told = |term: Term<'_>| {
            (term.text.to_owned(), term.name_type, term.continues_name, term.is_pronoun)
        };
        let body = Some(NameType::Organisation);
        let expected = [
            ("Y".to_owned(), Some(NameType::Person), false, true),
            ("left".to_owned(), None, false, false),
            ("bank".to_owned(), body, false, false),
            ("of".to_owned(), body, true, false),
            ("orm".to_owned(), body, true, false),
            ("for".to_owned(), None, false, false),
            ("X".to_owned(), Some(NameType::Place), false, false),
        ];
        assert_eq!(snippet.terms().map(told).collect::<Vec<_>>(), expected);

        let untyped = Snippet::new(&tokens, 0..7, &[(0..1, true), (6..7, false)]);
        assert_eq!(snippet.wording(), untyped.wording());
        assert!(snippet.terms().map(|term| term.class).eq(untyped.terms().map(|term| term.class)));
    }

    #[test]
    fn a_possessive_pronoun_reads_as_a_possessive_name() {
        let spelled = |text: &str| {
            let names = [
                name(0..1, Some(Class::X), NameType::Person),
                NameRun { is_pronoun: true, ..name(2..3, Some(Class::Y), NameType::Person) },
            ];
            let snippet = Snippet::with_names(&Tokens::of(text), 0..5, &names);
            snippet.terms().map(|term| term.text).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(spelled("Ivo met her son."), "X met Y ' s son .");
        assert_eq!(spelled("Ivo met her there."), "X met Y there .");
    }
}

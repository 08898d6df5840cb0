//! Cuts a sentence into words and marks.
//!
//! Tokens are in order, never overlap, lie on character boundaries and cover everything but white
//! space. Where they lie does not depend on case, so one labelled sentence serves in every case.

use crate::hash;

/// Words whose full stop belongs to them.
const ABBREVIATIONS: [&str; 26] = [
    "inc", "corp", "co", "ltd", "bros", "cos", "intl", "mfg", "pty", "pte", "st", "mt", "ft", "jr",
    "sr", "mr", "mrs", "ms", "dr", "gen", "gov", "sen", "rep", "rev", "prof", "lt",
];

const SOFT_HYPHEN: char = '\u{ad}';

/// How a token is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// Stands for the start or the end of the sentence.
    #[default]
    Edge,
    /// Punctuation or a symbol.
    Mark,
    /// `2024`, `3.5`
    Number,
    /// `river`
    Lower,
    /// `River`
    Capitalised,
    /// `R`
    Initial,
    /// `RSV`
    ShortCapitals,
    /// `RIVER`
    LongCapitals,
    /// `RiverSoft`, `eRiver`
    Mixed,
    /// A word of a script that has no case.
    Caseless,
}

impl Shape {
    /// Whether the token might be a name by the way it is written.
    pub fn stands_out(self) -> bool {
        !matches!(self, Self::Edge | Self::Mark | Self::Number | Self::Lower)
    }
}

/// A word or a mark.
#[derive(Clone, Copy, Debug, Default)]
pub struct TaggerToken {
    /// The byte at which it starts.
    pub start: u32,
    /// The byte after its last.
    pub end: u32,
    /// The hash of its spelling in lower case, without an abbreviation's last full stop.
    pub key: u64,
    /// The first four characters in lower case, a byte each, the fourth lowest.
    pub prefix: u32,
    /// The last four characters in lower case, a byte each, the last lowest.
    pub suffix: u32,
    /// Its number of characters.
    pub length: u32,
    /// Its case.
    pub shape: Shape,
    /// Bits for what a word holds beside letters: a digit, `.`, `&`, an apostrophe, an accent.
    pub contents: u8,
    /// Whether it follows the token before with no space.
    pub attached: bool,
}

/// Appends the tokens of `sentence`, which must be shorter than 4 GiB.
pub fn tokenise(sentence: &str, tokens: &mut Vec<TaggerToken>) {
    let mut at = 0;
    let mut attached = false;
    while let Some(first) = sentence[at..].chars().next() {
        if first.is_whitespace() {
            at += first.len_utf8();
            attached = false;
            continue;
        }
        let rest = &sentence[at..];
        let (spelt, bytes) = if first.is_alphanumeric() {
            let word = &rest[..word_bytes(rest)];
            let owns_stop = rest[word.len()..].starts_with('.') && is_abbreviation(word);
            (word, word.len() + usize::from(owns_stop))
        } else {
            let bytes = first.len_utf8() + usize::from(attached && is_possessive(rest));
            (&rest[..bytes], bytes)
        };
        tokens.push(TaggerToken {
            start: at as u32,
            end: (at + bytes) as u32,
            attached,
            ..spell(spelt)
        });
        at += bytes;
        attached = true;
    }
}

/// The length of the word that `text` starts with: `O'Dell`, `Q&B` and `Tarn.com` are one each.
fn word_bytes(text: &str) -> usize {
    for (at, character) in text.char_indices() {
        if character.is_alphanumeric() || is_accent(character) {
            continue;
        }
        let joins = matches!(character, '.' | '&' | '\'' | '’')
            && text[at + character.len_utf8()..].starts_with(char::is_alphanumeric)
            && !is_possessive(&text[at..]);
        if !joins {
            return at;
        }
    }
    text.len()
}

/// Combining accents and the soft hyphen, which stand inside words without being letters.
fn is_accent(character: char) -> bool {
    matches!(character, '\u{300}'..='\u{36f}' | SOFT_HYPHEN)
}

/// Whether `text` starts with an `'s` that ends a word.
fn is_possessive(text: &str) -> bool {
    let after = text.strip_prefix(['\'', '’']).and_then(|rest| rest.strip_prefix(['s', 'S']));
    after.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

/// An initial, a run of initials such as `U.S`, or a listed short form.
fn is_abbreviation(word: &str) -> bool {
    let is_initial =
        |part: &str| part.chars().count() == 1 && part.starts_with(char::is_alphabetic);
    word.split('.').all(is_initial)
        || ABBREVIATIONS.iter().any(|abbreviation| abbreviation.eq_ignore_ascii_case(word))
}

/// Everything about a token that its spelling decides.
fn spell(text: &str) -> TaggerToken {
    let mut token = TaggerToken { key: hash::EMPTY, ..TaggerToken::default() };
    let mut capitals = 0;
    let mut small = 0;
    for character in text.chars().filter(|&character| character != SOFT_HYPHEN) {
        capitals += u32::from(character.is_uppercase());
        small += u32::from(character.is_lowercase());
        let folded = fold(character);
        token.contents |= match folded {
            '0'..='9' => 1,
            '.' => 2,
            '&' => 4,
            '\'' => 8,
            '\u{80}'.. => 16,
            _ => 0,
        };
        token.key = hash::combine(token.key, u64::from(folded));
        token.suffix = token.suffix << 8 | (u32::from(folded) & 0xff);
        token.length += 1;
        if token.length <= 4 {
            token.prefix = token.suffix;
        }
    }
    token.shape = match (capitals, small) {
        _ if !text.starts_with(char::is_alphanumeric) => Shape::Mark,
        (0, _) if text.starts_with(char::is_numeric) => Shape::Number,
        (0, 0) => Shape::Caseless,
        (0, _) => Shape::Lower,
        (1, 0) => Shape::Initial,
        (2..=4, 0) => Shape::ShortCapitals,
        (_, 0) => Shape::LongCapitals,
        (1, _) if text.starts_with(char::is_uppercase) => Shape::Capitalised,
        _ => Shape::Mixed,
    };
    token
}

/// Lower case, with one form of each quotation mark and one digit for all.
fn fold(character: char) -> char {
    match character {
        '0'..='9' => '0',
        '\0'..='\x7f' => character.to_ascii_lowercase(),
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '—' => '–',
        _ => character.to_lowercase().next().unwrap_or(character),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(sentence: &str) -> Vec<TaggerToken> {
        let mut tokens = Vec::new();
        tokenise(sentence, &mut tokens);
        tokens
    }

    fn cut(sentence: &str) -> String {
        let text = |token: &TaggerToken| &sentence[token.start as usize..token.end as usize];
        tokens(sentence).iter().map(text).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn marks_inside_a_word_do_not_cut_it() {
        assert_eq!(cut("O'Dell of Q&B, Tarn.com"), "O'Dell|of|Q&B|,|Tarn.com");
        assert_eq!(cut("Rene\u{301}e left"), "Rene\u{301}e|left");
    }

    #[test]
    fn possessives_and_hyphens_are_tokens_of_their_own() {
        assert_eq!(cut("Tarn’s Oslo-based ARM'S"), "Tarn|’s|Oslo|-|based|ARM|'S");
    }

    #[test]
    fn only_an_abbreviation_keeps_its_full_stop() {
        assert_eq!(cut("J. Orr of Tarn Inc. (U.S.) left."), "J.|Orr|of|Tarn|Inc.|(|U.S.|)|left|.");
    }

    #[test]
    fn a_key_ignores_case_and_an_abbreviations_full_stop() {
        assert!(
            tokens("corp Corp. CORP Co\u{ad}rp")
                .iter()
                .all(|token| token.key == hash::word("corp"))
        );
    }
}

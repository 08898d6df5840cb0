//! Splits text into lower-case words, numbers and punctuation marks.
//!
//! Tokens are in the order of the text and never overlap. None holds a space or a control
//! character, which snippets rely on.

use std::borrow::Cow;
use std::ops::Range;

use relflow_core::id::hash;
use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// What sort of token it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Letters, perhaps with digits.
    Word,
    /// Digits, perhaps with points and commas between them.
    Number,
    /// One punctuation mark or symbol.
    Mark,
}

/// How a token was capitalised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Case {
    /// No capital letter: `apple`.
    Lower,
    /// Some: `Apple`, `eBay`.
    Capital,
    /// Two or more, and nothing in lower case: `US`.
    Upper,
}

/// One token.
#[derive(Clone, Debug)]
pub struct Token {
    /// Its bytes in the source text.
    pub source: Range<usize>,
    /// The hash of its lower-case form.
    pub hash: u64,
    /// The hash of its lower-case form without accents, ligatures or full-width letters.
    pub key: u64,
    /// Word, number or mark.
    pub kind: Kind,
    /// How it was capitalised.
    pub case: Case,
    /// How many capitals it has, up to 255.
    pub capitals: u8,
    /// How many of its last bytes are a Korean particle after a name.
    particle: u8,
    lower: Range<usize>,
}

/// The tokens of a text. Reading another text reuses the memory.
#[derive(Default)]
pub struct Tokens {
    list: Vec<Token>,
    /// The lower-case forms, end to end.
    lower: String,
}

impl std::ops::Deref for Tokens {
    type Target = [Token];

    fn deref(&self) -> &[Token] {
        &self.list
    }
}

impl Tokens {
    /// The tokens of `text`.
    pub fn of(text: &str) -> Self {
        let mut tokens = Self { list: Vec::new(), lower: String::with_capacity(text.len()) };
        tokens.read(text);
        tokens
    }

    /// Replaces the tokens by those of `text`.
    pub fn read(&mut self, text: &str) {
        self.list.clear();
        self.lower.clear();
        let mut at = 0;
        while let Some(first) = text[at..].chars().next() {
            let next = at + first.len_utf8();
            at = if is_word_part(first) {
                self.read_word(text, at)
            } else if first.is_whitespace() || is_invisible(first) {
                next
            } else {
                let kind = if first.is_alphanumeric() { Kind::Word } else { Kind::Mark };
                self.push(plain_mark(first).encode_utf8(&mut [0; 4]), at..next, kind);
                next
            };
        }
    }

    /// The lower-case form of the token at `index`, or `""` past the end.
    pub fn text(&self, index: usize) -> &str {
        self.list.get(index).map_or("", |token| &self.lower[token.lower.clone()])
    }

    /// Whether the token at `index` has a capital letter.
    pub fn is_capitalised(&self, index: usize) -> bool {
        self.list.get(index).is_some_and(|token| token.case != Case::Lower)
    }

    /// Whether the token at `index` follows the one before it without a space.
    pub fn is_attached(&self, index: usize) -> bool {
        (1..self.len()).contains(&index) && self[index - 1].source.end == self[index].source.start
    }

    /// Whether the token at `index` is a word without a capital, in a script that has capitals.
    pub fn is_lower_word(&self, index: usize) -> bool {
        !self.is_capitalised(index) && self.text(index).starts_with(char::is_lowercase)
    }

    /// Whether every token is in ASCII.
    pub fn are_ascii(&self) -> bool {
        self.lower.is_ascii()
    }

    /// Whether there is a token of this kind at `index`.
    pub fn is(&self, index: usize, kind: Kind) -> bool {
        self.list.get(index).is_some_and(|token| token.kind == kind)
    }

    /// The lower-case form of the token before `index`, or `""` at the start.
    pub fn text_before(&self, index: usize) -> &str {
        self.text(index.wrapping_sub(1))
    }

    /// Records that the last `bytes` of the token at `index` are a particle after a name.
    pub(crate) fn set_particle(&mut self, index: usize, bytes: u8) {
        self.list[index].particle = bytes;
    }

    /// The particle that was recorded for the token at `index`, or `""`.
    pub(crate) fn particle(&self, index: usize) -> &str {
        let text = self.text(index);
        &text[text.len() - usize::from(self[index].particle)..]
    }

    /// The bytes of the source text that a run of tokens covers.
    pub fn source(&self, run: &Range<usize>) -> Range<usize> {
        self[run.start].source.start..self[run.end - 1].source.end
    }

    /// Reads the word or number at `start`, and returns where it ends.
    fn read_word(&mut self, text: &str, start: usize) -> usize {
        let run_end = |from: usize, within: fn(char) -> bool| {
            text[from..].find(|c| !within(c)).map_or(text.len(), |length| from + length)
        };
        let mut end = run_end(start, is_word_part);
        if text[start..end].bytes().all(|byte| byte.is_ascii_digit()) {
            while let [b'.' | b',', b'0'..=b'9', ..] = text.as_bytes()[end..] {
                end = run_end(end + 1, |c| c.is_ascii_digit());
            }
            self.push(&text[start..end], start..end, Kind::Number);
            return end;
        }
        match negation(&text[start..end], &text[end..]) {
            Some((verb, extra)) => {
                self.push(verb, start..end, Kind::Word);
                self.push("not", end..end + extra, Kind::Word);
                end + extra
            }
            None => {
                self.push(&text[start..end], start..end, Kind::Word);
                end
            }
        }
    }

    fn push(&mut self, text: &str, source: Range<usize>, kind: Kind) {
        let start = self.lower.len();
        let capitals = if text.is_ascii() {
            self.lower.push_str(text);
            self.lower[start..].make_ascii_lowercase();
            text.bytes().filter(u8::is_ascii_uppercase).count()
        } else {
            // Greek has two small sigmas, and one capital for both.
            let lower = text.chars().flat_map(char::to_lowercase);
            self.lower.extend(lower.map(|c| if c == 'ς' { 'σ' } else { c }));
            text.chars().filter(|c| c.is_uppercase()).count()
        };
        let case = match capitals {
            0 => Case::Lower,
            2.. if !text.chars().any(char::is_lowercase) => Case::Upper,
            _ => Case::Capital,
        };
        let lower = &self.lower[start..];
        let hash = hash(lower.as_bytes());
        self.list.push(Token {
            source,
            hash,
            key: if lower.is_ascii() { hash } else { word_key(lower) },
            kind,
            case,
            capitals: u8::try_from(capitals).unwrap_or(u8::MAX),
            particle: 0,
            lower: start..self.lower.len(),
        });
    }
}

/// The [key](Token::key) of a word in lower case.
pub fn word_key(lower: &str) -> u64 {
    // Most words fit on the stack, which saves an allocation for each.
    let mut buffer = [0; 128];
    let mut length = 0;
    for letter in plain_letters(lower) {
        if length + letter.len_utf8() > buffer.len() {
            return hash(plain_letters(lower).collect::<String>().as_bytes());
        }
        length += letter.encode_utf8(&mut buffer[length..]).len();
    }
    hash(&buffer[..length])
}

/// The letters of a word in lower case, without accents and in their plain Unicode forms.
pub fn plain_letters(lower: &str) -> impl Iterator<Item = char> {
    let mut base = ' ';
    let is_kept = move |&letter: &char| {
        if !matches!(letter, '\u{300}'..='\u{36f}') {
            base = letter;
            return true;
        }
        // The breve makes another letter of the Cyrillic "и".
        base == 'и' && letter == '\u{306}'
    };
    lower.nfkd().flat_map(char::to_lowercase).filter(is_kept).flat_map(|letter| {
        // Unicode does not take these apart, but a keyboard without them does.
        let (first, second) = match letter {
            'ß' => ('s', Some('s')),
            'æ' => ('a', Some('e')),
            'œ' => ('o', Some('e')),
            'ø' => ('o', None),
            'ł' => ('l', None),
            'đ' => ('d', None),
            'ı' => ('i', None),
            other => (other, None),
        };
        std::iter::once(first).chain(second)
    })
}

/// `text` with letters and their accents joined (NFC).
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

/// `text` trimmed, with composed accents and Unix line ends.
pub fn tidy(text: String) -> String {
    if text.is_ascii() && text.trim().len() == text.len() && !text.contains('\r') {
        return text;
    }
    composed(text.trim()).replace("\r\n", "\n").replace('\r', "\n")
}

/// If `word` and what follows are a negative contraction: the verb, and the bytes of `'t`.
fn negation<'a>(word: &'a str, rest: &str) -> Option<(&'a str, usize)> {
    if word.eq_ignore_ascii_case("cannot") {
        return Some(("can", 0));
    }
    let stem = word.strip_suffix(['n', 'N']).filter(|stem| !stem.is_empty())?;
    let after = rest.strip_prefix(['\'', '’'])?.strip_prefix(['t', 'T'])?;
    let irregular = [("wo", "will"), ("ca", "can"), ("sha", "shall"), ("ai", "is")];
    let verb = irregular.iter().find(|(short, _)| stem.eq_ignore_ascii_case(short));
    if after.starts_with(is_word_part) {
        return None;
    }
    Some((verb.map_or(stem, |(_, verb)| verb), rest.len() - after.len()))
}

#[inline]
fn is_word_part(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    (c.is_alphanumeric() || is_combining_mark(c)) && !is_unspaced(c)
}

/// Scripts written without spaces (Thai, kana, Han), where each character is a token.
fn is_unspaced(c: char) -> bool {
    matches!(c as u32,
        0x0e00..=0x0e7f | 0x3005 | 0x3040..=0x30ff | 0x3400..=0x9fff | 0xf900..=0xfaff
        | 0xff66..=0xff9f | 0x2_0000..=0x3_ffff)
}

fn is_invisible(c: char) -> bool {
    c.is_control() || has_no_width(c)
}

/// Whether `c` is a soft hyphen or another character that takes no room in a line.
pub fn has_no_width(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

fn plain_mark(c: char) -> char {
    match c {
        '’' | '‘' => '\'',
        '“' | '”' => '"',
        '‐' | '‑' => '-',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> String {
        let tokens = Tokens::of(text);
        (0..tokens.len()).map(|index| tokens.text(index)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn marks_are_tokens_and_numbers_stay_whole() {
        assert_eq!(split("Paid $1.65bn, or 1,650."), "paid $ 1.65 bn , or 1,650 .");
        assert_eq!(split("Google’s “Café”"), "google ' s \" café \"");
    }

    #[test]
    fn negative_contractions_expand() {
        let expanded = "did not will not can not can not is not";
        assert_eq!(split("didn't won’t CAN'T cannot isn’t"), expanded);
        assert_eq!(split("Dan'tes"), "dan ' tes");
    }

    #[test]
    fn keys_ignore_accents_and_unicode_forms() {
        let key = |word: &str| Tokens::of(word)[0].key;
        let long = ["é".repeat(200), "e".repeat(200)];
        let same = [["Mérø", "MERO"], ["Ｏｒｍ", "orm"], ["Dunﬁeld", "Dunfield"], ["Voß", "VOSS"]];
        for [one, other] in same.into_iter().chain([[&*long[0], &*long[1]]]) {
            assert_eq!(key(one), key(other), "{one}");
        }
        assert_ne!(key("мой"), key("мои"));
        assert_ne!(key("काम"), key("कम"));
    }

    #[test]
    fn han_characters_stand_alone() {
        assert_eq!(split("谷歌收购YouTube。"), "谷 歌 收 购 youtube 。");
    }
}

//! Takes out of a text what a reader does not read: Markdown's marks, addresses, footnote marks
//! and the hyphens that only break a word.
//!
//! The result depends on the text alone, and every offset in it maps back to the source.

use std::borrow::Cow;
use std::ops::Range;

use crate::token::has_no_width;

/// The most bytes that are searched for the end of a link's text or of its address. This keeps
/// the work linear in a text that is full of opening brackets.
const LONGEST_LINK: usize = 1000;

/// The most bytes between the brackets of a footnote mark.
const LONGEST_FOOTNOTE: usize = 24;

/// A text without its markup.
pub struct Plain<'a> {
    /// What is left.
    pub text: Cow<'a, str>,
    cuts: Vec<Cut>,
}

/// A place where something was taken out.
struct Cut {
    /// The offset in the plain text.
    at: usize,
    /// How many bytes were taken out here and before.
    removed: usize,
    /// Whether this only accounts for a space that was put in just before.
    follows_space: bool,
}

impl<'a> Plain<'a> {
    /// `source` as it is.
    pub fn verbatim(source: &'a str) -> Self {
        Self { text: source.into(), cuts: Vec::new() }
    }

    /// `source` without its markup.
    pub fn of(source: &'a str) -> Self {
        let markup = find_markup(source);
        if markup.is_empty() {
            return Self::verbatim(source);
        }
        let mut text = String::with_capacity(source.len());
        let mut cuts = Vec::with_capacity(markup.len());
        let mut done = 0;
        for range in markup {
            text.push_str(&source[done..range.start]);
            done = range.end;
            cuts.push(Cut { at: text.len(), removed: done - text.len(), follows_space: false });
            // "ended[3]Next" must not become one word.
            // The space stands for no byte of the source.
            let parts_words = source[range].ends_with(']')
                && source[done..].starts_with(char::is_alphanumeric)
                && text.ends_with(|c: char| !c.is_whitespace());
            if parts_words {
                text.push(' ');
                cuts.push(Cut { at: text.len(), removed: done - text.len(), follows_space: true });
            }
        }
        text.push_str(&source[done..]);
        Self { text: text.into(), cuts }
    }

    /// The bytes of the source that `range` came from, without the markup at its edges.
    pub fn source(&self, range: Range<usize>) -> Range<usize> {
        let start = self.after_cuts(range.start);
        start..self.before_cuts(range.end).max(start)
    }

    /// The bytes of the source that `range` came from, with the markup at its edges.
    pub fn source_with_markup(&self, range: Range<usize>) -> Range<usize> {
        self.before_cuts(range.start)..self.after_cuts(range.end)
    }

    fn before_cuts(&self, offset: usize) -> usize {
        let is_before = |cut: &Cut| cut.at < offset || (cut.at == offset && cut.follows_space);
        offset + self.removed_by(self.cuts.partition_point(is_before))
    }

    fn after_cuts(&self, offset: usize) -> usize {
        offset + self.removed_by(self.cuts.partition_point(|cut| cut.at <= offset))
    }

    /// How many bytes the first `count` cuts took out.
    fn removed_by(&self, count: usize) -> usize {
        self.cuts[..count].last().map_or(0, |cut| cut.removed)
    }
}

/// `text` as names and sentences are read from it, without Markdown's marks, addresses, footnote
/// marks and soft hyphens.
pub fn without_markup(text: &str) -> Cow<'_, str> {
    Plain::of(text).text
}

/// The markup in `text`, by position and without overlaps.
fn find_markup(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut markup = Vec::new();
    // The "](address)" of the link whose text is being read.
    let mut link_tail: Option<Range<usize>> = None;
    let has_address = text.contains("://") || text.contains("www.");
    let may_be_markup = |&byte: &u8| {
        matches!(
            byte,
            b'-' | b'[' | b']' | b'!' | b'*' | b'_' | b'`' | b'~' | b'>' | 0xc2 | 0xe2 | 0xef
        ) || (has_address && matches!(byte, b'h' | b'w'))
    };
    let mut at = 0;
    while let Some(skipped) = bytes[at..].iter().position(may_be_markup) {
        at += skipped;
        if let Some(tail) = link_tail.take_if(|tail| tail.start <= at) {
            if tail.end > at {
                markup.push(at..tail.end);
                at = tail.end;
            }
            continue;
        }
        let length = match bytes[at] {
            b'[' if link_tail.is_none() => {
                link_tail = find_link_tail(text, at);
                if link_tail.is_some() { 1 } else { footnote_length(text, at) }
            }
            b'!' if bytes.get(at + 1) == Some(&b'[') => image_length(text, at),
            b'*' | b'_' | b'`' | b'~' => emphasis_length(text, at),
            b'>' if at == 0 || bytes[at - 1] == b'\n' => run_length(&bytes[at..], b"> "),
            b'-' => hyphenation_length(text, at),
            b'h' | b'w' => address_length(text, at),
            0xc2 | 0xe2 | 0xef => unread_character_length(text, at),
            _ => 0,
        };
        if length > 0 {
            markup.push(at..at + length);
        }
        at += length.max(1);
    }
    markup
}

fn run_length(bytes: &[u8], of: &[u8]) -> usize {
    bytes.iter().take_while(|byte| of.contains(byte)).count()
}

/// The `](address)` of the Markdown link that opens at `open`.
fn find_link_tail(text: &str, open: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let mut label = bytes[open + 1..].iter().take(LONGEST_LINK);
    let close = open + 1 + label.position(|byte| matches!(byte, b'[' | b']'))?;
    if !bytes[close..].starts_with(b"](") {
        return None;
    }
    // Addresses hold brackets of their own, and a space only before a title in quotes.
    let mut depth = 0;
    let mut has_title = false;
    for at in (close + 1..bytes.len()).take(LONGEST_LINK) {
        match bytes[at] {
            b'(' => depth += 1,
            b')' if depth == 1 => return Some(close..at + 1),
            b')' => depth -= 1,
            b' ' if has_title || bytes.get(at + 1) == Some(&b'"') => has_title = true,
            b' ' | b'\n' | b'[' => return None,
            _ => {}
        }
    }
    None
}

/// The length of the Markdown image at `at`, whose description is no part of the sentence.
fn image_length(text: &str, at: usize) -> usize {
    // In "Stop![3](...)" the mark belongs to the word.
    if text[..at].ends_with(char::is_alphanumeric) {
        return 0;
    }
    find_link_tail(text, at + 1).map_or(0, |tail| tail.end - at)
}

/// The length of a mark such as `[3]`, `[4, 5]`, `[b]`, `[^note]` or `[citation needed]`.
fn footnote_length(text: &str, open: usize) -> usize {
    let rest = &text[open + 1..];
    let Some(length) = rest.bytes().take(LONGEST_FOOTNOTE + 1).position(|byte| byte == b']') else {
        return 0;
    };
    let inside = &rest[..length];
    let numbers = ["note ", "nb "].iter().find_map(|word| inside.strip_prefix(word));
    let numbers = numbers.unwrap_or(inside).split([',', '-', '–']);
    let is_number = |part: &str| part.trim().parse::<u16>().is_ok_and(|number| number < 1000);
    // "[s]he" and "walk[s]" are a quotation's changes, so a letter must follow a mark.
    let is_letter = matches!(inside.as_bytes(), [b'a'..=b'z'])
        && text[..open].ends_with(|c: char| c.is_ascii_punctuation() && c != '"');
    let is_remark = inside.ends_with(" needed") || matches!(inside, "edit" | "who?" | "when?");
    if is_letter || is_remark || inside.starts_with('^') || numbers.into_iter().all(is_number) {
        length + 2 + page_length(&text[open + length + 2..], &text[..open])
    } else {
        0
    }
}

/// The length of a page such as `: 23` at the start of `after`, which follows a footnote mark.
/// Only after the end of a sentence, in `before`, can it be nothing else.
fn page_length(after: &str, before: &str) -> usize {
    let Some(page) = after.strip_prefix(':').filter(|_| before.ends_with(['.', ']'])) else {
        return 0;
    };
    let page = page.trim_start_matches([' ', '\u{200a}']);
    let rest = page.trim_start_matches(|c: char| c.is_ascii_digit() || c == '–');
    if rest.len() < page.len() { after.len() - rest.len() } else { 0 }
}

/// The length of the marks at `at` if they open or close emphasis, as they do at a word's edge.
fn emphasis_length(text: &str, at: usize) -> usize {
    let bytes = text.as_bytes();
    let mark = bytes[at];
    if at > 0 && bytes[at - 1] == mark {
        return 0;
    }
    let length = run_length(&bytes[at..], &[mark]);
    let before = text[..at].chars().next_back().unwrap_or(' ');
    let after = text[at + length..].chars().next().unwrap_or(' ');
    let stands_alone = before.is_whitespace() && after.is_whitespace();
    let is_within_word = before.is_alphanumeric() && after.is_alphanumeric();
    // One tilde means "about", and two backticks are a typewriter's opening quote.
    let is_other_mark = (mark == b'~' && length != 2) || (mark == b'`' && length != 1);
    if stands_alone || is_within_word || is_other_mark { 0 } else { length }
}

/// The length of the web address at `at`, without the punctuation after it.
fn address_length(text: &str, at: usize) -> usize {
    let rest = &text[at..];
    let is_address = ["http://", "https://", "www."].iter().any(|start| rest.starts_with(start));
    if !is_address || text[..at].ends_with(char::is_alphanumeric) {
        return 0;
    }
    let ends = |c: char| c.is_whitespace() || matches!(c, '<' | '>' | '"' | ']' | '。' | '，');
    let address = &rest[..rest.find(ends).unwrap_or(rest.len())];
    address.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '\'', '*']).len()
}

/// The length of the hyphen at `at` and its line break, if they only break a word.
fn hyphenation_length(text: &str, at: usize) -> usize {
    let Some(next_line) = text[at..].strip_prefix("-\n") else { return 0 };
    let is_no_letter = |c: char| !c.is_alphabetic();
    let first = text[..at].rsplit(is_no_letter).next().unwrap_or_default();
    let second = next_line.split(is_no_letter).next().unwrap_or_default();
    // The hyphen of "Oslo-based" is its own.
    let is_compound =
        first.starts_with(char::is_uppercase) && second.len() > 4 && second.ends_with("ed");
    if !first.is_empty() && second.starts_with(char::is_lowercase) && !is_compound { 2 } else { 0 }
}

/// The length of a soft hyphen or the like, or of a footnote's dagger or raised number.
fn unread_character_length(text: &str, at: usize) -> usize {
    let rest = &text[at..];
    if rest.starts_with("\u{ad}\n") && !rest.starts_with("\u{ad}\n\n") {
        return "\u{ad}\n".len();
    }
    if let Some(first) = rest.chars().next().filter(|&c| has_no_width(c)) {
        // A zero-width space parts words, unless the case of its neighbours shows them to be one.
        let after = &rest[first.len_utf8()..];
        let is_within_word = text[..at].ends_with(char::is_uppercase)
            || (text[..at].ends_with(char::is_lowercase) && after.starts_with(char::is_lowercase));
        return if first != '\u{200b}' || is_within_word { first.len_utf8() } else { 0 };
    }
    let is_superscript = |c: char| matches!(c, '¹' | '²' | '³' | '⁰' | '⁴'..='⁹' | '†' | '‡');
    if !rest.starts_with(is_superscript) {
        return 0;
    }
    // After a number or a unit, as in "km²", it is a power.
    let before = &text[..at];
    let letters = before.chars().rev().take(3).take_while(|c| c.is_alphabetic()).count();
    if letters == 3 || before.ends_with(['.', ',', '!', '?', '"', '”']) {
        rest.len() - rest.trim_start_matches(is_superscript).len()
    } else {
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_goes() {
        let cases = [
            ("**Orm** and _Vask_ use `Kelda`.", "Orm and Vask use Kelda."),
            ("[Orm](https://a.test/Vask_(firm) \"Kelda\") won", "Orm won"),
            ("![Kelda's logo](logo.png)Orm won", "Orm won"),
            ("[**Orm**](/a) won, see www.a.test/Vask.", "Orm won, see ."),
            ("It ended.[3][4, 7] Then[citation needed] not.[a]", "It ended. Then not."),
            ("It ended[^1]Orm won.¹² So did Vask²", "It ended Orm won. So did Vask"),
            ("It ended.[1]: 23 Orm won.† So", "It ended. Orm won. So"),
            ("Kel\u{200b}da met\u{200b}Orm\u{202c}ley", "Kelda met\u{200b}Ormley"),
            ("Oslo-\nbased Kel-\nda ac-\nquired it", "Oslo-\nbased Kelda acquired it"),
            ("> Kel\u{ad}da met\n> Or\u{ad}\nmley", "Kelda met\nOrmley"),
        ];
        for (text, plain) in cases {
            assert_eq!(without_markup(text), plain);
        }
    }

    #[test]
    fn what_only_looks_like_markup_stays() {
        let text = "* E*Trade's 3 * 4 km² of a_b, ~5 [the firm](sic or not) in [2019] ``walk[s]''";
        assert_eq!(without_markup(text), text);
    }

    #[test]
    fn offsets_map_back_with_or_without_the_marks() {
        let source = "**[Kel\u{ad}da](/k) won.**[1]Orm lost.";
        let plain = Plain::of(source);
        assert_eq!(plain.text, "Kelda won. Orm lost.");
        assert_eq!(&source[plain.source(0..5)], "Kel\u{ad}da");
        assert_eq!(&source[plain.source(11..14)], "Orm");
        assert_eq!(&source[plain.source_with_markup(11..20)], "Orm lost.");
        assert_eq!(&source[plain.source_with_markup(0..5)], "**[Kel\u{ad}da](/k)");
    }
}

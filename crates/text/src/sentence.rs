//! Finds where sentences end.
//!
//! Sentences cover every token, in order. A name is never cut, whatever marks it holds.

use std::ops::Range;

use crate::lexicon::{
    DOMAINS, FUNCTION_WORDS, INSTITUTIONS, LEADING_ABBREVIATIONS, LEGAL_FORMS, OFFICES, OPENERS,
    SUFFIXES, TITLES, is_abbreviation, is_verb,
};
use crate::lines::hard_breaks;
use crate::token::{Case, Kind, Tokens};

/// Text that runs on without an end is cut after this many tokens.
pub const LONGEST_SENTENCE: usize = 1000;

/// How many tokens before a doubtful stop are searched for a verb.
const CLAUSE_WINDOW: usize = 40;

/// The most words in the name that a sentence is taken to start with.
const LONGEST_SUBJECT: usize = 4;

/// Splits the tokens of `text` into sentences. `names` are runs of tokens in ascending order.
pub fn sentences(
    text: &str,
    tokens: &Tokens,
    names: impl Iterator<Item = Range<usize>>,
) -> Vec<Range<usize>> {
    let mut names = names.peekable();
    let mut breaks = hard_breaks(text, tokens).into_iter().peekable();
    let mut found = Vec::new();
    let mut start = 0;
    // The furthest end of the names that start before the token in hand.
    let mut names_end = 0;
    for next in 1..tokens.len() {
        while let Some(name) = names.next_if(|name| name.start < next) {
            names_end = names_end.max(name.end);
        }
        let is_break = breaks.next_if_eq(&next).is_some();
        if names_end > next {
            continue;
        }
        let gap = Gap {
            tokens,
            start,
            next,
            ends_name: names_end == next,
            starts_name: names.peek().is_some_and(|name| name.start == next),
        };
        if is_break
            || next - start >= LONGEST_SENTENCE
            || gap.ends_sentence()
            || gap.follows_footnote()
        {
            found.push(start..next);
            start = next;
        }
    }
    if start < tokens.len() {
        found.push(start..tokens.len());
    }
    found
}

/// The stretches of `text` that a finder reads, which depend on the text alone.
///
/// They are its sentences, except that "Zoopa! Stores" is left whole for the finder to judge.
pub fn finder_sentences(text: &str, tokens: &Tokens) -> Vec<Range<usize>> {
    let may_be_name = |&mark: &usize| {
        tokens[mark].kind == Kind::Mark
            && tokens.text(mark) == "!"
            && tokens.is_attached(mark)
            && tokens.is_capitalised(mark - 1)
            && tokens.is_capitalised(mark + 1)
            && !opens(tokens, mark + 1)
            && text.get(tokens[mark].source.end..tokens[mark + 1].source.start) == Some(" ")
            // Without this a text of such words would be one endless stretch.
            && tokens.text(mark + 2) != "!"
    };
    sentences(text, tokens, (1..tokens.len()).filter(may_be_name).map(|mark| mark..mark + 2))
}

/// The place between two tokens, where a sentence may end.
struct Gap<'a> {
    tokens: &'a Tokens,
    /// The first token of the sentence so far.
    start: usize,
    /// The token after the gap.
    next: usize,
    /// Whether the token before is the last of a name, as in "Yahoo!".
    ends_name: bool,
    /// Whether the token after is the first of a name.
    starts_name: bool,
}

impl Gap<'_> {
    /// Whether a closing mark stands just before, with any quotes or brackets after it.
    fn ends_sentence(&self) -> bool {
        let Self { tokens, next, .. } = *self;
        if tokens[next - 1].kind != Kind::Mark {
            return false;
        }
        let closes = |at| matches!(tokens.text(at), "\"" | "'" | ")" | "]" | "」" | "»");
        let before = (0..next).rev().take(3);
        let closers = before.take_while(|&at| closes(at) && tokens.is_attached(at)).count();
        let mark = next - 1 - closers;
        let ends = match tokens.text(mark) {
            "。" | "！" | "？" | "।" => !closes(next),
            "." | "!" | "?" if tokens.is_attached(next) => self.lacks_space_after(mark),
            _ if tokens.is_attached(next) => false,
            "!" | "?" | "…" => !self.continues_in_lower_case(),
            "." if tokens.is_attached(mark) => self.stop_ends(mark - 1),
            "." => true,
            _ => false,
        };
        ends && (!self.ends_name || opens(tokens, next) || self.parts_two_clauses())
    }

    /// Whether a full stop and a footnote's number stand just before, as in "year.1" or "year.(1)".
    fn follows_footnote(&self) -> bool {
        let Self { tokens, next, .. } = *self;
        let brackets = usize::from(tokens.text(next - 1) == ")");
        let Some(word) = next.checked_sub(3 + 2 * brackets) else { return false };
        let number = next - 1 - brackets;
        tokens.text(word + 1) == "."
            && tokens[number].kind == Kind::Number
            && (brackets == 0 || tokens.text(number - 1) == "(")
            && (word + 1..next).all(|at| tokens.is_attached(at))
            && !tokens.is_attached(next)
            && tokens.is_capitalised(next)
            // A short word may be an abbreviation, as in "No.1 Bank".
            && tokens[word].kind == Kind::Word
            && tokens.text(word).len() > 3
    }

    fn continues_in_lower_case(&self) -> bool {
        self.tokens.is_lower_word(self.next) && !self.starts_name
    }

    /// Whether the full stop after the token at `before` ends a sentence or only an abbreviation.
    fn stop_ends(&self, before: usize) -> bool {
        let Self { tokens, next, .. } = *self;
        let word = tokens.text(before);
        if TITLES.has(word) || (word == "no" && tokens[next].kind == Kind::Number) {
            return false;
        }
        if is_shortened(tokens, before) {
            return opens(tokens, next) || (self.may_close(before) && self.parts_two_clauses());
        }
        if !self.continues_in_lower_case() {
            return true;
        }
        // The word before may be an abbreviation that no list has, or the last of three dots.
        let is_in_name = tokens.is_capitalised(before) && before > self.start;
        let is_unlisted = is_in_name && (word.len() <= 5 || is_verb(tokens, next));
        word.len() > 3 && !is_unlisted
    }

    /// Whether the abbreviation at `at` is of a kind that a sentence can end with.
    fn may_close(&self, at: usize) -> bool {
        let tokens = self.tokens;
        let word = tokens.text(at);
        if word.chars().count() > 1 {
            return !LEADING_ABBREVIATIONS.has(word);
        }
        // One letter is a person's initial, unless it is the last of "in the U.S.".
        let back = |steps: usize| tokens.text(at.wrapping_sub(steps));
        back(1) == "." && back(3) == "the" && matches!(back(4), "in" | "to" | "from" | "across")
    }

    /// Whether the mark at `mark`, which no space follows, ends a sentence all the same.
    fn lacks_space_after(&self, mark: usize) -> bool {
        let Self { tokens, next, .. } = *self;
        if !tokens.is_attached(mark) || tokens[next].kind != Kind::Word {
            return false;
        }
        let before = mark - 1;
        if tokens.text(before).len() == 1 && tokens[before].kind == Kind::Word {
            return false;
        }
        if is_shortened(tokens, before) {
            return self.may_close(before)
                && opens(tokens, next)
                && !TITLES.has(tokens.text(before));
        }
        let last = tokens.text(before);
        // Between two words in capitals it belongs to a name, as in "ASP.NET".
        let is_plain = tokens.is_lower_word(before) || tokens.is(before, Kind::Number);
        let is_whole_word = last.len() > 2 && (is_plain || tokens[next].case == Case::Capital);
        let follows_prose =
            matches!(last, "%" | ")") || (is_whole_word && !tokens.is_attached(before));
        let is_call = tokens.text(next + 1) == "(" && tokens.is_attached(next + 1);
        let may_open = tokens.is_capitalised(next) && !DOMAINS.has(tokens.text(next));
        (may_open && follows_prose && !is_call)
            || (may_open && tokens[next].capitals == 1 && opens(tokens, next))
            || self.parts_two_clauses()
    }

    /// Whether prose stands before the gap, and after it a name that is the subject of a verb.
    fn parts_two_clauses(&self) -> bool {
        let Self { tokens, start, next, .. } = *self;
        let is_name_word = |&at: &usize| {
            let word = tokens.text(at);
            // These continue the name before, as in "Orm Inc. Chairman" and "U.S. Navy".
            let continues = ((OFFICES.has(word) || INSTITUTIONS.has(word)) && at < next + 2)
                || ((SUFFIXES.has(word) || LEGAL_FORMS.has(word)) && at == next);
            tokens.is_capitalised(at) && !DOMAINS.has(word) && !continues
        };
        let after = next + (next..next + LONGEST_SUBJECT).take_while(is_name_word).count();
        let is_subject = match [tokens.text(after), tokens.text(after + 1)] {
            [",", "a" | "an" | "which" | "who"] => true,
            ["'", "s"] | ["also" | "then" | "later", _] => tokens.is_lower_word(after + 1),
            _ => is_verb(tokens, after),
        };
        let is_predicate = |at: usize| {
            let word = tokens.text(at);
            let is_present_tense = word.ends_with('s') && !FUNCTION_WORDS.has(word);
            is_verb(tokens, at) || (tokens.is_lower_word(at) && is_present_tense)
        };
        after > next && is_subject && (start..next).rev().take(CLAUSE_WINDOW).any(is_predicate)
    }
}

/// Whether the token at `at` is a listed abbreviation, or looks like one, as "Hldgs" does.
pub fn is_shortened(tokens: &Tokens, at: usize) -> bool {
    let word = tokens.text(at);
    let is_consonant = |byte: u8| byte.is_ascii_lowercase() && !b"aeiouy".contains(&byte);
    let lacks_vowels = tokens[at].case == Case::Capital
        && tokens[at].capitals == 1
        && word.bytes().all(is_consonant);
    is_abbreviation(word) || (lacks_vowels && word.len() > 2)
}

/// Whether the token at `next` is a word that only the start of a sentence would capitalise.
fn opens(tokens: &Tokens, next: usize) -> bool {
    let word = tokens.text(next);
    let is_common = FUNCTION_WORDS.has(word) || OPENERS.has(word);
    // A headline capitalises these too: "Orm Inc. To Buy Vask".
    let is_in_headline = matches!(word, "to" | "and" | "is" | "has" | "of" | "for")
        && tokens.is_capitalised(next + 1)
        && !(0..next).rev().take(8).any(|at| tokens.is_lower_word(at) && tokens.text(at).len() > 3);
    is_common && tokens.is_capitalised(next) && tokens.text(next + 1) != "." && !is_in_headline
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        let tokens = Tokens::of(text);
        let found = sentences(text, &tokens, std::iter::empty());
        found.iter().map(|run| &text[tokens.source(run)]).collect()
    }

    /// Checks texts in which `¦` marks each end of a sentence but the last.
    fn check(marked: &[&str]) {
        for marked in marked {
            let expected: Vec<_> = marked.split('¦').map(str::trim).collect();
            assert_eq!(split(&marked.replace('¦', "")), expected);
        }
    }

    #[test]
    fn abbreviations_do_not_end_a_sentence() {
        let first = "Dr. J. A. Lee of Acme Inc. met U.S. Senator Ray in the U.S.";
        assert_eq!(
            split(&format!("{first} He said \"no.\" Why?")),
            [first, "He said \"no.\"", "Why?"]
        );
        check(&[
            "Norvane Intl. bought Tellwick.",
            "Orm Hldgs. Buys Vask Indus. and Kelda",
            "Orm Pharmaceut. agreed to sell.",
            "Orm Inc. To Buy Vask",
            "He said that Orm Corp. Chairman Ivo Rask was leaving.",
            "A man who served in the U.S. Army was hurt.",
            "She met Gen. Rask and Ivo B. Dahl said so.",
            "Shares of Orm Inc. Japan fell.",
            "Rask drew it and Dahl Bros. Company built it.",
        ]);
    }

    #[test]
    fn an_abbreviation_ends_a_sentence_before_a_new_subject() {
        check(&[
            "Orm will buy Vask Ltd.¦ Kelda Foods has sued.",
            "Orm bought Vask Ltd.¦ Kelda Corp sued.",
            "Orm hired Ivo Rask Jr.¦ Kelda, a rival, did not.",
            "Orm makes shoes for Vask Inc.¦ For Kelda it makes hats.",
            "Orm opened shops in the U.S.¦ Kelda closed some.",
            "Orm is based in Fresno, Calif.¦ Kelda's office is not.",
        ]);
    }

    #[test]
    fn a_missing_space_does_not_join_sentences() {
        check(&[
            "Orm won in 2019.¦The rest lost.¦Kelda left!¦Nobody minded.",
            "Orm bought Vask.¦Kelda sued them.",
            "It looks cheap.¦KWB Homes (KWB) doubled in 2021.¦VaskSoft rose 3%.¦Kelda too.",
            "Orm uses ASP.NET, Vask.com, Kelda.Com and notes.txt in St.Ives.",
            "Orm hired Mr.Rask and J.Dahl said so.",
        ]);
    }

    #[test]
    fn headlines_end_at_the_line_and_wrapped_prose_does_not() {
        assert_eq!(split("Acme buys Globex\nInitech sues Hooli").len(), 2);
        assert_eq!(split("Acme said that it\nwill buy a part of\nGlobex.").len(), 1);
        assert_eq!(split("a title\n\nand a text").len(), 2);
        check(&[
            "When the long winter had all\nbut passed, the board of Orm\nFoods wrote a note to Dr.\nRask about it.¦\nHe left.",
            "Last year Orm quietly sold\nVask to its founders.",
            "Orm wins big¦\nKelda said on Monday that it would appeal.",
            "# What Orm is known for¦\nships and trains¦\n- Vask, and¦\n- Kelda",
        ]);
    }

    #[test]
    fn a_name_in_lower_case_starts_a_sentence() {
        let text = "Orm won the bid. ekko lost.";
        let tokens = Tokens::of(text);
        assert_eq!(sentences(text, &tokens, std::iter::once(5..6)), [0..5, 5..8]);
    }

    #[test]
    fn endless_text_is_cut() {
        assert_eq!(split(&"word ".repeat(LONGEST_SENTENCE * 2 + 1)).len(), 3);
    }
}

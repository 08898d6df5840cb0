//! Asks a finder for names, and mends what it answers.
//!
//! The finder is not trusted. What comes out is whole tokens within one of its sentences, by
//! position and without overlaps, and depends on the text and the finder alone.

use std::borrow::Cow;
use std::ops::Range;

use relflow_core::name_type::{NameType, Span};

use crate::countries::Country;
use crate::folding::{
    SpellingKeys, core, is_possessive, legal_suffix_end, ticker_end, without_possessive,
};
use crate::lexicon::{
    CALENDAR, DESCRIPTORS, DOMAINS, FUNCTION_WORDS, LEGAL_FORMS, OFFICES, SUFFIXES, TITLES, VERBS,
    WIRE_LABELS, WORDY_SUFFIXES, is_verb,
};
use crate::name::LONGEST_NAME;
use crate::phrases::is_currency;
use crate::sentence::{finder_sentences, is_shortened};
use crate::symbols::is_symbol_of;
use crate::token::{Case, Kind, Tokens};

/// A longer span is a finder's mistake.
const MOST_TOKENS: usize = 32;

/// A name that nobody listed, at one place.
#[derive(Clone, Debug)]
pub struct Tagged {
    /// Its tokens.
    pub run: Range<usize>,
    /// What the finder took it for. `None` where it was found by its spelling alone.
    pub name_type: Option<NameType>,
}

/// What a finder reads of the sentence at `run`. Its bytes lie as they do in `text`.
pub fn finder_text<'a>(text: &'a str, tokens: &Tokens, run: &Range<usize>) -> Cow<'a, str> {
    let sentence = &text[tokens.source(run)];
    if sentence.contains('\n') { sentence.replace('\n', " ").into() } else { sentence.into() }
}

/// The names that `find` reports in the sentences of `text`.
pub fn find_names(
    text: &str,
    tokens: &Tokens,
    find: &mut dyn FnMut(&str) -> Vec<Span>,
) -> Vec<Tagged> {
    let mut names = Vec::new();
    for run in finder_sentences(text, tokens) {
        let read = finder_text(text, tokens, &run);
        let mut spans = find(&read);
        spans.retain(|span| {
            let written = read.get(span.start as usize..span.end as usize);
            written.is_some_and(|written| !written.is_empty())
        });
        spans
            .sort_unstable_by_key(|span| (span.start, std::cmp::Reverse(span.end), span.name_type));
        let mut sentence = Sentence { tokens, done: run.start, run, names: &mut names };
        for span in spans {
            sentence.add(span);
        }
    }
    names
}

/// One sentence, whose names are added from left to right.
struct Sentence<'a> {
    tokens: &'a Tokens,
    run: Range<usize>,
    /// The first token that no name or ticker has taken.
    done: usize,
    names: &'a mut Vec<Tagged>,
}

impl Sentence<'_> {
    fn add(&mut self, span: Span) {
        let tokens = self.tokens;
        let sentence = &tokens[self.run.clone()];
        let offset = sentence[0].source.start;
        let start =
            sentence.partition_point(|token| token.source.end <= offset + span.start as usize);
        let end = sentence.partition_point(|token| token.source.start < offset + span.end as usize);
        let mut run = (self.run.start + start).max(self.done)..self.run.start + end;
        if run.is_empty() || run.len() > MOST_TOKENS {
            return;
        }
        if let Some(open) = run.clone().find(|&at| ticker_end(tokens, at).is_some()) {
            run.end = open;
        }
        let ends_in_symbol =
            run.len() > 1 && is_symbol_of(tokens, run.start..run.end - 1, run.end - 1);
        run.end -= usize::from(ends_in_symbol && span.name_type != NameType::Place);
        // In "Orm Inc of Duluth" and "Orm Inc. Vask Corp" the first name ends with its suffix.
        let follows_suffix = |at: usize| {
            let suffix = at - 1 - usize::from(tokens.text(at - 1) == ".");
            SUFFIXES.has(tokens.text(suffix))
        };
        let is_of = |at: usize| tokens.text(at) == "of" && tokens.text(at + 1) != "america";
        let starts_company = |at: usize| {
            let rest = core(tokens, at..run.end);
            tokens.is_capitalised(at)
                && legal_suffix_end(tokens, at, run.end).is_none()
                && (rest.end < run.end || is_verb(tokens, run.end) && tokens.text(at - 1) == ".")
        };
        // "The UK-Norway talks" has two countries.
        let parts_countries = |&at: &usize| {
            tokens.text(at) == "-"
                && is_country(tokens, run.start..at)
                && is_country(tokens, at + 1..run.end)
        };
        if let Some(hyphen) = (run.start + 1..run.end.saturating_sub(1)).find(parts_countries) {
            self.add_run(run.start..hyphen, NameType::Place);
            return self.add_run(hyphen + 1..run.end, NameType::Place);
        }
        let is_seam = |&at: &usize| follows_suffix(at) && (is_of(at) || starts_company(at));
        match (run.start + 2..run.end).find(is_seam) {
            Some(seam) if is_of(seam) => {
                self.add_run(run.start..seam, NameType::Organisation);
                self.add_run(seam + 1..run.end, NameType::Place);
            }
            Some(seam) => {
                self.add_run(run.start..seam, NameType::Organisation);
                self.add_run(seam..run.end, span.name_type);
            }
            None => self.add_run(run, span.name_type),
        }
    }

    fn add_run(&mut self, run: Range<usize>, name_type: NameType) {
        let tokens = self.tokens;
        let mut run = trimmed(tokens, run.start.max(self.done)..run.end, name_type, &self.run);
        if run.is_empty() || is_in_ticker(tokens, run.start) {
            return;
        }
        while run.start >= self.done + 2 && is_ampersand_within(tokens, run.start - 1) {
            run.start -= 2;
        }
        // A finder may leave out the article of "al-Vask", and part "United | States Senate".
        let has_article = matches!(tokens.text(run.start.wrapping_sub(2)), "al" | "el")
            && tokens.text(run.start - 1) == "-"
            && run.start >= self.done + 2;
        run.start -= if has_article { 2 } else { 0 };
        let is_cut_country = |last: &mut Tagged| {
            last.run.end == run.start && is_country(tokens, last.run.start..run.start + 1)
        };
        run.start = self.names.pop_if(is_cut_country).map_or(run.start, |last| last.run.start);
        run.end = self.whole_end(run.end);
        if name_type == NameType::Person && run.len() > 1 && has_syllable(tokens, run.end) {
            run.end += 2;
        }
        run.end = suffixed_end(tokens, run.end, self.run.end, Some(name_type));
        if is_name(tokens, &run) {
            let has_symbol =
                name_type != NameType::Place && is_symbol_of(tokens, run.clone(), run.end);
            self.done = run.end + usize::from(has_symbol);
            self.names.push(Tagged { run, name_type: Some(name_type) });
        }
    }

    /// Where the name ends if a finder stopped at a mark within it.
    fn whole_end(&self, mut end: usize) -> usize {
        let tokens = self.tokens;
        while end + 1 < self.run.end && tokens.is_attached(end) {
            let next = tokens.text(end + 1);
            let goes_on = match tokens.text(end) {
                "&" => is_ampersand_within(tokens, end),
                "." => tokens.is_attached(end + 1) && DOMAINS.has(next),
                "!" => {
                    tokens.is_capitalised(end + 1) && (DESCRIPTORS.has(next) || SUFFIXES.has(next))
                }
                _ => false,
            };
            if !goes_on {
                break;
            }
            end += 2;
        }
        end + usize::from(end < self.run.end && is_own_stop(tokens, end))
    }
}

fn is_country(tokens: &Tokens, run: Range<usize>) -> bool {
    Country::named(SpellingKeys::of_run(tokens, run).folded).is_some()
}

/// Whether a hyphen at `at` adds the last syllable of a name such as "Han Min-su", and no participle.
fn has_syllable(tokens: &Tokens, at: usize) -> bool {
    let is_tied = tokens.text(at) == "-" && tokens.is_attached(at) && tokens.is_attached(at + 1);
    is_tied
        && tokens.is_lower_word(at + 1)
        && tokens.text(at + 1).len() <= 5
        && !is_verb(tokens, at + 1)
}

/// Whether the token at `at` is the "&" of "Q&B".
fn is_ampersand_within(tokens: &Tokens, at: usize) -> bool {
    tokens.text(at) == "&"
        && tokens.is_attached(at)
        && tokens.is_attached(at + 1)
        && tokens.is_capitalised(at - 1)
        && tokens.is_capitalised(at + 1)
}

/// Whether the token at `at` is a full stop that belongs to the word before it.
fn is_own_stop(tokens: &Tokens, at: usize) -> bool {
    if tokens.text(at) != "." || !tokens.is_attached(at) {
        return false;
    }
    match tokens.text(at - 1) {
        "llc" | "llp" | "plc" | "gmbh" => false,
        letter if letter.len() == 1 => tokens.text_before(at - 1) == ".",
        _ => is_shortened(tokens, at - 1),
    }
}

/// Whether the word at `at` is the "Why" or the "Did" with which `sentence` asks or explains.
fn opens_question(tokens: &Tokens, at: usize, sentence: &Range<usize>) -> bool {
    let word = tokens.text(at);
    let is_question = tokens.text(sentence.end - 1) == "?";
    let is_opener = matches!(word, "why" | "how" | "what" | "when" | "where")
        || (is_question && (FUNCTION_WORDS.has(word) || VERBS.has(word)));
    at == sentence.start && tokens[at].case != Case::Upper && word != "the" && is_opener
}

/// `run` without the marks, small words, labels, titles and possessive at its edges.
fn trimmed(
    tokens: &Tokens,
    mut run: Range<usize>,
    name_type: NameType,
    sentence: &Range<usize>,
) -> Range<usize> {
    let is_small = |at: usize| tokens.is_lower_word(at) && FUNCTION_WORDS.has(tokens.text(at));
    let is_label = |&at: &usize| {
        tokens[at].case == Case::Upper
            && tokens.text(at + 1) == "-"
            && WIRE_LABELS.has(tokens.text(at))
    };
    run.start = run.clone().rfind(is_label).map_or(run.start, |label| label + 1);
    run.start += usize::from(run.len() > 1 && opens_question(tokens, run.start, sentence));
    if name_type == NameType::Person {
        // The last word stays, since "Judge" and "General" are surnames too.
        let is_title = |&at: &usize| TITLES.has(tokens.text(at)) || OFFICES.has(tokens.text(at));
        let title = (run.start..run.end.saturating_sub(1)).rfind(is_title);
        run.start = title.map_or(run.start, |title| title + 1);
    }
    while !run.is_empty() && (tokens.is(run.start, Kind::Mark) || is_small(run.start)) {
        run.start += 1;
    }
    while !run.is_empty() {
        run.end = without_possessive(tokens, run.clone());
        let last = run.end - 1;
        let is_kept = match tokens.text(last) {
            "+" | "#" => tokens.is_attached(last),
            ")" => run.clone().any(|at| tokens.text(at) == "("),
            _ => !tokens.is(last, Kind::Mark) && (!is_small(last) || tokens.is_attached(last)),
        };
        if is_kept {
            break;
        }
        run.end = last;
    }
    run
}

/// Whether the token at `at` is an exchange or a symbol, in brackets or as in "NYSE:ORM".
pub fn is_in_ticker(tokens: &Tokens, at: usize) -> bool {
    let is_joint = |colon: usize| {
        tokens.text(colon) == ":"
            && tokens.is_attached(colon)
            && tokens.is_attached(colon + 1)
            && tokens[colon - 1].case == Case::Upper
            && tokens[colon + 1].case == Case::Upper
            && tokens.text(colon + 1).len() <= 5
            && matches!(tokens.text(colon - 1), "nyse" | "nasdaq" | "tsx" | "asx" | "lse" | "otc")
    };
    let mut openings = (0..at).rev().take(12).filter(|&open| tokens[open].kind == Kind::Mark);
    is_joint(at + 1)
        || is_joint(at.wrapping_sub(1))
        || openings.any(|open| ticker_end(tokens, open).is_some_and(|end| end > at))
}

/// Where the name that reaches `end` ends with its legal suffixes, at `limit` at most.
pub fn suffixed_end(
    tokens: &Tokens,
    mut end: usize,
    limit: usize,
    name_type: Option<NameType>,
) -> usize {
    // A bound, so that a text of nothing but suffixes makes no endless name.
    let limit = limit.min(end + MOST_TOKENS);
    while let Some(mut further) = legal_suffix_end(tokens, end, limit) {
        if tokens.text(further - 1) == "." && !is_own_stop(tokens, further - 1) {
            further -= 1;
        }
        let word = (end..further).find(|&at| !matches!(tokens.text(at), "," | "&" | "and"));
        let word = word.unwrap_or(end);
        // "Orm Limited Edition", "Orm co-founder" and "Denver, CO" have no suffix.
        let is_joined = tokens.is_attached(further) && tokens.text(further) == "-";
        let is_wordy = WORDY_SUFFIXES.has(tokens.text(word)) || tokens.text(word) == "company";
        let is_likely = tokens.is_capitalised(word)
            && !matches!(name_type, Some(NameType::Person | NameType::Place))
            && !(is_wordy && tokens.is_capitalised(further) && tokens.text(word) != "corporation");
        if is_joined || !(SUFFIXES.has(tokens.text(word)) || is_likely) {
            break;
        }
        end = further;
    }
    end
}

/// Whether anything at `run` could name a thing.
fn is_name(tokens: &Tokens, run: &Range<usize>) -> bool {
    let core = core(tokens, run.clone());
    let word = tokens.text(core.start);
    let is_form = SUFFIXES.has(word) || WORDY_SUFFIXES.has(word) || LEGAL_FORMS.has(word);
    let is_common =
        FUNCTION_WORDS.has(word) || (CALENDAR.has(word) && is_dated(tokens, core.start));
    let is_idle_word = core.len() == 1
        && (is_form || TITLES.has(word) || (is_common && !is_acronym(tokens, core.start)));
    let has_word = core.clone().any(|at| tokens.is(at, Kind::Word));
    let is_amount = tokens.text_before(run.start) == "$" && word.starts_with(char::is_numeric);
    let is_possessive_tail = is_possessive(tokens, run.start.wrapping_sub(1));
    has_word
        && !is_idle_word
        && !is_possessive_tail
        && !is_amount
        && !is_currency(tokens, run)
        && run.len() <= 2 * MOST_TOKENS
        && tokens.source(run).len() <= LONGEST_NAME
}

/// Whether the word at `at` is "US" or "WHO", and no small word of a headline in capitals.
fn is_acronym(tokens: &Tokens, at: usize) -> bool {
    tokens[at].case == Case::Upper && !matches!(tokens.text(at), "the" | "of" | "to" | "and" | "in")
}

/// Whether the month or day at `at` tells a time, unlike the one in "June said".
fn is_dated(tokens: &Tokens, at: usize) -> bool {
    matches!(tokens.text_before(at), "in" | "on" | "last" | "next" | "since" | "until")
        || tokens.is(at + 1, Kind::Number)
        || tokens.is(at.wrapping_sub(1), Kind::Number)
}

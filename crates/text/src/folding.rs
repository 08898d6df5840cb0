//! The identity of a name across documents: which differences of spelling do not matter.
//!
//! Case, accents, Unicode forms, most punctuation, a leading "The", a possessive, legal suffixes
//! and a ticker are folded away. A name that has none of these keeps the identifier of its exact
//! spelling.

use std::ops::Range;

use relflow_core::id::{NameId, chain, hash};

use crate::lexicon::{LEGAL_FORMS, NAMELIKE_LEGAL_FORMS, SUFFIXES, WORDY_SUFFIXES};
use crate::markup::without_markup;
use crate::name::{name_id, tokens_id};
use crate::token::{Case, Kind, Tokens, composed};

/// The most tokens in a name's legal suffixes together, and in a ticker with its brackets.
const LONGEST_TAIL: usize = 16;

/// The identifiers of one spelling, from the strictest to the loosest.
#[derive(Clone, Copy, Debug)]
pub struct SpellingKeys {
    /// Only case and spacing are folded.
    pub exact: NameId,
    /// So are commas and a last full stop: "Orm, Inc." is "Orm Inc".
    pub literal: NameId,
    /// Everything is folded.
    pub folded: NameId,
}

impl SpellingKeys {
    /// The keys of a spelling that a person or a record gave.
    pub fn of(spelling: &str) -> Self {
        let spelling = composed(spelling);
        let plain = without_markup(&spelling);
        let tokens = Tokens::of(&plain);
        let keys = Self::of_run(&tokens, 0..tokens.len());
        if plain.len() == spelling.len() {
            return keys;
        }
        let exact = name_id(&spelling);
        if tokens.is_empty() {
            return Self { exact, literal: exact, folded: exact };
        }
        Self { exact, ..keys }
    }

    /// The keys of a run of tokens.
    pub fn of_run(tokens: &Tokens, run: Range<usize>) -> Self {
        // Most names are nothing but plain words, which all three keys leave as they are.
        let of_run = &tokens[run.clone()];
        let exact = tokens_id(of_run);
        if of_run.iter().all(|token| token.kind == Kind::Word && token.key == token.hash)
            && core(tokens, run.clone()) == run
        {
            return Self { exact, literal: exact, folded: exact };
        }
        let is_kept = |&at: &usize| match tokens.text(at) {
            "," => false,
            "." => at + 1 < run.end,
            _ => true,
        };
        let literal = run.clone().filter(is_kept).fold(0, |id, at| chain(id, tokens[at].hash));
        let mut words = words(tokens, core(tokens, run)).peekable();
        let folded = if words.peek().is_some() { words_id(words) } else { exact };
        Self { exact, literal: NameId(literal), folded }
    }
}

/// The identifier that a discovered name with this spelling has.
pub fn folded_id(spelling: &str) -> NameId {
    SpellingKeys::of(spelling).folded
}

/// The tokens that `spelling` would have in a document.
pub fn spelling_tokens(spelling: &str) -> Tokens {
    Tokens::of(&without_markup(&composed(spelling)))
}

/// One word of a name. Initials in a row are one word, so "U.S." is "US".
#[derive(Clone, Copy, Debug)]
pub struct NameWord {
    /// The hash of its folded form.
    pub key: u64,
    /// Its first token.
    pub at: usize,
}

/// The identifier of the name that has these words.
pub fn words_id(words: impl IntoIterator<Item = NameWord>) -> NameId {
    NameId(words.into_iter().fold(0, |id, word| chain(id, word.key)))
}

/// The words of the name at `run`.
pub fn words(tokens: &Tokens, mut run: Range<usize>) -> impl Iterator<Item = NameWord> {
    std::iter::from_fn(move || {
        let at = run.find(|&at| !is_idle_mark(tokens.text(at)))?;
        let key = match Initials::at(tokens, at, run.end) {
            Some(initials) => {
                run.start = initials.end;
                hash(initials.letters().as_bytes())
            }
            None if matches!(tokens.text(at), "&" | "＆") => hash(b"and"),
            None => tokens[at].key,
        };
        Some(NameWord { key, at })
    })
}

/// The keys of all words that a name could have at the token `at`, wherever the name ends.
pub fn words_at(tokens: &Tokens, at: usize) -> impl Iterator<Item = u64> {
    let longest = Initials::at(tokens, at, tokens.len()).map_or(at + 1, |initials| initials.end);
    let ends = (at + 1..=longest).step_by(2);
    ends.filter_map(move |end| words(tokens, at..end).next()).map(|word| word.key)
}

/// Whether `token` is punctuation that tells no two names apart, unlike that of "C++" and "C#".
pub fn is_idle_mark(token: &str) -> bool {
    matches!(
        token,
        "." | ","
            | "-"
            | "–"
            | "'"
            | "\""
            | "!"
            | "("
            | ")"
            | ":"
            | ";"
            | "/"
            | "_"
            | "®"
            | "™"
            | "·"
    )
}

/// Two or more single letters with stops between them.
struct Initials {
    letters: [u8; 8],
    count: usize,
    /// The token after the last letter.
    end: usize,
}

impl Initials {
    fn at(tokens: &Tokens, start: usize, limit: usize) -> Option<Self> {
        let mut initials = Self { letters: [0; 8], count: 0, end: start };
        for at in (start..limit).step_by(2).take(initials.letters.len()) {
            let &[letter @ b'a'..=b'z'] = tokens.text(at).as_bytes() else { break };
            initials.letters[initials.count] = letter;
            initials.count += 1;
            initials.end = at + 1;
            if tokens.text(at + 1) != "." {
                break;
            }
        }
        (initials.count > 1).then_some(initials)
    }

    fn letters(&self) -> &str {
        std::str::from_utf8(&self.letters[..self.count]).unwrap_or_default()
    }
}

/// The name at `run` without its article, ticker, possessive and legal suffixes.
pub fn core(tokens: &Tokens, mut run: Range<usize>) -> Range<usize> {
    if run.len() < 2 {
        return run;
    }
    if tokens.text(run.start) == "the" {
        run.start += 1;
    }
    let tail = |run: &Range<usize>| (run.start + 1).max(run.end.saturating_sub(LONGEST_TAIL));
    let is_ticker = |&open: &usize| {
        let end = ticker_end(tokens, open).or_else(|| symbol_end(tokens, run.start, open));
        end == Some(run.end)
    };
    run.end = (tail(&run)..run.end).find(is_ticker).unwrap_or(run.end);
    run.end = without_possessive(tokens, run.clone());
    let starts_suffixes = |&at: &usize| {
        let first = legal_suffix_end(tokens, at, run.end);
        let ends = std::iter::successors(first, |&end| legal_suffix_end(tokens, end, run.end));
        ends.last() == Some(run.end)
    };
    run.end = (tail(&run)..run.end).find(starts_suffixes).unwrap_or(run.end);
    // "Moody's Corp" is "Moody's", and so "Moody".
    run.end = without_possessive(tokens, run.clone());
    run
}

/// Where the name at `run` ends without its "'s".
pub fn without_possessive(tokens: &Tokens, run: Range<usize>) -> usize {
    if run.len() > 2 && is_possessive(tokens, run.end - 2) { run.end - 2 } else { run.end }
}

/// Whether "'s" stands at `at`.
pub fn is_possessive(tokens: &Tokens, at: usize) -> bool {
    matches!(tokens.text(at), "'" | "`" | "´")
        && tokens.text(at + 1) == "s"
        && tokens.is_attached(at + 1)
}

/// Where the legal suffix at `start` ends, with the comma before it and the stop after it.
pub fn legal_suffix_end(tokens: &Tokens, start: usize, limit: usize) -> Option<usize> {
    let at = match [tokens.text(start), tokens.text(start + 1)] {
        [",", _] | ["&" | "and", "co" | "company"] => start + 1,
        // The end of "U.S.A." is no "S.A.".
        _ if tokens.is_attached(start) => return None,
        _ => start,
    };
    if at >= limit {
        return None;
    }
    let is_form = |word| SUFFIXES.has(word) || WORDY_SUFFIXES.has(word) || LEGAL_FORMS.has(word);
    let word = tokens.text(at);
    let end = match Initials::at(tokens, at, limit) {
        Some(initials) => {
            let letters = initials.letters();
            let is_listed = SUFFIXES.has(letters)
                || LEGAL_FORMS.has(letters)
                || NAMELIKE_LEGAL_FORMS.has(letters);
            is_listed.then_some(initials.end)?
        }
        None if is_form(word) => at + 1,
        None if NAMELIKE_LEGAL_FORMS.has(word) && tokens[at].capitals != 1 => at + 1,
        None => return None,
    };
    let has_stop = end < limit && tokens.text(end) == "." && tokens.is_attached(end);
    Some(end + usize::from(has_stop))
}

/// Where the ticker ends whose bracket opens at `open`: `<ORM.N>`, `(ORM.L)` or `(NYSE: ORM)`.
pub fn ticker_end(tokens: &Tokens, open: usize) -> Option<usize> {
    let closing = match tokens.text(open) {
        "(" => ")",
        "<" => ">",
        "[" => "]",
        _ => return None,
    };
    let close = (open + 2..open + LONGEST_TAIL).find(|&at| tokens.text(at) == closing)?;
    let inside = open + 1..close;
    let is_symbol = |at: usize| {
        let is_short = tokens.text(at).len() <= 6;
        let is_capitals = tokens[at].case == Case::Upper || tokens.text(at).len() == 1;
        is_short && (tokens[at].kind == Kind::Number || (is_capitals && tokens.is_capitalised(at)))
    };
    let is_one_word = inside.clone().skip(1).all(|at| tokens.is_attached(at));
    let is_ticker = match inside.clone().find(|&at| tokens.text(at) == ":") {
        Some(colon) => {
            let is_exchange = tokens.is_capitalised(open + 1) && colon - open <= 5;
            is_exchange
                && is_symbol(colon + 1)
                && !inside.clone().any(|at| tokens.is_lower_word(at))
        }
        None if closing == ">" => is_one_word && inside.clone().any(is_symbol),
        None => {
            // A symbol and its market, but not "(U.S.)".
            let has_market = inside.len() == 3 && tokens.text(open + 2) == ".";
            let is_initials = tokens.text(open + 1).len() == 1;
            is_one_word && has_market && !is_initials && is_symbol(open + 1) && is_symbol(open + 3)
        }
    };
    is_ticker.then_some(close + 1)
}

/// Where a bare symbol ends, as in "Orm (ORMX)". That of "Georgia (US)" tells two things apart.
fn symbol_end(tokens: &Tokens, name: usize, open: usize) -> Option<usize> {
    if tokens.text(open) != "(" || tokens.text(open + 2) != ")" {
        return None;
    }
    let symbol = tokens.text(open + 1);
    let starts_alike = symbol.chars().next() == tokens.text(name).chars().next();
    let is_symbol = tokens[open + 1].case == Case::Upper && (starts_alike || symbol.len() > 3);
    is_symbol.then_some(open + 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_fold_alike() {
        let groups: [&[&str]; 7] = [
            &["Orm", "ORM INC", "The Orm Company", "Orm, Inc.", "Orm Co., Ltd.", "Orm's", "orm ag"],
            &["Orm", "Orm S.A.", "Orm S.p.A.", "Orm & Co.", "Orm Corp's", "Orm's Corp", "Orm!"],
            &["Orm", "Orm Inc (NYSE: ORM)", "Orm <ORM.N>", "Orm (ORMX)", "Orm plc (ORM.L)"],
            &["Mérode Vask", "MERODE VASK", "Me\u{301}ro\u{ad}de-Vask", "Ｍｅｒｏｄｅ Vask"],
            &["U.S.", "US", "U.S", "the U. S."],
            &["Dahl & Rask", "Dahl and Rask", "Dahl&Rask LLP"],
            &["J.P. Dahl", "JP Dahl", "J. P. Dahl"],
        ];
        for group in groups {
            for spelling in group {
                assert_eq!(folded_id(spelling), folded_id(group[0]), "{spelling}");
            }
        }
        assert_eq!(folded_id("Kelda Foods"), name_id("Kelda Foods"));
    }

    #[test]
    fn different_names_stay_apart() {
        let pairs = [
            ["U.S.A.", "U."],
            ["C++", "C#"],
            ["Ivo Rask Jr.", "Ivo Rask"],
            ["Georgia (US)", "Georgia"],
            ["Orm (river)", "Orm (town)"],
            ["Vask Spa", "Vask"],
            ["Ana Sá", "Ana"],
            ["The Limited", "The Company"],
            ["!", "."],
        ];
        for [one, other] in pairs {
            assert_ne!(folded_id(one), folded_id(other), "{one}");
        }
    }
}

//! Finds names that nobody listed: runs of capitalised words in one sentence.

use std::ops::Range;

use crate::lexicon::{CALENDAR, FUNCTION_WORDS, OFFICES, OPENERS, PARTICLES, SUFFIXES, TITLES};
use crate::token::{Case, Kind, Tokens};

/// A longer run of capitalised words is a headline or a title, not a name.
const LONGEST_RUN: usize = 12;

/// The names among the tokens in `stretch`, a part of the sentence that starts at `opening`.
pub fn discover(tokens: &Tokens, opening: usize, stretch: Range<usize>) -> Vec<Range<usize>> {
    let mut names = Vec::new();
    let mut start = stretch.start;
    while start < stretch.end {
        let mut end = start + 1;
        if tokens.is_capitalised(start) {
            while let Some(next) = continuation(tokens, end).filter(|&next| next < stretch.end) {
                end = next + 1;
            }
            let opens = tokens[opening..start].iter().all(|token| token.kind == Kind::Mark);
            // An office parts two names, as in "Tesla CEO Elon Musk".
            let office = (start..end)
                .find(|&at| OFFICES.has(tokens.text(at)))
                .filter(|_| end - start <= LONGEST_RUN);
            names.extend(office.and_then(|office| trimmed(tokens, start..office, opens, office)));
            names.extend(trimmed(tokens, start..end, opens, stretch.end));
        }
        start = end;
    }
    names
}

/// If the name that has reached `end` goes on: the place of its next capitalised word.
fn continuation(tokens: &Tokens, end: usize) -> Option<usize> {
    let last = tokens.text(end - 1);
    let is_short =
        last.chars().count() == 1 || matches!(last, "st" | "mt" | "ph") || TITLES.has(last);
    let next = match tokens.text(end) {
        _ if tokens.is_capitalised(end) => end,
        "-" | "'" if tokens.is_attached(end) && tokens.is_attached(end + 1) => end + 1,
        "." if is_short => end + 1,
        // "President of France" and "Paris of Troy" look alike; an office tells the first apart.
        "of" if OFFICES.has(last) => return None,
        word if PARTICLES.has(word) => {
            let second = tokens.text(end + 1);
            let is_double = PARTICLES.has(second) || second == "the" || second == "-";
            end + 1 + usize::from(is_double && !tokens.is_capitalised(end + 1))
        }
        _ => return None,
    };
    let is_date = CALENDAR.has(tokens.text(next)) && is_beside_number(tokens, next);
    (tokens.is_capitalised(next) && !is_date).then_some(next)
}

/// Whether the month or day at `at` tells a time, unlike the one in "June Carter".
fn is_dating(tokens: &Tokens, at: usize) -> bool {
    let before = tokens.text(at.wrapping_sub(1));
    matches!(before, "in" | "on" | "last" | "since" | "until") || is_beside_number(tokens, at)
}

fn is_beside_number(tokens: &Tokens, at: usize) -> bool {
    let is_number = |at: usize| tokens.get(at).is_some_and(|token| token.kind == Kind::Number);
    is_number(at + 1) || is_number(at.wrapping_sub(1))
}

/// The run without the opener, title or office before the name and the suffix after it.
fn trimmed(
    tokens: &Tokens,
    mut run: Range<usize>,
    opens: bool,
    limit: usize,
) -> Option<Range<usize>> {
    if run.len() > LONGEST_RUN {
        return None;
    }
    let first = run.start;
    let is_title = |&at: &usize| TITLES.has(tokens.text(at)) || OFFICES.has(tokens.text(at));
    run.start = run.clone().rfind(is_title).map_or(first, |title| title + 1);
    while !run.is_empty() {
        let word = tokens.text(run.start);
        let is_initial = word.len() == 1 && tokens.text(run.start + 1) == ".";
        let is_acronym = tokens[run.start].case == Case::Upper;
        let is_common = FUNCTION_WORDS.has(word) && !is_initial && !is_acronym;
        let is_opener = opens && run.start == first && is_opener(tokens, &run);
        let is_date = CALENDAR.has(word) && is_dating(tokens, run.start);
        if tokens.is_capitalised(run.start) && !is_common && !is_opener && !is_date {
            break;
        }
        run.start += 1;
    }
    while !run.is_empty() {
        let last = run.end - 1;
        if tokens.is_capitalised(last) && !SUFFIXES.has(tokens.text(last)) {
            break;
        }
        run.end = last;
    }
    // "U.S." and "Ph.D." keep their last stop.
    let is_initialism =
        run.len() > 2 && tokens.text(run.end - 2) == "." && tokens.text(run.end - 1).len() == 1;
    run.end += usize::from(is_initialism && run.end < limit && tokens.text(run.end) == ".");
    let is_letter = run.len() == 1 && tokens.text(run.start).chars().count() == 1;
    let is_month = run.len() == 1 && CALENDAR.has(tokens.text(run.start));
    (!run.is_empty() && !is_letter && !is_month).then_some(run)
}

/// Whether the first word of a sentence owes its capital to standing there.
fn is_opener(tokens: &Tokens, run: &Range<usize>) -> bool {
    let (word, next) = (tokens.text(run.start), tokens.text(run.start + 1));
    let is_participle = word.len() > 5 && (word.ends_with("ing") || word.ends_with("ed"));
    let governs =
        matches!(next, "a" | "an" | "the" | "by" | "in" | "at" | "as" | "from" | "to" | "on");
    let is_adverb = word.len() > 6 && word.ends_with("ly") && next == ",";
    OPENERS.has(word) || (is_participle && governs) || is_adverb
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<&str> {
        let tokens = Tokens::of(text);
        let runs = discover(&tokens, 0, 0..tokens.len());
        runs.iter().map(|run| &text[tokens.source(run)]).collect()
    }

    #[test]
    fn openers_and_dates_are_no_names() {
        assert_eq!(names("In October Google bought YouTube."), ["Google", "YouTube"]);
        assert_eq!(names("Yesterday, on Monday 3 May, Boeing sued Airbus."), ["Boeing", "Airbus"]);
        assert_eq!(names("Trained in Oslo, he met Theresa May."), ["Oslo", "Theresa May"]);
        assert_eq!(names("The Beatles and I left."), ["Beatles"]);
    }

    #[test]
    fn names_keep_their_particles_and_lose_their_titles() {
        assert_eq!(
            names("Dr. J. R. O'Neil left Bank of America Corp. for Rolls-Royce's board."),
            ["J. R. O'Neil", "Bank of America", "Rolls-Royce"]
        );
        assert_eq!(
            names("Acme Vice President Charles de Gaulle spoke."),
            ["Acme", "Charles de Gaulle"]
        );
        assert_eq!(names("Ann has a Ph.D. from the U.S."), ["Ann", "Ph.D.", "U.S."]);
    }
}

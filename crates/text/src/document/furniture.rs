//! Tells an article's text from its furniture: datelines, bylines, credits and links to other stories.
//!
//! A dateline is known by its shape. The rest is [learned](crate::choice).

use std::ops::Range;

use relflow_core::name_type::NameType;

use super::spans::Tagged;
use crate::choice::{Candidate, Judge, Task, chance_of, scaled};
use crate::lines::line_breaks;
use crate::token::{Case, Kind, Tokens};

/// To drop a sentence of the text is worse than to keep one of furniture.
const LEAST_CHANCE: f32 = 0.8;

/// Only this many tokens of a sentence are weighed.
const TOKENS_READ: usize = 40;

/// The most tokens in a dateline.
const LONGEST_DATELINE: usize = 24;

/// The most headlines that a heading such as "Related:" takes with it.
const MOST_LINKS: usize = 10;

/// The `sentences` of `text` that are no furniture, without their datelines.
pub fn without_furniture(
    text: &str,
    tokens: &Tokens,
    sentences: &[Range<usize>],
    tagged: &[Tagged],
    judge: Judge<'_>,
) -> Vec<Range<usize>> {
    let mut kept = Vec::with_capacity(sentences.len());
    let mut links_left = 0;
    for (place, sentence) in sentences.iter().enumerate() {
        let first = tagged.partition_point(|name| name.run.start < sentence.start);
        let names = &tagged[first..tagged.partition_point(|name| name.run.start < sentence.end)];
        let is_closed = is_closed(tokens, sentence);
        if links_left > 0 && !is_closed {
            links_left -= 1;
            continue;
        }
        let starts_line = sentence.start == 0 || line_breaks(text, tokens, sentence.start) > 0;
        let dateline = starts_line.then(|| dateline_end(tokens, sentence, names)).flatten();
        let rest = dateline.unwrap_or(sentence.start)..sentence.end;
        links_left = 0;
        if rest.is_empty() {
            continue;
        }
        // A document of one sentence was given for that sentence.
        let is_furniture = sentences.len() > 1 && {
            let features = features(tokens, &rest, names);
            chance_of(judge, Task::Furniture, tokens.source(&rest), features) >= LEAST_CHANCE
        };
        if !is_furniture {
            kept.push(rest);
        } else if place > 1 && !is_closed && (names.is_empty() || tokens.text(rest.end - 1) == ":")
        {
            links_left = MOST_LINKS;
        }
    }
    kept
}

/// Whether `sentence` ends as prose does, and not as a headline.
fn is_closed(tokens: &Tokens, sentence: &Range<usize>) -> bool {
    sentence.clone().rev().take(2).any(|at| matches!(tokens.text(at), "." | "。"))
}

/// Where the text starts after "OSLO, May 3 (Agency) -", "(Agency) --" or "OSLO —".
fn dateline_end(tokens: &Tokens, sentence: &Range<usize>, names: &[Tagged]) -> Option<usize> {
    let is_dash = |at: usize| matches!(tokens.text(at), "-" | "–" | "—" | "―");
    let is_hyphen = |at: usize| {
        tokens.text(at) == "-"
            && tokens.is_attached(at)
            && tokens.is_attached(at + 1)
            && !tokens.is(at - 1, Kind::Mark)
            && !tokens.is(at + 1, Kind::Mark)
    };
    let opening = sentence.start..sentence.end.min(sentence.start + LONGEST_DATELINE);
    let mut before_prose =
        opening.take_while(|&at| !tokens.is_lower_word(at) || tokens.text(at) == "and");
    let mut dash = before_prose.find(|&at| is_dash(at) && !is_hyphen(at))?;
    let mut end = (dash..sentence.end).find(|&at| !is_dash(at)).unwrap_or(sentence.end);
    // Some wires put their name between two dashes.
    if tokens.text(end) == "("
        && let Some(second) = before_prose.find(|&at| at > end && is_dash(at))
    {
        dash = second;
        end = (dash..sentence.end).find(|&at| !is_dash(at)).unwrap_or(sentence.end);
    }

    let opens_with_agency = tokens.text(sentence.start) == "(";
    let has_agency = matches!(tokens.text_before(dash), ")" | "/");
    let first_name = names.first().filter(|name| name.run.start == sentence.start);
    let opens_with_place = first_name.is_some_and(|name| name.name_type == Some(NameType::Place));
    let opens_in_capitals = tokens[sentence.start].case == Case::Upper;
    let has_prose = (end..sentence.end).any(|at| tokens.is_lower_word(at));
    let is_dateline = if has_agency {
        let has_date = (sentence.start..dash).any(|at| tokens.is(at, Kind::Number));
        opens_with_agency || opens_with_place || opens_in_capitals || has_date
    } else {
        opens_with_place && opens_in_capitals && has_prose && is_closed(tokens, sentence)
    };
    is_dateline.then_some(end)
}

/// The words and the shape of `sentence`, which has these `names`.
fn features(tokens: &Tokens, sentence: &Range<usize>, names: &[Tagged]) -> Candidate {
    let read = sentence.start..sentence.end.min(sentence.start + TOKENS_READ);
    let mut yes = Candidate::default();
    let mut terms = Vec::new();
    for at in read.clone() {
        let name = names.iter().find(|name| name.run.contains(&at));
        if name.is_none_or(|name| name.name_type != Some(NameType::Person)) {
            yes.add("furniture word", &[tokens[at].hash]);
        }
        match name {
            Some(name) if name.run.start < at => {}
            Some(name) => terms.push(u64::from(name.name_type == Some(NameType::Person))),
            None if tokens.is(at, Kind::Number) => terms.push(2),
            None => terms.push(tokens[at].hash),
        }
    }
    for two in terms.windows(2) {
        yes.add("furniture words", two);
    }
    yes.features.sort_unstable();
    yes.features.dedup();
    for length in 0..=terms.len().min(3) {
        yes.add("furniture start", &terms[..length]);
    }
    let is_closed = u64::from(is_closed(tokens, sentence));
    let lower_words = read.filter(|&at| tokens.is_lower_word(at)).count();
    yes.add("furniture end", &terms[terms.len().saturating_sub(1)..]);
    yes.add("furniture shape", &[is_closed, scaled(sentence.len()), scaled(lower_words)]);
    yes
}

//! Context features: the words between and around the closest X and Y.
//!
//! They describe a pair whose names stand too far apart for any pattern.

use relflow_core::settings::Counting;

use crate::lexicon::is_content_word;
use crate::snippet::{Class, Term};
use crate::template::{Report, Template};

/// Of a long stretch between the names, this many terms at each end are read.
const BETWEEN: usize = 20;

/// How many words on each side of a name form its bag.
const BAG: usize = 3;

/// Stems are taken between the names and this many terms beyond them.
const NEAR: usize = 4;

/// The most terms in a shape, the two names included.
const LONGEST_SHAPE: usize = 8;

const STEM: Template = Template::new("_*");
const SHAPE: Template = Template::new("[_]");
const ORDER: [Template; 2] = [Template::new("X … Y"), Template::new("Y … X")];
const ORDERED: [Template; 2] = [Template::new("X … _ … Y"), Template::new("Y … _ … X")];
const UNORDERED: Template = Template::new("… _ …");
const BEFORE: [Template; 2] = [Template::new("_ X"), Template::new("_ Y")];
const AFTER: [Template; 2] = [Template::new("X _"), Template::new("Y _")];
const BAG_BEFORE: [Template; 2] = [Template::new("_ … X"), Template::new("_ … Y")];
const BAG_AFTER: [Template; 2] = [Template::new("X … _"), Template::new("Y … _")];

/// Reports the context features of `terms`.
pub fn extract(terms: &[Term<'_>], _: &Counting, report: &mut Report<'_>) {
    let Some((first, second)) = closest(terms) else { return };
    let side = |at: usize| usize::from(terms[at].class == Class::Y);
    report(&ORDER[side(first)], &[]);
    let near_an_end = |at: &usize| at - first <= BETWEEN || second - at <= BETWEEN;
    let between = (first + 1..second).filter(near_an_end).map(|at| &terms[at]);
    for word in between.filter(|term| term.is_word()) {
        report(&ORDERED[side(first)], &[word]);
        report(&UNORDERED, &[word]);
    }
    let near = &terms[first.saturating_sub(NEAR)..terms.len().min(second + NEAR + 1)];
    let has_meaning = |term: &&Term<'_>| term.class == Class::Word && is_content_word(term.text);
    for word in near.iter().filter(has_meaning).take(2 * BETWEEN) {
        report(&STEM, &[&word.stem()]);
    }
    report_shape(&terms[first..=second], report);
    for at in [first, second] {
        let before = &terms[..at];
        let after = &terms[at + 1..];
        let side = side(at);
        if let [.., last] = before {
            report(&BEFORE[side], &[last]);
        }
        if let [.., one, other] = before {
            report(&BEFORE[side], &[one, other]);
        }
        if let [next, ..] = after {
            report(&AFTER[side], &[next]);
        }
        if let [one, other, ..] = after {
            report(&AFTER[side], &[one, other]);
        }
        for word in before.iter().rev().filter(|term| term.is_word()).take(BAG) {
            report(&BAG_BEFORE[side], &[word]);
        }
        for word in after.iter().filter(|term| term.is_word()).take(BAG) {
            report(&BAG_AFTER[side], &[word]);
        }
    }
}

/// Reports a short stretch from one name to the other as a whole, with other names as `N`.
fn report_shape(stretch: &[Term<'_>], report: &mut Report<'_>) {
    let mut shape = [&Term::OTHER_NAME; LONGEST_SHAPE];
    let mut length = 0;
    for (at, term) in stretch.iter().enumerate() {
        let is_name = term.class == Class::Capitalised;
        if !(is_name && stretch[at - 1].class == Class::Capitalised) {
            let Some(slot) = shape.get_mut(length) else { return };
            *slot = if is_name { &Term::OTHER_NAME } else { term };
            length += 1;
        }
    }
    report(&SHAPE, &shape[..length]);
}

/// The places of the X and the Y that stand closest, the earlier place first.
pub fn closest(terms: &[Term<'_>]) -> Option<(usize, usize)> {
    let names = || (0..terms.len()).filter(|&at| matches!(terms[at].class, Class::X | Class::Y));
    let neighbours = names().zip(names().skip(1));
    neighbours.filter(|&(a, b)| terms[a].class != terms[b].class).min_by_key(|(a, b)| b - a)
}

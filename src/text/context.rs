//! Context features: the words between and around the closest X and Y.
//!
//! They describe a pair whose names stand too far apart for any pattern.

use super::feature::{Report, Template};
use super::snippet::{Class, Term};
use crate::settings::Counting;

/// Of a long stretch between the names, this many terms at each end are read.
const BETWEEN: usize = 20;

/// How many words on each side of a name form its bag.
const BAG: usize = 3;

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
    for word in (first + 1..second).filter(near_an_end).map(|at| &terms[at]).filter(|t| t.is_word())
    {
        report(&ORDERED[side(first)], &[word]);
        report(&UNORDERED, &[word]);
    }
    for at in [first, second] {
        let (before, after, side) = (&terms[..at], &terms[at + 1..], side(at));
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

/// The places of the X and the Y that stand closest, the earlier place first.
pub fn closest(terms: &[Term<'_>]) -> Option<(usize, usize)> {
    let names = || (0..terms.len()).filter(|&at| matches!(terms[at].class, Class::X | Class::Y));
    let neighbours = names().zip(names().skip(1));
    neighbours.filter(|&(a, b)| terms[a].class != terms[b].class).min_by_key(|(a, b)| b - a)
}

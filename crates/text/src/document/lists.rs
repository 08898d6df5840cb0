//! Marks the names that are items of one list, and so say nothing about each other.
//!
//! A list has at least three items. Two names joined by "and" often act together, and places
//! between commas are an address.

use relflow_core::name_type::NameType;

use super::names::DocumentNames;
use crate::lexicon::{OPENERS, PREPOSITIONS, TITLES, is_verb};

/// More places than this between commas are no address.
const LONGEST_ADDRESS: usize = 4;

/// What stands between two neighbours.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Joint {
    /// A comma, a semicolon or a stroke.
    Comma,
    /// "and" or "or", perhaps after a comma.
    And,
    /// The brackets between two credited sources: "(AP) (Reuters)".
    Brackets,
}

/// Sets `list` on every occurrence that is an item of one.
pub fn mark_lists(names: &mut DocumentNames<'_>) {
    let mut items = Vec::new();
    let mut joints = Vec::new();
    for place in 0..names.occurrences.len() {
        if names.occurrences[place].is_aside {
            continue;
        }
        let joint = items.last().and_then(|&last| joint(names, last, place));
        // A list ends with the item after its "and", but "A and B and C" is one list.
        let continues = match (joints.last(), joint) {
            (_, None) => false,
            (None | Some(Joint::Comma), Some(next)) => next != Joint::Brackets || joints.is_empty(),
            (Some(&last), Some(next)) => last == next,
        };
        if continues {
            joints.extend(joint);
        } else {
            mark(names, &items, &joints);
            items.clear();
            joints.clear();
        }
        items.push(place);
    }
    mark(names, &items, &joints);
}

/// What joins the occurrences at `one` and `next`, if nothing else stands between them.
fn joint(names: &DocumentNames<'_>, one: usize, next: usize) -> Option<Joint> {
    let tokens = names.tokens;
    let [one, next] = [one, next].map(|place| &names.occurrences[place]);
    if one.sentence != next.sentence || one.form.is_anaphor() || next.form.is_anaphor() {
        return None;
    }
    let mut between = (one.mask_end.max(one.run.end)..next.run.start)
        .map(|at| tokens.text(at))
        .filter(|word| !matches!(*word, "the" | "\"" | ".") && !TITLES.has(word));
    match [between.next()?, between.next().unwrap_or(""), between.next().unwrap_or("")] {
        ["," | ";" | "/" | "、", "", _] => Some(Joint::Comma),
        ["and" | "or" | "&", "", _] | ["," | ";", "and" | "or", ""] => Some(Joint::And),
        [")", "(", ""] | [")", ",", "("] => between.next().is_none().then_some(Joint::Brackets),
        _ => None,
    }
}

/// Marks those of the neighbours `items`, with the `joints` between them, that make a list.
fn mark(names: &mut DocumentNames<'_>, items: &[usize], joints: &[Joint]) {
    let Some(last_joint) = joints.last() else { return };
    let name_type = |&place: &usize| names.thing_of(&names.occurrences[place]).name_type();
    let items = match last_joint {
        Joint::Brackets => items,
        _ if items.len() < 3 => return,
        Joint::And => &items[usize::from(is_lead_in(names, items))..],
        Joint::Comma => {
            let places = items.iter().rev().take_while(|item| name_type(item) == NameType::Place);
            let is_address = (1..=LONGEST_ADDRESS).contains(&places.count());
            let is_uniform = items.iter().all(|item| name_type(item) == name_type(&items[0]));
            if is_address || !(is_uniform || items.len() > 3) {
                return;
            }
            items
        }
    };
    if items.len() >= 3 || *last_joint == Joint::Brackets {
        let start = names.occurrences[items[0]].run.start;
        for &item in items {
            names.occurrences[item].list = Some(start);
        }
    }
}

/// Whether the first of `items` ends an opening phrase, as in "In Oslo, Orm and Vask agreed".
fn is_lead_in(names: &DocumentNames<'_>, items: &[usize]) -> bool {
    let tokens = names.tokens;
    let first = &names.occurrences[items[0]];
    let last = &names.occurrences[items[items.len() - 1]];
    let start = names.sentences[first.sentence].start;
    let opener = tokens.text(start);
    let is_fronted = (PREPOSITIONS.has(opener) || OPENERS.has(opener))
        && PREPOSITIONS.has(tokens.text_before(first.run.start))
        && (start..first.run.start).all(|at| tokens.text(at) != ",");
    is_fronted && tokens.text(first.mask_end) == "," && is_verb(tokens, last.mask_end)
}

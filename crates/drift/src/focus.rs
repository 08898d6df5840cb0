//! How much a sentence is about its pair, and not about a third party or a storm that hit both.
//!
//! Invariant: a focus is above 0 and at most 1.

use relflow_core::name_type::NameType;
use relflow_text::{Term, is_content_word};

use crate::cleaning::{is_other, is_own};
use crate::themes::{Effect, theme_of};

/// How much a third party takes from the pair: one that is named before them, and any other.
const LEADING_PARTY: f64 = 3.0;
const FOLLOWING_PARTY: f64 = 0.7;

/// What is left of the focus if the theme is incidental.
const INCIDENTAL: f64 = 0.25;

/// What is left if the second name only says where something is or comes from.
const SETTING: f64 = 0.5;

/// The focus of the cleaned `terms`, in which the pair stands at `first` and `second`.
pub fn focus(terms: &[Term<'_>], first: usize, second: usize) -> f64 {
    let (before, after) = terms.split_at(terms.iter().position(is_own).unwrap_or(first));
    let leading = third_parties(before);
    let following = third_parties(after);
    let mut rivals = LEADING_PARTY * leading + FOLLOWING_PARTY * following;
    // "X and Y warn Z" tells how the two relate to Z.
    let between = &terms[first + 1..second];
    if following > 0.0 && between.len() <= 2 && between.iter().any(|term| term.text == "and") {
        rivals += LEADING_PARTY;
    }

    let mut focus = 1.0 / (1.0 + rivals);
    if terms.iter().filter_map(theme_of).any(|theme| theme.effect == Effect::Incidental) {
        focus *= INCIDENTAL;
    }
    if is_setting(terms, second) {
        focus *= SETTING;
    }
    focus
}

/// How many other bodies and places `terms` name. People speak for those, and so do not count.
fn third_parties(terms: &[Term<'_>]) -> f64 {
    let is_party = |term: &&Term<'_>| {
        let is_impersonal = term.name_type.is_some_and(|name_type| name_type != NameType::Person);
        is_impersonal && !is_own(term) && !term.continues_name
    };
    terms.iter().filter(is_party).count() as f64
}

/// Whether the name at `at` stands as in "a crash in Lima, Peru", and not as in "in Peruvian waters".
fn is_setting(terms: &[Term<'_>], at: usize) -> bool {
    let is_filler = |term: &&Term<'_>| {
        is_other(term) || matches!(term.text, "the" | ",") || term.text.ends_with("ern")
    };
    let preposition = terms[..at].iter().rev().take(3).find(|term| !is_filler(term));
    let is_modifier = terms.get(at + 1).is_some_and(|next| is_content_word(next.text));
    !is_modifier
        && preposition.is_some_and(|word| matches!(word.text, "in" | "near" | "from" | "of"))
}

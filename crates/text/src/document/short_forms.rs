//! Joins surnames, given names, short company names and initials to the full name in the document.
//!
//! A short form is joined only if exactly one full name can claim it, so two people who share a
//! surname are never merged: the surname stays a name of its own.

use std::cmp::Reverse;
use std::ops::Range;

use relflow_core::id::{NameId, chain, hash};
use relflow_core::name_type::NameType;
use rustc_hash::FxHashMap;

use super::acronyms::{LONGEST_ACRONYM, initials};
use super::names::{DocumentNames, Occurrence, title_before};
use crate::folding::{NameWord, core, words, words_id};
use crate::lexicon::{
    COMMON_FIRST_WORDS, DESCRIPTORS, FUNCTION_WORDS, GENERATIONS, INSTITUTIONS, TITLES,
};
use crate::people::{Gender, is_nationality};
use crate::token::{Case, Tokens};

/// The most words in a short form.
const LONGEST_SHORT_FORM: usize = 3;

/// How a short form is made from a full name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shortening {
    /// A person's last words.
    Surname,
    /// A person's first word.
    GivenName,
    /// A person's name without its middle.
    FirstAndLast,
    /// A company without the words that describe it: "Orm" for "Orm Freight Group".
    Undescribed,
    /// Any other first words of an organisation, or the last word of a team.
    Part,
    /// The first letters.
    Initials,
}

/// That the thing at `full` could be meant by a short form.
#[derive(Clone, Copy)]
struct Claim {
    /// The place of the short form's first occurrence.
    short: usize,
    full: usize,
    shortening: Shortening,
}

/// Joins every short form that has one clear full name.
pub fn join_short_forms(names: &mut DocumentNames<'_>) {
    if names.things.len() < 2 {
        return;
    }
    let mut claims = claims(names);
    // The longer first, so that "Ivo Rask" and "Ivo B. Rask" claim "Rask" as one.
    let length = |claim: &Claim| core_of(names, claim.short).len();
    claims.sort_by_cached_key(|claim| (Reverse(length(claim)), claim.short));
    for rivals in claims.chunk_by(|one, other| one.short == other.short) {
        let short = names.occurrences[rivals[0].short].thing;
        let Some(claim) = sole_claim(names, short, rivals) else { continue };
        if !is_plausible(names, short, claim) {
            continue;
        }
        if claim.shortening == Shortening::FirstAndLast {
            names.equate(short, claim.full);
        } else {
            names.join(short, claim.full);
        }
    }
}

fn core_of(names: &DocumentNames<'_>, occurrence: usize) -> Range<usize> {
    core(names.tokens, names.occurrences[occurrence].run.clone())
}

/// For each spelling in the document, the things that it could be short for.
fn claims(names: &DocumentNames<'_>) -> Vec<Claim> {
    let mut spellings = FxHashMap::default();
    for (place, occurrence) in names.occurrences.iter().enumerate() {
        spellings.entry(occurrence.written).or_insert(place);
    }
    let mut claims = Vec::new();
    let mut own_words = Vec::new();
    for (place, occurrence) in names.occurrences.iter().enumerate() {
        let core = core_of(names, place);
        if core.len() < 2 || spellings[&occurrence.written] != place {
            continue;
        }
        own_words.clear();
        own_words.extend(words(names.tokens, core.clone()));
        let mut offer = |key: NameId, shortening| {
            if let Some(&short) = spellings.get(&key).filter(|&&short| short != place) {
                claims.push(Claim { short, full: occurrence.thing, shortening });
            }
        };
        let name_type = names.thing_of(occurrence).name_type();
        match name_type {
            _ if own_words.len() < 2 => continue,
            NameType::Person => shorten_person(names.tokens, &own_words, &mut offer),
            NameType::Organisation => shorten_organisation(names.tokens, &own_words, &mut offer),
            NameType::Place | NameType::Other => {}
        }
        let mut buffer = [0; LONGEST_ACRONYM];
        if name_type != NameType::Person {
            // The suffix counts in some, as in "British Broadcasting Corporation".
            for run in [core, occurrence.run.clone()] {
                if let Some(letters) = initials(names.tokens, run, &mut buffer) {
                    offer(NameId(chain(0, hash(letters))), Shortening::Initials);
                }
            }
        }
    }
    claims
}

fn shorten_person(tokens: &Tokens, words: &[NameWord], offer: &mut impl FnMut(NameId, Shortening)) {
    let has_generation = GENERATIONS.has(tokens.text(words[words.len() - 1].at));
    let words = &words[..words.len() - usize::from(has_generation)];
    let [first, .., last] = *words else { return };
    // A hyphen makes one name of two words.
    let is_whole_from = |start: usize| !tokens.is_attached(words[start].at);
    for start in (1..words.len()).rev().take(LONGEST_SHORT_FORM).filter(|&at| is_whole_from(at)) {
        offer(words_id(words[start..].iter().copied()), Shortening::Surname);
    }
    // "al-Rask" is often just "Rask".
    if words.len() > 2 && matches!(tokens.text(words[words.len() - 2].at), "al" | "el") {
        offer(words_id([last]), Shortening::Surname);
    }
    if is_whole_from(1) {
        offer(words_id([first]), Shortening::GivenName);
    }
    if words.len() > 2 && !has_generation && is_whole_from(words.len() - 1) {
        offer(words_id([first, last]), Shortening::FirstAndLast);
    }
}

fn shorten_organisation(
    tokens: &Tokens,
    words: &[NameWord],
    offer: &mut impl FnMut(NameId, Shortening),
) {
    let text = |word: &NameWord| tokens.text(word.at);
    let is_telling = |word: &NameWord| {
        let lists = [&COMMON_FIRST_WORDS, &DESCRIPTORS, &INSTITUTIONS, &FUNCTION_WORDS];
        !is_nationality(text(word)) && !lists.iter().any(|list| list.has(text(word)))
    };
    for length in (1..words.len()).take(LONGEST_SHORT_FORM) {
        let (kept, rest) = words.split_at(length);
        if !kept.iter().any(is_telling) || tokens.is_attached(rest[0].at) {
            continue;
        }
        let key = words_id(kept.iter().copied());
        if rest.iter().all(|word| DESCRIPTORS.has(text(word))) {
            offer(key, Shortening::Undescribed);
        } else if !rest.iter().any(|word| INSTITUTIONS.has(text(word)) || text(word) == "of") {
            offer(key, Shortening::Part);
        }
    }
    let last = words[words.len() - 1];
    let is_plain = words.len() <= 3 && !words.iter().any(|word| FUNCTION_WORDS.has(text(word)));
    if is_plain && text(&last).ends_with('s') && is_telling(&last) {
        offer(words_id([last]), Shortening::Part);
    }
}

/// The one claim among `rivals` that stands, if the thing at `short` is not ambiguous.
fn sole_claim(names: &DocumentNames<'_>, short: usize, rivals: &[Claim]) -> Option<Claim> {
    let sole = |is_counted: &dyn Fn(&&Claim) -> bool| {
        let mut counted = rivals.iter().filter(is_counted);
        let first = counted.next()?;
        counted.all(|other| names.root(other.full) == names.root(first.full)).then_some(*first)
    };
    // Between "Ivo Rask" and "Rask Motors", the type of "Rask" decides.
    let own_type = names.things[short].name_type();
    let has_own_type =
        |claim: &&Claim| names.things[names.root(claim.full)].name_type() == own_type;
    sole(&|_| true).or_else(|| sole(&has_own_type))
}

/// Whether the way in which the thing at `short` is used agrees with `claim`.
fn is_plausible(names: &DocumentNames<'_>, short: usize, claim: Claim) -> bool {
    let tokens = names.tokens;
    let thing = &names.things[short];
    let full = &names.things[names.root(claim.full)];
    if thing.stated_type.is_some_and(|stated| stated != full.name_type()) {
        return false;
    }
    let uses = || thing.occurrences.iter().map(|&place| &names.occurrences[place]);
    let has_same_type = thing.known_type().is_none_or(|known| known == full.name_type());
    let shares_sentence = || uses().any(|one| is_in_sentence(names, claim.full, one.sentence));
    let has_suffix = |one: &Occurrence| core(tokens, one.run.clone()).end < one.run.end;
    let is_located = |one: &Occurrence| matches!(tokens.text_before(one.run.start), "in" | "near");
    let run = core_of(names, claim.short);
    let is_place = thing.name_type() == NameType::Place;
    match claim.shortening {
        Shortening::FirstAndLast => true,
        Shortening::Surname | Shortening::GivenName => {
            let is_thing = |one: &Occurrence| {
                has_suffix(one) || is_located(one) || tokens.text_before(one.run.start) == "the"
            };
            // A finder easily mistakes a bare surname once, but not again and again.
            let is_doubted = thing.votes[NameType::Person as usize] == 0
                && (thing.votes.iter().sum::<u32>() > 2 || shares_sentence());
            let is_person = has_same_type || !(is_doubted || uses().any(is_thing));
            let is_adjective = !has_same_type && is_nationality(tokens.text(run.start));
            is_person && !is_adjective && !uses().any(|one| is_relative(tokens, one, full.gender))
        }
        Shortening::Undescribed => {
            let is_person = uses().any(|one| TITLES.has(title_before(tokens, one.run.start)));
            // "Orm sold Orm Motors", or "Orm Corp" beside "Orm Motors", is a parent company.
            !is_place && !is_person && !shares_sentence() && !uses().any(has_suffix)
        }
        Shortening::Part => {
            let comes_later = thing.occurrences[0] > names.things[claim.full].occurrences[0];
            has_same_type && comes_later && !shares_sentence() && !uses().any(has_suffix)
        }
        Shortening::Initials => {
            let is_in_capitals = tokens[run.start].case == Case::Upper || run.len() > 1;
            let is_long = tokens.text(run.start).len() > 2;
            is_in_capitals && (has_same_type || is_long)
        }
    }
}

/// Whether the thing at `place` occurs in `sentence`.
fn is_in_sentence(names: &DocumentNames<'_>, place: usize, sentence: usize) -> bool {
    let occurrences = &names.things[place].occurrences;
    occurrences.binary_search_by_key(&sentence, |&one| names.occurrences[one].sentence).is_ok()
}

/// Whether the title before a surname shows somebody other than the person of this `gender`.
fn is_relative(tokens: &Tokens, occurrence: &Occurrence, gender: Option<Gender>) -> bool {
    let title = title_before(tokens, occurrence.run.start);
    match (Gender::of_noun(title), gender) {
        (Some(known), Some(gender)) => known != gender,
        // A wife is often named only so.
        (_, None) => matches!(title, "mrs" | "lady"),
        (None, _) => false,
    }
}

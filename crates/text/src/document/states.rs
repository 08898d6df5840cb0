//! Lets an adjective such as "Swiss", and a capital that speaks for its state, name the country.

use relflow_core::name_type::NameType;

use super::names::{DocumentNames, title_before};
use super::subjects::verb_of;
use crate::choice::{Candidate, Judge, Task, chance_of};
use crate::countries::Country;
use crate::lexicon::{PREPOSITIONS, TITLES};
use crate::marked::Form;

/// A capital is a place of its own unless it is at least this likely to speak for its country.
const LEAST_CHANCE: f32 = 0.7;

/// Gives each such adjective and capital to its country, unless a person has decided on it.
pub fn resolve_countries(names: &mut DocumentNames<'_>, judge: Judge<'_>) {
    for place in 0..names.occurrences.len() {
        let occurrence = &names.occurrences[place];
        let thing = names.thing_of(occurrence);
        let is_decided = thing.is_chosen
            || thing.stated_type.is_some()
            || names.matcher.is_ignored(thing.name.id);
        if is_decided || TITLES.has(title_before(names.tokens, occurrence.run.start)) {
            continue;
        }
        if let Some(country) = Country::of_adjective(thing.name.id) {
            names.give_to_country(place, country, Form::Adjective);
        } else if let Some(country) = Country::of_capital(thing.name.id)
            && thing.name_type() == NameType::Place
        {
            let span = names.tokens.source(&occurrence.run);
            if chance_of(judge, Task::Capital, span, features(names, place)) >= LEAST_CHANCE {
                names.give_to_country(place, country, Form::Capital);
            }
        }
    }
}

/// What stands around the capital that is the occurrence at `place`.
fn features(names: &DocumentNames<'_>, place: usize) -> Candidate {
    let tokens = names.tokens;
    let occurrence = &names.occurrences[place];
    let sentence = &names.sentences[occurrence.sentence];
    let word = |at: usize| if sentence.contains(&at) { tokens[at].hash } else { 0 };
    let (start, end) = (occurrence.run.start, occurrence.run.end);
    let before = [1, 2, 3].map(|back| word(start.wrapping_sub(back)));
    let after = [0, 1, 2].map(|ahead| word(end + ahead));
    let has_preposition = u64::from(PREPOSITIONS.has(tokens.text_before(start)));
    let is_subject = u64::from(verb_of(tokens, &occurrence.run, sentence).is_some());

    let mut yes = Candidate::default();
    yes.add("capital", &[]);
    yes.add("capital role", &[has_preposition, is_subject, tokens.is_capitalised(end).into()]);
    yes.add("capital between", &[before[0], after[0]]);
    for length in 1..=3 {
        yes.add("capital before", &before[..length]);
        yes.add("capital after", &after[..length]);
    }
    for near in [before[1], before[2], after[1], after[2]] {
        yes.add("capital near", &[near]);
    }
    yes
}

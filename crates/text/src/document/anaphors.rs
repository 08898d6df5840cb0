//! Finds the names that pronouns ("she"), descriptions ("the bank") and bare titles stand for.
//!
//! It reads from left to right, and makes two [learned](crate::choice) choices at each word that
//! could be one: whether it is, and which of the [things so far](super::antecedents) it means.

use std::ops::Range;

use relflow_core::name_type::NameType;

use super::antecedents::{Anaphor, Discourse};
use super::names::{DocumentNames, Occurrence};
use super::word_forms::{ending, word_class};
use crate::choice::{Candidate, Judge, Question, Task, chance_of};
use crate::lexicon::FUNCTION_WORDS;
use crate::marked::Form;
use crate::token::{Case, Kind};

/// A word is a mention if both choices together are at least this likely.
const LEAST_CHANCE: f32 = 0.8;

/// A pronoun needs less, since its antecedent is nearer and its chances are better founded.
const LEAST_CHANCE_OF_PRONOUN: f32 = 0.7;

/// The most tokens from "the" to the noun of a description, and from a name to the end of its title.
const LONGEST_DESCRIPTION: usize = 9;
const LONGEST_TITLE: usize = 6;

/// Adds an occurrence for every pronoun, description and title whose name is clear.
pub fn resolve_anaphors(names: &mut DocumentNames<'_>, judge: Judge<'_>) {
    if names.things.is_empty() {
        return;
    }
    let mut discourse = Discourse::new(names);
    let mut found = Vec::new();
    let mut later = &names.occurrences[..];
    for (number, sentence) in names.sentences.iter().enumerate() {
        let count = later.partition_point(|occurrence| occurrence.sentence == number);
        let named;
        (named, later) = later.split_at(count);
        let reader = SentenceReader { names, number, sentence, named };
        reader.read(&mut discourse, judge, &mut found);
    }
    names.occurrences.append(&mut found);
    names.occurrences.sort_by_key(|occurrence| occurrence.run.start);
}

struct SentenceReader<'a> {
    names: &'a DocumentNames<'a>,
    /// The sentence's place in the document, and its tokens.
    number: usize,
    sentence: &'a Range<usize>,
    /// Its names.
    named: &'a [Occurrence],
}

impl SentenceReader<'_> {
    fn read(&self, discourse: &mut Discourse<'_>, judge: Judge<'_>, found: &mut Vec<Occurrence>) {
        let tokens = self.names.tokens;
        let mut is_quoted = false;
        let mut next_name = 0;
        // The "the" of the noun phrase in hand.
        let mut article = None;
        let mut at = self.sentence.start;
        while at < self.sentence.end {
            if let Some(name) = self.named.get(next_name).filter(|name| name.run.start <= at) {
                discourse.note_name(name);
                next_name += 1;
                at = at.max(name.mask_end);
                continue;
            }
            let word = tokens.text(at);
            if word == "\"" {
                is_quoted = !tokens.is_attached(at) || at == self.sentence.start;
            }
            article = article.filter(|&start| at - start <= LONGEST_DESCRIPTION);
            for form in self.possible_forms(at, article, next_name).into_iter().flatten() {
                let start = article.filter(|_| form == Form::Description).unwrap_or(at);
                let anaphor =
                    Anaphor { form, run: start..at + 1, sentence: self.number, is_quoted };
                if let Some(thing) = self.resolve(&anaphor, next_name, discourse, judge) {
                    discourse.note_anaphor(&anaphor, thing);
                    found.push(self.occurrence(&anaphor, thing));
                    article = None;
                    break;
                }
            }
            discourse.note_word(at, self.named.get(next_name));
            if word == "the" {
                article = Some(at);
            } else if FUNCTION_WORDS.has(word) && !tokens.is_attached(at) && word != "and" {
                article = None;
            }
            at += 1;
        }
    }

    /// What the token at `at` could be, after an `article` and before the name at `next_name`.
    fn possible_forms(
        &self,
        at: usize,
        article: Option<usize>,
        next_name: usize,
    ) -> [Option<Form>; 2] {
        let tokens = self.names.tokens;
        let word = tokens.text(at);
        let is_hyphenated = tokens.text(at + 1) == "-" && tokens.is_attached(at + 1);
        if !tokens.is(at, Kind::Word) || is_hyphenated {
            return [None, None];
        }
        if matches!(word, "he" | "him" | "his" | "she" | "her" | "it" | "its") {
            return [(tokens[at].case != Case::Upper).then_some(Form::Pronoun), None];
        }
        if FUNCTION_WORDS.has(word) {
            return [None, None];
        }
        let [before, after] = self.people_beside(at, next_name);
        [(before || after).then_some(Form::Title), article.map(|_| Form::Description)]
    }

    /// Whether a person's name stands shortly before the token at `at`, and one right after it.
    fn people_beside(&self, at: usize, next_name: usize) -> [bool; 2] {
        let tokens = self.names.tokens;
        let person = |place: usize| {
            let name = self.named.get(place)?;
            (self.names.thing_of(name).name_type() == NameType::Person).then_some(&name.run)
        };
        let before = person(next_name.wrapping_sub(1))
            .is_some_and(|run| tokens.text(run.end) == "," && at - run.end <= LONGEST_TITLE);
        [before, person(next_name).is_some_and(|run| run.start == at + 1)]
    }

    /// The thing that `anaphor` stands for, if it is one and that is clear.
    fn resolve(
        &self,
        anaphor: &Anaphor,
        next_name: usize,
        discourse: &Discourse<'_>,
        judge: Judge<'_>,
    ) -> Option<usize> {
        let span = self.names.tokens.source(&(anaphor.head()..anaphor.run.end));
        let task = if anaphor.form == Form::Title { Task::Title } else { Task::Anaphor };
        let is_anaphor = if anaphor.is_personal(self.names.tokens) {
            1.0
        } else {
            let mut features = self.features(anaphor, next_name);
            features.add("described before", &[task as u64, discourse.has_noun(anaphor).into()]);
            chance_of(judge, task, span.clone(), features)
        };
        let least =
            if anaphor.form == Form::Pronoun { LEAST_CHANCE_OF_PRONOUN } else { LEAST_CHANCE };
        if is_anaphor < least {
            return None;
        }
        let (things, candidates) = discourse.candidates(anaphor);
        let chances = judge(&Question { task: Task::Antecedent, span, candidates });
        let mut of_things = things.into_iter().zip(&chances[1..]);
        of_things.find(|&(_, chance)| is_anaphor * chance >= least).map(|(thing, _)| thing)
    }

    /// The words of `anaphor` and around it.
    fn features(&self, anaphor: &Anaphor, next_name: usize) -> Candidate {
        let tokens = self.names.tokens;
        let near = &self.named[next_name.saturating_sub(2)..self.named.len().min(next_name + 2)];
        // A name counts as its type.
        let term = |at: usize| match near.iter().find(|name| name.run.contains(&at)) {
            _ if !self.sentence.contains(&at) => 0,
            Some(name) => 1 + self.names.thing_of(name).name_type() as u64,
            None => tokens[at].hash,
        };
        let class = |at: usize| if term(at) < 5 { term(at) } else { word_class(tokens, at) };
        let (start, head) = (anaphor.run.start, anaphor.head());
        let (form, noun) = (anaphor.form as u64, tokens[head].hash);
        let before = [1, 2].map(|back| start.wrapping_sub(back));

        let mut yes = Candidate::default();
        yes.add("form", &[form, anaphor.is_quoted.into()]);
        yes.add("noun", &[form, noun]);
        yes.add("noun's ending", &[form, ending(tokens.text(head), 2)]);
        yes.add("noun's long ending", &[form, ending(tokens.text(head), 4)]);
        yes.add("noun's case", &[form, tokens[head].case as u64, anaphor.run.len() as u64]);
        yes.add("noun and next", &[form, noun, term(head + 1)]);
        yes.add("noun and next class", &[form, noun, class(head + 1)]);
        yes.add("noun and last", &[form, noun, term(head.wrapping_sub(1))]);
        yes.add("next", &[form, term(head + 1)]);
        yes.add("next two", &[form, term(head + 1), term(head + 2)]);
        yes.add("next classes", &[form, class(head + 1), class(head + 2)]);
        yes.add("third next", &[form, class(head + 1), term(head + 3)]);
        yes.add("last", &[form, term(before[0])]);
        yes.add("last two", &[form, term(before[0]), term(before[1])]);
        yes.add("last classes", &[form, class(before[0]), class(before[1])]);
        yes.add("classes around", &[form, class(before[0]), class(head + 1)]);
        for modifier in start + 1..head {
            yes.add("modifier", &[term(modifier)]);
        }
        if anaphor.form == Form::Title {
            // An organisation close before the post, or soon after it, is the one where it is held.
            let is_body =
                |name: &&Occurrence| self.names.thing_of(name).name_type() != NameType::Person;
            for name in near.iter().filter(is_body) {
                let is_before = name.run.end <= head;
                let gap = if is_before { head - name.run.end } else { name.run.start - head };
                yes.add("body beside", &[is_before.into(), gap.min(8) as u64]);
            }
            yes.add("title's side", &self.people_beside(head, next_name).map(u64::from));
        }
        yes
    }

    fn occurrence(&self, anaphor: &Anaphor, thing: usize) -> Occurrence {
        // Words that describe the noun stay in the sentence, and may have a name of their own.
        let start = if anaphor.run.len() == 2 { anaphor.run.start } else { anaphor.head() };
        let written = self.names.things[thing].name.id;
        Occurrence {
            form: anaphor.form,
            ..Occurrence::new(start..anaphor.run.end, self.number, thing, written)
        }
    }
}

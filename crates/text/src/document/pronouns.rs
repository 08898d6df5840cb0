//! Finds the names that "he", "she", "it" and "the company" stand for.
//!
//! A pronoun is resolved only if its own sentence and the one before leave one answer, or if the
//! document is about one thing and nothing else has taken its place. Otherwise it is no mention.

use std::ops::Range;

use relflow_core::name_type::NameType;

use super::candidates::{Candidates, Fitting, Referent};
use super::names::{DocumentNames, Occurrence};
use super::subjects::verb_of;
use crate::lexicon::{
    CORPORATE_VERBS, FUNCTION_WORDS, IMPERSONAL, INSTITUTIONS, REPORTING_VERBS, VERBS, is_verb,
};
use crate::people::{Gender, is_person_noun};
use crate::snippet::is_possessive_pronoun;
use crate::token::{Case, Kind};

/// Adds an occurrence for every pronoun whose name is clear.
pub fn resolve_pronouns(names: &mut DocumentNames<'_>) {
    let tokens = names.tokens;
    let is_pronoun = |at| {
        matches!(tokens.text(at), "he" | "him" | "his" | "she" | "her" | "it" | "its" | "company")
    };
    if names.things.is_empty() || !(0..tokens.len()).any(is_pronoun) {
        return;
    }
    let mut resolver = Resolver {
        names,
        topic: None,
        previous: Candidates::default(),
        current: Candidates::default(),
        sentence: 0..0,
        clause: None,
        pronouns: Vec::new(),
    };
    let mut next_occurrence = 0;
    for place in 0..resolver.names.sentences.len() {
        resolver.read_sentence(place, &mut next_occurrence);
    }
    let mut pronouns = resolver.pronouns;
    names.occurrences.append(&mut pronouns);
    names.occurrences.sort_by_key(|occurrence| occurrence.run.start);
}

/// The latest named subject of a sentence.
#[derive(Clone, Copy)]
struct Clause {
    subject: usize,
    verb: usize,
}

struct Resolver<'a, 'n> {
    names: &'a mut DocumentNames<'n>,
    /// What the document is about, if it opens as an encyclopaedia's article does.
    topic: Option<usize>,
    previous: Candidates,
    /// Those of the sentence in hand, so far.
    current: Candidates,
    sentence: Range<usize>,
    clause: Option<Clause>,
    pronouns: Vec<Occurrence>,
}

impl Resolver<'_, '_> {
    fn read_sentence(&mut self, place: usize, next_occurrence: &mut usize) {
        let tokens = self.names.tokens;
        std::mem::swap(&mut self.previous, &mut self.current);
        self.current.clear();
        self.clause = None;
        self.sentence = self.names.sentences[place].clone();

        let mut is_quoted = false;
        let mut at = self.sentence.start;
        while at < self.sentence.end {
            let occurrence = self.names.occurrences.get(*next_occurrence);
            if let Some(occurrence) = occurrence.filter(|next| next.run.start <= at).cloned() {
                *next_occurrence += 1;
                at = at.max(occurrence.mask_end).max(occurrence.run.end);
                self.note_name(&occurrence);
                continue;
            }
            if tokens.text(at) == "\"" {
                is_quoted = !tokens.is_attached(at) || at == self.sentence.start;
            }
            // Whoever is quoted speaks of people whom the writer may not have named.
            if !is_quoted && tokens[at].kind == Kind::Word {
                let limit = occurrence.map_or(self.sentence.end, |next| next.run.start);
                self.read_word(at, place, limit.min(self.sentence.end));
            }
            at += 1;
        }
    }

    fn note_name(&mut self, occurrence: &Occurrence) {
        if occurrence.is_aside {
            return;
        }
        let tokens = self.names.tokens;
        let thing = self.names.root(occurrence.thing);
        let verb = verb_of(tokens, &(occurrence.run.start..occurrence.mask_end), &self.sentence);
        // The first sentence may be a title.
        let opens = occurrence.sentence < 2 && occurrence.run.start <= self.sentence.start + 2;
        let defines = |verb: usize| {
            matches!(tokens.text(verb), "is" | "was")
                && matches!(tokens.text(verb + 1), "a" | "an" | "the" | "one")
        };
        // Dates and other spellings in brackets may put the verb far away.
        let is_defined = || match verb {
            Some(verb) => defines(verb),
            None => tokens.text(occurrence.mask_end) == "(" && self.sentence.clone().any(defines),
        };
        if opens && self.topic.is_none() && is_defined() {
            self.topic = Some(thing);
        }
        self.note(thing, verb);
    }

    /// Notes a mention of `thing`, and the verb whose subject it is.
    fn note(&mut self, thing: usize, verb: Option<usize>) {
        self.current.add(Referent::Named(thing), verb.is_some());
        if let Some(verb) = verb {
            self.clause = Some(Clause { subject: thing, verb });
        }
    }

    /// Reads the word at `at`, which is no name. The next name starts at `limit`.
    fn read_word(&mut self, at: usize, sentence: usize, limit: usize) {
        let tokens = self.names.tokens;
        let word = tokens.text(at);
        let is_joined = tokens.text(at + 1) == "-" && tokens.is_attached(at + 1);
        let mut run = at..at + 1;
        let thing = match word {
            _ if is_joined => None,
            "he" | "him" | "his" => self.read_personal(at, Gender::Male),
            "she" | "her" => self.read_personal(at, Gender::Female),
            "it" if tokens[at].case != Case::Upper => self.it(at),
            "its" => self.its(at),
            "the" if tokens.text(at + 1) == "company" && at + 2 <= limit => {
                run.end += 1;
                self.company(at)
            }
            _ => {
                // "His father, Ivo Rask" and "spokesman Ivo Rask" do have a name.
                let is_named = limit < self.sentence.end
                    && (limit == at + 1 || (limit == at + 2 && tokens.text(at + 1) == ","));
                if is_person_noun(word) && !is_named {
                    self.note_unnamed(at);
                }
                None
            }
        };
        let Some(thing) = thing else { return };
        let verb = match word {
            "he" | "she" => Some(at + 1),
            "it" | "the" => verb_of(tokens, &run, &self.sentence),
            _ => None,
        };
        self.note(thing, verb);
        self.pronouns.push(Occurrence {
            mask_end: run.end,
            run,
            sentence,
            thing,
            written: self.names.things[thing].name.id,
            is_pronoun: true,
            is_adjective: false,
            is_aside: false,
            is_listed: false,
            list: None,
        });
    }

    /// Notes the person noun at `at`, unless it only describes the subject: "Rask is a judge".
    fn note_unnamed(&mut self, at: usize) {
        let tokens = self.names.tokens;
        let has_verb = verb_of(tokens, &(at..at + 1), &self.sentence).is_some();
        let is_subject =
            has_verb || (self.current.subjects.is_empty() && at <= self.sentence.start + 2);
        let is_within_subject = self.clause.is_some_and(|clause| at < clause.verb);
        let has_person = self.current.subjects.iter().any(|&one| self.is_person(one));
        if !is_within_subject && (is_subject || !has_person) {
            self.current.add(Referent::Unnamed(Gender::of_noun(tokens.text(at))), is_subject);
        }
    }

    fn has_type(&self, referent: Referent, name_type: NameType) -> bool {
        matches!(referent, Referent::Named(thing) if self.names.things[thing].known_type() == Some(name_type))
    }

    fn is_person(&self, referent: Referent) -> bool {
        matches!(referent, Referent::Unnamed(_)) || self.has_type(referent, NameType::Person)
    }

    fn fits(&self, referent: Referent, gender: Gender) -> bool {
        let known = match referent {
            Referent::Named(thing) => self.names.things[thing].gender,
            Referent::Unnamed(unnamed) => unnamed,
        };
        self.is_person(referent) && known.is_none_or(|known| known == gender)
    }

    /// Resolves the pronoun at `at`, and notes what it tells either way.
    fn read_personal(&mut self, at: usize, gender: Gender) -> Option<usize> {
        let person = self.person(at, gender);
        let has_topic = self.topic.is_some_and(|topic| self.fits(Referent::Named(topic), gender));
        match person {
            Some(thing) => self.names.things[thing].gender = Some(gender),
            // The next pronoun may stand for whoever this one does.
            None if !has_topic => self.current.add(Referent::Unnamed(Some(gender)), false),
            None => {}
        }
        person
    }

    /// The person whom the pronoun at `at` stands for.
    fn person(&self, at: usize, gender: Gender) -> Option<usize> {
        let tokens = self.names.tokens;
        let is_subject = matches!(tokens.text(at), "he" | "she");
        let is_object = !is_subject && !is_possessive_pronoun(tokens, at);
        let fits = |referent| self.fits(referent, gender);
        let anybody = Fitting::among(&self.current.all, fits);
        let earlier = self.person_before(gender, is_subject);
        match Fitting::among(&self.current.subjects, fits) {
            Fitting::Unclear => None,
            // In "Rask met him" it is not Rask, but in "Rask said we met him" it may be.
            Fitting::One(subject) if is_object => {
                let is_near = self.clause.is_some_and(|clause| at <= clause.verb + 2);
                let is_alone = anybody == Fitting::One(subject);
                earlier.thing().filter(|&other| other != subject && is_near && is_alone)
            }
            Fitting::One(subject) => {
                let is_topic = self.topic == Some(subject) && tokens.text_before(at) != "and";
                (anybody == Fitting::One(subject) || is_topic).then_some(subject)
            }
            Fitting::None => match (anybody, earlier) {
                (Fitting::None, _) => earlier.thing(),
                (Fitting::One(one), Fitting::One(other)) if one == other => Some(one),
                // "After Dahl's death, he left" is not about Dahl.
                (_, Fitting::One(other)) => {
                    Some(other).filter(|_| is_subject && self.topic == Some(other))
                }
                (Fitting::One(one), Fitting::None) if !is_subject && !is_object => Some(one),
                _ => None,
            },
        }
    }

    /// The person of this `gender` whom the text was speaking of when the sentence began.
    fn person_before(&self, gender: Gender, is_subject: bool) -> Fitting {
        let fits = |referent| self.fits(referent, gender);
        let topic = self.topic.filter(|&topic| fits(Referent::Named(topic)));
        let anybody = Fitting::among(&self.previous.all, fits);
        match (Fitting::among(&self.previous.subjects, fits), topic) {
            (Fitting::One(subject), Some(topic)) if subject == topic => Fitting::One(topic),
            (Fitting::None, Some(topic))
                if anybody == Fitting::None || anybody == Fitting::One(topic) =>
            {
                Fitting::One(topic)
            }
            (_, Some(_)) | (Fitting::Unclear, _) => Fitting::Unclear,
            (Fitting::None, None) => anybody,
            // A subject tends to stay the subject, if it is known to take this pronoun.
            (Fitting::One(subject), None) => {
                let stays = is_subject && self.names.things[subject].gender.is_some();
                if stays { Fitting::One(subject) } else { anybody }
            }
        }
    }

    /// The subject of the sentence before, if it had one that is no person.
    fn thing_before(&self) -> Option<usize> {
        Fitting::among(&self.previous.subjects, |referent| !self.is_person(referent)).thing()
    }

    /// The clause in hand, if its subject is an organisation or a place.
    fn clause_of_body(&self) -> Option<Clause> {
        let is_body = |name_type| matches!(name_type, NameType::Organisation | NameType::Place);
        self.clause.filter(|clause| is_body(self.names.things[clause.subject].name_type()))
    }

    /// What the "it" at `at` stands for.
    fn it(&self, at: usize) -> Option<usize> {
        let tokens = self.names.tokens;
        let has_be =
            matches!(tokens.text(at + 1), "is" | "was" | "'") || tokens.text(at + 2) == "be";
        let mut ahead = (at + 1..self.sentence.end).take(if has_be { 4 } else { 1 });
        if ahead.any(|next| IMPERSONAL.has(tokens.text(next))) {
            return None;
        }
        // "Orm said on Monday that it would sell."
        if let Some(clause) = self.clause_of_body() {
            let is_filler = |between: usize| {
                tokens.is_capitalised(between)
                    || matches!(tokens.text(between), "that" | "on" | "today" | "yesterday")
            };
            let is_reported = REPORTING_VERBS.has(tokens.text(clause.verb))
                && (clause.verb + 1..=clause.verb + 4).contains(&at)
                && (clause.verb + 1..at).all(is_filler);
            return is_reported.then_some(clause.subject);
        }
        if at != self.sentence.start {
            return None;
        }
        let subject = self.thing_before()?;
        let verb = tokens.text(at + 1 + usize::from(tokens.text(at + 1) == "also"));
        let acts = self.has_type(Referent::Named(subject), NameType::Organisation)
            && (REPORTING_VERBS.has(verb) || CORPORATE_VERBS.has(verb));
        (acts || self.topic == Some(subject)).then_some(subject)
    }

    /// What the "its" at `at` stands for.
    fn its(&self, at: usize) -> Option<usize> {
        let tokens = self.names.tokens;
        if at == self.sentence.start {
            return self.thing_before().filter(|&subject| self.topic == Some(subject));
        }
        let clause =
            self.clause_of_body().filter(|clause| (clause.verb..clause.verb + 8).contains(&at))?;
        // Any other noun phrase on the way could be meant.
        let is_plain = |between: usize| {
            let is_other_clause =
                matches!(tokens.text(between), "a" | "an" | "the" | "and" | "that");
            let is_other_verb = between > clause.verb
                && is_verb(tokens, between)
                && !VERBS.has(tokens.text(between - 1));
            tokens.is_lower_word(between) && !is_other_clause && !is_other_verb
        };
        (clause.verb..at).all(is_plain).then_some(clause.subject)
    }

    /// What "the company" at `at` stands for.
    fn company(&self, at: usize) -> Option<usize> {
        let tokens = self.names.tokens;
        let next = tokens.text(at + 2);
        // "the company that owns Orm" and "the company Orm" say for themselves which one.
        let is_described = matches!(next, "that" | "which" | "of" | "behind" | "he" | "she" | "\"")
            || (tokens.is_capitalised(at + 2) && !FUNCTION_WORDS.has(next));
        if is_described {
            return None;
        }
        let is_company = |referent| {
            let Referent::Named(thing) = referent else { return false };
            let mut words = self.names.things[thing].name.spelling.split(' ');
            self.has_type(referent, NameType::Organisation)
                && !words.any(|word| INSTITUTIONS.has(&word.to_lowercase()))
        };
        let here = Fitting::among(&self.current.all, is_company);
        if let Some(clause) =
            self.clause.filter(|clause| is_company(Referent::Named(clause.subject)))
        {
            // In "Orm bought the company" it is another one.
            let is_reported =
                REPORTING_VERBS.has(tokens.text(clause.verb)) && is_verb(tokens, at + 2);
            return here.thing().filter(|_| is_reported);
        }
        let topic = self.topic.filter(|&topic| is_company(Referent::Named(topic)));
        let subject = Fitting::among(&self.previous.subjects, is_company);
        let before = match Fitting::among(&self.previous.all, is_company) {
            Fitting::None => topic,
            Fitting::One(only) if topic.is_none_or(|topic| topic == only) => Some(only),
            _ => subject.thing().filter(|&one| topic == Some(one) || REPORTING_VERBS.has(next)),
        };
        match here {
            Fitting::None => before,
            Fitting::One(only) if before.is_none_or(|before| before == only) => Some(only),
            _ => None,
        }
    }
}

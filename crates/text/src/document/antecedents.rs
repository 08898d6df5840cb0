//! What a reader has in mind so far: the things that an anaphor could stand for, with their features.
//!
//! Every list here is bounded, so an anaphor costs the same however long its document is.

use std::collections::VecDeque;
use std::ops::Range;

use relflow_core::name_type::NameType;

use super::names::{DocumentNames, Occurrence};
use super::subjects::verb_of;
use super::word_forms::{ending, word_class};
use crate::choice::{Candidate, scaled};
use crate::countries::Country;
use crate::folding::{core, is_possessive};
use crate::lexicon::{REPORTING_VERBS, is_content_word, is_verb};
use crate::marked::Form;
use crate::people::{Gender, is_person_noun};
use crate::token::Tokens;

/// How many things are kept in mind, and how many words for each.
const MOST_THINGS: usize = 16;
const MOST_WORDS: usize = 24;

/// How many tokens before a name, and in an aside after it, may describe it.
const DESCRIBING_BEFORE: usize = 5;
const DESCRIBING_AFTER: usize = 10;

/// Words that may stand for a named thing.
pub struct Anaphor {
    /// Whether it is a pronoun, a description or a title.
    pub form: Form,
    /// Its tokens, with the article of a description.
    pub run: Range<usize>,
    /// Its sentence's place in the document.
    pub sentence: usize,
    /// Whether it stands in a quotation.
    pub is_quoted: bool,
}

impl Anaphor {
    /// Whether it is "he", "she" or one of their forms, which always stand for somebody.
    pub fn is_personal(&self, tokens: &Tokens) -> bool {
        self.form == Form::Pronoun && !matches!(tokens.text(self.head()), "it" | "its")
    }

    /// Its last token.
    pub fn head(&self) -> usize {
        self.run.end - 1
    }
}

/// A thing that has been mentioned.
struct Referent {
    thing: usize,
    name_type: NameType,
    gender: Option<Gender>,
    /// The tokens of its first mention, and that one's sentence.
    first: Range<usize>,
    first_sentence: usize,
    /// The same of its latest mention, with that one's form.
    last: Range<usize>,
    last_sentence: usize,
    last_form: Form,
    /// The latest sentence in which it was a subject, and where.
    as_subject: Option<(usize, usize)>,
    mentions: usize,
    subjects: usize,
    /// The words of its name and those that have described it.
    words: VecDeque<u64>,
}

/// The things that a document has mentioned so far.
pub struct Discourse<'a> {
    names: &'a DocumentNames<'a>,
    /// The latest mentioned first.
    referents: Vec<Referent>,
    /// The latest noun for a person without a name, such as "spokesman".
    unnamed_person: Option<usize>,
}

impl<'a> Discourse<'a> {
    /// That at the start of the document.
    pub fn new(names: &'a DocumentNames<'a>) -> Self {
        Self { names, referents: Vec::new(), unnamed_person: None }
    }

    /// Takes in a mention by name.
    pub fn note_name(&mut self, name: &Occurrence) {
        if name.is_aside {
            return;
        }
        let tokens = self.names.tokens;
        let sentence = &self.names.sentences[name.sentence];
        let run = name.run.start..name.mask_end;
        let before = (sentence.start..run.start).rev().take(DESCRIBING_BEFORE);
        let before =
            before.take_while(|&at| is_content_word(tokens.text(at)) || tokens.text(at) == "-");
        let has_aside = matches!(tokens.text(run.end), "," | "is" | "was" | "(");
        let after = (run.end + 1..sentence.end).take(if has_aside { DESCRIBING_AFTER } else { 0 });
        let words =
            name.run.clone().chain(before).chain(after.take_while(|&at| tokens.text(at) != ","));
        self.note(self.names.root(name.thing), name.form, run, name.sentence, words);
    }

    /// Takes in that `anaphor` stands for `thing`.
    pub fn note_anaphor(&mut self, anaphor: &Anaphor, thing: usize) {
        let gender = self.gender_of(anaphor);
        let words = anaphor.run.clone().filter(|_| anaphor.form == Form::Description);
        self.note(thing, anaphor.form, anaphor.run.clone(), anaphor.sentence, words);
        let referent = &mut self.referents[0];
        referent.gender = gender.or(referent.gender);
    }

    /// Takes in the token at `at`, which is no name and stands before the name `next`.
    pub fn note_word(&mut self, at: usize, next: Option<&Occurrence>) {
        // "Spokesman Ivo Rask" and "his father, Ivo Rask" do have a name.
        let leads_to_other = matches!(self.names.tokens.text(at + 1), "for" | "of");
        let precedes_name = next.is_some_and(|name| {
            name.run.start <= at + 2 && self.names.thing_of(name).name_type() == NameType::Person
        });
        if is_person_noun(self.names.tokens.text(at)) && (leads_to_other || !precedes_name) {
            self.unnamed_person = Some(at);
        }
    }

    fn note(
        &mut self,
        thing: usize,
        form: Form,
        run: Range<usize>,
        sentence: usize,
        words: impl Iterator<Item = usize>,
    ) {
        let DocumentNames { tokens, sentences, things, .. } = self.names;
        let known = self.referents.iter().position(|referent| referent.thing == thing);
        let mut referent = known.map(|place| self.referents.remove(place)).unwrap_or(Referent {
            thing,
            name_type: things[thing].name_type(),
            gender: things[thing].gender,
            first: run.clone(),
            first_sentence: sentence,
            last: run.clone(),
            last_sentence: sentence,
            last_form: form,
            as_subject: None,
            mentions: 0,
            subjects: 0,
            words: VecDeque::new(),
        });
        let is_subject = match (form, tokens.text(run.start)) {
            (Form::Pronoun, "he" | "she") => true,
            (Form::Pronoun, "his" | "her" | "him" | "its") | (Form::Title | Form::Adjective, _) => {
                false
            }
            _ => verb_of(tokens, &run, &sentences[sentence]).is_some(),
        };
        if is_subject {
            referent.as_subject = Some((sentence, run.start));
            referent.subjects += 1;
        }
        for at in words.filter(|&at| is_content_word(tokens.text(at))) {
            if !referent.words.contains(&tokens[at].hash) {
                referent.words.push_front(tokens[at].hash);
            }
        }
        referent.words.truncate(MOST_WORDS);
        referent.mentions += 1;
        (referent.last, referent.last_sentence, referent.last_form) = (run, sentence, form);

        // What the article is about stays in mind through a long list of other names.
        let older = MOST_THINGS / 2..self.referents.len();
        let weakest = older.rev().min_by_key(|&place| self.referents[place].mentions);
        if let Some(place) = weakest.filter(|_| self.referents.len() >= MOST_THINGS) {
            self.referents.remove(place);
        }
        self.referents.insert(0, referent);
    }

    /// Whether the noun of `anaphor` has described a thing, or is in its name.
    pub fn has_noun(&self, anaphor: &Anaphor) -> bool {
        let noun = self.names.tokens[anaphor.head()].hash;
        self.referents.iter().any(|referent| referent.words.contains(&noun))
    }

    fn gender_of(&self, anaphor: &Anaphor) -> Option<Gender> {
        match self.names.tokens.text(anaphor.head()) {
            _ if anaphor.form == Form::Title => None,
            "he" | "him" | "his" => Some(Gender::Male),
            "she" | "her" => Some(Gender::Female),
            noun => Gender::of_noun(noun),
        }
    }

    /// The things that `anaphor` may stand for, and the candidates: "none" and then each of those.
    pub fn candidates(&self, anaphor: &Anaphor) -> (Vec<usize>, Vec<Candidate>) {
        let tokens = self.names.tokens;
        let kind = match tokens.text(anaphor.head()) {
            _ if anaphor.form != Form::Pronoun => anaphor.form as u64,
            "he" | "she" => 10,
            "his" | "her" => 11,
            "him" => 12,
            "it" => 13,
            _ => 14,
        };
        let mut none = Candidate::default();
        none.add("none", &[kind, anaphor.is_quoted.into()]);
        let is_after_person =
            self.unnamed_person.map(|at| scaled(anaphor.head().saturating_sub(at)));
        none.add("none after a person", &[kind, is_after_person.unwrap_or(20)]);
        let possible =
            || self.referents.iter().filter(|referent| self.is_possible(anaphor, referent));
        let named = possible().map(|referent| self.features(anaphor, kind, referent));
        let things = possible().map(|referent| referent.thing).collect();
        (things, std::iter::once(none).chain(named).collect())
    }

    /// Whether grammar lets `anaphor` stand for `referent`. Examples seldom show what cannot be.
    fn is_possible(&self, anaphor: &Anaphor, referent: &Referent) -> bool {
        let tokens = self.names.tokens;
        let (gender, next) = (self.gender_of(anaphor), anaphor.run.end);
        let agrees = gender.zip(referent.gender).is_none_or(|(one, other)| one == other);
        let is_of_kind = match anaphor.form {
            Form::Pronoun => gender.is_some() == (referent.name_type == NameType::Person),
            Form::Title => referent.name_type != NameType::Person,
            _ => true,
        };
        // In "Rask met him" and "Orm bought the company" the object is another than the subject.
        let is_object = match tokens.text(anaphor.head()) {
            "he" | "she" | "his" | "its" => false,
            _ => {
                !is_content_word(tokens.text(next))
                    && !is_verb(tokens, next)
                    && !is_possessive(tokens, next)
            }
        };
        let follows_its_verb = referent.as_subject == Some((anaphor.sentence, referent.last.start))
            && anaphor.run.start <= referent.last.end + 3;
        // Nobody calls himself "he" in his own quotation.
        let is_speaker = anaphor.is_quoted
            && anaphor.is_personal(tokens)
            && REPORTING_VERBS.has(tokens.text(referent.last.end));
        // In "a spokesman for Rask" it is the spokesman who is spoken of.
        let is_represented = anaphor.is_personal(tokens)
            && self.unnamed_person.is_some_and(|at| at + 2 == referent.last.start)
            && matches!(tokens.text_before(referent.last.start), "for" | "of");
        agrees && is_of_kind && !(is_object && follows_its_verb) && !is_speaker && !is_represented
    }

    /// How well `referent` fits `anaphor`, which is of this `kind`.
    fn features(&self, anaphor: &Anaphor, kind: u64, referent: &Referent) -> Candidate {
        let named_at = self.names.tokens.source(&referent.first);
        let mut features = Candidate { features: Vec::new(), named_at };
        self.add_agreement(anaphor, kind, referent, &mut features);
        self.add_salience(anaphor, kind, referent, &mut features);
        features
    }

    /// Whether the words of `anaphor` suit `referent`.
    fn add_agreement(&self, anaphor: &Anaphor, kind: u64, referent: &Referent, to: &mut Candidate) {
        let tokens = self.names.tokens;
        let head = anaphor.head();
        let noun = tokens[head].hash;
        let is_country = Country::named(self.names.things[referent.thing].name.id).is_some();
        let sort = if is_country { 4 } else { referent.name_type as u64 };
        let name = core(tokens, referent.first.clone());
        to.add("sort", &[kind, sort]);
        to.add("noun's sort", &[noun, sort]);
        to.add("ending's sort", &[kind, ending(tokens.text(head), 3), sort]);
        to.add("next word's sort", &[kind, tokens.get(head + 1).map_or(0, |next| next.hash), sort]);
        to.add("has a suffix", &[kind, noun, (name.end < referent.first.end).into()]);
        if anaphor.form != Form::Pronoun {
            to.add("noun with name", &[noun, tokens[name.end - 1].hash]);
        }
        let genders = self.gender_of(anaphor).zip(referent.gender);
        let agreement = genders.map_or(0, |(one, other)| 1 + u64::from(one == other));
        to.add("gender", &[agreement]);
        to.add("gender's sort", &[kind, agreement, sort]);
        if let Some(gender) = self.gender_of(anaphor).filter(|_| referent.gender.is_none()) {
            let given = tokens.text(name.start);
            for length in [1, 2, 3, given.len()].into_iter().filter(|_| name.len() > 1) {
                to.add("given name", &[gender as u64, ending(given, length)]);
            }
        }
        let is_known = |at: &usize| referent.words.contains(&tokens[*at].hash);
        let modifiers = (anaphor.run.start..head).filter(is_known).count();
        to.add("known words", &[kind, is_known(&head).into(), scaled(modifiers)]);
    }

    /// How much `referent` is in the reader's mind.
    fn add_salience(&self, anaphor: &Anaphor, kind: u64, referent: &Referent, to: &mut Candidate) {
        let tokens = self.names.tokens;
        let gender = self.gender_of(anaphor);
        let is_rival = |one: &&Referent| {
            let may_agree = gender.zip(one.gender).is_none_or(|(wanted, known)| wanted == known);
            one.name_type == referent.name_type && one.thing != referent.thing && may_agree
        };
        let rivals = || self.referents.iter().filter(is_rival);
        let rank =
            |is_ahead: &dyn Fn(&&Referent) -> bool| rivals().filter(is_ahead).count().min(3) as u64;
        let recency = rank(&|rival| rival.last.start > referent.last.start);
        let frequency = rank(&|rival| rival.mentions > referent.mentions);
        let seniority = rank(&|rival| rival.first.start < referent.first.start);
        let subject_recency = rank(&|rival| rival.as_subject > referent.as_subject);
        let distance = scaled(anaphor.sentence - referent.last_sentence);
        let subject_distance =
            referent.as_subject.map_or(20, |(sentence, _)| scaled(anaphor.sentence - sentence));
        let last_start = self.names.sentences[referent.last_sentence].start;
        let before_mention = word_class(tokens, referent.last.start.wrapping_sub(1));
        let before_anaphor = word_class(tokens, anaphor.run.start.wrapping_sub(1));
        let opens_sentence =
            u64::from(anaphor.run.start == self.names.sentences[anaphor.sentence].start);
        let is_country = u64::from(referent.name_type == NameType::Place);
        let is_hidden = self.unnamed_person.is_some_and(|at| at >= referent.last.end);

        // Each counts once for every anaphor, and once for its own kind.
        for kind in [99, kind] {
            to.add("distance", &[kind, distance, recency]);
            to.add("subject", &[kind, subject_distance, subject_recency]);
            to.add("subject and distance", &[kind, subject_distance, distance, opens_sentence]);
            to.add("frequency", &[kind, frequency, scaled(referent.mentions)]);
            to.add("often a subject", &[kind, scaled(referent.subjects)]);
            to.add("seniority", &[kind, seniority, scaled(referent.first_sentence)]);
            to.add("ranks", &[kind, recency, frequency, seniority]);
            to.add("ranks of subjects", &[kind, subject_recency, frequency, is_country]);
            to.add("rivals", &[kind, scaled(rivals().count()), recency]);
            to.add("last form", &[kind, referent.last_form as u64, distance.min(2)]);
            to.add(
                "place in sentence",
                &[kind, scaled(referent.last.start - last_start), distance.min(2)],
            );
            to.add("before mention", &[kind, before_mention]);
            to.add("after mention", &[kind, word_class(tokens, referent.last.end)]);
            to.add("quoted", &[kind, anaphor.is_quoted.into(), subject_distance.min(3)]);
            to.add("unnamed person", &[kind, is_hidden.into(), distance.min(2)]);
            to.add(
                "before anaphor",
                &[kind, before_anaphor, subject_distance.min(2), distance.min(1)],
            );
            if distance == 0 {
                let between = referent.last.end..anaphor.run.start;
                to.add("tokens between", &[kind, scaled(between.len()), subject_distance.min(1)]);
                for at in between.rev().take(8) {
                    to.add("between", &[kind, word_class(tokens, at)]);
                }
            }
        }
    }
}

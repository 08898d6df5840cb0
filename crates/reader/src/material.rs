//! All that the relations learn from, in an order that depends on its content alone.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use relflow_core::id::{NameId, PairId, hash};
use rustc_hash::FxHashMap;

use crate::corpus::{Candidate, Corpus};
use crate::lesson::{Example, Training};
use crate::phrase::Phrase;
use crate::profile::{profiles, traits_of};
use crate::rows::Rows;
use crate::sample::{distinct, sample};
use crate::skeleton::Skeleton;
use crate::table::Table;

/// How many unlabelled sentences are learned from.
const SAMPLE: usize = 16_000;

/// How many sentences the profiles of names are taken from.
const PROFILED: usize = 60_000;

/// How many sentences of a labelled pair are learned from.
const LARGEST_BAG: usize = 40;

/// In how many sentences with names of its types each phrase is set.
const HOSTS: usize = 6;

/// In how many sentences with any names it is set, since names are often given a wrong type.
const LOOSE_HOSTS: usize = 1;

/// In a longer path, many words have no bearing on the relation, so a decoy may still state it.
const LONGEST_DECOY: usize = 4;

/// A sentence of the corpus.
pub struct Sentence {
    /// Its names, in the order of the text.
    pub names: [NameId; 2],
    /// Its words.
    pub skeleton: Skeleton,
    /// The row of its features.
    pub row: usize,
    /// Whether it is in the random sample.
    pub is_sampled: bool,
}

/// What a label says about its pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// It has this relation.
    Holds(usize),
    /// It does not have this relation.
    Rejected(usize),
    /// It has no relation.
    Unrelated,
}

/// A sentence of a labelled pair.
#[derive(Clone, Copy)]
pub struct Member {
    /// Its place among the sentences.
    pub sentence: usize,
    /// The direction in which it reads as the label does.
    pub direction: usize,
    /// The row of its [decoy](Skeleton::decoy), if it has one.
    pub decoy: Option<usize>,
}

/// A labelled pair with its sentences.
pub struct Bag {
    /// The pair, in the label's order.
    pub pair: PairId,
    /// Its label.
    pub verdict: Verdict,
    /// Its sentences.
    pub members: Vec<Member>,
}

/// A phrase, set in several sentences.
pub struct Template {
    /// The phrase.
    pub phrase: Phrase,
    /// The relation that it teaches.
    pub relation: usize,
    /// The rows of those sentences.
    pub rows: Range<usize>,
    /// The rows of the same sentences with the phrase's [decoy](Skeleton::decoy).
    pub decoys: Range<usize>,
}

/// The sentences, labels and phrases.
#[derive(Default)]
pub struct Material {
    /// The features of the sentences, templates and decoys.
    pub rows: Rows,
    /// The sample, and then the other sentences of the labelled pairs.
    pub sentences: Vec<Sentence>,
    /// The traits of the commonest names.
    pub profiles: Table,
    /// The labelled pairs.
    pub bags: Vec<Bag>,
    /// The phrases.
    pub templates: Vec<Template>,
    /// The place of each sentence, by its key.
    places: FxHashMap<u64, usize>,
}

impl Material {
    /// Samples the corpus, and puts the lessons in order.
    pub fn gather(training: &Training, corpus: &dyn Corpus) -> Self {
        let sampled = sample(corpus, PROFILED);
        let mut material = Self { profiles: profiles(&sampled, corpus), ..Self::default() };
        for candidate in sampled.iter().take(SAMPLE) {
            material.add_sentence(candidate, true);
        }
        for ((names, verdict), sentences) in labelled(training) {
            material.add_bag(names, verdict, sentences);
        }
        for (text, relation) in training.phrases.iter().collect::<BTreeSet<_>>() {
            material.add_phrase(text, *relation);
        }
        material
    }

    /// The place of the sentence, which is added if it is new. `None` if it lacks a name.
    fn add_sentence(&mut self, candidate: &Candidate, is_sampled: bool) -> Option<usize> {
        if let Some(place) = self.places.get(&candidate.key()) {
            return Some(*place);
        }
        let mut skeleton = Skeleton::default();
        if !skeleton.read(&candidate.snippet) {
            return None;
        }
        let names = skeleton.in_text_order(candidate.names);
        let row = self.add_row(&skeleton, names);
        self.places.insert(candidate.key(), self.sentences.len());
        self.sentences.push(Sentence { names, skeleton, row, is_sampled });
        Some(self.sentences.len() - 1)
    }

    fn add_row(&mut self, skeleton: &Skeleton, names: [NameId; 2]) -> usize {
        self.rows.push(skeleton, names.map(|name| traits_of(&self.profiles, name)))
    }

    /// Adds a pair with some of its distinct sentences.
    fn add_bag(&mut self, names: [NameId; 2], verdict: Verdict, sentences: Vec<Candidate>) {
        let mut members = Vec::new();
        for candidate in distinct(sentences).iter().take(LARGEST_BAG) {
            let Some(sentence) = self.add_sentence(candidate, false) else { continue };
            let direction = usize::from(self.sentences[sentence].names != names);
            let decoy = match verdict {
                Verdict::Holds(_) => self.add_decoy(sentence),
                _ => None,
            };
            members.push(Member { sentence, direction, decoy });
        }
        self.bags.push(Bag { pair: PairId::new(names[0], names[1]), verdict, members });
    }

    fn add_decoy(&mut self, sentence: usize) -> Option<usize> {
        let Sentence { names, skeleton, .. } = &self.sentences[sentence];
        if skeleton.path().len() > LONGEST_DECOY || skeleton.head().is_none() {
            return None;
        }
        let decoy = skeleton.decoy(self.rows.count() as u64);
        Some(self.add_row(&decoy, *names))
    }

    fn add_phrase(&mut self, text: &str, relation: usize) {
        let Ok(phrase) = Phrase::parse(text) else { return };
        let hosts = self.hosts(&phrase, hash(text.as_bytes()));
        let rows = self.add_hosted(&hosts, |_| phrase.skeleton.clone());
        let decoys = if phrase.is_telling() && !phrase.is_counter {
            self.add_hosted(&hosts, |row| phrase.skeleton.decoy(row as u64))
        } else {
            0..0
        };
        self.templates.push(Template { phrase, relation, rows, decoys });
    }

    /// The places of a few sentences to set `phrase` in, from a start that `draw` chooses.
    fn hosts(&self, phrase: &Phrase, draw: u64) -> Vec<usize> {
        let count = self.sentences.len();
        let start = (draw % count.max(1) as u64) as usize;
        let skeleton = |place: &usize| &self.sentences[*place].skeleton;
        let hosts = (start..count).chain(0..start).filter(|place| skeleton(place).ends_phrase());
        let fitting = hosts.clone().filter(|place| phrase.fits_types(skeleton(place)));
        // "X of Y" tells nothing between names of other types.
        let loose = if phrase.is_telling() { LOOSE_HOSTS } else { 0 };
        fitting.take(HOSTS).chain(hosts.rev().take(loose)).collect()
    }

    /// Adds a row for each host, or one bare row if there is none. `words` gives what to set in a row.
    fn add_hosted(&mut self, hosts: &[usize], words: impl Fn(usize) -> Skeleton) -> Range<usize> {
        let first = self.rows.count();
        if hosts.is_empty() {
            self.rows.push(&words(first), Default::default());
        }
        for place in hosts {
            let host = &self.sentences[*place];
            let hosted = words(self.rows.count()).set_in(&host.skeleton);
            self.add_row(&hosted, host.names);
        }
        first..self.rows.count()
    }
}

/// The distinct labels, each with its sentences.
fn labelled(training: &Training) -> BTreeMap<([NameId; 2], Verdict), Vec<Candidate>> {
    let mut labelled = BTreeMap::<_, Vec<Candidate>>::new();
    let mut add = |example: &Example, verdict: fn(usize) -> Verdict| {
        let verdict = example.relation.map_or(Verdict::Unrelated, verdict);
        labelled.entry((example.names, verdict)).or_default().extend_from_slice(&example.sentences);
    };
    for example in &training.examples {
        add(example, Verdict::Holds);
    }
    for example in &training.counterexamples {
        add(example, Verdict::Rejected);
    }
    labelled
}

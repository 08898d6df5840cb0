//! All that one relation learns from, in an order that depends on its content alone.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use relflow_core::id::{NameId, PairId, hash};
use rustc_hash::FxHashMap;

use crate::corpus::Candidate;
use crate::lesson::{LARGEST_BAG, Lessons};
use crate::phrase::ParsedPhrase;
use crate::profile::traits_of;
use crate::rows::{DesignMatrix, RowsMark};
use crate::sample::{Sample, distinct};
use crate::skeleton::Skeleton;
use crate::weights::WeightTable;

/// In how many sentences with names of its types each phrase is set.
const HOSTS: usize = 6;

/// In how many sentences with any names it is set, since names are often given a wrong type.
const LOOSE_HOSTS: usize = 1;

/// In a longer path, many words have no bearing on the relation, so a decoy may still state it.
const LONGEST_DECOY: usize = 4;

/// A sentence of the corpus.
pub struct TrainingSentence {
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
pub enum BagLabel {
    /// It has the relation.
    Holds,
    /// It does not have the relation.
    Rejected,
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
pub struct LabelledBag {
    /// The pair, in the label's order.
    pub pair: PairId,
    /// Its label.
    pub label: BagLabel,
    /// Its sentences.
    pub members: Vec<Member>,
}

/// A phrase, set in several sentences.
pub struct HostedPhrase {
    /// The phrase.
    pub phrase: ParsedPhrase,

    /// The rows of those sentences.
    pub rows: Range<usize>,
    /// The rows of the same sentences with the phrase's [decoy](Skeleton::decoy).
    pub decoys: Range<usize>,
}

/// The sentences, labels and phrases.
#[derive(Default)]
pub struct TrainingSet {
    /// The features of the sentences, templates and decoys.
    pub rows: DesignMatrix,
    /// The sample, and then the other sentences of the labelled pairs.
    pub sentences: Vec<TrainingSentence>,
    /// The traits of the commonest names.
    profiles: WeightTable,
    /// The labelled pairs.
    pub bags: Vec<LabelledBag>,
    /// The phrases.
    pub templates: Vec<HostedPhrase>,
    /// The place of each sentence, by its key.
    places: FxHashMap<u64, usize>,
    /// How many sentences and rows the sample has.
    sampled: (usize, RowsMark),
}

impl TrainingSet {
    /// The sentences of `sample`, and no lessons yet.
    pub fn of(sample: &Sample) -> Self {
        let mut training = Self { profiles: sample.profiles.clone(), ..Self::default() };
        for candidate in &sample.sentences {
            training.add_sentence(candidate, true);
        }
        training.sampled = (training.sentences.len(), training.rows.extent());
        training
    }

    /// Puts `lessons` in the place of the earlier ones, which leave no trace.
    pub fn set_lessons(&mut self, lessons: &Lessons) {
        let (sentences, rows) = self.sampled;
        self.rows.truncate(rows);
        self.sentences.truncate(sentences);
        self.places.retain(|_, place| *place < sentences);
        self.bags.clear();
        self.templates.clear();

        for ((names, label), sentences) in labelled(lessons) {
            self.add_bag(names, label, sentences);
        }
        for text in lessons.phrases.iter().collect::<BTreeSet<_>>() {
            self.add_phrase(text);
        }
    }

    /// The place of the sentence, which is added if it is new. `None` if it lacks a name.
    fn add_sentence(&mut self, candidate: &Candidate, is_sampled: bool) -> Option<usize> {
        if let Some(place) = self.places.get(&candidate.key()) {
            return Some(*place);
        }
        let mut skeleton = Skeleton::default();
        candidate.skeleton(&mut skeleton)?;
        let names = skeleton.in_text_order(candidate.names);
        let row = self.add_row(&skeleton, names);
        self.places.insert(candidate.key(), self.sentences.len());
        self.sentences.push(TrainingSentence { names, skeleton, row, is_sampled });
        Some(self.sentences.len() - 1)
    }

    fn add_row(&mut self, skeleton: &Skeleton, names: [NameId; 2]) -> usize {
        self.rows.push(skeleton, names.map(|name| traits_of(&self.profiles, name)))
    }

    /// Adds a pair with some of its distinct sentences.
    fn add_bag(&mut self, names: [NameId; 2], label: BagLabel, sentences: Vec<Candidate>) {
        let mut members = Vec::new();
        for candidate in distinct(sentences).iter().take(LARGEST_BAG) {
            let Some(sentence) = self.add_sentence(candidate, false) else { continue };
            let direction = usize::from(self.sentences[sentence].names != names);
            let decoy = if label == BagLabel::Holds { self.add_decoy(sentence) } else { None };
            members.push(Member { sentence, direction, decoy });
        }
        self.bags.push(LabelledBag { pair: PairId::new(names[0], names[1]), label, members });
    }

    fn add_decoy(&mut self, sentence: usize) -> Option<usize> {
        let TrainingSentence { names, skeleton, .. } = &self.sentences[sentence];
        if skeleton.path().len() > LONGEST_DECOY || skeleton.head().is_none() {
            return None;
        }
        let decoy = skeleton.decoy(self.rows.count() as u64);
        Some(self.add_row(&decoy, *names))
    }

    fn add_phrase(&mut self, text: &str) {
        let Ok(phrase) = ParsedPhrase::parse(text) else { return };
        let hosts = self.hosts(&phrase, hash(text.as_bytes()));
        let rows = self.add_hosted(&hosts, |_| phrase.skeleton.clone());
        let decoys = if phrase.is_telling() && !phrase.is_counter {
            self.add_hosted(&hosts, |row| phrase.skeleton.decoy(row as u64))
        } else {
            0..0
        };
        self.templates.push(HostedPhrase { phrase, rows, decoys });
    }

    /// The places of a few sentences to set `phrase` in, from a start that `draw` chooses.
    fn hosts(&self, phrase: &ParsedPhrase, draw: u64) -> Vec<usize> {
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
fn labelled(lessons: &Lessons) -> BTreeMap<([NameId; 2], BagLabel), Vec<Candidate>> {
    let mut labelled = BTreeMap::<_, Vec<Candidate>>::new();
    for (pairs, label) in [
        (&*lessons.positives, BagLabel::Holds),
        (&*lessons.rejected, BagLabel::Rejected),
        (&*lessons.unrelated, BagLabel::Unrelated),
    ] {
        for pair in pairs {
            labelled.entry((pair.names, label)).or_default().extend_from_slice(&pair.sentences);
        }
    }
    labelled
}

//! All that one relation learns from, in an order that depends on its content alone.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use relflow_core::id::{NameId, PairId, hash};
use relflow_reading::SentenceReader;
use rustc_hash::FxHashMap;

use crate::corpus::Candidate;
use crate::lesson::{LARGEST_BAG, Lessons};
use crate::phrase::ParsedPhrase;

use crate::context::{Context, ContextWord};
use crate::features::FeatureSet;
use crate::rows::{DesignMatrix, RowsMark};
use crate::sample::{Sample, distinct};

/// In how many sentences with names of its types each phrase is set.
const HOSTS: usize = 6;

/// In how many sentences with any names it is set, since names are often given a wrong type.
const LOOSE_HOSTS: usize = 1;

/// Of more words between the names, many have no bearing on the relation, so a decoy may still state it.
const LONGEST_DECOY: usize = 6;

/// A sentence of the corpus.
pub struct TrainingSentence {
    /// Its names, in the order of the text.
    pub names: [NameId; 2],
    /// Its words.
    pub context: Context,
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
    /// The row of its [decoy](Context::decoy), if it has one.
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
    /// The rows of the same sentences with the phrase's [decoy](Context::decoy).
    pub decoys: Range<usize>,
}

/// The sentences, labels and phrases.
#[derive(Default)]
pub struct TrainingSet {
    /// The features of the sentences, templates and decoys.
    pub rows: DesignMatrix,
    /// The sample, and then the other sentences of the labelled pairs.
    pub sentences: Vec<TrainingSentence>,
    reader: SentenceReader,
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
    /// The sentences of `sample` with their features of this `set`, and no lessons yet.
    pub fn of(sample: &Sample, set: FeatureSet) -> Self {
        let mut training = Self { rows: DesignMatrix::new(set), ..Self::default() };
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
        let context = candidate.context()?;
        let names = context.in_text_order(candidate.names);
        let row = self.rows.push(&context);
        self.places.insert(candidate.key(), self.sentences.len());
        self.sentences.push(TrainingSentence { names, context, row, is_sampled });
        Some(self.sentences.len() - 1)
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
        let context = &self.sentences[sentence].context;
        let between = context.between();
        if between.len() > LONGEST_DECOY || !between.iter().any(ContextWord::has_meaning) {
            return None;
        }
        Some(self.rows.push(&context.decoy(self.rows.count() as u64)))
    }

    fn add_phrase(&mut self, text: &str) {
        let Some(phrase) = ParsedPhrase::read(text, &self.reader) else { return };
        let hosts = match self.rows.set {
            FeatureSet::All => self.hosts(&phrase, hash(text.as_bytes())),
            // The hosts' own words would take weight, and move sentences that have no word of the phrase.
            FeatureSet::ContentWords => Vec::new(),
        };
        let forms = [phrase.context.clone(), phrase.context.without_lead_up()];
        let rows = self.add_hosted(&hosts, |row| forms[row % 2].clone());
        let decoys = if phrase.is_telling() && !phrase.is_counter {
            self.add_hosted(&hosts, |row| forms[row % 2].decoy(row as u64))
        } else {
            0..0
        };
        self.templates.push(HostedPhrase { phrase, rows, decoys });
    }

    /// The places of a few sentences to set `phrase` in, from a start that `draw` chooses.
    fn hosts(&self, phrase: &ParsedPhrase, draw: u64) -> Vec<usize> {
        let count = self.sentences.len();
        let start = (draw % count.max(1) as u64) as usize;
        let context = |place: &usize| &self.sentences[*place].context;
        let hosts = (start..count).chain(0..start).filter(|place| context(place).ends_phrase());
        let fitting = hosts.clone().filter(|place| phrase.fits_types(context(place)));
        // "X of Y" tells nothing between names of other types.
        let loose = if phrase.is_telling() { LOOSE_HOSTS } else { 0 };
        fitting.take(HOSTS).chain(hosts.rev().take(loose)).collect()
    }

    /// Adds a row for each host, or two bare rows if there is none. `words` gives what to set in a row.
    fn add_hosted(&mut self, hosts: &[usize], words: impl Fn(usize) -> Context) -> Range<usize> {
        let first = self.rows.count();
        if hosts.is_empty() {
            self.rows.push(&words(first));
            self.rows.push(&words(first + 1));
        }
        for place in hosts {
            let host = &self.sentences[*place];
            let hosted = words(self.rows.count()).set_in(&host.context);
            self.rows.push(&hosted);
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

//! All that one relation learns from, in an order that depends on its content alone.

use std::collections::{BTreeMap, BTreeSet};

use relflow_core::id::{NameId, PairId};
use relflow_reading::SentenceReader;
use rustc_hash::FxHashMap;

use crate::corpus::Candidate;
use crate::lesson::{LARGEST_BAG, Lessons};
use crate::phrase::ParsedPhrase;

use crate::context::{Context, ContextWord};
use crate::features::FeatureSet;
use crate::rows::{DesignMatrix, RowsMark};
use crate::sample::{Sample, distinct};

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

/// The sentences, labels and phrases.
#[derive(Default)]
pub struct TrainingSet {
    /// The features of the sentences and decoys.
    pub rows: DesignMatrix,
    /// The sample, and then the other sentences of the labelled pairs.
    pub sentences: Vec<TrainingSentence>,
    reader: SentenceReader,
    /// The labelled pairs.
    pub bags: Vec<LabelledBag>,
    /// The phrases.
    pub phrases: Vec<ParsedPhrase>,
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

        for ((names, label), sentences) in labelled(lessons) {
            self.add_bag(names, label, sentences);
        }
        let texts = BTreeSet::from_iter(&lessons.phrases).into_iter();
        self.phrases = texts.filter_map(|text| ParsedPhrase::read(text, &self.reader)).collect();
    }

    /// The contexts of the sample.
    pub fn sampled(&self) -> impl Iterator<Item = &Context> + Clone {
        self.sentences[..self.sampled.0].iter().map(|sentence| &sentence.context)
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

//! Finds the kinds of relation that a corpus holds and that nobody has taught.
//!
//! The sentences in which the network reads one starter are a kind. The wordings of the others are
//! clustered as the paper clusters patterns: the commonest first, each joining the nearest cluster
//! or founding one. Few wordings share pairs in real news, so nearness also rests on their words'
//! embeddings and on the network's vectors, which tell the direction too.

use std::cmp::Reverse;

use rayon::prelude::*;
use relflow_core::id::PairId;
use relflow_core::name_type::NameType;
use relflow_reading::STARTERS;
use rustc_hash::FxHashSet;

use crate::classifier::{Classifier, Scratch};
use crate::corpus::{Candidate, Corpus};
use crate::sample::sample;
use crate::spreading::dot;
use crate::wording::{Instance, Wording};

/// How many sentences are looked at.
const SAMPLE: usize = 100_000;

/// A wording needs this many pairs, and a kind this many.
const FEWEST_FOR_WORDING: usize = 2;
const FEWEST_FOR_KIND: usize = 3;

/// Only this many wordings are clustered, the commonest.
const MOST_WORDINGS: usize = 3000;

/// A wording states no relation unless this share of its sentences are about their second name.
const LEAST_CLOSED: f32 = 0.6;

/// It belongs to a starter, or to a taught relation, if this share of its sentences do.
const CLAIMED: f32 = 0.4;

/// It is shown for a starter if this share of its sentences state that.
const STATING: f32 = 0.75;

/// The cosines, of embeddings and of readings, from which two wordings are paraphrases. Each share of
/// the rarer one's pairs that the other has too adds this much to the first.
const SAME_WORDS: f32 = 0.52;
const SAME_READING: f32 = 0.6;
const SHARED_PAIRS: f32 = 0.4;

/// How many wordings and sentences stand for a kind.
const WORDINGS: usize = 12;
const SENTENCES: usize = 3;

/// The numbers of clusters start here, above those of the starters, and are so many.
const FIRST_NUMBER: u32 = 100;
const NUMBERS: u32 = 9900;

/// A kind of relation.
#[derive(Clone, Debug, PartialEq)]
pub struct Kind {
    /// It follows from its starter or its first wording, and so outlasts changes to the corpus.
    pub number: u32,
    /// The starter that it is, if it is one.
    pub starter: Option<u8>,
    /// Its wordings as phrases, the plainest first.
    pub wordings: Vec<String>,
    /// The types that most of its first names have, and of its second.
    pub types: [Option<NameType>; 2],
    /// How many pairs have it, among the sentences that were looked at.
    pub pairs: usize,
    /// Some of its sentences, of different pairs, with X as the first name.
    pub sentences: Vec<Candidate>,
}

/// The kinds in `corpus` that `taught` has no relation for, the largest first.
pub fn discover(corpus: &dyn Corpus, taught: &Classifier) -> Vec<Kind> {
    kinds_among(&sample(corpus, SAMPLE), taught)
}

/// The same among some upright `sentences`.
pub fn kinds_among(sentences: &[Candidate], taught: &Classifier) -> Vec<Kind> {
    let instances = instances(sentences, taught);
    let wordings = Wording::all(&instances, FEWEST_FOR_WORDING);
    let is_new = |starter: &u8| !taught.has_starter(*starter);
    let starters = (0..STARTERS.len() as u8).filter(is_new);
    let mut kinds: Vec<_> =
        starters.filter_map(|starter| of_starter(starter, &instances, &wordings)).collect();
    let mut numbers = FxHashSet::default();
    for cluster in clusters(wordings) {
        let wanted = (cluster.members[0].0.id % u64::from(NUMBERS)) as u32;
        let number = (wanted..).find(|number| numbers.insert(*number)).unwrap_or(wanted);
        kinds.extend(cluster.kind(FIRST_NUMBER + number));
    }
    kinds.retain(|kind| kind.pairs >= FEWEST_FOR_KIND);
    kinds.sort_by_key(|kind| (Reverse(kind.pairs), kind.number));
    kinds
}

fn instances<'a>(sentences: &'a [Candidate], taught: &Classifier) -> Vec<Instance<'a>> {
    let instance = |scratch: &mut Scratch, candidate: &'a Candidate| {
        let context = candidate.context().filter(|context| !context.is_y_first)?;
        Some(Instance::new(candidate, &context, taught.lists(scratch, &context)))
    };
    sentences.par_iter().map_init(Scratch::default, instance).flatten().collect()
}

/// A sentence, and whether its kind holds from its second name to its first.
type Oriented<'a> = (&'a Instance<'a>, bool);

fn of_starter(starter: u8, instances: &[Instance<'_>], all: &[Wording<'_>]) -> Option<Kind> {
    let described = &STARTERS[usize::from(starter)];
    let oriented = |instance| {
        let &Instance { starter: read, .. } = instance;
        read.filter(|read| read.0 == starter).map(|(_, order, _)| (instance, order == 1))
    };
    let mut members: Vec<Oriented<'_>> = instances.iter().filter_map(oriented).collect();
    if 2 * members.iter().filter(|(instance, _)| instance.is_taught).count() >= members.len() {
        return None;
    }
    let mut wordings = Vec::new();
    for is_backwards in [false, true] {
        let states_it = |instance: &Instance<'_>| {
            instance.starter.is_some_and(|read| (read.0, read.1 == 1) == (starter, is_backwards))
        };
        let own = all.iter().filter(|wording| wording.share(states_it) >= STATING);
        wordings.extend(own.map(|wording| (wording.links.len(), wording.phrase(is_backwards))));
    }
    wordings.sort_by_key(|(pairs, _)| Reverse(*pairs));
    let others = wordings.into_iter().map(|(_, phrase)| phrase);
    let wordings = [described.example.into()].into_iter().chain(others).collect();
    let plainness = |instance: &Instance<'_>| {
        (instance.wording.is_some(), instance.starter.map(|(.., chance)| chance > 0.9))
    };
    members.sort_by_key(|(instance, _)| Reverse(plainness(instance)));
    Some(Kind { starter: Some(starter), ..Kind::new(u32::from(starter) + 1, wordings, &members) })
}

impl Kind {
    /// The kind that has these `members`, the plainest first.
    fn new(number: u32, mut wordings: Vec<String>, members: &[Oriented<'_>]) -> Self {
        let mut seen = FxHashSet::default();
        wordings.retain(|wording| seen.insert(wording.clone()));
        wordings.truncate(WORDINGS);
        let mut links = FxHashSet::<PairId>::default();
        let distinct: Vec<_> = members.iter().filter(|(one, _)| links.insert(one.link())).collect();
        let usual_type = |role: usize| {
            NameType::ALL.into_iter().find(|usual| {
                let has_it = |(instance, is_backwards): &&&Oriented<'_>| {
                    instance.types[role ^ usize::from(*is_backwards)] == Some(*usual)
                };
                3 * distinct.iter().filter(has_it).count() > 2 * distinct.len()
            })
        };
        let sentence = |(instance, is_backwards): &&Oriented<'_>| match is_backwards {
            true => instance.candidate.mirrored(),
            false => instance.candidate.clone(),
        };
        Self {
            number,
            starter: None,
            wordings,
            types: [0, 1].map(usual_type),
            pairs: distinct.len(),
            sentences: distinct.iter().take(SENTENCES).map(sentence).collect(),
        }
    }
}

/// Wordings that say the same. It is compared by its first, so that it cannot creep.
struct Cluster<'a> {
    /// Each with whether it runs against the first.
    members: Vec<(Wording<'a>, bool)>,
    embedding: Vec<f32>,
    reading: Vec<f32>,
}

fn clusters(mut wordings: Vec<Wording<'_>>) -> Vec<Cluster<'_>> {
    wordings.retain(|wording| {
        wording.share(|instance| instance.is_closed) >= LEAST_CLOSED
            && wording.share(|instance| instance.starter.is_some()) < CLAIMED
            && wording.variety() >= FEWEST_FOR_WORDING
    });
    let mut clusters = Vec::<Cluster<'_>>::new();
    for wording in wordings.into_iter().take(MOST_WORDINGS) {
        let embedding = wording.embedding();
        let readings = [false, true].map(|is_backwards| wording.reading(is_backwards));
        let nearness = |(place, cluster): (usize, &Cluster<'_>)| {
            let shared = wording.links.intersection(&cluster.members[0].0.links).count() as f32;
            let words = dot(&embedding, &cluster.embedding)
                + SHARED_PAIRS * shared / (wording.links.len() + 1) as f32;
            let [forward, backward] = (words >= SAME_WORDS)
                .then(|| readings.each_ref().map(|x| dot(x, &cluster.reading)))?;
            let reading = forward.max(backward);
            (reading >= SAME_READING).then_some((words + reading, place, backward > forward))
        };
        let near = clusters.iter().enumerate().filter_map(nearness);
        match near.max_by(|one, other| one.0.total_cmp(&other.0)) {
            Some((_, place, is_backwards)) => clusters[place].members.push((wording, is_backwards)),
            None => {
                let [reading, _] = readings;
                clusters.push(Cluster { members: vec![(wording, false)], embedding, reading });
            }
        }
    }
    clusters
}

impl Cluster<'_> {
    /// Its kind, unless that is taught or only a formula.
    fn kind(&self, number: u32) -> Option<Kind> {
        let (first, _) = &self.members[0];
        if first.share(|instance| instance.is_taught) >= CLAIMED
            || first.variety() < FEWEST_FOR_KIND
        {
            return None;
        }
        let mut wordings = Vec::new();
        let mut members = Vec::new();
        for (wording, is_backwards) in &self.members {
            wordings.push(wording.phrase(*is_backwards));
            let closed = wording.instances.iter().filter(|instance| instance.is_closed);
            members.extend(closed.map(|instance| (*instance, *is_backwards)));
        }
        Some(Kind::new(number, wordings, &members))
    }
}

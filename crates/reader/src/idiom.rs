//! The starter phrases as ready-made groups of wordings.
//!
//! "X buys Y" and "Y was taken over by X" are in one group, whose weight is learned like any other.
//! So a few labels that use some wordings of a group teach all of them.
//! A group has no weight before that: it claims nothing by itself.

use std::sync::LazyLock;

use relflow_core::id::hash;
use rustc_hash::FxHashMap;

use crate::phrase::ParsedPhrase;
use crate::skeleton::Skeleton;
use crate::starter::starters;

/// A group of wordings, in one direction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Idiom {
    /// Identifies the starter.
    pub starter: u64,
    /// Whether the starter's X is the earlier name (0) or the later (1).
    pub side: usize,
    /// Whether the starter holds both ways.
    pub is_symmetric: bool,
}

impl Idiom {
    /// The same group, when the sentence is read in `direction`.
    pub fn read(self, direction: usize) -> Self {
        Self { side: if self.is_symmetric { 0 } else { self.side ^ direction }, ..self }
    }
}

#[derive(Default)]
struct Index {
    by_wording: FxHashMap<u64, Vec<(Idiom, ParsedPhrase)>>,
    by_part: FxHashMap<u64, Vec<(Idiom, ParsedPhrase)>>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::default();
    for starter in starters() {
        let phrases = starter.phrases.iter().filter_map(|text| ParsedPhrase::parse(text).ok());
        for phrase in phrases.filter(|phrase| !phrase.is_counter) {
            let side = usize::from(phrase.skeleton.is_y_first && !starter.is_symmetric);
            let idiom = Idiom {
                starter: hash(starter.relation.as_bytes()),
                side,
                is_symmetric: starter.is_symmetric,
            };
            let skeleton = &phrase.skeleton;
            let is_simple = skeleton.words.iter().filter(|word| word.has_meaning()).count() == 1;
            for part in parts(skeleton).filter(|_| is_simple) {
                index.by_part.entry(part).or_default().push((idiom, phrase.clone()));
            }
            index.by_wording.entry(phrase.skeleton.wording()).or_default().push((idiom, phrase));
        }
    }
    index
});

/// The groups that have the whole wording of `sentence`.
pub fn whole(sentence: &Skeleton) -> impl Iterator<Item = Idiom> {
    let alike = INDEX.by_wording.get(&sentence.wording()).into_iter().flatten();
    without_repeats(alike.filter(|(_, phrase)| phrase.matches(sentence)))
}

/// The groups that have its head or its frame, between names of its types.
pub fn partial(sentence: &Skeleton) -> impl Iterator<Item = Idiom> {
    let alike = parts(sentence).filter_map(|part| INDEX.by_part.get(&part)).flatten();
    without_repeats(alike.filter(|(_, phrase)| phrase.fits_types(sentence)))
}

fn parts(skeleton: &Skeleton) -> impl Iterator<Item = u64> {
    skeleton.head().into_iter().chain(skeleton.frame())
}

/// The phrases of a starter follow each other in the index, so its repeats do too.
fn without_repeats<'a>(
    phrases: impl Iterator<Item = &'a (Idiom, ParsedPhrase)>,
) -> impl Iterator<Item = Idiom> {
    let mut last = None;
    phrases.map(|(idiom, _)| *idiom).filter(move |idiom| last.replace(*idiom) != Some(*idiom))
}

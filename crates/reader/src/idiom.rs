//! The starter phrases as ready-made groups of wordings.
//!
//! "X buys Y" and "Y was taken over by X" are in one group, whose weight is learned like any other.
//! So a few labels that use some wordings of a group teach all of them.

use std::sync::LazyLock;

use relflow_core::id::hash;
use rustc_hash::FxHashMap;

use crate::phrase::Phrase;
use crate::skeleton::Skeleton;
use crate::starter::starters;

/// A group of wordings, in one direction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Idiom {
    /// Identifies the starter.
    pub starter: u64,
    /// Whether the starter's X is the earlier name (0) or the later (1).
    pub side: usize,
    /// Whether the starter holds both ways.
    pub is_symmetric: bool,
}

#[derive(Default)]
struct Index {
    by_wording: FxHashMap<u64, Vec<(Idiom, Phrase)>>,
    by_head: FxHashMap<u64, Vec<(Idiom, Phrase)>>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::default();
    for starter in starters() {
        let phrases = starter.phrases.iter().filter_map(|text| Phrase::parse(text).ok());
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
                index.by_head.entry(part).or_default().push((idiom, phrase.clone()));
            }
            index.by_wording.entry(phrase.skeleton.wording()).or_default().push((idiom, phrase));
        }
    }
    index
});

/// Gives each idiom of a sentence, and whether the whole path or only its head is a starter's.
pub fn each_in(sentence: &Skeleton, mut each: impl FnMut(Idiom, bool)) {
    let mut last = None;
    for (idiom, phrase) in INDEX.by_wording.get(&sentence.wording()).into_iter().flatten() {
        if last != Some(*idiom) && phrase.matches(sentence) {
            each(*idiom, true);
            last = Some(*idiom);
        }
    }
    let mut last = None;
    for (idiom, phrase) in parts(sentence).filter_map(|part| INDEX.by_head.get(&part)).flatten() {
        if last != Some(*idiom) && phrase.fits_types(sentence) {
            each(*idiom, false);
            last = Some(*idiom);
        }
    }
}

fn parts(skeleton: &Skeleton) -> impl Iterator<Item = u64> {
    skeleton.head().into_iter().chain(skeleton.frame())
}

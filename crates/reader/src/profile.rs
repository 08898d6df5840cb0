//! What the corpus tells about a name beyond one sentence: how it is spelled, its usual type, and
//! the words that stand next to it.
//!
//! Only the commonest names have a profile, so the table stays small. Any other name, such as one
//! that came after the refit, gets the mean profile of the rarest.

use std::collections::BTreeMap;

use relflow_core::id::{NameId, chain};
use rustc_hash::FxHashMap;

use crate::corpus::{Candidate, Corpus};
use crate::skeleton::Skeleton;
use crate::weights::{Cells, WeightTable};
use crate::words::{LEXICON, type_code};

const MOST_NAMES: usize = 20_000;
const MOST_NEIGHBOURS: usize = 6;

/// The key of the mean profile, and the least strength of a trait in it.
const UNKNOWN: NameId = NameId(0);
const LEAST_MEAN: f32 = 0.03;

// The strength of each kind of trait.
const NEIGHBOUR: f32 = 0.4;
const USUAL_TYPE: f32 = 0.5;
const LOOK: f32 = 0.4;
const SPELLING: f32 = 0.5;
const ENDING: f32 = 0.3;
const FAME: f32 = 0.3;

#[derive(Clone, Copy)]
enum Trait {
    Type,
    Before,
    After,
    Look,
    Word,
    Ending,
    Fame,
}

impl Trait {
    fn with(self, value: u64) -> u16 {
        chain(self as u64, value) as u16
    }
}

#[derive(Default)]
struct Seen {
    types: Vec<u16>,
    neighbours: Vec<u16>,
}

/// The traits of `name` among `profiles`.
#[inline]
pub fn traits_of(profiles: &WeightTable, name: NameId) -> Cells<'_> {
    let profile = profiles.get(name.0);
    if profile.is_empty() { profiles.get(UNKNOWN.0) } else { profile }
}

/// The traits of the commonest names in `sample`: a column for each trait, with its strength.
pub fn profiles(sample: &[Candidate], corpus: &dyn Corpus) -> WeightTable {
    let mut seen = FxHashMap::<NameId, Seen>::default();
    let mut scratch = Skeleton::default();
    for candidate in sample {
        let Some(skeleton) = candidate.skeleton(&mut scratch) else { continue };
        for (name, argument) in
            skeleton.in_text_order(candidate.names).into_iter().zip(skeleton.arguments)
        {
            let of_name = seen.entry(name).or_default();
            of_name.types.push(Trait::Type.with(type_code(argument.name_type)));
            if argument.is_pronoun {
                continue;
            }
            let before = skeleton.words[..argument.at].last();
            let after = skeleton.words.get(argument.at + 1);
            of_name.neighbours.push(Trait::Before.with(before.map_or(0, |word| word.group)));
            of_name.neighbours.push(Trait::After.with(after.map_or(0, |word| word.group)));
        }
    }
    let mut names: Vec<_> = seen.into_iter().collect();
    names.sort_unstable_by_key(|(name, seen)| (std::cmp::Reverse(seen.types.len()), *name));
    names.truncate(MOST_NAMES);

    let fewest = names.last().map_or(0, |(_, seen)| seen.types.len());
    let rarest = names.iter().filter(|(_, seen)| seen.types.len() == fewest).count();
    let mut means = BTreeMap::<u16, f32>::new();
    let mut cells = Vec::new();
    for (name, seen) in names {
        let is_rarest = seen.types.len() == fewest;
        for (column, strength) in seen.traits(corpus.spelling(name)) {
            cells.push((name.0, column, strength));
            if is_rarest {
                *means.entry(column).or_default() += strength / rarest as f32;
            }
        }
    }
    means.retain(|_, mean| *mean >= LEAST_MEAN);
    cells.extend(means.into_iter().map(|(column, mean)| (UNKNOWN.0, column, mean)));
    WeightTable::new(cells)
}

impl Seen {
    /// The traits of the name, each with its strength.
    fn traits(self, spelling: &str) -> Vec<(u16, f32)> {
        let count = self.types.len();
        let mut traits = spelling_traits(spelling);
        traits.push((Trait::Fame.with(u64::from(count.ilog2() / 2)), FAME));
        for (column, times) in commonest(self.types, 2) {
            traits.push((column, USUAL_TYPE * times / count as f32));
        }
        for (column, times) in commonest(self.neighbours, MOST_NEIGHBOURS) {
            traits.push((column, NEIGHBOUR * (times / count as f32).sqrt()));
        }
        traits
    }
}

/// The `count` commonest of `traits`, with how often each occurs.
fn commonest(mut traits: Vec<u16>, count: usize) -> impl Iterator<Item = (u16, f32)> {
    traits.sort_unstable();
    let mut runs: Vec<_> = traits.chunk_by(u16::eq).map(|run| (run[0], run.len())).collect();
    runs.sort_by_key(|(_, times)| std::cmp::Reverse(*times));
    runs.into_iter().take(count).map(|(column, times)| (column, times as f32))
}

fn spelling_traits(spelling: &str) -> Vec<(u16, f32)> {
    let lower = spelling.to_lowercase();
    let words: Vec<_> = lower.split_whitespace().collect();
    let is_in_capitals = !spelling.contains(char::is_lowercase);
    let look =
        [words.len().min(3) as u64, u64::from(is_in_capitals), u64::from(spelling.contains('.'))];
    let mut traits = vec![(Trait::Look.with(look.into_iter().fold(0, chain)), LOOK)];
    for word in words.iter().rev().take(4) {
        let group = LEXICON.look_up(word).group;
        traits.push((Trait::Word.with(group), SPELLING));
    }
    let ending = lower.chars().rev().take(2).map(u64::from).fold(0, chain);
    traits.push((Trait::Ending.with(ending), ENDING));
    traits
}

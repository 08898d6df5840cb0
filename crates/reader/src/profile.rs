//! What the corpus tells about a name beyond one sentence: how it is spelled, its usual type, and
//! the words that stand next to it.
//!
//! Only the commonest names have a profile, so the table stays small. A name without one is read by
//! its sentence alone, in training as in reading.

use relflow_core::id::{NameId, chain};
use rustc_hash::FxHashMap;

use crate::corpus::{Candidate, Corpus};
use crate::skeleton::Skeleton;
use crate::table::Table;
use crate::words::{LEXICON, type_code};

const MOST_NAMES: usize = 20_000;
const MOST_NEIGHBOURS: usize = 6;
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

/// The traits of the commonest names in `sample`: a column for each trait, with its strength.
pub fn profiles(sample: &[Candidate], corpus: &dyn Corpus) -> Table {
    let mut seen = FxHashMap::<NameId, Seen>::default();
    let mut skeleton = Skeleton::default();
    for candidate in sample {
        if !skeleton.read(&candidate.snippet) {
            continue;
        }
        for (name, argument) in
            skeleton.in_text_order(candidate.names).into_iter().zip(skeleton.arguments)
        {
            let own = seen.entry(name).or_default();
            own.types.push(Trait::Type.with(type_code(argument.name_type)));
            if argument.is_pronoun {
                continue;
            }
            let before = skeleton.words[..argument.at].last();
            let after = skeleton.words.get(argument.at + 1);
            own.neighbours.push(Trait::Before.with(before.map_or(0, |word| word.group)));
            own.neighbours.push(Trait::After.with(after.map_or(0, |word| word.group)));
        }
    }
    let mut names: Vec<_> = seen.into_iter().collect();
    names.sort_unstable_by_key(|(name, seen)| (std::cmp::Reverse(seen.types.len()), *name));
    names.truncate(MOST_NAMES);

    let mut cells = Vec::new();
    for (name, seen) in names {
        let count = seen.types.len();
        let mut traits = spelling_traits(corpus.spelling(name));
        traits.push((Trait::Fame.with(u64::from(count.ilog2() / 2)), FAME));
        traits.extend(
            commonest(seen.types, 2).map(|(own, times)| (own, USUAL_TYPE * times / count as f32)),
        );
        traits.extend(
            commonest(seen.neighbours, MOST_NEIGHBOURS)
                .map(|(own, times)| (own, NEIGHBOUR * (times / count as f32).sqrt())),
        );
        cells.extend(
            traits
                .into_iter()
                .filter(|own| own.1 > 0.0)
                .map(|(own, strength)| (name.0, own, strength)),
        );
    }
    Table::new(cells)
}

/// The `count` commonest of `traits`, with how often each occurs.
fn commonest(mut traits: Vec<u16>, count: usize) -> impl Iterator<Item = (u16, f32)> {
    traits.sort_unstable();
    let mut runs: Vec<_> = traits.chunk_by(u16::eq).map(|run| (run[0], run.len())).collect();
    runs.sort_by_key(|(_, times)| std::cmp::Reverse(*times));
    runs.into_iter().take(count).map(|(own, times)| (own, times as f32))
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

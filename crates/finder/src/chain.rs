//! Tags, and the best run of them through a sentence (Viterbi's algorithm).
//!
//! Only well-formed runs are considered: a name that begins also ends, with one type throughout.
//! Pairs of tags have no scores of their own, since each word's features see its neighbours.

use std::cmp::Reverse;
use std::ops::Range;

use relflow_core::name_type::NameType;

/// A word's place in a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NamePart {
    /// The first of several words.
    First,
    /// The only word.
    Only,
    /// The last of several words.
    Last,
    /// Between the first and the last.
    Inner,
}

/// The number of tags for words in names: each part with each type.
pub const NAME_TAGS: usize = 16;

/// The number of tags, with [`NameTag::OUTSIDE`].
pub const TAGS: usize = NAME_TAGS + 1;

/// A word's score for each tag of a name. Its score for being outside names is 0.
pub type Scores = [i32; NAME_TAGS];

/// What a word is: outside every name, or a part of a name of some type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NameTag(pub usize);

impl NameTag {
    /// Not in a name.
    pub const OUTSIDE: Self = Self(NAME_TAGS);

    /// The tag for a part of a name.
    pub fn new(part: NamePart, name_type: NameType) -> Self {
        Self(part as usize * 4 + name_type as usize)
    }

    /// The part and the type, unless the word is outside names.
    pub fn in_name(self) -> Option<(NamePart, NameType)> {
        let part =
            [NamePart::First, NamePart::Only, NamePart::Last, NamePart::Inner].get(self.0 / 4)?;
        Some((*part, NameType::ALL[self.0 % 4]))
    }
}

/// The tags that leave no name open: outside, and each `Only` and `Last`.
const CLOSED: [usize; 9] = [NAME_TAGS, 4, 5, 6, 7, 8, 9, 10, 11];

/// Lower than any real score, yet safe to add to.
const IMPOSSIBLE: i32 = i32::MIN / 2;

/// Stops the scores of an endless name from overflowing.
const CEILING: i32 = i32::MAX / 4;

/// The best scores of the runs that end in each tag, word by word. Reused between sentences.
#[derive(Default)]
pub struct Chain {
    steps: Vec<[i32; TAGS]>,
    tags: Vec<NameTag>,
}

impl Chain {
    /// The best tags for words with these scores. A word without scores is outside names.
    pub fn best(&mut self, words: impl Iterator<Item = Option<Scores>>) -> &[NameTag] {
        let mut only_outside = [IMPOSSIBLE; TAGS];
        only_outside[NameTag::OUTSIDE.0] = 0;

        self.steps.clear();
        let mut step = only_outside;
        for scores in words {
            step = scores.map_or(only_outside, |scores| advance(&step, &scores));
            self.steps.push(step);
        }

        self.tags.clear();
        let mut tag = NameTag::OUTSIDE;
        for step in self.steps.iter().rev() {
            tag = match tag.in_name() {
                Some((NamePart::Last | NamePart::Inner, name_type)) => best_open(step, name_type),
                _ => best_closed(step),
            };
            self.tags.push(tag);
        }
        self.tags.reverse();
        &self.tags
    }
}

/// The next step. Scores are kept relative to that of being outside, so that they stay small.
fn advance(step: &[i32; TAGS], scores: &Scores) -> [i32; TAGS] {
    let closed = step[best_closed(step).0];
    let mut next = [0; TAGS];
    for name_type in NameType::ALL {
        let open = (step[best_open(step, name_type).0] - closed).clamp(IMPOSSIBLE, CEILING);
        for (part, before) in [
            (NamePart::First, 0),
            (NamePart::Only, 0),
            (NamePart::Last, open),
            (NamePart::Inner, open),
        ] {
            let tag = NameTag::new(part, name_type).0;
            next[tag] = before + scores[tag];
        }
    }
    next
}

/// The best of the tags that leave no name open. The first wins a tie.
fn best_closed(step: &[i32; TAGS]) -> NameTag {
    NameTag(CLOSED.into_iter().min_by_key(|&tag| Reverse(step[tag])).unwrap_or(NameTag::OUTSIDE.0))
}

/// The better of the two tags that leave a name of this type open.
fn best_open(step: &[i32; TAGS], name_type: NameType) -> NameTag {
    let first = NameTag::new(NamePart::First, name_type);
    let inner = NameTag::new(NamePart::Inner, name_type);
    if step[inner.0] > step[first.0] { inner } else { first }
}

/// The names that well-formed tags spell out, as ranges of words.
pub fn names(tags: &[NameTag]) -> impl Iterator<Item = (Range<usize>, NameType)> {
    let mut first = 0;
    tags.iter().enumerate().filter_map(move |(at, tag)| {
        let (part, name_type) = tag.in_name()?;
        if matches!(part, NamePart::First | NamePart::Only) {
            first = at;
        }
        matches!(part, NamePart::Last | NamePart::Only).then_some((first..at + 1, name_type))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn favouring(part: NamePart, name_type: NameType, score: i32) -> Option<Scores> {
        let mut scores = [-10; NAME_TAGS];
        scores[NameTag::new(part, name_type).0] = score;
        Some(scores)
    }

    fn best_names(words: &[Option<Scores>]) -> Vec<(Range<usize>, NameType)> {
        names(Chain::default().best(words.iter().copied())).collect()
    }

    #[test]
    fn the_surer_word_decides_the_type_of_the_whole_name() {
        let first = favouring(NamePart::First, NameType::Person, 30);
        let last = favouring(NamePart::Last, NameType::Organisation, 50);
        assert_eq!(best_names(&[None, first, last]), [(1..3, NameType::Organisation)]);
    }

    #[test]
    fn a_name_never_crosses_a_word_without_scores() {
        let first = favouring(NamePart::First, NameType::Place, 900);
        let last = favouring(NamePart::Last, NameType::Place, 900);
        assert_eq!(best_names(&[first, None, last]), []);
    }
}

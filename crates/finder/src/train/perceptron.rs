//! The averaged structured perceptron (Collins 2002), with a margin.
//!
//! The model that it exports is the mean of its weights over every example seen.

use rand::RngExt;

use super::example::{Random, TaggedSentence};
use super::statistics::SUREST_ROLE;
use crate::chain::{Chain, NAME_TAGS, NamePart, NameTag, Scores, TAGS};
use crate::features::{self, FEATURES};
use crate::lexicon::{Lexicon, WordStatistics};
use crate::model::{ROW_BITS, TaggerModel};
use crate::reading::Reading;

/// By how much a word's right tag must beat a wrong one.
const MARGIN: i32 = 250;

/// By how much a word of a name must beat being outside. It is more, since a word whose type is in
/// doubt has its score divided between the types, and would be missed.
const MARGIN_OVER_OUTSIDE: i32 = 400;

/// A perceptron in training.
pub struct Perceptron {
    weights: Vec<Scores>,
    /// For each weight, the sum of each change times the number of examples before it, from which
    /// the mean follows without visiting every weight after every example.
    timed_changes: Vec<[i64; NAME_TAGS]>,
    examples: i64,
    reading: Reading,
    chain: Chain,
    /// The step towards each tag.
    steps: [Scores; TAGS],
}

impl Default for Perceptron {
    fn default() -> Self {
        Self {
            weights: vec![[0; NAME_TAGS]; 1 << ROW_BITS],
            timed_changes: vec![[0; NAME_TAGS]; 1 << ROW_BITS],
            examples: 0,
            reading: Reading::default(),
            chain: Chain::default(),
            steps: std::array::from_fn(|tag| step_towards(NameTag(tag))),
        }
    }
}

impl Perceptron {
    /// Tags the example, and moves the weights towards its own tags wherever they did not win.
    pub fn learn(&mut self, example: &TaggedSentence, lexicon: &Lexicon, random: &mut Random) {
        self.reading.read(&example.text, lexicon);
        forget_words(&mut self.reading, random);
        let wanted = tags_of(example, &self.reading);

        let reading = &self.reading;
        let rows: Vec<Option<[u32; FEATURES]>> = reading
            .places()
            .map(|at| reading.is_candidate(at).then(|| features::rows(reading, at)))
            .collect();
        let is_reachable =
            |(rows, &tag): (&Option<_>, &NameTag)| rows.is_some() || tag == NameTag::OUTSIDE;
        if !rows.iter().zip(&wanted).all(is_reachable) {
            return;
        }

        let scores = rows.iter().zip(&wanted).map(|(rows, &tag)| {
            let mut scores = head_starts(tag);
            for &row in rows.as_ref()? {
                for (score, weight) in scores.iter_mut().zip(&self.weights[row as usize]) {
                    *score += weight;
                }
            }
            Some(scores)
        });
        let found = self.chain.best(scores);

        for ((rows, wanted), found) in rows.iter().zip(&wanted).zip(found) {
            let Some(rows) = rows.filter(|_| wanted != found) else { continue };
            for row in rows.map(|row| row as usize) {
                for tag in 0..NAME_TAGS {
                    let change = self.steps[wanted.0][tag] - self.steps[found.0][tag];
                    self.weights[row][tag] += change;
                    self.timed_changes[row][tag] += i64::from(change) * self.examples;
                }
            }
        }
        self.examples += 1;
    }

    /// Writes the mean weights into `model`, scaled to a byte each.
    pub fn export(&self, model: &mut TaggerModel) {
        let changes = self.timed_changes.as_flattened();
        let weights = self.weights.as_flattened().iter().zip(changes);
        let sums: Vec<i64> =
            weights.map(|(&weight, changes)| i64::from(weight) * self.examples - changes).collect();

        // A few outliers are cut off, so that they do not cost all the other weights their detail.
        let mut sizes: Vec<i64> = sums.iter().map(|sum| sum.abs()).collect();
        let outliers = sizes.len() / 50_000;
        let largest = *sizes.select_nth_unstable_by(outliers, |one, other| other.cmp(one)).1;
        let scale = 127.0 / largest.max(1) as f64;
        for (weight, &sum) in model.weights.as_flattened_mut().iter_mut().zip(&sums) {
            *weight = (sum as f64 * scale).round() as i8;
        }
    }
}

/// How the weights move to favour `tag`. Tags that share its type or its part move some of the
/// way, so that what is learned of one serves them too.
fn step_towards(tag: NameTag) -> Scores {
    let Some((part, name_type)) = tag.in_name() else { return [-2; NAME_TAGS] };
    std::array::from_fn(|other| {
        let same_part = NameTag(other).in_name().is_some_and(|(its_part, _)| its_part == part);
        let same_type = NameTag(other).in_name().is_some_and(|(_, its_type)| its_type == name_type);
        i32::from(same_part) + i32::from(same_type) + i32::from(same_part && same_type)
    })
}

/// A head start for every wrong tag, so that the right one must win by a margin. Like all scores,
/// it is relative to that of being outside names.
fn head_starts(wanted: NameTag) -> Scores {
    let head_start = |tag: NameTag| match tag {
        _ if tag == wanted => 0,
        NameTag::OUTSIDE => MARGIN_OVER_OUTSIDE,
        _ => MARGIN,
    };
    std::array::from_fn(|tag| head_start(NameTag(tag)) - head_start(NameTag::OUTSIDE))
}

fn tags_of(example: &TaggedSentence, reading: &Reading) -> Vec<NameTag> {
    let words = &reading.words[reading.places()];
    let mut tags = vec![NameTag::OUTSIDE; words.len()];
    for name in &example.names {
        let first = words.partition_point(|word| word.token.end <= name.start);
        let end = words.partition_point(|word| word.token.start < name.end);
        for (at, tag) in tags.iter_mut().enumerate().take(end).skip(first) {
            let part = match (at == first, at + 1 == end) {
                (true, true) => NamePart::Only,
                (true, false) => NamePart::First,
                (false, true) => NamePart::Last,
                (false, false) => NamePart::Inner,
            };
            *tag = NameTag::new(part, name.name_type);
        }
    }
    tags
}

/// Treats some words and pairs as never seen, the rare ones most often. The lexicon knows nearly
/// every name of the text that it was counted on, which it will not in a user's text.
fn forget_words(reading: &mut Reading, random: &mut Random) {
    /// By the band of a word's count.
    const CHANCES: [f64; 5] = [0.35, 0.15, 0.03, 0.005, 0.0];
    for at in reading.places() {
        let word = &mut reading.words[at];
        if word.pair_role != 0 {
            let is_sure = word.pair_role >> 4 == SUREST_ROLE;
            if random.random_bool(if is_sure { 0.15 } else { 0.35 }) {
                word.pair_role = 0;
            }
        }
        let chance = CHANCES[usize::from(word.entry.casing >> 4)];
        if word.token.shape.stands_out() && random.random_bool(chance) {
            word.token.key = random.random();
            word.entry = WordStatistics::default();
            word.pair_role = 0;
            reading.words[at + 1].pair_role = 0;
        }
    }
    reading.mark_runs();
}

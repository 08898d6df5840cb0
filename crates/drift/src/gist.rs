//! What a statement says about its pair: the reader's view of it, and its words.
//!
//! Invariant: a gist has both names of its pair, and `first` stands before `second`.

use relflow_core::id::{chain, hash};
use relflow_core::name_type::NameType;
use relflow_reading::{Nature, PairReading, STARTERS, Stage, word_cluster};
use relflow_text::{Class, Statement, Term, closest, is_content_word};

/// Between the names, or this close to them, words are about the relation.
const NEAR: usize = 3;

/// The focus of a sentence in which the reader finds no relation, and what each third party takes from it.
const UNRELATED: f64 = 0.8;
const THIRD_PARTY: f64 = 0.7;

/// A tone from which the reader takes it for likelier than not.
const SURE_TONE: f64 = 0.7;

// What each kind of feature weighs.
const STARTER: f64 = 0.7;
const STANCE: f64 = 1.0;
const TONE: f64 = 0.7;
const VECTOR: f64 = 0.15;
const WORDS: f64 = 0.7;

/// A starter that the reader finds in a statement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stated {
    /// Its place among the starters.
    pub starter: u8,
    /// Whether it holds from Y to X. Never so for a symmetric one.
    pub is_backwards: bool,
    /// What the statement says of it.
    pub stage: Stage,
    /// The chance that the statement is about it.
    pub chance: f64,
}

impl Stated {
    /// How its starter lies in time.
    pub fn nature(&self) -> Nature {
        STARTERS[usize::from(self.starter)].nature
    }
}

/// A statement that says something about how its two names relate.
pub struct Gist<'a> {
    terms: Vec<Term<'a>>,
    /// The places of the X and Y that are closest together, whichever stands first.
    first: usize,
    second: usize,
    /// From X to Y, and back.
    reading: PairReading,
}

impl<'a> Gist<'a> {
    /// The gist of `statement`, unless it only lists the two.
    pub fn of(statement: &'a Statement) -> Option<Self> {
        let mut terms: Vec<_> = statement.snippet.terms().collect();
        terms.retain(|term| !term.continues_name);
        let (first, second) = closest(&terms)?;
        let reading = PairReading::of(&statement.reading).flipped_if(statement.snippet.flipped);
        let gist = Self { terms, first, second, reading };
        (!gist.is_list() || gist.involvement() >= 0.6).then_some(gist)
    }

    /// Whether only names, marks and short words part the two, and a third name is beside them.
    fn is_list(&self) -> bool {
        let is_comma = |term: &Term<'_>| term.text == ",";
        let between = &self.terms[self.first + 1..self.second];
        let is_item = |term: &Term<'_>| is_name(term) || term.class == Class::Capitalised;
        let is_filler = |term: &Term<'_>| is_item(term) || !is_content_word(term.text);
        let around =
            &self.terms[self.first.saturating_sub(2)..self.terms.len().min(self.second + 3)];
        between.iter().all(is_filler)
            && around.iter().any(is_comma)
            && around.iter().filter(|term| is_item(term)).count() > 2
    }

    /// Whether X stands before Y.
    pub fn is_forward(&self) -> bool {
        self.terms[self.first].class == Class::X
    }

    /// Whether it ends as a sentence does.
    pub fn is_finished(&self) -> bool {
        self.terms.last().is_some_and(|last| last.class == Class::Mark)
    }

    /// The starters that it may state.
    fn starters(&self) -> impl Iterator<Item = Stated> {
        self.reading.orders.iter().zip([false, true]).flat_map(|(order, is_backwards)| {
            let scores = order.starters.iter().filter(move |score| {
                !(is_backwards && STARTERS[usize::from(score.starter)].is_symmetric)
            });
            scores.map(move |score| Stated {
                starter: score.starter,
                is_backwards,
                stage: score.stage,
                chance: score.chance().into(),
            })
        })
    }

    /// The starters that it likely states.
    pub fn stated(&self) -> impl Iterator<Item = Stated> {
        self.starters().filter(|stated| stated.chance > 0.5)
    }

    /// What it says of the relation, whichever that is.
    pub fn stage(&self) -> Stage {
        self.reading.stage
    }

    /// Whether it only looks back, or mentions its relation in passing.
    pub fn is_recalled(&self) -> bool {
        self.reading.likeliest().is_some_and(|(_, order)| self.reading.orders[order].is_recalled)
    }

    /// How far one of the two is hostile to the other, and friendly. These are the roots of the
    /// reader's chances, which are low wherever a clash or a deal is only implied.
    fn tones(&self) -> [f64; 2] {
        let [forward, backward] = &self.reading.orders;
        [0, 1].map(|kind| (f64::from(forward.tone[kind].max(backward.tone[kind])) / 100.0).sqrt())
    }

    /// How hostile or friendly the two are to each other, from −1 to 1. What they do together to a
    /// third is no part of it.
    pub fn tone(&self) -> f64 {
        let [hostile, friendly] = self.tones();
        // The reader gives two who act together a little of their hostility to the third.
        let is_leaked = self.act_together() && hostile < SURE_TONE;
        if is_leaked { friendly } else { friendly - hostile }
    }

    /// Whether the two are joined by "and", and a third name is in the sentence.
    fn act_together(&self) -> bool {
        let between = &self.terms[self.first + 1..self.second];
        between.iter().any(|term| term.text == "and")
            && between.iter().all(|term| !has_meaning(term))
            && self.terms.iter().any(|term| is_name(term) && !is_own(term))
    }

    /// The chance that it relates the two at all, as far as the reader can tell.
    fn involvement(&self) -> f64 {
        self.starters().map(|stated| stated.chance).chain(self.tones()).fold(0.0, f64::max)
    }

    /// How much it is about the pair, from 0 to 1. Where the reader finds no relation, each other
    /// body or place that it names takes from that. People speak for those, and so do not count.
    pub fn focus(&self) -> f64 {
        let is_party = |term: &&Term<'_>| {
            !is_own(term) && term.name_type.is_some_and(|found| found != NameType::Person)
        };
        let parties = self.terms.iter().filter(is_party).count() as f64;
        let involvement = self.involvement();
        let share = 1.0 / (1.0 + THIRD_PARTY * parties);
        involvement + (1.0 - involvement) * UNRELATED * share
    }

    /// How many terms come up to and including the second name.
    pub fn names_end(&self) -> usize {
        self.second + 1
    }

    /// How many terms it has.
    pub fn length(&self) -> usize {
        self.terms.len()
    }

    /// The meaningful words of the whole sentence.
    pub fn words(&self) -> impl Iterator<Item = &Term<'a>> {
        self.terms.iter().filter(|term| has_meaning(term))
    }

    /// The words that state the relation: those between the names, or else those next to them.
    pub fn predicate(&self) -> Vec<&Term<'a>> {
        let Self { first, second, .. } = *self;
        let meaningful = |terms: std::ops::Range<usize>| -> Vec<_> {
            self.terms[terms].iter().filter(|term| has_meaning(term)).collect()
        };
        let between = meaningful(first..second);
        if between.is_empty() {
            meaningful(first.saturating_sub(NEAR)..self.terms.len().min(second + 2 * NEAR))
        } else {
            between
        }
    }

    /// Identifies what stands between the names, whichever comes first.
    pub fn wording(&self) -> u64 {
        self.terms[self.first + 1..self.second].iter().fold(0, |id, term| chain(id, term.hash))
    }

    /// The stems of its words, ascending, by which copies are known.
    pub fn stems(&self) -> Vec<u64> {
        let mut stems: Vec<_> = self.words().map(|word| word.stem().hash).collect();
        stems.sort_unstable();
        stems.dedup();
        stems
    }

    /// Its features with their values. Its words count only as far as the reader knows no relation
    /// in it, so that another word for the same thing is no change.
    pub fn features(&self) -> Vec<(u64, f64)> {
        let mut all = Vec::new();
        let mut sureness = 0.0_f64;
        for Stated { starter, is_backwards, stage, chance } in self.starters() {
            let relation = [starter.into(), is_backwards.into()];
            all.push((feature("starter", &relation), STARTER * chance));
            all.push((feature("stance", &[stage.stance() as u64]), STANCE * chance));
            sureness = sureness.max(chance);
        }
        for (order, side) in self.reading.orders.iter().zip(0..) {
            for (chance, kind) in order.tone.into_iter().zip(0..) {
                all.push((feature("tone", &[side, kind]), TONE * f64::from(chance) / 100.0));
            }
            for (value, place) in order.vector().into_iter().zip(0..) {
                all.push((feature("vector", &[side, place]), VECTOR * f64::from(value)));
            }
        }
        let predicate = self.predicate();
        let weight = WORDS * (1.0 - sureness) / (predicate.len() as f64).sqrt();
        all.extend(predicate.iter().map(|word| (feature("word", &[sense(word)]), weight)));
        all
    }
}

/// Equal for words of like meaning, or in another language for those that start alike.
pub fn sense(word: &Term<'_>) -> u64 {
    word_cluster(word.text).map_or_else(|| word.stem().hash, u64::from)
}

fn is_own(term: &Term<'_>) -> bool {
    matches!(term.class, Class::X | Class::Y)
}

fn is_name(term: &Term<'_>) -> bool {
    is_own(term) || term.name_type.is_some()
}

fn has_meaning(term: &Term<'_>) -> bool {
    !is_name(term) && is_content_word(term.text)
}

/// The hash of these `parts` in this kind of feature.
fn feature(kind: &str, parts: &[u64]) -> u64 {
    parts.iter().fold(hash(kind.as_bytes()), |id, &part| chain(id, part))
}

//! Random streams of everything that a user can do to an engine.
//!
//! The vocabulary is small, so that documents collide, patterns recur and thresholds are crossed.

use proptest::prelude::*;
use relflow_core::time::{DAY, Time};

use crate::engine::ticks::TICK_BYTES;
use crate::records::Document;

/// The names of six things. A label pairs one of the first three with one of the others.
pub type Names = [&'static str; 6];

pub const NAMES: Names = ["Acme", "Globex", "Hooli", "Initech", "Stark", "Wayne Group"];
pub const OTHER_NAMES: Names = ["Zeta", "Yulo", "Xan", "Wim", "Vega", "Ursa Group"];

/// Other names for the first two things.
pub const ALIASES: [&str; 2] = ["Kelm", "Orvo Works"];

const VERBS: [&str; 7] =
    ["bought", "has bought", "sued", "didn't buy", "is based in", ", rival of", "paid 3 to"];
const ENDINGS: [&str; 5] = [".", "!", " today.", " in 2006.", " in 2007."];

/// One thing that a user does. Things are given by their place in [`Names`].
#[derive(Clone, Debug)]
pub enum Step {
    /// Writes a version of a document, in a week or undated.
    Put(u8, Option<i64>, Content),
    Delete(u8, Option<i64>),
    Forget(u8),
    Watch(usize),
    Unwatch(usize),
    /// Gives a thing its alias, or takes it away.
    ToggleAlias(usize),
    ToggleDiscovery,
    Label(usize, usize, u8),
    /// Ends the batch, and compares.
    Epoch,
    Refit,
    /// Starts a refit that cannot finish, or lets that one finish.
    ToggleHeldRefit,
    /// Restarts on this many workers, with or without saving the checkpoint.
    Restart(usize, bool),
}

/// What a version of a document says.
#[derive(Clone, Debug)]
pub struct Content {
    sentences: Vec<Sentence>,
    /// Whether it is one sentence with its pair given.
    is_given: bool,
    /// Whether it fills a tick, unless its pair is given.
    is_long: bool,
}

#[derive(Clone, Debug)]
struct Sentence {
    a: usize,
    b: usize,
    verb: &'static str,
    ending: &'static str,
    uses_aliases: bool,
}

pub fn steps() -> impl Strategy<Value = Vec<Step>> {
    let document = || 0..14_u8;
    let week = || prop::option::weighted(0.8, 0..6_i64);
    let step = prop_oneof![
        36 => (document(), week(), content()).prop_map(|(id, week, text)| Step::Put(id, week, text)),
        5 => (document(), week()).prop_map(|(id, week)| Step::Delete(id, week)),
        1 => document().prop_map(Step::Forget),
        2 => (0..6_usize).prop_map(Step::Watch),
        1 => (0..6_usize).prop_map(Step::Unwatch),
        4 => (0..ALIASES.len()).prop_map(Step::ToggleAlias),
        1 => Just(Step::ToggleDiscovery),
        4 => (0..3_usize, 3..6_usize, 0..2_u8).prop_map(|(a, b, relation)| Step::Label(a, b, relation)),
        8 => Just(Step::Epoch),
        2 => Just(Step::Refit),
        4 => Just(Step::ToggleHeldRefit),
        3 => (1..4_usize, any::<bool>()).prop_map(|(workers, saved)| Step::Restart(workers, saved)),
    ];
    prop::collection::vec(step, 25..80)
}

fn content() -> impl Strategy<Value = Content> {
    let sentences = prop::collection::vec(sentence(), 1..5);
    (sentences, prop::bool::weighted(0.25), prop::bool::weighted(0.3))
        .prop_map(|(sentences, is_given, is_long)| Content { sentences, is_given, is_long })
}

fn sentence() -> impl Strategy<Value = Sentence> {
    let verb = prop::sample::select(&VERBS[..]);
    let ending = prop::sample::select(&ENDINGS[..]);
    (0..6_usize, 1..6_usize, verb, ending, prop::bool::weighted(0.3)).prop_map(
        |(a, apart, verb, ending, uses_aliases)| Sentence {
            a,
            b: (a + apart) % 6,
            verb,
            ending,
            uses_aliases,
        },
    )
}

impl Step {
    /// The version of a document that this step writes, if it writes one.
    pub fn version(&self, names: Names) -> Option<Document> {
        let (number, week, document) = match self {
            Self::Put(number, week, content) => (number, week, content.document(names)),
            Self::Delete(number, week) => (number, week, Document::deletion("")),
            _ => return None,
        };
        let time = week.map(|week| Time(week * 7 * DAY));
        Some(Document { time, ..document.with_id(number.to_string()) })
    }
}

impl Content {
    fn document(&self, names: Names) -> Document {
        let first = &self.sentences[0];
        // The batch version does not mirror, so no given pair is the reverse of a labelled one.
        let may_be_given = first.a < 3 || first.b >= 3;
        if self.is_given && may_be_given {
            return Document::new(first.text(names)).with_pair(names[first.a], names[first.b]);
        }
        let mut text: String = self.sentences.iter().map(|sentence| sentence.text(names)).collect();
        if self.is_long {
            text += "\n\n";
            text += &"etcetera ".repeat(TICK_BYTES / 8);
        }
        Document::new(text)
    }
}

impl Sentence {
    fn text(&self, names: Names) -> String {
        let spell = |thing: usize| match ALIASES.get(thing) {
            Some(&alias) if self.uses_aliases => alias,
            _ => names[thing],
        };
        format!("{} {} {}{} ", spell(self.a), self.verb, spell(self.b), self.ending)
    }
}

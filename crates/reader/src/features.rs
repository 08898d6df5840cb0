//! The features of a skeleton.
//!
//! They are taken in the order of the text, so one set serves both orders of the pair. A feature's
//! [`WeightTying`] says how its weights for the two orders are tied.

use relflow_core::id::chain;
use relflow_core::name_type::NameType;

use crate::idiom;
use crate::skeleton::Skeleton;
use crate::weights::Cells;
use crate::words::{LEXICON, SkeletonWord, WordClass, type_code};

// The value of a feature is how readily it takes on weight.
const BIAS: f32 = 1.0;
const TYPE: f32 = 1.0;
const TYPES: f32 = 0.7;
const SHAPE: f32 = 0.5;
const WHOLE: f32 = 0.7;
const INNER_EDGE: f32 = 0.5;
const OUTER_EDGE: f32 = 0.4;
const BETWEEN: f32 = 0.7;
const TOPIC: f32 = 0.7;
const PATTERN: f32 = 0.5;
const NEARBY: f32 = 0.3;
const FRAME: f32 = 0.7;
const IDIOM: f32 = 1.0;
const IDIOM_PART: f32 = 0.7;
const WARNING: f32 = 0.5;

/// The value of a word's stem, as a share of its group's.
const STEM_SHARE: f32 = 0.7;

// What a feature adds to a score before any lesson. Most sentences do not state a given relation,
// and fewer still if the names are far apart, or the second only describes something else.
const BIAS_PRIOR: f32 = -3.0;
const PART_PRIOR: f32 = -2.5;
const MODIFIER_PRIOR: f32 = -1.5;
const NOT_THE_OBJECT_PRIOR: f32 = -2.5;
const NEARER_NAME_PRIOR: f32 = -0.5;
const LENGTH_PRIOR: f32 = -0.3;

/// A path has a feature for each of these lengths that it exceeds. The last three count against it.
const LENGTHS: [usize; 5] = [1, 2, 4, 7, 12];

/// A longer path is not a feature as a whole.
const LONGEST_WHOLE: usize = 6;

/// How many words are read at each end of a path.
const PATH_END: usize = 10;

/// How many words are read before the first name and after the second.
const WINDOW: usize = 4;

/// Within how many words of the second name a part of it may be named.
const PART_WITHIN: usize = 3;

/// How a feature's weights for the two orders of a pair are tied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeightTying {
    /// Not at all: "X buys Y" speaks for one order.
    Ordered,
    /// They are equal: "takeover" speaks for both.
    Shared,
    /// It describes the earlier or the later name, and has one weight for each role of that name.
    Name(usize),
}

/// Something that holds of a sentence.
#[derive(Clone, Copy, Debug)]
pub struct SkeletonFeature {
    /// What holds.
    pub id: u64,
    /// How its weights are tied.
    pub scope: WeightTying,
    /// How strongly it holds.
    pub value: f32,
}

impl SkeletonFeature {
    /// Identifies it together with the name that it describes.
    pub fn key(&self) -> u64 {
        match self.scope {
            WeightTying::Name(side) => self.id ^ (side as u64) << 63,
            _ => self.id,
        }
    }
}

#[derive(Clone, Copy)]
enum HostedPhrase {
    Bias,
    Type,
    Types,
    Pronoun,
    Length,
    Count,
    NearerName,
    Whole,
    TypedWhole,
    Kinds,
    Opening,
    Closing,
    Before,
    After,
    Part,
    Between,
    Topic,
    Pair,
    Head,
    Frame,
    Modifier,
    NotTheObject,
    NearBefore,
    NearAfter,
    Around,
    Idiom,
    Trait,
}

fn id(template: HostedPhrase, parts: &[u64]) -> u64 {
    parts.iter().fold(chain(0, template as u64), |id, part| chain(id, *part))
}

/// The features that have a weight before any lesson, by their ids.
pub fn priors() -> impl Iterator<Item = (u64, f32)> {
    let long = |length: &usize| (id(HostedPhrase::Length, &[*length as u64]), LENGTH_PRIOR / SHAPE);
    let others = [
        (id(HostedPhrase::Bias, &[]), BIAS_PRIOR / BIAS),
        (id(HostedPhrase::Part, &[]), PART_PRIOR / WARNING),
        (id(HostedPhrase::Modifier, &[]), MODIFIER_PRIOR / WARNING),
        (id(HostedPhrase::NotTheObject, &[]), NOT_THE_OBJECT_PRIOR / WARNING),
        (id(HostedPhrase::NearerName, &[0]), NEARER_NAME_PRIOR / SHAPE),
    ];
    LENGTHS[2..].iter().map(long).chain(others)
}

/// Replaces `features` by those of `skeleton`, whose names have `traits` in the order of the text.
pub fn extract(skeleton: &Skeleton, traits: [Cells<'_>; 2], features: &mut Vec<SkeletonFeature>) {
    features.clear();
    let mut list = List(features);
    list.add(WeightTying::Shared, HostedPhrase::Bias, &[], BIAS);
    list.names(skeleton);
    list.shape(skeleton);
    list.whole(skeleton);
    list.path(skeleton.path());
    list.outside(skeleton);
    list.warnings(skeleton);
    if let Some(head) = skeleton.head() {
        list.ordered(HostedPhrase::Head, &[head], INNER_EDGE);
    }
    if let Some(frame) = skeleton.frame() {
        list.ordered(HostedPhrase::Frame, &[frame], FRAME);
    }
    for idiom in idiom::whole(skeleton) {
        list.add(WeightTying::Name(idiom.side), HostedPhrase::Idiom, &[idiom.starter], IDIOM);
    }
    for idiom in idiom::partial(skeleton) {
        list.add(WeightTying::Name(idiom.side), HostedPhrase::Idiom, &[idiom.starter], IDIOM_PART);
    }
    for (side, traits) in traits.into_iter().enumerate() {
        for (column, strength) in traits.iter() {
            list.add(WeightTying::Name(side), HostedPhrase::Trait, &[u64::from(column)], strength);
        }
    }
}

/// The word this many places from the start of `words`.
fn from_start(words: &[SkeletonWord], places: usize) -> SkeletonWord {
    words.get(places).copied().unwrap_or(SkeletonWord::any(WordClass::Edge))
}

/// The word this many places from the end of `words`.
fn from_end(words: &[SkeletonWord], places: usize) -> SkeletonWord {
    words.iter().rev().nth(places).copied().unwrap_or(SkeletonWord::any(WordClass::Edge))
}

struct List<'a>(&'a mut Vec<SkeletonFeature>);

impl List<'_> {
    fn add(&mut self, scope: WeightTying, template: HostedPhrase, parts: &[u64], value: f32) {
        self.0.push(SkeletonFeature { id: id(template, parts), scope, value });
    }

    fn ordered(&mut self, template: HostedPhrase, parts: &[u64], value: f32) {
        self.add(WeightTying::Ordered, template, parts, value);
    }

    /// Adds a word by its group, and by its stem too if that says more.
    fn word(&mut self, scope: WeightTying, template: HostedPhrase, word: SkeletonWord, value: f32) {
        self.add(scope, template, &[word.group], value);
        if word.stem != word.group {
            self.add(scope, template, &[word.stem], value * STEM_SHARE);
        }
    }

    fn names(&mut self, skeleton: &Skeleton) {
        let types = skeleton.arguments.map(|argument| type_code(argument.name_type));
        self.ordered(HostedPhrase::Types, &types, TYPES);
        for (side, argument) in skeleton.arguments.iter().enumerate() {
            self.add(WeightTying::Name(side), HostedPhrase::Type, &[types[side]], TYPE);
            if argument.is_pronoun {
                self.add(WeightTying::Name(side), HostedPhrase::Pronoun, &[], SHAPE);
            }
            // A nearer name of the same type is the likelier one to be meant.
            if skeleton.between().contains(&SkeletonWord::name(argument.name_type)) {
                self.add(WeightTying::Name(side), HostedPhrase::NearerName, &[], SHAPE);
                self.add(WeightTying::Shared, HostedPhrase::NearerName, &[0], SHAPE);
            }
        }
    }

    /// How far apart the names are, and what parts them.
    fn shape(&mut self, skeleton: &Skeleton) {
        let path = skeleton.path();
        self.ordered(HostedPhrase::Length, &[], SHAPE);
        for limit in LENGTHS.into_iter().take_while(|limit| path.len() > *limit) {
            self.add(WeightTying::Shared, HostedPhrase::Length, &[limit as u64], SHAPE);
        }
        for kind in [
            WordClass::Name,
            WordClass::Comma,
            WordClass::Clause,
            WordClass::Mark,
            WordClass::Conjunction,
        ] {
            let count = path.iter().filter(|word| word.kind == kind).count();
            for least in 0..count.min(2) {
                self.add(
                    WeightTying::Shared,
                    HostedPhrase::Count,
                    &[kind as u64, least as u64],
                    SHAPE,
                );
            }
        }
        if path.len() < skeleton.between().len() {
            self.ordered(HostedPhrase::Count, &[], SHAPE);
        }
    }

    /// A short path as one pattern, alone and with what stands around it.
    fn whole(&mut self, skeleton: &Skeleton) {
        let path = skeleton.path();
        if path.len() > LONGEST_WHOLE {
            return;
        }
        let whole = skeleton.wording();
        let [first, second] = skeleton.arguments.map(|argument| type_code(argument.name_type));
        self.ordered(HostedPhrase::Whole, &[whole], WHOLE);
        self.ordered(HostedPhrase::TypedWhole, &[whole, first, second], WHOLE);
        let kinds = path.iter().fold(0, |id, word| chain(id, word.kind as u64));
        self.ordered(HostedPhrase::Kinds, &[kinds], SHAPE);
        // In "X and Y merge" and in "sale of X to Y", the telling word stands outside.
        if !path.iter().any(SkeletonWord::has_meaning) {
            let before = skeleton.before().iter().rev().take(2).find(|word| word.has_meaning());
            let after = skeleton.after().iter().take(2).find(|word| word.has_meaning());
            for (side, word) in [before, after].into_iter().enumerate() {
                let group = word.map_or(0, |word| word.group);
                self.ordered(HostedPhrase::Around, &[whole, side as u64, group], WHOLE);
            }
        }
    }

    /// The words between the names, and short patterns of them.
    fn path(&mut self, path: &[SkeletonWord]) {
        let opening = [from_start(path, 0), from_start(path, 1)];
        let closing = [from_end(path, 0), from_end(path, 1)];
        for (template, [outer, inner]) in
            [(HostedPhrase::Opening, opening), (HostedPhrase::Closing, closing)]
        {
            self.word(WeightTying::Ordered, template, outer, INNER_EDGE);
            self.ordered(template, &[outer.group, inner.group], INNER_EDGE);
        }

        let scale = (path.len().max(1) as f32).powf(-0.25);
        for (at, word) in path.iter().enumerate() {
            if at >= PATH_END && at + PATH_END < path.len() {
                continue;
            }
            self.word(WeightTying::Ordered, HostedPhrase::Between, *word, BETWEEN * scale);
            if word.has_meaning() {
                self.add(WeightTying::Shared, HostedPhrase::Topic, &[word.group], TOPIC * scale);
            }
            if let Some(next) = path.get(at + 1) {
                self.ordered(HostedPhrase::Pair, &[word.group, next.group], PATTERN * scale);
            }
        }
    }

    /// The words before the first name and after the second.
    fn outside(&mut self, skeleton: &Skeleton) {
        let before = from_end(skeleton.before(), 0);
        let after = from_start(skeleton.after(), 0);
        for (template, word) in [(HostedPhrase::Before, before), (HostedPhrase::After, after)] {
            self.ordered(template, &[word.group], OUTER_EDGE);
            self.add(WeightTying::Shared, template, &[word.kind as u64, 0], OUTER_EDGE);
        }
        // "Y names X prime minister" is told by two words together.
        let mut telling = skeleton.after().iter().take(WINDOW).filter(|word| word.has_meaning());
        if let Some((one, next)) = telling.next().zip(telling.next()) {
            self.ordered(HostedPhrase::NearAfter, &[one.group, next.group], PATTERN);
        }
        for word in skeleton.before().iter().rev().take(WINDOW).filter(|word| word.has_meaning()) {
            self.ordered(HostedPhrase::NearBefore, &[word.group], NEARBY);
            self.add(WeightTying::Shared, HostedPhrase::Topic, &[word.group], NEARBY);
        }
        for word in skeleton.after().iter().take(WINDOW).filter(|word| word.has_meaning()) {
            self.ordered(HostedPhrase::NearAfter, &[word.group], NEARBY);
            self.add(WeightTying::Shared, HostedPhrase::Topic, &[word.group], NEARBY);
        }
    }

    /// Signs that the sentence is not about the second name itself: "X buys Y engines", "X buys
    /// Y's plant".
    fn warnings(&mut self, skeleton: &Skeleton) {
        let second = skeleton.arguments[1];
        let last = from_end(skeleton.path(), 0);
        let is_governed = matches!(
            last.kind,
            WordClass::Content | WordClass::Preposition | WordClass::Possessive
        );
        // What follows a person's name is nearly always a verb.
        let is_modifier = second.is_modifier && second.name_type != Some(NameType::Person);
        if is_modifier && is_governed {
            self.add(WeightTying::Shared, HostedPhrase::Modifier, &[], WARNING);
        }
        let next = from_start(skeleton.after(), 0).kind;
        let is_owner = next == WordClass::Possessive;
        // No verb can follow an object, so here the sign is surer. A hyphen may be a dash.
        if second.is_object && (is_owner || (is_modifier && next != WordClass::Hyphen)) {
            self.add(WeightTying::Shared, HostedPhrase::NotTheObject, &[], WARNING);
        }
        let following = skeleton.after().iter().take(PART_WITHIN);
        let mut nouns =
            following.take_while(|word| word.has_meaning() || word.kind == WordClass::Name);
        if is_owner || nouns.any(|word| LEXICON.parts.contains(&word.group)) {
            self.add(WeightTying::Shared, HostedPhrase::Part, &[], WARNING);
        }
    }
}

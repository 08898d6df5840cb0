//! The features of a context.
//!
//! They are taken in the order of the text, so one set serves both orders of the pair. A feature's
//! [`WeightTying`] says how its weights for the two orders are tied.

use relflow_core::id::chain;

use crate::context::{Context, ContextWord, WordKind, type_code};

// The value of a feature is how readily it takes on weight.
const BIAS: f32 = 1.0;
const TYPE: f32 = 1.0;
const TYPES: f32 = 0.7;
const SHAPE: f32 = 0.5;
const WHOLE: f32 = 0.9;
const HEAD: f32 = 0.8;
const EDGE: f32 = 0.4;
const BETWEEN: f32 = 0.7;
const TOPIC: f32 = 0.7;
const PATTERN: f32 = 0.5;
const NEARBY: f32 = 0.3;
const STARTER: f32 = 3.0;
const LOG_ODDS: f32 = 0.2;
const VECTOR: f32 = 0.25;

/// A starter's log odds count from the first of these up to the second.
const UNLIKELY: f32 = -4.0;
const SURE: f32 = 3.0;

// What a feature adds to a score before any lesson. Most sentences do not state a given relation,
// and fewer still if the names are far apart, or the second only owns something else.
const BIAS_PRIOR: f32 = -3.0;
const OWNER_PRIOR: f32 = -2.5;
const NEARER_NAME_PRIOR: f32 = -0.5;
const LENGTH_PRIOR: f32 = -0.3;

/// A pair has a feature for each of these distances that it exceeds. The last three count against it.
const LENGTHS: [usize; 5] = [1, 3, 6, 10, 16];

/// Names that are further apart have no feature for their wording as a whole.
const LONGEST_WHOLE: usize = 8;

/// How many words between the names are read next to each of them.
const INNER_REACH: usize = 12;

/// Which features are wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FeatureSet {
    /// All of them.
    #[default]
    All,
    /// Those that have a content word, so that a weight bears only on sentences with that word.
    /// None has a negative value.
    ContentWords,
}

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
pub struct ContextFeature {
    /// What holds.
    pub id: u64,
    /// How its weights are tied.
    pub scope: WeightTying,
    /// How strongly it holds.
    pub value: f32,
}

impl ContextFeature {
    /// Identifies it together with the name that it describes.
    pub fn key(&self) -> u64 {
        match self.scope {
            WeightTying::Name(side) => self.id ^ (side as u64) << 63,
            _ => self.id,
        }
    }
}

#[derive(Clone, Copy)]
enum Template {
    Bias,
    Type,
    Types,
    Pronoun,
    Length,
    Count,
    NearerName,
    Owner,
    Whole,
    TypedWhole,
    Neighbour,
    Head,
    Between,
    Topic,
    Bigram,
    Around,
    Outside,
    Starter,
    Vector,
}

fn id(template: Template, parts: &[u64]) -> u64 {
    parts.iter().fold(chain(0, template as u64), |id, part| chain(id, *part))
}

/// The features that have a weight before any lesson, by their ids.
pub fn priors() -> impl Iterator<Item = (u64, f32)> {
    let long = |length: &usize| (id(Template::Length, &[*length as u64]), LENGTH_PRIOR / SHAPE);
    let others = [
        (id(Template::Bias, &[]), BIAS_PRIOR / BIAS),
        (id(Template::Owner, &[]), OWNER_PRIOR / SHAPE),
        (id(Template::NearerName, &[0]), NEARER_NAME_PRIOR / SHAPE),
    ];
    LENGTHS[2..].iter().map(long).chain(others)
}

/// Replaces `features` by those of `context` that are in `set`.
pub fn extract(context: &Context, set: FeatureSet, features: &mut Vec<ContextFeature>) {
    features.clear();
    let mut list = List { features, set };
    list.whole(context);
    list.between(context.between());
    list.head(context.between());
    list.outside(context);
    if set == FeatureSet::All {
        list.add(WeightTying::Shared, Template::Bias, &[], BIAS);
        list.names(context);
        list.shape(context);
        list.reading(context);
    }
}

struct List<'a> {
    features: &'a mut Vec<ContextFeature>,
    set: FeatureSet,
}

impl List<'_> {
    fn add(&mut self, scope: WeightTying, template: Template, parts: &[u64], value: f32) {
        self.features.push(ContextFeature { id: id(template, parts), scope, value });
    }

    fn ordered(&mut self, template: Template, parts: &[u64], value: f32) {
        self.add(WeightTying::Ordered, template, parts, value);
    }

    /// Whether a feature of these `words` is in the set.
    fn wants(&self, words: &[ContextWord]) -> bool {
        self.set == FeatureSet::All || words.iter().any(ContextWord::has_meaning)
    }

    /// Adds a word at a `place` by its group, and by its stem too if that says more.
    fn word(
        &mut self,
        scope: WeightTying,
        template: Template,
        place: usize,
        word: ContextWord,
        value: f32,
    ) {
        if !self.wants(&[word]) {
            return;
        }
        self.add(scope, template, &[place as u64, word.group], value);
        if word.stem != word.group {
            self.add(scope, template, &[place as u64, word.stem], value);
        }
    }

    /// What the network has found: the starters, and the vector.
    fn reading(&mut self, context: &Context) {
        for (side, order) in context.reading.orders.iter().enumerate() {
            for score in &order.starters {
                let value = STARTER * score.chance();
                self.add(
                    WeightTying::Name(side),
                    Template::Starter,
                    &[score.starter.into()],
                    value,
                );
            }
            // A chance hardly tells an unlikely starter from an absent one, which its log odds do.
            for score in &order.starters {
                let value = LOG_ODDS * (score.log_odds().min(SURE) - UNLIKELY);
                let parts = [score.starter.into(), 1];
                self.add(WeightTying::Name(side), Template::Starter, &parts, value);
            }
            for (place, value) in (0..).zip(order.vector()) {
                self.add(WeightTying::Name(side), Template::Vector, &[place], VECTOR * value);
            }
        }
    }

    fn names(&mut self, context: &Context) {
        let types = context.arguments.map(|argument| type_code(argument.name_type));
        self.ordered(Template::Types, &types, TYPES);
        for (side, argument) in context.arguments.iter().enumerate() {
            self.add(WeightTying::Name(side), Template::Type, &[types[side]], TYPE);
            if argument.is_pronoun {
                self.add(WeightTying::Name(side), Template::Pronoun, &[], SHAPE);
            }
            // A nearer name of the same type is the likelier one to be meant.
            if context.between().contains(&ContextWord::name(argument.name_type)) {
                self.add(WeightTying::Name(side), Template::NearerName, &[], SHAPE);
                self.add(WeightTying::Shared, Template::NearerName, &[0], SHAPE);
            }
        }
        if context.is_second_an_owner() {
            self.add(WeightTying::Shared, Template::Owner, &[], SHAPE);
        }
    }

    /// How far apart the names are, and what parts them.
    fn shape(&mut self, context: &Context) {
        let between = context.between();
        self.ordered(Template::Length, &[], SHAPE);
        for limit in LENGTHS.into_iter().take_while(|limit| between.len() > *limit) {
            self.add(WeightTying::Shared, Template::Length, &[limit as u64], SHAPE);
        }
        for kind in [WordKind::Name, WordKind::Mark] {
            let count = between.iter().filter(|word| word.kind == kind).count();
            for least in 0..count.min(2) {
                self.add(WeightTying::Shared, Template::Count, &[kind as u64, least as u64], SHAPE);
            }
        }
    }

    /// A short wording as one pattern, alone and with what stands around it.
    fn whole(&mut self, context: &Context) {
        let between = context.between();
        if between.len() > LONGEST_WHOLE {
            return;
        }
        let whole = context.wording();
        if self.wants(between) {
            let [first, second] = context.arguments.map(|argument| type_code(argument.name_type));
            self.ordered(Template::Whole, &[whole], WHOLE);
            self.ordered(Template::TypedWhole, &[whole, first, second], WHOLE);
        }
        // In "X and Y merge" and in "sale of X to Y", the telling word stands outside.
        if !between.iter().any(ContextWord::has_meaning) {
            for (side, words) in context.outer_words().into_iter().enumerate() {
                if let Some(word) = words.first() {
                    self.ordered(Template::Around, &[whole, side as u64, word.group], WHOLE);
                }
            }
        }
    }

    /// The words between the names, singly and in twos.
    fn between(&mut self, words: &[ContextWord]) {
        let scale = (words.len().max(1) as f32).powf(-0.25);
        for (at, word) in words.iter().enumerate() {
            if at >= INNER_REACH && at + INNER_REACH < words.len() {
                continue;
            }
            let value = if word.has_meaning() { BETWEEN } else { NEARBY };
            self.word(WeightTying::Ordered, Template::Between, 0, *word, value * scale);
            if word.has_meaning() {
                self.word(WeightTying::Shared, Template::Topic, 0, *word, TOPIC * scale);
            }
            if let Some(next) = words.get(at + 1).filter(|next| self.wants(&[*word, **next])) {
                self.ordered(Template::Bigram, &[word.group, next.group], PATTERN * scale);
            }
        }
    }

    /// The last content word between the names, with the word after it: "bought", "bought by".
    fn head(&mut self, words: &[ContextWord]) {
        let Some(at) = words.iter().rposition(ContextWord::has_meaning) else { return };
        let next = words.get(at + 1).map_or(0, |word| word.group);
        for head in [words[at].group, !words[at].stem] {
            self.ordered(Template::Head, &[head, next], HEAD);
        }
    }

    /// The neighbours of the names, and the content words before the first and after the second.
    fn outside(&mut self, context: &Context) {
        let between = context.between();
        let neighbours =
            [context.before().last(), between.first(), between.last(), context.after().first()];
        for (place, word) in neighbours.into_iter().enumerate() {
            self.word(
                WeightTying::Ordered,
                Template::Neighbour,
                place,
                *word.unwrap_or(&ContextWord::EDGE),
                EDGE,
            );
        }
        for (side, words) in context.outer_words().into_iter().enumerate() {
            // "Y names X prime minister" is told by two words together.
            if let [one, next, ..] = words[..] {
                self.ordered(Template::Outside, &[side as u64, one.group, next.group], PATTERN);
            }
            for word in words {
                self.word(WeightTying::Ordered, Template::Outside, side, word, NEARBY);
                self.word(WeightTying::Shared, Template::Topic, 0, word, NEARBY);
            }
        }
    }
}

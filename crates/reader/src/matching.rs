//! Finds a relation's phrases in sentences.
//!
//! A phrase is literal: a sentence must have its words, in some form. Either they stand between the
//! names much as in the phrase, and each word that is skipped lowers the score. Or they stand in any
//! order, and the network ties the two names as it ties those of the phrase.

use rayon::prelude::*;
use relflow_core::id::hash;
use relflow_core::name_type::NameType;
use relflow_reading::{STARTERS, SentenceReader, Stance, ValueKind, word_cluster, word_variants};
use relflow_text::word_forms;
use serde::{Deserialize, Serialize};

use crate::context::{Context, ContextWord, WordKind};
use crate::corpus::{Candidate, Corpus};
use crate::phrase::ParsedPhrase;
use crate::sample::PARTS;

/// The score of a starter that a reading leaves out.
pub const UNSTATED: f32 = -5.0;

/// The log odds from which a starter's or a phrase's facts are listed: a confidence of 0.55.
pub const LISTED: f32 = 0.223;

/// The log odds of a sentence that is worded just as the phrase is.
const EXACT: f32 = 2.4;

// What it takes from those to skip a word of each kind. A preposition after the phrase's first word
// changes the second name's part: "bought by Y", "bought a plant in Y".
const FUNCTION_WORD: f32 = 0.2;
const MARK: f32 = 0.45;
const CONTENT_WORD: f32 = 0.65;
const EARLY_PREPOSITION: f32 = 0.9;
const LATE_PREPOSITION: f32 = 3.0;
const LISTED_NAME: f32 = 0.6;
const NEARER_NAME: f32 = 2.6;
const ASIDE: f32 = 0.7;

// The same for names that are not the ones that the words are about.
const GOVERNED_FIRST: f32 = 1.2;
const OWNING_SECOND: f32 = 3.0;
const MODIFYING_SECOND: f32 = 1.6;
const OTHER_TYPE: f32 = 2.4;
const OTHER_ORDER: f32 = 0.6;

/// The most words of a sentence that are searched between the names, and on each side of them.
const INNER_REACH: usize = 24;
const OUTER_REACH: usize = 7;

/// A phrase without types takes those that this share of its sentences have, if they are so many.
const USUAL_SHARE: f32 = 0.7;
const FEWEST_FOR_TYPES: usize = 5;

/// A word that a sentence must have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct RequiredWord {
    /// The hashes of its forms, ascending.
    forms: Vec<u64>,
    /// Its stem, if it is a word that the network does not know, as in another language.
    stem: Option<u64>,
    has_meaning: bool,
}

impl RequiredWord {
    fn new(word: &ContextWord, text: &str) -> Self {
        let mut forms = vec![word.hash];
        let mut stem = None;
        if word.has_meaning() {
            let regular = word_forms(text);
            let variants = regular.iter().flat_map(|form| word_variants(form)).flat_map(word_forms);
            forms.extend(variants.chain(regular.iter().cloned()).map(|form| hash(form.as_bytes())));
            stem = regular.iter().all(|form| word_cluster(form).is_none()).then_some(word.stem);
        }
        forms.sort_unstable();
        forms.dedup();
        Self { forms, stem, has_meaning: word.has_meaning() }
    }

    fn is(&self, word: &ContextWord) -> bool {
        self.forms.binary_search(&word.hash).is_ok() || self.stem == Some(word.stem)
    }
}

/// A phrase, prepared for searching.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pattern {
    /// Its words before the first name, between the two, and after the second.
    parts: [Vec<RequiredWord>; 3],
    /// The types of its names, in the order of its text.
    types: [Option<NameType>; 2],
    /// The direction in which it states its relation.
    direction: usize,
    /// The starter that the network reads in it, and whether that runs against its relation.
    starter: Option<(u8, bool)>,
    is_counter: bool,
}

impl Pattern {
    /// The pattern of `phrase`. That of a plan such as "X agreed to buy Y" comes with "X buy Y".
    fn of(phrase: &ParsedPhrase) -> Vec<Self> {
        let ParsedPhrase { context, texts, is_counter } = phrase;
        let [first, second] = context.arguments.map(|argument| argument.at);
        let is_telling = context.words.iter().any(ContextWord::has_meaning);
        let required = |places: std::ops::Range<usize>| -> Vec<_> {
            let is_inner = places.start == first + 1;
            let is_required = |word: &ContextWord| match word.kind {
                WordKind::Content | WordKind::Name => true,
                WordKind::Preposition => is_inner,
                _ => is_inner && (!is_telling || word.is("and") || word.is("not")),
            };
            let places = places.filter(|&at| is_required(&context.words[at]));
            places.map(|at| RequiredWord::new(&context.words[at], &texts[at])).collect()
        };
        let likeliest = context.reading.likeliest().filter(|(score, _)| {
            score.log_odds() > 0.0 && !STARTERS[usize::from(score.starter)].is_symmetric
        });
        let whole = Self {
            parts: [0..first, first + 1..second, second + 1..texts.len()].map(required),
            types: context.arguments.map(|argument| argument.name_type),
            direction: phrase.direction(),
            starter: likeliest.map(|(score, order)| (score.starter, order != phrase.direction())),
            is_counter: *is_counter,
        };
        let is_plan = context.reading.stage.stance() == Stance::Planned && !is_counter;
        let infinitive = (first + 2..second - 1).rfind(|&at| {
            is_plan && context.words[at].is("to") && context.words[at + 1].has_meaning()
        });
        let bare = infinitive.map(|at| {
            let mut bare = whole.clone();
            bare.parts[1] =
                required(first + 1..second).split_off(required(first + 1..at + 1).len());
            bare
        });
        [whole].into_iter().chain(bare).collect()
    }

    fn content_words(&self) -> impl Iterator<Item = &RequiredWord> + Clone {
        self.parts.iter().flatten().filter(|word| word.has_meaning)
    }

    /// The log odds that `context` states the relation, and the direction in which it does.
    fn score(&self, context: &Context) -> Option<(f32, usize)> {
        let is_there = |wanted: &RequiredWord| context.words.iter().any(|word| wanted.is(word));
        if !self.content_words().all(is_there) {
            return None;
        }
        let aligned = self.alignment_cost(context).map(|cost| (EXACT - cost, self.direction));
        let tied = [0, 1].map(|direction| Some((self.tie(context, direction)?, direction)));
        let typed = |(score, direction): (f32, usize)| {
            (score - self.type_cost(context, direction), direction)
        };
        let scores = tied.into_iter().chain([aligned]).flatten().map(typed);
        scores.max_by(|one, other| one.0.total_cmp(&other.0))
    }

    fn type_cost(&self, context: &Context, direction: usize) -> f32 {
        let is_other = |side: &usize| {
            let found = context.arguments[side ^ direction ^ self.direction].name_type;
            let found = found.filter(|found| *found != NameType::Other);
            // A phrase seldom shows its names' types, but the starter in it knows where no person goes.
            let is_no_person = self.starter.is_some_and(|(starter, is_backwards)| {
                STARTERS[usize::from(starter)].organisations
                    [side ^ self.direction ^ usize::from(is_backwards)]
            });
            match self.types[*side] {
                Some(wanted) => found.is_some_and(|found| wanted != found),
                None => is_no_person && found == Some(NameType::Person),
            }
        };
        OTHER_TYPE * (0..2).filter(is_other).count() as f32
    }

    /// What it costs to read `context` as this pattern, if it can be.
    fn alignment_cost(&self, context: &Context) -> Option<f32> {
        let [before, between, after] = &self.parts;
        let words = Some(context.between()).filter(|words| words.len() <= INNER_REACH)?;
        // "X of Y" tells so little that nothing may be skipped.
        if self.content_words().next().is_none() && words.len() != between.len() {
            return None;
        }
        let shortened = after_aside(words).and_then(|rest| Some(ASIDE + skipped(between, rest)?));
        let inner = skipped(between, words).into_iter().chain(shortened).reduce(f32::min)?;
        let leading = outer_cost(before.iter().rev(), context.before().iter().rev())?;
        let trailing = outer_cost(after.iter(), context.after().iter())?;

        let is_governed = context.before().last().is_some_and(|x| x.kind == WordKind::Preposition);
        let misfits = [
            (before.is_empty() && is_governed, GOVERNED_FIRST),
            (after.is_empty() && context.is_second_an_owner(), OWNING_SECOND),
            (after.is_empty() && context.is_second_a_modifier(), MODIFYING_SECOND),
        ];
        let misfit: f32 = misfits.iter().filter(|(holds, _)| *holds).map(|(_, cost)| cost).sum();
        Some(inner + leading + trailing + misfit)
    }

    /// The network's score for the phrase's starter in `direction`, if the phrase's words are those
    /// of the post that it reads, or else stand between the names.
    fn tie(&self, context: &Context, direction: usize) -> Option<f32> {
        let (starter, is_backwards) = self.starter?;
        let order = direction ^ usize::from(is_backwards);
        let score = context.reading.best(&[starter], order)?.log_odds();
        let mut wanted = self.content_words().peekable();
        wanted.peek()?;
        let has_words = match context.reading.orders[order].value(ValueKind::Role) {
            Some(role) => {
                let role = role.to_lowercase();
                let words = role.split(|letter: char| !letter.is_alphanumeric());
                let hashes: Vec<_> = words.map(|word| hash(word.as_bytes())).collect();
                wanted.all(|word| hashes.iter().any(|hash| word.forms.contains(hash)))
            }
            None => wanted.all(|word| context.between().iter().any(|found| word.is(found))),
        };
        has_words.then_some(score.min(EXACT) - OTHER_ORDER)
    }
}

/// What follows an aside in commas or brackets with which `words` open.
fn after_aside(words: &[ContextWord]) -> Option<&[ContextWord]> {
    let (opening, rest) = words.split_first()?;
    let (_, closing) = [(",", ","), ("(", ")")].into_iter().find(|(mark, _)| opening.is(mark))?;
    Some(&rest[rest.iter().position(|word| word.is(closing))? + 1..])
}

/// The cost of those of `words` that are not `required`, if all of those come in their order.
fn skipped(required: &[RequiredWord], words: &[ContextWord]) -> Option<f32> {
    let mut found = 0;
    let mut cost = 0.0;
    for (at, word) in words.iter().enumerate() {
        if required.get(found).is_some_and(|wanted| wanted.is(word)) {
            found += 1;
            continue;
        }
        // A name shares the part of the name on its own side of the phrase, if a list joins them.
        let neighbour = if found == 0 { at.checked_sub(1) } else { Some(at + 1) };
        let neighbour = neighbour.and_then(|at| words.get(at));
        cost += match word.kind {
            WordKind::Name if neighbour.is_some_and(|word| word.is("and")) => LISTED_NAME,
            WordKind::Name => NEARER_NAME,
            WordKind::Preposition if found == 0 => EARLY_PREPOSITION,
            WordKind::Preposition => LATE_PREPOSITION,
            _ => plain_cost(word),
        };
    }
    (found == required.len()).then_some(cost)
}

/// The same outside the names, where both lists lead away from them.
fn outer_cost<'a>(
    required: impl Iterator<Item = &'a RequiredWord>,
    words: impl Iterator<Item = &'a ContextWord>,
) -> Option<f32> {
    let mut words = words.take(OUTER_REACH);
    let mut cost = 0.0;
    for wanted in required {
        loop {
            match words.next()? {
                word if wanted.is(word) => break,
                word => cost += plain_cost(word),
            }
        }
    }
    Some(cost)
}

fn plain_cost(word: &ContextWord) -> f32 {
    match word.kind {
        WordKind::Content => CONTENT_WORD,
        WordKind::Mark => MARK,
        WordKind::Name => NEARER_NAME,
        _ => FUNCTION_WORD,
    }
}

/// The phrases and counter-phrases of one relation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Patterns(Vec<Pattern>);

impl Patterns {
    /// Those of `phrases`. Names without a type get the one that is usual in the `sample`.
    pub fn new<'a>(phrases: &[ParsedPhrase], sample: impl Iterator<Item = &'a Context>) -> Self {
        let mut patterns = Self(phrases.iter().flat_map(Pattern::of).collect());
        if patterns.is_empty() {
            return patterns;
        }
        let types_of = |context: &Context| {
            let direction = patterns.scores(context).iter().position(|score| *score > 0.0)?;
            Some([0, 1].map(|role| context.arguments[role ^ direction].name_type))
        };
        let found: Vec<_> = sample.filter_map(types_of).collect();
        for role in (0..2).filter(|_| found.len() >= FEWEST_FOR_TYPES) {
            let is_usual = |usual: &NameType| {
                let count = found.iter().filter(|types| types[role] == Some(*usual)).count();
                count as f32 >= USUAL_SHARE * found.len() as f32
            };
            let usual = NameType::ALL.into_iter().find(is_usual);
            for pattern in &mut patterns.0 {
                let given = &mut pattern.types[role ^ pattern.direction];
                *given = given.or(usual);
            }
        }
        patterns
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The log odds of `context` in each direction, by its best phrase.
    pub fn scores(&self, context: &Context) -> [f32; 2] {
        self.best(context, false)
    }

    /// Whether a counter-phrase fits `context` at least as well as any phrase does.
    pub fn rules_out(&self, context: &Context) -> bool {
        let greatest = |[forward, backward]: [f32; 2]| forward.max(backward);
        let against = greatest(self.best(context, true));
        against > 0.0 && against >= greatest(self.scores(context))
    }

    fn best(&self, context: &Context, is_counter: bool) -> [f32; 2] {
        let mut best = [UNSTATED; 2];
        let patterns = self.0.iter().filter(|pattern| pattern.is_counter == is_counter);
        for (score, direction) in patterns.filter_map(|pattern| pattern.score(context)) {
            best[direction] = best[direction].max(score);
        }
        best
    }
}

/// Those of `phrases` that no sentence of `corpus` has.
pub fn unmatched_phrases<'a>(corpus: &dyn Corpus, phrases: &[&'a str]) -> Vec<&'a str> {
    let reader = SentenceReader::default();
    let prepared = |text: &&str| {
        let phrase = ParsedPhrase::read(text, &reader);
        let phrase = phrase.map(|phrase| ParsedPhrase { is_counter: false, ..phrase });
        Patterns::new(phrase.as_slice(), std::iter::empty())
    };
    let mut unmatched: Vec<_> = phrases.iter().map(|text| (*text, prepared(text))).collect();
    for part in 0..PARTS {
        if unmatched.is_empty() {
            break;
        }
        let candidates = corpus.draw(part, PARTS, u64::MAX);
        let contexts: Vec<_> = candidates.par_iter().filter_map(Candidate::context).collect();
        unmatched.retain(|(_, patterns)| {
            !contexts.par_iter().any(|context| patterns.scores(context).iter().any(|x| *x > LISTED))
        });
    }
    unmatched.into_iter().map(|(text, _)| text).collect()
}

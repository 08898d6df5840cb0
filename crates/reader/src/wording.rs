//! Short wordings such as "X withdraws from Y", each with the sentences that have it.
//!
//! Invariant: all follows from the set of sentences, never from their order.

use std::collections::BTreeMap;

use relflow_core::id::{NameId, PairId, chain};
use relflow_core::name_type::NameType;
use relflow_reading::{VECTOR_WIDTH, word_embedding};
use relflow_text::{closest, is_content_word};
use rustc_hash::FxHashSet;

use crate::context::{Context, ContextWord, WordKind};
use crate::corpus::Candidate;
use crate::spreading::unit;

/// The most words in a wording, and the most with a meaning of their own.
const LONGEST: usize = 6;
const MOST_CONTENT_WORDS: usize = 3;

/// What discovery keeps of a sentence.
pub struct Instance<'a> {
    /// The sentence, with its names in the order of the text.
    pub candidate: &'a Candidate,
    /// Equal for wordings that differ only in their endings, articles and auxiliary verbs.
    pub wording: Option<u64>,
    /// Equal for those that are written alike.
    surface: u64,
    /// The starter that it states, with its order and its chance.
    pub starter: Option<(u8, usize, f32)>,
    pub types: [Option<NameType>; 2],
    /// Whether the wording is about its second name, which then neither owns, describes nor does
    /// anything: unlike "X said Y would".
    pub is_closed: bool,
    /// Whether a taught relation is listed for it.
    pub is_taught: bool,
    vectors: [[f32; VECTOR_WIDTH]; 2],
}

impl<'a> Instance<'a> {
    /// That of an upright `candidate`, which has this `context`.
    pub fn new(candidate: &'a Candidate, context: &Context, is_taught: bool) -> Self {
        let likeliest = context.reading.likeliest().filter(|(score, _)| score.log_odds() > 0.0);
        let opens_clause = context.after().first().is_some_and(|next| next.is_verb);
        let is_person = context.arguments[1].name_type == Some(NameType::Person);
        let has_verb = context.between().iter().any(|word| word.is_verb);
        let is_open = context.is_second_an_owner()
            || context.is_second_a_modifier()
            || (opens_clause && (has_verb || !is_person));
        Self {
            candidate,
            wording: wording(context.between()),
            surface: context.between().iter().fold(0, |id, word| chain(id, word.hash)),
            starter: likeliest.map(|(score, order)| (score.starter, order, score.chance())),
            types: context.arguments.map(|argument| argument.name_type),
            is_closed: !is_open,
            is_taught,
            vectors: context.reading.orders.each_ref().map(|order| order.vector()),
        }
    }

    /// Its two names, whatever their order.
    pub fn link(&self) -> PairId {
        self.candidate.pair().link()
    }

    /// The words between its names.
    fn words(&self) -> Vec<&'a str> {
        let terms: Vec<_> = self.candidate.snippet.terms().collect();
        let between = closest(&terms).map_or(0..0, |(first, second)| first + 1..second);
        terms[between].iter().map(|term| term.text).collect()
    }
}

/// Identifies the wording of `words`, if they are short and plain enough to be one.
fn wording(words: &[ContextWord]) -> Option<u64> {
    let content_words = words.iter().filter(|word| word.has_meaning()).count();
    let is_foreign = |(at, word): (usize, &ContextWord)| match word.kind {
        WordKind::Name => true,
        WordKind::Mark => !(word.is("-") || word.is("'") || (at == 0 && word.is(","))),
        // After these, the second name begins another clause or another item.
        _ => ["and", "or", "but", "that", "D"].iter().any(|text| word.is(text)),
    };
    if words.len() > LONGEST
        || !(1..=MOST_CONTENT_WORDS).contains(&content_words)
        || words.iter().enumerate().any(is_foreign)
    {
        return None;
    }
    let last =
        words.iter().rfind(|word| word.has_meaning() || word.kind == WordKind::Preposition)?;
    let telling = words.iter().filter(|word| word.has_meaning());
    Some(telling.chain([last]).fold(0, |id, word| chain(id, word.stem)))
}

/// The sentences that share one wording.
pub struct Wording<'a> {
    pub id: u64,
    pub instances: Vec<&'a Instance<'a>>,
    pub links: FxHashSet<PairId>,
    /// Its commonest form.
    words: Vec<&'a str>,
}

impl<'a> Wording<'a> {
    /// The wordings that at least `fewest` pairs of `instances` have, those of the most pairs first.
    pub fn all(instances: &'a [Instance<'a>], fewest: usize) -> Vec<Self> {
        let mut by_id = BTreeMap::<_, Vec<_>>::new();
        for instance in instances {
            if let Some(id) = instance.wording {
                by_id.entry(id).or_default().push(instance);
            }
        }
        by_id.retain(|_, instances| instances.len() >= fewest);
        let mut all: Vec<_> = by_id.into_iter().map(|(id, own)| Self::new(id, own)).collect();
        all.retain(|wording| wording.links.len() >= fewest);
        all.sort_by_key(|wording| std::cmp::Reverse(wording.links.len()));
        all
    }

    fn new(id: u64, mut instances: Vec<&'a Instance<'a>>) -> Self {
        instances.sort_by_key(|instance| instance.surface);
        let forms = instances.chunk_by(|one, next| one.surface == next.surface);
        let words = forms.max_by_key(|same| same.len()).map(|same| same[0].words());
        let links = instances.iter().map(|instance| instance.link()).collect();
        Self { id, links, words: words.unwrap_or_default(), instances }
    }

    /// It as a phrase, with Y first if it `is_backwards`.
    pub fn phrase(&self, is_backwards: bool) -> String {
        let [first, second] = if is_backwards { ["Y", "X"] } else { ["X", "Y"] };
        let spaced = format!("{first} {} {second}", self.words.join(" "));
        spaced.replace(" ' s ", "'s ").replace(" ,", ",").replace(" - ", "-")
    }

    /// The share of its sentences that have a `property`.
    pub fn share(&self, property: impl Fn(&Instance<'_>) -> bool) -> f32 {
        let count = self.instances.iter().filter(|instance| property(instance)).count();
        count as f32 / self.instances.len() as f32
    }

    /// How many names it has on the side with fewer. A formula has one there: "X told Reuters".
    pub fn variety(&self) -> usize {
        let names = |side: usize| -> FxHashSet<NameId> {
            self.instances.iter().map(|instance| instance.candidate.names[side]).collect()
        };
        names(0).len().min(names(1).len())
    }

    /// What its words mean by themselves, as a vector of length one.
    pub fn embedding(&self) -> Vec<f32> {
        let words = self.words.iter().filter(|word| is_content_word(word));
        unit_sum(words.map(|word| word_embedding(word)))
    }

    /// How the network relates its names, in its own order and then in the other.
    pub fn reading(&self, is_backwards: bool) -> Vec<f32> {
        let orders = if is_backwards { [1, 0] } else { [0, 1] };
        let vectors = self.instances.iter().map(|x| orders.map(|order| x.vectors[order]).concat());
        unit_sum(vectors)
    }
}

fn unit_sum(vectors: impl Iterator<Item = Vec<f32>>) -> Vec<f32> {
    let add = |sum: Vec<f32>, next: Vec<f32>| sum.iter().zip(next).map(|(a, b)| a + b).collect();
    unit(vectors.reduce(add).unwrap_or_default())
}

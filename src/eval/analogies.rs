//! Answers multiple-choice analogies from the stored text.
//!
//! The questions' words are no watched names, so every current document is read for them, and the
//! pairs that are found get patterns, clusters and weights of their own. No answer is learned from.

use std::collections::BTreeMap;
use std::ops::Range;

use relflow_core::id::{FeatureId, NameId, PairId, chain};
use relflow_core::table::{Draft, Table, Texts};
use relflow_method::cluster::{Clustering, Patterns};
use relflow_method::metric::{Model, Space, Teaching};
use relflow_text::{Extractor, Snippet, Tokens, inflections, name_id, sentences};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::scores::mean;
use crate::error::{Invalid, Result};
use crate::query::Reader;
use crate::records::{AnalogyQuestion, Pair};

/// The most tokens between the two words, and how many are kept on each side of them.
const APART: usize = 10;
const AROUND: usize = 5;

/// The most snippets of one pair. Those with the least hashes are kept.
const MOST_SNIPPETS: usize = 300;

/// How one set of questions went.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AnalogyScore {
    pub file: String,
    pub questions: usize,
    /// The share with evidence for the stem and for a choice, which are answered.
    pub coverage: f64,
    pub accuracy_answered: Option<f64>,
    /// What guessing among the choices with evidence would get on those.
    pub chance_answered: Option<f64>,
    /// A question that is not answered counts as wrong.
    pub accuracy: f64,
    /// The same, with the rest guessed.
    pub accuracy_guessing: f64,
    pub chance: f64,
}

fn id((a, b): &Pair) -> PairId {
    PairId::new(name_id(a), name_id(b))
}

/// Finds the snippets of some pairs of words.
#[derive(Default)]
struct Search {
    /// Every beginning of a form, with the words that it is a whole form of and whether exactly.
    forms: FxHashMap<u64, Vec<(NameId, bool)>>,
    wanted: FxHashSet<PairId>,
    found: FxHashMap<PairId, BTreeMap<u64, Snippet>>,
}

impl Search {
    fn want(&mut self, pair: &Pair) {
        self.wanted.insert(id(pair));
        for word in [&pair.0, &pair.1] {
            let (own, word) = (name_id(word), word.to_lowercase());
            for form in inflections(&word).iter().chain([&word]) {
                let mut key = 0;
                for token in Tokens::of(form).iter() {
                    key = chain(key, token.hash);
                    self.forms.entry(key).or_default();
                }
                let (words, entry) = (self.forms.entry(key).or_default(), (own, *form == word));
                words.extend((!words.contains(&entry)).then_some(entry));
            }
        }
    }

    fn read(&mut self, text: &str) {
        let tokens = Tokens::of(text);
        for sentence in sentences(text, &tokens, std::iter::empty()) {
            let mut hits = Vec::<(Range<usize>, &[(NameId, bool)])>::new();
            for start in sentence.clone() {
                let mut key = 0;
                for end in start + 1..=sentence.end {
                    key = chain(key, tokens[end - 1].hash);
                    let Some(words) = self.forms.get(&key) else { break };
                    hits.push((start..end, words));
                }
            }
            for (at, (first, firsts)) in hits.iter().enumerate() {
                let near = hits[at + 1..].iter().take_while(|hit| hit.0.start <= first.end + APART);
                for (second, seconds) in near.filter(|hit| hit.0.start >= first.end) {
                    let window = first.start.saturating_sub(AROUND).max(sentence.start)
                        ..(second.end + AROUND).min(sentence.end);
                    let words = firsts.iter().flat_map(|a| seconds.iter().map(|b| (a.0, b.0)));
                    // In "dog : dogs", neither is a form of the other.
                    let distinct = words.filter(|&(a, b)| {
                        !firsts.contains(&(b, true)) && !seconds.contains(&(a, true))
                    });
                    let orders = distinct
                        .flat_map(|(a, b)| [(PairId::new(a, b), false), (PairId::new(b, a), true)]);
                    for (pair, y_first) in orders.filter(|order| self.wanted.contains(&order.0)) {
                        let names = [(first.clone(), y_first), (second.clone(), !y_first)];
                        let snippet = Snippet::new(&tokens, window.clone(), &names);
                        let own = self.found.entry(pair).or_default();
                        own.insert(snippet.wording(), snippet);
                        if own.len() > MOST_SNIPPETS {
                            own.pop_last();
                        }
                    }
                }
            }
        }
    }
}

impl Reader {
    /// The score of each named set of questions.
    pub fn eval_analogies(
        &self,
        sets: &[(String, Vec<AnalogyQuestion>)],
    ) -> Result<Vec<AnalogyScore>> {
        let score = |(file, questions): &(String, Vec<AnalogyQuestion>), search: Search| {
            let (vectors, settings) = (self.vectors_of(search), self.snapshot.settings);
            let space = Space::fit(settings.counting.profile, &vectors);
            let (model, _) = Model::teach(space, settings.learning, &Teaching::default())
                .map_err(Invalid::FitFailed)?;
            let place = |pair| vectors.with_row(id(pair), |own, counts| model.place(own, counts));
            // For each question: its worth if it is answered, by the method and by chance.
            let outcomes = questions.iter().map(|AnalogyQuestion { stem, choices, answer }| {
                let stem = place(stem)?;
                let distances: Vec<_> =
                    choices.iter().map(|c| Some(model.distance(&stem, &place(c)?))).collect();
                let least = distances.iter().flatten().copied().reduce(f64::min)?;
                let share = |is_in: &dyn Fn(&Option<f64>) -> bool| {
                    f64::from(is_in(&distances[*answer]))
                        / distances.iter().filter(|d| is_in(d)).count() as f64
                };
                Some([share(&|distance| *distance == Some(least)), share(&Option::is_some)])
            });
            let outcomes: Vec<_> =
                outcomes.zip(questions).map(|(o, q)| (o, 1.0 / q.choices.len() as f64)).collect();
            let overall = |worth: fn(&(Option<[f64; 2]>, f64)) -> f64| {
                mean(outcomes.iter().map(worth)).unwrap_or(0.0)
            };
            let answered =
                |by: usize| mean(outcomes.iter().filter_map(|outcome| Some(outcome.0?[by])));
            Ok(AnalogyScore {
                file: file.clone(),
                questions: questions.len(),
                coverage: overall(|(worth, _)| worth.is_some().into()),
                accuracy_answered: answered(0),
                chance_answered: answered(1),
                accuracy: overall(|(worth, _)| worth.map_or(0.0, |worth| worth[0])),
                accuracy_guessing: overall(|(worth, chance)| {
                    worth.map_or(*chance, |worth| worth[0])
                }),
                chance: overall(|(_, chance)| *chance),
            })
        };
        let search = |set: &(String, Vec<AnalogyQuestion>)| {
            let mut search = Search::default();
            set.1
                .iter()
                .flat_map(|q| q.choices.iter().chain([&q.stem]))
                .for_each(|pair| search.want(pair));
            self.log().current(|document| {
                search.read(&document.body());
                Ok(())
            })?;
            score(set, search)
        };
        sets.iter().map(search).collect()
    }

    /// The vectors of what `search` found, in features that two pairs share.
    fn vectors_of(&self, search: Search) -> Table<PairId, FeatureId> {
        let mut extractor = Extractor::new(self.snapshot.settings.counting);
        let snippets =
            || search.found.iter().flat_map(|(&pair, own)| own.values().map(move |s| (pair, s)));
        let mut counts = Draft::default();
        snippets().for_each(|(pair, s)| {
            extractor.features(s, |feature| counts.push(feature.id, pair, 1))
        });
        let (counts, mut shared) = (counts.finish(), FxHashSet::default());
        counts.for_each(|feature, pairs, _| shared.extend((pairs.len() > 1).then_some(feature)));
        let counts = counts.filter(|feature, _| shared.contains(&feature));
        let mut texts = Vec::new();
        for (_, snippet) in snippets() {
            extractor.patterns(snippet, |p| {
                texts.extend(shared.remove(&p.id).then(|| (p.id, p.spell(), 1)))
            });
        }
        let patterns =
            Patterns { counts: counts.filter(|id, _| id.is_pattern()), texts: Texts::of(texts) };
        let clustering = Clustering::exact(&patterns, self.snapshot.settings.learning.theta);
        let mut vectors = Draft::default();
        counts.for_each(|feature, pairs, counts| {
            let dimension = clustering.cluster_of(feature).unwrap_or(feature);
            pairs
                .iter()
                .zip(counts)
                .for_each(|(&pair, &count)| vectors.push(pair, dimension, count));
        });
        vectors.finish()
    }
}

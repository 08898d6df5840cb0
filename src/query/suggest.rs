//! What to label next.

use relflow_core::id::PairId;
use relflow_drift::Gist;
use relflow_text::Statement;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Reader, Sentence};
use crate::error::Result;

/// The choice is made among at most this many pairs.
const MOST_CANDIDATES: usize = 1200;

/// A pair whose label would teach much.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Suggestion {
    /// The first name.
    pub a: String,
    /// The second name.
    pub b: String,
    /// The labelled relation that is nearest, if it fits.
    pub guess: Option<String>,
    /// The chance that the guess is right.
    pub confidence: Option<f64>,
    /// The pair's leading pattern.
    pub pattern: Option<String>,
    /// Its most typical sentences; those that merely list the names only if it has no others.
    pub sentences: Vec<Sentence>,
}

impl Reader {
    /// The `top` unlabelled pairs whose labels would teach most, the best first.
    pub fn suggest(&self, top: usize) -> Result<Vec<Suggestion>> {
        let (snapshot, model, mut pairs) = (&self.snapshot, self.snapshot.model(), Vec::new());
        let labelled = snapshot.label_set.labels.iter();
        let mut taken: rustc_hash::FxHashSet<_> =
            labelled.map(|label| snapshot.matcher.pair(&label.a, &label.b).link()).collect();
        snapshot.view.snippets.for_each(|pair, _, snippets| {
            // Pairs ascend by hash, so those that are enough for a person to judge come sampled.
            pairs.extend((!taken.contains(&pair.link())).then_some((snippets[0] < 3, pair)));
        });
        pairs.sort_unstable();
        let placed =
            pairs.into_iter().filter_map(|(_, p)| Some((p, snapshot.point(p, self.period)?)));
        let (stated, listed): (Vec<_>, Vec<_>) =
            placed.take(MOST_CANDIDATES).partition(|(pair, _)| self.is_stated(*pair));
        let chosen = [stated, listed].into_iter().flat_map(|group| {
            let (pairs, points): (Vec<_>, Vec<_>) = group.into_iter().unzip();
            // Both orders of a pair may be chosen, and only the first is suggested.
            let places = model.suggest(&points, top.saturating_mul(2));
            places.into_iter().map(move |at| (pairs[at], points[at].clone()))
        });
        let fresh = chosen.filter(|(pair, _)| taken.insert(pair.link()));
        let suggestions = fresh.take(top).map(|(pair, point)| {
            let [a, b] = self.spelled(pair).unwrap_or_default();
            let weights = point.weights();
            let verdict =
                model.classify(&point).map(|found| found.0).filter(|v| model.fits(&point, v));
            let mut statements = snapshot.distinct(pair, self.period);
            if statements.iter().any(relates) {
                statements.retain(relates);
            }
            Ok(Suggestion {
                a,
                b,
                guess: verdict.map(|verdict| model.relations[verdict.relation].clone()),
                confidence: verdict.map(|verdict| verdict.confidence),
                pattern: self.witness(pair, weights)?.0,
                sentences: self.typical(&statements, weights, 3)?,
            })
        });
        suggestions.collect()
    }

    /// Whether at least half of the sentences of `pair` relate its names. Nobody could label the
    /// others.
    fn is_stated(&self, pair: PairId) -> bool {
        let statements = self.snapshot.distinct(pair, self.period);
        2 * statements.iter().filter(|statement| relates(statement)).count() >= statements.len()
    }
}

/// Whether `statement` relates its two names, and does not merely list them.
fn relates(statement: &Statement) -> bool {
    Gist::of(&statement.snippet).is_some()
}

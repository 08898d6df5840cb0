//! What `classify` would say of a held-out pair.

use rayon::prelude::*;
use relflow_method::metric::Model;
use relflow_reader::{Classifier, Learner, Scratch, combine};
use relflow_reading::PairReading;
use rustc_hash::FxHashMap;

use super::relations::{Method, Trial};
use crate::query::Guess;
use crate::records::LabelSet;
use crate::view::{Period, Snapshot};

impl Trial<'_> {
    /// The relations that these labels teach.
    pub(super) fn classifier(&self, training: &[usize]) -> Classifier {
        let labels = LabelSet::of(training.iter().map(|&label| self.labels[label].label.clone()));
        let lessons = Snapshot { label_set: labels.into(), ..self.snapshot.clone() }.lessons();
        let shares =
            lessons.par_chunks(lessons.len().div_ceil(rayon::current_num_threads()).max(1));
        let learned = shares.flat_map_iter(|share| {
            let mut learner = Learner::new(self.sample.clone());
            share.iter().map(move |lessons| learner.learn(lessons))
        });
        Classifier::new(learned.collect())
    }

    /// The relations that `classifier` would list for the pair of `label`, the surest first.
    pub(super) fn listed<'c>(
        &self,
        classifier: &'c Classifier,
        label: usize,
    ) -> Vec<(&'c str, f64)> {
        let given = &self.labels[label].label;
        let period = Period::between(given.from, given.until);
        let mut claims = FxHashMap::<_, Vec<_>>::default();
        let mut scratch = Scratch::default();
        for said in self.snapshot.distinct(self.pairs[label], period) {
            classifier.predict(
                &mut scratch,
                PairReading::of(&said.reading),
                || said.snippet,
                |claim| {
                    if !claim.is_reversed {
                        claims.entry(claim.relation).or_default().push(claim.confidence);
                    }
                },
            );
        }
        let listed = classifier.relations().iter().zip(0..).filter_map(|(relation, place)| {
            let confidence = combine(claims.remove(&place)?);
            (confidence >= relation.cutoff).then_some((&*relation.name, f64::from(confidence)))
        });
        let mut listed: Vec<_> = listed.collect();
        listed.sort_by(|one, other| other.1.total_cmp(&one.1));
        listed
    }

    /// The guess on `label` by `model`, and by the facts of a `classifier` if there is one.
    pub(super) fn guess(
        &self,
        method: &Method,
        model: &Model,
        classifier: Option<&Classifier>,
        label: usize,
    ) -> Guess {
        let listed = classifier.map(|classifier| self.listed(classifier, label));
        Guess::new(model, method.place(model, label).as_ref(), &listed.unwrap_or_default())
    }
}

//! From one fact model to the next, learning only the relations that need it.

use std::sync::Arc;

use relflow_core::id::fingerprint;
use relflow_reader::{Classifier, Corpus, Learner, Lessons, RelationWeights, Sample};
use serde::{Deserialize, Serialize};

use crate::claim::RelationId;
use crate::model::{FactModel, RelationNotes};

/// One relation of a [`FactModel`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LearnedRelation {
    weights: RelationWeights,
    notes: RelationNotes,
}

impl LearnedRelation {
    /// Has `learner` learn the relation with these `lessons`.
    pub fn new(learner: &mut Learner, lessons: &Lessons) -> Self {
        let notes = RelationNotes {
            id: RelationId::of(&lessons.name),
            lessons: fingerprint(lessons),
            sample: lessons.need_sample().then_some(0),
        };
        Self { weights: learner.learn(lessons), notes }
    }
}

/// What it takes to bring a model up to date.
pub struct Relearning {
    /// What to learn from, besides the lessons.
    pub sample: Arc<Sample>,
    /// The lessons of the relations that are to be learned.
    pub lessons: Vec<Lessons>,
    sample_fingerprint: u64,
    kept: Vec<LearnedRelation>,
    outdated: Vec<RelationId>,
}

/// A new model, and how its claims differ from those of the one before.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Revision {
    /// The new model.
    pub model: Arc<FactModel>,
    /// The relations whose claims no longer hold, in ascending order.
    pub outdated: Vec<RelationId>,
    /// The part of the new model that gives the claims in their place.
    pub relearned: Arc<FactModel>,
}

impl Revision {
    /// Whether `relation` is dropped, new or learned anew.
    pub fn concerns(&self, relation: RelationId) -> bool {
        self.outdated.binary_search(&relation).is_ok() || self.relearned.place(relation).is_some()
    }
}

impl FactModel {
    /// What must be learned so that the relations are those of `lessons`. One whose lessons are
    /// as they were is kept, unless it is to `follow_corpus` and its sample has changed.
    pub fn relearning(
        &self,
        mut lessons: Vec<Lessons>,
        corpus: &dyn Corpus,
        follow_corpus: bool,
    ) -> Relearning {
        let taught: Vec<_> = lessons.iter().map(fingerprint).collect();
        let mut kept = self.split();
        kept.retain(|relation| taught.contains(&relation.notes.lessons));

        let is_new =
            |place: &usize| kept.iter().all(|relation| relation.notes.lessons != taught[*place]);
        let mut at_stake = (0..lessons.len()).filter(|place| follow_corpus || is_new(place));
        let needs_sample = at_stake.any(|place| lessons[place].need_sample());
        let sample = if needs_sample { Sample::of(corpus) } else { Sample::default() };
        let sample_fingerprint = fingerprint(&sample);
        if follow_corpus {
            kept.retain(|relation| {
                relation.notes.sample.is_none_or(|old| old == sample_fingerprint)
            });
        }

        let is_kept = |id: RelationId| kept.iter().any(|relation| relation.notes.id == id);
        lessons.retain(|lessons| !is_kept(RelationId::of(&lessons.name)));
        let mut outdated: Vec<_> =
            self.notes.iter().map(|notes| notes.id).filter(|&id| !is_kept(id)).collect();
        outdated.sort_unstable();
        Relearning { sample: sample.into(), lessons, sample_fingerprint, kept, outdated }
    }

    fn split(&self) -> Vec<LearnedRelation> {
        let parts = self.classifier.split().into_iter().zip(self.notes.iter().cloned());
        parts.map(|(weights, notes)| LearnedRelation { weights, notes }).collect()
    }

    fn join(mut relations: Vec<LearnedRelation>) -> Self {
        relations.sort_by(|one, other| one.weights.relation.name.cmp(&other.weights.relation.name));
        let (weights, mut notes): (_, Vec<_>) =
            relations.into_iter().map(|relation| (relation.weights, relation.notes)).unzip();
        let classifier = Classifier::new(weights);
        notes.truncate(classifier.relations().len());
        Self { classifier, notes }
    }
}

impl Relearning {
    /// The outcome, once its lessons have been `learned`.
    pub fn revision(&self, mut learned: Vec<LearnedRelation>) -> Revision {
        for relation in &mut learned {
            relation.notes.sample = relation.notes.sample.and(Some(self.sample_fingerprint));
        }
        let relearned = Arc::new(FactModel::join(learned.clone()));
        let model = match self.kept.is_empty() {
            true => relearned.clone(),
            false => FactModel::join([learned, self.kept.clone()].concat()).into(),
        };
        Revision { model, outdated: self.outdated.clone(), relearned }
    }
}

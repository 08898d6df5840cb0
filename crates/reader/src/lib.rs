//! Which relations one sentence states between two names, by its reading and by what was taught.
//!
//! A starter relation has the scores of the reading, which its lessons only `adjust`. For any other
//! relation a logistic regression (`regression`) learns to tell the sentences of labelled pairs and
//! of phrases from the rest of the corpus (`sample`, `rows`, `learn`), by the `features` of their
//! `context`. Held-out pairs turn its scores into probabilities (`calibration`). docs/teaching.md
//! gives the method.
//!
//! A classifier depends only on the set of sentences and the set of lessons: never on their order,
//! nor on the number of threads.

mod adjust;
mod calibration;
mod classifier;
mod context;
mod corpus;
mod costs;
mod evidence;
mod features;
mod learn;
mod lesson;
mod phrase;
mod regression;
mod relation;
mod rows;
mod sample;
mod suggest;
mod train;
mod training_set;
mod weights;

pub use calibration::combine;
pub use classifier::{Classifier, FLOOR, Prediction, Scratch};
pub use corpus::{Candidate, Corpus};
pub use lesson::{LabelledPair, Lessons};
pub use phrase::check_phrase;
pub use relation::{Need, Relation};
pub use sample::Sample;
pub use suggest::DoubtfulSentence;
pub use train::{Learner, RelationWeights};

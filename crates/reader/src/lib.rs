//! Which relations one sentence states between two names, by its reading and by what was taught.
//!
//! A starter has the scores of the reading, and a phrase those of `matching`, which lessons only
//! `adjust`. For a relation with labels alone, a logistic regression (`regression`) learns to tell
//! the sentences of labelled pairs from the rest of the corpus (`sample`, `rows`, `learn`), by the
//! `features` of their `context`. Held-out pairs turn its scores into probabilities (`calibration`).
//! `discovery` finds the relations that nobody has taught. docs/teaching.md gives the method.
//!
//! A classifier depends only on the set of sentences and the set of lessons: never on their order,
//! nor on the number of threads.

mod adjust;
mod calibration;
mod classifier;
mod context;
mod corpus;
mod costs;
mod discovery;
mod evidence;
mod features;
mod learn;
mod lesson;
mod matching;
mod phrase;
mod regression;
mod relation;
mod rows;
mod sample;
mod spreading;
mod suggest;
mod train;
mod training_set;
mod weights;
mod wording;

pub use calibration::combine;
pub use classifier::{Classifier, FLOOR, Prediction, Scratch};
pub use corpus::{Candidate, Corpus};
pub use discovery::{Kind, discover};
pub use lesson::{LabelledPair, Lessons};
pub use matching::unmatched_phrases;
pub use phrase::check_phrase;
pub use relation::{Need, Relation};
pub use sample::Sample;
pub use suggest::{Asking, DoubtfulSentence};
pub use train::{Learner, RelationWeights};

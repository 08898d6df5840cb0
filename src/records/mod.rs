//! What users hand over: documents, labels and settings, and the records that could not be read.

mod batch;
mod document;
mod edition;
mod gold;
mod label;
mod label_set;
mod rejected;
mod relation;
mod rules;
mod settings;

pub use batch::{BATCH_BYTES, Batch, Dating, size};
pub use document::{Document, RECORD_LIMIT, too_large};
pub use edition::{Edition, EditionScanner, FoundSpans};
pub use gold::{AnalogyQuestion, FoldLabel, GoldDocument, GoldFact, KnownChange};
pub use label::{Judgement, Label, Pair, near_twins};
pub use label_set::LabelSet;
pub use rejected::Rejected;
pub use relation::{OneAtATime, RelationChange, RelationSettings, RequiredType};
pub use rules::{Finder, NameRules};
pub use settings::{Interval, Settings};

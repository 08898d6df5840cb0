//! What users hand over: documents, labels and settings, and the records that could not be read.

pub mod address;
mod batch;
mod document;
mod edition;
mod gold;
mod label;
mod label_set;
mod rejected;
mod relation;
mod relation_changes;
mod rules;
mod settings;
mod verdicts;

pub use batch::{BATCH_BYTES, Batch, Dating, FileRows, Ids, size};
pub use document::{Document, RECORD_LIMIT, too_large};
pub use edition::{Edition, EditionScanner, FoundSpans};
pub use gold::{AnalogyQuestion, FoldLabel, GoldDocument, GoldFact, KnownChange};
pub use label::{Judgement, Label, Pair, near_twins};
pub use label_set::LabelSet;
pub use rejected::Rejected;
pub use relation::{OneAtATime, Phrase, RelationSettings, RequiredType, StarterUse, checked_name};
pub use relation_changes::{RelationChange, RetiredRelations};
pub use rules::{FinderName, NameRules};
pub use settings::{Interval, Settings};
pub use verdicts::{FactVerdict, Ruling};

//! What users hand over: documents, labels and settings, and the records that could not be read.

mod batch;
mod document;
mod gold;
mod label;
mod rejected;
mod settings;

pub use batch::{BATCH_BYTES, Batch, Dating, size};
pub use document::{Document, Edition, RECORD_LIMIT, too_large};
pub use gold::{AnalogyQuestion, FoldLabel, KnownChange};
pub use label::{Judgement, Label, LabelSet, Pair, near_twins};
pub use rejected::Rejected;
pub use settings::{Interval, Settings};

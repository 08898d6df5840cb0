//! Reads what users bring: documents, labels, watchlists and definitions, in files as people save them.

mod definition;
mod delimited;
mod documents;
mod html;
mod input;
mod json;
mod lists;
mod record;

pub use definition::{Definition, Source};
pub use delimited::FORMULA;
pub use documents::{files_in, read_documents};
pub use input::Input;
pub use lists::{read_entities, read_lessons, read_pairs, read_truths};
pub use record::{Dialect, Parsed, assignment};

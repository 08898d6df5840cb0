//! The built-in name finder: which stretches of a sentence are names, and of what type.
//!
//! It is a linear chain tagger with hashed features. A sentence is cut into tokens (`token`), each
//! is looked up in a table of word statistics (`lexicon`), the weights of its features are summed
//! (`features`, `model`), and the best run of tags is read off as names (`chain`).
//!
//! Finding uses integers alone, so a sentence has the same names on every platform.

mod chain;
mod features;
mod finder;
mod hash;
mod lexicon;
mod model;
mod reading;
mod token;
#[cfg(feature = "train")]
pub mod train;

pub use finder::Finder;

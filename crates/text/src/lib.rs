//! From text to features: tokens, sentences, names, snippets, patterns.
//!
//! Everything here is a pure function of one document and the watchlist, so a retraction
//! produces exactly what the insertion did.

mod context;
mod discover;
mod evidence;
mod feature;
mod inflect;
mod lexicon;
mod mention;
mod names;
mod pattern;
mod sentence;
mod snippet;
mod token;
mod watchlist;

pub use context::closest;
pub use evidence::{Sighting, Statement};
pub use feature::{Extractor, FAMILIES, Support, encoded_dimension, family_of};
pub use inflect::inflections;
pub use lexicon::is_content_word;
pub use mention::{PairMention, Scanner, Standing};
pub use names::{Matcher, Name, check_name, check_pair, name_id};
pub use sentence::sentences;
pub use snippet::{Class, Snippet, Term};
pub use token::{Tokens, composed, tidy};
pub use watchlist::{Entity, Watchlist};

/// Changes whenever the same text could give other snippets or features, which retires
/// every checkpoint.
pub const EXTRACTOR_VERSION: u32 = 1;

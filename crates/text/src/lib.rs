//! From text to features: tokens, sentences, names, snippets, patterns.
//!
//! Everything here is a pure function of one document, the watchlist with its corrections, and a
//! finder's answers, so a retraction produces exactly what the insertion did.
//!
//! [`Scanner::read`] is the way in. It takes out markup, splits the text into tokens and
//! sentences, finds the names that a [`Matcher`] lists and those that a finder reports, joins the
//! spellings of each thing, and masks each pair in a [`Snippet`]. An [`Extractor`] lists a
//! snippet's features.

mod affected;
pub mod choice;
mod context;
mod correction;
mod countries;
mod directory;
mod document;
mod evidence;
mod feature;
mod folding;
mod inflect;
mod legal_forms;
mod lexicon;
mod lines;
mod lookalikes;
mod marked;
mod markup;
mod matcher;
mod mention;
mod name;
mod overruled;
mod pattern;
mod people;
mod phrases;
mod scanner;
mod sentence;
mod snippet;
mod suggest;
mod symbols;
mod template;
mod token;
mod watchlist;
mod words;

pub use affected::Affected;
pub use context::closest;
pub use correction::{Correction, CorrectionError, Corrections};
pub use countries::Country;
pub use evidence::{LocalName, Sighting, Statement};
pub use feature::{
    Extractor, FAMILIES, FeatureOrigin, Support, encoded_dimension, family_of, reading_dimension,
};
pub use folding::folded_id;
pub use inflect::{inflections, word_forms};
pub use legal_forms::LegalFamily;
pub use lexicon::{is_content_word, is_preposition, is_verb_form};
pub use lookalikes::{Likeness, Lookalike, lookalikes};
pub use marked::{Form, Mark, MarkedSentence, Reference};
pub use markup::without_markup;
pub use matcher::{Matcher, corrected_keys};
pub use mention::{Mention, PairMention, Scan, Standing};
pub use name::{Name, check_name, check_pair, name_id};
pub use overruled::OverruledCorrections;
pub use scanner::{Scanner, finder_texts};
pub use sentence::sentences;
pub use snippet::{Class, NameRun, Snippet, Term};
pub use suggest::likely_merges;
pub use token::{Kind, Tokens, composed, plain_letters, tidy};
pub use watchlist::{Entity, Watchlist};
pub use words::WordLister;

/// Changes whenever the same text could give other mentions, snippets or features, which retires
/// every checkpoint.
pub const EXTRACTOR_VERSION: u32 = 6;

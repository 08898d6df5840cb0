//! A sentence with its names marked, which is all that the reader sees of a document.
//!
//! It does not say which things the names are, so renaming one leaves it as it is.

use std::ops::Range;

use relflow_core::id::{TextId, fingerprint};
use relflow_core::name_type::NameType;
use serde::{Deserialize, Serialize};

/// What sort of words a mention is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Form {
    /// A name.
    Name,
    /// An adjective such as "Swiss".
    Adjective,
    /// A capital that speaks for its country.
    Capital,
    /// A pronoun.
    Pronoun,
    /// A description such as "the bank".
    Description,
    /// A post, which stands for where it is held: "Chief Executive Ann Lee said".
    Title,
}

impl Form {
    /// Whether it gets its meaning from an earlier mention.
    pub fn is_anaphor(self) -> bool {
        matches!(self, Self::Pronoun | Self::Description | Self::Title)
    }
}

/// How a mention refers to its thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reference {
    /// By a name, whose type may be unknown.
    Name(Option<NameType>),
    /// By a pronoun or a description.
    Pronoun,
    /// By an adjective, as "Swiss" does.
    Adjective,
    /// By a post there. Its words are read as well.
    Title,
}

/// A mention in a [`MarkedSentence`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// Its bytes in the sentence.
    pub span: Range<usize>,
    /// Where it ends with any ticker or acronym in brackets after it.
    pub end: usize,
    /// The place of the first mark of the same thing.
    pub thing: usize,
    /// How it refers to that.
    pub reference: Reference,
}

/// A sentence that has a pair.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MarkedSentence {
    /// The sentence, without markup.
    pub text: String,
    /// Its mentions, by position.
    pub marks: Vec<Mark>,
    /// For each pair, the places of the closest marks of its two names: first that of the name
    /// which is X in the [text](crate::Snippet::text) of its snippet.
    pub pairs: Vec<[usize; 2]>,
}

impl MarkedSentence {
    /// Identifies it, and so its reading.
    pub fn id(&self) -> TextId {
        TextId(fingerprint(self))
    }
}

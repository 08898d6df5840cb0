//! What reading a document gives: its mentions of names, and of pairs of names.
//!
//! Every offset counts bytes of the document's body, and lies on a character's boundary.

use relflow_core::id::{NameId, PairId, TextId};
use relflow_core::name_type::NameType;
use serde::{Deserialize, Serialize};

use crate::legal_forms::LegalFamily;
use crate::marked::{Form, MarkedSentence};
use crate::name::Name;
use crate::snippet::Snippet;

/// All that one document says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scan {
    /// Its names and the anaphors that stand for them, by position. They do not overlap.
    pub mentions: Vec<Mention>,
    /// Its pairs, sentence by sentence.
    pub pairs: Vec<PairMention>,
    /// The sentences that have those.
    pub sentences: Vec<MarkedSentence>,
    /// Names that were seen and left out, but that a correction could bring in: ignored names,
    /// adjectives of no country, and halves of pairs without their partner. In ascending order.
    pub ignored: Vec<NameId>,
}

impl Scan {
    /// The keys under which to file the document, so that [a correction](crate::corrected_keys)
    /// finds it. They may repeat.
    pub fn keys(&self) -> impl Iterator<Item = NameId> {
        let mentioned = self.mentions.iter().flat_map(|mention| [mention.name.id, mention.written]);
        mentioned.chain(self.ignored.iter().copied())
    }
}

/// One place where a document names a thing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mention {
    /// The thing named.
    pub name: Name,
    /// Its type throughout the document. A listed name whose type nothing tells has `Other`.
    pub name_type: NameType,
    /// Where it starts and ends: with its legal suffix, without title, possessive or ticker.
    pub span: [u32; 2],
    /// What sort of words it is.
    pub form: Form,
    /// The folded key of the span as it is written. For an anaphor, the identifier of its name.
    pub written: NameId,
    /// The family of the legal form that the document has given the name.
    pub family: LegalFamily,
    /// The symbol of the ticker that follows it.
    pub ticker: Option<String>,
    /// Whether it is the noun after "a" or "an", as a common noun may be.
    pub is_indefinite: bool,
    /// Whether the document also has all its words in lower case.
    pub has_common_words: bool,
}

/// How a mention counts for one order of its pair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Standing {
    /// Not at all: the pair was given in the other order.
    #[default]
    Uncounted,
    /// Once the pair has enough distinct snippets.
    Discovered,
    /// Always.
    Watched,
}

/// Two names in one sentence.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PairMention {
    /// The names, in the order of their [link](PairId::link).
    pub names: [Name; 2],
    /// The [family](Mention::family) of each.
    pub families: [LegalFamily; 2],
    /// The sentence, with the first of `names` as X.
    pub snippet: Snippet,
    /// How it counts for the link, and for the link's reverse.
    pub standing: [Standing; 2],
    /// Where the sentence starts and ends in the document's body, in bytes.
    pub span: [u32; 2],
    /// The spans of the two mentions that stand closest, in the order of `names`.
    pub places: [[u32; 2]; 2],
    /// The [id](MarkedSentence::id) of its sentence.
    pub sentence: TextId,
    /// Its place among that sentence's pairs.
    pub slot: u8,
}

impl PairMention {
    /// The pair that this is filed under.
    pub fn link(&self) -> PairId {
        PairId::new(self.names[0].id, self.names[1].id)
    }
}

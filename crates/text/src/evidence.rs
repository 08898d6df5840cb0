//! Where and when a pair was named.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use relflow_core::id::{DocumentId, NameId, PairId, TextId};
use relflow_core::time::Time;
use relflow_core::validity::Validity;
use serde::{Deserialize, Serialize};

use crate::legal_forms::LegalFamily;
use crate::mention::{PairMention, Standing};
use crate::snippet::Snippet;

/// A name as one document has it, before the store joins it to others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalName {
    /// What the document calls the thing.
    pub id: NameId,
    /// The family of its legal form there.
    pub family: LegalFamily,
    /// The document's [year](Validity::year).
    pub year: i16,
}

/// One sentence of one version of a document that names both ends of a link.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct Sighting {
    /// When the version stands.
    pub validity: Validity,
    /// The document.
    pub document: DocumentId,
    /// The snippet's text.
    pub text: TextId,
    /// The [id](crate::MarkedSentence::id) of the sentence, under which its reading is kept.
    pub sentence: TextId,
    /// The version's place in the log.
    pub version: i64,
    /// Where the sentence starts and ends in the version's body.
    pub span: [u32; 2],
    /// What the document calls each of the link's names.
    local_ids: [NameId; 2],
    families: [u8; 2],
    standing: [u8; 2],
    flipped: u8,
    /// The link's place among the sentence's pairs.
    pub slot: u8,
    is_withheld: u8,
    padding: [u8; 5],
    /// Where each of the link's names starts in the body.
    name_starts: [u32; 2],
    name_lengths: [u16; 2],
}

impl Sighting {
    /// The sighting of `mention` in one `version` of `document`.
    pub fn new(
        document: DocumentId,
        version: i64,
        validity: Validity,
        mention: &PairMention,
    ) -> Self {
        Self {
            validity,
            document,
            text: TextId::of(&mention.snippet.text),
            sentence: mention.sentence,
            slot: mention.slot,
            version,
            span: mention.span,
            local_ids: mention.names.each_ref().map(|name| name.id),
            families: mention.families.map(|family| family as u8),
            is_withheld: 0,
            padding: [0; 5],
            standing: mention.standing.map(|standing| standing as u8),
            flipped: mention.snippet.flipped.into(),
            name_starts: mention.places.map(|[start, _]| start),
            // Only a name that is padded with pages of white space is too long, and shows as empty.
            name_lengths: mention.places.map(|[start, end]| (end - start).try_into().unwrap_or(0)),
        }
    }

    /// The link's names as its document has them.
    pub fn local_names(&self) -> [LocalName; 2] {
        [0, 1].map(|side| LocalName {
            id: self.local_ids[side],
            family: LegalFamily::ALL[usize::from(self.families[side])],
            year: self.validity.year(),
        })
    }

    /// The same sighting for the link of the two `names` that its own stand for, and those in the
    /// order of that link.
    pub fn renamed(mut self, mut names: [NameId; 2], is_withheld: bool) -> ([NameId; 2], Self) {
        self.is_withheld = is_withheld.into();
        // Of one name twice, the order is the one that its document gave it.
        if (names[0], self.local_ids[0]) > (names[1], self.local_ids[1]) {
            names.reverse();
            self.local_ids.reverse();
            self.families.reverse();
            self.standing.reverse();
            self.name_starts.reverse();
            self.name_lengths.reverse();
            self.flipped ^= 1;
        }
        (names, self)
    }

    /// Whether it counts for nothing, since its two names are one thing or one of them is no name.
    /// It is kept, because that may be overruled.
    pub fn is_withheld(&self) -> bool {
        self.is_withheld == 1
    }

    /// How it counts for one order of its link.
    pub fn standing(&self, pair: PairId) -> Standing {
        match self.standing[usize::from(pair.is_reversed())] {
            _ if self.is_withheld() => Standing::Uncounted,
            0 => Standing::Uncounted,
            1 => Standing::Discovered,
            _ => Standing::Watched,
        }
    }

    /// The bytes of the version's body that name each end of `pair`, in the pair's order.
    pub fn places(&self, pair: PairId) -> [Range<usize>; 2] {
        let order = if pair.is_reversed() { [1, 0] } else { [0, 1] };
        order.map(|side| {
            let start = self.name_starts[side] as usize;
            start..start + usize::from(self.name_lengths[side])
        })
    }

    /// Its snippet for one order of its link, given the snippet's text.
    pub fn snippet(&self, pair: PairId, text: std::sync::Arc<str>) -> Snippet {
        Snippet { text, flipped: self.is_flipped(pair) }
    }

    /// Whether its sentence names the second end of `pair` first.
    pub fn is_flipped(&self, pair: PairId) -> bool {
        (self.flipped == 1) != pair.is_reversed()
    }
}

/// A snippet for as long as one document held it without a break, through any number of edits.
#[derive(Clone, Debug)]
pub struct Statement {
    /// The pair that was asked for.
    pub pair: PairId,
    /// The snippet, in the order of that pair.
    pub snippet: Snippet,
    /// Its [wording](Snippet::wording).
    pub wording: u64,
    /// The pair's part of its sentence's reading, in the order of the snippet's text.
    pub reading: std::sync::Arc<[u8]>,
    /// When the document first said it.
    pub from: Option<Time>,
    /// Its sighting in the last version that said it.
    pub last: Sighting,
}

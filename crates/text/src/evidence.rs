//! Where and when a pair was named.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use relflow_core::id::{DocumentId, PairId, TextId};
use relflow_core::time::Time;
use relflow_core::validity::Validity;
use serde::{Deserialize, Serialize};

use crate::mention::{PairMention, Standing};
use crate::snippet::Snippet;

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
    standing: [u8; 2],
    flipped: u8,
    /// The link's place among the sentence's pairs.
    pub slot: u8,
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
            standing: mention.standing.map(|standing| standing as u8),
            flipped: mention.snippet.flipped.into(),
            name_starts: mention.places.map(|[start, _]| start),
            // Only a name that is padded with pages of white space is too long, and shows as empty.
            name_lengths: mention.places.map(|[start, end]| (end - start).try_into().unwrap_or(0)),
        }
    }

    /// How it counts for one order of its link.
    pub fn standing(&self, pair: PairId) -> Standing {
        match self.standing[usize::from(pair.is_reversed())] {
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
    /// When the document first said it.
    pub from: Option<Time>,
    /// Its sighting in the last version that said it.
    pub last: Sighting,
}

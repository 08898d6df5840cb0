//! What the workers keep for themselves: each link's wordings, and the counts of all features.

use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};
use relflow_core::id::{FeatureId, PairId, TextId};
use relflow_core::table::{Table, pack_fields};
use relflow_text::{Sighting, Snippet, Standing};
use serde::{Deserialize, Serialize};

/// The lowest bits of a [`Wording`], which tell apart the sightings of one sequence of words.
const FLAGS: u64 = 0b1_1111_1111_1111;
const FLIPPED: u64 = 0b1_0000;
const SLOT_SHIFT: u32 = 5;

/// What counting needs of a current sighting. Those with the same words sort next to each other.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct Wording {
    /// The hash of its words, then its slot, whether it is flipped, and its standing in each order.
    bits: u64,
    /// Its snippet's text.
    pub text: TextId,
    /// What its sentence's reading is kept under.
    pub sentence: TextId,
}

impl Wording {
    /// That of a `sighting` of `link`, whose snippet in the link's own order is given.
    pub fn new(link: PairId, sighting: &Sighting, snippet: &Snippet) -> Self {
        let [forward, backward] =
            [link, link.reverse()].map(|order| sighting.standing(order) as u64);
        let flipped = if snippet.flipped { FLIPPED } else { 0 };
        let slot = u64::from(sighting.slot) << SLOT_SHIFT;
        let bits = snippet.wording() & !FLAGS | slot | flipped | backward << 2 | forward;
        Self { bits, text: sighting.text, sentence: sighting.sentence }
    }

    /// Identifies its sequence of words.
    pub fn words(&self) -> u64 {
        self.bits & !FLAGS
    }

    /// All that have the same words.
    pub fn alike(&self) -> RangeInclusive<Self> {
        let bound = |bits, id| Self { bits, text: TextId(id), sentence: TextId(id) };
        bound(self.words(), 0)..=bound(self.bits | FLAGS, u64::MAX)
    }

    /// Its link's place among the pairs of its sentence.
    pub fn slot(&self) -> u8 {
        (self.bits >> SLOT_SHIFT) as u8
    }

    /// Whether its sentence names the second end of `pair` first.
    pub fn is_flipped(&self, pair: PairId) -> bool {
        (self.bits & FLIPPED != 0) != pair.is_reversed()
    }

    /// How it counts for one order of its link.
    pub fn standing(&self, pair: PairId) -> Standing {
        match self.bits >> (2 * u64::from(pair.is_reversed())) & 0b11 {
            0 => Standing::Uncounted,
            1 => Standing::Discovered,
            _ => Standing::Watched,
        }
    }

    /// Its snippet for one order of its link, given the snippet's text.
    pub fn snippet(&self, pair: PairId, text: &str) -> Snippet {
        Snippet { text: text.into(), flipped: self.is_flipped(pair) }
    }
}

/// The workers' own tables, which no query reads.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counted {
    /// For each link, its current sightings.
    pub wordings: Table<PairId, Wording>,
    /// The counts of all features, kept or not.
    pub counts: Table<FeatureId, PairId>,
}

pack_fields!(Counted { wordings, counts; });

impl Counted {
    /// The rows of one `worker` among its `peers`.
    pub fn part(&self, worker: usize, peers: usize) -> Self {
        Self {
            wordings: self.wordings.part(worker, peers),
            counts: self.counts.part(worker, peers),
        }
    }

    /// Adds the rows of another worker.
    pub fn stack(&mut self, other: &Self) {
        self.wordings.stack(&other.wordings);
        self.counts.stack(&other.counts);
    }
}

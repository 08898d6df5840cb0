//! A centroid in sixteen bytes, by which most candidates are ruled out without reading it.
//!
//! Invariant: a sketch errs only towards a match, so it never rules out a cosine above θ.

use super::centroid::{Centroid, Weight};

/// The unit in which a sketch holds a share.
const WHOLE: f64 = 65535.0;

/// What the index knows of a centroid.
#[derive(Clone, Copy, Default)]
pub struct Sketch {
    /// The [`bit`] of each of its ranks.
    pub bits: u64,
    /// The most of those bits that a match can lack. It is `u16::MAX` while bits are stale.
    pub slack: u16,
    /// The share of its length that is not indexed, in 65,535ths.
    unindexed: u16,
    pub length: f32,
}

impl Sketch {
    /// The sketch of `centroid`. A match must cover `share` of its squared length.
    #[inline]
    pub fn new(centroid: &Centroid, bits: u64, has_stale_bits: bool, share: f64) -> Self {
        let squared_length = centroid.squared_length as f64;
        // Each bit that a match lacks costs at least 1 of the squared length. A stale bit costs
        // nothing, so with those no limit holds.
        let slack = if has_stale_bits {
            u16::MAX
        } else {
            ((1.0 - share) * squared_length).min(64.0) as u16
        };
        // Rounded up, since it serves as an upper bound.
        let unindexed = ((centroid.unindexed as f64 / squared_length).sqrt() * WHOLE + 1.0) as u16;
        Self { bits, slack, unindexed, length: squared_length.sqrt() as f32 }
    }

    /// Whether a bit may be left from a rank whose count has gone back to zero.
    #[inline]
    pub fn has_stale_bits(self) -> bool {
        self.slack == u16::MAX
    }

    /// An upper bound on the share of the centroid's length that is not indexed.
    #[inline]
    pub fn unindexed_share(self) -> f64 {
        f64::from(self.unindexed) / WHOLE
    }
}

/// One of 64 bits, by the hash of `rank`.
#[inline]
pub fn bit(rank: u32) -> u64 {
    1 << (rank.wrapping_mul(0x9e37_79b1) >> 26)
}

/// The bits of all of `weights`.
#[inline]
pub fn bits_of<'a>(weights: impl IntoIterator<Item = &'a Weight>) -> u64 {
    weights.into_iter().fold(0, |bits, weight| bits | bit(weight.rank))
}

//! What a search needs of each pair besides its counts, worked out once at the refit.
//!
//! Invariant: a summary is used only while its checksum is that of the pair's counts.

use bytemuck::{Pod, Zeroable};
use relflow_core::id::{FeatureId, Id, PairId};
use relflow_core::table::{Column, pack_fields};
use relflow_text::FAMILIES;

/// One pair's summary. Working it out costs O(anchors²).
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PairSummary {
    /// Tells whether the counts are still those that were summarised.
    pub checksum: u32,
    /// What each family's weighted counts are multiplied by.
    pub scales: [f32; FAMILIES.len()],
    /// The vector's inner product with the centre.
    pub centre_product: f32,
    /// Its squared length under the metric.
    pub squared_length: f32,
}

/// The summary of every pair at the refit.
#[derive(Default)]
pub struct Summaries {
    /// The pairs, ascending.
    pub pairs: Column<PairId>,
    /// Their summaries, in the same order.
    pub all: Column<PairSummary>,
}

pack_fields!(Summaries { pairs, all; });

/// A hash of a pair's counts that is cheap enough to take for every pair in every search.
#[inline]
pub fn checksum(dimensions: &[FeatureId], counts: &[i32]) -> u32 {
    // The factor is odd, so a change to any one count changes the sum.
    let term = |(id, &count): (&FeatureId, &i32)| (id.bits() >> 16 | 1).wrapping_mul(count as u64);
    dimensions.iter().zip(counts).map(term).fold(0, u64::wrapping_add) as u32
}

//! A Bloom filter over dimensions, which spares a search most of its hash-table lookups.
//!
//! Invariant: a dimension that the filter was made of always passes. Few others do.

use relflow_core::id::{FeatureId, Id};

/// One bit for each dimension that it holds, among about 32 times as many.
pub struct DimensionFilter {
    words: Vec<u64>,
}

impl DimensionFilter {
    /// The filter that lets `dimensions` pass.
    pub fn of<'a>(dimensions: impl ExactSizeIterator<Item = &'a FeatureId>) -> Self {
        let mut words = vec![0; dimensions.len() / 2 + 1];
        for dimension in dimensions {
            let bit = dimension.part(64 * words.len());
            words[bit / 64] |= 1 << (bit % 64);
        }
        Self { words }
    }

    /// The places of those of `dimensions` that pass. `places` is scratch memory.
    #[inline]
    pub fn passing<'a>(&self, dimensions: &[FeatureId], places: &'a mut Vec<usize>) -> &'a [usize] {
        places.resize(places.len().max(dimensions.len()), 0);
        let mut passed = 0;
        for (place, dimension) in dimensions.iter().enumerate() {
            let bit = dimension.part(64 * self.words.len());
            // Every place is written, and overwritten unless it passes: a branch here would often
            // be mispredicted.
            places[passed] = place;
            passed += (self.words[bit / 64] >> (bit % 64) & 1) as usize;
        }
        &places[..passed]
    }
}

//! Sorted keys with a directory. Keys are hashes, so their value tells where to look.
//!
//! Invariant: the keys are distinct and ascend, and the directory has a bucket for each value from
//! the least key to the greatest.

use serde::{Deserialize, Serialize};

use super::column::Column;
use crate::id::Id;
use crate::pack_fields;

/// On average at most this many keys share an entry of the directory.
const WINDOW: usize = 8;

/// What is fetched for this many keys stays in the nearest caches until it is read.
pub const AHEAD: usize = 256;

/// Distinct keys in ascending order.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Keys<K: Id> {
    keys: Column<K>,
    /// Where each bucket starts.
    starts: Column<u32>,
    /// A key's bucket is its distance from the least key, shifted right.
    least: u64,
    shift: u32,
}

pack_fields!(Keys<K: Id> { keys, starts; least, shift });

impl<K: Id> Keys<K> {
    /// The place of `key`.
    #[inline(always)]
    pub fn find(&self, key: K) -> Option<usize> {
        let offset = key.bits().checked_sub(self.least)?;
        let bucket = usize::try_from(offset >> self.shift).ok()?;
        let keys = &self.keys[..];
        let start = *self.starts.get(bucket)? as usize;
        // Counting needs no branch, and the first window nearly always reaches the key.
        let place = match keys[start..].first_chunk::<WINDOW>() {
            Some(window) if window[WINDOW - 1] >= key => {
                start + window.iter().filter(|other| **other < key).count()
            }
            // A crowded bucket, or the last few keys.
            _ => {
                let end = self.starts.get(bucket + 1).map_or(keys.len(), |&end| end as usize);
                start + keys[start..end].partition_point(|other| *other < key)
            }
        };
        (keys.get(place) == Some(&key)).then_some(place)
    }

    /// Brings into the cache what finding `wanted` will read. With no branch in the way the
    /// processor fetches many at once, which is several times faster than one by one.
    pub fn fetch(&self, wanted: &[K]) {
        let keys = &self.keys[..];
        let starts = &self.starts[..];
        let fetch = |key: &K| {
            let bucket = (key.bits().wrapping_sub(self.least) >> self.shift) as usize;
            let start = starts[bucket.min(starts.len() - 1)] as usize;
            // A window can lie across two cache lines.
            [start, start + WINDOW - 1].map(|at| keys.get(at).map_or(0, |key| key.bits()))
        };
        // Nothing uses the sum, so the compiler would otherwise drop the reads.
        std::hint::black_box(wanted.iter().flat_map(fetch).fold(0, u64::wrapping_add));
    }

    /// The place of each of `wanted`.
    pub fn find_all(&self, wanted: &[K]) -> Vec<Option<usize>> {
        let mut places = Vec::with_capacity(wanted.len());
        for some in wanted.chunks(AHEAD) {
            self.fetch(some);
            places.extend(some.iter().map(|&key| self.find(key)));
        }
        places
    }
}

impl<K: Id> From<Vec<K>> for Keys<K> {
    fn from(keys: Vec<K>) -> Self {
        debug_assert!(keys.is_sorted_by(|one, next| one < next), "keys are distinct and ascend");
        let least = keys.first().map_or(0, |key| key.bits());
        let greatest = keys.last().map_or(0, |key| key.bits());
        let span = greatest - least;
        // A bucket's width is rounded down to a power of two, so that finding one is a shift.
        let fewest_buckets = (keys.len() / WINDOW + 1) as u64;
        let shift = (span / fewest_buckets).max(1).ilog2();

        // For each bucket: first its size, and then where it starts.
        let mut starts = vec![0_u32; (span >> shift) as usize + 1];
        for key in &keys {
            starts[((key.bits() - least) >> shift) as usize] += 1;
        }
        let mut start = 0;
        for slot in &mut starts {
            let size = std::mem::replace(slot, start);
            start += size;
        }
        Self { keys: keys.into(), starts: starts.into(), least, shift }
    }
}

impl<K: Id> Default for Keys<K> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<K: Id> std::ops::Deref for Keys<K> {
    type Target = [K];

    #[inline(always)]
    fn deref(&self) -> &[K] {
        &self.keys
    }
}

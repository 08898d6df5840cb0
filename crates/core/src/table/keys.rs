//! Sorted keys with a directory. Keys are hashes, so their value tells where to look.

use serde::{Deserialize, Serialize};

use super::{Column, pack_fields};
use crate::id::Id;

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
        let bucket = usize::try_from(key.bits().checked_sub(self.least)? >> self.shift).ok()?;
        let (keys, start) = (&self.keys[..], *self.starts.get(bucket)? as usize);
        // Counting needs no branch, and the first window nearly always reaches the key.
        let place = match keys[start..].first_chunk::<WINDOW>() {
            Some(window) if window[WINDOW - 1] >= key => {
                start + window.iter().filter(|other| **other < key).count()
            }
            _ => {
                let end = self.starts.get(bucket + 1).map_or(keys.len(), |&end| end as usize);
                start + keys[start..end].partition_point(|other| *other < key)
            }
        };
        (keys.get(place) == Some(&key)).then_some(place)
    }

    /// Has the processor fetch what finding `wanted` will read. With no branch in the way it
    /// fetches many at once, which is several times faster than one by one.
    pub fn fetch(&self, wanted: &[K]) {
        let (keys, starts) = (&self.keys[..], &self.starts[..]);
        let fetch = |key: &K| {
            let bucket = (key.bits().wrapping_sub(self.least) >> self.shift) as usize;
            let start = starts[bucket.min(starts.len() - 1)] as usize;
            [start, start + WINDOW - 1].map(|at| keys.get(at).map_or(0, |key| key.bits()))
        };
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
        let [least, most] = [keys.first(), keys.last()].map(|key| key.map_or(0, |key| key.bits()));
        let shift = ((most - least) / (keys.len() / WINDOW + 1) as u64).max(1).ilog2();
        let mut starts = vec![0; ((most - least) >> shift) as usize + 1];
        keys.iter().for_each(|key| starts[((key.bits() - least) >> shift) as usize] += 1);
        starts.iter_mut().fold(0_u32, |start, size| start + std::mem::replace(size, start));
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

//! Sorted keys with a directory. Keys are hashes, so their value tells where to look.

use serde::{Deserialize, Serialize};

use super::{Column, pack_fields};
use crate::id::Id;

/// About how many keys share an entry of the directory.
const BUCKET: usize = 8;

/// Distinct keys in ascending order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Keys<K: Id> {
    keys: Column<K>,
    /// Where each bucket starts, and where the last ends.
    starts: Column<u32>,
    /// A key's bucket is its distance from the least key, shifted right.
    least: u64,
    shift: u32,
}

pack_fields!(Keys<K: Id> { keys, starts; least, shift });

impl<K: Id> Keys<K> {
    /// The place of `key`.
    #[inline]
    pub fn find(&self, key: K) -> Option<usize> {
        let bucket = usize::try_from(key.bits().checked_sub(self.least)? >> self.shift).ok()?;
        let &[start, end] = self.starts.get(bucket..)?.first_chunk()?;
        let at = self.keys[start as usize..end as usize].binary_search(&key).ok()?;
        Some(start as usize + at)
    }
}

impl<K: Id> From<Vec<K>> for Keys<K> {
    fn from(keys: Vec<K>) -> Self {
        let [least, most] = [keys.first(), keys.last()].map(|key| key.map_or(0, |key| key.bits()));
        let shift = ((most - least) / (keys.len() / BUCKET + 1) as u64).max(1).ilog2();
        let mut starts = Vec::new();
        for (key, place) in keys.iter().zip(0..) {
            starts.resize(((key.bits() - least) >> shift) as usize + 1, place);
        }
        starts.push(keys.len() as u32);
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

    #[inline]
    fn deref(&self) -> &[K] {
        &self.keys
    }
}

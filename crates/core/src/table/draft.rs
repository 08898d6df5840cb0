//! Entries in any order, on their way to a table.

use super::run::{RunBuilder, Value};
use super::{SHARDS, Table};
use crate::id::Id;

/// Entries dealt by shard as they come, so that each shard is sorted within the caches.
pub struct Draft<K, V>([Vec<(K, V, i32)>; SHARDS]);

impl<K, V> Default for Draft<K, V> {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Vec::new()))
    }
}

impl<K: Id, V: Value> Draft<K, V> {
    /// Adds `count` to the count of `value` under `key`.
    #[inline(always)]
    pub fn push(&mut self, key: K, value: V, count: i32) {
        self.0[key.part(SHARDS)].push((key, value, count));
    }

    /// The table that sums the entries. The draft is empty afterwards.
    pub fn finish(&mut self) -> Table<K, V> {
        let mut spare = Vec::new();
        Table::of_shards(self.0.iter_mut().map(std::mem::take).map(|mut entries| {
            entries.first()?;
            crate::table::by_hash(&mut entries, &mut spare, |e| e.0.bits(), |e| (e.0, e.1));
            let keys = 1 + entries.windows(2).filter(|two| two[0].0 != two[1].0).count();
            let (mut run, mut sum) = (RunBuilder::with_capacity(keys, entries.len()), 0);
            for (at, &(key, value, count)) in entries.iter().enumerate() {
                sum += count;
                let next = entries.get(at + 1).filter(|next| next.0 == key);
                if next.is_none_or(|next| next.1 != value) {
                    run.push(value, std::mem::take(&mut sum));
                }
                if next.is_none() {
                    run.close(key);
                }
            }
            Some(run.finish())
        }))
    }
}

impl<K: Id, V: Value> Table<K, V> {
    /// The table that sums `entries`, which may come in any order.
    pub fn of(entries: Vec<(K, V, i32)>) -> Self {
        entries.into_iter().collect()
    }
}

impl<K: Id, V: Value> FromIterator<(K, V, i32)> for Table<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V, i32)>>(entries: I) -> Self {
        let mut draft = Draft::default();
        entries.into_iter().for_each(|(key, value, count)| draft.push(key, value, count));
        draft.finish()
    }
}

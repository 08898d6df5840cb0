//! Entries in any order, on their way to a table.
//!
//! Invariant: the finished table depends on the sum of the entries, not on their order.

use super::layers::SHARDS;
use super::row::Value;
use super::rows::Table;
use super::run::{Run, RunBuilder};
use super::sort::by_hash;
use crate::id::Id;

#[derive(Clone, Copy)]
struct Entry<K, V> {
    key: K,
    value: V,
    count: i32,
}

/// Entries, put with their shard as they come, so that each shard is sorted within the caches.
pub struct TableBuilder<K, V> {
    shards: [Vec<Entry<K, V>>; SHARDS],
}

impl<K, V> Default for TableBuilder<K, V> {
    fn default() -> Self {
        Self { shards: std::array::from_fn(|_| Vec::new()) }
    }
}

impl<K: Id, V: Value> TableBuilder<K, V> {
    /// Adds `count` to the count of `value` under `key`.
    #[inline(always)]
    pub fn push(&mut self, key: K, value: V, count: i32) {
        self.shards[key.part(SHARDS)].push(Entry { key, value, count });
    }

    /// The table that sums the entries. The builder is empty afterwards.
    pub fn finish(&mut self) -> Table<K, V> {
        let mut scratch = Vec::new();
        // Each shard's entries are freed as soon as its layer is built.
        let shards = self.shards.iter_mut().map(std::mem::take);
        Table::of_shards(shards.map(|entries| layer_of(entries, &mut scratch)))
    }
}

/// The layer that sums one shard's `entries`, unless there are none.
fn layer_of<K: Id, V: Value>(
    mut entries: Vec<Entry<K, V>>,
    scratch: &mut Vec<Entry<K, V>>,
) -> Option<Run<K, V>> {
    if entries.is_empty() {
        return None;
    }
    by_hash(&mut entries, scratch, |entry| entry.key.bits(), |entry| (entry.key, entry.value));
    let keys = 1 + entries.windows(2).filter(|two| two[0].key != two[1].key).count();
    let mut run = RunBuilder::with_capacity(keys, entries.len());
    let mut sum = 0;
    for (at, &Entry { key, value, count }) in entries.iter().enumerate() {
        sum += count;
        let next_in_row = entries.get(at + 1).filter(|next| next.key == key);
        if next_in_row.is_none_or(|next| next.value != value) {
            run.push(value, sum);
            sum = 0;
        }
        if next_in_row.is_none() {
            run.close(key);
        }
    }
    Some(run.finish())
}

impl<K: Id, V: Value> Table<K, V> {
    /// The table that sums `entries`, which may come in any order.
    pub fn of(entries: Vec<(K, V, i32)>) -> Self {
        entries.into_iter().collect()
    }
}

impl<K: Id, V: Value> FromIterator<(K, V, i32)> for Table<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V, i32)>>(entries: I) -> Self {
        let mut builder = TableBuilder::default();
        for (key, value, count) in entries {
            builder.push(key, value, count);
        }
        builder.finish()
    }
}

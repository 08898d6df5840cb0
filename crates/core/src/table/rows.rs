//! A counted multimap: each key has a row of values, and each value a count.
//!
//! A key's row is the sum of its *shares*, the rows that the single layers have for it.
//!
//! Invariant: a reader of whole rows sees values in ascending order, and none whose counts cancel.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::keys::AHEAD;
use super::layers::{Layer, Layers, SHARDS};
use super::row::{Row, Value};
use super::run::Run;
use super::spill::spill;
use super::sum::Sum;
use crate::id::Id;

/// A counted multimap in layers.
pub type Table<K, V> = Layers<Run<K, V>>;

impl<K: Id, V: Value> Table<K, V> {
    /// Each layer's share of the row of `key`.
    #[inline]
    fn shares(&self, key: K) -> impl DoubleEndedIterator<Item = Row<'_, V>> {
        self.layers_for(key).iter().filter_map(move |run| run.find(key))
    }

    /// Calls `with` on the values and counts of `key`, which are empty if it has none.
    pub fn with_row<R>(&self, key: K, with: impl FnOnce(&[V], &[i32]) -> R) -> R {
        let mut sum = Sum::default();
        // The smallest layer goes first, so that the longest share is copied only once.
        let (values, counts) = sum.of(self.shares(key).rev());
        with(values, counts)
    }

    /// Appends the values of `key` to `row`, with their counts, while `more` says so. Returns
    /// whether it read them all. It costs what it reads, however long the row is.
    #[inline(always)]
    pub fn read_row<'a>(
        &'a self,
        key: K,
        row: &mut Vec<(&'a V, i32)>,
        mut more: impl FnMut(&V, i32) -> bool,
    ) -> bool {
        let mut take = |(value, count)| {
            if count != 0 {
                row.push((value, count));
            }
            more(value, count)
        };
        let mut shares = self.shares(key);
        let Some(first) = shares.next() else { return true };
        let Some(second) = shares.next() else { return first.entries().all(take) };
        // Summing whole shares would cost their length, so they are merged one value at a time.
        let mut shares: Vec<_> = [first, second].into_iter().chain(shares).collect();
        while let Some(value) = shares.iter().filter_map(|share| share.values.first()).min() {
            let mut count = 0;
            for share in shares.iter_mut().filter(|share| share.values.first() == Some(value)) {
                count += share.count(0);
                *share = share.slice(1..share.values.len());
            }
            if !take((value, count)) {
                return false;
            }
        }
        true
    }

    /// Appends the values of `key` that are within `range` to `row`, with their counts.
    pub fn read_range(&self, key: K, range: &RangeInclusive<V>, row: &mut Vec<(V, i32)>) {
        let within = self.shares(key).map(|share| {
            let start = share.values.partition_point(|value| value < range.start());
            let end = share.values.partition_point(|value| value <= range.end());
            share.slice(start..end)
        });
        let mut sum = Sum::default();
        let (values, counts) = sum.of(within);
        row.extend(values.iter().copied().zip(counts.iter().copied()));
    }

    /// How many entries the layers hold for `key`, counting those that cancel.
    pub fn row_size(&self, key: K) -> usize {
        self.shares(key).map(|share| share.values.len()).sum()
    }

    /// The values of `key`, with their counts.
    pub fn row(&self, key: K) -> Vec<(V, i32)> {
        self.with_row(key, |values, counts| {
            values.iter().copied().zip(counts.iter().copied()).collect()
        })
    }

    /// The first value of `key`.
    #[inline]
    pub fn get(&self, key: K) -> Option<V> {
        let mut shares = self.shares(key);
        let first = shares.next()?;
        if shares.next().is_none() {
            return Some(first.values[0]);
        }
        // Another layer may have taken the first value back.
        self.with_row(key, |values, _| values.first().copied())
    }

    /// The sum of the counts of `key`.
    pub fn total(&self, key: K) -> i32 {
        self.shares(key).flat_map(Row::entries).map(|(_, count)| count).sum()
    }

    /// Calls `each` on every row, by ascending key.
    pub fn for_each(&self, mut each: impl FnMut(K, &[V], &[i32])) {
        for shard in 0..SHARDS {
            self.for_each_in_shard(shard, &mut each);
        }
    }

    /// Calls `each` on every row of one shard, by ascending key.
    pub fn for_each_in_shard(&self, shard: usize, mut each: impl FnMut(K, &[V], &[i32])) {
        let mut cursors: Vec<_> = self.shard(shard).iter().rev().map(|run| run.rows()).collect();
        let mut sum = Sum::default();
        while let Some(key) = cursors.iter().filter_map(|cursor| cursor.key()).min() {
            let holders = cursors.iter_mut().filter(|cursor| cursor.key() == Some(key));
            let (values, counts) = sum.of(holders.map(|cursor| cursor.step()));
            if !values.is_empty() {
                each(key, values, counts);
            }
        }
    }

    /// Calls `each` on every row of every layer, so a key may come more than once.
    #[inline]
    pub fn for_each_share<'a>(&'a self, mut each: impl FnMut(K, Row<'a, V>)) {
        for run in self.shards.iter().flatten() {
            for (key, row) in run.rows() {
                each(key, row);
            }
        }
    }

    /// As [`for_each_share`](Self::for_each_share), for a caller that looks each key up in `other`.
    /// Where the keys are far apart there, their rows are fetched ahead.
    #[inline]
    pub fn for_each_beside<'a, W: Value>(
        &'a self,
        other: &Table<K, W>,
        mut each: impl FnMut(K, Row<'a, V>),
    ) {
        for run in self.shards.iter().flatten() {
            // A layer is not empty, and all its keys are in one shard.
            let other_layers = other.layers_for(run.keys[0]);
            let mut rows = run.rows();
            for keys in run.keys.chunks(AHEAD) {
                for layer in other_layers {
                    // In a layer of like size the reads are nearly sequential, and need no help.
                    if layer.keys.len() > 4 * run.keys.len() {
                        layer.fetch(keys);
                    }
                }
                for (key, row) in rows.by_ref().take(keys.len()) {
                    each(key, row);
                }
            }
        }
    }

    /// [Fetches](super::keys::Keys::fetch) the rows of `keys`, which ascend.
    pub fn fetch(&self, keys: &[K]) {
        for same in keys.chunk_by(|one, other| one.part(SHARDS) == other.part(SHARDS)) {
            for run in self.layers_for(same[0]) {
                run.fetch(same);
            }
        }
    }

    /// The rows of the keys in one of `parts` equal ranges. Only a layer that an end of the range
    /// cuts through is copied.
    pub fn part(&self, part: usize, parts: usize) -> Self {
        self.map_layers(|run| {
            let start = run.keys.partition_point(|key| key.part(parts) < part);
            let end = run.keys.partition_point(|key| key.part(parts) <= part);
            if start == end {
                return None;
            }
            if end - start == run.keys.len() {
                return Some(Arc::clone(run));
            }
            let estimated_size = run.size() * (end - start) / run.keys.len();
            Some(Arc::new(run.select(estimated_size, |key, _| key.part(parts) == part)))
        })
    }

    /// The entries that are `wanted`.
    pub fn filter(&self, wanted: impl Fn(K, &V) -> bool) -> Self {
        self.map_layers(|run| {
            let mut copy = Arc::new(run.select(run.size(), &wanted));
            let bytes = copy.bytes();
            spill(&mut copy, bytes);
            (copy.size() > 0).then_some(copy)
        })
    }

    /// The table of what `map` makes of each layer. It must give none in place of an empty one.
    fn map_layers(&self, map: impl Fn(&Arc<Run<K, V>>) -> Option<Arc<Run<K, V>>>) -> Self {
        let shards = self.shards.iter().map(|layers| layers.iter().filter_map(&map).collect());
        Self { shards: shards.collect() }
    }

    /// The keys that have a row, in ascending order.
    pub fn keys(&self) -> Vec<K> {
        let mut keys = Vec::new();
        self.for_each(|key, _, _| keys.push(key));
        keys
    }

    /// How many keys have a row.
    pub fn count_keys(&self) -> usize {
        let count = |shard| match self.shard(shard) {
            [only] => only.keys.len(),
            // A key may be in several layers, or cancel between them.
            _ => {
                let mut keys = 0;
                self.for_each_in_shard(shard, |_, _, _| keys += 1);
                keys
            }
        };
        (0..SHARDS).map(count).sum()
    }
}

//! A counted multimap: each key has a row of values, and each value a count.

use std::sync::Arc;

use super::keys::AHEAD;
use super::run::{Row, Run, Value};
use super::{Layer, Layers, SHARDS};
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
            row.extend((count != 0).then_some((value, count)));
            more(value, count)
        };
        let mut shares = self.shares(key);
        let Some(first) = shares.next() else { return true };
        let Some(second) = shares.next() else { return first.entries().all(take) };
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
        match (shares.next()?, shares.next()) {
            (only, None) => Some(only.values[0]),
            _ => self.with_row(key, |values, _| values.first().copied()),
        }
    }

    /// The sum of the counts of `key`.
    pub fn total(&self, key: K) -> i32 {
        self.shares(key).flat_map(Row::entries).map(|(_, count)| count).sum()
    }

    /// Calls `each` on every row, by ascending key.
    pub fn for_each(&self, mut each: impl FnMut(K, &[V], &[i32])) {
        (0..SHARDS).for_each(|shard| self.for_each_in_shard(shard, &mut each));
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
        for run in self.0.iter().flatten() {
            run.rows().for_each(|(key, row)| each(key, row));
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
        for run in self.0.iter().flatten() {
            let (layers, mut rows) = (other.layers_for(run.keys[0]), run.rows());
            for keys in run.keys.chunks(AHEAD) {
                let larger = layers.iter().filter(|layer| layer.keys.len() > 4 * run.keys.len());
                larger.for_each(|layer| layer.fetch(keys));
                rows.by_ref().take(keys.len()).for_each(|(key, row)| each(key, row));
            }
        }
    }

    /// [Fetches](super::Keys::fetch) the rows of `keys`, which ascend.
    pub fn fetch(&self, keys: &[K]) {
        for same in keys.chunk_by(|one, other| one.part(SHARDS) == other.part(SHARDS)) {
            self.layers_for(same[0]).iter().for_each(|run| run.fetch(same));
        }
    }

    /// Calls `each` on every entry of the keys in one of `parts` equal ranges, layer by layer.
    #[cfg(test)]
    pub fn for_each_in_part(&self, part: usize, parts: usize, mut each: impl FnMut(K, V, i32)) {
        self.part(part, parts).for_each_share(|key, row| {
            row.entries().for_each(|(&value, count)| each(key, value, count));
        });
    }

    /// The rows of the keys in one of `parts` equal ranges. Only a layer that an end of the range
    /// cuts through is copied.
    pub fn part(&self, part: usize, parts: usize) -> Self {
        let within = |run: &Arc<Run<K, V>>| {
            let [start, end] =
                [part, part + 1].map(|part| run.keys.partition_point(|key| key.part(parts) < part));
            if start == end || end - start == run.keys.len() {
                return (start < end).then(|| run.clone());
            }
            let size = run.size() * (end - start) / run.keys.len();
            Some(run.select(size, |key, _| key.part(parts) == part).into())
        };
        Self(self.0.iter().map(|layers| layers.iter().filter_map(within).collect()).collect())
    }

    /// The entries that are `wanted`.
    pub fn filter(&self, wanted: impl Fn(K, &V) -> bool) -> Self {
        let copy = |run: &Arc<Run<K, V>>| Arc::new(run.select(run.size(), &wanted));
        let filled =
            |layers: &Vec<_>| layers.iter().map(copy).filter(|run| run.size() > 0).collect();
        Self(self.0.iter().map(filled).collect())
    }

    /// How many keys have a row.
    pub fn count_keys(&self) -> usize {
        let count = |shard| match self.shard(shard) {
            [only] => only.keys.len(),
            _ => {
                let mut keys = 0;
                self.for_each_in_shard(shard, |_, _, _| keys += 1);
                keys
            }
        };
        (0..SHARDS).map(count).sum()
    }
}

/// Scratch memory for adding rows. The values of a row that stands alone are not copied.
struct Sum<V> {
    values: [Vec<V>; 2],
    counts: [Vec<i32>; 2],
    widened: Vec<i32>,
}

impl<V> Default for Sum<V> {
    fn default() -> Self {
        Self { values: Default::default(), counts: Default::default(), widened: Vec::new() }
    }
}

impl<V: Value> Sum<V> {
    /// The sum of `rows`, which is fastest if the longest comes last.
    #[inline]
    fn of<'a, 'r: 'a>(
        &'a mut self,
        mut rows: impl Iterator<Item = Row<'r, V>>,
    ) -> (&'a [V], &'a [i32]) {
        let first = rows.next().unwrap_or_default();
        self.counts[0].clear();
        first.widen(&mut self.counts[0]);
        let Some(second) = rows.next() else { return (first.values, &self.counts[0]) };
        self.values[0].clear();
        self.values[0].extend_from_slice(first.values);
        std::iter::once(second).chain(rows).for_each(|row| self.add(row));
        (&self.values[0], &self.counts[0])
    }

    /// Puts each value so far into `row`, whose stretches between them are copied whole.
    fn add(&mut self, row: Row<'_, V>) {
        let ([values, new_values], [counts, new_counts]) = (&mut self.values, &mut self.counts);
        self.widened.clear();
        row.widen(&mut self.widened);
        new_values.clear();
        new_counts.clear();
        let mut done = 0;
        for (&value, &(mut count)) in values.iter().zip(&*counts) {
            let place = done + row.values[done..].iter().take_while(|&&own| own < value).count();
            new_values.extend_from_slice(&row.values[done..place]);
            new_counts.extend_from_slice(&self.widened[done..place]);
            done = place;
            if row.values.get(place) == Some(&value) {
                count += self.widened[place];
                done += 1;
            }
            if count != 0 {
                new_values.push(value);
                new_counts.push(count);
            }
        }
        new_values.extend_from_slice(&row.values[done..]);
        new_counts.extend_from_slice(&self.widened[done..]);
        self.values.swap(0, 1);
        self.counts.swap(0, 1);
    }
}

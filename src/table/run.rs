//! A counted multimap: each key has a row of values, and each value a count.

use bytemuck::Pod;
use serde::{Deserialize, Serialize};

use super::{Column, Keys, Layer, Layers, for_each_key, pack_fields};
use crate::id::Id;

/// What a row can hold.
pub trait Value: Pod + Ord + Send + Sync {}
impl<V: Pod + Ord + Send + Sync> Value for V {}

/// A counted multimap in layers.
pub type Table<K, V> = Layers<Run<K, V>>;

/// One layer of a [`Table`]. Keys ascend, values ascend within a row, and no count is zero.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run<K: Id, V: Value> {
    keys: Keys<K>,
    ends: Column<u32>,
    values: Column<V>,
    counts: Column<i32>,
}

pack_fields!(Run<K: Id, V: Value> { keys, ends, values, counts; });

impl<K: Id, V: Value> Default for Run<K, V> {
    fn default() -> Self {
        RunBuilder::with_capacity(0, 0).finish()
    }
}

impl<K: Id, V: Value> Run<K, V> {
    #[inline]
    fn row(&self, place: usize) -> (&[V], &[i32]) {
        let ends = &self.ends[..];
        let row =
            place.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[place] as usize;
        (&self.values[row.clone()], &self.counts[row])
    }
}

impl<K: Id, V: Value> Layer for Run<K, V> {
    fn size(&self) -> usize {
        self.counts.len()
    }

    fn merge(layers: &[Self]) -> Self {
        let keys = layers.iter().map(|layer| layer.keys.len()).sum();
        let mut merged = RunBuilder::with_capacity(keys, layers.iter().map(Self::size).sum());
        for_each_row(layers, |key, values, counts| merged.push_row(key, values, counts));
        merged.finish()
    }
}

/// Builds a [`Run`] from entries in ascending order.
pub struct RunBuilder<K, V> {
    keys: Vec<K>,
    ends: Vec<u32>,
    row: Row<V>,
}

impl<K: Id, V: Value> RunBuilder<K, V> {
    /// A builder with room for so many keys and entries.
    pub fn with_capacity(keys: usize, entries: usize) -> Self {
        let row = Row { values: Vec::with_capacity(entries), counts: Vec::with_capacity(entries) };
        Self { keys: Vec::with_capacity(keys), ends: Vec::with_capacity(keys), row }
    }

    /// Appends one entry.
    #[inline]
    pub fn push(&mut self, key: K, value: V, count: i32) {
        if count != 0 {
            self.row.push(value, count);
            self.close(key);
        }
    }

    fn push_row(&mut self, key: K, values: &[V], counts: &[i32]) {
        self.row.extend(values, counts);
        self.close(key);
    }

    #[inline]
    fn close(&mut self, key: K) {
        let end = u32::try_from(self.row.counts.len()).expect("a table holds under 2^32 entries");
        match self.ends.last_mut() {
            Some(last) if self.keys.last() == Some(&key) => *last = end,
            _ => {
                self.keys.push(key);
                self.ends.push(end);
            }
        }
    }

    /// The finished layer.
    pub fn finish(self) -> Run<K, V> {
        let Self { keys, ends, row: Row { values, counts } } = self;
        Run { keys: keys.into(), ends: ends.into(), values: values.into(), counts: counts.into() }
    }
}

impl<K: Id, V: Value> Table<K, V> {
    /// The table that sums `entries`, which may come in any order.
    pub fn of(mut entries: Vec<(K, V, i32)>) -> Self {
        crate::sort::by_hash(&mut entries, |entry| entry.0.bits(), |entry| (entry.0, entry.1));
        let mut run = RunBuilder::with_capacity(0, entries.len());
        for same in entries.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1)) {
            run.push(same[0].0, same[0].1, same.iter().map(|entry| entry.2).sum());
        }
        run.finish().into()
    }

    /// Calls `with` on the values and counts of `key`, which are empty if it has none.
    pub fn with_row<R>(&self, key: K, with: impl FnOnce(&[V], &[i32]) -> R) -> R {
        let mut sum = Sum::default();
        let rows = self.0.iter().rev().filter_map(|run| Some(run.row(run.keys.find(key)?)));
        let (values, counts) = sum.of(rows);
        with(values, counts)
    }

    /// The values of `key`, with their counts.
    pub fn row(&self, key: K) -> Vec<(V, i32)> {
        self.with_row(key, |values, counts| {
            values.iter().copied().zip(counts.iter().copied()).collect()
        })
    }

    /// The first value of `key`.
    pub fn get(&self, key: K) -> Option<V> {
        self.with_row(key, |values, _| values.first().copied())
    }

    /// The sum of the counts of `key`.
    pub fn total(&self, key: K) -> i32 {
        self.with_row(key, |_, counts| counts.iter().sum())
    }

    /// Calls `each` on every row, by ascending key.
    pub fn for_each(&self, each: impl FnMut(K, &[V], &[i32])) {
        for_each_row(&self.0, each);
    }

    /// Calls `each` on every entry of the keys in one of `parts` equal ranges, layer by layer.
    pub fn for_each_in_part(&self, part: usize, parts: usize, mut each: impl FnMut(K, V, i32)) {
        for run in &self.0 {
            let start = |part| run.keys.partition_point(|key| key.part(parts) < part);
            for place in start(part)..start(part + 1) {
                let (key, (values, counts)) = (run.keys[place], run.row(place));
                values.iter().zip(counts).for_each(|(&value, &count)| each(key, value, count));
            }
        }
    }

    /// How many keys have a row.
    pub fn count_keys(&self) -> usize {
        let mut keys = 0;
        self.for_each(|_, _, _| keys += 1);
        keys
    }
}

fn for_each_row<K: Id, V: Value>(layers: &[Run<K, V>], mut each: impl FnMut(K, &[V], &[i32])) {
    let keys: Vec<_> = layers.iter().map(|layer| &layer.keys[..]).collect();
    let mut sum = Sum::default();
    for_each_key(&keys, |key, holders| {
        let (values, counts) =
            sum.of(holders.iter().rev().map(|&(layer, at)| layers[layer].row(at)));
        if !values.is_empty() {
            each(key, values, counts);
        }
    });
}

struct Row<V> {
    values: Vec<V>,
    counts: Vec<i32>,
}

impl<V: Value> Row<V> {
    #[inline]
    fn push(&mut self, value: V, count: i32) {
        self.values.push(value);
        self.counts.push(count);
    }

    fn extend(&mut self, values: &[V], counts: &[i32]) {
        self.values.extend_from_slice(values);
        self.counts.extend_from_slice(counts);
    }

    /// Becomes the sum of two rows.
    fn set_sum(&mut self, one: (&[V], &[i32]), other: (&[V], &[i32])) {
        self.values.clear();
        self.counts.clear();
        let (mut i, mut j) = (0, 0);
        while i < one.0.len() && j < other.0.len() {
            let (first, second) = (one.0[i] <= other.0[j], other.0[j] <= one.0[i]);
            let count = i32::from(first) * one.1[i] + i32::from(second) * other.1[j];
            if count != 0 {
                self.push(if first { one.0[i] } else { other.0[j] }, count);
            }
            i += usize::from(first);
            j += usize::from(second);
        }
        self.extend(&one.0[i..], &one.1[i..]);
        self.extend(&other.0[j..], &other.1[j..]);
    }
}

/// Scratch memory for adding rows. A row that stands alone is not copied.
struct Sum<V>([Row<V>; 2]);

impl<V> Default for Sum<V> {
    fn default() -> Self {
        Self([(); 2].map(|()| Row { values: Vec::new(), counts: Vec::new() }))
    }
}

impl<V: Value> Sum<V> {
    #[inline]
    fn of<'a, 'r: 'a>(
        &'a mut self,
        mut rows: impl Iterator<Item = (&'r [V], &'r [i32])>,
    ) -> (&'a [V], &'a [i32]) {
        let first = rows.next().unwrap_or_default();
        let Some(second) = rows.next() else { return first };
        let [sum, next] = &mut self.0;
        sum.set_sum(first, second);
        for row in rows {
            next.set_sum((&sum.values, &sum.counts), row);
            std::mem::swap(sum, next);
        }
        (&sum.values, &sum.counts)
    }
}

//! One layer of a counted multimap.

use std::cmp::Ordering;
use std::hint::select_unpredictable;
use std::ops::Range;

use bytemuck::Pod;
use serde::{Deserialize, Serialize};

use super::bounds::{Bounds, BoundsBuilder, Walk};
use super::{Column, Keys, Layer, pack_fields};
use crate::id::Id;

/// What a row can hold.
pub trait Value: Pod + Ord + Send + Sync {}
impl<V: Pod + Ord + Send + Sync> Value for V {}

/// Stands for a count that needs more than a byte.
const LARGE: i8 = i8::MIN;

/// Keys ascend, values ascend within a row, and no count is zero.
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Run<K: Id, V: Value> {
    pub(super) keys: Keys<K>,
    bounds: Bounds,
    values: Column<V>,
    counts: Column<i8>,
    /// The entries whose count is [`LARGE`], in order: each one's place, and its count's bits.
    large: Column<[u32; 2]>,
}

pack_fields!(Run<K: Id, V: Value> { keys, bounds, values, counts, large; });

/// Consecutive entries of a run.
#[derive(Clone, Copy)]
pub struct Row<'a, V> {
    pub values: &'a [V],
    counts: &'a [i8],
    start: usize,
    large: &'a [[u32; 2]],
}

impl<V> Default for Row<'_, V> {
    fn default() -> Self {
        Self { values: &[], counts: &[], start: 0, large: &[] }
    }
}

impl<'a, V> Row<'a, V> {
    /// The count of the value at `at`.
    #[inline(always)]
    pub fn count(&self, at: usize) -> i32 {
        match self.counts[at] {
            LARGE => self.large_from(at)[0][1].cast_signed(),
            count => count.into(),
        }
    }

    #[cold]
    fn large_from(&self, at: usize) -> &'a [[u32; 2]] {
        &self.large[self.large.partition_point(|entry| (entry[0] as usize) < self.start + at)..]
    }

    /// Appends all counts to `counts`.
    #[inline(always)]
    pub fn widen(&self, counts: &mut Vec<i32>) {
        let first = counts.len();
        counts.extend(self.counts.iter().map(|&count| i32::from(count)));
        if self.counts.iter().fold(0, |least, &count| count.min(least)) == LARGE {
            let places = self.large_from(0).iter().map(|&[at, n]| (at as usize - self.start, n));
            for (at, count) in places.take_while(|&(at, _)| at < self.counts.len()) {
                counts[first + at] = count.cast_signed();
            }
        }
    }

    /// The entries in `range`.
    #[inline(always)]
    pub fn slice(&self, range: Range<usize>) -> Self {
        let (values, counts) = (&self.values[range.clone()], &self.counts[range.clone()]);
        Self { values, counts, start: self.start + range.start, large: self.large }
    }

    /// Each value with its count.
    pub fn entries(self) -> impl Iterator<Item = (&'a V, i32)> {
        self.values.iter().enumerate().map(move |(at, value)| (value, self.count(at)))
    }
}

/// The rows of a run, by ascending key.
pub struct Cursor<'a, K, V> {
    keys: &'a [K],
    walk: Walk<'a>,
    all: Row<'a, V>,
}

impl<'a, K: Id, V> Cursor<'a, K, V> {
    /// The key of the next row.
    #[inline(always)]
    pub fn key(&self) -> Option<K> {
        self.keys.get(self.walk.place).copied()
    }

    /// The next row, which must exist.
    #[inline(always)]
    pub fn step(&mut self) -> Row<'a, V> {
        self.all.slice(self.walk.step())
    }

    /// The keys, values and counts of some next rows, which have one entry each.
    #[inline(always)]
    fn short_ahead(&self) -> (&'a [K], &'a [V], &'a [i8]) {
        let ((rows, start), keys) = (self.walk.short_ahead(), &self.keys[self.walk.place..]);
        let rows = rows.min(keys.len());
        (&keys[..rows], &self.all.values[start..][..rows], &self.all.counts[start..][..rows])
    }
}

impl<'a, K: Id, V> Iterator for Cursor<'a, K, V> {
    type Item = (K, Row<'a, V>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        Some((self.key()?, self.step()))
    }
}

impl<K: Id, V: Value> Run<K, V> {
    #[inline(always)]
    fn all(&self) -> Row<'_, V> {
        Row { values: &self.values, counts: &self.counts, start: 0, large: &self.large }
    }

    /// The row of `key`.
    #[inline(always)]
    pub fn find(&self, key: K) -> Option<Row<'_, V>> {
        self.keys.find(key).map(|place| self.all().slice(self.bounds.of(place)))
    }

    /// The entries that are `wanted`, of which there are about `size`.
    pub fn select(&self, size: usize, wanted: impl Fn(K, &V) -> bool) -> Self {
        let mut copy = RunBuilder::with_capacity(size.min(self.keys.len()), size);
        for (key, row) in self.rows() {
            let entries = row.entries().filter(|(value, _)| wanted(key, value));
            entries.for_each(|(&value, count)| copy.push(value, count));
            copy.close(key);
        }
        copy.finish()
    }

    /// [Fetches](Keys::fetch) the start of the rows of `wanted`.
    pub fn fetch(&self, wanted: &[K]) {
        let places = self.keys.find_all(wanted).into_iter().flatten().collect::<Vec<_>>();
        let starts: Vec<_> = places.into_iter().map(|place| self.bounds.of(place).start).collect();
        let all = self.all();
        starts
            .into_iter()
            .for_each(|at| _ = std::hint::black_box((all.values[at], all.counts[at])));
    }

    /// Every row.
    pub fn rows(&self) -> Cursor<'_, K, V> {
        Cursor { keys: &self.keys, walk: self.bounds.walk(), all: self.all() }
    }
}

impl<K: Id, V: Value> Layer for Run<K, V> {
    fn size(&self) -> usize {
        self.counts.len()
    }

    fn merge(&self, other: &Self) -> Self {
        let keys = self.keys.len() + other.keys.len();
        let mut merged = RunBuilder::with_capacity(keys, self.size() + other.size());
        let (mut one, mut other) = (self.rows(), other.rows());
        while let (Some(a), Some(b)) = (one.key(), other.key()) {
            if merged.interleave(&mut one, &mut other) {
                continue;
            }
            match a.cmp(&b) {
                Ordering::Less => merged.extend(one.step()),
                Ordering::Greater => merged.extend(other.step()),
                Ordering::Equal => sum(one.step(), other.step(), |v, count| merged.push(v, count)),
            }
            merged.close(a.min(b));
        }
        for (key, row) in one.chain(other) {
            merged.extend(row);
            merged.close(key);
        }
        merged.finish()
    }
}

/// Gives each value of either row, in order, with the sum of its counts.
#[inline(always)]
fn sum<V: Value>(one: Row<'_, V>, other: Row<'_, V>, mut give: impl FnMut(V, i32)) {
    let (mut i, mut j) = (0, 0);
    while let (Some(&a), Some(&b)) = (one.values.get(i), other.values.get(j)) {
        let (first, second) = (a <= b, b <= a);
        let count = i32::from(first) * one.count(i) + i32::from(second) * other.count(j);
        give(select_unpredictable(first, a, b), count);
        i += usize::from(first);
        j += usize::from(second);
    }
    (i..one.values.len()).for_each(|i| give(one.values[i], one.count(i)));
    (j..other.values.len()).for_each(|j| give(other.values[j], other.count(j)));
}

/// Builds a [`Run`] row by row, in ascending order.
pub struct RunBuilder<K, V> {
    keys: Vec<K>,
    bounds: BoundsBuilder,
    values: Vec<V>,
    counts: Vec<i8>,
    large: Vec<[u32; 2]>,
    closed: usize,
}

impl<K: Id, V: Value> RunBuilder<K, V> {
    /// A builder with room for so many keys and entries.
    pub fn with_capacity(keys: usize, entries: usize) -> Self {
        let (values, counts) = (Vec::with_capacity(entries), Vec::with_capacity(entries));
        let (keys, bounds) = (Vec::with_capacity(keys), BoundsBuilder::new());
        Self { keys, bounds, values, counts, large: Vec::new(), closed: 0 }
    }

    /// Appends an entry to the open row, unless its count is zero.
    #[inline(always)]
    pub fn push(&mut self, value: V, count: i32) {
        if count != 0 {
            let small = i8::try_from(count).unwrap_or(LARGE);
            if small == LARGE {
                self.large.push([self.counts.len() as u32, count.cast_unsigned()]);
            }
            self.values.push(value);
            self.counts.push(small);
        }
    }

    /// Appends entries to the open row.
    #[inline(always)]
    pub fn extend(&mut self, row: Row<'_, V>) {
        if let ([value], [count @ -127..=127]) = (row.values, row.counts) {
            self.values.push(*value);
            self.counts.push(*count);
        } else if !row.counts.contains(&LARGE) {
            self.values.extend_from_slice(row.values);
            self.counts.extend_from_slice(row.counts);
        } else {
            row.entries().for_each(|(&value, count)| self.push(value, count));
        }
    }

    /// Ends the open row, which is that of `key`, unless it is empty.
    #[inline(always)]
    pub fn close(&mut self, key: K) {
        let length = self.counts.len() - std::mem::replace(&mut self.closed, self.counts.len());
        if length > 1 {
            self.bounds.push(self.keys.len(), self.closed);
        }
        if length > 0 {
            self.keys.push(key);
        }
    }

    /// Takes rows of one entry from two cursors, by ascending key, until a row needs more care.
    /// This is most of a merge, and has no branch that depends on the keys' order.
    #[inline(always)]
    fn interleave(&mut self, one: &mut Cursor<'_, K, V>, other: &mut Cursor<'_, K, V>) -> bool {
        let (a, b, mut i, mut j) = (one.short_ahead(), other.short_ahead(), 0, 0);
        while i < a.0.len() && j < b.0.len() {
            let is_first = a.0[i] < b.0[j];
            let count = select_unpredictable(is_first, a.2[i], b.2[j]);
            if a.0[i] == b.0[j] || count == LARGE {
                break;
            }
            self.keys.push(select_unpredictable(is_first, a.0[i], b.0[j]));
            self.values.push(*select_unpredictable(is_first, &a.1[i], &b.1[j]));
            self.counts.push(count);
            i += usize::from(is_first);
            j += usize::from(!is_first);
        }
        one.walk.skip_short(i);
        other.walk.skip_short(j);
        self.closed = self.counts.len();
        i + j > 0
    }

    /// The finished layer.
    pub fn finish(self) -> Run<K, V> {
        let Self { keys, bounds, values, counts, large, .. } = self;
        let (bounds, keys) = (bounds.finish(keys.len()), keys.into());
        Run { keys, bounds, values: values.into(), counts: counts.into(), large: large.into() }
    }
}

//! One layer of a counted multimap, and how two are merged.
//!
//! Invariant: keys ascend, values ascend within a row, no row is empty, and no count is zero.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};

use super::bounds::{Bounds, BoundsBuilder, Walk};
use super::column::Column;
use super::keys::Keys;
use super::layers::Layer;
use super::row::{LARGE, LargeCount, Row, Value};
use crate::id::Id;
use crate::pack_fields;

/// A sorted run of rows. Their entries lie end to end in `values` and `counts`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Run<K: Id, V: Value> {
    pub(super) keys: Keys<K>,
    bounds: Bounds,
    values: Column<V>,
    counts: Column<i8>,
    /// The counts that are marked [`LARGE`], by place.
    large: Column<LargeCount>,
}

pack_fields!(Run<K: Id, V: Value> { keys, bounds, values, counts, large; });

/// Consecutive rows of one entry each.
struct ShortRows<'a, K, V> {
    keys: &'a [K],
    values: &'a [V],
    counts: &'a [i8],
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

    /// Some of the next rows, as long as they have one entry each.
    #[inline(always)]
    fn short_ahead(&self) -> ShortRows<'a, K, V> {
        let entries = self.walk.short_ahead();
        let keys = &self.keys[self.walk.place..];
        let rows = (entries.end - entries.start).min(keys.len());
        // With three slices of one length, the compiler needs only one bounds check.
        ShortRows {
            keys: &keys[..rows],
            values: &self.all.values[entries.start..][..rows],
            counts: &self.all.counts[entries.start..][..rows],
        }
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
            for (value, count) in row.entries() {
                if wanted(key, value) {
                    copy.push(*value, count);
                }
            }
            copy.close(key);
        }
        copy.finish()
    }

    /// [Fetches](Keys::fetch) the start of the rows of `wanted`.
    pub fn fetch(&self, wanted: &[K]) {
        // Each step is done for all keys before the next, so that their waits for memory overlap.
        let places = self.keys.find_all(wanted).into_iter().flatten().collect::<Vec<_>>();
        let starts: Vec<_> = places.into_iter().map(|place| self.bounds.of(place).start).collect();
        let all = self.all();
        for at in starts {
            std::hint::black_box((all.values[at], all.counts[at]));
        }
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

    fn bytes(&self) -> usize {
        size_of_val(&self.keys[..]) + size_of_val(&self.values[..]) + self.counts.len()
    }

    fn merge(&self, other: &Self) -> Self {
        let keys = self.keys.len() + other.keys.len();
        let mut merged = RunBuilder::with_capacity(keys, self.size() + other.size());
        let mut one = self.rows();
        let mut other = other.rows();
        while let Some(a) = one.key()
            && let Some(b) = other.key()
        {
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
        // At most one of the two has rows left.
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
    let mut i = 0;
    let mut j = 0;
    while let Some(&a) = one.values.get(i)
        && let Some(&b) = other.values.get(j)
    {
        // Which comes first is as good as random, so arithmetic takes the place of branches.
        // Equal values are taken from both.
        let takes_one = a <= b;
        let takes_other = b <= a;
        let count = i32::from(takes_one) * one.count(i) + i32::from(takes_other) * other.count(j);
        give(select_unpredictable(takes_one, a, b), count);
        i += usize::from(takes_one);
        j += usize::from(takes_other);
    }
    for at in i..one.values.len() {
        give(one.values[at], one.count(at));
    }
    for at in j..other.values.len() {
        give(other.values[at], other.count(at));
    }
}

/// Builds a [`Run`] row by row, in ascending order.
pub struct RunBuilder<K, V> {
    keys: Vec<K>,
    bounds: BoundsBuilder,
    values: Vec<V>,
    counts: Vec<i8>,
    large: Vec<LargeCount>,
    /// How many entries are in closed rows. The rest are the open row.
    closed: usize,
}

impl<K: Id, V: Value> RunBuilder<K, V> {
    /// A builder with room for this many keys and entries.
    pub fn with_capacity(keys: usize, entries: usize) -> Self {
        Self {
            values: Vec::with_capacity(entries),
            counts: Vec::with_capacity(entries),
            keys: Vec::with_capacity(keys),
            bounds: BoundsBuilder::new(),
            large: Vec::new(),
            closed: 0,
        }
    }

    /// Appends an entry to the open row, unless its count is zero.
    #[inline(always)]
    pub fn push(&mut self, value: V, count: i32) {
        if count != 0 {
            let small = i8::try_from(count).unwrap_or(LARGE);
            if small == LARGE {
                self.large.push(LargeCount { place: self.counts.len() as u32, count });
            }
            self.values.push(value);
            self.counts.push(small);
        }
    }

    /// Appends entries to the open row.
    #[inline(always)]
    pub fn extend(&mut self, row: Row<'_, V>) {
        if let ([value], [count @ -127..=127]) = (row.values, row.counts) {
            // The commonest row by far, for which a call to copy memory would cost too much.
            self.values.push(*value);
            self.counts.push(*count);
        } else if !row.counts.contains(&LARGE) {
            self.values.extend_from_slice(row.values);
            self.counts.extend_from_slice(row.counts);
        } else {
            // Large counts are listed by place, and their places change.
            for (&value, count) in row.entries() {
                self.push(value, count);
            }
        }
    }

    /// Ends the open row, which is that of `key`, unless it is empty.
    #[inline(always)]
    pub fn close(&mut self, key: K) {
        debug_assert!(self.values[self.closed..].is_sorted_by(|one, next| one < next));
        let length = self.counts.len() - self.closed;
        self.closed = self.counts.len();
        if length > 1 {
            self.bounds.push(self.keys.len(), self.closed);
        }
        if length > 0 {
            self.keys.push(key);
        }
    }

    /// Takes rows of one entry from two cursors, by ascending key, and tells whether it took any.
    /// This is most of a merge, and has no branch that depends on the keys' order.
    #[inline(always)]
    fn interleave(&mut self, one: &mut Cursor<'_, K, V>, other: &mut Cursor<'_, K, V>) -> bool {
        let a = one.short_ahead();
        let b = other.short_ahead();
        let mut i = 0;
        let mut j = 0;
        while i < a.keys.len() && j < b.keys.len() {
            let is_first = a.keys[i] < b.keys[j];
            let count = select_unpredictable(is_first, a.counts[i], b.counts[j]);
            // Rows that must be summed, and large counts, are left to the caller.
            if a.keys[i] == b.keys[j] || count == LARGE {
                break;
            }
            self.keys.push(select_unpredictable(is_first, a.keys[i], b.keys[j]));
            self.values.push(*select_unpredictable(is_first, &a.values[i], &b.values[j]));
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
        debug_assert_eq!(self.closed, self.counts.len(), "a row is still open");
        Run {
            bounds: self.bounds.finish(self.keys.len()),
            keys: self.keys.into(),
            values: self.values.into(),
            counts: self.counts.into(),
            large: self.large.into(),
        }
    }
}

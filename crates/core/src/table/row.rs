//! A row as one layer stores it: values, and counts of one byte each.
//!
//! Nearly all counts are small. The others are marked [`LARGE`] and listed apart.
//!
//! Invariant: there is a count for each value, and an entry in that list for each mark.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// What a row can hold.
pub trait Value: Pod + Ord + Send + Sync {}
impl<V: Pod + Ord + Send + Sync> Value for V {}

/// Stands for a count that needs more than a byte.
pub const LARGE: i8 = i8::MIN;

/// A count that is marked [`LARGE`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LargeCount {
    /// The place of its entry in the layer.
    pub place: u32,
    pub count: i32,
}

/// Consecutive entries of a layer.
#[derive(Clone, Copy)]
pub struct Row<'a, V> {
    pub values: &'a [V],
    pub(super) counts: &'a [i8],
    /// The place of its first entry in the layer.
    pub(super) start: usize,
    /// The large counts of the whole layer, by place.
    pub(super) large: &'a [LargeCount],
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
            LARGE => self.large_from(at)[0].count,
            count => count.into(),
        }
    }

    /// The large counts from the entry at `at` on.
    #[cold]
    fn large_from(&self, at: usize) -> &'a [LargeCount] {
        let first = self.large.partition_point(|large| (large.place as usize) < self.start + at);
        &self.large[first..]
    }

    /// Appends all counts to `counts`.
    #[inline(always)]
    pub fn widen(&self, counts: &mut Vec<i32>) {
        let first = counts.len();
        counts.extend(self.counts.iter().map(|&count| i32::from(count)));
        // The mark is the least byte, and taking a minimum needs no branch.
        let has_large = self.counts.iter().fold(0, |least, &count| count.min(least)) == LARGE;
        if has_large {
            for large in self.large_from(0) {
                let at = large.place as usize - self.start;
                if at >= self.counts.len() {
                    break;
                }
                counts[first + at] = large.count;
            }
        }
    }

    /// The entries in `range`.
    #[inline(always)]
    pub fn slice(&self, range: Range<usize>) -> Self {
        Self {
            values: &self.values[range.clone()],
            counts: &self.counts[range.clone()],
            start: self.start + range.start,
            large: self.large,
        }
    }

    /// Each value with its count.
    pub fn entries(self) -> impl Iterator<Item = (&'a V, i32)> {
        self.values.iter().enumerate().map(move |(at, value)| (value, self.count(at)))
    }
}

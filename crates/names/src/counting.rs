//! Two small ways of counting.

use std::collections::BTreeMap;

/// `items` in ascending order, each once.
pub fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

/// Each value with the sum of its counts, the greatest sum first.
pub fn commonest_first<T: Ord>(counts: impl Iterator<Item = (T, i32)>) -> Vec<(T, i32)> {
    let mut sums = BTreeMap::<T, i32>::new();
    counts.for_each(|(value, count)| *sums.entry(value).or_default() += count);
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_by_key(|(_, sum)| -sum);
    sums
}

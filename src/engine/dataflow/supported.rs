//! The frequency threshold, in both directions.
//!
//! In batch terms: keep the (key, value) records of the keys that have enough support. It is
//! `collection.semijoin(collection.count().filter(..))` without a second and a third arrangement,
//! and it reads no more of a key's values than it takes to know the answer.
//!
//! Invariant: a key's row is left partly unread only if the key is kept both before and after the
//! tick. So whenever a key crosses the threshold, its whole row is at hand.

use relflow_core::id::Id;
use relflow_core::table::{Table, Value};

/// Values with their counts.
type Row<'a, V> = [(&'a V, i32)];

/// Decides which keys are kept.
pub trait Threshold<K, V>: 'static {
    /// The support that `key` needs.
    fn needed(&self, key: &K) -> i64;

    /// The support that `count` copies of `value` give. It never falls as the count rises, and
    /// a sum of counts never gives more than its parts.
    fn support(&self, key: &K, value: &V, count: i32) -> i64;

    /// Whether `row` gives `key` the support that it needs.
    #[inline]
    fn suffices(&self, key: &K, row: &Row<'_, V>) -> bool {
        let supports = row.iter().map(|(value, count)| self.support(key, value, *count));
        supports.sum::<i64>() >= self.needed(key)
    }

    /// A function that is given the values that `key` had, one by one, and says after each whether
    /// the key could still fall below the threshold with `changes`.
    #[inline]
    fn doubt(&self, key: &K, changes: &Row<'_, V>) -> impl FnMut(&V, i32) -> bool {
        // At worst, each loss takes away all the support that it could give.
        let losses = changes.iter().filter(|(_, count)| *count < 0);
        let most_lost: i64 = losses.map(|(value, count)| self.support(key, value, -count)).sum();
        let mut lacking = self.needed(key) + most_lost;
        move |value, count| {
            lacking -= self.support(key, value, count);
            lacking > 0
        }
    }

    /// Whether `key` is kept once `changes` are added to all that it had `before`.
    #[inline]
    fn suffices_after(&self, key: &K, before: &Row<'_, V>, changes: &Row<'_, V>) -> bool
    where
        V: Ord,
    {
        // Adding two rows allocates and sorts, which most keys can do without.
        if before.is_empty() {
            return self.suffices(key, changes);
        }
        let only_gains = changes.iter().all(|(_, count)| *count > 0);
        (only_gains && self.suffices(key, changes)) || self.suffices(key, &add(before, changes))
    }
}

/// Gives `keep` the change to the records of the kept keys that `change` makes to `past`. Gives `cross`
/// the keys that come to be kept (+1) or cease to be (-1), each with a value whose change in the same
/// direction brought that about. Returns how many records it read.
pub fn supported<K: Id, V: Value>(
    change: &Table<K, V>,
    past: &Table<K, V>,
    threshold: &impl Threshold<K, V>,
    mut keep: impl FnMut(K, V, i32),
    mut cross: impl FnMut(K, V, i32),
) -> usize {
    let mut changes = Vec::new();
    let mut before = Vec::new();
    let mut read = 0;
    change.for_each_beside(past, |key, row| {
        changes.clear();
        before.clear();
        changes.extend(row.entries());
        let is_whole = past.read_row(key, &mut before, threshold.doubt(&key, &changes));
        read += changes.len() + before.len();

        let was_kept = threshold.suffices(&key, &before);
        debug_assert!(is_whole || was_kept, "a row was cut short below the threshold");
        let is_kept = !is_whole || threshold.suffices_after(&key, &before, &changes);
        if is_kept != was_kept {
            // What the key had comes or goes with it.
            let sign = if is_kept { 1 } else { -1 };
            for &(value, count) in &before {
                keep(key, *value, sign * count);
            }
            if let Some(&(value, _)) = changes.iter().find(|(_, count)| count.signum() == sign) {
                cross(key, *value, sign);
            }
        }
        if is_kept {
            for &(value, count) in &changes {
                keep(key, *value, count);
            }
        }
    });
    read
}

/// The sum of two rows.
fn add<'a, V: Ord>(one: &Row<'a, V>, other: &Row<'a, V>) -> Vec<(&'a V, i32)> {
    let mut both = [one, other].concat();
    differential_dataflow::consolidation::consolidate(&mut both);
    both
}

//! Adds up the rows that several layers have for one key.
//!
//! Invariant: in a sum, as in each row, values ascend and no count is zero.

use super::row::{Row, Value};

/// Values with their counts.
struct Entries<V> {
    values: Vec<V>,
    counts: Vec<i32>,
}

impl<V> Entries<V> {
    fn new() -> Self {
        Self { values: Vec::new(), counts: Vec::new() }
    }

    fn clear(&mut self) {
        self.values.clear();
        self.counts.clear();
    }
}

/// Scratch memory for adding rows, which may serve many keys.
pub struct Sum<V> {
    /// The sum so far.
    current: Entries<V>,
    /// Where the next sum is written, before the two change places.
    next: Entries<V>,
    /// The counts of the row that is being added.
    widened: Vec<i32>,
}

impl<V> Default for Sum<V> {
    fn default() -> Self {
        Self { current: Entries::new(), next: Entries::new(), widened: Vec::new() }
    }
}

impl<V: Value> Sum<V> {
    /// The values and counts of the sum of `rows`, which is fastest if the longest comes last.
    #[inline]
    pub fn of<'a, 'r: 'a>(
        &'a mut self,
        mut rows: impl Iterator<Item = Row<'r, V>>,
    ) -> (&'a [V], &'a [i32]) {
        let first = rows.next().unwrap_or_default();
        self.current.clear();
        first.widen(&mut self.current.counts);
        // Most keys are in one layer, and then the values need no copy.
        let Some(second) = rows.next() else { return (first.values, &self.current.counts) };
        self.current.values.extend_from_slice(first.values);
        for row in std::iter::once(second).chain(rows) {
            self.add(row);
        }
        (&self.current.values, &self.current.counts)
    }

    /// Adds `row` to the sum so far.
    fn add(&mut self, row: Row<'_, V>) {
        let Self { current, next, widened } = self;
        widened.clear();
        row.widen(widened);
        next.clear();
        let mut done = 0;
        for (&value, &count) in current.values.iter().zip(&current.counts) {
            // The row is usually the longer, so its entries before this value are copied at once.
            let place =
                done + row.values[done..].iter().take_while(|&&theirs| theirs < value).count();
            next.values.extend_from_slice(&row.values[done..place]);
            next.counts.extend_from_slice(&widened[done..place]);
            done = place;

            let mut sum = count;
            if row.values.get(place) == Some(&value) {
                sum += widened[place];
                done += 1;
            }
            if sum != 0 {
                next.values.push(value);
                next.counts.push(sum);
            }
        }
        next.values.extend_from_slice(&row.values[done..]);
        next.counts.extend_from_slice(&widened[done..]);
        std::mem::swap(current, next);
    }
}

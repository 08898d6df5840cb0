//! The join of two indexes.
//!
//! A tick changes the join by (left's change ⋈ right before the tick) + (right's change ⋈ left
//! after it), which counts the meeting of the two changes once.
//!
//! Invariant: a tick is joined only when both inputs have completed it, and before the next begins.

use relflow_core::id::Id;
use relflow_core::table::{Table, TableBuilder, Value};

use super::index::{Index, Tables, advance, before, sum};
use super::tick::{Reports, is_loading, reporting};

/// (left, right) for each two values with the same key, with the product of their counts.
pub fn join<'s, K: Id, L: Id + Value, R: Value>(
    left: Index<'s, K, L>,
    right: Index<'s, K, R>,
) -> (Tables<'s, L, R>, Reports<'s>) {
    let (mut left_trace, mut right_trace) = (left.trace, right.trace);
    reporting("Join", left.stream, right.stream, move |tick, lefts, rights, report| {
        let mut joined = TableBuilder::default();
        if !is_loading(tick) {
            let mut give = |&left: &L, &right: &R, count| {
                report.work += 1;
                joined.push(left, right, count);
            };
            join_change(&sum(lefts), &before(&mut right_trace, tick), &mut give);
            join_change(&sum(rights), &before(&mut left_trace, tick + 1), |right, left, count| {
                give(left, right, count)
            });
        }
        advance(&mut left_trace, tick + 1);
        advance(&mut right_trace, tick + 1);
        vec![joined.finish()]
    })
}

/// Gives each value of `changes` with each value that `other` has under its key.
fn join_change<K: Id, A: Value, B: Value>(
    changes: &Table<K, A>,
    other: &Table<K, B>,
    mut give: impl FnMut(&A, &B, i32),
) {
    if other.size() == 0 {
        return;
    }
    let mut theirs = Vec::new();
    changes.for_each_beside(other, |key, row| {
        theirs.clear();
        other.read_row(key, &mut theirs, |_, _| true);
        for &(their_value, their_count) in &theirs {
            for (value, count) in row.entries() {
                give(value, their_value, count * their_count);
            }
        }
    });
}

//! The join of two indexes.
//!
//! A tick changes the join by (left's change ⋈ right before the tick) + (right's change ⋈ left
//! after it), which counts the meeting of the two changes once.
//!
//! Invariant: a tick is joined only when both inputs have completed it, and before the next begins.

use std::rc::Rc;

use differential_dataflow::trace::Span;
use differential_dataflow::{AsCollection, Data};
use relflow_core::id::Id;
use relflow_core::table::{Table, Value};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::Operator;

use super::index::{Index, advance, before};
use super::local::{Collection, Local, Phase, Tick};

/// (left, right) for each two values with the same key, with the product of their counts.
pub fn join<'s, K: Id, L: Value + Data, R: Value + Data>(
    left: Index<'s, K, L>,
    right: Index<'s, K, R>,
    local: &Rc<Local>,
) -> Collection<'s, (L, R)> {
    let local = local.clone();
    let mut left_trace = left.trace;
    let mut right_trace = right.trace;
    let mut left_changes = Table::<K, L>::default();
    let mut right_changes = Table::<K, R>::default();
    // The right to give results in the tick that the changes belong to.
    let mut held = None;
    let joined = left.stream.binary_frontier::<_, CapacityContainerBuilder<Vec<_>>, _, _, _, _>(
        right.stream,
        Pipeline,
        Pipeline,
        "Join",
        |_, _| {
            move |(lefts, left_frontier), (rights, right_frontier), output| {
                lefts.for_each(|capability, spans| {
                    held = Some(capability.retain_stamp(0));
                    stash(spans, &mut left_changes);
                });
                rights.for_each(|capability, spans| {
                    held = Some(capability.retain_stamp(0));
                    stash(spans, &mut right_changes);
                });

                // The first tick in which either input may still change.
                let frontiers = [left_frontier, right_frontier];
                let open = frontiers.iter().filter_map(|input| input.frontier().first().copied());
                let open = open.min().unwrap_or(Tick::MAX);
                if let Some(held) = held.take_if(|held| *held[0].time() < open) {
                    let tick = *held[0].time();
                    let left_change = std::mem::take(&mut left_changes);
                    let right_change = std::mem::take(&mut right_changes);
                    let mut session = output.session(&held[0]);
                    let mut give = |&left: &L, &right: &R, count| {
                        local.count_work(1);
                        session.give(((left, right), tick, count));
                    };
                    // While saved state is loaded, the view has the results already.
                    if local.phase.get() == Phase::Running {
                        let left_after = before(&mut left_trace, tick + 1);
                        let right_before = before(&mut right_trace, tick);
                        join_change(&left_change, &right_before, &mut give);
                        join_change(&right_change, &left_after, |right, left, count| {
                            give(left, right, count)
                        });
                    }
                }
                advance(&mut left_trace, open);
                advance(&mut right_trace, open);
            }
        },
    );
    joined.as_collection()
}

/// Moves the batches of `spans` to `changes`.
fn stash<K: Id, V: Value>(spans: &mut Vec<Span<Tick, Table<K, V>>>, changes: &mut Table<K, V>) {
    for batch in spans.drain(..).filter_map(|span| span.inner) {
        changes.stack(&batch);
    }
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
    changes.for_each_beside(other, |key, own| {
        theirs.clear();
        other.read_row(key, &mut theirs, |_, _| true);
        for &(their_value, their_count) in &theirs {
            for (value, count) in own.entries() {
                give(value, their_value, count * their_count);
            }
        }
    });
}

//! The join of two indexes.

use std::rc::Rc;

use differential_dataflow::trace::Span;
use differential_dataflow::{AsCollection, Data};
use relflow_core::id::Id;
use relflow_core::table::{Table, Value};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::Operator;

use super::arrange::advance;
use super::index::{Index, before};
use super::local::{Collection, Local, Phase, Tick};

/// (left, right) for each two values with the same key, with the product of their counts.
pub fn join<'s, K: Id, L: Value + Data, R: Value + Data>(
    left: Index<'s, K, L>,
    right: Index<'s, K, R>,
    local: &Rc<Local>,
) -> Collection<'s, (L, R)> {
    let (mut traces, local) = ((left.trace, right.trace), local.clone());
    let (mut changes, mut held) = (<(Table<K, L>, Table<K, R>)>::default(), None);
    let joined = left.stream.binary_frontier::<_, CapacityContainerBuilder<Vec<_>>, _, _, _, _>(
        right.stream,
        Pipeline,
        Pipeline,
        "Join",
        |_, _| {
            move |(lefts, left_frontier), (rights, right_frontier), output| {
                lefts.for_each(|capability, spans| {
                    held = Some(capability.retain_stamp(0));
                    stash(spans, &mut changes.0);
                });
                rights.for_each(|capability, spans| {
                    held = Some(capability.retain_stamp(0));
                    stash(spans, &mut changes.1);
                });
                let open = [left_frontier, right_frontier].map(|f| f.frontier().first().copied());
                let open = open.into_iter().flatten().min().unwrap_or(Tick::MAX);
                if let Some(held) = held.take_if(|held| *held[0].time() < open) {
                    let (tick, changes) = (*held[0].time(), std::mem::take(&mut changes));
                    let mut session = output.session(&held[0]);
                    let mut give = |&left: &L, &right: &R, count| {
                        local.count_work(1);
                        session.give(((left, right), tick, count));
                    };
                    if local.phase.get() == Phase::Running {
                        let new = before(&mut traces.0, tick + 1);
                        let old = before(&mut traces.1, tick);
                        meet(&changes.0, &old, &mut give);
                        meet(&changes.1, &new, |right, left, count| give(left, right, count));
                    }
                }
                advance(&mut traces.0, open);
                advance(&mut traces.1, open);
            }
        },
    );
    joined.as_collection()
}

fn stash<K: Id, V: Value>(spans: &mut Vec<Span<Tick, Table<K, V>>>, changes: &mut Table<K, V>) {
    spans.drain(..).filter_map(|span| span.inner).for_each(|batch| changes.stack(&batch));
}

/// Gives each value of `changes` with each value that `other` has under its key.
fn meet<K: Id, A: Value, B: Value>(
    changes: &Table<K, A>,
    other: &Table<K, B>,
    mut give: impl FnMut(&A, &B, i32),
) {
    let mut theirs = Vec::new();
    if other.size() > 0 {
        changes.for_each_beside(other, |key, own| {
            theirs.clear();
            other.read_row(key, &mut theirs, |_, _| true);
            for &(their_value, their_count) in &theirs {
                own.entries()
                    .for_each(|(value, count)| give(value, their_value, count * their_count));
            }
        });
    }
}

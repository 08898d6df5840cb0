//! The frequency threshold, in both directions.
//!
//! In batch terms: keep the (key, value) records of the keys that have enough support. It is
//! `collection.semijoin(collection.count().filter(..))` without a second and a third arrangement,
//! and it reads no more of a key's values than it takes to know the answer.
//!
//! Invariant: a key's row is left partly unread only if the key is kept both before and after the
//! tick. So whenever a key crosses the threshold, its whole row is at hand.

use std::rc::Rc;

use differential_dataflow::trace::TraceReader;
use differential_dataflow::{AsCollection, Data};
use relflow_core::id::Id;
use relflow_core::table::{Table, Value};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::generic::OutputBuilder;
use timely::dataflow::operators::generic::builder_rc::OperatorBuilder;

use super::index::{Index, advance, sum};
use super::local::{Collection, Local, Phase};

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

/// Calls `each` on every key of `now`, with its changes, its row in `past`, and whether that row is
/// whole. The row is read only for as long as there is [doubt](Threshold::doubt).
fn compare<K: Id, V: Value>(
    now: &Table<K, V>,
    past: &Table<K, V>,
    threshold: &impl Threshold<K, V>,
    mut each: impl FnMut(&K, &Row<'_, V>, &Row<'_, V>, bool),
) {
    let mut changes = Vec::new();
    let mut before = Vec::new();
    now.for_each_beside(past, |key, row| {
        changes.clear();
        before.clear();
        changes.extend(row.entries());
        let is_whole = past.read_row(key, &mut before, threshold.doubt(&key, &changes));
        each(&key, &changes, &before, is_whole);
    });
}

/// The records of the kept keys; and the keys as they come to be kept (+1) or cease to be (-1),
/// each with a value whose change in the same direction brought that about.
pub fn supported<'s, K: Id + Data, V: Value + Data>(
    arrangement: Index<'s, K, V>,
    threshold: impl Threshold<K, V>,
    local: &Rc<Local>,
) -> [Collection<'s, (K, V)>; 2] {
    let local = local.clone();
    let mut trace = arrangement.trace;
    let mut builder = OperatorBuilder::new("Supported".into(), arrangement.stream.scope());
    let mut input = builder.new_input(arrangement.stream, Pipeline);
    let mut new_output = || {
        let (output, stream) = builder.new_output();
        (OutputBuilder::<_, CapacityContainerBuilder<Vec<_>>>::from(output), stream)
    };
    let (mut records, kept) = new_output();
    let (mut keys, crossings) = new_output();
    builder.build(move |_| {
        move |_| {
            let mut records = records.activate();
            let mut keys = keys.activate();
            input.for_each(|capability, spans| {
                let Some(&tick) = capability.least() else { return };
                let mut records = records.session(&capability);
                let mut keys = keys.session(&capability);
                let mut judge = |key: &K,
                                 changes: &Row<'_, V>,
                                 before: &Row<'_, V>,
                                 is_whole: bool| {
                    local.count_work(changes.len() + before.len());
                    let was_kept = threshold.suffices(key, before);
                    debug_assert!(is_whole || was_kept, "a row was cut short below the threshold");
                    let is_kept = !is_whole || threshold.suffices_after(key, before, changes);
                    let mut give = |row: &Row<'_, V>, sign: i32| {
                        for &(value, count) in row {
                            records.give(((*key, *value), tick, sign * count));
                        }
                    };
                    if is_kept != was_kept {
                        // What the key had comes or goes with it.
                        let sign = if is_kept { 1 } else { -1 };
                        give(before, sign);
                        let cause = changes.iter().find(|(_, count)| count.signum() == sign);
                        if let Some(&(value, _)) = cause {
                            keys.give(((*key, *value), tick, sign));
                        }
                    }
                    if is_kept {
                        give(changes, 1);
                    }
                };
                for span in spans.drain(..) {
                    let past = trace.batches_through(span.lower().borrow());
                    let past = past.expect("the trace was advanced too far");
                    // While saved state is loaded, the view has the results already.
                    match span.inner.filter(|_| local.phase.get() == Phase::Running) {
                        Some(now) => compare(&now, &sum(past), &threshold, &mut judge),
                        // Advancing merges batches, and a copy that is held keeps their memory.
                        None => drop(past),
                    }
                    advance(&mut trace, tick + 1);
                }
            });
        }
    });
    [kept.as_collection(), crossings.as_collection()]
}

/// The sum of two rows.
fn add<'a, V: Ord>(one: &Row<'a, V>, other: &Row<'a, V>) -> Vec<(&'a V, i32)> {
    let mut both = [one, other].concat();
    differential_dataflow::consolidation::consolidate(&mut both);
    both
}

//! The frequency threshold, in both directions.
//!
//! In batch terms: keep the (key, value) records of the keys that have enough support. It is
//! `collection.semijoin(collection.count().filter(..))` without a second and a third arrangement,
//! and it reads no more of a key's values than it takes to know the answer.

use std::rc::Rc;

use differential_dataflow::operators::arrange::{Arranged, TraceAgent};
use differential_dataflow::trace::cursor::cursor_list;
use differential_dataflow::trace::{Cursor, TraceReader};
use differential_dataflow::{AsCollection, Data};
use relflow_core::id::Id;
use relflow_core::table::Value;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::generic::OutputBuilder;
use timely::dataflow::operators::generic::builder_rc::OperatorBuilder;

use super::arrange::{Trace, advance, read_row};
use super::index::{Ledger, sum};
use super::local::{Collection, Local, Phase, Tick};

/// Values with their counts.
type Row<'a, V> = [(&'a V, i32)];

/// Decides which keys are kept.
pub trait Threshold<K, V>: 'static {
    /// The first phase in which what it decides is not known already.
    const FROM: Phase;

    /// The support that `key` needs.
    fn needed(&self, key: &K) -> i64;

    /// The support that `count` copies of `value` give. It never falls as the count rises, and
    /// a sum of counts never gives more than its parts.
    fn support(&self, key: &K, value: &V, count: i32) -> i64;

    /// Takes the values that `key` had, and says after each whether it could still be dropped
    /// after `changes`.
    #[inline]
    fn doubt(&self, key: &K, changes: &Row<'_, V>) -> impl FnMut(&V, i32) -> bool {
        let losses = changes.iter().filter(|change| change.1 < 0);
        let mut safe =
            losses.fold(self.needed(key), |safe, (v, n)| safe + self.support(key, v, -n));
        move |value, count| {
            safe -= self.support(key, value, count);
            safe > 0
        }
    }
}

/// An arrangement's history, read key by key.
pub trait Rows<K, V>: TraceReader<Time = Tick> + Clone + 'static {
    /// Calls `each` on every key of `now`, with its changes, with its row in `past` as far as it
    /// left [doubt](Threshold::doubt), and with whether doubt remains.
    fn compare(
        now: Self::Batch,
        past: Vec<Self::Batch>,
        threshold: &impl Threshold<K, V>,
        each: impl FnMut(&K, &Row<'_, V>, &Row<'_, V>, bool),
    );
}

impl<K: Data, V: Data> Rows<K, V> for Trace<K, V> {
    fn compare(
        now: Self::Batch,
        past: Vec<Self::Batch>,
        threshold: &impl Threshold<K, V>,
        mut each: impl FnMut(&K, &Row<'_, V>, &Row<'_, V>, bool),
    ) {
        let [(mut now, batch), (mut past, batches)] = [vec![now], past].map(cursor_list);
        let (mut changes, mut before) = (Vec::new(), Vec::new());
        while let Some(key) = now.get_key(&batch) {
            changes.clear();
            before.clear();
            read_row(&mut now, &batch, &mut changes, |_, _| true);
            now.step_key(&batch);
            past.seek_key(&batches, key);
            let is_in_doubt = past.get_key(&batches) != Some(key)
                || read_row(&mut past, &batches, &mut before, threshold.doubt(key, &changes));
            each(key, &changes, &before, is_in_doubt);
        }
    }
}

impl<K: Id, V: Value> Rows<K, V> for TraceAgent<Ledger<K, V>> {
    fn compare(
        now: Self::Batch,
        past: Vec<Self::Batch>,
        threshold: &impl Threshold<K, V>,
        mut each: impl FnMut(&K, &Row<'_, V>, &Row<'_, V>, bool),
    ) {
        let (past, mut changes, mut before) = (sum(past), Vec::new(), Vec::new());
        now.for_each_beside(&past, |key, row| {
            changes.clear();
            before.clear();
            changes.extend(row.entries());
            let is_in_doubt = past.read_row(key, &mut before, threshold.doubt(&key, &changes));
            each(&key, &changes, &before, is_in_doubt);
        });
    }
}

/// The records of the kept keys; and the keys as they come to be kept (+1) or cease to be (-1),
/// each with a value whose change in the same direction brought that about.
pub fn supported<'s, K: Data, V: Data, R: Rows<K, V>, T: Threshold<K, V>>(
    arrangement: Arranged<'s, R>,
    threshold: T,
    local: &Rc<Local>,
) -> [Collection<'s, (K, V)>; 2] {
    let (mut trace, local) = (arrangement.trace, local.clone());
    let mut builder = OperatorBuilder::new("Supported".into(), arrangement.stream.scope());
    let mut input = builder.new_input(arrangement.stream, Pipeline);
    let [(mut records, kept), (mut keys, crossings)] = [(); 2].map(|()| {
        let (output, stream) = builder.new_output();
        (OutputBuilder::<_, CapacityContainerBuilder<Vec<_>>>::from(output), stream)
    });
    builder.build(move |_| {
        move |_| {
            let (mut records, mut keys) = (records.activate(), keys.activate());
            input.for_each(|capability, spans| {
                let Some(&tick) = capability.least() else { return };
                let mut records = records.session(&capability);
                let mut keys = keys.session(&capability);
                let mut judge = |key: &K,
                                 changes: &Row<'_, V>,
                                 before: &Row<'_, V>,
                                 doubt: bool| {
                    local.count_work(changes.len() + before.len());
                    let suffices = |row: &Row<'_, V>| {
                        let supports = row.iter().map(|(v, n)| threshold.support(key, v, *n));
                        supports.sum::<i64>() >= threshold.needed(key)
                    };
                    let is_kept = match before {
                        _ if !doubt => true,
                        [] => suffices(changes),
                        _ if changes.iter().all(|change| change.1 > 0) && suffices(changes) => true,
                        _ => suffices(&add(before, changes)),
                    };
                    let mut give = |row: &Row<'_, V>, sign: i32| {
                        for &(value, count) in row {
                            records.give(((key.clone(), value.clone()), tick, sign * count));
                        }
                    };
                    let sign = i32::from(is_kept) - i32::from(suffices(before));
                    if sign != 0 {
                        give(before, sign);
                        if let Some(cause) = changes.iter().find(|c| c.1.signum() == sign) {
                            keys.give(((key.clone(), cause.0.clone()), tick, sign));
                        }
                    }
                    if is_kept {
                        give(changes, 1);
                    }
                };
                for span in spans.drain(..) {
                    let past = trace.batches_through(span.lower().borrow());
                    let past = past.expect("held back for this");
                    match span.inner.filter(|_| local.phase.get() >= T::FROM) {
                        Some(now) => R::compare(now, past, &threshold, &mut judge),
                        None => drop(past),
                    }
                    advance(&mut trace, tick + 1);
                }
            });
        }
    });
    [kept.as_collection(), crossings.as_collection()]
}

fn add<'a, V: Ord>(one: &Row<'a, V>, other: &Row<'a, V>) -> Vec<(&'a V, i32)> {
    let mut both = [one, other].concat();
    differential_dataflow::consolidation::consolidate(&mut both);
    both
}

//! The frequency threshold, in both directions.
//!
//! In batch terms: keep the (key, value) records of the keys that have enough support. It is
//! `collection.semijoin(collection.count().filter(..))` without a second and a third arrangement,
//! and it reads no more of a key's values than it takes to know the answer.

use std::rc::Rc;

use differential_dataflow::trace::cursor::cursor_list;
use differential_dataflow::trace::{Cursor, TraceReader};
use differential_dataflow::{AsCollection, Data};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::generic::OutputBuilder;
use timely::dataflow::operators::generic::builder_rc::OperatorBuilder;
use timely::progress::frontier::AntichainRef;

use super::arrange::{Arrangement, Trace, advance, read_row};
use super::{Collection, LOADING, Local};

/// Decides which keys are kept.
pub trait Threshold<K, V>: 'static {
    /// The support that `key` needs.
    fn needed(&self, key: &K) -> i64;

    /// The support that `count` copies of `value` give. It never falls as the count rises, and
    /// a sum of counts never gives more than its parts.
    fn support(&self, key: &K, value: &V, count: i32) -> i64;
}

/// The records of the kept keys; and the keys as they come to be kept (+1) or cease to be (-1),
/// each with a value whose change in the same direction brought that about.
pub fn supported<'s, K: Data, V: Data>(
    arrangement: Arrangement<'s, K, V>,
    threshold: impl Threshold<K, V>,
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
                let (mut records, mut keys) =
                    (records.session(&capability), keys.session(&capability));
                for span in spans.drain(..) {
                    let earlier =
                        trace.batches_through(span.lower().borrow()).expect("held back for this");
                    let (mut past, past_storage) = cursor_list(earlier);
                    let (mut now, storage) =
                        cursor_list(span.inner.into_iter().filter(|_| tick != LOADING).collect());
                    let (mut changes, mut before) = (Vec::new(), Vec::new());
                    while let Some(key) = now.get_key(&storage) {
                        changes.clear();
                        before.clear();
                        read_row(&mut now, &storage, &mut changes, |_, _| true);
                        now.step_key(&storage);
                        let needed = threshold.needed(key);
                        let support = |row: &[(&V, i32)]| {
                            row.iter().map(|(v, n)| threshold.support(key, v, *n)).sum::<i64>()
                        };

                        // With this much support before, the key is kept whatever has gone.
                        let losses = changes.iter().filter(|change| change.1 < 0);
                        let mut safe = needed
                            + losses.map(|(v, n)| threshold.support(key, v, -n)).sum::<i64>();
                        past.seek_key(&past_storage, key);
                        let is_in_doubt = past.get_key(&past_storage) != Some(key)
                            || read_row(&mut past, &past_storage, &mut before, |value, count| {
                                safe -= threshold.support(key, value, count);
                                safe > 0
                            });
                        local.count_work(changes.len() + before.len());

                        let mut give = |row: &[(&V, i32)], sign: i32| {
                            for &(value, count) in row {
                                records.give(((key.clone(), value.clone()), tick, sign * count));
                            }
                        };
                        let was_kept = support(&before) >= needed;
                        let is_kept = !is_in_doubt
                            || if before.is_empty() {
                                support(&changes)
                            } else {
                                support(&sum(&before, &changes))
                            } >= needed;
                        let sign = i32::from(is_kept) - i32::from(was_kept);
                        if sign != 0 {
                            give(&before, sign);
                            let cause = changes.iter().find(|change| change.1.signum() == sign);
                            keys.give_iterator(
                                cause.map(|c| ((key.clone(), c.0.clone()), tick, sign)).into_iter(),
                            );
                        }
                        if is_kept {
                            give(&changes, 1);
                        }
                    }
                    advance(&mut trace, tick + 1);
                }
            });
        }
    });
    [kept.as_collection(), crossings.as_collection()]
}

fn sum<'a, V: Ord>(one: &[(&'a V, i32)], other: &[(&'a V, i32)]) -> Vec<(&'a V, i32)> {
    let mut both = [one, other].concat();
    differential_dataflow::consolidation::consolidate(&mut both);
    both
}

/// Calls `each` on every record of `trace` whose key is not kept, in order.
pub fn unsupported<K: Data, V: Data>(
    trace: &mut Trace<K, V>,
    threshold: &impl Threshold<K, V>,
    mut each: impl FnMut(&K, &V, i32),
) {
    let (mut cursor, storage) =
        cursor_list(trace.batches_through(AntichainRef::new(&[])).unwrap_or_default());
    let mut row = Vec::new();
    while let Some(key) = cursor.get_key(&storage) {
        let mut lacking = threshold.needed(key);
        row.clear();
        if read_row(&mut cursor, &storage, &mut row, |value, count| {
            lacking -= threshold.support(key, value, count);
            lacking > 0
        }) {
            row.iter().for_each(|&(value, count)| each(key, value, count));
        }
        cursor.step_key(&storage);
    }
}

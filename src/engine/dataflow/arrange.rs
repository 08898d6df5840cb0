//! Arrangements in differential's own layout, for values that hold text.
//!
//! Invariants: each worker owns one range of keys, so its part of a sorted table is one slice; and
//! only one tick is under way at a time, so all the updates that wait have the same time.

use differential_dataflow::batcher::{Batcher, Extract};
use differential_dataflow::operators::arrange::arrangement::arrange_core;
use differential_dataflow::operators::arrange::{Arranged, TraceAgent};
use differential_dataflow::trace::implementations::ValSpine;
use differential_dataflow::trace::implementations::ord_neu::VecOrdValBuilder;
use differential_dataflow::trace::{Builder, Cursor, TraceReader};
use differential_dataflow::{Data, ExchangeData};
use relflow_core::id::Id;
use timely::dataflow::channels::pact::Exchange;
use timely::progress::frontier::AntichainRef;

use super::local::{Collection, Tick};

/// The indexed history of a collection of (key, value).
pub type Trace<K, V> = TraceAgent<ValSpine<K, V, Tick, i32>>;

/// A collection of (key, value), indexed by key.
pub type Arrangement<'s, K, V> = Arranged<'s, Trace<K, V>>;

type Update<K, V> = ((K, V), Tick, i32);

/// Sends each record to the worker that owns its key, and indexes it there.
pub fn arrange<K, V>(collection: Collection<'_, (K, V)>) -> Arrangement<'_, K, V>
where
    K: Id + ExchangeData,
    V: ExchangeData,
{
    let peers = collection.scope().peers();
    let owner = Exchange::new(move |((key, _), _, _): &Update<K, V>| key.part(peers) as u64);
    arrange_core(collection.inner, owner, "Arrange", |_, _| TickBatcher(Vec::new()))
}

/// Lets `trace` forget the differences between ticks before `tick`.
pub fn advance(trace: &mut impl TraceReader<Time = Tick>, tick: Tick) {
    trace.set_logical_compaction(AntichainRef::new(&[tick]));
    trace.set_physical_compaction(AntichainRef::new(&[tick]));
}

/// Reads the values of the cursor's key into `row`, with their counts, while `more` says so.
/// Returns whether it read them all.
#[inline]
pub fn read_row<'a, C, V: 'a>(
    cursor: &mut C,
    storage: &'a C::Storage,
    row: &mut Vec<(&'a V, i32)>,
    mut more: impl FnMut(&V, i32) -> bool,
) -> bool
where
    C: Cursor<Val<'a> = &'a V, Diff = i32>,
{
    while let Some(value) = cursor.get_val(storage) {
        let mut count = 0;
        cursor.map_times(storage, |_, change| count += C::owned_diff(change));
        // Updates that cancel out stay in the trace until their batches are merged.
        if count != 0 {
            row.push((value, count));
        }
        if !more(value, count) {
            return false;
        }
        cursor.step_val(storage);
    }
    true
}

/// Collects the updates of the one tick that is under way, and sorts them once.
struct TickBatcher<K, V>(Vec<Update<K, V>>);

impl<K: Id + Data, V: Data> Batcher<Vec<Update<K, V>>> for TickBatcher<K, V> {
    fn insert(&mut self, updates: &mut Vec<Update<K, V>>) {
        self.0.append(updates);
    }
}

impl<K: Id + Data, V: Data> Extract for TickBatcher<K, V> {
    type Time = Tick;
    type Output = <VecOrdValBuilder<K, V, Tick, i32> as Builder>::Output;

    fn extract<'a>(
        &'a mut self,
        upper: AntichainRef<'_, Tick>,
    ) -> (Option<Self::Output>, AntichainRef<'a, Tick>) {
        let mut updates = std::mem::take(&mut self.0);
        debug_assert!(
            updates.iter().all(|(_, tick, _)| *tick == updates[0].1 && !upper.less_equal(tick)),
            "two ticks are under way at once"
        );
        // The builder needs each record once, in order, and none whose changes cancel out.
        updates.sort_unstable_by(|(one, _, _), (other, _, _)| one.cmp(other));
        updates.dedup_by(|(next, _, change), (kept, _, sum)| {
            let is_same = next == kept;
            if is_same {
                *sum += *change;
            }
            is_same
        });
        updates.retain(|(_, _, change)| *change != 0);
        let mut builder = VecOrdValBuilder::<K, V, Tick, i32>::default();
        builder.push(&mut updates);
        // Nothing is held back for a later tick, so the frontier of what remains is empty.
        (builder.done(), AntichainRef::new(&[]))
    }
}

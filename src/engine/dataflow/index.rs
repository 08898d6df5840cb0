//! Arrangements of counts, whose batches are tables.
//!
//! With one tick under way at a time, an update needs no time of its own. A batch is then a
//! [`Table`], which takes half the memory of differential's layout, merges a shard at a time, and
//! is loaded from a checkpoint without being read.
//!
//! Each worker owns one range of keys, so its part of a table is whole layers but for two shards.
//!
//! Invariant: a trace's spans follow each other without a gap, and a span is merged with those
//! before it only once every reader has moved past it.

use differential_dataflow::batcher::{Batcher, Extract};
use differential_dataflow::operators::arrange::arrangement::arrange_core;
use differential_dataflow::operators::arrange::{Arranged, TraceAgent};
use differential_dataflow::trace::{Description, ExertionLogic, Span, Trace, TraceReader};
use relflow_core::id::Id;
use relflow_core::table::{Table, Value};
use timely::PartialOrder;

use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::generic::OperatorInfo;
use timely::dataflow::operators::vec::Map;
use timely::progress::Antichain;
use timely::progress::frontier::AntichainRef;
use timely::scheduling::Activator;

use super::tick::{Stream, Tick, is_loading};

/// A collection of (key, value) whose updates travel sorted and summed.
pub type Tables<'s, K, V> = Stream<'s, Table<K, V>>;

/// Such a collection, indexed by key.
pub type Index<'s, K, V> = Arranged<'s, TraceAgent<TableTrace<K, V>>>;

/// Sends each row to the worker that owns its key, and indexes it there.
pub fn index<'s, K: Id, V: Value>(tables: Tables<'s, K, V>) -> Index<'s, K, V> {
    let peers = tables.scope().peers();
    let parts = tables.flat_map(move |table| {
        let parts = (0..peers).map(move |owner| (owner as u64, table.part(owner, peers)));
        parts.filter(|(_, part)| part.size() > 0)
    });
    let owner = Exchange::new(|(owner, _): &(u64, Table<K, V>)| *owner);
    arrange_core(parts, owner, "Index", |_, _| TableBatcher { arrived: Table::default() })
}

/// What has arrived in the tick that is under way.
struct TableBatcher<K: Id, V: Value> {
    arrived: Table<K, V>,
}

impl<K: Id, V: Value> Batcher<Vec<(u64, Table<K, V>)>> for TableBatcher<K, V> {
    fn insert(&mut self, parts: &mut Vec<(u64, Table<K, V>)>) {
        for (_, part) in parts.drain(..) {
            self.arrived.stack(&part);
        }
    }
}

impl<K: Id, V: Value> Extract for TableBatcher<K, V> {
    type Time = Tick;
    type Output = Table<K, V>;

    /// A batch has one layer to a shard, so each of its keys comes once.
    fn extract<'a>(
        &'a mut self,
        upper: AntichainRef<'_, Tick>,
    ) -> (Option<Self::Output>, AntichainRef<'a, Tick>) {
        // No operator reads what is loaded, and merging it would copy the whole checkpoint.
        if !upper.iter().any(|next| is_loading(next.wrapping_sub(1))) {
            self.arrived.compact_on_heap();
        }
        (Some(std::mem::take(&mut self.arrived)), AntichainRef::new(&[]))
    }
}

/// The history of an [`Index`]: the sum of the batches that every reader has seen, and the rest.
pub struct TableTrace<K: Id, V: Value> {
    /// The sum of the batches before `physical`.
    settled: Span<Tick, Table<K, V>>,
    /// The later batches, the oldest first.
    pending: Vec<Span<Tick, Table<K, V>>>,
    /// No reader tells the ticks before this apart.
    logical: Antichain<Tick>,
    /// No reader will ask for the state before this.
    physical: Antichain<Tick>,
}

impl<K: Id, V: Value> TableTrace<K, V> {
    /// Adds the batches that every reader has seen to the sum.
    fn settle(&mut self) {
        let is_seen =
            |span: &mut Span<_, _>| PartialOrder::less_equal(span.upper(), &self.physical);
        for span in self.pending.extract_if(.., is_seen) {
            let lower = self.settled.lower().clone();
            let upper = span.upper().clone();
            self.settled.desc = Description::new(lower, upper, self.logical.clone());
            match (&mut self.settled.inner, span.inner) {
                (Some(sum), Some(batch)) if sum.size() > 0 => sum.add(&batch),
                (sum, Some(batch)) => *sum = Some(batch),
                (_, None) => {}
            }
        }
    }
}

impl<K: Id, V: Value> TraceReader for TableTrace<K, V> {
    type Time = Tick;
    type Batch = Table<K, V>;

    fn spans_through(&mut self, upper: AntichainRef<Tick>) -> Option<Vec<Span<Tick, Self::Batch>>> {
        let is_within =
            |span: &&Span<_, _>| PartialOrder::less_equal(&span.upper().borrow(), &upper);
        // The sum cannot be taken apart again.
        if !is_within(&&self.settled) {
            return None;
        }
        let spans = std::iter::once(&self.settled).chain(&self.pending);
        Some(spans.take_while(is_within).cloned().collect())
    }

    fn set_logical_compaction(&mut self, frontier: AntichainRef<Tick>) {
        self.logical = frontier.to_owned();
    }

    fn get_logical_compaction(&mut self) -> AntichainRef<'_, Tick> {
        self.logical.borrow()
    }

    fn set_physical_compaction(&mut self, frontier: AntichainRef<'_, Tick>) {
        self.physical = frontier.to_owned();
        // With no reader left, merging would only delay the end.
        if !frontier.is_empty() {
            self.settle();
        }
    }

    fn get_physical_compaction(&mut self) -> AntichainRef<'_, Tick> {
        self.physical.borrow()
    }

    fn map_spans<F: FnMut(&Span<Tick, Self::Batch>)>(&self, mut each: F) {
        each(&self.settled);
        for span in &self.pending {
            each(span);
        }
    }
}

impl<K: Id, V: Value> Trace for TableTrace<K, V> {
    fn new(
        _: OperatorInfo,
        _: Option<differential_dataflow::logging::Logger>,
        _: Option<Activator>,
    ) -> Self {
        let start = || Antichain::from_elem(0);
        let settled = Span::empty(start(), start());
        Self { settled, pending: Vec::new(), logical: start(), physical: start() }
    }

    // A table merges its layers as they are added, so there is no work to put off until later.
    fn exert(&mut self) {}

    fn set_exert_logic(&mut self, _: ExertionLogic) {}

    fn insert(&mut self, span: Span<Tick, Self::Batch>) {
        let last = self.pending.last().unwrap_or(&self.settled);
        assert_eq!(last.upper(), span.lower(), "a batch does not follow the one before");
        self.pending.push(span);
    }

    fn close(&mut self) {}
}

/// Lets `trace` forget the differences between ticks before `tick`.
pub fn advance(trace: &mut impl TraceReader<Time = Tick>, tick: Tick) {
    trace.set_logical_compaction(AntichainRef::new(&[tick]));
    trace.set_physical_compaction(AntichainRef::new(&[tick]));
}

/// The sum of the batches of `spans`.
pub fn sum<K: Id, V: Value>(spans: Vec<Span<Tick, Table<K, V>>>) -> Table<K, V> {
    Table::stacked(spans.iter().filter_map(|span| span.inner.as_ref()))
}

/// What `trace` held before `tick`. The caller must not have advanced it past that.
pub fn before<K: Id, V: Value>(
    trace: &mut TraceAgent<TableTrace<K, V>>,
    tick: Tick,
) -> Table<K, V> {
    let batches = trace.batches_through(AntichainRef::new(&[tick]));
    Table::stacked(&batches.expect("the trace was advanced too far"))
}

//! Arrangements of counts, whose batches are tables.
//!
//! With one tick under way at a time, an update needs no time of its own. A batch is then a
//! [`Table`], which takes half the memory of differential's layout, merges a shard at a time, and
//! is loaded from a checkpoint without being read.

use differential_dataflow::batcher::{Batcher, Extract};
use differential_dataflow::operators::arrange::arrangement::arrange_core;
use differential_dataflow::operators::arrange::{Arranged, TraceAgent};
use differential_dataflow::trace::{Description, ExertionLogic, Span, Trace, TraceReader};
use relflow_core::id::Id;
use relflow_core::table::{Table, Value};
use timely::PartialOrder;
use timely::dataflow::StreamVec;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::generic::OperatorInfo;
use timely::dataflow::operators::vec::Map;
use timely::progress::Antichain;
use timely::progress::frontier::AntichainRef;
use timely::scheduling::Activator;

use super::local::Tick;

/// A collection of (key, value) whose updates travel sorted and summed.
pub type Tables<'s, K, V> = StreamVec<'s, Tick, Table<K, V>>;

/// Such a collection, indexed by key.
pub type Index<'s, K, V> = Arranged<'s, TraceAgent<Ledger<K, V>>>;

/// Sends each row to the worker that owns its key, and indexes it there.
pub fn index<K: Id, V: Value>(tables: Tables<'_, K, V>) -> Index<'_, K, V> {
    let peers = tables.scope().peers();
    let parts = tables.flat_map(move |table| {
        let parts = (0..peers).map(move |owner| (owner as u64, table.part(owner, peers)));
        parts.filter(|(_, part)| part.size() > 0)
    });
    let owner = Exchange::new(|part: &(u64, Table<K, V>)| part.0);
    arrange_core(parts, owner, "Index", |_, _| Arrivals(Table::default()))
}

/// What has arrived in the tick that is under way.
struct Arrivals<K: Id, V: Value>(Table<K, V>);

impl<K: Id, V: Value> Batcher<Vec<(u64, Table<K, V>)>> for Arrivals<K, V> {
    fn insert(&mut self, parts: &mut Vec<(u64, Table<K, V>)>) {
        parts.drain(..).for_each(|(_, part)| self.0.stack(&part));
    }
}

impl<K: Id, V: Value> Extract for Arrivals<K, V> {
    type Time = Tick;
    type Output = Table<K, V>;

    /// A batch has one layer to a shard, so each of its keys comes once.
    fn extract<'a>(
        &'a mut self,
        _: AntichainRef<'_, Tick>,
    ) -> (Option<Self::Output>, AntichainRef<'a, Tick>) {
        self.0.compact();
        (Some(std::mem::take(&mut self.0)), AntichainRef::new(&[]))
    }
}

/// The history of an [`Index`]: the sum of the batches that every reader has seen, and the rest.
pub struct Ledger<K: Id, V: Value> {
    settled: Span<Tick, Table<K, V>>,
    pending: Vec<Span<Tick, Table<K, V>>>,
    logical: Antichain<Tick>,
    physical: Antichain<Tick>,
}

impl<K: Id, V: Value> Ledger<K, V> {
    fn settle(&mut self) {
        let is_seen =
            |span: &mut Span<_, _>| PartialOrder::less_equal(span.upper(), &self.physical);
        for span in self.pending.extract_if(.., is_seen) {
            let [lower, upper] = [self.settled.lower(), span.upper()].map(Antichain::clone);
            self.settled.desc = Description::new(lower, upper, self.logical.clone());
            span.inner
                .iter()
                .for_each(|batch| self.settled.inner.get_or_insert_default().add(batch));
        }
    }
}

impl<K: Id, V: Value> TraceReader for Ledger<K, V> {
    type Time = Tick;
    type Batch = Table<K, V>;

    fn spans_through(&mut self, upper: AntichainRef<Tick>) -> Option<Vec<Span<Tick, Self::Batch>>> {
        let is_within =
            |span: &&Span<_, _>| PartialOrder::less_equal(&span.upper().borrow(), &upper);
        let spans = std::iter::once(&self.settled).chain(&self.pending);
        is_within(&&self.settled).then(|| spans.take_while(is_within).cloned().collect())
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

    fn map_spans<F: FnMut(&Span<Tick, Self::Batch>)>(&self, each: F) {
        std::iter::once(&self.settled).chain(&self.pending).for_each(each);
    }
}

impl<K: Id, V: Value> Trace for Ledger<K, V> {
    fn new(
        _: OperatorInfo,
        _: Option<differential_dataflow::logging::Logger>,
        _: Option<Activator>,
    ) -> Self {
        let start = || Antichain::from_elem(0);
        let settled = Span::empty(start(), start());
        Self { settled, pending: Vec::new(), logical: start(), physical: start() }
    }

    fn exert(&mut self) {}

    fn set_exert_logic(&mut self, _: ExertionLogic) {}

    fn insert(&mut self, span: Span<Tick, Self::Batch>) {
        self.pending.push(span);
    }

    fn close(&mut self) {}
}

/// The sum of `batches`.
pub fn sum<K: Id, V: Value>(batches: Vec<Table<K, V>>) -> Table<K, V> {
    let mut sum = Table::default();
    batches.iter().for_each(|batch| sum.stack(batch));
    sum
}

/// What `trace` held before `tick`.
pub fn before<K: Id, V: Value>(trace: &mut TraceAgent<Ledger<K, V>>, tick: Tick) -> Table<K, V> {
    sum(trace.batches_through(AntichainRef::new(&[tick])).expect("held back for this"))
}

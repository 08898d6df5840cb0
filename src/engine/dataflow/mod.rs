//! The dataflow: from document editions to pair vectors.
//!
//! Time is a tick of the leader's. Only one tick is under way at once, and tick 0 loads the
//! checkpoint, whose consequences are known already and are not worked out again.

mod arrange;
mod operators;
mod report;
mod supported;

pub use report::Report;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use differential_dataflow::VecCollection;
use serde::{Deserialize, Serialize};
use timely::dataflow::{ProbeHandle, StreamVec};

use self::arrange::{Trace, arrange};
use self::operators as op;
use self::report::Outputs;
use self::supported::supported;
use crate::Watchlist;
use crate::document::Edition;
use crate::id::{FeatureId, PairId};
use crate::settings::Counting;
use crate::table::Table;
use crate::text::Matcher;
use crate::view::View;

/// The dataflow's timestamp.
pub type Tick = u32;

/// The tick that loads the checkpoint.
const LOADING: Tick = 0;

type Collection<'s, D> = VecCollection<'s, Tick, D, i32>;

/// An edition that comes or goes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reading {
    /// The edition.
    pub edition: Edition,
    /// +1 or -1.
    pub sign: i32,
    /// Whether to read it with the watchlist before the current one, to take back what that found.
    pub outdated: bool,
}

/// What the leader tells every worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Control {
    /// Load your part of this view and of these rare counts.
    Load(Arc<(View, Vec<Table<FeatureId, PairId>>)>),
    /// From the next tick on, watch this.
    Watch(Arc<Watchlist>),
    /// These patterns change clusters.
    Assign(Table<FeatureId, FeatureId>),
    /// Report your rare counts, for a checkpoint.
    Dump,
}

/// What the operators of one worker share.
struct Local {
    counting: Counting,
    /// The current watchlist, and the one before.
    matchers: RefCell<[Matcher; 2]>,
    outputs: RefCell<Outputs>,
    loading: Cell<bool>,
    /// How many records the operators have handled in this tick.
    work: Cell<u64>,
}

impl Local {
    fn count_work(&self, steps: usize) {
        self.work.set(self.work.get() + steps as u64);
    }
}

/// One worker's share of the dataflow.
pub struct Dataflow {
    /// Tells which ticks are complete.
    pub probe: ProbeHandle<Tick>,
    local: Rc<Local>,
    counts: Trace<FeatureId, PairId>,
}

impl Dataflow {
    /// Wires the operators.
    pub fn new<'s>(
        readings: StreamVec<'s, Tick, Reading>,
        controls: StreamVec<'s, Tick, Control>,
        counting: Counting,
    ) -> Self {
        let (matchers, outputs, loading, work) = Default::default();
        let local = &Rc::new(Local { counting, matchers, outputs, loading, work });
        local.loading.set(true);
        let controls = op::obey(controls, local);

        let mentions = op::mentions(readings, local);
        let snippets = op::distinct(mentions.concat(op::loaded_mentions(controls.clone())));
        let [snippets, _] = supported(arrange(snippets), op::pair_support(counting), local);
        let features = op::features(snippets.clone(), local);
        let counts = arrange(features.concat(op::loaded_counts(controls.clone())));
        let [kept, crossings] = supported(counts.clone(), op::feature_support(counting), local);
        let clusters = arrange(op::assignments(controls));
        let clustered = op::count_by_cluster(counts.clone(), clusters, local);

        let probe = report::gather(snippets, kept, crossings, clustered, local);
        Self { probe, local: local.clone(), counts: counts.trace }
    }

    /// What this worker has produced in `tick`, which must be complete.
    pub fn report(&mut self, tick: Tick) -> Report {
        self.local.loading.set(false);
        arrange::advance(&mut self.counts, tick + 1);
        self.local.outputs.take().report(&self.local, &mut self.counts)
    }
}

//! The dataflow: from document editions to pair vectors, and from clicks to like queries.
//!
//! Time is a tick of the leader's. Only one tick is under way at once. The first ticks load what
//! was saved, whose consequences are known already and are not worked out again.

mod arrange;
mod index;
mod join;
mod operators;
mod report;
mod supported;
mod walk;

pub use report::Report;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use differential_dataflow::VecCollection;
use differential_dataflow::operators::arrange::TraceAgent;
use serde::{Deserialize, Serialize};
use timely::dataflow::operators::Concat;
use timely::dataflow::{ProbeHandle, StreamVec};

use self::arrange::arrange;
use self::index::{Ledger, index};
use self::join::join;
use self::operators as op;
use self::report::Outputs;
use self::supported::supported;
use crate::Watchlist;
use crate::document::Edition;
use crate::id::{FeatureId, PairId, TextId};
use crate::settings::Counting;
use crate::table::{Table, Texts};
use crate::text::Matcher;
use crate::view::Sighting;

/// The dataflow's timestamp.
pub type Tick = u32;

/// What a tick is for. In each phase more of the operators' results are news.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Loading evidence with its counts.
    Restoring,
    /// Loading evidence without its counts.
    Recounting,
    /// Anything else.
    #[default]
    Running,
}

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

/// One worker's part of what was saved.
#[derive(Debug, Serialize, Deserialize)]
pub struct Saved {
    pub evidence: Table<PairId, Sighting>,
    /// At least the texts of that evidence.
    pub texts: Texts<TextId>,
    pub dimensions: Table<FeatureId, FeatureId>,
    /// The counts of all features, unless the evidence is to be counted again.
    pub counts: Option<Table<FeatureId, PairId>>,
}

/// What the leader tells a worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Control {
    /// Load this.
    Load(Arc<Saved>),
    /// From the next tick on, watch this.
    Watch(Arc<Watchlist>),
    /// These patterns change clusters.
    Assign(Table<FeatureId, FeatureId>),
    /// Add these (document, query, clicks), which may only be what the view has already.
    Clicks { rows: Arc<[(TextId, TextId, i64)]>, are_saved: bool },
    /// Report all your counts, for a checkpoint.
    Dump,
}

/// What the operators of one worker share.
struct Local {
    counting: Counting,
    /// The current watchlist, and the one before.
    matchers: RefCell<[Matcher; 2]>,
    outputs: RefCell<Outputs>,
    phase: Cell<Phase>,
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
    counts: TraceAgent<Ledger<FeatureId, PairId>>,
}

impl Dataflow {
    /// Wires the operators.
    pub fn new<'s>(
        readings: StreamVec<'s, Tick, Reading>,
        controls: StreamVec<'s, Tick, (usize, Control)>,
        counting: Counting,
    ) -> Self {
        let (matchers, outputs, phase, work) = Default::default();
        let local = &Rc::new(Local { counting, matchers, outputs, phase, work });
        let controls = op::obey(controls, local);

        let mentions = op::mentions(readings, local);
        let snippets = op::distinct(mentions.concat(op::loaded_mentions(controls.clone())));
        let [snippets, _] = supported(arrange(snippets), op::pair_support(counting), local);
        let features = op::features(snippets.clone(), local);
        let counts = index(features.concat(op::loaded_counts(controls.clone())));
        let [kept, crossings] = supported(counts.clone(), op::feature_support(counting), local);
        let clusters = index(op::assignments(controls.clone()));
        let clustered = join(counts.clone(), clusters, local);

        let edges = walk::edges(walk::clicks(controls));
        let positives = walk::walk(edges.clone());

        let probe = report::gather(snippets, kept, crossings, clustered, local);
        report::gather_clicks(edges, positives, local, &probe);
        Self { probe, local: local.clone(), counts: counts.trace }
    }

    /// What this worker has produced in `tick`, which must be complete.
    pub fn report(&mut self, tick: Tick) -> Report {
        let outputs = self.local.outputs.take();
        let counts = outputs.dump.then(|| index::before(&mut self.counts, tick + 1));
        let report = match self.local.phase.take() {
            Phase::Running => outputs.report(self.local.counting),
            Phase::Restoring | Phase::Recounting => Report::default(),
        };
        arrange::advance(&mut self.counts, tick + 1);
        Report { work: self.local.work.take(), counts: counts.unwrap_or_default(), ..report }
    }
}

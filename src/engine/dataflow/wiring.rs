//! Wires the operators together, one a line.

use std::rc::Rc;

use differential_dataflow::operators::arrange::TraceAgent;
use relflow_core::id::{FeatureId, PairId};
use relflow_core::settings::Counting;
use timely::dataflow::operators::Concat;
use timely::dataflow::{ProbeHandle, StreamVec};

use super::distinct::distinct;
use super::gather::Gather;
use super::index::{self, TableTrace, index};
use super::input::{Control, EditionChange};
use super::join::join;
use super::local::{Local, Phase, Tick};
use super::report::Report;
use super::supported::supported;
use super::{operators as op, scan, walk};
use crate::view::Counted;

/// One worker's share of the dataflow.
pub struct Dataflow {
    /// Tells which ticks are complete.
    pub probe: ProbeHandle<Tick>,
    local: Rc<Local>,
    /// The counts of all features, for checkpoints.
    counts: TraceAgent<TableTrace<FeatureId, PairId>>,
}

impl Dataflow {
    /// Builds it on the leader's two inputs.
    pub fn new<'s>(
        editions: StreamVec<'s, Tick, EditionChange>,
        controls: StreamVec<'s, Tick, (usize, Control)>,
        counting: Counting,
    ) -> Self {
        let local = &Rc::new(Local { counting, ..Local::default() });
        let controls = op::obey(controls, local);

        // Documents → sightings → snippets → features → counts → clusters → pair vectors.
        let sightings = scan::sightings(editions, local);
        let snippets = distinct(sightings.concat(scan::loaded_sightings(controls.clone())), local);
        let features = op::features(snippets.clone(), local);
        let counts = index(features.concat(op::loaded_counts(controls.clone())), local);
        let [kept, crossings] = supported(counts.clone(), op::feature_support(counting), local);
        let clusters = index(op::assignments(controls.clone()), local);
        let clustered = join(counts.clone(), clusters, local);

        // Clicks → the click graph → queries that lead to the same documents.
        let edges = walk::edges(walk::clicks(controls));
        let positives = walk::walk(edges.clone());

        let gather = Gather::new(local);
        gather.snippets(snippets);
        gather.kept_features(kept);
        gather.crossings(op::to_cause(crossings));
        gather.clustered(clustered);
        gather.clicks(edges, positives);
        Self { probe: gather.probe, local: local.clone(), counts: counts.trace }
    }

    /// What this worker has produced in `tick`, which must be complete.
    pub fn report(&mut self, tick: Tick) -> Report {
        let outputs = self.local.outputs.take();
        let counted = outputs.dump.then(|| Counted {
            wordings: self.local.sighted.borrow().wordings.clone(),
            counts: index::before(&mut self.counts, tick + 1),
        });
        let report = match self.local.phase.take() {
            Phase::Running => outputs.report(self.local.counting),
            // What loading produces, the view has already.
            Phase::Restoring | Phase::Recounting => Report::default(),
        };
        // A handle that is left behind keeps its trace from merging, at ten times the memory.
        index::advance(&mut self.counts, tick + 1);
        Report { work: self.local.work.take(), counted: counted.unwrap_or_default(), ..report }
    }
}

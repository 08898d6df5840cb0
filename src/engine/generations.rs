//! Puts a new generation in place: its clusters and metric, and the workers' claims and findings.

use relflow_core::id::PairId;
use relflow_core::table::Table;
use relflow_method::cluster::Upkeep;

use super::clusters::LeaderClusters;
use super::dataflow::Control;
use super::refit::{Depth, Reclustered, RefitOutcome, learn_metric, recluster};
use super::rollout::Rollout;
use super::swap::Unseen;
use super::tracker::Tracker;
use super::worker::Order;
use crate::error::Result;
use crate::platform::release_memory;
use crate::view::{Generation, Snapshot};

impl Tracker {
    /// Refits with nothing running beside it, in as little memory as it can.
    pub fn refit(&mut self, depth: Depth) -> Result<()> {
        match depth {
            Depth::Lessons => self.settle()?,
            Depth::Whole => {
                self.count()?;
                self.adopt_findings(self.snapshot.find_joins())?;
                self.recluster()?;
            }
        }
        let snapshot = self.snapshot.clone();
        let mut roll_out = || -> Result<_> {
            let mut rollout = Rollout::new(&snapshot, depth, false);
            while !self.roll_out(&mut rollout)? {}
            Ok(())
        };
        // The metric is learned here while the workers learn the relations.
        let mut metric = None;
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| metric = Some(learn_metric(&snapshot, depth)));
            roll_out()
        })?;
        self.begin_generation(metric.unwrap_or_default(), Table::default());
        Ok(())
    }

    fn recluster(&mut self) -> Result<()> {
        self.give_up_clusters()?;
        let view = &self.snapshot.view;
        let clustering = recluster(&self.snapshot);
        let upkeep = Upkeep { floor: clustering.floor(), ..Upkeep::default() };
        self.apply(clustering.into_moves_from(&view.dimensions, &view.clusters))?;
        self.snapshot.view.compact();
        self.clusters = LeaderClusters::packed(&self.snapshot, upkeep);
        // The allocator would keep what the clusters took for some seconds more.
        release_memory();
        Ok(())
    }

    /// The snapshot for a refit on another thread. What changes from now on is kept for the swap.
    pub fn begin_refit(&mut self) -> Snapshot {
        assert!(self.unseen_by_refit.is_none(), "two refits run at once");
        self.unseen_by_refit = Some(Unseen::default());
        self.snapshot.clone()
    }

    /// Takes one step towards the generation of `refit`, and gives that back unless it is in place.
    pub fn advance_to(&mut self, mut refit: RefitOutcome) -> Result<Option<RefitOutcome>> {
        if !self.roll_out(&mut refit.rollout)? {
            return Ok(Some(refit));
        }
        let unseen = self.unseen_by_refit.take().expect("a refit ended that had not begun");
        if let Some(clusters) = refit.clusters {
            self.swap_clusters(clusters, &unseen)?;
        }
        self.begin_generation(refit.metric, unseen.links);
        Ok(None)
    }

    /// Has the workers take the next step of `rollout`, and says whether it was the last. The
    /// snapshot then has its fact model, claims and findings.
    fn roll_out(&mut self, rollout: &mut Rollout) -> Result<bool> {
        self.count()?;
        let controls = rollout.next_controls(self.workers.peers, self.workers.restarts);
        self.workers.order(Order { controls, ..Order::default() });
        let Some(mut reports) = self.workers.collect() else {
            // New workers know nothing of the earlier steps, which the rollout will repeat.
            self.workers.under_way.iter_mut().for_each(|order| *order = Order::default());
            return self.recover().map(|()| false);
        };
        let Some((facts, drift)) = rollout.take_in(&mut reports) else { return Ok(false) };
        self.absorb(reports);
        self.snapshot.generation.facts = facts;
        self.snapshot.generation.drift = drift.into();
        Ok(true)
    }

    fn swap_clusters(&mut self, refitted: Reclustered, unseen: &Unseen) -> Result<()> {
        let Reclustered { mut clustering, moves: first_moves, vectors } = refitted;
        self.give_up_clusters()?;
        let view = &self.snapshot.view;
        clustering.update(&view.patterns, &unseen.patterns, self.snapshot.position.epoch);
        // Catching up is the refit's work, not this epoch's.
        clustering.take_work();
        let moves = clustering.moves_from(&view.dimensions, &view.clusters);
        let vectors = unseen.vectors_after(view, &moves, &first_moves, vectors);

        // The view changes last, since lost workers are loaded from it and given this tick again.
        let peers = self.workers.peers;
        self.workers.load(|worker| Control::Assign(moves.members.part(worker, peers)));
        self.absorb_down_to(0)?;
        let view = &mut self.snapshot.view;
        view.dimensions.add(&moves.members);
        view.clusters.add(&moves.tags);
        view.vectors = vectors;
        self.clusters = LeaderClusters::Live(clustering.into());
        Ok(())
    }

    /// Completes the generation with its `metric`. The `untested` links have changed since it began.
    fn begin_generation(&mut self, metric: Generation, untested: Table<PairId, u8>) {
        let Generation { facts, drift, .. } = self.snapshot.generation.clone();
        self.snapshot.generation = Generation { facts, drift, ..metric };
        self.snapshot.untested = untested;
    }

    /// Frees the old clusters before new ones take their place, which halves the peak.
    fn give_up_clusters(&mut self) -> Result<()> {
        self.count()?;
        self.unassigned = Some(Table::default());
        self.clusters = LeaderClusters::default();
        Ok(())
    }
}

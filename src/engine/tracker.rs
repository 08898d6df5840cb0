//! Keeps a snapshot in step with the workers, and patterns assigned to clusters.

use std::sync::Arc;

use super::dataflow::{Control, Reading};
use super::refit::Refit;
use super::workers::{Order, Workers};
use crate::cluster::{Clustering, Moves};
use crate::id::{FeatureId, PairId};
use crate::store::Reserve;
use crate::table::Table;
use crate::text::Matcher;
use crate::view::{Snapshot, View};

/// A tick is ordered once this much text is waiting. Larger ticks sort and merge less often.
const TICK_BYTES: usize = 12 << 20;

/// Changes to the counts of kept patterns.
pub type PatternChange = Table<FeatureId, PairId>;

/// The clusters, which are unpacked only once something needs assigning.
enum Clusters {
    Saved(Box<View>, Table<FeatureId, u8>),
    Live(Box<Clustering>),
}

/// The leader's working state. It is consistent only after [`settle`](Self::settle) or
/// [`swap`](Self::swap).
pub struct Tracker {
    /// The snapshot in the making.
    pub snapshot: Snapshot,
    /// What has changed since the snapshot that a running refit reads.
    pub unseen_by_refit: Option<PatternChange>,
    /// The links whose evidence has changed, once somebody wants to know.
    pub touched: Option<Vec<PairId>>,
    workers: Workers,
    waiting: Vec<Reading>,
    waiting_bytes: usize,
    clusters: Clusters,
    unassigned: PatternChange,
    work: u64,
}

impl Tracker {
    /// Has `workers` load the saved state.
    pub fn new(mut workers: Workers, snapshot: Snapshot, reserve: Reserve) -> Self {
        let watch = Control::Watch(snapshot.matcher.watchlist().clone().into());
        let load = Control::Load(Arc::new((snapshot.view.clone(), reserve.rare)));
        workers.order(Order { readings: Vec::new(), controls: vec![watch, load] });
        workers.collect();
        let clusters = Clusters::Saved(snapshot.view.clone().into(), reserve.moved);
        let (waiting, unassigned) = Default::default();
        Self {
            snapshot,
            unseen_by_refit: None,
            touched: None,
            workers,
            waiting,
            waiting_bytes: 0,
            clusters,
            unassigned,
            work: 0,
        }
    }

    /// Takes editions in. The workers count one tick while the one before is added to the view.
    pub fn read(&mut self, readings: Vec<Reading>) {
        for reading in readings {
            self.waiting_bytes += reading.edition.body.len() + 64;
            self.waiting.push(reading);
            if self.waiting_bytes >= TICK_BYTES {
                self.order_waiting();
                self.absorb_down_to(1);
            }
        }
    }

    /// Changes what later editions are searched for.
    pub fn watch(&mut self, matcher: Arc<Matcher>) {
        self.count();
        self.workers.order(Control::Watch(matcher.watchlist().clone().into()));
        self.snapshot.matcher = matcher;
    }

    /// Brings the counts up to date, but not the clusters.
    pub fn count(&mut self) {
        self.order_waiting();
        self.absorb_down_to(0);
    }

    /// Brings everything up to date: counts, assignments and pair vectors.
    pub fn settle(&mut self) {
        self.count();
        let change = std::mem::take(&mut self.unassigned);
        if change.size() > 0 {
            if let Clusters::Saved(view, moved) = &self.clusters {
                let theta = self.snapshot.settings.learning.theta;
                let restored = Clustering::restore(
                    &view.patterns,
                    &view.dimensions,
                    &view.clusters,
                    moved,
                    theta,
                );
                self.clusters = Clusters::Live(restored.into());
            }
            if let Clusters::Live(clustering) = &mut self.clusters {
                let moves = clustering.update(
                    &self.snapshot.view.patterns,
                    &change,
                    self.snapshot.position.epoch,
                );
                self.work += clustering.take_work();
                self.apply(moves);
            }
        }
        if self.work > 0 {
            self.snapshot.work = std::mem::take(&mut self.work);
        }
    }

    /// Frees the clusters and what waits for them, for a refit that nothing runs beside.
    pub fn give_up_clusters(&mut self) {
        self.count();
        self.unassigned = Table::default();
        self.clusters = Clusters::Saved(Box::default(), Table::default());
    }

    /// Puts a refit's clusters and model in place, with the changes since its snapshot replayed.
    pub fn swap(&mut self, Refit { mut clustering, generation }: Refit) {
        self.give_up_clusters();
        let (unseen, view) = (self.unseen_by_refit.take().unwrap_or_default(), &self.snapshot.view);
        clustering.update(&view.patterns, &unseen, self.snapshot.position.epoch);
        clustering.take_work();
        self.apply(clustering.moves_from(&view.dimensions, &view.clusters));
        self.clusters = Clusters::Live(clustering.into());
        self.snapshot.generation = generation;
        self.snapshot.work = std::mem::take(&mut self.work);
    }

    /// What a checkpoint of the settled snapshot needs besides it.
    pub fn reserve(&mut self) -> Reserve {
        self.workers.order(Control::Dump);
        let moved = match &self.clusters {
            Clusters::Saved(_, moved) => moved.clone(),
            Clusters::Live(clustering) => clustering.moved(),
        };
        Reserve {
            rare: self.workers.collect().into_iter().filter_map(|report| report.rare).collect(),
            moved,
        }
    }

    fn apply(&mut self, moves: Moves) {
        self.workers.order(Control::Assign(moves.members.clone()));
        self.snapshot.view.add(&View {
            dimensions: moves.members,
            clusters: moves.tags,
            ..View::default()
        });
        self.absorb_down_to(0);
    }

    fn order_waiting(&mut self) {
        if !self.waiting.is_empty() {
            self.waiting_bytes = 0;
            self.workers
                .order(Order { readings: std::mem::take(&mut self.waiting), controls: Vec::new() });
        }
    }

    fn absorb_down_to(&mut self, ticks: usize) {
        while self.workers.under_way > ticks {
            for report in self.workers.collect() {
                self.snapshot.view.add(&report.change);
                self.snapshot.turnover += report.turnover;
                self.work += report.work;
                if let Some(touched) = &mut self.touched {
                    report.change.evidence.for_each(|link, _, _| touched.push(link));
                }
                self.unassigned.stack(&report.change.patterns.counts);
                self.unseen_by_refit
                    .iter_mut()
                    .for_each(|unseen| unseen.add(&report.change.patterns.counts));
            }
        }
    }
}

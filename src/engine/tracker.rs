//! Keeps a snapshot in step with the workers, and patterns assigned to clusters.
//!
//! Invariant: the view is the sum of the workers' reports on whole ticks. Workers that are lost
//! can therefore be loaded from it, and given again the ticks that were under way.

use std::sync::Arc;

use crossbeam_channel::Receiver;
use relflow_clicks::Click;
use relflow_core::id::{FeatureId, PairId, TextId};
use relflow_core::table::{Table, Texts};
use relflow_method::cluster::{Moves, Upkeep};
use rustc_hash::{FxHashMap, FxHashSet};
use tracing::trace;

use super::clusters::Clusters;
use super::command::Follower;
use super::dataflow::{Control, EditionChange, Report};
use super::load::{self, Rules};
use super::refit::{Depth, Reclustered, Refit, recluster, relearn};
use super::swap::Unseen;
use super::ticks::Waiting;
use super::worker::Order;
use super::workers::Workers;
use crate::error::Result;
use crate::platform::release_memory;
use crate::records::NameRules;
use crate::store::{ResumeState, Usage};
use crate::view::{Claims, Counted, Encoding, Generation, Snapshot};

/// One tick moves about this many patterns between clusters.
#[cfg(not(test))]
const MOVES_A_TICK: usize = 200_000;
/// Few, for the same reason.
#[cfg(test)]
pub const MOVES_A_TICK: usize = 24;

/// Changes to the counts of kept patterns.
type PatternChange = Table<FeatureId, PairId>;

/// The leader's working state. It is consistent only after [`settle`](Self::settle). A method
/// fails only if a worker has panicked, or the leader gives up waiting for a lost process.
pub struct Tracker {
    /// The snapshot in the making.
    pub snapshot: Snapshot,
    workers: Workers,
    rules: Rules,
    waiting: Waiting,
    /// The workers are given the saved clicks only once there are new ones.
    are_clicks_loaded: bool,
    clusters: Clusters,
    /// What has changed since the clusters were last brought up to date. In a store without
    /// patterns there is none: every count is then a change, and needs no second copy.
    unassigned: Option<PatternChange>,
    /// Kept while a refit runs.
    unseen_by_refit: Option<Unseen>,
    /// For each who has asked, the links whose evidence has changed since.
    touched: FxHashMap<Follower, FxHashSet<PairId>>,
    /// The steps taken in this epoch.
    work: u64,
}

impl Tracker {
    /// Has `workers` load the saved state. If `is_lasting`, the first edit is made as cheap as
    /// later ones.
    pub fn new(
        workers: Workers,
        snapshot: Snapshot,
        resume_state: ResumeState,
        is_lasting: bool,
    ) -> Result<Self> {
        let budget = workers.budget().unwrap_or(snapshot.settings.budget());
        let mut tracker = Self {
            workers,
            rules: Rules::of(&snapshot.rules),
            waiting: Waiting::new(budget),
            are_clicks_loaded: false,
            clusters: Clusters::packed(&snapshot, resume_state.upkeep),
            unassigned: None,
            unseen_by_refit: None,
            touched: FxHashMap::default(),
            work: 0,
            snapshot,
        };
        tracker.restart_unassigned();

        let Self { workers, snapshot, rules, .. } = &mut tracker;
        if workers.are_local() {
            load::reading(workers, rules, &snapshot.generation.facts);
            match resume_state.counted {
                Some(counted) => load::restore(workers, &snapshot.view, &counted),
                None => load::recount(workers, &snapshot.view).unwrap_or_default(),
            }
        } else {
            tracker.recover()?;
        }
        // The clusters are unpacked while the workers load.
        if is_lasting {
            tracker.clusters.live();
        }
        // If the workers are lost meanwhile, the leader learns it from `life`.
        load::drain(&mut tracker.workers, 0);
        Ok(tracker)
    }

    /// Closes when the workers are lost, which calls for [`recover`](Self::recover).
    pub fn life(&self) -> Receiver<()> {
        self.workers.life()
    }

    /// Waits for all processes, and brings their new workers to where the old ones were.
    pub fn recover(&mut self) -> Result<()> {
        let unfinished = std::mem::take(&mut self.workers.under_way);
        loop {
            self.workers.restart()?;
            if self.load_anew().is_some() {
                break;
            }
        }
        // With work to redo, the wait counts as over only once some of it is done. A process
        // that dies on one tick again and again then uses the leader's patience up.
        if unfinished.is_empty() {
            self.workers.stuck_since = None;
        }
        for order in unfinished {
            self.workers.order(order);
        }
        Ok(())
    }

    /// Gives empty workers the state of the view. Fails if they are lost meanwhile.
    fn load_anew(&mut self) -> Option<()> {
        load::reading(&mut self.workers, &self.rules, &self.snapshot.generation.facts);
        if self.are_clicks_loaded {
            load::clicks(&mut self.workers, &self.snapshot.view);
        }
        load::recount(&mut self.workers, &self.snapshot.view)?;
        load::drain(&mut self.workers, 0)
    }

    /// Takes editions in.
    pub fn read(&mut self, changes: Vec<EditionChange>) -> Result<()> {
        for change in changes {
            if self.waiting.is_full_before(&change) {
                self.order_waiting();
                // The workers count this tick while the one before is added to the view.
                self.absorb_down_to(1)?;
            }
            self.waiting.push(change);
        }
        Ok(())
    }

    /// Takes clicks in.
    pub fn click(&mut self, clicks: &[Click]) -> Result<()> {
        if !self.are_clicks_loaded {
            self.absorb_down_to(0)?;
            load::clicks(&mut self.workers, &self.snapshot.view);
            self.absorb_down_to(0)?;
            self.are_clicks_loaded = true;
        }
        // The workers see hashes alone, so the texts go straight to the view.
        let texts = clicks.iter().flat_map(|click| [&click.query, &click.document]);
        let texts = Texts::of(texts.map(|text| (TextId::of(text), text, 1)).collect());
        self.snapshot.view.clicks.texts.add(&texts);
        let row =
            |click: &Click| (TextId::of(&click.document), TextId::of(&click.query), click.clicks);
        self.waiting.clicks.extend(clicks.iter().map(row));
        Ok(())
    }

    /// Changes how later editions are read.
    pub fn watch(&mut self, rules: Arc<NameRules>) -> Result<()> {
        self.order_waiting();
        self.workers.control(|_| Control::Watch(rules.clone()));
        // Recovery replays the ticks under way, which must find the old rules until then.
        self.absorb_down_to(0)?;
        self.rules.advance(rules.clone());
        self.snapshot.matcher = rules.matcher().into();
        self.snapshot.rules = rules;
        Ok(())
    }

    /// Takes the encoder's results in. They count as change towards the next refit.
    pub fn encode(&mut self, encodings: Vec<Encoding>) {
        let Snapshot { view, turnover, .. } = &mut self.snapshot;
        // New evidence has been counted as change already; only another model is more.
        let has_new_model = |new: &&Encoding| {
            view.encoded.get(new.pair).map(|[model, _]| model) != new.stamp.map(|[model, _]| model)
        };
        let snippets = |new: &Encoding| u64::from(view.snippets.total(new.pair).unsigned_abs());
        // At least one, so that the checkpoint is seen to be behind.
        *turnover += encodings.iter().filter(has_new_model).map(snippets).sum::<u64>().max(1);
        self.put_encodings(encodings);
    }

    fn put_encodings(&mut self, encodings: Vec<Encoding>) {
        let change = self.snapshot.view.encode(encodings);
        if let Some(unseen) = &mut self.unseen_by_refit {
            unseen.vectors.add(&change);
        }
    }

    /// Brings the counts up to date, but not the clusters.
    pub fn count(&mut self) -> Result<()> {
        self.order_waiting();
        self.absorb_down_to(0)
    }

    /// Brings everything up to date: counts, assignments and pair vectors.
    pub fn settle(&mut self) -> Result<()> {
        self.count()?;
        let patterns = &self.snapshot.view.patterns;
        let change = self.unassigned.take().unwrap_or_else(|| patterns.counts.clone());
        let is_deferred = match &mut self.clusters {
            Clusters::Packed(assignment) => assignment.defer(patterns, &change),
            Clusters::Live(_) => false,
        };
        if change.size() > 0 && !is_deferred {
            let clustering = self.clusters.live();
            let moves = clustering.update(patterns, &change, self.snapshot.position.epoch);
            self.work += clustering.take_work();
            self.apply(moves)?;
        }
        self.restart_unassigned();
        // An epoch without work, such as one that a reader asked for, keeps the last figure.
        if self.work > 0 {
            self.snapshot.work = std::mem::take(&mut self.work);
        }
        Ok(())
    }

    /// The links whose evidence has changed since `follower` last asked. The first call starts
    /// the record, and gives none.
    pub fn take_touched(&mut self, follower: Follower) -> Option<Vec<PairId>> {
        self.touched.insert(follower, FxHashSet::default()).map(Vec::from_iter)
    }

    /// Refits with nothing running beside it, in as little memory as it can.
    pub fn refit(&mut self, depth: Depth) -> Result<()> {
        match depth {
            Depth::Lessons => self.settle()?,
            Depth::Whole => self.recluster()?,
        }
        let (generation, claims) = relearn(&self.snapshot, depth);
        self.snapshot.untested = Table::default();
        self.begin_generation(generation, claims)
    }

    fn recluster(&mut self) -> Result<()> {
        self.give_up_clusters()?;
        let view = &self.snapshot.view;
        let clustering = recluster(&self.snapshot);
        let upkeep = Upkeep { floor: clustering.floor(), ..Upkeep::default() };
        self.apply(clustering.into_moves_from(&view.dimensions, &view.clusters))?;
        self.snapshot.view.compact();
        self.clusters = Clusters::packed(&self.snapshot, upkeep);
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

    /// Puts a refit's clusters and model in place, with the changes since its snapshot replayed.
    pub fn swap(&mut self, Refit { clusters, generation, mut claims }: Refit) -> Result<()> {
        self.count()?;
        let unseen = self.unseen_by_refit.take().expect("a refit ended that had not begun");
        if let Some(clusters) = clusters {
            self.swap_clusters(clusters, &unseen)?;
        }
        self.snapshot.view.read_claims_again(&generation.facts, &mut claims, &unseen.links);
        self.snapshot.untested = unseen.links.keys().map(|&link| (link, 0, 1)).collect();
        self.begin_generation(generation, claims)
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
        self.workers.control(|worker| Control::Reassign(moves.members.part(worker, peers)));
        self.absorb_down_to(0)?;
        let view = &mut self.snapshot.view;
        view.dimensions.add(&moves.members);
        view.clusters.add(&moves.tags);
        view.vectors = vectors;
        self.clusters = Clusters::Live(clustering.into());
        Ok(())
    }

    /// Puts new models in place, with all the `claims` that they read in the present evidence.
    fn begin_generation(&mut self, generation: Generation, claims: Claims) -> Result<()> {
        assert!(self.workers.under_way.is_empty(), "a tick would be read by two fact models");
        self.snapshot.view.claims = claims;
        self.snapshot.generation = generation;
        self.workers.control(|_| Control::ReadClaims(self.snapshot.generation.facts.clone()));
        self.absorb_down_to(0)
    }

    /// What a checkpoint of the settled snapshot needs besides it.
    pub fn resume_state(&mut self) -> ResumeState {
        assert!(self.workers.under_way.is_empty(), "a checkpoint of half an epoch");
        // Counts in other processes stay there, and are counted again after a restart.
        let counted = if self.workers.are_local() { self.dump() } else { None };
        self.snapshot.counted = Usage::footprint(&counted);
        ResumeState { counted, upkeep: self.clusters.upkeep() }
    }

    /// All workers' own tables, unless the workers are lost.
    fn dump(&mut self) -> Option<Counted> {
        self.workers.control(|_| Control::Dump(self.snapshot.view.texts.clone()));
        let mut all = Counted::default();
        for report in self.workers.collect()? {
            all.stack(&report.counted);
        }
        Some(all)
    }

    fn restart_unassigned(&mut self) {
        let has_patterns = self.snapshot.view.patterns.counts.size() > 0;
        self.unassigned = has_patterns.then(PatternChange::default);
    }

    /// Frees the old clusters before new ones take their place, which halves the peak.
    fn give_up_clusters(&mut self) -> Result<()> {
        self.count()?;
        self.unassigned = Some(PatternChange::default());
        self.clusters = Clusters::default();
        Ok(())
    }

    /// Has the workers move patterns between clusters, which changes the pair vectors.
    fn apply(&mut self, Moves { members, tags }: Moves) -> Result<()> {
        let peers = self.workers.peers;
        let ticks = members.size().div_ceil(MOVES_A_TICK);
        for tick in 0..ticks {
            // A worker holds one range of patterns, and gets one slice of it in each tick.
            let part = |worker| members.part(worker * ticks + tick, peers * ticks);
            self.workers.control(|worker| Control::Assign(part(worker)));
            self.absorb_down_to(1)?;
        }
        self.snapshot.view.clusters.add(&tags);
        self.absorb_down_to(0)
    }

    fn order_waiting(&mut self) {
        let editions = self.waiting.take_editions();
        let clicks = std::mem::take(&mut self.waiting.clicks);
        if !clicks.is_empty() {
            let mut shares = clicks.chunks(clicks.len().div_ceil(self.workers.peers));
            self.workers.control(|_| Control::Clicks {
                rows: shares.next().unwrap_or_default().into(),
                are_saved: false,
            });
        }
        if !editions.is_empty() {
            trace!(editions = editions.len(), "ordered a tick");
            self.workers.order(Order { editions, controls: Vec::new() });
        }
    }

    /// Adds reports to the view until at most so many `ticks` are under way.
    fn absorb_down_to(&mut self, ticks: usize) -> Result<()> {
        while self.workers.under_way.len() > ticks {
            let Some(reports) = self.workers.collect() else {
                self.recover()?;
                continue;
            };
            self.workers.stuck_since = None;
            let read = reports.iter().map(|report| report.read).sum();
            self.waiting.learn(read, reports.iter().map(|own| own.change.evidence.size()).sum());
            for report in reports {
                self.absorb(&report);
            }
        }
        Ok(())
    }

    fn absorb(&mut self, Report { change, turnover, work, .. }: &Report) {
        self.snapshot.view.add(change);
        self.put_encodings(self.snapshot.view.orphaned_encodings(change));
        self.snapshot.turnover += turnover;
        self.work += work;
        let links = change.evidence.keys();
        for touched in self.touched.values_mut() {
            touched.extend(&links);
        }
        self.snapshot.untested.add(&links.into_iter().map(|link| (link, 0, 1)).collect());
        if let Some(unassigned) = &mut self.unassigned {
            unassigned.add(&change.patterns.counts);
        }
        if let Some(unseen) = &mut self.unseen_by_refit {
            unseen.add(change, &self.snapshot.view);
        }
    }
}

//! Keeps a snapshot in step with the workers, and patterns assigned to clusters.
//!
//! Invariant: the view is the sum of the workers' reports on whole ticks. Workers that are lost
//! can therefore be loaded from it, and given again the ticks that were under way.

use std::sync::Arc;

use relflow_clicks::Click;
use relflow_core::id::{FeatureId, PairId, TextId};
use relflow_core::table::{Table, Texts};
use relflow_method::cluster::Moves;
use rustc_hash::{FxHashMap, FxHashSet};
use tracing::trace;

use super::clusters::LeaderClusters;
use super::command::Follower;
use super::dataflow::{Control, EditionChange, Report};
use super::load::{self, Rules};
use super::swap::Unseen;
use super::ticks::Waiting;
use super::worker::Order;
use super::workers::Workers;
use crate::error::Result;
use crate::records::NameRules;
use crate::store::{ResumeState, Usage};
use crate::view::{Counted, Encoding, LinkTables, Snapshot};

/// One tick moves about this many patterns between clusters.
#[cfg(not(test))]
const MOVES_A_TICK: usize = 200_000;
/// Few in tests, so that one epoch takes several ticks.
#[cfg(test)]
pub const MOVES_A_TICK: usize = 24;

/// Changes to the counts of kept patterns.
type PatternChange = Table<FeatureId, PairId>;

/// The leader's working state. It is consistent only after [`settle`](Self::settle). A method
/// fails only if a worker has panicked, or the leader gives up waiting for a lost process.
pub struct Tracker {
    /// The snapshot in the making.
    pub snapshot: Snapshot,
    pub(super) workers: Workers,
    /// For each worker, the view's tables of its links.
    links: Vec<LinkTables>,
    pub(super) rules: Rules,
    waiting: Waiting,
    /// Whether some replayed edition is not yet counted.
    is_replaying: bool,
    /// The workers are given the saved clicks only once there are new ones.
    pub(super) are_clicks_loaded: bool,
    pub(super) clusters: LeaderClusters,
    /// What has changed since the clusters were last brought up to date. In a store without
    /// patterns there is none: every count is then a change, and needs no second copy.
    pub(super) unassigned: Option<PatternChange>,
    /// Kept while a refit runs.
    pub(super) unseen_by_refit: Option<Unseen>,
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
        let links = snapshot.view.links();
        let mut tracker = Self {
            links: (0..workers.peers).map(|worker| links.part(worker, workers.peers)).collect(),
            workers,
            rules: Rules::of(&snapshot.rules),
            waiting: Waiting::new(budget),
            is_replaying: false,
            are_clicks_loaded: false,
            clusters: LeaderClusters::packed(&snapshot, resume_state.upkeep),
            unassigned: None,
            unseen_by_refit: None,
            touched: FxHashMap::default(),
            work: 0,
            snapshot,
        };
        tracker.restart_unassigned();

        let Self { workers, snapshot, links, rules, .. } = &mut tracker;
        if workers.are_local() {
            load::reading(workers, rules, snapshot);
            match resume_state.counted {
                Some(counted) => load::restore(workers, &snapshot.view, links, &counted),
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

    /// Takes an edition in.
    pub fn read(&mut self, mut change: EditionChange) -> Result<()> {
        // An edition that was set aside must be so again when it goes. The view lists those, but
        // only once the ticks of a replay are in it.
        self.is_replaying |= change.is_suspect;
        change.is_suspect =
            self.is_replaying || self.snapshot.view.set_aside.row_size(change.edition.document) > 0;
        if self.waiting.is_full_before(&change, self.snapshot.rules.reads_sentences) {
            self.order_waiting();
            // The workers count this tick while the one before is added to the view.
            self.absorb_down_to(1)?;
        }
        self.waiting.push(change);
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
        self.snapshot.matcher = rules.matcher();
        self.snapshot.rules = rules;
        self.snapshot.lesson_names = Arc::default();
        self.join_names(self.snapshot.view.names.joins.under(&self.snapshot.matcher))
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
        self.absorb_down_to(0)?;
        self.is_replaying = false;
        Ok(())
    }

    /// Brings everything up to date: counts, assignments and pair vectors.
    pub fn settle(&mut self) -> Result<()> {
        self.count()?;
        let patterns = &self.snapshot.view.patterns;
        let change = self.unassigned.take().unwrap_or_else(|| patterns.counts.clone());
        let is_deferred = match &mut self.clusters {
            LeaderClusters::Packed(assignment) => assignment.defer(patterns, &change),
            LeaderClusters::Live(_) => false,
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
        let view = &self.snapshot.view;
        self.workers.control(|_| Control::Dump {
            texts: view.texts.clone(),
            readings: view.readings.clone(),
        });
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

    /// Has the workers move patterns between clusters, which changes the pair vectors.
    pub(super) fn apply(&mut self, Moves { members, tags }: Moves) -> Result<()> {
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
            self.workers.control(|_| Control::Clicks(shares.next().unwrap_or_default().into()));
        }
        if !editions.is_empty() {
            trace!(editions = editions.len(), "ordered a tick");
            self.workers.order(Order { editions, ..Order::default() });
        }
    }

    /// Adds reports to the view until at most `ticks` are under way.
    pub(super) fn absorb_down_to(&mut self, ticks: usize) -> Result<()> {
        while self.workers.under_way.len() > ticks {
            let Some(reports) = self.workers.collect() else {
                self.recover()?;
                continue;
            };
            self.workers.stuck_since = None;
            let read = reports.iter().map(|report| report.read).sum();
            self.waiting
                .learn(read, reports.iter().map(|report| report.change.evidence.size()).sum());
            self.absorb(reports);
        }
        Ok(())
    }

    /// Adds all `reports` on one tick to the view.
    pub(super) fn absorb(&mut self, reports: Vec<Report>) {
        for Report { worker, mut change, links, turnover, work, .. } in reports {
            if change.editions_read > 0 || change.evidence.size() > 0 {
                self.snapshot.lesson_names = Arc::default();
            }
            self.note_changed_links(change.evidence.keys());
            match links {
                Some(shared) => self.links[worker] = shared,
                None => self.links[worker].add(&change.links()),
            }
            change.set_links(&[]);
            self.snapshot.view.add(&change);
            self.put_encodings(self.snapshot.view.orphaned_encodings(&change));
            self.snapshot.turnover += turnover;
            self.work += work as u64;
            if let Some(unassigned) = &mut self.unassigned {
                unassigned.add(&change.patterns.counts);
            }
            if let Some(unseen) = &mut self.unseen_by_refit {
                unseen.add(&change);
            }
        }
        self.snapshot.view.set_links(&self.links);
    }

    fn note_changed_links(&mut self, links: Vec<PairId>) {
        for touched in self.touched.values_mut() {
            touched.extend(&links);
        }
        let changes = links.into_iter().map(|link| (link, 0, 1)).collect();
        self.snapshot.untested.add(&changes);
        if let Some(unseen) = &mut self.unseen_by_refit {
            unseen.links.add(&changes);
        }
    }
}

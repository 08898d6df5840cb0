//! Keeps a snapshot in step with the workers, and patterns assigned to clusters.
//!
//! Invariant: the view is the sum of the workers' reports on whole ticks. Workers that are lost
//! can therefore be loaded from it, and given again the ticks that were under way.

use std::sync::Arc;

use crossbeam_channel::Receiver;

use super::dataflow::{Control, Reading, Report};
use super::load;
use super::refit::{Refit, recluster, relearn};
use super::workers::{Order, Workers};
use crate::clicks::Click;
use crate::cluster::{Assignment, Clustering, Moves};
use crate::id::{FeatureId, PairId, TextId};
use crate::store::Reserve;
use crate::table::{Table, Texts};
use crate::text::Matcher;
use crate::view::{Encoding, Snapshot};
use crate::{Result, Watchlist};

/// A tick is ordered once this much text is waiting. Larger ticks merge less and take more memory.
const TICK_BYTES: usize = 12 << 20;

/// One tick moves about this many patterns between clusters.
const MOVES_A_TICK: usize = 200_000;

/// Changes to the counts of kept patterns.
pub type PatternChange = Table<FeatureId, PairId>;

/// The clusters, which take much more memory while they can assign.
enum Clusters {
    Packed(Box<Assignment>),
    Live(Box<Clustering>),
}

impl Clusters {
    fn packed(snapshot: &Snapshot, moved: Table<FeatureId, u8>) -> Self {
        let (view, theta) = (&snapshot.view, snapshot.settings.learning.theta);
        let (members, tags) = (view.dimensions.clone(), view.clusters.clone());
        let counts = view.patterns.counts.clone();
        Self::Packed(Assignment { counts, members, tags, moved, theta }.into())
    }

    fn live(&mut self) -> &mut Clustering {
        match self {
            Self::Live(clustering) => clustering,
            Self::Packed(assignment) => {
                *self = Self::Live(Clustering::restore(assignment).into());
                self.live()
            }
        }
    }
}

/// The leader's working state. It is consistent only after [`settle`](Self::settle). A method
/// fails only if the leader gives up waiting for a lost process.
pub struct Tracker {
    /// The snapshot in the making.
    pub snapshot: Snapshot,
    /// What has changed since the snapshot that a running refit reads.
    pub unseen_by_refit: Option<PatternChange>,
    /// The links whose evidence has changed, once somebody wants to know.
    pub touched: Option<Vec<PairId>>,
    workers: Workers,
    /// What the workers watched before, and watch now.
    watchlists: [Arc<Watchlist>; 2],
    waiting: Vec<Reading>,
    waiting_bytes: usize,
    waiting_clicks: Vec<(TextId, TextId, i64)>,
    /// The workers are given the saved clicks only once there are new ones.
    have_clicks: bool,
    clusters: Clusters,
    /// What has changed since the clusters were last brought up to date. There is none while
    /// they are [worked out from the view](Self::settle) instead.
    unassigned: Option<PatternChange>,
    work: u64,
}

impl Tracker {
    /// Has `workers` load the saved state. If `is_lasting`, the first edit is made as cheap as
    /// later ones.
    pub fn new(
        workers: Workers,
        snapshot: Snapshot,
        reserve: Reserve,
        is_lasting: bool,
    ) -> Result<Self> {
        let watchlist = Arc::new(snapshot.matcher.watchlist().clone());
        let mut this = Self {
            clusters: Clusters::packed(&snapshot, reserve.moved),
            unassigned: (snapshot.view.patterns.counts.size() > 0).then(Table::default),
            snapshot,
            unseen_by_refit: None,
            touched: None,
            workers,
            watchlists: [watchlist.clone(), watchlist],
            waiting: Vec::new(),
            waiting_bytes: 0,
            waiting_clicks: Vec::new(),
            have_clicks: false,
            work: 0,
        };
        if this.workers.are_local() {
            load::watch(&mut this.workers, &this.watchlists);
            match reserve.counts {
                Some(counts) => load::restore(&mut this.workers, &this.snapshot.view, &counts),
                None => _ = load::recount(&mut this.workers, &this.snapshot.view),
            }
        } else {
            this.recover()?;
        }
        is_lasting.then(|| this.clusters.live());
        load::drain(&mut this.workers, 0);
        Ok(this)
    }

    /// Closes when the workers are lost, which calls for [`recover`](Self::recover).
    pub fn life(&self) -> Receiver<()> {
        self.workers.life()
    }

    /// Waits for the cluster to be whole, and brings its new workers to where the old ones were.
    pub fn recover(&mut self) -> Result<()> {
        let (workers, view) = (&mut self.workers, &self.snapshot.view);
        let unfinished = std::mem::take(&mut workers.under_way);
        loop {
            workers.restart()?;
            load::watch(workers, &self.watchlists);
            self.have_clicks.then(|| load::clicks(workers, view));
            if load::recount(workers, view).and_then(|()| load::drain(workers, 0)).is_some() {
                workers.stuck.take_if(|_| unfinished.is_empty());
                unfinished.into_iter().for_each(|order| workers.order(order));
                return Ok(());
            }
        }
    }

    /// Takes editions in. The workers count one tick while the one before is added to the view.
    pub fn read(&mut self, readings: Vec<Reading>) -> Result<()> {
        for reading in readings {
            self.waiting_bytes += reading.edition.body.len() + 64;
            self.waiting.push(reading);
            if self.waiting_bytes >= TICK_BYTES {
                self.order_waiting();
                self.absorb_down_to(1)?;
            }
        }
        Ok(())
    }

    /// Takes clicks in.
    pub fn click(&mut self, clicks: &[Click]) -> Result<()> {
        if !self.have_clicks {
            self.absorb_down_to(0)?;
            load::clicks(&mut self.workers, &self.snapshot.view);
            self.absorb_down_to(0)?;
            self.have_clicks = true;
        }
        let texts = clicks.iter().flat_map(|click| [&click.query, &click.document]);
        let texts = Texts::of(texts.map(|text| (TextId::of(text), text, 1)).collect());
        self.snapshot.view.clicks.texts.add(&texts);
        let row =
            |click: &Click| (TextId::of(&click.document), TextId::of(&click.query), click.clicks);
        self.waiting_clicks.extend(clicks.iter().map(row));
        Ok(())
    }

    /// Changes what later editions are searched for.
    pub fn watch(&mut self, matcher: Arc<Matcher>) -> Result<()> {
        let watchlist = Arc::new(matcher.watchlist().clone());
        self.order_waiting();
        self.workers.control(|_| Control::Watch(watchlist.clone()));
        self.absorb_down_to(0)?;
        self.watchlists = [self.watchlists[1].clone(), watchlist];
        self.snapshot.matcher = matcher;
        Ok(())
    }

    /// Takes the encoder's results in. They count as change towards the next refit.
    pub fn encode(&mut self, encodings: Vec<Encoding>) {
        let Snapshot { view, turnover, .. } = &mut self.snapshot;
        let has_new_model = |new: &&Encoding| {
            view.encoded.get(new.pair).map(|[model, _]| model) != new.stamp.map(|[model, _]| model)
        };
        let snippets = |new: &Encoding| view.snippets.total(new.pair).unsigned_abs();
        *turnover +=
            encodings.iter().filter(has_new_model).map(snippets).map(u64::from).sum::<u64>().max(1);
        view.encode(encodings);
    }

    /// Brings the counts up to date, but not the clusters.
    pub fn count(&mut self) -> Result<()> {
        self.order_waiting();
        self.absorb_down_to(0)
    }

    /// Brings everything up to date: counts, assignments and pair vectors.
    pub fn settle(&mut self) -> Result<()> {
        self.count()?;
        let (patterns, epoch) = (&self.snapshot.view.patterns, self.snapshot.position.epoch);
        // In a store that began empty every count is a change, and needs no second copy.
        let change = self.unassigned.take().unwrap_or_else(|| patterns.counts.clone());
        if change.size() > 0 {
            let clustering = self.clusters.live();
            let moves = clustering.update(patterns, &change, epoch);
            self.work += clustering.take_work();
            self.apply(moves)?;
        }
        self.unassigned = (self.snapshot.view.patterns.counts.size() > 0).then(Table::default);
        if self.work > 0 {
            self.snapshot.work = std::mem::take(&mut self.work);
        }
        Ok(())
    }

    /// Refits with nothing running beside it, in as little memory as it can.
    pub fn refit(&mut self) -> Result<()> {
        self.give_up_clusters()?;
        let view = &self.snapshot.view;
        let moves = recluster(&self.snapshot).into_moves_from(&view.dimensions, &view.clusters);
        self.apply(moves)?;
        self.snapshot.view.compact();
        self.clusters = Clusters::packed(&self.snapshot, Table::default());
        // The allocator would keep what the clusters took for some seconds more.
        mimalloc::collect(true);
        self.snapshot.generation = relearn(&self.snapshot);
        Ok(())
    }

    /// Puts a refit's clusters and model in place, with the changes since its snapshot replayed.
    pub fn swap(&mut self, Refit { mut clustering, generation }: Refit) -> Result<()> {
        self.give_up_clusters()?;
        let (unseen, view) = (self.unseen_by_refit.take().unwrap_or_default(), &self.snapshot.view);
        clustering.update(&view.patterns, &unseen, self.snapshot.position.epoch);
        clustering.take_work();
        self.apply(clustering.moves_from(&view.dimensions, &view.clusters))?;
        self.clusters = Clusters::Live(clustering.into());
        self.snapshot.generation = generation;
        Ok(())
    }

    /// What a checkpoint of the settled snapshot needs besides it. The counts of a cluster stay
    /// where they are.
    pub fn reserve(&mut self) -> Reserve {
        let moved = match &self.clusters {
            Clusters::Packed(assignment) => assignment.moved.clone(),
            Clusters::Live(clustering) => clustering.moved(),
        };
        let counts = self.workers.are_local().then(|| {
            self.workers.control(|_| Control::Dump);
            let (reports, mut all) = (self.workers.collect(), Table::default());
            reports.iter().flatten().for_each(|report| all.stack(&report.counts));
            all
        });
        Reserve { counts, moved }
    }

    fn give_up_clusters(&mut self) -> Result<()> {
        self.count()?;
        (self.unassigned, self.clusters) =
            (Some(Table::default()), Clusters::Packed(Box::default()));
        Ok(())
    }

    fn apply(&mut self, Moves { members, tags }: Moves) -> Result<()> {
        let (peers, ticks) = (self.workers.peers, members.size().div_ceil(MOVES_A_TICK));
        for tick in 0..ticks {
            let part = |worker| members.part(worker * ticks + tick, peers * ticks);
            self.workers.control(|worker| Control::Assign(part(worker)));
            self.absorb_down_to(1)?;
        }
        self.snapshot.view.clusters.add(&tags);
        self.absorb_down_to(0)
    }

    fn order_waiting(&mut self) {
        if !self.waiting_clicks.is_empty() {
            let rows = std::mem::take(&mut self.waiting_clicks);
            let mut shares = rows.chunks(rows.len().div_ceil(self.workers.peers));
            self.workers.control(|_| Control::Clicks {
                rows: shares.next().unwrap_or_default().into(),
                are_saved: false,
            });
        }
        if !self.waiting.is_empty() {
            self.waiting_bytes = 0;
            self.workers
                .order(Order { readings: std::mem::take(&mut self.waiting), controls: Vec::new() });
        }
    }

    fn absorb_down_to(&mut self, ticks: usize) -> Result<()> {
        while self.workers.under_way.len() > ticks {
            match self.workers.collect() {
                Some(reports) => reports.iter().for_each(|report| self.absorb(report)),
                None => self.recover()?,
            }
        }
        Ok(())
    }

    fn absorb(&mut self, Report { change, turnover, work, .. }: &Report) {
        self.snapshot.view.add(change);
        if self.snapshot.view.encoded.size() > 0 {
            let (view, mut gone) = (&mut self.snapshot.view, Vec::new());
            change.snippets.for_each(|pair, _, _| {
                gone.extend((view.snippets.total(pair) == 0).then_some(pair))
            });
            view.encode(gone.into_iter().map(|pair| Encoding { pair, ..Encoding::default() }));
        }
        self.snapshot.turnover += turnover;
        self.work += work;
        self.workers.stuck = None;
        if let Some(touched) = &mut self.touched {
            change.evidence.for_each(|link, _, _| touched.push(link));
        }
        for unseen in self.unassigned.iter_mut().chain(&mut self.unseen_by_refit) {
            unseen.add(&change.patterns.counts);
        }
    }
}

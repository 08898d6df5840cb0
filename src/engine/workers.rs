//! The leader's way to the workers, in this process and in others.
//!
//! Invariant: ticks are collected in the order in which they were ordered, and each has exactly
//! one report from every worker.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use relflow_core::settings::Counting;
use relflow_core::table::SpillStore;
use timely::communication::WorkerGuards;

use super::dataflow::{Control, Report};
use super::peers::{Alarm, PeerListener};
use super::published::Published;
use super::worker::{self, Order, WorkerChannels};
use crate::error::{Error, Result};
use crate::platform::Budget;

/// What it takes to start the workers of several processes, any number of times.
pub struct PeerGroup {
    pub listener: PeerListener,
    /// How many workers each process has.
    pub threads: usize,
    pub counting: Counting,
    /// The memory of each process.
    pub budget: Budget,
    /// Shows whom the leader is waiting for.
    pub published: Arc<Published>,
}

/// One start of the workers. Dropping this stops them.
struct WorkerThreads {
    orders: Sender<Order>,
    reports: Receiver<Report>,
    life: Receiver<()>,
    alarm: Arc<Alarm>,
    // Declared last: the threads can be joined only after `orders` has closed.
    _threads: WorkerGuards<()>,
}

impl WorkerThreads {
    fn start(
        alarm: Arc<Alarm>,
        spill_store: Arc<dyn SpillStore>,
        threads: impl FnOnce(WorkerChannels) -> Result<WorkerGuards<()>>,
    ) -> Result<Self> {
        // The leader keeps at most two ticks under way, which bounds orders and reports.
        let (orders, inbox) = unbounded();
        let (outbox, reports) = unbounded();
        let (_life, life) = bounded(0);
        let _threads = threads(WorkerChannels {
            orders: inbox,
            reports: outbox,
            alarm: alarm.clone(),
            spill_store,
            _life,
        })?;
        Ok(Self { orders, reports, life, alarm, _threads })
    }
}

/// The workers.
pub struct Workers {
    threads: Option<WorkerThreads>,
    group: Option<PeerGroup>,
    /// Where this process spills its large layers.
    pub spill_store: Arc<dyn SpillStore>,
    /// Since when they have not reported anything new, for want of a process.
    pub stuck_since: Option<Instant>,
    /// How many there are in all processes.
    pub peers: usize,
    /// How often they have been started anew.
    pub restarts: u64,
    /// The ticks that have been ordered and not yet collected. Where a process can be lost, each
    /// keeps its input, to be ordered again.
    pub under_way: VecDeque<Order>,
}

impl Workers {
    /// Starts `peers` threads in this process.
    pub fn start(
        peers: usize,
        counting: Counting,
        spill_store: Arc<dyn SpillStore>,
    ) -> Result<Self> {
        let threads = WorkerThreads::start(Arc::default(), spill_store.clone(), |channels| {
            worker::start(peers, counting, channels)
        })?;
        Ok(Self {
            threads: Some(threads),
            group: None,
            spill_store,
            stuck_since: None,
            peers,
            restarts: 0,
            under_way: VecDeque::new(),
        })
    }

    /// The workers of `group`, which count as lost until they are [started](Self::restart).
    pub fn of(group: PeerGroup, spill_store: Arc<dyn SpillStore>) -> Self {
        let peers = group.threads * group.listener.hosts.addresses.len();
        Self {
            threads: None,
            group: Some(group),
            spill_store,
            stuck_since: None,
            peers,
            restarts: 0,
            under_way: VecDeque::new(),
        }
    }

    /// Whether all are in this process.
    pub fn are_local(&self) -> bool {
        self.group.is_none()
    }

    /// The memory of each process, if there are several.
    pub fn budget(&self) -> Option<Budget> {
        self.group.as_ref().map(|group| group.budget)
    }

    /// Closes when the workers are lost.
    pub fn life(&self) -> Receiver<()> {
        match &self.threads {
            Some(threads) => threads.life.clone(),
            // Its sender is dropped at once, so it is closed.
            None => bounded(0).1,
        }
    }

    /// Names the process that was lost, waits until all are there, and starts empty workers.
    /// Fails if the old ones ended in a panic, which new ones would only repeat.
    pub fn restart(&mut self) -> Result<()> {
        let alarm = self.threads.take().map(|threads| threads.alarm.clone()).unwrap_or_default();
        alarm.check_crash()?;
        let PeerGroup { listener, threads, counting, budget, published } =
            self.group.as_ref().ok_or(Error::Stopped)?;
        let tell = listener.hosts.tell;
        if let Some(loss) = alarm.loss() {
            tell(&listener.describe(loss));
        }

        self.under_way.clear();
        self.restarts += 1;
        let since = *self.stuck_since.get_or_insert_with(Instant::now);
        let mesh = listener.gather_peers(*threads, *counting, *budget, since, |missing| {
            let note = format!("waiting for {missing}");
            if published.note_stall(Some(note.clone())) {
                tell(&note);
            }
        })?;
        tell(&format!("all {} processes have joined", mesh.links.len()));
        published.note_stall(None);
        self.threads =
            Some(WorkerThreads::start(mesh.alarm.clone(), self.spill_store.clone(), |channels| {
                worker::start_on(mesh, 0, channels)
            })?);
        Ok(())
    }

    /// Orders a tick.
    pub fn order(&mut self, order: Order) {
        self.under_way.push_back(if self.are_local() { Order::default() } else { order.clone() });
        // If the workers are lost, collecting the tick shows it.
        if let Some(threads) = &self.threads {
            threads.orders.send(order).ok();
        }
    }

    /// Orders a tick in which each worker gets the control that is made for its number.
    pub fn control(&mut self, control: impl FnMut(usize) -> Control) {
        self.order(Order { controls: (0..self.peers).map(control).collect(), ..Order::default() });
    }

    /// The same for a tick that loads what the view has already.
    pub fn load(&mut self, control: impl FnMut(usize) -> Control) {
        self.order(Order {
            controls: (0..self.peers).map(control).collect(),
            is_loading: true,
            ..Order::default()
        });
    }

    /// Waits for the reports on the oldest tick that is under way. There are none if the workers
    /// are lost first.
    pub fn collect(&mut self) -> Option<Vec<Report>> {
        assert!(!self.under_way.is_empty(), "a tick was awaited that was never ordered");
        let inbox = &self.threads.as_ref()?.reports;
        let reports = (0..self.peers).map(|_| inbox.recv().ok()).collect::<Option<_>>()?;
        self.under_way.pop_front();
        Some(reports)
    }
}

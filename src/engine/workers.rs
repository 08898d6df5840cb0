//! The leader's way to the workers, in this process and in others.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use timely::communication::WorkerGuards;

use super::board::Board;
use super::crew::{self, Hatch};
use super::dataflow::{Control, Reading, Report};
use super::peers::{Alarm, Post};
use crate::settings::Counting;
use crate::{Error, Result};

/// The input of one tick.
#[derive(Clone, Default)]
pub struct Order {
    /// Editions that come or go.
    pub readings: Vec<Reading>,
    /// Everything else, each for the worker with that number.
    pub controls: Vec<(usize, Control)>,
}

/// What it takes to start the workers of a cluster, any number of times.
pub struct Cluster {
    pub post: Post,
    pub threads: usize,
    pub counting: Counting,
    /// Shows whom the leader is waiting for.
    pub board: Arc<Board>,
}

/// One start of the workers. Dropping this stops them.
struct Shift {
    orders: Sender<Order>,
    reports: Receiver<Report>,
    life: Receiver<()>,
    alarm: Arc<Alarm>,
    // Declared last: the threads can be joined only after `orders` has closed.
    _threads: WorkerGuards<()>,
}

impl Shift {
    fn start(
        alarm: Arc<Alarm>,
        threads: impl FnOnce(Hatch) -> Result<WorkerGuards<()>>,
    ) -> Result<Self> {
        // The leader keeps at most two ticks under way, which bounds orders and reports.
        let (orders, inbox) = unbounded();
        let (outbox, reports) = unbounded();
        let (_life, life) = bounded(0);
        let _threads = threads(Hatch { orders: inbox, reports: outbox, _life })?;
        Ok(Self { orders, reports, life, alarm, _threads })
    }
}

/// The workers.
pub struct Workers {
    shift: Option<Shift>,
    cluster: Option<Cluster>,
    /// Since when they have not reported anything new, for want of a process.
    pub stuck: Option<Instant>,
    /// How many there are in all processes.
    pub peers: usize,
    /// The ticks that have been ordered and not yet collected; in a cluster, with their input.
    pub under_way: VecDeque<Order>,
}

impl Workers {
    /// Starts `peers` threads in this process.
    pub fn start(peers: usize, counting: Counting) -> Result<Self> {
        let shift = Shift::start(Arc::default(), |hatch| crew::start(peers, counting, hatch))?;
        Ok(Self {
            shift: Some(shift),
            cluster: None,
            stuck: None,
            peers,
            under_way: VecDeque::new(),
        })
    }

    /// The workers of `cluster`, which count as lost until they are [started](Self::restart).
    pub fn of(cluster: Cluster) -> Self {
        let peers = cluster.threads * cluster.post.hosts.addresses.len();
        Self { shift: None, cluster: Some(cluster), stuck: None, peers, under_way: VecDeque::new() }
    }

    /// Whether all are in this process.
    pub fn are_local(&self) -> bool {
        self.cluster.is_none()
    }

    /// Closes when the workers are lost.
    pub fn life(&self) -> Receiver<()> {
        self.shift.as_ref().map_or_else(|| bounded(0).1, |shift| shift.life.clone())
    }

    /// Names the process that was lost, waits until all are there, and starts empty workers.
    pub fn restart(&mut self) -> Result<()> {
        let Cluster { post, threads, counting, board } =
            self.cluster.as_ref().ok_or(Error::Stopped)?;
        let tell = post.hosts.tell;
        if let Some(loss) = self.shift.take().as_ref().and_then(|shift| shift.alarm.loss()) {
            tell(&post.describe(loss));
        }
        self.under_way.clear();
        let since = *self.stuck.get_or_insert_with(Instant::now);
        let mesh = post.muster(*threads, *counting, since, |missing| {
            let note = format!("waiting for {missing}");
            board.note_stall(Some(note.clone())).then(|| tell(&note));
        })?;
        tell(&format!("all {} processes have joined", mesh.links.len()));
        board.note_stall(None);
        self.shift =
            Some(Shift::start(mesh.alarm.clone(), |hatch| crew::start_on(mesh, 0, hatch))?);
        Ok(())
    }

    /// Orders a tick.
    pub fn order(&mut self, order: Order) {
        self.under_way.push_back(if self.are_local() { Order::default() } else { order.clone() });
        self.shift.iter().zip([order]).for_each(|(shift, order)| drop(shift.orders.send(order)));
    }

    /// Orders a tick in which each worker gets the control that is made for its number.
    pub fn control(&mut self, mut control: impl FnMut(usize) -> Control) {
        let controls = (0..self.peers).map(|worker| (worker, control(worker))).collect();
        self.order(Order { readings: Vec::new(), controls });
    }

    /// Waits for the reports on the oldest tick that is under way. There are none if the workers
    /// are lost first.
    pub fn collect(&mut self) -> Option<Vec<Report>> {
        let reports = &self.shift.as_ref()?.reports;
        let reports = (0..self.peers).map(|_| reports.recv().ok()).collect::<Option<_>>()?;
        self.under_way.pop_front();
        Some(reports)
    }
}

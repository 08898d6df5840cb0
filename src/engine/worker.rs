//! The timely worker threads of one process.
//!
//! Worker 0 takes the leader's orders and feeds them in; each worker's report on a tick travels
//! back through worker 0. Invariant: the next tick starts only when all reports are through.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, never, unbounded};
use relflow_core::settings::Counting;
use relflow_core::table::{SpillStore, spill_to};
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::{AllocatorBuilder, Hooks, WorkerGuards};
use timely::dataflow::InputHandleVec;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::Operator;
use timely::worker::Worker;

use super::dataflow::{Control, EditionChange, Report, Tick, is_loading, wire};
use super::peers::{Alarm, Hosts, Mesh, PeerListener};
use crate::error::{Error, Invalid, Result};
use crate::platform::guarded;
use crate::store::{Custody, FileSpillStore};

/// How often an idle worker looks at the alarm. Timely itself would wait for ever for a worker
/// that has panicked or a process that is gone.
const GLANCE: Duration = Duration::from_millis(200);

/// The input of one tick.
#[derive(Clone, Default)]
pub struct Order {
    /// Editions that come or go.
    pub editions: Vec<EditionChange>,
    /// Everything else: one for each worker in turn, or none.
    pub controls: Vec<Control>,
    /// Whether the view has what follows from it already.
    pub is_loading: bool,
}

/// The leader's channels, as the workers hold them. They close when the workers end.
pub struct WorkerChannels {
    pub orders: Receiver<Order>,
    pub reports: Sender<Report>,
    /// Says why the workers must end early.
    pub alarm: Arc<Alarm>,
    /// Where the workers spill their large layers.
    pub spill_store: Arc<dyn SpillStore>,
    pub _life: Sender<()>,
}

/// Starts workers that have only each other.
pub fn start(
    threads: usize,
    counting: Counting,
    channels: WorkerChannels,
) -> Result<WorkerGuards<()>> {
    let config =
        if threads == 1 { timely::Config::thread() } else { timely::Config::process(threads) };
    timely::execute(config, move |worker| run(worker, counting, &channels)).map_err(|cause| {
        Invalid::CannotStart { action: format!("start {threads} workers"), cause }.into()
    })
}

/// Starts this process's share of the workers of several. They end early if a peer is lost.
pub fn start_on(mesh: Mesh, process: usize, channels: WorkerChannels) -> Result<WorkerGuards<()>> {
    let Mesh { links, plan, .. } = mesh;
    let failed = |cause| Error::Cluster(format!("cannot start {} workers: {cause}", plan.threads));
    let hooks = Hooks::default();
    let threads = ProcessBuilder::new_typed_vector(plan.threads, hooks.refill.clone(), None);
    let (builders, transport) =
        initialize_networking_from_sockets(threads, links, process, plan.threads, hooks)
            .map_err(|cause| failed(cause.to_string()))?;
    timely::execute::execute_from(
        builders.into_iter().map(AllocatorBuilder::Tcp).collect(),
        Box::new(transport),
        timely::WorkerConfig::default(),
        move |worker| run(worker, plan.counting, &channels),
    )
    .map_err(failed)
}

/// Works for the leader of `hosts` until it finishes. If a process is lost, the leader included,
/// this one waits for all to come together again.
pub fn serve(hosts: Hosts) -> Result<()> {
    let listener = PeerListener::open(hosts)?;
    let tell = listener.hosts.tell;
    loop {
        tell(&format!("waiting for the leader, {}", listener.name(0)));
        let mesh = listener.join()?;
        tell(&format!("joined, with {} worker threads", mesh.plan.threads));

        // Only worker 0 speaks with the leader, and it is in the leader's process.
        let alarm = Arc::clone(&mesh.alarm);
        let channels = WorkerChannels {
            orders: never(),
            reports: bounded(0).0,
            alarm: alarm.clone(),
            spill_store: FileSpillStore::shared(Custody::of(None), mesh.plan.budget),
            _life: bounded(0).0,
        };
        // Dropping the guards waits for the workers to end.
        drop(start_on(mesh, listener.hosts.process, channels)?);

        alarm.check_crash()?;
        match alarm.loss() {
            Some(loss) => tell(&listener.describe(loss)),
            None => return Ok(()),
        }
    }
}

/// The whole life of one worker thread.
fn run(worker: &mut Worker, counting: Counting, channels: &WorkerChannels) {
    spill_to(channels.spill_store.clone());
    if let Err(crash) = guarded(|| work(worker, counting, channels)) {
        channels.alarm.raise_crash(crash);
    }
    // Timely steps whatever is still installed until it ends, which it never would.
    for id in worker.installed_dataflows() {
        worker.drop_dataflow(id);
    }
}

/// Worker 0's way of feeding orders in.
struct Inputs {
    editions: InputHandleVec<Tick, EditionChange>,
    controls: InputHandleVec<Tick, (usize, Control)>,
}

impl Inputs {
    /// Makes `order` one whole tick for `peers` workers.
    fn feed(&mut self, mut order: Order, peers: usize) {
        if is_loading(*self.controls.time()) != order.is_loading {
            self.advance();
        }
        order.controls.resize_with(peers, Control::default);
        self.controls.send_batch(&mut order.controls.into_iter().enumerate().collect());
        self.editions.send_batch(&mut order.editions);
        self.advance();
    }

    fn advance(&mut self) {
        let next = self.controls.time() + 1;
        self.controls.advance_to(next);
        self.editions.advance_to(next);
    }
}

fn work(worker: &mut Worker, counting: Counting, channels: &WorkerChannels) {
    let mut inputs = Inputs { editions: InputHandleVec::new(), controls: InputHandleVec::new() };
    let (delivery, delivered) = unbounded();
    worker.dataflow(|scope| {
        let reports =
            wire(inputs.editions.to_stream(scope), inputs.controls.to_stream(scope), counting);
        reports.sink(Exchange::new(|_| 0), "Deliver", move |(input, _)| {
            input.for_each(|_, arrived: &mut Vec<Report>| {
                arrived.drain(..).for_each(|report| drop(delivery.send(report)))
            });
        });
    });

    // The other workers close their inputs at once, so that time moves with worker 0 alone.
    let mut inputs = (worker.index() == 0).then_some(inputs);
    let mut awaited_reports = 0;
    while worker.has_dataflows() && !channels.alarm.is_raised() {
        if awaited_reports == 0
            && let Some(open) = &mut inputs
        {
            match channels.orders.recv_timeout(GLANCE) {
                Ok(order) => {
                    awaited_reports = worker.peers();
                    open.feed(order, worker.peers());
                }
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => inputs = None,
            }
        }
        worker.step_or_park(Some(GLANCE));
        for report in delivered.try_iter() {
            awaited_reports -= 1;
            // The leader may be gone already, which the closed orders will show.
            channels.reports.send(report).ok();
        }
    }
}

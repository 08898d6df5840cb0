//! The timely worker threads of one process.
//!
//! Worker 0 takes the leader's orders and feeds them in; each worker's report on a tick travels
//! back through worker 0. The next tick starts when all reports are through.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, never};
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::{AllocatorBuilder, Hooks, WorkerGuards};
use timely::dataflow::InputHandleVec;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::Operator;
use timely::worker::Worker;

use super::dataflow::{Dataflow, Report, Tick};
use super::peers::{Alarm, Hosts, Mesh, Post};
use super::vital::Vital;
use super::workers::Order;
use crate::settings::Counting;
use crate::{Error, Result};

/// How often an idle worker of a cluster looks at the alarm.
const GLANCE: Duration = Duration::from_millis(200);

/// The leader's channels, as the workers hold them. They close when the workers end.
pub struct Hatch {
    pub orders: Receiver<Order>,
    pub reports: Sender<Report>,
    pub _life: Sender<()>,
}

/// Starts workers that have only each other.
pub fn start(threads: usize, counting: Counting, hatch: Hatch) -> Result<WorkerGuards<()>> {
    let config =
        if threads == 1 { timely::Config::thread() } else { timely::Config::process(threads) };
    timely::execute(config, move |worker| work(worker, counting, &hatch, None))
        .map_err(|cause| Error::Invalid(format!("cannot start {threads} workers: {cause}")))
}

/// Starts this process's share of a cluster's workers. They end early if a peer is lost.
pub fn start_on(mesh: Mesh, process: usize, hatch: Hatch) -> Result<WorkerGuards<()>> {
    let (Mesh { links, alarm, plan }, hooks) = (mesh, Hooks::default());
    let failed = |cause| Error::Cluster(format!("cannot start {} workers: {cause}", plan.threads));
    let own = ProcessBuilder::new_typed_vector(plan.threads, hooks.refill.clone(), None);
    let (builders, transport) =
        initialize_networking_from_sockets(own, links, process, plan.threads, hooks)
            .map_err(|cause| failed(cause.to_string()))?;
    timely::execute::execute_from(
        builders.into_iter().map(AllocatorBuilder::Tcp).collect(),
        Box::new(transport),
        timely::WorkerConfig::default(),
        move |worker| work(worker, plan.counting, &hatch, Some(&alarm)),
    )
    .map_err(failed)
}

/// Works for the leader of `hosts` until it finishes. If a process is lost, the leader included,
/// this one waits for the cluster to form again.
pub fn serve(hosts: Hosts) -> Result<()> {
    let post = Post::open(hosts)?;
    let tell = post.hosts.tell;
    loop {
        tell(&format!("waiting for the leader, {}", post.name(0)));
        let mesh = post.join()?;
        tell(&format!("joined, with {} worker threads", mesh.plan.threads));
        let alarm = Arc::clone(&mesh.alarm);
        let hatch = Hatch { orders: never(), reports: bounded(0).0, _life: bounded(0).0 };
        drop(start_on(mesh, post.hosts.process, hatch)?);
        match alarm.loss() {
            Some(loss) => tell(&post.describe(loss)),
            None => return Ok(()),
        }
    }
}

fn work(worker: &mut Worker, counting: Counting, hatch: &Hatch, alarm: Option<&Alarm>) {
    let _vital = Vital;

    let mut readings = InputHandleVec::new();
    let mut controls = InputHandleVec::new();
    let mut reports = InputHandleVec::new();
    let mut dataflow = worker.dataflow(|scope| {
        Dataflow::new(readings.to_stream(scope), controls.to_stream(scope), counting)
    });
    let awaited = Rc::new(Cell::new(0));
    worker.dataflow::<Tick, _, _>(|scope| {
        let (awaited, leader) = (awaited.clone(), hatch.reports.clone());
        reports.to_stream(scope).sink(Exchange::new(|_| 0), "Deliver", move |(input, _)| {
            input.for_each(|_, reports: &mut Vec<Report>| {
                awaited.set(awaited.get() - reports.len());
                // The leader may be gone already, which the closed orders will show.
                reports.drain(..).for_each(|report| drop(leader.send(report)));
            });
        });
    });

    let (is_whole, glance) = (|| alarm.and_then(Alarm::loss).is_none(), alarm.map(|_| GLANCE));
    let mut inputs = (worker.index() == 0).then_some((readings, controls));
    while !dataflow.probe.done() && is_whole() {
        if let Some((readings, controls)) = inputs.as_mut().filter(|_| awaited.get() == 0) {
            match hatch.orders.recv_timeout(glance.unwrap_or(Duration::MAX)) {
                Ok(mut order) => {
                    awaited.set(worker.peers());
                    controls.send_batch(&mut order.controls);
                    readings.send_batch(&mut order.readings);
                    controls.advance_to(controls.time() + 1);
                    readings.advance_to(readings.time() + 1);
                }
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => inputs = None,
            }
        }
        worker.step_or_park(glance);
        let tick = *reports.time();
        if !dataflow.probe.less_equal(&tick) && !dataflow.probe.done() {
            reports.send(dataflow.report(tick));
            reports.advance_to(tick + 1);
        }
    }
    drop((inputs, reports, dataflow));
    while worker.has_dataflows() && is_whole() {
        worker.step_or_park(glance);
    }
    worker.installed_dataflows().into_iter().for_each(|id| worker.drop_dataflow(id));
}

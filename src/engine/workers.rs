//! The timely workers, and the leader's way to them.
//!
//! Worker 0 takes the leader's orders and feeds them in; each worker's report on a tick travels
//! back through worker 0. The next tick starts when all reports are through.

use std::cell::Cell;
use std::rc::Rc;

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use timely::communication::WorkerGuards;
use timely::dataflow::InputHandleVec;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::Operator;
use timely::worker::Worker;

use super::dataflow::{Control, Dataflow, Reading, Report, Tick};
use super::vital::Vital;
use crate::settings::Counting;
use crate::{Error, Result};

/// The input of one tick.
#[derive(Default)]
pub struct Order {
    /// Editions that come or go.
    pub readings: Vec<Reading>,
    /// Everything else.
    pub controls: Vec<Control>,
}

impl From<Control> for Order {
    fn from(control: Control) -> Self {
        Self { readings: Vec::new(), controls: vec![control] }
    }
}

/// The running workers. Dropping this stops them.
pub struct Workers {
    orders: Sender<Order>,
    reports: Receiver<Report>,
    peers: usize,
    /// How many ticks have been ordered and not yet collected.
    pub under_way: usize,
    // Declared last: the threads can be joined only after `orders` has closed.
    _threads: WorkerGuards<()>,
}

impl Workers {
    /// Starts `peers` threads. The first order must be the one that loads the checkpoint.
    pub fn start(peers: usize, counting: Counting) -> Result<Self> {
        // The leader keeps at most two ticks under way, which bounds the reports.
        let ((orders, inbox), (outbox, reports)) = (bounded(1), unbounded());
        let config =
            if peers == 1 { timely::Config::thread() } else { timely::Config::process(peers) };
        let threads =
            timely::execute(config, move |worker| work(worker, counting, &inbox, outbox.clone()));
        let threads = threads
            .map_err(|cause| Error::Invalid(format!("cannot start {peers} workers: {cause}")))?;
        Ok(Self { orders, reports, peers, under_way: 0, _threads: threads })
    }

    /// Orders a tick.
    pub fn order(&mut self, order: impl Into<Order>) {
        self.under_way += 1;
        self.orders.send(order.into()).expect("a worker's end takes the process with it");
    }

    /// Waits for the reports on the oldest tick that is under way.
    pub fn collect(&mut self) -> Vec<Report> {
        self.under_way -= 1;
        self.reports.iter().take(self.peers).collect()
    }
}

fn work(worker: &mut Worker, counting: Counting, orders: &Receiver<Order>, leader: Sender<Report>) {
    let _vital = Vital;
    let (mut readings, mut controls, mut reports) =
        (InputHandleVec::new(), InputHandleVec::new(), InputHandleVec::new());
    let mut dataflow = worker.dataflow(|scope| {
        Dataflow::new(readings.to_stream(scope), controls.to_stream(scope), counting)
    });
    let awaited = Rc::new(Cell::new(0));
    worker.dataflow::<Tick, _, _>(|scope| {
        let awaited = awaited.clone();
        reports.to_stream(scope).sink(Exchange::new(|_| 0), "Deliver", move |(input, _)| {
            input.for_each(|_, reports: &mut Vec<Report>| {
                awaited.set(awaited.get() - reports.len());
                // The leader may be gone already, which the closed orders will show.
                reports.drain(..).for_each(|report| drop(leader.send(report)));
            });
        });
    });

    let mut inputs = (worker.index() == 0).then_some((readings, controls));
    while !dataflow.probe.done() {
        if let Some((readings, controls)) = inputs.as_mut().filter(|_| awaited.get() == 0) {
            match orders.recv() {
                Ok(mut order) => {
                    awaited.set(worker.peers());
                    controls.send_batch(&mut order.controls);
                    readings.send_batch(&mut order.readings);
                    controls.advance_to(controls.time() + 1);
                    readings.advance_to(readings.time() + 1);
                }
                Err(_) => inputs = None,
            }
        }
        worker.step_or_park(None);
        let tick = *reports.time();
        if !dataflow.probe.less_equal(&tick) && !dataflow.probe.done() {
            reports.send(dataflow.report(tick));
            reports.advance_to(tick + 1);
        }
    }
}

//! Brings a group of processes together, at the start and after one is lost.
//!
//! Every worker process calls the leader, which is process 0. Once all have, the leader tells them
//! what to run, and each calls those with lower numbers. The sockets then go to timely.
//!
//! Invariant: a [`Mesh`] has a link to every other process, and each has passed the handshake.

mod handshake;
mod link;
mod tls;

use std::io::Write;
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::unbounded;
pub use link::{Alarm, Link, Loss};
use relflow_core::id::fingerprint;
use relflow_core::settings::Counting;
use relflow_core::time::Time;
use serde::{Deserialize, Serialize};

use self::handshake::{Credentials, HandshakeFailure};
use self::link::SILENCE;
use crate::error::{Error, Result};
use crate::platform::{Budget, Stop, spawn};

/// Changes whenever anything that travels between workers changes shape or meaning.
const PROTOCOL: u32 = 3;

/// The leader's number.
const LEADER: usize = 0;

/// The session in a call to the leader, which has yet to name one.
const NO_SESSION: u64 = 0;

/// The pause between looks at a listener, and between calls.
const PAUSE: Duration = Duration::from_millis(50);

/// The most callers whose handshakes are under way at once.
const MOST_CALLERS: usize = 64;

/// A group of processes, and this process's place in it.
#[derive(Clone)]
pub struct Hosts {
    /// Where each process listens, the leader first.
    pub addresses: Vec<String>,
    /// This process's place among them.
    pub process: usize,
    /// What they all know.
    pub secret: String,
    /// How long the leader waits for a missing process; for ever if unset.
    pub patience: Option<Duration>,
    /// Ends the wait.
    pub stop: Stop,
    /// Tells the user who comes and goes.
    pub tell: fn(&str),
}

/// What the leader has every process run.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Plan {
    /// How many workers each process has.
    pub threads: usize,
    pub counting: Counting,
    /// The memory of each process.
    pub budget: Budget,
    /// Tells this start of the workers from earlier ones.
    session: u64,
}

/// A link to every other process.
pub struct Mesh {
    /// By process. Only this process's own place is empty.
    pub links: Vec<Option<Link>>,
    pub alarm: Arc<Alarm>,
    pub plan: Plan,
}

/// This process's listener, which it holds for as long as it lives.
pub struct PeerListener {
    pub hosts: Hosts,
    listener: TcpListener,
}

impl PeerListener {
    /// Listens on this process's address.
    pub fn open(hosts: Hosts) -> Result<Self> {
        let process = hosts.process;
        let address = &hosts.addresses[process];
        let listener = TcpListener::bind(address).and_then(|listener| {
            // Whoever waits for calls must also notice a stop, and the end of its patience.
            listener.set_nonblocking(true)?;
            Ok(listener)
        });
        let refused = |cause| {
            Error::Cluster(format!("process {process} cannot listen on {address}: {cause}"))
        };
        Ok(Self { listener: listener.map_err(refused)?, hosts })
    }

    /// A process as the user knows it.
    pub fn name(&self, process: usize) -> String {
        let address = self.hosts.addresses.get(process).map_or("unknown", String::as_str);
        format!("process {process} ({address})")
    }

    /// A loss in words.
    pub fn describe(&self, Loss { process, cause }: &Loss) -> String {
        format!("lost {}: {cause}", self.name(*process))
    }

    fn credentials(&self, session: u64) -> Credentials {
        let Hosts { addresses, process, secret, .. } = self.hosts.clone();
        // Processes that differ in any of these would count differently, or misread each other.
        let release = env!("CARGO_PKG_VERSION");
        let extractor = relflow_text::EXTRACTOR_VERSION;
        let reader = relflow_reading::READER_VERSION;
        let order = if cfg!(target_endian = "little") { "" } else { ", big-endian" };
        let version = format!("{release} (protocol {PROTOCOL}.{extractor}.{reader}{order})");
        Credentials { secret, version, hosts: fingerprint(&addresses), process, session }
    }

    /// As the leader: waits for every other process, and starts them. `waiting` is told whom the
    /// wait is for. Patience runs from `since`, so that a process which keeps failing uses it up.
    pub fn gather_peers(
        &self,
        threads: usize,
        counting: Counting,
        budget: Budget,
        since: Instant,
        waiting: impl Fn(&str),
    ) -> Result<Mesh> {
        let patience = self.hosts.patience.map(|patience| patience.saturating_sub(since.elapsed()));
        let alarm = Arc::default();
        let mut links = self.no_links();
        self.admit(NO_SESSION, &mut links, &alarm, patience, waiting)?;
        let plan = Plan { threads, counting, budget, session: Time::now().0.unsigned_abs() };
        let message = postcard::to_stdvec(&plan).unwrap_or_default();
        for link in links.iter_mut().flatten() {
            // A link that has failed shows as a loss once the workers read from it.
            link.write_all(&message).ok();
        }
        Ok(self.mesh(links, alarm, plan))
    }

    /// As a worker process: waits for the leader, and connects to the others.
    pub fn join(&self) -> Result<Mesh> {
        loop {
            if let Some(mesh) = self.try_to_join()? {
                return Ok(mesh);
            }
            self.hosts.stop.sleep(4 * PAUSE)?;
        }
    }

    /// One attempt, which gives nothing if some process cannot be reached now.
    fn try_to_join(&self) -> Result<Option<Mesh>> {
        let alarm = Arc::default();
        let mut links = self.no_links();
        let Some(mut leader) = self.call(LEADER, NO_SESSION, &alarm)? else { return Ok(None) };
        let Some(plan) = await_plan(&mut leader) else { return Ok(None) };
        links[LEADER] = Some(leader);

        let this_process = self.hosts.process;
        for (process, link) in links[..this_process].iter_mut().enumerate().skip(1) {
            *link = self.call(process, plan.session, &alarm)?;
        }
        // If a call has failed, so has this attempt, and waiting for callers would only delay the next.
        let all_answered = links[..this_process].iter().all(Option::is_some);
        let patience = if all_answered { 2 * SILENCE } else { Duration::ZERO };
        // A caller that does not come is found below, like a process that did not answer.
        self.admit(plan.session, &mut links, &alarm, Some(patience), |_| ()).ok();

        let missing =
            (1..links.len()).find(|&process| process != this_process && links[process].is_none());
        if let Some(process) = missing {
            let loss = Loss { process, cause: "it cannot be reached".into() };
            (self.hosts.tell)(&self.describe(&loss));
            alarm.raise(loss);
            return Ok(None);
        }
        Ok(Some(self.mesh(links, alarm, plan)))
    }

    fn mesh(&self, links: Vec<Option<Link>>, alarm: Arc<Alarm>, plan: Plan) -> Mesh {
        for (process, link) in links.iter().enumerate() {
            assert_eq!(link.is_none(), process == self.hosts.process, "a link is missing");
        }
        Mesh { links, alarm, plan }
    }

    fn no_links(&self) -> Vec<Option<Link>> {
        self.hosts.addresses.iter().map(|_| None).collect()
    }

    /// A link to `process`, unless it does not answer now.
    fn call(&self, process: usize, session: u64, alarm: &Arc<Alarm>) -> Result<Option<Link>> {
        let mut addresses = self.hosts.addresses[process].to_socket_addrs().into_iter().flatten();
        let socket = addresses.find_map(|at| TcpStream::connect_timeout(&at, SILENCE).ok());
        let Some(socket) = socket else { return Ok(None) };
        match self.credentials(session).handshake(socket, true) {
            Ok((answerer, channel)) if answerer == process => {
                Ok(Link::new(channel, process, alarm).ok())
            }
            Ok(_) | Err(HandshakeFailure::Temporary) => Ok(None),
            Err(HandshakeFailure::Permanent(why)) => {
                Err(Error::Cluster(format!("cannot join {}: {why}", self.name(process))))
            }
        }
    }

    /// Takes calls until every process with a higher number has a link.
    fn admit(
        &self,
        session: u64,
        links: &mut [Option<Link>],
        alarm: &Arc<Alarm>,
        patience: Option<Duration>,
        waiting: impl Fn(&str),
    ) -> Result<()> {
        let start = Instant::now();
        let (finished, handshakes) = unbounded();
        let wanted = self.hosts.process + 1..links.len();
        let credentials = Arc::new(self.credentials(session));
        loop {
            // Each handshake has a thread, so that a caller who says nothing holds nobody up.
            // Each thread holds the credentials, which is how the threads are counted.
            while Arc::strong_count(&credentials) <= MOST_CALLERS
                && let Ok((socket, from)) = self.listener.accept()
            {
                let finished = finished.clone();
                let credentials = credentials.clone();
                spawn("handshake", move || {
                    finished.send((credentials.handshake(socket, false), from)).ok();
                });
            }
            match handshakes.recv_timeout(PAUSE) {
                Ok((Ok((process, channel)), _)) if wanted.contains(&process) => {
                    links[process] = Link::new(channel, process, alarm).ok();
                }
                Ok((Err(HandshakeFailure::Permanent(why)), from)) => {
                    (self.hosts.tell)(&format!("refused a connection from {}: {why}", from.ip()));
                }
                _ => {}
            }
            // A process may die while it waits for the others, and must then call again.
            for link in &mut links[wanted.clone()] {
                link.take_if(|link| !link.is_open());
            }

            let is_stopped = self.hosts.stop.sleep(Duration::ZERO).is_err();
            let is_late = patience.is_some_and(|most| start.elapsed() > most);
            let missing = wanted.clone().filter(|&process| links[process].is_none());
            let missing = missing.map(|process| self.name(process)).collect::<Vec<_>>().join(", ");
            if is_stopped || is_late {
                // With none missing, the time went on processes that joined and were lost again.
                let whom =
                    if missing.is_empty() { "the processes to stay connected" } else { &missing };
                return Err(Error::Cluster(format!(
                    "gave up waiting for {whom}; everything stored so far is kept"
                )));
            }
            if missing.is_empty() {
                return Ok(());
            }
            waiting(&missing);
        }
    }
}

/// The leader's plan, unless the leader is lost first.
fn await_plan(leader: &mut Link) -> Option<Plan> {
    loop {
        let frame = leader.frame().ok()?;
        // Until all processes have called, only heartbeats come.
        if !frame.is_empty() {
            return postcard::from_bytes(&frame).ok();
        }
    }
}

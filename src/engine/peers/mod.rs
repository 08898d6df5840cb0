//! Brings the processes of a cluster together, at the start and after one is lost.
//!
//! Every worker process calls the leader, which is process 0. Once all have, the leader tells them
//! what to run, and each calls those with lower numbers. The vetted sockets then go to timely.

mod handshake;
mod link;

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

use self::handshake::{Credentials, Refusal};
use self::link::SILENCE;
use crate::error::{Error, Result};
use crate::platform::{Stop, spawn};

/// Changes whenever anything that travels between workers changes shape or meaning.
const PROTOCOL: u32 = 2;

/// The pause between looks at a listener, and between calls.
const PAUSE: Duration = Duration::from_millis(50);

/// The most callers whose handshakes are under way at once.
const MOST_CALLERS: usize = 64;

/// A cluster, and this process's place in it.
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
    pub threads: usize,
    pub counting: Counting,
    session: u64,
}

/// A link to every other process.
pub struct Mesh {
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
        let (process, address) = (hosts.process, &hosts.addresses[hosts.process]);
        let listener = TcpListener::bind(address).and_then(|listener| {
            listener.set_nonblocking(true)?;
            Ok(listener)
        });
        let refused =
            |cause| Error::Peers(format!("process {process} cannot listen on {address}: {cause}"));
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
        let (release, extractor) = (env!("CARGO_PKG_VERSION"), relflow_text::EXTRACTOR_VERSION);
        let order = if cfg!(target_endian = "little") { "" } else { ", big-endian" };
        let version = format!("{release} (protocol {PROTOCOL}.{extractor}{order})");
        Credentials { secret, version, hosts: fingerprint(&addresses), process, session }
    }

    /// As the leader: waits for every other process, and starts them. `waiting` is told whom the
    /// wait is for. Patience runs from `since`, so that a process which keeps failing uses it up.
    pub fn gather_peers(
        &self,
        threads: usize,
        counting: Counting,
        since: Instant,
        waiting: impl Fn(&str),
    ) -> Result<Mesh> {
        let patience = self.hosts.patience.map(|patience| patience.saturating_sub(since.elapsed()));
        let (alarm, mut links) = (Arc::default(), self.no_links());
        self.admit(0, &mut links, &alarm, patience, waiting)?;
        let plan = Plan { threads, counting, session: Time::now().0.unsigned_abs() };
        let message = postcard::to_stdvec(&plan).unwrap_or_default();
        links.iter_mut().flatten().for_each(|link| drop(link.write_all(&message)));
        Ok(Mesh { links, alarm, plan })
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

    fn try_to_join(&self) -> Result<Option<Mesh>> {
        let (alarm, mut links) = (Arc::default(), self.no_links());
        let Some(mut leader) = self.call(0, 0, &alarm)? else { return Ok(None) };
        let mut frames = std::iter::from_fn(|| leader.frame().ok());
        let plan = frames.find(|frame| !frame.is_empty());
        let Some(plan) = plan.and_then(|plan| postcard::from_bytes::<Plan>(&plan).ok()) else {
            return Ok(None);
        };
        links[0] = Some(leader);
        for (process, link) in links[..self.hosts.process].iter_mut().enumerate().skip(1) {
            *link = self.call(process, plan.session, &alarm)?;
        }
        let is_called = links[..self.hosts.process].iter().all(Option::is_some);
        let patience = Some(if is_called { 2 * SILENCE } else { Duration::ZERO });
        self.admit(plan.session, &mut links, &alarm, patience, |_| ()).ok();
        let mut others = (1..links.len()).filter(|&process| process != self.hosts.process);
        if let Some(process) = others.find(|&process| links[process].is_none()) {
            let loss = Loss { process, cause: "it cannot be reached".into() };
            (self.hosts.tell)(&self.describe(&loss));
            alarm.raise(loss);
            return Ok(None);
        }
        Ok(Some(Mesh { links, alarm, plan }))
    }

    fn no_links(&self) -> Vec<Option<Link>> {
        self.hosts.addresses.iter().map(|_| None).collect()
    }

    /// A link to `process`, unless it does not answer now.
    fn call(&self, process: usize, session: u64, alarm: &Arc<Alarm>) -> Result<Option<Link>> {
        let mut addresses = self.hosts.addresses[process].to_socket_addrs().into_iter().flatten();
        let socket = addresses.find_map(|at| TcpStream::connect_timeout(&at, SILENCE).ok());
        let Some(socket) = socket else { return Ok(None) };
        match self.credentials(session).shake(&socket, true) {
            Ok(answerer) if answerer == process => Ok(Link::new(socket, process, alarm).ok()),
            Ok(_) | Err(Refusal::Passing) => Ok(None),
            Err(Refusal::Lasting(why)) => {
                Err(Error::Peers(format!("cannot join {}: {why}", self.name(process))))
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
        let (start, (vetted, callers)) = (Instant::now(), unbounded());
        let wanted = self.hosts.process + 1..links.len();
        let credentials = Arc::new(self.credentials(session));
        loop {
            // Each handshake has a thread, so that a caller who says nothing holds nobody up.
            while Arc::strong_count(&credentials) <= MOST_CALLERS
                && let Ok((socket, from)) = self.listener.accept()
            {
                let (vetted, credentials) = (vetted.clone(), credentials.clone());
                spawn("handshake", move || {
                    vetted.send((credentials.shake(&socket, false), socket, from)).ok()
                });
            }
            match callers.recv_timeout(PAUSE) {
                Ok((Ok(process), socket, _)) if wanted.contains(&process) => {
                    links[process] = Link::new(socket, process, alarm).ok();
                }
                Ok((Err(Refusal::Lasting(why)), _, from)) => {
                    (self.hosts.tell)(&format!("refused a connection from {}: {why}", from.ip()));
                }
                _ => {}
            }
            links[wanted.clone()].iter_mut().for_each(|link| _ = link.take_if(|l| !l.is_open()));
            let is_over = self.hosts.stop.sleep(Duration::ZERO).is_err()
                || patience.is_some_and(|most| start.elapsed() > most);
            let missing = wanted.clone().filter(|&process| links[process].is_none());
            let missing = missing.map(|process| self.name(process)).collect::<Vec<_>>().join(", ");
            match (&*missing, is_over) {
                ("", false) => return Ok(()),
                (missing, false) => waiting(missing),
                (missing, true) => {
                    let whom = if missing.is_empty() { "the cluster to hold" } else { missing };
                    return Err(Error::Peers(format!(
                        "gave up waiting for {whom}; everything stored so far is kept"
                    )));
                }
            }
        }
    }
}

//! `--hosts` and `worker`.

use std::io::Write;
use std::time::Duration;

use crate::engine::{Hosts, serve_leader};
use crate::error::{Invalid, Result};
use crate::platform::{Stop, printable};

use super::flags::HostFlags;
use super::usage::misuse;

const SECRET: &str = "RELFLOW_CLUSTER_SECRET";

impl HostFlags {
    /// The processes that this one is to lead, if any.
    pub fn leading(&self, patience: Option<Duration>) -> Result<Option<Hosts>> {
        if self.hosts.is_empty() { Ok(None) } else { self.place(0, patience).map(Some) }
    }

    /// Works as `process` until the leader finishes.
    pub fn serve(&self, process: usize) -> Result<()> {
        if process == 0 {
            misuse("process 0 is the leader: give --hosts to `ingest` or `run` there");
        } else if process >= self.hosts.len() {
            misuse(&format!("--hosts has no process {process}; the first address is process 0"));
        }
        serve_leader(self.place(process, None)?)
    }

    fn place(&self, process: usize, patience: Option<Duration>) -> Result<Hosts> {
        let addresses = self.hosts.clone();
        if let Some(at) = (0..addresses.len()).find(|&at| addresses[..at].contains(&addresses[at]))
        {
            misuse(&format!("--hosts lists {} twice; each process needs its own", addresses[at]));
        }
        let secret = std::env::var(SECRET).ok().filter(|secret| !secret.trim().is_empty());
        let secret = secret.ok_or(Invalid::SecretNeeded)?;
        let tell = |news: &str| {
            writeln!(std::io::stderr(), "cluster: {}", printable(news)).ok();
        };
        Ok(Hosts { addresses, process, secret, patience, stop: Stop::default(), tell })
    }
}

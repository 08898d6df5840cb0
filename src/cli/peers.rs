//! `--hosts` and `worker`.

use std::io::Write;
use std::time::Duration;

use super::misuse;
use super::options::Peers;
use crate::engine::{Hosts, serve_leader};
use crate::notice::printable;
use crate::stop::Stop;
use crate::{Error, Result};

const SECRET: &str = "RELFLOW_CLUSTER_SECRET";

impl Peers {
    /// The cluster that this process is to lead, if any.
    pub(super) fn leading(&self, patience: Option<Duration>) -> Result<Option<Hosts>> {
        (!self.hosts.is_empty()).then(|| self.place(0, patience)).transpose()
    }

    /// Works as `process` until the leader finishes.
    pub(super) fn serve(&self, process: usize) -> Result<()> {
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
        let secret = secret.ok_or_else(|| {
            Error::Invalid(format!(
                "--hosts needs {SECRET}: one long random text for all processes"
            ))
        })?;
        let tell = |news: &str| {
            writeln!(std::io::stderr(), "cluster: {}", printable(news)).ok();
        };
        Ok(Hosts { addresses, process, secret, patience, stop: Stop::default(), tell })
    }
}

//! The HTTP API and the console, inside a program of the user's.

use std::marker::PhantomData;
use std::net::SocketAddr;

use relflow_core::error::Result;

use super::engine::Engine;
use crate::server::{self, Access, Serving};

/// A running HTTP server. Dropping it stops it, once the requests under way are done.
#[must_use = "the server stops when this is dropped"]
pub struct Server<'a> {
    serving: Serving,
    /// The store must not be closed while it answers.
    engine: PhantomData<&'a Engine>,
}

impl Server<'_> {
    /// Where it listens, which tells the port that the system chose for port 0.
    pub fn address(&self) -> SocketAddr {
        self.serving.address
    }
}

impl Engine {
    /// Serves the HTTP API and the console on a thread of its own. Any address but loopback needs
    /// the environment variable `RELFLOW_TOKEN`.
    pub fn serve(&self, address: SocketAddr) -> Result<Server<'_>> {
        let access = Access::new(Some(address))?;
        #[cfg(feature = "web")]
        self.service.start_added_feeds(Default::default(), access.is_shared());
        let serving = server::start(self.service.clone(), server::listen(address)?, access)?;
        Ok(Server { serving, engine: PhantomData })
    }
}

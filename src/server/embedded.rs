//! The HTTP API and the console, inside a program of the user's.

use std::marker::PhantomData;
use std::net::SocketAddr;
use std::thread::JoinHandle;

use super::access::Access;
use super::serving::{self, Serving};
use crate::engine::Engine;
use crate::error::Result;
use crate::platform::Stop;

/// A running HTTP server. Dropping it stops it, once the requests under way are done.
#[must_use = "the server stops when this is dropped"]
pub struct Server<'a> {
    serving: Serving,
    _feeds: Feeds,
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
        let listener = serving::listen(address)?;
        let feeds = Feeds::start(self, &access);
        let serving = serving::start(self.clone(), listener, access)?;
        Ok(Server { serving, _feeds: feeds, engine: PhantomData })
    }
}

/// Polls the feeds that are added in the console. Dropping this stops it, and lets go of the store.
#[derive(Default)]
struct Feeds {
    stop: Stop,
    task: Option<JoinHandle<()>>,
}

impl Feeds {
    #[cfg(feature = "web")]
    fn start(engine: &Engine, access: &Access) -> Self {
        let stop = Stop::default();
        let task = engine.start_added_feeds(Default::default(), access.is_shared(), stop.clone());
        Self { stop, task: Some(task) }
    }

    #[cfg(not(feature = "web"))]
    fn start(_: &Engine, _: &Access) -> Self {
        Self::default()
    }
}

impl Drop for Feeds {
    fn drop(&mut self) {
        self.stop.raise();
        if let Some(task) = self.task.take() {
            task.join().ok();
        }
    }
}

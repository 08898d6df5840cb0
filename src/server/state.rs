//! What all requests share: the engine, and the limits on how many may be under way.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::news::News;
use super::refusal::Refusal;
use crate::engine::Engine;
use crate::error::Result;

/// How many writes, and how many reads, may be under way before more are answered 429.
const WRITES: usize = 16;
const READS: usize = 64;

/// Bodies take their room in units: the bytes in one, and how many there are.
pub const ROOM_UNIT: usize = 1 << 20;
const ROOM: usize = 1024;

/// The server's state.
pub struct ServerState {
    pub engine: Engine,
    pub writes: Queue,
    pub reads: Queue,
    /// Streams of changes stay open, so they must not take the places of reads.
    pub streams: Queue,
    /// The memory for the bodies of requests.
    pub bodies: Queue,
    /// What all streams of changes share.
    pub news: News,
}

impl ServerState {
    pub fn new(engine: Engine) -> Self {
        Self {
            engine,
            writes: Queue::new(WRITES),
            reads: Queue::new(READS),
            streams: Queue::new(READS),
            bodies: Queue::new(ROOM),
            news: News::default(),
        }
    }
}

/// A bound on the requests of one kind that are under way.
pub struct Queue(Arc<Semaphore>);

/// A request's place in a [`Queue`], which is freed when this is dropped.
pub type Turn = OwnedSemaphorePermit;

impl Queue {
    fn new(places: usize) -> Self {
        Self(Arc::new(Semaphore::new(places)))
    }

    /// A place, unless all are taken.
    pub fn enter(&self) -> Result<Turn, Refusal> {
        self.0.clone().try_acquire_owned().map_err(|_| Refusal::busy())
    }
}

/// Does `work` off the server's one thread, which must stay free to answer others.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T, Refusal> {
    let outcome = tokio::task::spawn_blocking(work).await.map_err(|_| Refusal::internal())?;
    Ok(outcome?)
}

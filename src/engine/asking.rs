//! Asking the leader, and waiting for its reply.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, SendTimeoutError, Sender, bounded};

use super::command::LeaderCommand;
use super::handle::Engine;
use crate::error::Result;
use crate::platform::locked;

/// How often somebody who waits for the leader looks whether that still makes sense.
const GLANCE: Duration = Duration::from_millis(200);

impl Engine {
    /// The way to the leader, unless the writer has let go of it.
    pub(super) fn queue(&self) -> Option<Arc<Sender<LeaderCommand>>> {
        locked(&self.pipeline).commands.upgrade()
    }

    /// Sends the command that `command` makes, and waits for the leader's reply.
    pub(super) fn ask<R>(&self, command: impl Fn(Sender<R>) -> LeaderCommand) -> Result<R> {
        self.ask_while(command, || Ok(()))
    }

    /// The same, for as long as `patience` holds. A reply from damaged tables is asked for again.
    pub(super) fn ask_while<R>(
        &self,
        command: impl Fn(Sender<R>) -> LeaderCommand,
        patience: impl Fn() -> Result<()>,
    ) -> Result<R> {
        self.mend()?;
        let custody = self.custody();
        let reply = self.ask_once(&command, &patience);
        if !custody.is_damaged() {
            return reply;
        }
        self.mend()?;
        self.ask_once(command, patience)
    }

    fn ask_once<R>(
        &self,
        command: impl Fn(Sender<R>) -> LeaderCommand,
        patience: impl Fn() -> Result<()>,
    ) -> Result<R> {
        let (reply, answer) = bounded(1);
        let mut command = command(reply);
        let queue = self.queue().ok_or_else(|| self.published.why_gone())?;
        patience()?;
        while let Err(SendTimeoutError::Timeout(unsent)) = queue.send_timeout(command, GLANCE) {
            patience()?;
            command = unsent;
        }
        // Holding the queue would keep the leader from ending when the engine is shut.
        drop(queue);
        loop {
            match answer.recv_timeout(GLANCE) {
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Timeout) => patience()?,
                Err(RecvTimeoutError::Disconnected) => return Err(self.published.why_gone()),
            }
        }
    }
}

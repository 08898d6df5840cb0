//! Brings new workers to where lost ones were.

use crossbeam_channel::Receiver;

use super::load;
use super::tracker::Tracker;
use crate::error::Result;

impl Tracker {
    /// Closes when the workers are lost, which calls for [`recover`](Self::recover).
    pub fn life(&self) -> Receiver<()> {
        self.workers.life()
    }

    /// Waits for all processes, and brings their new workers to where the old ones were.
    pub fn recover(&mut self) -> Result<()> {
        let unfinished = std::mem::take(&mut self.workers.under_way);
        loop {
            self.workers.restart()?;
            if self.load_anew().is_some() {
                break;
            }
        }
        // With work to redo, the wait counts as over only once some of it is done. A process
        // that dies on one tick again and again then uses the leader's patience up.
        if unfinished.is_empty() {
            self.workers.stuck_since = None;
        }
        for order in unfinished {
            self.workers.order(order);
        }
        Ok(())
    }

    /// Gives empty workers the state of the view. Fails if they are lost meanwhile.
    fn load_anew(&mut self) -> Option<()> {
        load::reading(&mut self.workers, &self.rules, &self.snapshot);
        if self.are_clicks_loaded {
            load::clicks(&mut self.workers, &self.snapshot.view);
        }
        load::recount(&mut self.workers, &self.snapshot.view)?;
        load::drain(&mut self.workers, 0)
    }
}

//! Rebuilds a running engine's tables from the log when one of their files is damaged.
//!
//! Invariant: whoever asks meanwhile waits, so nobody is answered from damaged or half-built tables.

use std::sync::Arc;

use crossbeam_channel::bounded;
use tracing::warn;

use super::command::LeaderCommand;
use super::handle::Engine;
use super::pipeline::Pipeline;
use super::published::Published;
use super::refit::Depth;
use super::writer::Writer;
use crate::error::{Error, Result};
use crate::platform::locked;
use crate::store::Custody;

impl Engine {
    pub(super) fn custody(&self) -> Arc<Custody> {
        locked(&self.pipeline).custody.clone()
    }

    /// Returns once the tables are whole.
    pub(crate) fn mend(&self) -> Result<()> {
        if self.custody().check().is_ok() {
            return Ok(());
        }
        let mut writer = locked(&self.writer);
        // Another thread may have done it meanwhile.
        let Err(damage) = self.custody().check() else { return Ok(()) };
        // Other processes end with their leader, so a group has to be started again.
        if self.options.leads() {
            return Err(damage);
        }
        let leader = locked(&self.pipeline).leader.take().ok_or(Error::Stopped)?;
        warn!("{damage}");
        writer.disconnect();
        leader.join().ok();

        let rebuilt = self.rebuild_checkpoint(&mut writer);
        writer.disconnect();
        rebuilt?;
        let pipeline =
            Pipeline::start(&mut writer, &self.options, self.budget, None, &self.published)?;
        *locked(&self.pipeline) = pipeline;
        Ok(())
    }

    /// Brings the checkpoint up to date on threads whose snapshots nobody else sees.
    fn rebuild_checkpoint(&self, writer: &mut Writer) -> Result<()> {
        let latest = self.published.latest();
        let unseen = Arc::new(Published::new(latest.settings));
        let options = self.options.clone().one_shot();
        let pipeline = Pipeline::start(writer, &options, self.budget, None, &unseen)?;
        if latest.generation.number > 0 {
            writer.tell(LeaderCommand::Refit(Depth::Whole, bounded(1).0))?;
        }
        let (reply, saved) = bounded(1);
        writer.tell(LeaderCommand::Save(reply))?;
        writer.disconnect();
        pipeline.leader.map(std::thread::JoinHandle::join);
        saved.try_recv().map_err(|_| unseen.why_gone())?
    }

    /// Fails once one of the engine's threads has panicked, unless damage made it.
    pub(crate) fn check_alive(&self) -> Result<()> {
        if self.published.check_alive().is_err() {
            self.custody().verify_all_but(&[]);
            self.mend()?;
        }
        self.published.check_alive()
    }
}

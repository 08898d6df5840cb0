//! `drift confirm`, `drift dismiss` and `drift clear`.

use clap::Subcommand;
use relflow::internal::error::Result;
use relflow::internal::server::relay::Request;
use relflow::internal::store::{Lock, Store, Verdict};
use serde_json::json;

use super::connection::Remote;
use super::session::Session;

#[derive(Subcommand)]
pub enum ReviewCommand {
    /// Mark a finding as real
    #[command(after_help = "Example:\n  relflow drift confirm 3fa2c81b09de")]
    Confirm {
        /// The finding's id
        id: String,
    },
    /// Mark a finding as false, which hides it
    #[command(after_help = "Example:\n  relflow drift dismiss 3fa2c81b09de")]
    Dismiss {
        /// The finding's id
        id: String,
    },
    /// Take back the verdict on a finding
    #[command(after_help = "Example:\n  relflow drift clear 3fa2c81b09de")]
    Clear {
        /// The finding's id
        id: String,
    },
}

impl Session {
    pub fn review(&mut self, command: ReviewCommand) -> Result<()> {
        let (id, verdict, word) = match command {
            ReviewCommand::Confirm { id } => (id, Some(Verdict::Confirmed), "confirmed"),
            ReviewCommand::Dismiss { id } => (id, Some(Verdict::Dismissed), "dismissed"),
            ReviewCommand::Clear { id } => (id, None, "without a verdict"),
        };
        if let Some(remote) = Remote::find(&self.store()) {
            remote.send::<()>(&Request::Review(id.clone(), verdict))?;
        } else {
            // No count depends on a verdict, so no engine has to be started for it.
            let finding = self.reader()?.reviewed(&id, verdict)?;
            let lock = Lock::take(&self.store())?;
            Store::for_writing(&lock)?.remember(&[finding], None)?;
        }
        self.terminal
            .result(json!({"id": id, "verdict": verdict}), format!("Finding {id} is {word}."))
    }
}

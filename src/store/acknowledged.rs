//! The file `acknowledged`: how many writes have been committed while the write-ahead log has any.
//!
//! After a crash SQLite takes a damaged write-ahead log for one that ends early, and says nothing.
//! This number shows the loss. It is written after each commit, so it is never ahead of a whole log.

use std::fs;

use relflow_core::id::fingerprint;

use super::log::Store;
use super::private;
use crate::error::{Error, Result};
use crate::view::Position;

const ACKNOWLEDGED: &str = "acknowledged";

impl Store {
    /// The file's text for `epoch`. Its hash tells a damaged file, and one of another store.
    fn acknowledgement(&self, epoch: u64) -> Result<String> {
        Ok(format!("{epoch} {:x}", fingerprint(&(self.identity()?, epoch))))
    }

    /// Notes that `epoch` is committed. The write is stored whatever becomes of this.
    pub(super) fn acknowledge(&self, epoch: u64) {
        if let Ok(text) = self.acknowledgement(epoch) {
            private::write(&self.folder.join(ACKNOWLEDGED), text.as_bytes()).ok();
        }
    }

    /// Notes that the write-ahead log is empty.
    pub(super) fn drop_acknowledgement(&self) {
        fs::remove_file(self.folder.join(ACKNOWLEDGED)).ok();
    }

    /// Fails if the log lacks a write that was acknowledged.
    pub(super) fn check_acknowledged(&self) -> Result<()> {
        let text = fs::read_to_string(self.folder.join(ACKNOWLEDGED)).unwrap_or_default();
        let Some(Ok(epoch)) = text.split_once(' ').map(|(epoch, _)| epoch.parse()) else {
            return Ok(());
        };
        let logged = self.get::<Position>()?.epoch;
        if epoch > logged && text == self.acknowledgement(epoch)? {
            return Err(Error::Corrupt(format!(
                "the log has {logged} of the {epoch} writes that were stored; to go on with it as it \
                 is, delete `{ACKNOWLEDGED}` and `checkpoint`"
            )));
        }
        Ok(())
    }
}

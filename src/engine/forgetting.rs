//! Takes what is left of a forgotten document out of every file of the store.
//!
//! Invariant: whoever writes words from a snapshot to the log takes that snapshot and writes them
//! without a `forget` in between, so erased words never come back.

use relflow_core::id::PairId;

use super::command::Command;
use super::handle::Engine;
use super::write::Receipt;
use crate::error::{Error, Result};
use crate::platform::locked;
use crate::store::Store;
use crate::view::Snapshot;

/// How often the write-ahead log is tried, for about five seconds each, while a reader holds it.
const SCRUBS: usize = 12;

impl Engine {
    /// Does `work` while no document is forgotten. It must take its own reader.
    pub fn while_quoting<R>(&self, work: impl FnOnce() -> R) -> R {
        let _quoting = locked(&self.quoting);
        work()
    }

    /// Does `erase`, and then removes what the other files and tables have of the same text.
    pub(super) fn leave_no_trace(
        &self,
        erase: impl FnOnce() -> Result<Receipt>,
    ) -> Result<Receipt> {
        let receipt = self.while_quoting(|| -> Result<Receipt> {
            let receipt = erase()?;
            let snapshot = self.ask(Command::Publish)?;
            self.keep(|store| store.atomically(|| drop_nameless(store, &snapshot)))?;
            Ok(receipt)
        })?;
        self.ask(Command::Save)??;
        for _ in 0..SCRUBS {
            if locked(&self.writer).store.scrub()? {
                return Ok(receipt);
            }
        }
        Err(Error::Storage(
            "the document is erased, but a long read keeps its text in the write-ahead log; \
             run `relflow refit` once that has ended"
                .into(),
        ))
    }
}

/// Forgets the alerted facts and findings with a name that no document has any more, since nothing
/// else still spells it. A finding that a person has decided on stays.
fn drop_nameless(store: &Store, snapshot: &Snapshot) -> Result<()> {
    let is_unseen = |link: &PairId| snapshot.view.ends.get(*link).is_none();
    let is_gone = |name: &String| {
        let id = snapshot.name(name);
        !snapshot.view.names.has(id) && snapshot.matcher.entity(id).is_none()
    };
    for link in store.followed_links()?.into_iter().filter(is_unseen) {
        for fact in store.followed_facts(link)? {
            if is_gone(&fact.a) || is_gone(&fact.b) {
                store.unfollow_fact(&fact.id)?;
            }
        }
    }
    for link in store.links_with_findings()?.into_iter().filter(is_unseen) {
        for finding in store.findings(link)? {
            if finding.verdict.is_none() && finding.names.iter().flatten().any(is_gone) {
                store.drop_finding(&finding.id)?;
            }
        }
    }
    Ok(())
}

//! Takes what is left of a forgotten document out of every file of the store.
//!
//! Invariant: whoever writes words from a snapshot to the log takes that snapshot and writes them
//! without a `forget` in between, so erased words never come back.

use relflow_core::id::PairId;
use relflow_text::tidy;
use tracing::warn;

use super::command::LeaderCommand;
use super::handle::Engine;
use super::transaction::{Receipt, Transaction};
use crate::error::{Error, Result};
use crate::platform::locked;
use crate::store::{Finding, Forgetting, Store};
use crate::view::Snapshot;

/// How often the write-ahead log is tried, for about five seconds each, while a reader holds it.
const SCRUBS: usize = 12;

impl Engine {
    /// Does `work` while no document is forgotten. It must take its own reader.
    pub(crate) fn while_quoting<R>(&self, work: impl FnOnce() -> R) -> R {
        let _quoting = locked(&self.quoting);
        work()
    }

    /// Erases the documents with these `ids`, and then what the other files have of their text.
    pub(super) fn leave_no_trace(&self, ids: Vec<String>) -> Result<Receipt> {
        let ids: Vec<_> = ids.into_iter().map(tidy).collect();
        self.while_quoting(|| {
            let receipt = locked(&self.writer).write(Transaction::Forget(ids.clone()), &[])?;
            self.remove_traces()?;
            self.keep(|store| store.finish_forgetting(&ids))?;
            Ok(receipt)
        })
    }

    /// Finishes a `forget` that was interrupted. If that fails again, the store is of use all the same.
    pub(super) fn resume_forgetting(&self) -> Result<()> {
        if locked(&self.log).get::<Forgetting>()?.is_unfinished {
            match self.remove_traces() {
                Ok(()) => self.keep(|store| store.finish_forgetting(&[]))?,
                Err(error) => {
                    warn!("the text of a forgotten document is still in the store: {error}")
                }
            }
        }
        Ok(())
    }

    fn remove_traces(&self) -> Result<()> {
        let snapshot = self.ask(LeaderCommand::Publish)?;
        self.keep(|store| store.atomically(|| drop_nameless(store, &snapshot)))?;
        let mut verdicts = locked(&self.log).verdicts_on_erased()?;
        verdicts.retain(|verdict| is_gone(&snapshot, &verdict.a) || is_gone(&snapshot, &verdict.b));
        if !verdicts.is_empty() {
            locked(&self.writer).write(
                Transaction::Edit(Box::new(|store| {
                    store.erase_verdicts(&verdicts).map(Receipt::of)
                })),
                &[],
            )?;
        }
        self.ask(LeaderCommand::Save)??;
        self.keep(Store::compact_index)?;
        for _ in 0..SCRUBS {
            if locked(&self.writer).store.scrub()? {
                return Ok(());
            }
        }
        Err(Error::Storage(
            "the document is erased, but a long read keeps its text in the write-ahead log; \
             forget it again once that has ended"
                .into(),
        ))
    }
}

/// Whether no document has the name with this `spelling` any more, and nobody watches it.
fn is_gone(snapshot: &Snapshot, spelling: &str) -> bool {
    let id = snapshot.name(spelling);
    !snapshot.view.names.has(id) && snapshot.matcher.entity(id).is_none()
}

/// Forgets the alerted facts and findings with a name that is gone, since nothing else still spells
/// it. A finding that a person has decided on stays, without its names.
fn drop_nameless(store: &Store, snapshot: &Snapshot) -> Result<()> {
    let is_unseen = |link: &PairId| snapshot.view.ends.get(*link).is_none();
    let is_gone = |name: &String| is_gone(snapshot, name);
    for link in store.followed_links()?.into_iter().filter(is_unseen) {
        for fact in store.followed_facts(link)? {
            if is_gone(&fact.a) || is_gone(&fact.b) {
                store.unfollow_fact(&fact.id)?;
            }
        }
    }
    for link in store.links_with_findings()?.into_iter().filter(is_unseen) {
        for finding in store.findings(link)? {
            if !finding.names.iter().flatten().any(is_gone) {
                continue;
            }
            match finding.verdict {
                Some(_) => store.put_finding(&Finding { names: None, ..finding })?,
                None => store.drop_finding(&finding.id)?,
            }
        }
    }
    Ok(())
}

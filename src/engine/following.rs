//! Logs an alert for each fact that begins, changes status or is withdrawn.
//!
//! Only links with new evidence are looked at, unless a refit or a lesson may have changed any.

use relflow_core::id::PairId;

use super::command::{Follower, LeaderCommand, Touched};
use super::handle::{Engine, Followed};
use crate::error::Result;
use crate::platform::locked;
use crate::query::{FactUpdate, Reader};
use crate::store::{AlertFloors, FollowsFacts, Store};

/// This many links are looked at for one transaction, which bounds memory and the writer's wait.
const LINKS_A_STEP: usize = 2048;

impl Engine {
    /// Has changes of facts logged from now on, in this and every later run. The facts that the
    /// store has already are no news.
    pub(crate) fn follow_facts(&self) -> Result<()> {
        let mut followed = locked(&self.followed);
        if self.follows_facts()? {
            return Ok(());
        }
        self.update_facts(&mut followed, false)?;
        self.keep(|store| store.put(&FollowsFacts(true)))
    }

    /// Logs only the changes that reach these `floors`, in this and every later run.
    pub(crate) fn set_alert_floors(&self, floors: AlertFloors) -> Result<()> {
        let _followed = locked(&self.followed);
        self.keep(|store| store.put(&floors))
    }

    /// Logs the changes of facts that the writes so far bring, if anybody has asked for them.
    pub(crate) fn log_fact_changes(&self) -> Result<()> {
        let mut followed = locked(&self.followed);
        if self.follows_facts()? { self.update_facts(&mut followed, true) } else { Ok(()) }
    }

    fn follows_facts(&self) -> Result<bool> {
        locked(&self.log).get().map(|FollowsFacts(follows)| follows)
    }

    fn update_facts(&self, followed: &mut Option<Followed>, tells: bool) -> Result<()> {
        let Touched { snapshot, links } =
            self.ask(|reply| LeaderCommand::Touched(Follower::Facts, reply))?;
        let now = Followed {
            generation: snapshot.generation.number,
            lessons: snapshot.label_set.clone(),
        };
        let reader = Reader::new(snapshot, self.log.clone(), None);
        // After a failure below nothing is known, and the next call looks at everything.
        let links = match followed.take().zip(links) {
            Some((before, links)) if before == now => reader.with_successions(links)?,
            _ => all_links(&reader)?,
        };
        for links in links.chunks(LINKS_A_STEP) {
            let updates = reader.fact_updates(links, tells)?;
            if !updates.is_empty() {
                self.keep(|store| {
                    store.atomically(|| {
                        updates.iter().try_for_each(|update| store_update(store, update))
                    })
                })?;
            }
        }
        *followed = Some(now);
        Ok(())
    }
}

/// The links that have facts, or had when they were last told.
fn all_links(reader: &Reader) -> Result<Vec<PairId>> {
    let mut links = reader.summing().links(&[]);
    links.extend(reader.log().followed_links()?);
    links.sort_unstable();
    links.dedup();
    Ok(links)
}

fn store_update(store: &Store, update: &FactUpdate) -> Result<()> {
    if let Some(change) = &update.change {
        store.log_alert(&change.id, &serde_json::json!(change).to_string())?;
    }
    match &update.followed {
        Some(fact) => store.follow_fact(fact),
        None => store.unfollow_fact(&update.id),
    }
}

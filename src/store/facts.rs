//! The facts that have been alerted, each as it was when that happened.
//!
//! Invariant: a fact is remembered in the transaction that logs its alert, so a crash neither
//! loses a change nor tells it twice.

use relflow_core::id::{PairId, TextId};
use relflow_facts::FactStatus;
use serde::{Deserialize, Serialize};

use super::checksums::FOLLOWED_FACTS;
use super::log::{State, Store};
use crate::error::{Error, Result};

/// Whether anybody has ever asked to be told of facts. From then on every change is logged.
#[derive(Default, Serialize, Deserialize)]
pub struct FollowsFacts(pub bool);

impl State for FollowsFacts {
    const KEY: &'static str = "follows facts";
}

/// What it takes for a change of a fact to be alerted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AlertFloors {
    /// The least confidence of the fact.
    pub confidence: f64,
    /// The fewest documents that tell of the change, each in its own words.
    pub sources: usize,
}

impl Default for AlertFloors {
    fn default() -> Self {
        Self { confidence: 0.85, sources: 2 }
    }
}

impl State for AlertFloors {
    const KEY: &'static str = "alert floors";
}

/// A fact as it was last told.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FollowedFact {
    /// What users call it.
    pub id: String,
    /// Its pair, in order.
    pub pair: PairId,
    /// The first name.
    pub a: String,
    /// The relation.
    pub relation: String,
    /// The second name.
    pub b: String,
    /// Its status.
    pub status: FactStatus,
    /// One of its snippets. While that stands, the fact can only have been lost to a refit.
    pub snippet: TextId,
    /// Whether it has been alerted, and was not only there when following began.
    #[serde(default)]
    pub was_alerted: bool,
}

impl Store {
    /// The remembered facts of `link`.
    pub fn followed_facts(&self, link: PairId) -> Result<Vec<FollowedFact>> {
        let mut select = self
            .database
            .prepare_cached("SELECT * FROM followed_facts WHERE link = ? ORDER BY id")?;
        let parse = |json: String| {
            serde_json::from_str(&json).map_err(|cause| Error::Corrupt(format!("facts: {cause}")))
        };
        select.query_and_then([link.0 as i64], |row| parse(FOLLOWED_FACTS.read(row, 2)?))?.collect()
    }

    /// Every link with a remembered fact.
    pub fn followed_links(&self) -> Result<Vec<PairId>> {
        self.links_in("followed_facts")
    }

    /// Remembers `fact`, in place of what was remembered of it.
    pub fn follow_fact(&self, fact: &FollowedFact) -> Result<()> {
        let row = (&fact.id, fact.pair.link().0 as i64, serde_json::json!(fact).to_string());
        self.database
            .prepare_cached(
                "INSERT OR REPLACE INTO followed_facts VALUES (?1, ?2, ?3, checksum(?1, ?2, ?3))",
            )?
            .execute(row)?;
        Ok(())
    }

    /// Forgets the fact called `id`.
    pub fn unfollow_fact(&self, id: &str) -> Result<()> {
        self.database.prepare_cached("DELETE FROM followed_facts WHERE id = ?")?.execute([id])?;
        Ok(())
    }
}

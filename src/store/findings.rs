//! Drift findings that have been alerted, confirmed or dismissed. Remembering them keeps their
//! ids stable while later evidence moves their dates.
//!
//! Invariant: findings are stored in one transaction with how far alerts have got.

use relflow_core::id::{DocumentId, PairId};
use relflow_drift::{Basis, Mark};
use rusqlite::Params;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checksums::FINDINGS;
use super::log::{State, Store};
use crate::error::{Error, Result};

/// What a user has said of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// It is real.
    Confirmed,
    /// It is not, and is hidden from now on.
    Dismissed,
}

/// A remembered finding.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// What users call it.
    pub id: String,
    /// The pair, in either order.
    pub link: PairId,
    /// Its kind and its time.
    pub mark: Mark,
    /// What a user has said of it.
    pub verdict: Option<Verdict>,
    /// The pair's names, by which it is found again after a merge.
    #[serde(default)]
    pub names: Option<[String; 2]>,
    /// What it rested on and its score, for when it is no longer detected.
    #[serde(default)]
    pub strength: Option<(Basis, f64)>,
}

/// The last document version that has been looked at for alerts, and a fingerprint of the
/// watchlist and filter that it was looked at with.
#[derive(Default, Serialize, Deserialize)]
pub struct Alerted(pub i64, pub u64);

impl State for Alerted {
    const KEY: &'static str = "alerted";
}

impl Store {
    fn select_findings(&self, sql: &str, params: impl Params) -> Result<Vec<Finding>> {
        let mut select = self.database.prepare_cached(sql)?;
        let parse = |json: String| {
            serde_json::from_str(&json)
                .map_err(|cause| Error::Corrupt(format!("findings: {cause}")))
        };
        select
            .query_and_then(params, |row| FINDINGS.verify(row).and_then(|()| parse(row.get(2)?)))?
            .collect()
    }

    /// The remembered findings of a link.
    pub fn findings(&self, link: PairId) -> Result<Vec<Finding>> {
        self.select_findings("SELECT * FROM findings WHERE link = ? ORDER BY id", [link.0 as i64])
    }

    /// The remembered findings that have a verdict.
    pub fn reviewed_findings(&self) -> Result<Vec<Finding>> {
        self.select_findings("SELECT * FROM findings WHERE finding ->> 'verdict' NOTNULL", [])
    }

    /// Every link with a remembered finding.
    pub fn links_with_findings(&self) -> Result<Vec<PairId>> {
        self.links_in("findings")
    }

    /// The distinct values in the column `link` of `table`.
    pub(super) fn links_in(&self, table: &str) -> Result<Vec<PairId>> {
        let mut select = self.database.prepare(&format!("SELECT DISTINCT link FROM {table}"))?;
        let links = select.query_map([], |row| Ok(PairId(row.get::<_, i64>(0)? as u64)))?;
        Ok(links.collect::<Result<_, _>>()?)
    }

    /// Forgets the finding called `id`.
    pub fn drop_finding(&self, id: &str) -> Result<()> {
        self.database.prepare_cached("DELETE FROM findings WHERE id = ?")?.execute([id])?;
        Ok(())
    }

    /// The remembered finding called `id`.
    pub fn finding(&self, id: &str) -> Result<Option<Finding>> {
        Ok(self.select_findings("SELECT * FROM findings WHERE id = ?", [id])?.pop())
    }

    /// Remembers `finding`, in place of any with its id.
    pub(crate) fn put_finding(&self, finding: &Finding) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO findings VALUES (?1, ?2, ?3, checksum(?1, ?2, ?3))";
        let row = (&finding.id, finding.link.0 as i64, serde_json::json!(finding).to_string());
        self.database.prepare_cached(sql)?.execute(row)?;
        Ok(())
    }

    /// Remembers `findings`, and how far alerts have got. No count depends on either, so this
    /// makes no epoch.
    pub fn remember(&self, findings: &[Finding], alerted: Option<Alerted>) -> Result<()> {
        let transaction = self.database.unchecked_transaction()?;
        findings.iter().try_for_each(|finding| self.put_finding(finding))?;
        if let Some(alerted) = &alerted {
            self.put(alerted)?;
        }
        Ok(transaction.commit()?)
    }

    /// Remembers those of `findings` that are not remembered yet. A person may have decided on one
    /// since it was found.
    pub fn remember_new(&self, findings: Vec<Finding>) -> Result<()> {
        let mut unknown = Vec::new();
        for finding in findings {
            if self.finding(&finding.id)?.is_none() {
                unknown.push(finding);
            }
        }
        self.remember(&unknown, None)
    }

    /// The documents with a version that arrived after `version`.
    pub fn documents_after(&self, version: i64) -> Result<FxHashSet<DocumentId>> {
        let mut select =
            self.database.prepare("SELECT document FROM versions WHERE version > ?")?;
        let documents =
            select.query_map([version], |row| Ok(DocumentId(row.get::<_, i64>(0)? as u64)))?;
        Ok(documents.collect::<Result<_, _>>()?)
    }
}

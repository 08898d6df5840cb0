//! What the sentences claim.
//!
//! Invariant: the claims are those that the snapshot's own fact model finds in its readings.

use relflow_core::id::{FactId, NameId, PairId};
use relflow_core::table::{Table, TableBuilder, pack_fields};
use relflow_facts::Claim;
use serde::{Deserialize, Serialize};

/// The claims of a store. A change to them has the same shape, and is added on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Claims {
    /// For each link, its claims in any version of any document.
    pub by_link: Table<PairId, Claim>,
    /// For each name, its links that have claims, each counted by its claims.
    pub by_name: Table<NameId, PairId>,
    /// For each fact that has claims, its link, counted by those claims.
    pub by_fact: Table<FactId, PairId>,
}

pack_fields!(Claims { by_link, by_name, by_fact; });

impl Claims {
    /// Adds a change.
    pub fn add(&mut self, change: &Self) {
        self.by_link.add(&change.by_link);
        self.by_name.add(&change.by_name);
        self.by_fact.add(&change.by_fact);
    }

    /// Every link with a claim.
    pub fn links(&self) -> Vec<PairId> {
        self.by_link.keys()
    }

    /// The links of `name` that have a claim.
    pub fn links_of(&self, name: NameId) -> Vec<PairId> {
        self.by_name.with_row(name, |links, _| links.to_vec())
    }
}

/// A change to the [`Claims`] in the making.
#[derive(Default)]
pub struct ClaimsBuilder {
    by_link: TableBuilder<PairId, Claim>,
    by_name: TableBuilder<NameId, PairId>,
    by_fact: TableBuilder<FactId, PairId>,
}

impl ClaimsBuilder {
    /// Notes this many copies of a claim on the link of `names`.
    pub fn add(&mut self, names: [NameId; 2], claim: Claim, count: i32) {
        let link = PairId::new(names[0], names[1]).link();
        self.by_link.push(link, claim, count);
        self.by_fact.push(FactId::new(claim.relation.0, claim.pair(link)), link, count);
        for name in names {
            self.by_name.push(name, link, count);
        }
    }

    /// The finished change.
    pub fn finish(mut self) -> Claims {
        Claims {
            by_link: self.by_link.finish(),
            by_name: self.by_name.finish(),
            by_fact: self.by_fact.finish(),
        }
    }
}

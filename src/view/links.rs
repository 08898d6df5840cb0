//! The tables of the view that are kept by the owner of each link.

use relflow_core::id::{NameId, PairId};
use relflow_core::table::Table;
use relflow_facts::Claim;
use relflow_text::Sighting;

use super::tables::View;

/// Some links' rows of [`View::evidence`], [`View::ends`] and [`View::claims`].
#[derive(Clone, Debug, Default)]
pub struct LinkTables {
    evidence: Table<PairId, Sighting>,
    ends: Table<PairId, [NameId; 2]>,
    claims: Table<PairId, Claim>,
}

impl LinkTables {
    /// Adds a change.
    pub fn add(&mut self, change: &Self) {
        self.evidence.add(&change.evidence);
        self.ends.add(&change.ends);
        self.claims.add(&change.claims);
    }

    /// The rows of the links in one of `parts` equal ranges.
    pub fn part(&self, part: usize, parts: usize) -> Self {
        Self {
            evidence: self.evidence.part(part, parts),
            ends: self.ends.part(part, parts),
            claims: self.claims.part(part, parts),
        }
    }
}

impl View {
    /// Its tables by link.
    pub fn links(&self) -> LinkTables {
        LinkTables {
            evidence: self.evidence.clone(),
            ends: self.ends.clone(),
            claims: self.claims.by_link.clone(),
        }
    }

    /// Makes its tables by link the sum of `parts`, whose layers it shares.
    pub fn set_links(&mut self, parts: &[LinkTables]) {
        self.evidence = Table::stacked(parts.iter().map(|part| &part.evidence));
        self.ends = Table::stacked(parts.iter().map(|part| &part.ends));
        self.claims.by_link = Table::stacked(parts.iter().map(|part| &part.claims));
    }
}

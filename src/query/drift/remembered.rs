//! Matches what is detected with the findings that the store remembers, which keep their ids and
//! their verdicts.
//!
//! Invariant: an id begins with bits of its link, so looking one up tests that link alone.

use relflow_core::id::{PairId, fingerprint};
use relflow_drift::{Basis, Mark, recognise};
use rustc_hash::FxHashSet;

use crate::error::{Missing, Result};
use crate::query::reader::Reader;
use crate::store::Finding;
use crate::view::{DriftSearch, Period};

/// Each half of an id has this many bits. Twelve hexadecimal digits are few enough to type.
const HALF: u32 = 24;

/// The sensitivities at which a finding is looked for after the store's own, the likeliest first.
const USUAL_SENSITIVITIES: [f64; 8] = [0.05, 0.01, 0.001, 0.1, 0.2, 0.5, 0.02, 0.0001];

/// The first half of the ids of the findings on `link`.
fn first_half(link: PairId) -> u64 {
    link.0 >> (u64::BITS - HALF)
}

impl Reader {
    /// A finding that the store does not know yet.
    pub(crate) fn new_finding(
        &self,
        link: PairId,
        mark: Mark,
        basis: Basis,
        score: f64,
    ) -> Finding {
        let second_half =
            fingerprint(&(link, mark.kind.family(), mark.time.0)) >> (u64::BITS - HALF);
        Finding {
            id: format!("{:012x}", first_half(link) << HALF | second_half),
            link,
            mark,
            verdict: None,
            names: self.spelled(link),
            strength: Some((basis, score)),
        }
    }

    /// The stored findings of `link`, under any names that its things have had.
    pub(crate) fn remembered_findings(&self, link: PairId) -> Result<Vec<Finding>> {
        let log = self.log();
        let mut findings = Vec::new();
        for link in self.snapshot.former_links(link) {
            findings.extend(log.findings(link)?);
        }
        Ok(findings)
    }

    /// The present links of the findings that have a verdict.
    pub(super) fn reviewed_links(&self) -> Result<FxHashSet<PairId>> {
        let snapshot = &self.snapshot;
        let reviewed = self.log().reviewed_findings()?;
        let mut links = FxHashSet::default();
        let mut nameless = FxHashSet::default();
        for Finding { link, names, .. } in reviewed {
            match names {
                Some([a, b]) => links.insert(snapshot.pair(&a, &b).link()),
                None if snapshot.ends(link).is_some() => links.insert(link),
                None => nameless.insert(link),
            };
        }
        // Stores of an older format have no names, and only a search finds where a merge put those.
        if !nameless.is_empty() {
            snapshot.view.ends.for_each(|link, _, _| {
                if snapshot.former_links(link).iter().any(|former| nameless.contains(former)) {
                    links.insert(link);
                }
            });
        }
        links.retain(|&link| snapshot.ends(link).is_some());
        Ok(links)
    }

    /// The finding called `id`, as the store would remember it.
    pub(crate) fn finding(&self, id: &str) -> Result<Finding> {
        if let Some(stored) = self.log().finding(id)? {
            return Ok(stored);
        }
        let wanted = u64::from_str_radix(id, 16).ok().map(|number| number >> HALF);
        let mut links = Vec::new();
        self.snapshot.view.ends.for_each(|link, _, _| {
            if Some(first_half(link)) == wanted {
                links.push(link);
            }
        });
        for link in links {
            if let Some(finding) = self.finding_on(link, id) {
                return Ok(finding);
            }
        }
        Err(Missing::UnknownFinding(id.into()).into())
    }

    /// The finding may have been listed at any sensitivity, so the usual ones are tried.
    fn finding_on(&self, link: PairId, id: &str) -> Option<Finding> {
        let stored = self.snapshot.settings.sensitivity.0;
        std::iter::once(stored).chain(USUAL_SENSITIVITIES).find_map(|sensitivity| {
            let search = DriftSearch { sensitivity, period: Period::default() };
            let detected = self.snapshot.detections_of(self.decisions(), search, link).of(link);
            let events = detected.summaries.iter().map(|summary| detected.event(summary));
            let mut findings =
                events.map(|event| self.new_finding(link, event.mark, event.basis, event.score));
            findings.find(|finding| finding.id == id)
        })
    }
}

/// For each of `marks` the `known` finding that it is, if any; and then the known findings with a
/// verdict that none of them is.
pub fn matched(marks: &[Mark], known: Vec<Finding>) -> (Vec<Option<Finding>>, Vec<Finding>) {
    let known_marks: Vec<_> = known.iter().map(|finding| finding.mark).collect();
    let mut known: Vec<_> = known.into_iter().map(Some).collect();
    let places = recognise(marks, &known_marks);
    let matches = places.into_iter().map(|place| known[place?].take()).collect();
    let left = known.into_iter().flatten().filter(|finding| finding.verdict.is_some());
    (matches, left.collect())
}

//! Alerts: drift findings, each given once, as soon as the evidence suffices.
//!
//! Only pairs with new evidence are tested, in a space that follows the growth of the evidence
//! and not the generations, so neither a refit nor a restart brings an alert about.

use relflow_core::id::{PairId, fingerprint};
use relflow_drift::{Detector, Space};

use super::command::{Command, Follower, Touched};
use super::handle::{AlertState, Engine};
use crate::error::{Error, Result};
use crate::platform::locked;
use crate::query::{Drift, DriftFilter, Found, Reader};
use crate::store::{Alerted, Finding, Verdict};

impl Engine {
    /// Gives `deliver` each finding that the writes so far support, that passes `filter`, and
    /// that has not been given before, in this or an earlier run.
    ///
    /// A finding is remembered once `deliver` returns. If that fails, or the process dies first,
    /// it is given again.
    pub fn alerts<E: From<Error>>(
        &self,
        filter: &DriftFilter,
        mut deliver: impl FnMut(&Drift) -> Result<(), E>,
    ) -> Result<(), E> {
        let AlertState { space, waiting } = &mut *locked(&self.alert_state);
        let Touched { snapshot, links: touched } =
            self.ask(|reply| Command::Touched(Follower::Drift, reply))?;
        let reader = Reader::new(snapshot, self.log.clone(), None);
        let links = match waiting {
            Some(links) => {
                links.extend(touched);
                links
            }
            None => waiting.insert(untested(&reader, filter)?),
        };
        if links.is_empty() {
            return Ok(());
        }
        links.sort_unstable();
        links.dedup();

        let view = &reader.snapshot.view;
        if space.is_outgrown(view.dated_sightings()) {
            *space = view.drift_space(None);
        }
        let found = new_findings(&reader, space, links, filter)?;
        let findings: Vec<_> = found.iter().map(|found| found.finding.clone()).collect();
        for (report, finding) in reader.reports(found)?.iter().zip(findings) {
            deliver(report)?;
            self.keep(|store| store.remember(&[finding], None))?;
        }

        // Only now are the links done with: after a failure above they are tested again.
        links.clear();
        let tested = Alerted(reader.snapshot.position.version, scope(&reader, filter));
        Ok(self.keep(|store| store.remember(&[], Some(tested)))?)
    }

    /// Remembers what a user says of the finding called `id`.
    pub fn review(&self, id: &str, verdict: Verdict) -> Result<()> {
        let finding = Finding { verdict: Some(verdict), ..self.reader()?.finding(id)? };
        self.keep(|store| store.remember(&[finding], None))
    }
}

/// What is found on `links` that passes `filter` and is not known yet, by time.
fn new_findings(
    reader: &Reader,
    space: &Space,
    links: &[PairId],
    filter: &DriftFilter,
) -> Result<Vec<Found>> {
    let calendar = reader.snapshot.view.calendar();
    let detector = Detector { space, calendar: &calendar, sensitivity: reader.sensitivity(filter) };
    let mut found = Vec::new();
    for &link in links {
        if !reader.snapshot.follows(link) || !reader.concerns(filter, link) {
            continue;
        }
        let (pair, statements) = reader.story(link);
        let known = reader.remembered_findings(link)?;
        let marks: Vec<_> = known.iter().map(|finding| finding.mark).collect();
        let is_new = |found: &Found| {
            filter.admits(found) && known.iter().all(|known| known.id != found.finding.id)
        };
        let events = detector.news(&statements, &marks);
        found.extend(events.into_iter().map(|event| Found::new(pair, event)).filter(is_new));
    }
    found.sort_by_key(|found| found.event.mark.time);
    Ok(found)
}

/// Identifies what is watched and asked for. When that changes, old evidence may hold new alerts.
fn scope(reader: &Reader, filter: &DriftFilter) -> u64 {
    fingerprint(&(reader.snapshot.matcher.watchlist(), filter))
}

/// The links of the documents that have changed since alerts were last looked for; of all
/// documents, if that was with another [`scope`].
fn untested(reader: &Reader, filter: &DriftFilter) -> Result<Vec<PairId>> {
    let log = reader.log();
    let Alerted(version, last_scope) = log.get()?;
    let tested_through = if last_scope == scope(reader, filter) { version } else { 0 };
    let documents = log.documents_after(tested_through)?;
    let mut links = Vec::new();
    reader.snapshot.view.evidence.for_each(|link, sightings, _| {
        if sightings.iter().any(|sighting| documents.contains(&sighting.document)) {
            links.push(link);
        }
    });
    Ok(links)
}

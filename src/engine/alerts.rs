//! Alerts: drift findings, each given once, as soon as the evidence suffices.
//!
//! Only pairs with new evidence are tested, in a space that follows the growth of the evidence
//! and not the generations, so neither a refit nor a restart brings an alert about.

use super::leader::Command;
use super::{Engine, locked};
use crate::drift::{Detector, Space};
use crate::id::PairId;
use crate::query::Found;
use crate::store::{Alerted, Verdict};
use crate::{Drift, DriftFilter, Reader, Result};

/// What alerting keeps between calls.
#[derive(Default)]
pub struct Lookout {
    space: Space,
    /// Links whose new evidence is still to be tested; unknown until the first call.
    waiting: Option<Vec<PairId>>,
}

impl Engine {
    /// Gives `deliver` each finding that the writes so far support, that passes `filter`, and
    /// that has not been given before, in this or an earlier run. Call it after writing.
    ///
    /// A finding is remembered once `deliver` returns. If that fails, or the process dies first,
    /// it is given again.
    pub fn alerts(
        &self,
        filter: &DriftFilter,
        mut deliver: impl FnMut(&Drift) -> Result<()>,
    ) -> Result<()> {
        let Lookout { space, waiting } = &mut *locked(&self.lookout);
        let (snapshot, touched) = self.ask(Command::Touched)?;
        let reader = Reader::new(snapshot, self.log.clone(), None);
        let (snapshot, view) = (&reader.snapshot, &reader.snapshot.view);
        let outlook = || crate::id::fingerprint(&(snapshot.matcher.watchlist(), filter));
        let links = match waiting {
            Some(links) => {
                links.extend(touched);
                links
            }
            None => waiting.insert(untested(&reader, outlook())?),
        };
        if links.is_empty() {
            return Ok(());
        }
        if space.is_outgrown(view.dated_sightings()) {
            *space = view.drift_space(None);
        }
        let (calendar, mut found) = (view.calendar(), Vec::new());
        let detector =
            Detector { space, calendar: &calendar, sensitivity: reader.sensitivity(filter) };
        links.sort_unstable();
        links.dedup();
        for &link in
            links.iter().filter(|&&link| snapshot.follows(link) && reader.concerns(filter, link))
        {
            let ((pair, statements), known) = (reader.story(link), reader.log().findings(link)?);
            let news = detector
                .news(&statements, &known.iter().map(|finding| finding.mark).collect::<Vec<_>>());
            let is_new = |found: &Found| {
                filter.admits(found) && known.iter().all(|known| known.id != found.finding.id)
            };
            found.extend(news.into_iter().map(|event| Found::new(pair, event)).filter(is_new));
        }
        found.sort_by_key(|found| found.event.mark.time);
        let findings: Vec<_> = found.iter().map(|found| found.finding.clone()).collect();
        for (report, finding) in reader.reports(found)?.iter().zip(findings) {
            deliver(report)?;
            locked(&self.writer).store.remember(&[finding], None)?;
        }
        links.clear();
        locked(&self.writer)
            .store
            .remember(&[], Some(Alerted(snapshot.position.version, outlook())))
    }

    /// Remembers what a user says of the finding called `id`.
    pub fn review(&self, id: &str, verdict: Verdict) -> Result<()> {
        let finding = self.reader()?.finding(id)?;
        locked(&self.writer)
            .store
            .remember(&[crate::store::Finding { verdict: Some(verdict), ..finding }], None)
    }
}

/// The links of the documents that have changed since alerts were last looked for; of all
/// documents, if that was with another `outlook`.
fn untested(reader: &Reader, outlook: u64) -> Result<Vec<PairId>> {
    let log = reader.log();
    let Alerted(version, then) = log.get()?;
    let documents = log.documents_after(if then == outlook { version } else { 0 })?;
    let mut links = Vec::new();
    reader.snapshot.view.evidence.for_each(|link, sightings, _| {
        links.extend(
            sightings.iter().any(|sighting| documents.contains(&sighting.document)).then_some(link),
        );
    });
    Ok(links)
}

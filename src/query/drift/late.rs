//! Findings that are dated before a period, but could not be known when it began.

use relflow_core::id::PairId;
use relflow_core::time::{DAY, Time};
use relflow_drift::{Detector, DriftKind, History, Told, recognise};
use relflow_text::Sighting;

use super::finding::{Drift, DriftFilter, Found};
use crate::error::Result;
use crate::query::reader::Reader;
use crate::view::{LinkHistory, Period, is_followed};

/// A finding that is older than this is history, however late it is detected.
const OLDEST: i64 = 60 * DAY;

impl Reader {
    /// The `top` findings of `filter` from before its period that show only with what was said in it,
    /// or with the versions after the number `known`.
    pub(crate) fn late_findings(
        &self,
        filter: &DriftFilter,
        known: i64,
        top: usize,
    ) -> Result<Vec<Drift>> {
        let Some(since) = filter.since else { return Ok(Vec::new()) };
        let then = self.during(Period::new(None, filter.until));
        let end = then.period.end();
        let oldest = Time(since.0 - OLDEST);
        let is_new = |seen: &Sighting| seen.validity.from() >= Some(since) || seen.version > known;
        let mut links = Vec::new();
        self.snapshot.view.evidence.for_each(|link, sightings, _| {
            let is_read = |seen: &&Sighting| {
                seen.validity
                    .from()
                    .is_some_and(|from| from >= oldest && end.is_none_or(|end| from <= end))
            };
            let mut recent = sightings.iter().filter(is_read);
            if recent.clone().any(is_new)
                && recent.any(|seen| seen.validity.from() < Some(since))
                && is_followed(link, sightings, self.snapshot.settings.counting)
            {
                links.push(link);
            }
        });
        links.retain(|&link| self.concerns(filter, link));

        let earlier = DriftFilter { since: Some(oldest), until: None, ..filter.clone() };
        let calendar = self.snapshot.view.calendar(end);
        let detector = Detector { calendar: &calendar, sensitivity: self.sensitivity(filter) };
        let mut found = Vec::new();
        for link in links {
            found.extend(then.late_on(link, &detector, is_new)?);
        }
        found.retain(|Found { event, finding, .. }| {
            event.mark.time < since
                && event.mark.kind != DriftKind::Appeared
                && earlier.admits(event.mark)
                && filter.admits_direction(event.direction)
                && filter.admits_verdict(finding.verdict)
        });
        found.sort_by(|one, other| other.event.score.total_cmp(&one.event.score));
        found.truncate(top);
        then.reports(found)
    }

    /// The findings on `link` that would not be found without its new sightings.
    fn late_on(
        &self,
        link: PairId,
        detector: &Detector<'_>,
        is_new: impl Fn(&Sighting) -> bool,
    ) -> Result<Vec<Found>> {
        let history = self.link_history(link);
        let events = detector.events(history.borrow());
        if events.is_empty() {
            return Ok(Vec::new());
        }
        let LinkHistory { statements, claims, .. } = history;
        let old: Vec<_> =
            (0..statements.len()).filter(|&at| !is_new(&statements[at].last)).collect();
        let moved = |told: &Told| {
            Some(Told { statement: old.binary_search(&told.statement).ok()?, ..*told })
        };
        let claims: Vec<_> = claims.iter().filter_map(moved).collect();
        let statements: Vec<_> = old.iter().map(|&at| statements[at].clone()).collect();
        let before = detector.events(History { statements: &statements, claims: &claims });

        let marks =
            |events: &[relflow_drift::Event]| events.iter().map(|x| x.mark).collect::<Vec<_>>();
        let recognised = recognise(&marks(&events), &marks(&before));
        let (remembered, _) =
            super::remembered::matched(&marks(&events), self.remembered_findings(link)?);
        let all = events.into_iter().zip(remembered).zip(recognised);
        let late = all.filter(|(_, known)| known.is_none()).map(|((event, remembered), _)| {
            let new = || self.new_finding(link, event.mark, event.basis, event.score);
            Found {
                link,
                order: None,
                finding: remembered.unwrap_or_else(new),
                event,
                also: Vec::new(),
            }
        });
        Ok(late.collect())
    }
}

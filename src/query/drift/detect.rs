//! Runs the detector on pairs' histories, and matches what it finds with what the store remembers.
//!
//! Invariant: each link is tested once, in one of its two orders.

use std::borrow::Cow;
use std::cmp::Ordering;

use relflow_core::id::PairId;
use relflow_drift::{Detector, Event, FEWEST_UNITS, Space, recognise};
use relflow_text::Statement;

use super::finding::{Drift, DriftFilter, Findings, Found, Thin};
use crate::error::{Invalid, Missing, Result};
use crate::query::reader::Reader;
use crate::records::Pair;
use crate::store::Finding;

/// The most sentences that are shown for a pair that cannot be tested.
const MOST_THIN_SENTENCES: usize = 100;

/// The sensitivities at which a finding is looked for after the store's own, the likeliest first.
const USUAL_SENSITIVITIES: [f64; 8] = [0.05, 0.01, 0.001, 0.1, 0.2, 0.5, 0.02, 0.0001];

impl Reader {
    /// What has happened to all pairs, the strongest finding first.
    pub fn drift(&self, filter: &DriftFilter) -> Result<Vec<Drift>> {
        Ok(self.findings(None, filter, usize::MAX)?.reports)
    }

    /// The `top` findings for one pair or for all.
    pub fn findings(
        &self,
        asked: Option<&Pair>,
        filter: &DriftFilter,
        top: usize,
    ) -> Result<Findings> {
        let pair = asked.map(|(a, b)| self.known_pair(a, b)).transpose()?;
        self.check(filter)?;
        let space = self.drift_space();
        let calendar = self.snapshot.view.calendar();
        let detector =
            Detector { space: &space, calendar: &calendar, sensitivity: self.sensitivity(filter) };
        let links = match pair {
            Some(pair) => vec![pair.link()],
            None => self.snapshot.followed_links(),
        };

        let mut found = Vec::new();
        let mut undated = 0;
        let mut thin = None;
        for link in links.into_iter().filter(|&link| self.concerns(filter, link)) {
            // A pair that was asked for is shown in the order in which it was asked.
            let (pair, statements) = match pair {
                Some(pair) => (pair, self.snapshot.view.history(pair)),
                None => self.story(link),
            };
            undated += statements.iter().filter(|statement| statement.from.is_none()).count();
            let all = self.remembered(pair, detector.events(&statements))?;
            found.extend(all.into_iter().filter(|found| filter.admits(found)));
            if asked.is_some() && !detector.can_test(&statements) {
                thin = Some(self.thin(pair, &statements)?);
            }
        }
        found.sort_by(strongest_first);

        let mut notes = Vec::new();
        if found.len() > top {
            notes.push(format!(
                "these are the strongest {top} of {}; --top shows more",
                found.len()
            ));
        }
        if undated > 0 {
            notes.push(format!(
                "undated sentences are left out ({undated}); \
                 give their documents a `time`, or ingest with --time"
            ));
        }
        // Describing a finding reads the log, so only those that are shown are described.
        found.truncate(top);
        Ok(Findings { reports: self.reports(found)?, thin, notes })
    }

    /// The pair that two names make, if it has ever had evidence.
    pub(super) fn known_pair(&self, a: &str, b: &str) -> Result<PairId> {
        let pair = self.snapshot.pair(a, b);
        match self.spelled(pair) {
            Some(_) => Ok(pair),
            None => Err(self.no_evidence(a, b)),
        }
    }

    /// The last refit's drift space, or one fitted now if the dated evidence has outgrown it.
    pub fn drift_space(&self) -> Cow<'_, Space> {
        let frozen = &*self.snapshot.generation.drift;
        if self.snapshot.view.dated_sightings() > 2 * frozen.sightings {
            Cow::Owned(self.snapshot.view.drift_space(None))
        } else {
            Cow::Borrowed(frozen)
        }
    }

    /// The filter's sensitivity, or else the store's.
    pub(crate) fn sensitivity(&self, filter: &DriftFilter) -> f64 {
        filter.sensitivity.unwrap_or(self.snapshot.settings.sensitivity.0)
    }

    /// Fails on a filter that can only be a mistake.
    pub(crate) fn check(&self, filter: &DriftFilter) -> Result<()> {
        // Setting it on a copy gives the same range, and the same error, as the setting has.
        let mut settings = self.snapshot.settings;
        settings.set("sensitivity", &self.sensitivity(filter).to_string())?;
        for name in &filter.names {
            self.pairs_of(name)?;
        }
        if let (Some(since), Some(until)) = (filter.since, filter.until)
            && since > until
        {
            return Err(Invalid::BackwardPeriod { since, until }.into());
        }

        let entities = &self.snapshot.matcher.watchlist().entities;
        let is_used = |group: &&String| entities.iter().any(|entity| entity.is_in(group));
        match filter.groups.iter().find(|group| !is_used(group)) {
            Some(group) => Err(Missing::UnknownGroup(group.clone()).into()),
            None => Ok(()),
        }
    }

    /// Whether the names of `link` pass `filter`.
    pub(crate) fn concerns(&self, filter: &DriftFilter, link: PairId) -> bool {
        let matcher = &self.snapshot.matcher;
        let ends = self.snapshot.ends(link).unwrap_or_default();
        let has_group = |group: &String| {
            ends.iter().filter_map(|&name| matcher.entity(name)).any(|entity| entity.is_in(group))
        };
        let has_name = |name: &String| ends.contains(&self.snapshot.name(name));
        let passes_names = filter.names.is_empty() || filter.names.iter().any(has_name);
        passes_names && (filter.groups.is_empty() || filter.groups.iter().any(has_group))
    }

    /// The order of `link` that reports use, and its history: the order that was given, or else
    /// the one that most sentences have, or else that of the first.
    pub(crate) fn story(&self, link: PairId) -> (PairId, Vec<Statement>) {
        let history = self.snapshot.view.history(link);
        // The three tests, in a tuple that compares them in that order.
        let preference = |pair: PairId| {
            let is_given = |statement: &&Statement| {
                statement.last.standing(pair) > statement.last.standing(pair.reverse())
            };
            let is_in_order =
                |statement: &Statement| statement.snippet.flipped == pair.is_reversed();
            let given = history.iter().filter(is_given).count();
            let in_order = history.iter().filter(|statement| is_in_order(statement)).count();
            (given, in_order, history.first().map(is_in_order))
        };
        if preference(link) >= preference(link.reverse()) {
            (link, history)
        } else {
            (link.reverse(), self.snapshot.view.history(link.reverse()))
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

    /// Gives each event the id and verdict of the stored finding that it is.
    fn remembered(&self, pair: PairId, events: Vec<Event>) -> Result<Vec<Found>> {
        // Most pairs have no event, and need no look at the log.
        if events.is_empty() {
            return Ok(Vec::new());
        }
        let known = self.remembered_findings(pair.link())?;
        let marks: Vec<_> = known.iter().map(|finding| finding.mark).collect();
        let matches = recognise(&events, &marks);
        let found = events.into_iter().zip(matches).map(|(event, place)| match place {
            Some(place) => Found { pair, event, finding: known[place].clone() },
            None => Found::new(pair, event),
        });
        Ok(found.collect())
    }

    fn thin(&self, pair: PairId, statements: &[Statement]) -> Result<Thin> {
        let [a, b] = self.spelled(pair).unwrap_or_default();
        let note = format!(
            "too thin to test for a change, which takes sentences from {FEWEST_UNITS} different days"
        );
        let dated = statements.iter().filter(|statement| statement.from.is_some());
        let sentences = self.sentences(dated.take(MOST_THIN_SENTENCES))?;
        Ok(Thin { a, b, kind: "thin".into(), note, sentences })
    }

    /// The finding called `id`, as the store would remember it.
    pub fn finding(&self, id: &str) -> Result<Finding> {
        if let Some(stored) = self.log().finding(id)? {
            return Ok(stored);
        }
        let space = self.drift_space();
        let calendar = self.snapshot.view.calendar();
        let links = self.snapshot.followed_links();
        // The finding may have been listed at any sensitivity, so the usual ones are tried.
        let own = self.snapshot.settings.sensitivity.0;
        for sensitivity in std::iter::once(own).chain(USUAL_SENSITIVITIES) {
            let detector = Detector { space: &space, calendar: &calendar, sensitivity };
            for &link in &links {
                let (_, statements) = self.story(link);
                for event in detector.events(&statements) {
                    let Found { finding, .. } = Found::new(link, event);
                    if finding.id == id {
                        return Ok(finding);
                    }
                }
            }
        }
        Err(Missing::UnknownFinding(id.into()).into())
    }
}

/// Time, kind and link break ties, so that the order is the same on every run.
fn strongest_first(one: &Found, other: &Found) -> Ordering {
    let tie = |found: &Found| (found.event.mark.time, found.event.mark.kind, found.pair.link());
    let by_score = other.event.score().total_cmp(&one.event.score());
    by_score.then_with(|| tie(one).cmp(&tie(other)))
}

//! Alerts: drift findings, each given once, as soon as the evidence suffices.
//!
//! Only pairs with new evidence are tested, so neither a refit nor a restart brings an alert about.

use std::collections::BTreeMap;

use relflow_core::id::{PairId, fingerprint};
use relflow_drift::{Detector, DriftKind, Sourced, leaders, sources};

use super::command::{Follower, LeaderCommand, Touched};
use super::handle::Engine;
use crate::error::Result;
use crate::platform::locked;
use crate::query::{Drift, DriftFilter, Found, Reader};
use crate::store::{Alerted, Finding};

impl Engine {
    /// Gives `deliver` each finding that the writes so far support, that passes `filter`, and
    /// that has not been given before, in this or an earlier run. Those of the kind `appeared` pass
    /// only if the filter names it.
    ///
    /// A finding is remembered once `deliver` returns. If that fails, or the process dies first,
    /// it is given again.
    pub fn alerts(
        &self,
        filter: &DriftFilter,
        mut deliver: impl FnMut(&Drift) -> Result<()>,
    ) -> Result<()> {
        let waiting = &mut *locked(&self.unalerted);
        let Touched { snapshot, links: touched } =
            self.ask(|reply| LeaderCommand::Touched(Follower::Drift, reply))?;
        let reader = Reader::new(snapshot, self.log.clone(), None);
        let links = match waiting.take().zip(touched) {
            Some((links, touched)) => waiting.insert([links, touched].concat()),
            None => waiting.insert(untested(&reader, filter)?),
        };
        if links.is_empty() {
            return Ok(());
        }
        links.sort_unstable();
        links.dedup();

        let (found, stories) = by_story(new_findings(&reader, links, filter)?);
        for (report, story) in reader.reports(found)?.iter().zip(stories) {
            deliver(report)?;
            self.keep(|store| store.remember_new(story))?;
        }

        // Only now are the links done with: after a failure above they are tested again.
        links.clear();
        let tested = Alerted(reader.snapshot.position.version, scope(&reader, filter));
        self.keep(|store| store.remember(&[], Some(tested)))
    }

    /// Takes for known what the documents held when alerts were last looked for, or hold now if they
    /// never were. Neither a first run nor a wider `filter` then tells the store's history as news.
    pub(crate) fn pass_over_history(&self, filter: &DriftFilter) -> Result<()> {
        let _waiting = locked(&self.unalerted);
        let reader = self.reader()?;
        let scope = scope(&reader, filter);
        let last: Option<Alerted> = reader.log().find()?;
        if last.as_ref().is_some_and(|Alerted(_, last_scope)| *last_scope == scope) {
            return Ok(());
        }
        let through = last.map_or(reader.snapshot.position.version, |Alerted(version, _)| version);
        let mut old = new_findings(&reader, &reader.snapshot.view.ends.keys(), filter)?;
        old.retain(|one| one.version <= through);
        let known = old.into_iter().map(|one| one.found.finding).collect();
        self.keep(|store| {
            store.remember_new(known)?;
            store.remember(&[], Some(Alerted(through, scope)))
        })
    }
}

/// A finding that has not been alerted, with its [`sources`].
struct New {
    found: Found,
    sources: Vec<u32>,
    /// The version with which its evidence began.
    version: i64,
}

/// What is found on `links` that passes `filter` and is not known yet.
fn new_findings(reader: &Reader, links: &[PairId], filter: &DriftFilter) -> Result<Vec<New>> {
    let calendar = reader.snapshot.view.calendar(None);
    let detector = Detector { calendar: &calendar, sensitivity: reader.sensitivity(filter) };
    let mut all = Vec::new();
    for &link in links {
        if !reader.snapshot.follows(link) || !reader.concerns(filter, link) {
            continue;
        }
        let history = reader.link_history(link);
        let known = reader.remembered_findings(link)?;
        let marks: Vec<_> = known.iter().map(|finding| finding.mark).collect();
        for event in detector.news(history.borrow(), &marks) {
            let finding = reader.new_finding(link, event.mark, event.basis, event.score);
            let passes = filter.admits(event.mark)
                && (event.mark.kind != DriftKind::Appeared || !filter.kinds.is_empty())
                && filter.admits_verdict(None)
                && filter.admits_direction(event.direction);
            if passes && known.iter().all(|known| known.id != finding.id) {
                let sources = sources(&event, &history.statements);
                let cited = event.after.iter().take(2).chain(event.before.last());
                let version =
                    cited.map(|&at| history.statements[at].last.version).max().unwrap_or(0);
                let found = Found { link, order: None, event, finding, also: Vec::new() };
                all.push(New { found, sources, version });
            }
        }
    }
    Ok(all)
}

/// The findings that lead a story, by time, and beside each all the findings of its story.
fn by_story(mut all: Vec<New>) -> (Vec<Found>, Vec<Vec<Finding>>) {
    all.sort_by(|one, other| other.found.event.score.total_cmp(&one.found.event.score));
    let sourced = all.iter().map(|New { found, sources, .. }| Sourced {
        kind: found.event.mark.kind,
        link: found.link,
        sources,
        leads: false,
    });
    let leaders = leaders(&sourced.collect::<Vec<_>>());

    let mut stories = BTreeMap::<usize, (Found, Vec<Finding>)>::new();
    for (New { found, .. }, leader) in all.into_iter().zip(leaders) {
        let finding = found.finding.clone();
        if let Some((leading, findings)) = stories.get_mut(&leader) {
            leading.also.push(found.link);
            findings.push(finding);
        } else {
            stories.insert(leader, (found, vec![finding]));
        }
    }
    let mut stories: Vec<_> = stories.into_values().collect();
    stories.sort_by_key(|(found, _)| found.event.mark.time);
    stories.into_iter().unzip()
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

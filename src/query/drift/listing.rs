//! Filters and ranks what has been detected, and joins the findings of one story.
//!
//! Invariant: a finding with a verdict is listed even when it is no longer detected.

use std::cmp::{Ordering, Reverse};

use relflow_core::id::PairId;
use relflow_drift::{Basis, Direction, Event, FEWEST_UNITS, Mark, Sourced, can_test, leaders};
use rustc_hash::FxHashMap;

use super::finding::{Drift, DriftFilter, FindingOrder, Findings, Found, Thin};
use super::remembered::matched;
use crate::error::{Invalid, Missing, Result};
use crate::query::reader::Reader;
use crate::records::Pair;
use crate::store::{Finding, Verdict};
use crate::view::{Detections, DriftSearch, Period, Summary};

/// The most sentences that are shown for a pair that cannot be tested.
const MOST_THIN_SENTENCES: usize = 100;

/// A finding before its evidence is read.
struct Listed {
    link: PairId,
    mark: Mark,
    score: f64,
    verdict: Option<Verdict>,
    origin: Origin,
    /// The links of the weaker findings of its story.
    also: Vec<PairId>,
}

enum Origin {
    Detected(Summary),
    /// The store remembers it for its verdict.
    Remembered(Box<Finding>),
}

impl Listed {
    fn direction(&self) -> Option<Direction> {
        match &self.origin {
            Origin::Detected(summary) => summary.direction(),
            Origin::Remembered(_) => None,
        }
    }

    /// What it shares with the others of its story. One with a verdict joins no other.
    fn sourced(&self) -> Sourced<'_> {
        let sources = match &self.origin {
            Origin::Detected(summary) => summary.sources(),
            Origin::Remembered(_) => &[],
        };
        Sourced { kind: self.mark.kind, link: self.link, sources, leads: self.verdict.is_some() }
    }
}

impl Reader {
    /// What has happened to all pairs, the strongest finding first.
    pub fn drift(&self, filter: &DriftFilter) -> Result<Vec<Drift>> {
        Ok(self.findings(None, filter, usize::MAX)?.reports)
    }

    /// The `top` strongest findings for one pair or for all.
    pub(crate) fn findings(
        &self,
        asked: Option<&Pair>,
        filter: &DriftFilter,
        top: usize,
    ) -> Result<Findings> {
        self.findings_by(FindingOrder::Score, asked, filter, top)
    }

    /// The same in any `order`.
    pub(crate) fn findings_by(
        &self,
        order: FindingOrder,
        asked: Option<&Pair>,
        filter: &DriftFilter,
        top: usize,
    ) -> Result<Findings> {
        let pair = asked.map(|(a, b)| self.known_pair(a, b)).transpose()?;
        let now = self.during(Period::default());
        let (mut listed, detections) = now.listed_findings(pair, filter)?;
        let first = match order {
            FindingOrder::Score => "strongest",
            FindingOrder::Date => {
                listed.sort_by_key(|entry| Reverse(entry.mark.time));
                "latest"
            }
        };

        let mut notes = Vec::new();
        if listed.len() > top {
            let all = listed.len();
            notes.push(format!("these are the {first} {top} of {all}; --top shows more"));
        }
        let view = &self.snapshot.view;
        let history = pair.map(|pair| view.history(pair));
        let undated = match &history {
            Some(statements) => statements.iter().filter(|said| said.from.is_none()).count(),
            None => view.sightings.abs_diff(view.dated) as usize,
        };
        if undated > 0 {
            notes.push(format!(
                "undated sentences are left out ({undated}); \
                 give their documents a `time`, or ingest with --time"
            ));
        }
        let thin = match pair.zip(history) {
            Some((pair, statements)) if !can_test(&statements) => Some(self.thin(pair)?),
            _ => None,
        };
        // Describing a finding reads its history and the log, so only those shown are described.
        listed.truncate(top);
        let found = now.with_evidence(listed, &detections, pair)?;
        Ok(Findings { reports: now.reports(found)?, thin, notes })
    }

    /// The findings of the filter's period as they were known at its end, and how many each group
    /// has. Of those that `group` puts together, the `top` are given.
    pub(crate) fn findings_in_period<G: Copy + Eq + std::hash::Hash>(
        &self,
        filter: &DriftFilter,
        top: usize,
        group: impl Fn(Mark, Option<Direction>) -> G,
    ) -> Result<(Vec<Drift>, FxHashMap<G, usize>)> {
        let then = self.during(Period::new(filter.since, filter.until));
        let (mut listed, detections) = then.listed_findings(None, filter)?;
        let mut counts = FxHashMap::default();
        listed.retain(|entry| {
            let count = counts.entry(group(entry.mark, entry.direction())).or_default();
            *count += 1;
            *count <= top
        });
        Ok((then.reports(then.with_evidence(listed, &detections, None)?)?, counts))
    }

    /// The stories that pass `filter`, the strongest first, and the events that they come from.
    fn listed_findings(
        &self,
        pair: Option<PairId>,
        filter: &DriftFilter,
    ) -> Result<(Vec<Listed>, Detections<'_>)> {
        self.check(filter)?;
        let search = DriftSearch { sensitivity: self.sensitivity(filter), period: self.period };
        let is_wanted = |link: PairId| {
            pair.is_none_or(|pair| pair.link() == link) && self.concerns(filter, link)
        };
        let detections = match pair {
            Some(pair) => self.snapshot.detections_of(self.decisions(), search, pair.link()),
            None => self.snapshot.detections(self.decisions(), search, is_wanted),
        };

        let reviewed = self.reviewed_links()?;
        let mut listed = Vec::new();
        detections.for_each(|link, summaries| {
            let mut admitted =
                summaries.iter().filter(|summary| filter.admits(summary.mark())).peekable();
            if admitted.peek().is_some() && !reviewed.contains(&link) && is_wanted(link) {
                listed.extend(admitted.map(|summary| detected(link, summary, None)));
            }
        });
        for link in reviewed.into_iter().filter(|&link| is_wanted(link)) {
            let of_link = self.with_verdicts(link, &detections.of(link).summaries)?;
            listed.extend(of_link.into_iter().filter(|entry| filter.admits(entry.mark)));
        }
        listed.sort_by(strongest_first);

        // A verdict is on the whole story, so a dismissed one must hide the rest of it too.
        let mut stories = by_story(listed);
        stories.retain(|story| {
            filter.admits_verdict(story.verdict) && filter.admits_direction(story.direction())
        });
        Ok((stories, detections))
    }

    /// The findings of a link that has verdicts: those in `summaries`, and those that are gone.
    fn with_verdicts(&self, link: PairId, summaries: &[Summary]) -> Result<Vec<Listed>> {
        let marks: Vec<_> = summaries.iter().map(Summary::mark).collect();
        let (known, gone) = matched(&marks, self.remembered_findings(link)?);
        let verdicts = known.into_iter().map(|finding| finding?.verdict);
        let present = summaries
            .iter()
            .zip(verdicts)
            .map(|(summary, verdict)| detected(link, summary, verdict));
        let remembered = gone.into_iter().map(|finding| Listed {
            link,
            mark: finding.mark,
            score: strength(&finding).1,
            verdict: finding.verdict,
            origin: Origin::Remembered(finding.into()),
            also: Vec::new(),
        });
        Ok(present.chain(remembered).collect())
    }

    /// Gives each of `listed` its evidence and its id. A pair that was `asked` for keeps its order.
    fn with_evidence(
        &self,
        listed: Vec<Listed>,
        detections: &Detections<'_>,
        asked: Option<PairId>,
    ) -> Result<Vec<Found>> {
        let mut all = Vec::new();
        for Listed { link, mark, origin, also, .. } in listed {
            let (event, finding) = match origin {
                Origin::Detected(summary) => {
                    let detected = detections.of(link);
                    let event = detected.event(&summary);
                    let marks: Vec<_> = detected.summaries.iter().map(Summary::mark).collect();
                    let (known, _) = matched(&marks, self.remembered_findings(link)?);
                    let remembered =
                        marks.iter().zip(known).find(|(known_mark, _)| **known_mark == mark);
                    let new = || self.new_finding(link, mark, event.basis, event.score);
                    let finding = remembered.and_then(|(_, known)| known).unwrap_or_else(new);
                    (event, finding)
                }
                Origin::Remembered(finding) => {
                    let (basis, score) = strength(&finding);
                    let statements = self.link_history(link).statements;
                    (Event { score, ..Event::around(mark, basis, &statements) }, *finding)
                }
            };
            all.push(Found { link, order: asked, event, finding, also });
        }
        Ok(all)
    }

    /// The pair that two names make, if it has ever had evidence.
    pub(super) fn known_pair(&self, a: &str, b: &str) -> Result<PairId> {
        let pair = self.snapshot.pair(a, b);
        match self.spelled(pair) {
            Some(_) => Ok(pair),
            None => Err(self.no_evidence(a, b)),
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
        if filter.names.is_empty() && filter.groups.is_empty() {
            return true;
        }
        let matcher = &self.snapshot.matcher;
        let ends = self.snapshot.ends(link).unwrap_or_default();
        let has_group = |group: &String| {
            ends.iter().filter_map(|&name| matcher.entity(name)).any(|entity| entity.is_in(group))
        };
        let has_name = |name: &String| ends.contains(&self.snapshot.name(name));
        let passes_names = filter.names.is_empty() || filter.names.iter().any(has_name);
        passes_names && (filter.groups.is_empty() || filter.groups.iter().any(has_group))
    }

    fn thin(&self, pair: PairId) -> Result<Thin> {
        let [a, b] = self.spelled(pair).unwrap_or_default();
        let note = format!(
            "too thin to test for a slow change, which takes sentences from {FEWEST_UNITS} \
             different days"
        );
        let statements = self.snapshot.view.history(pair);
        let dated = statements.iter().filter(|statement| statement.from.is_some());
        let sentences = self.sentences(dated.take(MOST_THIN_SENTENCES))?;
        Ok(Thin { a, b, kind: "thin".into(), note, sentences })
    }
}

fn detected(link: PairId, summary: &Summary, verdict: Option<Verdict>) -> Listed {
    Listed {
        link,
        mark: summary.mark(),
        score: summary.score(),
        verdict,
        origin: Origin::Detected(*summary),
        also: Vec::new(),
    }
}

/// What `finding` rested on and its score, or the least of both if its store did not keep them.
fn strength(finding: &Finding) -> (Basis, f64) {
    finding.strength.unwrap_or((Basis::Pages(1), Basis::Pages(1).strength()))
}

/// The findings that lead a story, each with the links of the others.
fn by_story(mut listed: Vec<Listed>) -> Vec<Listed> {
    let leaders = leaders(&listed.iter().map(Listed::sourced).collect::<Vec<_>>());
    for (place, &leader) in leaders.iter().enumerate().filter(|(place, leader)| place != *leader) {
        let link = listed[place].link;
        listed[leader].also.push(link);
    }
    let placed = listed.into_iter().zip(leaders).enumerate();
    placed.filter(|(place, (_, leader))| place == leader).map(|(_, (entry, _))| entry).collect()
}

/// Time, kind and link break ties, so that the order is the same on every run.
fn strongest_first(one: &Listed, other: &Listed) -> Ordering {
    let tie = |entry: &Listed| (entry.mark.time, entry.mark.kind, entry.link);
    other.score.total_cmp(&one.score).then_with(|| tie(one).cmp(&tie(other)))
}

//! Scores drift detection against known changes, on the whole store and replayed week by week.
//!
//! A finding or an alert is credited to one known change at most. In the replay, a pair is judged
//! on the statements up to that week alone.

use std::collections::{BTreeMap, BTreeSet};

use relflow_core::id::PairId;
use relflow_core::time::{DAY, Time};
use relflow_drift::{Detector, DriftKind, Event, History, Mark};
use relflow_text::Statement;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Missing, Result};
use crate::query::{DriftFilter, Reader};
use crate::records::KnownChange;
use crate::view::LinkHistory;

/// How well `changed` findings agree with the truth.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct DriftScore {
    /// The true changes.
    pub changes: usize,
    /// Those with a finding within the tolerance.
    pub found: usize,
    /// Their share.
    pub recall: Option<f64>,
    /// The pairs that did not change.
    pub steady: usize,
    /// Those of them with a finding.
    pub false_alarms: usize,
    /// Findings on changing pairs that match no true change.
    pub extra: usize,
    /// The median distance in days from a found change to its finding.
    pub median_error_days: Option<f64>,
    /// The true changes that were alerted in the replay.
    pub alerted: usize,
    /// The steady pairs that were.
    pub false_alerts: usize,
    /// The median number of snippets from a true change until its alert.
    pub median_delay_snippets: Option<f64>,
    /// The pairs of which the store knows nothing. Their changes count as missed.
    pub unknown_pairs: usize,
}

/// A pair whose changes are known.
struct KnownPair {
    /// When it changed. A steady pair has no such time.
    changes: Vec<Time>,
    history: LinkHistory,
    alerts: Vec<Alert>,
}

/// An alert of a change in the replay.
struct Alert {
    mark: Mark,
    /// How many of the pair's statements had come by then.
    statements_seen: usize,
}

impl KnownPair {
    /// Adds the alerts that the statements of `week` raise.
    fn replay_week(&mut self, week: i64, detector: &Detector<'_>) {
        let week_of = |statement: &Statement| statement.from.map(Time::week);
        let LinkHistory { statements, claims, .. } = &self.history;
        let count = statements.partition_point(|statement| week_of(statement) <= Some(week));
        let seen = History {
            statements: &statements[..count],
            claims: &claims[..claims.partition_point(|claim| claim.statement < count)],
        };
        let marks: Vec<_> = self.alerts.iter().map(|alert| alert.mark).collect();
        for event in detector.news(seen, &marks).into_iter().filter(is_change) {
            self.alerts.push(Alert { mark: event.mark, statements_seen: count });
        }
    }

    /// Takes the first alert after `change`, and tells how many statements it needed.
    fn take_alert(&mut self, change: Time) -> Option<usize> {
        let before =
            self.history.statements.partition_point(|statement| statement.from < Some(change));
        let first = self.alerts.iter().position(|alert| alert.statements_seen > before)?;
        Some(self.alerts.remove(first).statements_seen - before)
    }
}

/// Takes the finding nearest to `change` if it is within `tolerance` days, and tells how far it is.
fn take_finding(findings: &mut Vec<Time>, change: Time, tolerance: u32) -> Option<f64> {
    let days_off = |time: &Time| time.0.abs_diff(change.0) as f64 / DAY as f64;
    // The nearest comes last, where it can be taken off.
    findings.sort_by(|one, other| days_off(other).total_cmp(&days_off(one)));
    let nearest = findings.pop_if(|time| days_off(time) <= tolerance.into())?;
    Some(days_off(&nearest))
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let last = values.len().checked_sub(1)?;
    // With an odd count these are the same value.
    let lower = values[last / 2];
    let upper = values[values.len() / 2];
    Some((lower + upper) / 2.0)
}

fn is_change(event: &Event) -> bool {
    event.mark.kind == DriftKind::Changed
}

impl Reader {
    /// Scores the store's findings. One counts if it is within `tolerance` days of a true change.
    pub(crate) fn eval_drift(
        &self,
        known: &[KnownChange],
        tolerance: u32,
        filter: &DriftFilter,
    ) -> Result<DriftScore> {
        self.check(filter)?;
        let mut pairs = self.known_pairs(known);
        if pairs.iter().all(|pair| pair.history.statements.is_empty()) {
            return Err(Missing::NoEvidenceForPairs.into());
        }
        let sensitivity = self.sensitivity(filter);
        let calendar = self.snapshot.view.calendar(None);
        let detector = Detector { calendar: &calendar, sensitivity };
        replay(&mut pairs, &detector);

        let mut score = DriftScore::default();
        let mut errors = Vec::new();
        let mut delays = Vec::new();
        for mut pair in pairs {
            let events = detector.events(pair.history.borrow()).into_iter().filter(is_change);
            let mut findings: Vec<_> = events.map(|event| event.mark.time).collect();
            score.unknown_pairs += usize::from(pair.history.statements.is_empty());
            score.changes += pair.changes.len();
            if pair.changes.is_empty() {
                // A pair without statements could raise no alarm, so it earns no credit as steady.
                score.steady += usize::from(!pair.history.statements.is_empty());
                score.false_alarms += usize::from(!findings.is_empty());
                score.false_alerts += usize::from(!pair.alerts.is_empty());
                continue;
            }
            pair.changes.sort();
            for change in std::mem::take(&mut pair.changes) {
                errors.extend(take_finding(&mut findings, change, tolerance));
                delays.extend(pair.take_alert(change).map(|delay| delay as f64));
            }
            score.extra += findings.len();
        }
        score.found = errors.len();
        score.recall = (score.changes > 0).then(|| score.found as f64 / score.changes as f64);
        score.median_error_days = median(errors);
        score.alerted = delays.len();
        score.median_delay_snippets = median(delays);
        Ok(score)
    }

    /// Gathers the rows of each pair, in whichever order they name it.
    fn known_pairs(&self, known: &[KnownChange]) -> Vec<KnownPair> {
        let mut pairs = BTreeMap::<PairId, KnownPair>::new();
        for KnownChange { a, b, changed } in known {
            let link = self.snapshot.pair(a, b).link();
            let pair = pairs.entry(link).or_insert_with(|| KnownPair {
                changes: Vec::new(),
                history: self.link_history(link),
                alerts: Vec::new(),
            });
            pair.changes.extend(changed);
        }
        pairs.into_values().collect()
    }
}

/// Raises alerts as a running engine would that got each week's documents at its end.
fn replay(pairs: &mut [KnownPair], detector: &Detector<'_>) {
    for pair in pairs {
        let times = pair.history.statements.iter().filter_map(|statement| statement.from);
        for week in times.map(Time::week).collect::<BTreeSet<_>>() {
            pair.replay_week(week, detector);
        }
    }
}

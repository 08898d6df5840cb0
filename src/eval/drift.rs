//! Scores drift detection against known changes, on the whole store and replayed week by week.
//!
//! A finding or an alert is credited to one known change at most. In the replay, a pair is judged
//! on the statements up to that week alone.

use std::collections::{BTreeMap, BTreeSet};

use relflow_core::id::PairId;
use relflow_core::time::{DAY, Time};
use relflow_drift::{Detector, DriftKind, Event, Mark, Space};
use relflow_text::Statement;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Missing, Result};
use crate::query::{DriftFilter, Reader};
use crate::records::KnownChange;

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
    /// The oldest first.
    statements: Vec<Statement>,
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
        let count = self.statements.partition_point(|statement| week_of(statement) <= Some(week));
        let seen = &self.statements[..count];
        // A running engine looks at a pair only when it has new statements.
        if seen.last().and_then(week_of) != Some(week) {
            return;
        }
        let marks: Vec<_> = self.alerts.iter().map(|alert| alert.mark).collect();
        for event in detector.news(seen, &marks).into_iter().filter(is_change) {
            self.alerts.push(Alert { mark: event.mark, statements_seen: count });
        }
    }

    /// Takes the first alert after `change`, and tells how many statements it needed.
    fn take_alert(&mut self, change: Time) -> Option<usize> {
        let before = self.statements.partition_point(|statement| statement.from < Some(change));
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
    pub fn eval_drift(
        &self,
        known: &[KnownChange],
        tolerance: u32,
        filter: &DriftFilter,
    ) -> Result<DriftScore> {
        self.check(filter)?;
        let mut pairs = self.known_pairs(known);
        if pairs.iter().all(|pair| pair.statements.is_empty()) {
            return Err(Missing::NoEvidenceForPairs.into());
        }
        let sensitivity = self.sensitivity(filter);
        self.replay(&mut pairs, sensitivity);

        let space = self.drift_space();
        let calendar = self.snapshot.view.calendar();
        let detector = Detector { space: &space, calendar: &calendar, sensitivity };
        let mut score = DriftScore::default();
        let mut errors = Vec::new();
        let mut delays = Vec::new();
        for mut pair in pairs {
            let events = detector.events(&pair.statements).into_iter().filter(is_change);
            let mut findings: Vec<_> = events.map(|event| event.mark.time).collect();
            score.unknown_pairs += usize::from(pair.statements.is_empty());
            score.changes += pair.changes.len();
            if pair.changes.is_empty() {
                // A pair without statements could raise no alarm, so it earns no credit as steady.
                score.steady += usize::from(!pair.statements.is_empty());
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
            let pair = pairs.entry(link).or_insert_with(|| {
                let (_, statements) = self.story(link);
                KnownPair { changes: Vec::new(), statements, alerts: Vec::new() }
            });
            pair.changes.extend(changed);
        }
        pairs.into_values().collect()
    }

    /// Raises alerts as a running engine would that got each week's documents at its end.
    fn replay(&self, pairs: &mut [KnownPair], sensitivity: f64) {
        let view = &self.snapshot.view;
        let statements = pairs.iter().flat_map(|pair| &pair.statements);
        let weeks: BTreeSet<_> =
            statements.filter_map(|statement| statement.from.map(Time::week)).collect();

        // The times of all pairs' evidence tell how large the store was in each week.
        let mut times = Vec::new();
        view.evidence.for_each(|_, sightings, _| {
            times.extend(sightings.iter().filter_map(|sighting| sighting.validity.from()));
        });
        times.sort_unstable();

        let calendar = view.calendar();
        let mut space = Space::default();
        for week in weeks {
            let so_far = &times[..times.partition_point(|time| time.week() <= week)];
            // The engine too refits its space only when the store has grown enough.
            if space.is_outgrown(so_far.len() as u64) {
                space = view.drift_space(so_far.last().copied());
            }
            let detector = Detector { space: &space, calendar: &calendar, sensitivity };
            for pair in &mut *pairs {
                pair.replay_week(week, &detector);
            }
        }
    }
}

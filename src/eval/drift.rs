//! Scores drift detection against known changes, on the whole store and replayed week by week.

use std::collections::{BTreeMap, BTreeSet};

use relflow_core::id::PairId;
use relflow_core::time::{DAY, Time};
use relflow_drift::{Detector, DriftKind, Event, Mark, Space};
use relflow_text::Statement;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Error, Missing, Result};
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

/// One pair in the replay.
struct FoldLabel {
    changes: Vec<Time>,
    statements: Vec<Statement>,
    /// Each alert, with how many statements had been seen.
    alerts: Vec<(Mark, usize)>,
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some((values.get(values.len().checked_sub(1)? / 2)? + values[values.len() / 2]) / 2.0)
}

fn is_change(event: &Event) -> bool {
    event.mark.kind == DriftKind::Changed
}

impl Reader {
    /// Scores the store's findings. One counts if it is within `tolerance` days of a true change.
    pub fn eval_drift(
        &self,
        truths: &[KnownChange],
        tolerance: u32,
        filter: &DriftFilter,
    ) -> Result<DriftScore> {
        self.check(filter)?;
        let mut cases = BTreeMap::<PairId, FoldLabel>::new();
        for KnownChange { a, b, changed } in truths {
            let link = self.snapshot.matcher.pair(a, b).link();
            let case = || FoldLabel {
                changes: Vec::new(),
                statements: self.story(link).1,
                alerts: Vec::new(),
            };
            cases.entry(link).or_insert_with(case).changes.extend(changed);
        }
        let mut cases: Vec<_> = cases.into_values().collect();
        if cases.iter().all(|case| case.statements.is_empty()) {
            return Err(Error::NotFound(Missing::NoEvidenceForPairs));
        }
        self.replay(&mut cases, self.sensitivity(filter));

        let (space, calendar) = (self.drift_space(), self.snapshot.view.calendar());
        let detector =
            Detector { space: &space, calendar: &calendar, sensitivity: self.sensitivity(filter) };
        let (mut score, mut errors, mut delays) = (DriftScore::default(), Vec::new(), Vec::new());
        for FoldLabel { mut changes, statements, mut alerts } in cases {
            let mut times: Vec<_> = detector
                .events(&statements)
                .into_iter()
                .filter(is_change)
                .map(|event| event.mark.time)
                .collect();
            alerts.retain(|(mark, _)| mark.kind == DriftKind::Changed);
            score.unknown_pairs += usize::from(statements.is_empty());
            score.changes += changes.len();
            if changes.is_empty() {
                score.steady += usize::from(!statements.is_empty());
                score.false_alarms += usize::from(!times.is_empty());
                score.false_alerts += usize::from(!alerts.is_empty());
                continue;
            }
            changes.sort();
            for change in changes {
                let error = |time: &Time| time.0.abs_diff(change.0) as f64 / DAY as f64;
                times.sort_by(|one, other| error(other).total_cmp(&error(one)));
                errors.extend(
                    times.pop_if(|time| error(time) <= tolerance.into()).as_ref().map(error),
                );
                let earlier = statements.partition_point(|said| said.from < Some(change));
                let first = alerts.iter().position(|(_, seen)| *seen > earlier);
                delays.extend(first.map(|first| (alerts.remove(first).1 - earlier) as f64));
            }
            score.extra += times.len();
        }
        Ok(DriftScore {
            found: errors.len(),
            recall: (score.changes > 0).then(|| errors.len() as f64 / score.changes as f64),
            median_error_days: median(errors),
            alerted: delays.len(),
            median_delay_snippets: median(delays),
            ..score
        })
    }

    /// Raises alerts as a running engine would that got each week's documents at its end.
    fn replay(&self, cases: &mut [FoldLabel], sensitivity: f64) {
        let view = &self.snapshot.view;
        let weeks: BTreeSet<_> = cases
            .iter()
            .flat_map(|case| &case.statements)
            .filter_map(|said| said.from.map(Time::week))
            .collect();
        let (mut times, mut space, calendar) = (Vec::new(), Space::default(), view.calendar());
        view.evidence.for_each(|_, sightings, _| {
            times.extend(sightings.iter().filter_map(|sighting| sighting.validity.from()))
        });
        times.sort_unstable();
        for week in weeks {
            let known = &times[..times.partition_point(|time| time.week() <= week)];
            if space.is_outgrown(known.len() as u64) {
                space = view.drift_space(known.last().copied());
            }
            let detector = Detector { space: &space, calendar: &calendar, sensitivity };
            for case in &mut *cases {
                let seen = &case.statements[..case
                    .statements
                    .partition_point(|said| said.from.map(Time::week) <= Some(week))];
                if seen.last().is_some_and(|last| last.from.map(Time::week) == Some(week)) {
                    let marks: Vec<_> = case.alerts.iter().map(|alert| alert.0).collect();
                    case.alerts.extend(
                        detector
                            .news(seen, &marks)
                            .into_iter()
                            .filter(is_change)
                            .map(|event| (event.mark, seen.len())),
                    );
                }
            }
        }
    }
}

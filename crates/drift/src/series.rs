//! A pair's statements as one vector a week, and the changes in that series.
//!
//! A *unit* is one week's statements, or one day's where there are few weeks. The test sees only
//! each unit's mean, so that a long document or a burst of copies is one observation.
//!
//! Invariant: units ascend in time, and each has a statement and a row of the means.

use std::ops::Range;

use ndarray::{Array2, Axis, s};
use relflow_core::time::Time;

use crate::event::{Basis, DriftKind, Event, Mark, NEAREST};
use crate::observation::Observation;
use crate::scan::{SIDE, Split, scan};
use crate::space::Projection;

/// With fewer units than this, a pair is too thin to test.
pub const FEWEST_UNITS: usize = 2 * SIDE;

/// With evidence in fewer weeks than this, a unit is a day.
const FEWEST_WEEKS: usize = 24;

/// A sentence with less than this share of the pair's usual focus is about somebody else.
const LEAST_FOCUS: f64 = 0.3;

/// Years of evidence make even a slight change certain, so it scores this share of its strength.
const SLOW: f64 = 0.6;

/// Two sides whose means have a greater cosine say the same.
const SAME_MEANING: f64 = 0.9;

struct Unit {
    /// The time of its first statement.
    time: Time,
    /// The places of its statements.
    statements: Vec<usize>,
}

/// The units of one pair, with their means.
pub struct Series {
    units: Vec<Unit>,
    means: Array2<f64>,
}

impl Series {
    /// The series of those `observations` that are mainly about the pair.
    pub fn new(observations: &[Observation]) -> Self {
        let least_focus = LEAST_FOCUS * usual_focus(observations);
        let observations: Vec<_> =
            observations.iter().filter(|seen| seen.focus >= least_focus).collect();
        let same_week =
            |one: &&Observation, other: &&Observation| one.time.week() == other.time.week();
        let is_weekly = observations.chunk_by(same_week).count() >= FEWEST_WEEKS;
        let same_unit = |one: &&Observation, other: &&Observation| {
            if is_weekly { same_week(one, other) } else { one.time.day() == other.time.day() }
        };
        let groups: Vec<_> = observations.chunk_by(same_unit).collect();
        // Most pairs are too thin, and need no space.
        if groups.len() < FEWEST_UNITS {
            return Self { units: Vec::new(), means: Array2::zeros((0, 0)) };
        }

        let space = Projection::fit(&observations);
        let mut means = Array2::zeros((groups.len(), space.width()));
        let mut units = Vec::with_capacity(groups.len());
        for (mut mean, group) in means.rows_mut().into_iter().zip(groups) {
            let total: f64 = group.iter().map(|seen| seen.weight).sum();
            for seen in group {
                space.add(seen, seen.weight / total, mean.view_mut());
            }
            let statements = group.iter().map(|seen| seen.statement).collect();
            units.push(Unit { time: group[0].time, statements });
        }
        Self { units, means }
    }

    /// How many units there are: none, or enough to test.
    pub fn len(&self) -> usize {
        self.units.len()
    }

    /// The changes with p ≤ `level`, besides the `known` ones, which must be by time.
    pub fn changes(&self, level: f64, known: &[Mark]) -> Vec<Event> {
        let first_from = |time: Time| self.units.partition_point(|unit| unit.time < time);
        let mut events = Vec::new();
        let mut start = 0;
        // Units within a known change's likely range could be on either side, and are left out.
        for mark in known {
            let end = first_from(Time(mark.earliest.0 + 1));
            events.extend(self.changes_within(start..end.max(start), level));
            start = first_from(mark.latest);
        }
        events.extend(self.changes_within(start..self.len(), level));
        events
    }

    /// The best split of `range`, if its p is at most `level`. Its places count from unit 0.
    fn split(&self, range: Range<usize>, level: f64) -> Option<Split> {
        let offset = range.start;
        let volumes: Vec<_> =
            self.units[range.clone()].iter().map(|unit| unit.statements.len()).collect();
        let split = scan(self.means.slice(s![range, ..]), &volumes);
        let Split { p, at, first, last } = split.filter(|split| split.p <= level)?;
        // Enough sentences make any new turn of phrase certain, though it means the same.
        if self.cosine(offset..offset + at, offset + at..offset + volumes.len()) > SAME_MEANING {
            return None;
        }
        Some(Split { p, at: offset + at, first: offset + first, last: offset + last })
    }

    /// The cosine of the means of two ranges of units.
    fn cosine(&self, one: Range<usize>, other: Range<usize>) -> f64 {
        let [one, other] =
            [one, other].map(|range| self.means.slice(s![range, ..]).sum_axis(Axis(0)));
        one.dot(&other) / (one.dot(&one) * other.dot(&other)).sqrt().max(f64::MIN_POSITIVE)
    }

    /// The best split of any window of two thirds, a third and so on of `range`. A change that is
    /// undone later leaves the two ends alike, and shows only in a window with one of its edges.
    fn split_in_window(&self, range: Range<usize>, level: f64) -> Option<Split> {
        let mut windows = Vec::new();
        let mut length = range.len() * 2 / 3;
        while length >= 2 * FEWEST_UNITS {
            // Windows overlap by half, so no change is near the end of all that hold it.
            let last_start = range.end - length;
            let starts = (range.start..last_start).step_by(length / 2).chain([last_start]);
            windows.extend(starts.map(|start| start..start + length));
            length /= 2;
        }
        // Each window is one more test. Together they add only a quarter to the false alarms.
        let level = level / (4 * windows.len().max(1)) as f64;
        let splits = windows.into_iter().filter_map(|window| self.split(window, level));
        splits.min_by(|one, other| one.p.total_cmp(&other.p))
    }

    /// The ends of the segments that binary segmentation cuts `whole` into, ascending.
    fn segment_ends(&self, whole: Range<usize>, level: f64) -> Vec<usize> {
        let mut ends = vec![whole.end];
        let mut untested = vec![whole];
        while let Some(range) = untested.pop() {
            let split = self.split(range.clone(), level);
            let split = split.or_else(|| self.split_in_window(range.clone(), level));
            if let Some(Split { at, .. }) = split {
                ends.push(at);
                untested.extend([range.start..at, at..range.end]);
            }
        }
        ends.sort_unstable();
        ends
    }

    fn changes_within(&self, whole: Range<usize>, level: f64) -> Vec<Event> {
        let mut events = Vec::new();
        let mut start = whole.start;
        // Other changes in the range may have biased a cut, so each is tested and placed again
        // between its neighbours.
        for &end in &self.segment_ends(whole, level)[1..] {
            let Some(Split { p, at, first, last }) = self.split(start..end, level) else {
                continue;
            };
            let mark = Mark {
                kind: DriftKind::Changed,
                time: self.units[at].time,
                // The change can have come at any time after the last unit before the split.
                earliest: self.units[first - 1].time,
                latest: self.units[last].time,
            };
            let mut before = self.statements(start..at);
            before.drain(..before.len().saturating_sub(NEAREST));
            let mut after = self.statements(at..end);
            after.truncate(NEAREST);
            let event = Event::new(mark, Basis::Test(p), before, after);
            events.push(Event { score: SLOW * event.score, ..event });
            start = at;
        }
        events
    }

    fn statements(&self, range: Range<usize>) -> Vec<usize> {
        self.units[range].iter().flat_map(|unit| &unit.statements).copied().collect()
    }
}

/// The focus that a quarter of `observations` reach.
fn usual_focus(observations: &[Observation]) -> f64 {
    let mut focuses: Vec<_> = observations.iter().map(|seen| seen.focus).collect();
    focuses.sort_by(f64::total_cmp);
    focuses.get(focuses.len() * 3 / 4).copied().unwrap_or(1.0)
}

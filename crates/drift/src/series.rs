//! A pair's statements as one vector a week, and the changes in that series.
//!
//! A *unit* is one week's statements, or one day's where there are few weeks. The test sees only
//! each unit's mean, so that a long document or a burst of copies is one observation.
//!
//! Invariant: units ascend in time, and each has a statement and a row of the means.

use std::ops::Range;

use ndarray::{Array1, Array2, s};
use relflow_core::time::{DAY, Time};
use relflow_text::Statement;

use crate::event::{Basis, DriftKind, Event, Mark};
use crate::gist::Gist;
use crate::scan::{SIDE, Split, scan};
use crate::space::Space;

/// With fewer units than this, a pair is too thin to test.
pub const FEWEST_UNITS: usize = 2 * SIDE;

/// With evidence in fewer weeks than this, a unit is a day.
const FEWEST_WEEKS: usize = 24;

/// Two sentences of at least this many terms that lie almost at one point are copies.
const DISTINCTIVE: usize = 12;

/// A sentence is compared with at most this many before it, in the search for copies.
const MOST_COMPARED: usize = 200;

/// A dated statement, placed in the space.
struct Observation {
    /// Its place among the statements.
    statement: usize,
    time: Time,
    point: Array1<f64>,
    /// Whether it is too long to be repeated by chance.
    is_distinctive: bool,
    /// Whether it ends as a sentence does.
    is_finished: bool,
}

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
    /// The series of those `statements` that have a date and a gist.
    pub fn new(space: &Space, statements: &[Statement]) -> Self {
        let mut observations = observe(space, statements);
        let same_week =
            |one: &Observation, other: &Observation| one.time.week() == other.time.week();
        let is_weekly = observations.chunk_by(same_week).count() >= FEWEST_WEEKS;
        // A story that is copied over several days would otherwise count once for each.
        if !is_weekly {
            observations = without_copies(observations);
        }
        let same_unit = |one: &Observation, other: &Observation| {
            if is_weekly { same_week(one, other) } else { one.time.day() == other.time.day() }
        };
        let groups: Vec<_> = observations.chunk_by(same_unit).collect();

        let mut means = Array2::zeros((groups.len(), space.width()));
        let mut units = Vec::with_capacity(groups.len());
        for (mut mean, group) in means.rows_mut().into_iter().zip(groups) {
            for observation in group {
                mean.scaled_add(1.0 / group.len() as f64, &observation.point);
            }
            let statements = group.iter().map(|observation| observation.statement).collect();
            units.push(Unit { time: group[0].time, statements });
        }
        Self { units, means }
    }

    /// How many units there are.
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
        Some(Split { p, at: offset + at, first: offset + first, last: offset + last })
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
            let before = self.statements(start..at);
            let after = self.statements(at..end);
            events.push(Event { mark, basis: Basis::Test(p), before, after });
            start = at;
        }
        events
    }

    fn statements(&self, range: Range<usize>) -> Vec<usize> {
        self.units[range].iter().flat_map(|unit| &unit.statements).copied().collect()
    }
}

/// Places the statements that have a date and a gist, and are not headings.
fn observe(space: &Space, statements: &[Statement]) -> Vec<Observation> {
    let observations = statements.iter().enumerate().filter_map(|(statement, said)| {
        let time = said.from?;
        let gist = Gist::of(&said.snippet)?;
        Some(Observation {
            statement,
            time,
            point: space.place(&gist),
            is_distinctive: gist.length() >= DISTINCTIVE,
            is_finished: gist.is_finished(),
        })
    });
    let mut observations: Vec<_> = observations.collect();
    // Among whole sentences, the odd line without a closing mark is a heading.
    let unfinished = observations.iter().filter(|seen| !seen.is_finished).count();
    if 10 * unfinished < observations.len() {
        observations.retain(|seen| seen.is_finished);
    }
    observations
}

/// Drops what repeats a sentence of the seven days before.
fn without_copies(all: Vec<Observation>) -> Vec<Observation> {
    let mut kept = Vec::<Observation>::new();
    for next in all {
        let latest = kept.iter().rev().take(MOST_COMPARED);
        let mut recent = latest.take_while(|earlier| next.time.0 - earlier.time.0 < 7 * DAY);
        // The coordinate for the names' order makes a point slightly longer than one, so an inner
        // product above one means nearly the same words in the same order.
        let is_copy =
            next.is_distinctive && recent.any(|earlier| earlier.point.dot(&next.point) > 1.0);
        if !is_copy {
            kept.push(next);
        }
    }
    kept
}

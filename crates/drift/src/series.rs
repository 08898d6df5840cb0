//! A pair's statements as one vector a week, and the changes in that series.

use std::ops::Range;

use ndarray::{Array1, Array2, s};
use relflow_core::time::{DAY, Time};
use relflow_text::Statement;

use crate::gist::Gist;
use crate::scan::{SIDE, Split, scan};
use crate::space::Space;
use crate::{Basis, DriftKind, Event, Mark};

/// With fewer units than this, a pair is too thin to test.
pub const FEWEST_UNITS: usize = 2 * SIDE;

/// With evidence in fewer weeks than this, a unit is a day.
const FEWEST_WEEKS: usize = 24;

/// Two sentences of at least this many terms that lie almost at one point are copies.
const DISTINCTIVE: usize = 12;

struct Observation {
    statement: usize,
    time: Time,
    point: Array1<f64>,
    is_distinctive: bool,
    is_finished: bool,
}

/// The mean of each week, so that one document or one burst of copies is one observation.
pub struct Series {
    /// Each unit's first time, and its statements.
    units: Vec<(Time, Vec<usize>)>,
    means: Array2<f64>,
}

impl Series {
    /// The series of those `statements` that have a date and a gist.
    pub fn new(space: &Space, statements: &[Statement]) -> Self {
        let observations = statements.iter().enumerate().filter_map(|(statement, said)| {
            let (time, gist) = (said.from?, Gist::of(&said.snippet)?);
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
        if 10 * observations.iter().filter(|seen| !seen.is_finished).count() < observations.len() {
            observations.retain(|seen| seen.is_finished);
        }
        let same_week =
            |one: &Observation, other: &Observation| one.time.week() == other.time.week();
        let is_weekly = observations.chunk_by(same_week).count() >= FEWEST_WEEKS;
        if !is_weekly {
            observations = without_copies(observations);
        }
        let same_unit = |one: &Observation, other: &Observation| {
            if is_weekly { same_week(one, other) } else { one.time.day() == other.time.day() }
        };
        let pools: Vec<_> = observations.chunk_by(same_unit).collect();
        let mut means = Array2::zeros((pools.len(), space.width()));
        for (mut mean, pool) in means.rows_mut().into_iter().zip(&pools) {
            pool.iter().for_each(|observation| {
                mean.scaled_add(1.0 / pool.len() as f64, &observation.point)
            });
        }
        let units = pools
            .iter()
            .map(|pool| (pool[0].time, pool.iter().map(|seen| seen.statement).collect()));
        Self { units: units.collect(), means }
    }

    /// How many units there are.
    pub fn len(&self) -> usize {
        self.units.len()
    }

    /// The changes with p ≤ `level`, besides the `known` ones, whose ranges are left out.
    pub fn changes(&self, level: f64, known: &[Mark]) -> Vec<Event> {
        let place = |time: Time| self.units.partition_point(|unit| unit.0 < time);
        let starts = [0].into_iter().chain(known.iter().map(|mark| place(mark.latest)));
        let ends = known.iter().map(|mark| place(Time(mark.earliest.0 + 1))).chain([self.len()]);
        starts
            .zip(ends)
            .flat_map(|(start, end)| self.changes_within(start..end.max(start), level))
            .collect()
    }

    fn split(&self, stretch: Range<usize>, level: f64) -> Option<Split> {
        let volumes: Vec<_> = self.units[stretch.clone()].iter().map(|unit| unit.1.len()).collect();
        let Split { p, at, first, last } =
            scan(self.means.slice(s![stretch.clone(), ..]), &volumes)
                .filter(|split| split.p <= level)?;
        Some(Split {
            p,
            at: stretch.start + at,
            first: stretch.start + first,
            last: stretch.start + last,
        })
    }

    /// The best split of any half, quarter and so on of `stretch`. A change that is undone later
    /// leaves the two ends alike, and shows only in a window that has one of its edges.
    fn hidden_split(&self, stretch: Range<usize>, level: f64) -> Option<Split> {
        let lengths = std::iter::successors(Some(stretch.len() * 2 / 3), |length| Some(length / 2));
        let windows = lengths.take_while(|&length| length >= 2 * FEWEST_UNITS).flat_map(|length| {
            let starts = (stretch.start..stretch.end - length).step_by(length / 2);
            starts.chain([stretch.end - length]).map(move |start| start..start + length)
        });
        let windows: Vec<_> = windows.collect();
        let level = level / (4 * windows.len().max(1)) as f64;
        windows
            .into_iter()
            .filter_map(|window| self.split(window, level))
            .min_by(|one, other| one.p.total_cmp(&other.p))
    }

    /// Binary segmentation; then each cut is tested and placed again between its neighbours.
    fn changes_within(&self, whole: Range<usize>, level: f64) -> Vec<Event> {
        let (mut ends, mut open) = (vec![whole.end], vec![whole.clone()]);
        while let Some(stretch) = open.pop() {
            if let Some(Split { at, .. }) = self
                .split(stretch.clone(), level)
                .or_else(|| self.hidden_split(stretch.clone(), level))
            {
                ends.push(at);
                open.extend([stretch.start..at, at..stretch.end]);
            }
        }
        ends.sort_unstable();
        let (mut start, mut events) = (whole.start, Vec::new());
        let statements = |stretch: Range<usize>| {
            self.units[stretch].iter().flat_map(|unit| unit.1.clone()).collect()
        };
        for &end in &ends[1..] {
            if let Some(Split { p, at, first, last }) = self.split(start..end, level) {
                let [time, earliest, latest] = [at, first - 1, last].map(|unit| self.units[unit].0);
                let mark = Mark { kind: DriftKind::Changed, time, earliest, latest };
                events.push(Event {
                    mark,
                    basis: Basis::Test(p),
                    before: statements(start..at),
                    after: statements(at..end),
                });
                start = at;
            }
        }
        events
    }
}

/// Drops what repeats a sentence of the seven days before.
fn without_copies(all: Vec<Observation>) -> Vec<Observation> {
    let mut kept = Vec::<Observation>::new();
    for next in all {
        let mut recent = kept
            .iter()
            .rev()
            .take(200)
            .take_while(|earlier| next.time.0 - earlier.time.0 < 7 * DAY);
        if !(next.is_distinctive && recent.any(|earlier| earlier.point.dot(&next.point) > 1.0)) {
            kept.push(next);
        }
    }
    kept
}

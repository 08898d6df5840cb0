//! The test for a burst: far more is said of a pair in a few days than its past would give.
//!
//! Hostile and friendly sentences are also counted apart, since a ceasefire need not make a war
//! any louder.
//!
//! Invariant: a window is compared only with the days before it.

use std::ops::Range;

use statrs::function::beta::checked_beta_reg;

use crate::calendar::Calendar;
use crate::observation::{Observation, during};
use crate::tone::Direction;

/// The days before a window that say what is usual.
const BASELINE: i64 = 365;

/// A store that has read for fewer days than this says little about what is usual.
const SHORTEST_BASELINE: i64 = 14;

/// A burst is also this many times as loud as the latest days, or it only continues an earlier one.
const LEAST_RISE: f64 = 2.0;
const LATEST_DAYS: i64 = 45;

/// Added to a baseline's volume, so that a pair that was silent still has a usual rate.
const PRIOR_VOLUME: f64 = 2.0;

/// News comes in clumps, so even the longest past fixes the rate no better than this many sentences.
const MOST_CERTAINTY: f64 = 3.0;

/// Running totals of a pair's weights, with one entry before the first observation and one after
/// each.
pub struct Volumes<'a> {
    observations: &'a [Observation],
    calendar: &'a Calendar,
    all: Vec<f64>,
    hostile: Vec<f64>,
    friendly: Vec<f64>,
}

impl<'a> Volumes<'a> {
    /// The volumes of `observations`, in a store with this `calendar`.
    pub fn new(observations: &'a [Observation], calendar: &'a Calendar) -> Self {
        let running = |share: fn(f64) -> f64| {
            let mut totals = vec![0.0];
            for seen in observations {
                totals.push(totals[totals.len() - 1] + seen.weight * share(seen.tone));
            }
            totals
        };
        Self {
            observations,
            calendar,
            all: running(|_| 1.0),
            hostile: running(|tone| (-tone).max(0.0)),
            friendly: running(|tone| tone.max(0.0)),
        }
    }

    /// The weight of what was said on these `days` in one `direction`, or in any tone.
    pub fn of(&self, days: &Range<i64>, direction: Option<Direction>) -> f64 {
        let totals = match direction {
            None => &self.all,
            Some(Direction::Worse) => &self.hostile,
            Some(Direction::Better) => &self.friendly,
        };
        let before = |day| totals[self.observations.partition_point(|seen| seen.time.day() < day)];
        before(days.end) - before(days.start)
    }

    /// The chance of so much being said in `window` in that `direction`, had nothing happened.
    /// There is none if it is no rise, or the past is too short to judge.
    pub fn chance(&self, window: &Range<i64>, direction: Option<Direction>) -> Option<f64> {
        let store_start = self.calendar.start()?;
        if window.start - store_start < SHORTEST_BASELINE.max(window.end - window.start) {
            return None;
        }
        let preceding = |days: i64| (window.start - days).max(store_start)..window.start;
        let volume = self.of(window, direction);
        let latest = preceding(LATEST_DAYS);
        if volume / length(window) <= LEAST_RISE * self.of(&latest, direction) / length(&latest) {
            return None;
        }

        let baseline = preceding(BASELINE);
        let past = self.of(&baseline, direction) + PRIOR_VOLUME;
        let in_window = during(self.observations, window.start, window.end).len();
        let growth = self.calendar.growth(&baseline, window, in_window);
        let expected = past / length(&baseline) * length(window) * growth;
        Some(negative_binomial_tail(volume, expected, past.min(MOST_CERTAINTY)))
    }
}

fn length(days: &Range<i64>) -> f64 {
    (days.end - days.start) as f64
}

/// The chance of `count` or more, for a Poisson count whose rate is itself uncertain: it has this
/// `mean`, and varies less the greater its gamma `shape` is.
fn negative_binomial_tail(count: f64, mean: f64, shape: f64) -> f64 {
    checked_beta_reg(count, shape, mean / (mean + shape)).unwrap_or(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tail_of_shape_one_is_geometric() {
        assert!((negative_binomial_tail(3.0, 1.0, 1.0) - 0.125).abs() < 1e-12);
    }
}

//! Sudden turns: within days, much more is said of a pair, or it is said in the opposite tone.
//!
//! Every day with a sentence is tried as the start of a turn. The strongest candidates are kept,
//! and silence the weaker ones that tell the same news.
//!
//! Invariant: a turn is dated by a sentence of its own, never earlier.

use std::ops::Range;

use crate::burst::Volumes;
use crate::calendar::Calendar;
use crate::event::{Basis, DriftKind, Event, Mark, NEAREST};
use crate::mood::Mood;
use crate::observation::{Observation, during, places};
use crate::tone::Direction;

/// The lengths of the windows that are tested, in days.
const SHORT: i64 = 3;
const WEEK: i64 = 7;
const LONG: i64 = 28;

/// For this many days after a turn, another the same way is only its echo.
const ECHO: i64 = 12;

/// A long window dates a turn poorly, and one without a tone tells little of it. Each counts for
/// this share of its strength.
const VAGUE: f64 = 0.55;
const TONELESS: f64 = 0.75;

/// The gravest sentence of a turn adds up to this share to its strength.
const GRAVITY_BONUS: f64 = 0.5;

/// A pair is tested on each of its days, so its p-value gets a Bonferroni correction. Neighbouring
/// days give nearly the same test, and this many of them count as one.
const DAYS_FOR_A_TEST: f64 = 4.0;

/// The cap on that correction, without which a pair that is always in the news could never turn.
const MOST_TESTS: f64 = 10.0;

/// The tone before a turn is that of the nearest sentences within this many days.
const MEMORY_DAYS: i64 = 365;

/// A mean tone has a direction from this far from zero, and is a clear one from this far.
const FAINT_TONE: f64 = 0.05;
const CLEAR_TONE: f64 = 0.15;

/// A possible turn.
struct Candidate {
    window: Range<i64>,
    direction: Option<Direction>,
    p: f64,
    score: f64,
}

impl Candidate {
    /// Whether `stronger` accounts for it.
    fn is_explained_by(&self, stronger: &Self) -> bool {
        let gap = self.window.start - stronger.window.start;
        let directions = self.direction.zip(stronger.direction);
        if directions.is_some_and(|(one, other)| one != other) {
            // The first reports of one event come in both tones, and last talks come before a war.
            return (-2 * WEEK..=WEEK).contains(&gap);
        }
        // A window that reaches into the stronger turn borrows its strength.
        let reach = (self.window.end - self.window.start).max(WEEK);
        (-reach..reach.max(ECHO)).contains(&gap)
    }
}

/// Looks for the sudden turns of one pair.
pub struct Turns<'a> {
    observations: &'a [Observation],
    volumes: Volumes<'a>,
    sensitivity: f64,
}

impl<'a> Turns<'a> {
    /// The search among `observations`.
    pub fn new(observations: &'a [Observation], calendar: &'a Calendar, sensitivity: f64) -> Self {
        Self { observations, volumes: Volumes::new(observations, calendar), sensitivity }
    }

    /// The turns, by time.
    pub fn find(&self) -> Vec<Event> {
        let mut days: Vec<_> = self.observations.iter().map(|seen| seen.time.day()).collect();
        days.dedup();
        let tests = (days.len() as f64 / DAYS_FOR_A_TEST).clamp(1.0, MOST_TESTS);
        let least_score = Basis::Test(self.sensitivity / tests).strength();

        // A pair without a past has appeared, and not turned.
        let starts = days.iter().skip(1);
        let windows = starts.flat_map(|&start| [SHORT, WEEK, LONG].map(|days| start..start + days));
        let mut candidates: Vec<_> = windows.flat_map(|window| self.candidates(&window)).collect();
        candidates
            .retain(|candidate| candidate.p <= self.sensitivity && candidate.score >= least_score);
        candidates.sort_by(|one, other| other.score.total_cmp(&one.score));

        let mut kept = Vec::<Candidate>::new();
        for candidate in candidates {
            if !kept.iter().any(|stronger| candidate.is_explained_by(stronger)) {
                kept.push(candidate);
            }
        }
        kept.sort_by_key(|turn| turn.window.start);
        kept.iter().map(|turn| self.event(turn)).collect()
    }

    /// What each test makes of `window`.
    fn candidates(&self, window: &Range<i64>) -> Vec<Candidate> {
        // One sentence is no turn, whatever it says.
        if self.within(window).len() < 2 {
            return Vec::new();
        }
        let after = Mood::of(self.within(window));
        let before = Mood::of(self.before(window.start));
        let mut candidates = Vec::new();
        if let Some(p) = self.volumes.chance(window, None) {
            // Between old enemies, a tone that is less hostile than usual is little worse.
            let direction = Direction::of(1.5 * after.tone() - 0.5 * before.tone(), FAINT_TONE);
            let direction = direction.filter(|way| way.can_end_in(after.tone()));
            candidates.push(self.candidate(window, direction, p));
        }
        let ways = [Direction::Worse, Direction::Better];
        for direction in ways.into_iter().filter(|way| way.can_end_in(after.tone())) {
            let chance = self.chance_of_turn(window, direction, &before, &after);
            candidates.extend(chance.map(|p| self.candidate(window, Some(direction), p)));
        }
        candidates
    }

    /// The lesser chance of two: of a burst in `direction`, and of a reversal of the tone into it.
    fn chance_of_turn(
        &self,
        window: &Range<i64>,
        direction: Direction,
        before: &Mood,
        after: &Mood,
    ) -> Option<f64> {
        let first_day = window.start..window.start + 1;
        let old = direction.sign() * before.tone();
        let new = direction.sign() * after.tone();
        // When a war begins there are more calls for peace too, and that is no turn of its own.
        let leans = new > 0.0 || new - old > CLEAR_TONE;
        if !leans || self.volumes.of(&first_day, Some(direction)) < FAINT_TONE {
            return None;
        }
        let burst = self.volumes.chance(window, Some(direction));
        let is_reversal = old <= -CLEAR_TONE && new >= CLEAR_TONE;
        let reversal = is_reversal.then(|| after.chance_of_difference(before));
        burst.into_iter().chain(reversal).reduce(f64::min)
    }

    fn candidate(&self, window: &Range<i64>, direction: Option<Direction>, p: f64) -> Candidate {
        let mut score = Basis::Test(p).strength();
        if window.end - window.start == LONG {
            score *= VAGUE;
        }
        score *= direction.map_or(TONELESS, |direction| {
            let gravity = |seen: &Observation| seen.focus * seen.tone * direction.sign();
            let first_days = during(self.observations, window.start, window.start + SHORT);
            1.0 + GRAVITY_BONUS * first_days.iter().map(gravity).fold(0.0, f64::max)
        });
        Candidate { window: window.clone(), direction, p, score }
    }

    fn within(&self, window: &Range<i64>) -> &'a [Observation] {
        during(self.observations, window.start, window.end)
    }

    /// What was last said before `day`. After a long silence, one sentence stands for the past.
    fn before(&self, day: i64) -> &'a [Observation] {
        let all = during(self.observations, i64::MIN, day);
        let recent = during(all, day - MEMORY_DAYS, day).len().clamp(1, NEAREST);
        &all[all.len().saturating_sub(recent)..]
    }

    fn event(&self, turn: &Candidate) -> Event {
        let before = self.before(turn.window.start);
        let after = self.within(&turn.window);
        let differs = Mood::of(after).chance_of_difference(&Mood::of(before)) <= self.sensitivity;
        let kind = if differs { DriftKind::Changed } else { DriftKind::Surge };
        let time = after[0].time;
        let first_days = during(after, turn.window.start, turn.window.start + SHORT);
        let latest = first_days[first_days.len() - 1].time;
        Event {
            mark: Mark { kind, time, earliest: time, latest },
            basis: Basis::Test(turn.p),
            score: turn.score,
            direction: turn.direction,
            before: places(before),
            after: places(&after[..after.len().min(NEAREST)]),
        }
    }
}

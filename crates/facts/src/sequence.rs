//! Infers the statuses that a fact went through from what its sentences say, as a hidden Markov model.
//!
//! The hidden state is the status, and a sentence's stance is a noisy sign of it. A change is the
//! likelier the more time has passed, so a few sentences that differ from those around them are
//! taken for misreadings or loose wording.

use relflow_core::time::{DAY, Time};
use relflow_reading::{Nature, Stage, Stance};

use crate::claim::Claim;

const STATES: usize = Stance::ALL.len();

/// For each status, the chance of each stance, both in the order of [`Stance::ALL`]. A headline often
/// says "buys" of a deal that is only agreed.
const EMISSIONS: [[f64; STATES]; STATES] = [
    [0.68, 0.08, 0.22, 0.02],
    [0.22, 0.60, 0.06, 0.12],
    [0.12, 0.04, 0.80, 0.04],
    [0.04, 0.06, 0.15, 0.75],
];

/// From each status to each other: the odds of that change after a long time, and the days in which
/// they rise most of the way to that. A bid may be refused overnight, but takes weeks to close.
const CHANGES: [[(f64, f64); STATES]; STATES] = [
    [STAY, (0.7, 1.0), (0.7, 5.0), (0.1, 10.0)],
    [(0.6, 15.0), STAY, (0.5, 10.0), (0.01, 10.0)],
    [NEVER, (0.1, 10.0), STAY, (0.7, 1.0)],
    [(0.2, 30.0), (0.01, 10.0), (0.4, 30.0), STAY],
];
const STAY: (f64, f64) = (1.0, 0.0);
const NEVER: (f64, f64) = (1e-6, 1.0);

/// The share of those odds that a change has at once.
const SUDDEN: f64 = 0.05;

/// [`EMISSIONS`] is noisier than one sentence is, since sentences of one day repeat each other's
/// errors. This power undoes that for the chance that is reported.
const SHARPNESS: f64 = 2.5;

/// A sentence of this confidence counts in full.
const FULL_CONFIDENCE: f32 = 0.9;

/// A claim counts only with this share of the surest one's confidence. Doubtful ones are often about
/// something else.
const LEAST_SHARE: f32 = 0.3;

/// A date that lies this far before its document makes a sentence a look back.
const LOOK_BACK: i64 = 45 * DAY;

/// What one sentence shows of the status at one time.
#[derive(Clone, Copy, Debug)]
pub struct Observation<'a> {
    pub claim: &'a Claim,
    /// The time that it speaks of: that of its document, unless it looks back.
    pub time: Option<Time>,
    pub stance: Stance,
}

impl<'a> Observation<'a> {
    fn of(claim: &'a Claim, nature: Nature) -> Self {
        let said = claim.said();
        let is_over = claim.until().zip(said).is_some_and(|(until, said)| until.last() < said);
        let stance = match claim.stance() {
            Stance::Asserted if is_over => Stance::Ended,
            Stance::Ended if nature == Nature::Act => Stance::Asserted,
            stance => stance,
        };
        // "Has led Orm since 2011" speaks of the present too, and "bought Orm in 2011" does not.
        let may_look_back = claim.is_recalled() || nature.is_event();
        let then = claim.when().filter(|_| may_look_back).and_then(|when| match stance {
            Stance::Planned => Some(when.start()),
            Stance::Asserted => Some(when.last()),
            _ => None,
        });
        let is_past = |then: &Time| said.is_some_and(|said| then.0 < said.0 - LOOK_BACK);
        Self { claim, time: then.filter(is_past).or(said), stance }
    }

    /// Whether it mentions the fact in passing, and so says nothing of its status at any known time.
    fn is_passing(&self) -> bool {
        let is_open = matches!(self.stance, Stance::Planned | Stance::Asserted);
        self.claim.is_recalled() && is_open && self.claim.when().is_none()
    }

    /// Its chance if the fact has this `status`.
    fn chance_in(&self, status: Stance) -> f64 {
        // A failed bid is still talked of, but not as agreed.
        let is_odd = status == Stance::Denied && self.claim.stage() == Stage::Agreed;
        EMISSIONS[status as usize][self.stance as usize] * if is_odd { 0.25 } else { 1.0 }
    }

    /// How much it counts, from 0 to 1. The sentences of a fact that only a person has found have no
    /// confidence, and count as doubtful ones do.
    pub fn weight(&self) -> f32 {
        match self.claim.confidence() {
            0.0 => 0.5,
            confidence => (confidence / FULL_CONFIDENCE).min(1.0),
        }
    }
}

/// The observations in `claims`, by time, with undated ones first. There is at least one for any.
pub fn observations<'a>(claims: &[&'a Claim], nature: Nature) -> Vec<Observation<'a>> {
    let surest = claims.iter().map(|claim| claim.confidence()).fold(0.0, f32::max);
    let counted = claims.iter().filter(|claim| claim.confidence() >= LEAST_SHARE * surest);
    let mut all: Vec<_> = counted.map(|claim| Observation::of(claim, nature)).collect();
    if !all.iter().all(Observation::is_passing) {
        all.retain(|seen| !seen.is_passing());
    }
    let window = match nature {
        Nature::Act => 3 * DAY,
        Nature::Takeover | Nature::Merger => 365 * DAY,
        _ => 30 * DAY,
    };
    all.sort_by_key(|seen| {
        let said = seen.claim.said();
        (seen.claim.sighting.text, said.is_none(), said, seen.claim.sighting.document)
    });
    // Copies of a wire story count once. A page that goes back to a sentence says it anew.
    all.dedup_by(|copy, first| {
        let [one, other] = [first.claim, copy.claim].map(|claim| claim.sighting);
        let gap =
            first.claim.said().zip(copy.claim.said()).map_or(0, |(first, copy)| copy.0 - first.0);
        one.text == other.text && gap <= window && (one.document != other.document || gap == 0)
    });
    all.sort_by_key(|seen| (seen.time, seen.stance, seen.claim.sighting.text));
    all
}

/// The likeliest status at each of `observations`, by Viterbi's algorithm, and the chance of the last.
pub fn likeliest_statuses(observations: &[Observation<'_>]) -> (Vec<Stance>, f32) {
    let mut best = [1.0; STATES];
    let mut total = [1.0; STATES];
    let mut sources = Vec::with_capacity(observations.len());
    for (place, seen) in observations.iter().enumerate() {
        let days = place.checked_sub(1).map(|last| days_between(&observations[last], seen));
        let age = days_between(&observations[0], seen);
        let odds = |from: usize, to: usize| {
            let (most, pace) = CHANGES[from][to];
            let risen = |days: f64| 1.0 - (1.0 - SUDDEN) * (-days / pace).exp();
            match (days, Stance::ALL[from], Stance::ALL[to]) {
                _ if from == to => 1.0,
                (None, ..) => 0.0,
                // A deal closes weeks after it was first heard of, but days after its last approval.
                (Some(days), Stance::Planned, Stance::Asserted) => {
                    most * risen(days.max(age)).powi(2)
                }
                (Some(days), ..) => most * risen(days),
            }
        };
        let fit = |to: usize| seen.chance_in(Stance::ALL[to]).powf(seen.weight().into());
        let source = |to: usize| greatest(std::array::from_fn(|from| best[from] * odds(from, to)));
        let from: [usize; STATES] = std::array::from_fn(source);
        best = scaled(std::array::from_fn(|to| best[from[to]] * odds(from[to], to) * fit(to)));
        total = scaled(std::array::from_fn(|to| {
            (0..STATES).map(|from| total[from] * odds(from, to)).sum::<f64>() * fit(to)
        }));
        sources.push(from);
    }
    let last = greatest(best);
    let backwards = sources
        .iter()
        .rev()
        .scan(last, |state, from| Some(Stance::ALL[std::mem::replace(state, from[*state])]));
    let mut statuses: Vec<_> = backwards.collect();
    statuses.reverse();
    (statuses, scaled(total.map(|chance| chance.powf(SHARPNESS)))[last] as f32)
}

/// The days from one observation to the next. An unknown time is a long one, and so is an edit.
fn days_between(one: &Observation<'_>, next: &Observation<'_>) -> f64 {
    let [first, second] = [one.claim.sighting, next.claim.sighting];
    let is_edit = first.document == second.document && first.validity != second.validity;
    let times = one.time.zip(next.time).filter(|_| !is_edit);
    times.map_or(f64::INFINITY, |(one, next)| (next.0 - one.0) as f64 / DAY as f64)
}

/// The place of the greatest of `values`.
fn greatest(values: [f64; STATES]) -> usize {
    (0..STATES).max_by(|&one, &other| values[one].total_cmp(&values[other])).unwrap_or(0)
}

/// `values` in the same proportions, with a sum of 1.
fn scaled(values: [f64; STATES]) -> [f64; STATES] {
    let sum: f64 = values.iter().sum();
    values.map(|value| value / sum)
}

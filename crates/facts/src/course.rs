//! What a fact's inferred statuses add up to: its history, its dates in the world, and its stage.

use relflow_core::time::{DAY, Time};
use relflow_reading::{Nature, Stage, Stance};
use relflow_text::Sighting;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::claim::Claim;
use crate::dates::WorldDate;
use crate::sequence::{Observation, likeliest_statuses, observations};
use crate::status::{FactStatus, Step};

/// Reports of an act that lie this close are of one occasion.
const ONE_OCCASION: i64 = 2 * DAY;

/// A plan has reached a stage if this share of the sentences since it began say so.
const STAGE_SHARE: f32 = 0.2;

/// How far a plan has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PlanStage {
    /// It is considered, or reported without confirmation
    Rumoured,
    /// One side has proposed it
    Offered,
    /// It is settled, and not yet done
    Agreed,
}

impl std::fmt::Display for PlanStage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Rumoured => "rumoured",
            Self::Offered => "offered",
            Self::Agreed => "agreed",
        })
    }
}

/// How a fact has gone, by its own sentences.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Course {
    /// Each status in turn, and for an act each occasion.
    pub history: Vec<Step>,
    /// The chance that the last status is right.
    pub status_confidence: f32,
    /// How far it has come, if it is planned.
    pub stage: Option<PlanStage>,
    /// When it began in the world, and ended.
    pub began: Option<WorldDate>,
    /// The second of those.
    pub ended: Option<WorldDate>,
    /// The sentence that set its status.
    pub deciding: Option<Sighting>,
    /// The sentences that count and say that it holds, each with the time that it speaks of.
    pub assertions: Vec<(Time, Claim)>,
    /// The time that the last sentence which counts speaks of.
    pub last_heard: Option<Time>,
    /// About how many such sentences there are.
    pub weight: f32,
}

/// A stretch of observations with one status, and those among them that say so.
struct Run<'a> {
    status: Stance,
    first: Observation<'a>,
    agreeing: Vec<Observation<'a>>,
}

impl Course {
    /// That of a fact of this `nature` with these `claims`, of which there is at least one.
    pub(crate) fn of(claims: &[&Claim], nature: Nature) -> Self {
        let mut seen = observations(claims, nature);
        let has_happened =
            nature == Nature::Act && seen.iter().any(|x| x.stance == Stance::Asserted);
        if has_happened {
            // A later plan or denial is about another occasion.
            seen.retain(|one| one.stance == Stance::Asserted);
        }
        let (statuses, status_confidence) = likeliest_statuses(&seen);
        let runs = runs(&seen, &statuses);
        let last = &runs[runs.len() - 1];
        let asserting = seen.iter().filter(|one| one.stance == Stance::Asserted);
        let mut course = Self {
            status_confidence,
            stage: (last.status == Stance::Planned).then(|| stage(&last.agreeing)),
            deciding: deciding(&last.agreeing),
            assertions: asserting.filter_map(|one| Some((one.time?, *one.claim))).collect(),
            last_heard: seen.last().and_then(|one| one.time),
            weight: seen.iter().map(Observation::weight).sum(),
            ..Self::default()
        };
        if has_happened {
            course.history = occasions(&seen);
            course.began = course.history.iter().filter_map(|step| step.when).min();
            course.ended = course.history.iter().filter_map(|step| step.when).max();
        } else {
            course.history =
                runs.iter().enumerate().map(|(place, run)| run.step(place > 0)).collect();
            course.date(&runs);
        }
        course.keep_in_order(claims.iter().map(|claim| claim.said()).min().flatten());
        course
    }

    /// Sets when it began and ended.
    fn date(&mut self, runs: &[Run<'_>]) {
        let (last, step) = (&runs[runs.len() - 1], self.history[runs.len() - 1]);
        if !matches!(last.status, Stance::Asserted | Stance::Ended) {
            return;
        }
        let held = runs.iter().rposition(|run| run.status == Stance::Asserted);
        // "Led Orm from 2010 to 2015" dates its beginning too.
        let periods = last.agreeing.iter().filter(|one| one.claim.until().is_some());
        let by_period = agreed_date(periods.filter_map(|one| one.claim.when()));
        self.began = by_period.or(held.and_then(|place| self.history[place].when));
        self.ended = match last.status {
            Stance::Ended => step.when,
            _ => agreed_date(last.agreeing.iter().filter_map(|one| one.claim.until())),
        };
        self.began.take_if(|began| self.ended.is_some_and(|ended| ended.last() < began.start()));
    }

    /// Makes the history start with the `first` document, and no step later than the next. A look
    /// back is told later than what followed the time that it speaks of.
    fn keep_in_order(&mut self, first: Option<Time>) {
        for place in (1..self.history.len()).rev() {
            self.history[place - 1].time =
                self.history[place - 1].time.min(self.history[place].time);
        }
        self.history[0].time = first;
    }
}

impl Run<'_> {
    /// Its step in a history. One that `is_change` is news, and so dates itself if no words do.
    fn step(&self, is_change: bool) -> Step {
        let first = self.agreeing.first().unwrap_or(&self.first);
        let date_of = |one: &Observation<'_>| match self.status {
            Stance::Ended => one.claim.until().or(one.claim.when()),
            _ => one.claim.when(),
        };
        let is_news = is_change && !first.claim.is_recalled();
        let implied = first.claim.said().filter(|_| is_news).map(WorldDate::month_of);
        let when = agreed_date(self.agreeing.iter().filter_map(date_of)).or(implied);
        Step { time: first.claim.said(), status: self.status.into(), when }
    }
}

fn runs<'a>(seen: &[Observation<'a>], statuses: &[Stance]) -> Vec<Run<'a>> {
    let mut runs = Vec::<Run<'a>>::new();
    for (&one, &status) in seen.iter().zip(statuses) {
        if runs.last().is_none_or(|run| run.status != status) {
            runs.push(Run { status, first: one, agreeing: Vec::new() });
        }
        runs.last_mut()
            .into_iter()
            .filter(|_| one.stance == status)
            .for_each(|run| run.agreeing.push(one));
    }
    runs
}

/// A step for each occasion on which an act is `seen` to have happened.
fn occasions(seen: &[Observation<'_>]) -> Vec<Step> {
    let step = |one: &Observation<'_>| {
        let said = one.claim.said();
        let implied = said.filter(|_| !one.claim.is_recalled()).map(WorldDate::day_of);
        Step { time: said, status: FactStatus::Asserted, when: one.claim.when().or(implied) }
    };
    let mut steps: Vec<_> = seen.iter().map(step).collect();
    steps.sort_by_key(|step| (step.when, step.time));
    steps.dedup_by(|next, first| match (first.when, next.when) {
        (Some(one), Some(other)) => {
            other.start().0 - one.start().0 <= ONE_OCCASION && !one.contains(other) || one == other
        }
        (one, other) => one == other,
    });
    steps.sort_by_key(|step| (step.time, step.when));
    steps
}

/// The date that most of `dates` allow. Of those, the most precise and then the earliest.
fn agreed_date(dates: impl Iterator<Item = WorldDate>) -> Option<WorldDate> {
    let mut dates: Vec<_> = dates.collect();
    dates.sort_unstable();
    let counts: Vec<_> = dates.chunk_by(WorldDate::eq).map(|same| (same[0], same.len())).collect();
    let support = |date| {
        counts.iter().filter(|(other, _)| other.contains(date)).map(|(_, n)| n).sum::<usize>()
    };
    counts.iter().rev().map(|&(date, _)| date).max_by_key(|&date| support(date))
}

/// The furthest stage that enough of the `planned` sentences give.
fn stage(planned: &[Observation<'_>]) -> PlanStage {
    let is_reached = |stage| {
        let count = planned.iter().filter(|one| one.claim.stage() == stage).count();
        count > 0 && count as f32 >= STAGE_SHARE * planned.len() as f32
    };
    let stages = [(Stage::Agreed, PlanStage::Agreed), (Stage::Offered, PlanStage::Offered)];
    stages
        .into_iter()
        .find(|(stage, _)| is_reached(*stage))
        .map_or(PlanStage::Rumoured, |(_, own)| own)
}

/// The first of the `agreeing` sentences that is about as sure as any of them.
fn deciding(agreeing: &[Observation<'_>]) -> Option<Sighting> {
    let surest = agreeing.iter().map(|one| one.claim.confidence()).fold(0.0, f32::max);
    let sure = agreeing.iter().find(|one| one.claim.confidence() >= 0.9 * surest)?;
    Some(sure.claim.sighting)
}

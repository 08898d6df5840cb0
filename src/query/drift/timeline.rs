//! One pair or name over time: how many sentences it had, of which relations, and where that changed.
//!
//! Invariant: the steps leave no gap, and each dated sentence and each finding is in exactly one.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use relflow_core::time::Time;
use relflow_drift::{Contrast, mean_tone};
use relflow_text::Statement;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::finding::{Drift, DriftFilter};
use crate::error::{Invalid, Missing, NoEvidence, Result};
use crate::query::fact_sentences::rounded;
use crate::query::reader::Reader;
use crate::view::Period;

/// How many of a pair's leading words sort the sentences that no label fits.
const LEADING_WORDS: usize = 8;

/// What the sentences are called that nothing sorts.
const OTHER: &str = "other";

/// If no length is asked for, the steps are as short as they can be with about this many.
const USUAL_BUCKETS: i64 = 40;

/// The most rows in a timeline.
const MOST_BUCKETS: usize = 20_000;

/// The length of a timeline's steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Every {
    /// A day in UTC
    Day,
    /// A week from Monday
    Week,
    /// A calendar month
    Month,
    /// Three months from January, April, July or October
    Quarter,
    /// A calendar year
    Year,
}

impl Every {
    /// The first day of the step that `date` is in, and the length of a step.
    fn step(self, date: Date) -> (Date, jiff::Span) {
        match self {
            Self::Day => (date, 1.day()),
            Self::Week => {
                let days_in = i32::from(date.weekday().to_monday_zero_offset());
                (date.saturating_sub(days_in.days()), 1.week())
            }
            Self::Month => (date.first_of_month(), 1.month()),
            Self::Quarter => {
                let months_in = i32::from((date.month() - 1) % 3);
                (date.saturating_sub(months_in.months()).first_of_month(), 3.months())
            }
            Self::Year => (date.first_of_year(), 1.year()),
        }
    }

    /// The finest steps of which [`USUAL_BUCKETS`] cover this many days.
    fn fitting(days: i64) -> Self {
        let steps = [(Self::Day, 1), (Self::Week, 7), (Self::Month, 30), (Self::Quarter, 91)];
        let finest = steps.into_iter().find(|(_, length)| days <= USUAL_BUCKETS * length);
        finest.map_or(Self::Year, |(every, _)| every)
    }
}

/// One step of a pair's timeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Bucket {
    /// The first name.
    pub a: String,
    /// The second name.
    pub b: String,
    /// When the step starts.
    pub time: Time,
    /// How many sentences were first said in it.
    pub snippets: usize,
    /// Those sentences by relation: a label where one fits, else a leading word, else `other`.
    pub mix: BTreeMap<String, usize>,
    /// The findings whose likeliest time is in it.
    pub changes: Vec<Drift>,
    /// The tone of its sentences, from −1 for hostile to 1 for friendly; none without any.
    pub tone: Option<f64>,
}

impl Reader {
    /// The dated evidence for `a : b` in steps of `every`, or of a length that suits it.
    pub fn timeline(&self, a: &str, b: &str, every: Option<Every>) -> Result<Vec<Bucket>> {
        self.timeline_within(a, b, every, Period::default())
    }

    /// The same for what was first said within `period`.
    pub(crate) fn timeline_within(
        &self,
        a: &str,
        b: &str,
        every: Option<Every>,
        period: Period,
    ) -> Result<Vec<Bucket>> {
        let pair = self.known_pair(a, b)?;
        let history = self.snapshot.view.history(pair);
        let dated = said_within(&history, period);
        let asked = (a.into(), b.into());
        let changes = self.findings(Some(&asked), &filter_for(period), usize::MAX)?.reports;

        let contrast = Contrast::new(&dated, &[]);
        let words = contrast.words(LEADING_WORDS);
        let relation = |statement: &Statement| match self.fitting_label(pair, &[statement]) {
            Some(label) => label,
            None => contrast.leading_word(statement, &words).unwrap_or(OTHER).into(),
        };
        let names = self.spelled(pair).unwrap_or_default();
        buckets(&names, &dated, changes, every, relation)?.ok_or_else(|| {
            let (a, b) = asked;
            if history.iter().all(|statement| statement.from.is_none()) {
                return Missing::NoDatedEvidence { a, b }.into();
            }
            Missing::NoEvidence { a, b, why: NoEvidence::NotInPeriod }.into()
        })
    }

    /// The same for all pairs of `name`, without findings. Its mix is by the other name, and a
    /// sentence counts once, for the one that stands with `name` most often.
    pub(crate) fn name_timeline(
        &self,
        name: &str,
        every: Option<Every>,
        period: Period,
    ) -> Result<Vec<Bucket>> {
        let pairs = self.pairs_of(name)?;
        let histories: Vec<_> =
            pairs.iter().map(|&pair| self.snapshot.view.history(pair)).collect();
        let mut by_pair: Vec<_> =
            histories.iter().map(|history| said_within(history, period)).collect();
        by_pair.sort_by_key(|dated| Reverse(dated.len()));
        let leading: Vec<_> = by_pair
            .iter()
            .take(LEADING_WORDS)
            .filter_map(|dated| Some(dated.first()?.pair))
            .collect();

        let mut sentences = FxHashSet::default();
        let mut dated = by_pair.concat();
        dated.retain(|statement| sentences.insert((statement.last.document, statement.last.span)));
        dated.sort_by_key(|statement| statement.from);
        let counterpart = |statement: &Statement| {
            let names =
                leading.contains(&statement.pair).then(|| self.spelled(statement.pair)).flatten();
            names.map_or(OTHER.into(), |[_, other]| other)
        };
        let [spelling, _] = self.spelled(pairs[0]).unwrap_or_default();
        let undated = || {
            Missing::UnknownName(format!(
                "no dated sentence pairs {name:?} with another name{}",
                period.describe()
            ))
        };
        Ok(buckets(&[spelling, String::new()], &dated, Vec::new(), every, counterpart)?
            .ok_or_else(undated)?)
    }
}

/// Those of `history` that were first said within `period`, whether or not they still stand.
fn said_within(history: &[Statement], period: Period) -> Vec<&Statement> {
    let is_within = |time| {
        period.since.is_none_or(|since| since <= time) && period.end().is_none_or(|end| time <= end)
    };
    history.iter().filter(|statement| statement.from.is_some_and(is_within)).collect()
}

fn filter_for(period: Period) -> DriftFilter {
    DriftFilter { since: period.since, until: period.at, ..DriftFilter::default() }
}

/// The steps of the `dated` statements, which are in order of time, unless there is nothing to show.
fn buckets(
    [a, b]: &[String; 2],
    dated: &[&Statement],
    changes: Vec<Drift>,
    every: Option<Every>,
    kind: impl Fn(&Statement) -> String,
) -> Result<Option<Vec<Bucket>>> {
    // A withdrawal comes after the last sentence, so the findings' times count too.
    let mut times: Vec<_> = dated.iter().filter_map(|statement| statement.from).collect();
    times.extend(changes.iter().map(|change| change.time));
    let (Some(&first), Some(&last)) = (times.iter().min(), times.iter().max()) else {
        return Ok(None);
    };
    let starts = step_starts(first, last, every)?;
    let place = |time| starts.partition_point(|&start| start <= time).saturating_sub(1);

    let empty = |&time: &Time| Bucket {
        a: a.clone(),
        b: b.clone(),
        time,
        snippets: 0,
        mix: BTreeMap::new(),
        changes: Vec::new(),
        tone: None,
    };
    let mut buckets: Vec<_> = starts.iter().map(empty).collect();
    let step_of = |statement: &Statement| statement.from.map_or(0, place);
    for step in dated.chunk_by(|one, next| step_of(one) == step_of(next)) {
        let bucket = &mut buckets[step_of(step[0])];
        bucket.snippets += step.len();
        bucket.tone = mean_tone(step).map(|tone| rounded(tone as f32));
        for statement in step {
            *bucket.mix.entry(kind(statement)).or_default() += 1;
        }
    }
    for change in changes {
        buckets[place(change.time)].changes.push(change);
    }
    Ok(Some(buckets))
}

/// When each of the steps that cover `first` to `last` starts.
fn step_starts(first: Time, last: Time, every: Option<Every>) -> Result<Vec<Time>> {
    let every = every.unwrap_or(Every::fitting(last.day() - first.day()));
    let (start, step) = every.step(first.date());
    let dates = start.series(step).take_while(|start| *start <= last.date());
    // One more than the most shows that there are too many, without making them all.
    let starts: Vec<_> = dates.map(Time::midnight).take(MOST_BUCKETS + 1).collect();
    if starts.len() > MOST_BUCKETS {
        return Err(Invalid::TooManySteps { first, last, most: MOST_BUCKETS }.into());
    }
    Ok(starts)
}

//! One pair over time: how much was said, what, and where that changed.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use relflow_core::time::Time;
use relflow_drift::Contrast;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Drift, DriftFilter};
use crate::error::{Error, Invalid, Missing, Result};
use crate::query::Reader;

/// How many of a pair's leading words sort the sentences that no label fits.
const THEMES: usize = 8;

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
        let back = |span: jiff::Span| date.saturating_sub(span);
        match self {
            Self::Day => (date, 1.day()),
            Self::Week => {
                (back(i32::from(date.weekday().to_monday_zero_offset()).days()), 1.week())
            }
            Self::Month => (date.first_of_month(), 1.month()),
            Self::Quarter => {
                (back(i32::from((date.month() - 1) % 3).months()).first_of_month(), 3.months())
            }
            Self::Year => (date.first_of_year(), 1.year()),
        }
    }

    /// The finest steps of which forty cover so many days.
    fn fitting(days: i64) -> Self {
        let steps = [(Self::Day, 1), (Self::Week, 7), (Self::Month, 30), (Self::Quarter, 91)];
        steps.into_iter().find(|(_, length)| days <= 40 * length).map_or(Self::Year, |step| step.0)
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
}

impl Reader {
    /// The dated evidence for `a : b` in steps of `every`, or of a length that suits it.
    pub fn timeline(&self, a: &str, b: &str, every: Option<Every>) -> Result<Vec<Bucket>> {
        let pair = self.known_pair(a, b)?;
        let history = self.snapshot.view.history(pair);
        let dated: Vec<_> = history.iter().filter(|said| said.from.is_some()).collect();
        let changes = self
            .findings(Some(&(a.into(), b.into())), &DriftFilter::default(), usize::MAX)?
            .reports;
        let times = || {
            dated
                .iter()
                .filter_map(|said| said.from)
                .chain(changes.iter().map(|change| change.time))
        };
        let (first, last) = times().min().zip(times().max()).ok_or_else(|| {
            Error::NotFound(Missing::NoDatedEvidence { a: a.into(), b: b.into() })
        })?;
        let (start, step) =
            every.unwrap_or(Every::fitting(last.day() - first.day())).step(first.date());
        let [a, b] = self.spelled(pair).unwrap_or_default();
        let starts =
            start.series(step).take_while(|start| *start <= last.date()).map(Time::midnight);
        let empty = |time| Bucket {
            a: a.clone(),
            b: b.clone(),
            time,
            snippets: 0,
            mix: BTreeMap::new(),
            changes: Vec::new(),
        };
        let mut buckets: Vec<_> = starts.map(empty).take(MOST_BUCKETS + 1).collect();
        if buckets.len() > MOST_BUCKETS {
            return Err(Error::Invalid(Invalid::TooManySteps { first, last, most: MOST_BUCKETS }));
        }
        let starts: Vec<_> = buckets.iter().map(|bucket| bucket.time).collect();
        let place = |time| starts.partition_point(|&start| start <= time).saturating_sub(1);
        let themes = Contrast::new(&dated, &[]);
        for (said, time) in dated.iter().filter_map(|&said| Some((said, said.from?))) {
            let relation = self
                .fitting_label(pair, &[said])
                .unwrap_or_else(|| themes.leading_word(said, THEMES).unwrap_or("other").into());
            let bucket = &mut buckets[place(time)];
            bucket.snippets += 1;
            *bucket.mix.entry(relation).or_default() += 1;
        }
        changes.into_iter().for_each(|change| buckets[place(change.time)].changes.push(change));
        Ok(buckets)
    }
}

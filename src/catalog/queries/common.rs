//! Parameters that several queries share.

use relflow_core::time::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::catalog::output::Format;
use crate::error::{Invalid, Result};
use crate::records::{Pair, Rejected};
use crate::sources::Parsed;
use crate::view::Period;

/// One pair.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct OnePair {
    /// The first name
    pub a: String,
    /// The second name
    pub b: String,
}

impl OnePair {
    /// The two names.
    pub fn names(&self) -> (&str, &str) {
        (&self.a, &self.b)
    }
}

/// How many rows are wanted.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Top {
    /// How many to show
    #[serde(default = "Top::usual")]
    #[schemars(title = "K", range(min = 1))]
    pub top: usize,
}

impl Top {
    /// How many are shown unless the user says.
    pub const fn usual() -> usize {
        10
    }
}

/// How many rows are wanted, where a program gets all unless it says.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct PageSize {
    /// How many to show [default: 30, or all in JSON]
    #[schemars(title = "K", range(min = 1))]
    pub top: Option<usize>,
}

impl PageSize {
    /// How many rows a person is shown unless they say.
    const USUAL: usize = 30;

    /// The most rows in an answer of this `format`.
    pub fn size(&self, format: Format) -> usize {
        self.top.unwrap_or(if format == Format::Json { usize::MAX } else { Self::USUAL })
    }
}

/// The pairs that two repeated parameters make. Each is its name and its values.
pub fn zipped(
    (first_name, firsts): (&'static str, &[String]),
    (second_name, seconds): (&'static str, &[String]),
) -> Result<Vec<Pair>> {
    if firsts.len() != seconds.len() {
        return Err(Invalid::UnpairedParameters(first_name, second_name).into());
    }
    Ok(firsts.iter().cloned().zip(seconds.iter().cloned()).collect())
}

/// Adds the pairs of a file to two repeated parameters, and returns its unreadable rows. Each of
/// those leaves an empty pair, so that the answers line up with the file.
pub fn unzip_into(
    rows: Vec<Parsed<Pair>>,
    firsts: &mut Vec<String>,
    seconds: &mut Vec<String>,
) -> Vec<Rejected> {
    let mut rejected = Vec::new();
    for row in rows {
        let (first, second) = row.map_err(|record| rejected.push(record)).unwrap_or_default();
        firsts.push(first);
        seconds.push(second);
    }
    rejected
}

/// Splits `NAME=VALUE`. Fails with what is wrong.
pub fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().into(), value.trim().into()))
}

/// A period that is written as `SINCE..AT`, where either end may be left out.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PeriodText(pub Period);

impl TryFrom<String> for PeriodText {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (since, at) = text.split_once("..").ok_or("write it as 2020..2022-06-30")?;
        let end = |text: &str| match text {
            "" => Ok(None),
            date => Time::read(date, None).map(Some).map_err(|cause| cause.to_string()),
        };
        Ok(Self(Period::new(end(since)?, end(at)?)))
    }
}

impl From<PeriodText> for String {
    fn from(PeriodText(period): PeriodText) -> Self {
        let [since, at] =
            [period.since, period.at].map(|end| end.map(Self::from).unwrap_or_default());
        format!("{since}..{at}")
    }
}

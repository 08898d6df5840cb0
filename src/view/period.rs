//! The span of document time that a question is about.

use relflow_core::time::{DAY, Time};
use relflow_core::validity::Validity;
use relflow_text::Statement;
use serde::{Deserialize, Serialize};

/// Which evidence a question is about. The default is what the documents say now.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(default)]
#[non_exhaustive]
pub struct Period {
    /// Use only what was first said on or after this date
    pub since: Option<Time>,
    /// Use what the documents said on this date
    pub at: Option<Time>,
}

impl Period {
    /// What was first said at or after `since`, and stood at `at`. A plain date as `at` means the
    /// end of that day. Undated evidence belongs to no period that has either bound.
    pub fn new(since: Option<Time>, at: Option<Time>) -> Self {
        Self { since, at }
    }

    /// From `from` up to, but without, `until`.
    pub(crate) fn between(from: Option<Time>, until: Option<Time>) -> Self {
        Self { since: from, at: until.map(|until| Time(until.0 - 1)) }
    }

    /// The period in words, or nothing for the present.
    pub(crate) fn describe(&self) -> String {
        let bounds = [(" since", self.since), (" as of", self.at)];
        bounds
            .iter()
            .filter_map(|(word, time)| Some(format!("{word} {}", time.as_ref()?.date())))
            .collect()
    }

    /// The last instant of the period.
    pub(crate) fn end(&self) -> Option<Time> {
        self.at.map(|at| if at.0 % DAY == 0 { Time(at.0 + DAY - 1) } else { at })
    }

    /// Whether `statement` belongs to the period.
    pub(crate) fn holds(&self, statement: &Statement) -> bool {
        self.covers(statement.from, statement.last.validity)
    }

    /// Whether what was first said at `from`, and last in a version of this `validity`, belongs to
    /// the period.
    pub(crate) fn covers(&self, from: Option<Time>, validity: Validity) -> bool {
        let stands = match self.end() {
            None => validity.is_current(),
            Some(end) => {
                from.is_some_and(|from| from <= end)
                    && (validity.is_current() || validity.until() > Some(end))
            }
        };
        stands && from >= self.since
    }
}

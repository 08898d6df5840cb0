//! The settings that a store remembers.

use std::time::Duration;

use relflow_core::settings::{Counting, LONGEST_PATTERN, Learning};
use relflow_method::cluster::Rule;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Invalid, Result};
use crate::platform::Budget;

/// When the engine refits without being asked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Schedule {
    /// Whether it does so at all.
    pub auto_refit: bool,
    /// The longest wait between refits.
    pub refit_every: Interval,
    /// The share of snippets that must change to bring a refit forward.
    pub refit_change: f64,
}

/// Every setting of a store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// What is counted.
    #[serde(flatten)]
    pub counting: Counting,
    /// What is learned.
    #[serde(flatten)]
    pub learning: Learning,
    /// When it is learned.
    #[serde(flatten)]
    pub schedule: Schedule,
    /// How readily drift is reported.
    #[serde(default)]
    pub sensitivity: Sensitivity,
    /// How long superseded and withdrawn versions are kept; for ever if unset.
    pub retention: Option<Interval>,
    /// The heap that an engine aims to stay within; if unset, it follows the machine's memory.
    #[serde(default)]
    pub memory: Option<Size>,
}

/// The accepted chance of a false `changed` for one pair.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sensitivity(pub f64);

impl Default for Sensitivity {
    fn default() -> Self {
        Self(0.005)
    }
}

impl Default for Schedule {
    fn default() -> Self {
        let refit_every = Interval(Duration::from_secs(3600));
        Self { auto_refit: true, refit_every, refit_change: 0.1 }
    }
}

impl Settings {
    /// The heap that an engine aims to stay within.
    pub fn budget(&self) -> Budget {
        /// Where every sentence is read, the network sets the pace, and larger buffers gain nothing.
        const ENOUGH_TO_READ: u64 = 1 << 30;
        match self.memory {
            Some(Size(bytes)) => Budget(bytes),
            None if self.counting.counts_readings() => {
                Budget(Budget::default().0.min(ENOUGH_TO_READ))
            }
            None => Budget::default(),
        }
    }

    /// How patterns are clustered.
    pub fn cluster_rule(&self) -> Rule {
        Rule::of(self.counting.profile, self.learning)
    }

    /// Each setting's name and value.
    pub fn list(&self) -> serde_json::Map<String, Value> {
        match serde_json::to_value(self) {
            Ok(Value::Object(map)) => map,
            _ => serde_json::Map::new(),
        }
    }

    /// Changes one setting, named as in [`list`](Self::list) or by the paper's letter.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let name = match name {
            "L" => "max_length",
            "g" => "max_gap",
            "G" => "max_total_gap",
            "N" => "min_count",
            "θ" => "theta",
            "γ" => "gamma",
            "u" => "upper",
            "l" => "lower",
            other => &other.replace('-', "_"),
        };
        let mut all = self.list();
        let known = all.keys().cloned().collect::<Vec<_>>().join(", ");
        let slot = all
            .get_mut(name)
            .ok_or_else(|| Error::Invalid(Invalid::UnknownSetting { name: name.into(), known }))?;
        *slot = match value {
            "auto" | "forever" => Value::Null,
            _ => serde_json::from_str(value).unwrap_or_else(|_| value.into()),
        };
        let changed = serde_json::from_value::<Self>(all.into()).map_err(|cause| cause.to_string());
        *self = changed.and_then(Self::checked).map_err(|cause| {
            Error::Invalid(Invalid::BadSetting { name: name.into(), value: value.into(), cause })
        })?;
        Ok(())
    }

    fn checked(self) -> Result<Self, String> {
        let Self { counting, learning, schedule, sensitivity, .. } = self;
        let sane = |value: Option<f64>| value.is_none_or(|value| (1e-6..=1e6).contains(&value));
        let rules = [
            ((2..=LONGEST_PATTERN).contains(&counting.max_length), "2 to 8"),
            (counting.max_gap <= 4, "0 to 4"),
            (counting.max_total_gap <= 8, "0 to 8"),
            (counting.max_patterns > 0 && learning.max_clustered > 0, "above 0"),
            ((1..=1_000_000).contains(&counting.min_count), "1 to 1000000"),
            ((1..=1_000_000).contains(&counting.min_snippets), "1 to 1000000"),
            ((0.0..=1.0).contains(&learning.theta), "0 to 1"),
            ([learning.gamma, learning.upper, learning.lower].into_iter().all(sane), "1e-6 to 1e6"),
            (schedule.refit_change > 0.0, "above 0"),
            (sensitivity.0 > 0.0 && sensitivity.0 <= 0.5, "above 0 and at most 0.5"),
        ];
        match rules.iter().find(|(holds, _)| !holds) {
            Some((_, range)) => Err(format!("it must be {range}")),
            None => Ok(self),
        }
    }
}

/// A positive length of time, written like `90s`, `15m`, `1h 30m` or `7d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Interval(pub Duration);

impl TryFrom<String> for Interval {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let days_are_24_hours = jiff::SpanRelativeTo::days_are_24_hours();
        let span = text.parse::<jiff::Span>().and_then(|span| span.to_duration(days_are_24_hours));
        let span = span.ok().filter(jiff::SignedDuration::is_positive);
        span.map(|span| Self(span.unsigned_abs()))
            .ok_or_else(|| format!("{text:?} is not a length of time such as 90s, 15m, 2h or 7d"))
    }
}

impl From<Interval> for String {
    fn from(Interval(duration): Interval) -> Self {
        format!("{:#}", jiff::SignedDuration::try_from(duration).unwrap_or_default())
    }
}

/// An amount of memory, written like `4GiB` or `500 MB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "String")]
pub struct Size(pub u64);

impl TryFrom<Value> for Size {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let parsed = || Some(value.as_str()?.parse::<bytesize::ByteSize>().ok()?.as_u64());
        let bytes = value.as_u64().or_else(parsed).filter(|&bytes| bytes >= 1 << 20);
        bytes.map(Self).ok_or_else(|| "it must be a size of 1MiB or more, such as 4GiB".into())
    }
}

impl From<Size> for String {
    /// In the largest unit that loses nothing.
    fn from(Size(bytes): Size) -> Self {
        let units = [("GiB", 1 << 30), ("GB", 1_000_000_000), ("MiB", 1 << 20), ("MB", 1_000_000)];
        let exact = units.into_iter().find(|&(_, unit)| bytes.is_multiple_of(unit));
        let (name, unit) = exact.unwrap_or(("B", 1));
        format!("{}{name}", bytes / unit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_kept_exactly() {
        for (given, kept) in [("4GiB", "4GiB"), ("1.5 gb", "1500MB"), ("1048577", "1048577B")] {
            let mut settings = Settings::default();
            settings.set("memory", given).unwrap();
            assert_eq!(settings.list()["memory"], kept);
        }
        assert!(Settings::default().set("memory", "4").is_err());
    }

    #[test]
    fn settings_change_by_name_or_letter() {
        let mut settings = Settings::default();
        for (name, value) in [("L", "6"), ("gamma", "1"), ("refit-every", "2d"), ("u", "auto")] {
            settings.set(name, value).unwrap();
        }
        assert_eq!(settings.counting.max_length, 6);
        assert_eq!(settings.learning.gamma, Some(1.0));
        assert_eq!(settings.schedule.refit_every.0.as_secs(), 172_800);
    }

    #[test]
    fn a_bad_value_changes_nothing() {
        let mut settings = Settings::default();
        for (name, value) in [("L", "99"), ("theta", "2"), ("nope", "1"), ("refit_every", "0s")] {
            assert!(settings.set(name, value).is_err(), "{name}");
        }
        assert_eq!(settings, Settings::default());
    }
}

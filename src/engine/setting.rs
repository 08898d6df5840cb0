//! The settings that a store remembers, as typed values.

use std::time::Duration;

use super::options::Options;
use crate::query::Reader;
use crate::records::{Interval, Settings};

impl Options {
    /// Changes a stored setting. Opening fails if the value is out of its range.
    pub fn with(self, setting: Setting) -> Self {
        let (name, value) = setting.written();
        self.set(name, value)
    }
}

impl Reader {
    /// The value of every setting.
    pub fn settings(&self) -> Vec<Setting> {
        Setting::all(&self.snapshot.settings)
    }
}

/// A setting with its value. `docs/settings.md` has the ranges and the defaults.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Setting {
    /// L: the most tokens in a pattern.
    MaxLength(usize),
    /// g: the most tokens that one gap skips.
    MaxGap(usize),
    /// G: the most tokens that all gaps skip together.
    MaxTotalGap(usize),
    /// N: the least total at which a pattern is kept.
    MinCount(u32),
    /// The fewest distinct snippets at which a discovered pair counts.
    MinSnippets(u32),
    /// θ: the cosine above which a pattern joins a cluster.
    Theta(f64),
    /// γ: how strongly ITML holds to its constraints. The profile chooses if unset.
    Gamma(Option<f64>),
    /// u: the distance that similar pairs should stay under. The profile chooses if unset.
    Upper(Option<f64>),
    /// l: the distance that dissimilar pairs should exceed. The profile chooses if unset.
    Lower(Option<f64>),
    /// Whether the engine refits without being asked.
    AutoRefit(bool),
    /// The longest wait between refits.
    RefitEvery(Duration),
    /// The share of snippets that must change to bring a refit forward.
    RefitChange(f64),
    /// The accepted chance of a false `changed` finding for one pair.
    Sensitivity(f64),
    /// How long superseded and withdrawn versions are kept; for ever if unset.
    Retention(Option<Duration>),
    /// The most patterns of one snippet, in the default profile.
    MaxPatterns(usize),
    /// The most patterns that are clustered, in the default profile.
    MaxClustered(usize),
    /// The bytes of heap that the engine aims to stay within; a quarter of the machine's if unset.
    Memory(Option<u64>),
    /// Whether the reader reads every sentence that has a pair, though no fact needs it.
    ReadAll(bool),
}

impl Setting {
    fn all(settings: &Settings) -> Vec<Self> {
        vec![
            Self::MaxLength(settings.counting.max_length),
            Self::MaxGap(settings.counting.max_gap),
            Self::MaxTotalGap(settings.counting.max_total_gap),
            Self::MinCount(settings.counting.min_count),
            Self::MinSnippets(settings.counting.min_snippets),
            Self::Theta(settings.learning.theta),
            Self::Gamma(settings.learning.gamma),
            Self::Upper(settings.learning.upper),
            Self::Lower(settings.learning.lower),
            Self::AutoRefit(settings.schedule.auto_refit),
            Self::RefitEvery(settings.schedule.refit_every.0),
            Self::RefitChange(settings.schedule.refit_change),
            Self::Sensitivity(settings.sensitivity.0),
            Self::Retention(settings.retention.map(|interval| interval.0)),
            Self::MaxPatterns(settings.counting.max_patterns),
            Self::MaxClustered(settings.learning.max_clustered),
            Self::Memory(settings.memory.map(|size| size.0)),
            Self::ReadAll(settings.counting.read_all),
        ]
    }

    /// Its name and its value, as a user writes them.
    fn written(self) -> (&'static str, String) {
        let or_auto = |value: Option<f64>| value.map_or("auto".into(), |value| value.to_string());
        match self {
            Self::MaxLength(value) => ("max_length", value.to_string()),
            Self::MaxGap(value) => ("max_gap", value.to_string()),
            Self::MaxTotalGap(value) => ("max_total_gap", value.to_string()),
            Self::MinCount(value) => ("min_count", value.to_string()),
            Self::MinSnippets(value) => ("min_snippets", value.to_string()),
            Self::Theta(value) => ("theta", value.to_string()),
            Self::Gamma(value) => ("gamma", or_auto(value)),
            Self::Upper(value) => ("upper", or_auto(value)),
            Self::Lower(value) => ("lower", or_auto(value)),
            Self::AutoRefit(value) => ("auto_refit", value.to_string()),
            Self::RefitEvery(value) => ("refit_every", Interval(value).into()),
            Self::RefitChange(value) => ("refit_change", value.to_string()),
            Self::Sensitivity(value) => ("sensitivity", value.to_string()),
            Self::MaxPatterns(value) => ("max_patterns", value.to_string()),
            Self::ReadAll(value) => ("read_all", value.to_string()),
            Self::MaxClustered(value) => ("max_clustered", value.to_string()),
            Self::Memory(value) => {
                ("memory", value.map_or("auto".into(), |bytes| bytes.to_string()))
            }
            Self::Retention(value) => {
                ("retention", value.map_or("forever".into(), |kept| Interval(kept).into()))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stored_setting_has_a_variant_that_sets_it() {
        let mut wanted = Settings::default();
        for (name, value) in [("L", "6"), ("gamma", "2"), ("retention", "2d"), ("memory", "2GiB")] {
            wanted.set(name, value).unwrap();
        }
        let all = Setting::all(&wanted);
        // The profile is fixed when a store is made, and has a method of its own.
        assert_eq!(all.len() + 1, wanted.list().len());
        let options = all.into_iter().fold(Options::default(), Options::with);
        assert_eq!(options.settings(None).unwrap(), wanted);
    }
}

//! When one name is the story: the days on which far more is said of it, and the best headline of those.

use std::collections::BTreeSet;
use std::ops::Range;

use relflow_text::is_content_word;
use rustc_hash::FxHashMap;

/// A story is told within this many days.
const DAYS: i64 = 2;

/// It has at least this many documents, and this many times as many as usual.
const FEWEST_DOCUMENTS: usize = 3;
const LEAST_RISE: f64 = 1.8;

/// Added to the usual number, so that a name which was never mentioned has one.
const PRIOR_DOCUMENTS: f64 = 0.7;

/// A word of the story counts as if this share of the earlier sentences had it besides.
const PRIOR_SHARE: f64 = 0.02;

/// The busiest days of `period`, and how large a story they are. `days` has the day of each document
/// that mentions a name, ascending, and tells what is usual from the day `first` on.
pub fn busiest_days(days: &[i64], first: i64, period: Range<i64>) -> Option<(Range<i64>, f64)> {
    let count = |range: &Range<i64>| {
        days.partition_point(|day| *day < range.end)
            - days.partition_point(|day| *day < range.start)
    };
    let starts = days.iter().filter(|day| period.contains(day));
    // Of equals the last is taken, so the order is reversed for the earliest to win.
    let busiest = starts.rev().map(|&day| day..period.end.min(day + DAYS)).max_by_key(count)?;
    let before = first.min(busiest.start)..busiest.start;
    let rate = count(&before) as f64 / (before.end - before.start).max(1) as f64;
    let documents = count(&busiest);
    let rise = documents as f64 / (rate * DAYS as f64 + PRIOR_DOCUMENTS);
    (documents >= FEWEST_DOCUMENTS && rise >= LEAST_RISE)
        .then(|| (busiest, documents as f64 * rise.ln()))
}

/// The place of the one of `sentences` that best says what they have in common, and `earlier` ones on
/// the same name do not.
pub fn most_typical(sentences: &[&str], earlier: &[&str]) -> Option<usize> {
    let (now, before) = (shares(sentences), shares(earlier));
    let own = 1.0 / sentences.len() as f64;
    let weight = |stem: &String| {
        let usual = before.get(stem).copied().unwrap_or(0.0) + PRIOR_SHARE;
        (now[stem] - own) * (now[stem] / usual).ln().max(0.0)
    };
    let merit = |sentence: &&str| {
        let stems = stems(sentence);
        stems.iter().map(weight).sum::<f64>() / (stems.len() as f64 + 4.0).sqrt()
    };
    let merits = sentences.iter().map(merit).enumerate().rev();
    merits.max_by(|one, other| one.1.total_cmp(&other.1)).map(|(place, _)| place)
}

fn stems(sentence: &str) -> BTreeSet<String> {
    let lower = sentence.to_lowercase();
    let words = lower.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| is_content_word(word)).map(|word| word.chars().take(5).collect()).collect()
}

/// The share of `sentences` that have each stem.
fn shares(sentences: &[&str]) -> FxHashMap<String, f64> {
    let mut shares = FxHashMap::default();
    for stem in sentences.iter().flat_map(|sentence| stems(sentence)) {
        *shares.entry(stem).or_default() += 1.0 / sentences.len() as f64;
    }
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_name_is_no_story_and_a_burst_is_dated_by_its_first_day() {
        let mut days: Vec<_> = (0..60).flat_map(|day| [day; 3]).collect();
        assert_eq!(busiest_days(&days, 0, 50..57), None);
        days.extend([53; 9].into_iter().chain([54; 5]));
        days.sort_unstable();
        assert_eq!(busiest_days(&days, 0, 50..57).map(|(days, _)| days), Some(53..55));
    }

    #[test]
    fn the_headline_has_the_words_that_are_new_and_shared() {
        let now = [
            "Orm shares fall",
            "Orm files for bankruptcy",
            "Bankrupt Orm owes a great deal to many",
        ];
        assert_eq!(most_typical(&now, &["Orm shares rise", "Orm shares fall"]), Some(1));
    }
}

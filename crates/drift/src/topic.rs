//! What several statements are about, and in what tone.

use std::collections::{BTreeMap, BTreeSet};

use relflow_text::Statement;

use crate::gist::Gist;

/// A theme describes statements if this share of them has it.
const LEAST_SHARE: f64 = 0.25;

/// At most so many themes are named.
const MOST_THEMES: usize = 2;

/// The commonest themes of `statements` in words, such as "fighting and sanctions".
pub fn leading_themes(statements: &[&Statement]) -> Option<String> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for gist in statements.iter().filter_map(|said| Gist::of(&said.snippet)) {
        for title in gist.themes().map(|theme| theme.title).collect::<BTreeSet<_>>() {
            *counts.entry(title).or_default() += 1;
        }
    }
    let mut themes: Vec<_> = counts.into_iter().collect();
    themes.retain(|&(_, count)| count as f64 >= LEAST_SHARE * statements.len() as f64);
    themes.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let titles: Vec<_> = themes.into_iter().take(MOST_THEMES).map(|(title, _)| title).collect();
    (!titles.is_empty()).then(|| titles.join(" and "))
}

/// The mean tone of those `statements` that have a gist, each weighed by its focus.
pub fn mean_tone(statements: &[&Statement]) -> Option<f64> {
    let mut sum = 0.0;
    let mut weight = 0.0;
    for gist in statements.iter().filter_map(|said| Gist::of(&said.snippet)) {
        sum += gist.focus() * gist.tone();
        weight += gist.focus();
    }
    (weight > 0.0).then(|| sum / weight)
}

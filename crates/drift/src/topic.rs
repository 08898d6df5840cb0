//! What several statements are about, and in what tone.

use std::collections::{BTreeMap, BTreeSet};

use relflow_text::Statement;

use crate::gist::Gist;

/// A theme describes statements if this share of them has it.
const LEAST_SHARE: f64 = 0.25;

/// What the other side has too counts this much against a theme or a word.
const SHARED_DISCOUNT: f64 = 0.6;

/// At most this many of a theme's words are named.
const MOST_WORDS: usize = 2;

/// The share of some statements that have each theme, and each word of a theme.
#[derive(Default)]
struct Shares<'a> {
    themes: BTreeMap<&'static str, f64>,
    words: BTreeMap<(&'static str, &'a str), f64>,
}

impl<'a> Shares<'a> {
    fn of(statements: &[&'a Statement]) -> Self {
        let mut shares = Self::default();
        let share = 1.0 / statements.len() as f64;
        for gist in statements.iter().filter_map(|said| Gist::of(&said.snippet)) {
            let words: BTreeSet<_> =
                gist.themes().map(|(theme, word)| (theme.title, word)).collect();
            for title in words.iter().map(|&(title, _)| title).collect::<BTreeSet<_>>() {
                *shares.themes.entry(title).or_default() += share;
            }
            for word in words {
                *shares.words.entry(word).or_default() += share;
            }
        }
        shares
    }
}

/// The keys of `own` that are `wanted`, those that set it apart from `other` first.
fn ranked<K: Copy + Ord>(
    shares: &BTreeMap<K, f64>,
    other: &BTreeMap<K, f64>,
    wanted: impl Fn(K, f64) -> bool,
) -> Vec<K> {
    let merit = |key: &K| shares[key] - SHARED_DISCOUNT * other.get(key).copied().unwrap_or(0.0);
    let mut keys: Vec<_> =
        shares.keys().copied().filter(|&key| wanted(key, shares[&key])).collect();
    keys.sort_by(|one, other| merit(other).total_cmp(&merit(one)));
    keys
}

/// The theme that best sets `side` apart from `other`, with its words: "sanctions (tariffs)".
pub fn leading_theme(side: &[&Statement], other: &[&Statement]) -> Option<String> {
    let of_side = Shares::of(side);
    let other = Shares::of(other);
    let theme = *ranked(&of_side.themes, &other.themes, |_, share| share >= LEAST_SHARE).first()?;
    let words =
        ranked(&of_side.words, &other.words, |(title, word), _| title == theme && word != theme);
    let words: Vec<_> = words.into_iter().take(MOST_WORDS).map(|(_, word)| word).collect();
    Some(if words.is_empty() { theme.into() } else { format!("{theme} ({})", words.join(", ")) })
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

//! What several statements are about, and in what tone.

use std::collections::BTreeMap;

use relflow_reading::STARTERS;
use relflow_text::Statement;

use crate::gist::Gist;

/// A relation describes statements if this share of them states it.
const LEAST_SHARE: f64 = 0.25;

/// What the other side has too counts this much against it.
const SHARED_DISCOUNT: f64 = 0.6;

/// The share of `statements` in which the reader finds each starter.
fn shares(statements: &[&Statement]) -> BTreeMap<u8, f64> {
    let mut shares = BTreeMap::new();
    for gist in statements.iter().filter_map(|said| Gist::of(said)) {
        for stated in gist.stated() {
            *shares.entry(stated.starter).or_default() += 1.0 / statements.len() as f64;
        }
    }
    shares
}

/// The starter relation that best sets `side` apart from `other`, if one does.
pub fn leading_topic(side: &[&Statement], other: &[&Statement]) -> Option<&'static str> {
    let other = shares(other);
    let merit = |(starter, share): (u8, f64)| {
        (starter, share - SHARED_DISCOUNT * other.get(&starter).copied().unwrap_or(0.0))
    };
    let common = shares(side).into_iter().filter(|(_, share)| *share >= LEAST_SHARE);
    let (starter, merit) = common.map(merit).max_by(|one, other| one.1.total_cmp(&other.1))?;
    (merit > 0.0).then_some(STARTERS[usize::from(starter)].relation)
}

/// The mean tone of those `statements` that have a gist, each weighed by its focus.
pub fn mean_tone(statements: &[&Statement]) -> Option<f64> {
    let mut sum = 0.0;
    let mut weight = 0.0;
    for gist in statements.iter().filter_map(|said| Gist::of(said)) {
        sum += gist.focus() * gist.tone();
        weight += gist.focus();
    }
    (weight > 0.0).then(|| sum / weight)
}

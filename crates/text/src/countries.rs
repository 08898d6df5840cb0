//! Countries, and the adjectives that stand for them.

use std::sync::LazyLock;

use relflow_core::id::NameId;
use rustc_hash::FxHashMap;

use crate::folding::folded_id;

/// Each adjective with its country.
fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("../data/countries.txt").lines();
    let countries = lines.filter_map(|line| line.split_once(": "));
    countries
        .flat_map(|(country, adjectives)| adjectives.split(", ").map(move |one| (one, country)))
}

/// The country of the adjective with this folded key.
pub fn country_of(adjective: NameId) -> Option<&'static str> {
    static COUNTRIES: LazyLock<FxHashMap<NameId, &str>> = LazyLock::new(|| {
        all().map(|(adjective, country)| (folded_id(adjective), country)).collect()
    });
    COUNTRIES.get(&adjective).copied()
}

/// The adjectives of the country with this folded key.
pub fn adjectives_of(country: NameId) -> &'static [&'static str] {
    static ADJECTIVES: LazyLock<FxHashMap<NameId, Vec<&str>>> = LazyLock::new(|| {
        let mut adjectives = FxHashMap::<_, Vec<_>>::default();
        for (adjective, country) in all() {
            adjectives.entry(folded_id(country)).or_default().push(adjective);
        }
        adjectives
    });
    ADJECTIVES.get(&country).map_or(&[], Vec::as_slice)
}

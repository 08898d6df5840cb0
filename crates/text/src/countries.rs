//! Countries: their codes, the forms of their names, their adjectives and their capitals.
//!
//! `docs/names.md` credits the lists that `data/countries.txt` draws on.

use std::sync::LazyLock;

use relflow_core::id::NameId;
use rustc_hash::FxHashMap;

use crate::folding::folded_id;

/// A country, or a nation within one.
#[derive(Debug)]
pub struct Country {
    /// Its ISO 3166 code, if it has one.
    pub code: Option<&'static str>,
    /// Its usual name.
    pub name: &'static str,
    other_names: Vec<&'static str>,
    adjectives: Vec<&'static str>,
    /// The spellings of its capital, if that may speak for it.
    capitals: Vec<&'static str>,
}

static COUNTRIES: LazyLock<Vec<Country>> =
    LazyLock::new(|| include_str!("../data/countries.txt").lines().map(Country::parse).collect());

type Index = FxHashMap<NameId, &'static Country>;

/// The countries by the folded keys of these `spellings`.
fn index(spellings: fn(&Country) -> Vec<&'static str>) -> Index {
    let entries = |country| spellings(country).into_iter().map(move |x| (folded_id(x), country));
    COUNTRIES.iter().flat_map(entries).collect()
}

impl Country {
    fn parse(line: &'static str) -> Self {
        let mut cells = line.split('|').map(str::trim);
        let mut list = || -> Vec<_> {
            cells.next().unwrap_or_default().split(", ").filter(|item| !item.is_empty()).collect()
        };
        let (code, name) = (list().pop(), list().pop().unwrap_or_default());
        Self { code, name, other_names: list(), adjectives: list(), capitals: list() }
    }

    /// The country that has a name with this folded key.
    pub fn named(name: NameId) -> Option<&'static Self> {
        static INDEX: LazyLock<Index> =
            LazyLock::new(|| index(|country| [&[country.name], &*country.other_names].concat()));
        INDEX.get(&name).copied()
    }

    /// The country of the adjective with this folded key.
    pub(crate) fn of_adjective(adjective: NameId) -> Option<&'static Self> {
        static INDEX: LazyLock<Index> =
            LazyLock::new(|| index(|country| country.adjectives.clone()));
        INDEX.get(&adjective).copied()
    }

    /// The country of the capital with this folded key.
    pub(crate) fn of_capital(capital: NameId) -> Option<&'static Self> {
        static INDEX: LazyLock<Index> = LazyLock::new(|| index(|country| country.capitals.clone()));
        INDEX.get(&capital).copied()
    }

    /// The words that may stand for it without naming it.
    pub(crate) fn stand_ins(&self) -> impl Iterator<Item = &'static str> {
        self.adjectives.iter().chain(&self.capitals).copied()
    }
}

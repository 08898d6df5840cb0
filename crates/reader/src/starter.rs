//! The built-in, model-written phrases for common relations. They are in data/.

use std::sync::LazyLock;

use relflow_core::name_type::NameType;
use serde::{Deserialize, Serialize};

/// One of the two names of a fact `a : b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    /// The first name, X.
    A,
    /// The second name, Y.
    B,
}

/// A common relation, with phrases that teach it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Starter {
    /// The set that it is in: `business`, `people` or `world`.
    pub set: &'static str,
    /// The relation's name.
    pub relation: &'static str,
    /// Whether it holds both ways.
    pub is_symmetric: bool,
    /// The types that its names must have. A side is open where names are often given a wrong
    /// type: the phrases then tell the usual one.
    pub types: [Option<NameType>; 2],
    /// The side of which there is one at a time for each name on the other side: `A` for "X is the
    /// chief executive of Y".
    pub one_at_a_time: Option<Side>,
    /// Its phrases.
    pub phrases: Vec<String>,
}

const SETS: [(&str, &str); 3] = [
    ("business", include_str!("../data/business.txt")),
    ("people", include_str!("../data/people.txt")),
    ("world", include_str!("../data/world.txt")),
];

/// Every starter, set by set.
pub fn starters() -> &'static [Starter] {
    static ALL: LazyLock<Vec<Starter>> = LazyLock::new(|| {
        let sections = SETS.into_iter().flat_map(|(set, text)| {
            text.split("\n[").skip(1).filter_map(move |section| parse(set, section))
        });
        sections.collect()
    });
    &ALL
}

/// Reads `relation] type type options`, and below it phrases that are parted by `|` or by lines.
fn parse(set: &'static str, section: &'static str) -> Option<Starter> {
    let (relation, rest) = section.split_once(']')?;
    let (header, body) = rest.split_once('\n')?;
    let header: Vec<_> = header.split_whitespace().collect();
    let [a, b, options @ ..] = &header[..] else { return None };

    let required = |written: &str| {
        let name = written.strip_suffix('!')?;
        NameType::ALL.into_iter().find(|name_type| name_type.as_str() == name)
    };
    let typed = |phrase: &str, letter: &str, written: &str| match written.trim_end_matches('!') {
        "any" => phrase.to_owned(),
        _ if phrase.contains(&format!("{letter}:")) => phrase.to_owned(),
        name => phrase.replace(letter, &format!("{letter}:{name}")),
    };
    let phrases = body.split(['|', '\n']).map(str::trim).filter(|phrase| !phrase.is_empty());
    let sides = [("one-a", Side::A), ("one-b", Side::B)];
    Some(Starter {
        set,
        relation,
        is_symmetric: options.contains(&"symmetric"),
        types: [required(a), required(b)],
        one_at_a_time: sides.iter().find(|(option, _)| options.contains(option)).map(|side| side.1),
        phrases: phrases.map(|phrase| typed(&typed(phrase, "X", a), "Y", b)).collect(),
    })
}

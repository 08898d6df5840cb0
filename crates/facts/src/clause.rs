//! The part of a sentence that speaks of its two names.
//!
//! "Acme, which plans to expand, bought Birch after talks failed" states no plan and no failure of
//! the purchase. So only the words up to the nearest boundary on each side are kept, and asides
//! between the names are dropped.

use relflow_text::{Class, Snippet, Term, is_content_word};

/// At most this many words count on either side of the names.
const REACH: usize = 7;

/// Words that open another clause.
const BOUNDARIES: &[&str] = &[
    "after",
    "although",
    "amid",
    "as",
    "because",
    "before",
    "but",
    "despite",
    "following",
    "since",
    "though",
    "when",
    "where",
    "which",
    "while",
    "who",
];

/// The words around the two names, in lower case, without other names.
#[derive(Debug, Default)]
pub struct Clause<'a> {
    /// Those before the name that stands first.
    pub before: Vec<&'a str>,
    /// Those between the two.
    pub between: Vec<&'a str>,
    /// Those after the other.
    pub after: Vec<&'a str>,
    /// Whether the clause ends in a question mark.
    pub is_question: bool,
}

impl<'a> Clause<'a> {
    /// The clause around the X and the Y of `snippet` that stand closest.
    pub fn of(snippet: &'a Snippet) -> Self {
        let terms: Vec<_> = snippet.terms().collect();
        let Some([first, second]) = closest(&terms) else { return Self::default() };
        let mut before = outside(terms[..first].iter().rev());
        before.reverse();
        let rest = &terms[second + 1..];
        Self {
            before,
            between: without_asides(&terms[first + 1..second]),
            after: outside(rest.iter()),
            is_question: rest
                .iter()
                .find(|term| is_boundary(term))
                .is_some_and(|end| end.text == "?"),
        }
    }

    /// Whether nothing between the names says what they did, as in "X and Y" or "of X by Y".
    pub fn is_light(&self) -> bool {
        !self.between.iter().any(|word| is_content_word(word))
    }
}

/// The places of the X and the Y with the fewest terms between them, in the order of the text.
fn closest(terms: &[Term<'_>]) -> Option<[usize; 2]> {
    let is_masked = |&at: &usize| matches!(terms[at].class, Class::X | Class::Y);
    let masks: Vec<_> = (0..terms.len()).filter(is_masked).collect();
    let neighbours = masks.windows(2).map(|two| [two[0], two[1]]);
    neighbours
        .filter(|&[first, second]| terms[first].class != terms[second].class)
        .min_by_key(|[first, second]| second - first)
}

fn is_boundary(term: &Term<'_>) -> bool {
    let is_mark = matches!(term.text, "," | ";" | ":" | "." | "?" | "!" | "(" | ")" | "—" | "–");
    term.name_type.is_none() && (is_mark || BOUNDARIES.contains(&term.text))
}

/// The term's text, if it is a word that is no part of a name.
fn word<'a>(term: &Term<'a>) -> Option<&'a str> {
    (term.is_word() && term.name_type.is_none()).then_some(term.text)
}

/// The words of `terms` up to the first boundary.
fn outside<'a, 'b>(terms: impl Iterator<Item = &'b Term<'a>>) -> Vec<&'a str>
where
    'a: 'b,
{
    terms.take_while(|term| !is_boundary(term)).filter_map(word).take(REACH).collect()
}

/// The words of `terms`, without those in brackets or between two commas.
fn without_asides<'a>(terms: &[Term<'a>]) -> Vec<&'a str> {
    let is_comma = |term: &Term<'_>| term.text == ",";
    let first_comma = terms.iter().position(is_comma).unwrap_or(0);
    let last_comma = terms.iter().rposition(is_comma).unwrap_or(0);
    // In "X, the former head of the firm, Y" the aside is all that there is.
    let has_words_after = terms[last_comma..].iter().any(|term| word(term).is_some());
    let aside = if has_words_after { first_comma..last_comma } else { 0..0 };

    let mut words = Vec::new();
    let mut is_in_brackets = false;
    for (at, term) in terms.iter().enumerate() {
        match term.text {
            "(" => is_in_brackets = true,
            ")" => is_in_brackets = false,
            _ if is_in_brackets || aside.contains(&at) => {}
            _ => words.extend(word(term)),
        }
    }
    words
}

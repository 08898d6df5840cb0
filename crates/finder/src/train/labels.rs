//! Turns the large model's labels into examples, mending or leaving out its known kinds of slip.
//!
//! That model tags pieces of words, so it sometimes breaks a name in parts or takes in a mark
//! beside it. Every name that comes out of here starts and ends with a whole word.

use relflow_core::name_type::{NameType, Span};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::example::TaggedSentence;
use crate::token::{Shape, TaggerToken};

/// A line that tools/finder/label.py writes.
#[derive(Deserialize)]
pub struct Labelled {
    text: String,
    /// Start and end in code points, and type.
    names: Vec<(usize, usize, NameType)>,
}

/// Words that have capitals without being names, and that the large model often takes for names.
const GENERIC: [&str; 24] = [
    "Company",
    "Corporation",
    "Group",
    "Firm",
    "Bank",
    "Board",
    "Board of Directors",
    "Government",
    "CEO",
    "CFO",
    "CTO",
    "COO",
    "VP",
    "IPO",
    "ETF",
    "GDP",
    "LNG",
    "LED",
    "GPS",
    "DNA",
    "IT",
    "TV",
    "PC",
    "AI",
];

/// The examples that are fit to learn from.
pub(super) fn examples(labelled: &[Labelled]) -> Vec<TaggedSentence> {
    let mut examples: Vec<TaggedSentence> = labelled.iter().filter_map(Labelled::example).collect();
    mend_stray_types(&mut examples);
    examples
}

/// A name that has one type at least four times in five gets that type everywhere.
fn mend_stray_types(examples: &mut [TaggedSentence]) {
    let mut votes: FxHashMap<String, [u32; 4]> = FxHashMap::default();
    for example in examples.iter() {
        for name in &example.names {
            let text = example.slice(name.start, name.end).to_owned();
            votes.entry(text).or_default()[name.name_type as usize] += 1;
        }
    }
    for example in examples {
        for name in &mut example.names {
            let of_name = votes[&example.text[name.start as usize..name.end as usize]];
            let total: u32 = of_name.iter().sum();
            let usual =
                NameType::ALL.into_iter().find(|&usual| 5 * of_name[usual as usize] >= 4 * total);
            name.name_type = usual.unwrap_or(name.name_type);
        }
    }
}

impl Labelled {
    /// The example, unless the labels are too doubtful to learn from.
    fn example(&self) -> Option<TaggedSentence> {
        let mut example = TaggedSentence { text: self.text.clone(), names: Vec::new() };
        let tokens = example.tokens();
        for name in self.joined_names()? {
            let inside = |token: &&TaggerToken| name.start < token.end && token.start < name.end;
            let within: Vec<TaggerToken> = tokens.iter().filter(inside).copied().collect();
            if let [first, .., last] | [first @ last] = trimmed(&within) {
                let text = example.slice(first.start, last.end);
                if GENERIC.contains(&text.strip_prefix("The ").unwrap_or(text)) {
                    continue;
                }
                // The model calls all of "Oslo-based" `other`, which "Oslo" is not.
                let is_base = self.text[last.end as usize..].starts_with("-based");
                let name_type = match name.name_type {
                    NameType::Other if is_base => NameType::Place,
                    name_type => name_type,
                };
                example.names.push(Span { start: first.start, end: last.end, name_type });
            }
        }
        let is_sound = example.names.windows(2).all(|pair| may_follow(&example, pair[0], pair[1]))
            && example.names.iter().all(|name| is_balanced(example.slice(name.start, name.end)));
        is_sound.then_some(example)
    }

    /// The names by byte, with those that touch joined under the type of the longer.
    fn joined_names(&self) -> Option<Vec<Span>> {
        let starts = self.text.char_indices().map(|(at, _)| at as u32);
        let offsets: Vec<u32> = starts.chain([self.text.len() as u32]).collect();
        let mut names: Vec<Span> = Vec::new();
        for &(start, end, name_type) in &self.names {
            let name = Span { start: *offsets.get(start)?, end: *offsets.get(end)?, name_type };
            match names.last_mut() {
                Some(last) if last.end == name.start => {
                    // In "Oslo-based" the tail is tagged `other`, and is trimmed afterwards.
                    let is_longer = name.end - name.start > last.end - last.start;
                    if is_longer && name_type != NameType::Other {
                        last.name_type = name_type;
                    }
                    last.end = name.end;
                }
                _ => names.push(name),
            }
        }
        Some(names)
    }
}

/// Without marks at the ends, or the small words that a hyphen ties on: "anti-", "-based".
fn trimmed(mut tokens: &[TaggerToken]) -> &[TaggerToken] {
    let is_hyphen = |token: &TaggerToken| token.suffix == u32::from(b'-');
    let is_mark = |token: &TaggerToken| token.shape == Shape::Mark && token.length == 1;
    loop {
        tokens = match tokens {
            [first, rest @ ..] if first.shape == Shape::Mark => rest,
            [rest @ .., last] if is_mark(last) => rest,
            [first, hyphen, rest @ ..] if is_hyphen(hyphen) && is_prefix(first) => rest,
            [rest @ .., hyphen, last] if is_hyphen(hyphen) && is_participle(last) => rest,
            _ => return tokens,
        };
    }
}

fn is_prefix(token: &TaggerToken) -> bool {
    ["anti", "pro", "non", "ex"].map(crate::hash::word).contains(&token.key)
}

fn is_participle(token: &TaggerToken) -> bool {
    let is_irregular = ["born", "held", "run", "made", "built", "bound", "speaking", "language"]
        .map(crate::hash::word)
        .contains(&token.key);
    token.shape == Shape::Lower && (is_irregular || token.suffix.to_be_bytes().ends_with(b"ed"))
}

/// Two names with only a space between them are mostly one name in pieces, except after a
/// nationality or before a person.
fn may_follow(example: &TaggedSentence, first: Span, second: Span) -> bool {
    if second.start < first.end {
        return false;
    }
    if example.slice(first.end, second.start) != " " {
        return true;
    }
    let first_is_one_word = !example.slice(first.start, first.end).contains(' ');
    match (first.name_type, second.name_type) {
        (NameType::Other, _) => first_is_one_word,
        (NameType::Place, NameType::Organisation) => first_is_one_word,
        (NameType::Place | NameType::Organisation, NameType::Person) => true,
        _ => false,
    }
}

fn is_balanced(name: &str) -> bool {
    name.matches('(').count() == name.matches(')').count()
        && name.matches('"').count().is_multiple_of(2)
}

#[cfg(test)]
mod tests {
    use NameType::{Organisation, Other, Person, Place};

    use super::*;

    fn example(text: &str, names: &[(usize, usize, NameType)]) -> Option<TaggedSentence> {
        Labelled { text: text.to_owned(), names: names.to_vec() }.example()
    }

    #[test]
    fn pieces_are_joined_and_tails_trimmed() {
        let text = "Åby-based Tarn, Inc (TRN)";
        let labels = [(0, 3, Place), (3, 9, Other), (10, 14, Place), (14, 21, Organisation)];
        let expected = TaggedSentence::with(text, &[("Åby", Place), ("Tarn, Inc", Organisation)]);
        assert_eq!(example(text, &labels), Some(expected));
    }

    #[test]
    fn a_stray_type_is_outvoted() {
        let mut examples = vec![TaggedSentence::with("Tarn", &[("Tarn", Place)]); 4];
        examples.push(TaggedSentence::with("Tarn", &[("Tarn", Person)]));
        mend_stray_types(&mut examples);
        assert_eq!(examples[4].names[0].name_type, Place);
    }

    #[test]
    fn a_name_in_pieces_of_two_types_is_not_learned() {
        assert_eq!(example("Ida Orr left", &[(0, 3, Person), (4, 7, Organisation)]), None);
    }
}

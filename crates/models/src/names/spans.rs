//! Turns the labels of words into names. The spans ascend, and neither overlap nor split a word.

use std::ops::Range;

use relflow_core::name_type::{NameType, Span};

/// What a model says of a word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WordLabel {
    Outside,
    Begins(NameType),
    Continues(NameType),
}

impl WordLabel {
    /// The label that a model's configuration writes as `O`, `B-PER`, `I-LOC` and so on.
    pub fn parse(label: &str) -> Option<Self> {
        if label == "O" {
            return Some(Self::Outside);
        }
        let (position, kind) = label.split_once('-')?;
        let name_type = match kind.to_uppercase().as_str() {
            "PER" | "PERSON" => NameType::Person,
            "ORG" | "ORGANISATION" | "ORGANIZATION" => NameType::Organisation,
            "LOC" | "LOCATION" | "GPE" | "FAC" => NameType::Place,
            // Models that learned from OntoNotes mark these too, and they are no names.
            "DATE" | "TIME" | "MONEY" | "PERCENT" | "QUANTITY" | "CARDINAL" | "ORDINAL" => {
                return Some(Self::Outside);
            }
            _ => NameType::Other,
        };
        match position {
            "B" => Some(Self::Begins(name_type)),
            "I" => Some(Self::Continues(name_type)),
            _ => None,
        }
    }
}

/// A word as BERT has it, for which every punctuation mark is a word of its own.
pub struct BertWord {
    pub bytes: Range<usize>,
    pub label: WordLabel,
}

/// The names among the `words` of `sentence`.
pub fn spans(sentence: &str, words: &[BertWord]) -> Vec<Span> {
    let mut names: Vec<(Range<usize>, NameType)> = Vec::new();
    let mut is_after_name = false;
    for word in words {
        let (WordLabel::Begins(name_type) | WordLabel::Continues(name_type)) = word.label else {
            is_after_name = false;
            continue;
        };
        let continues = matches!(word.label, WordLabel::Continues(_));
        match names.last_mut() {
            // Many models learned from text that is split at spaces only, and give every piece of
            // "U.N." or "Hale-Orvik" the label of its first.
            Some((bytes, _)) if is_after_name && bytes.end >= word.bytes.start => {
                bytes.end = word.bytes.end;
            }
            Some((bytes, own_type)) if is_after_name && continues && *own_type == name_type => {
                bytes.end = word.bytes.end;
            }
            _ => names.push((word.bytes.clone(), name_type)),
        }
        is_after_name = true;
    }
    names.into_iter().filter_map(|(bytes, name_type)| trimmed(sentence, bytes, name_type)).collect()
}

/// The span without the marks that dangle at its ends, if anything is left of it.
fn trimmed(sentence: &str, bytes: Range<usize>, name_type: NameType) -> Option<Span> {
    let name = sentence.get(bytes.clone())?;
    let name = name.trim_start_matches(|character: char| !character.is_alphanumeric());
    let start = bytes.end - name.len();

    // A full stop, a plus or an exclamation mark may end a name.
    let dangles = |character: char| {
        let is_unopened = character == ')' && !name.contains('(');
        is_unopened || character.is_whitespace() || "-–—/,;:&'’\"“”([]®™©".contains(character)
    };
    let name = name.trim_end_matches(dangles);
    if name.is_empty() {
        return None;
    }
    let end = start + name.len();
    Some(Span { start: start.try_into().ok()?, end: end.try_into().ok()?, name_type })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names in a sentence whose words are written as `word/label`, with `|` for no space.
    fn names(labelled: &str) -> Vec<String> {
        let mut sentence = String::new();
        let mut words = Vec::new();
        for group in labelled.split(' ') {
            for word in group.split('|') {
                let (text, label) = word.split_once('/').unwrap_or((word, "O"));
                let bytes = sentence.len()..sentence.len() + text.len();
                words.push(BertWord { bytes, label: WordLabel::parse(label).unwrap() });
                sentence.push_str(text);
            }
            sentence.push(' ');
        }
        let show = |span: Span| {
            format!("{}: {}", &sentence[span.start as usize..span.end as usize], span.name_type)
        };
        spans(&sentence, &words).into_iter().map(show).collect()
    }

    #[test]
    fn a_name_ends_where_another_begins_or_the_type_changes() {
        let found = names("Åsa/B-PER Tell/I-PER Bo/B-PER Orvik/I-LOC won Vale/I-MISC Cup/I-MISC");
        assert_eq!(found, ["Åsa Tell: person", "Bo: person", "Orvik: place", "Vale Cup: other"]);
    }

    #[test]
    fn pieces_with_no_space_between_them_are_one_name() {
        let found =
            names("Hale/B-ORG|-/B-ORG|Orvik/B-PER Co/I-ORG|./I-ORG in Sund/B-LOC|-|Ey/B-LOC");
        assert_eq!(found, ["Hale-Orvik Co.: organisation", "Sund: place", "Ey: place"]);
    }

    #[test]
    fn marks_at_the_ends_are_no_part_of_a_name() {
        let found = names("(/B-ORG|Norvane®/I-ORG|)/I-ORG and Tell/B-ORG &/I-ORG or -/B-LOC");
        assert_eq!(found, ["Norvane: organisation", "Tell: organisation"]);
    }
}

//! A sentence's reading: all that is worked out from its words, whatever has been taught.
//!
//! It is made once and kept as bytes, so a new lesson only weighs it again.

use relflow_core::name_type::NameType;
use relflow_text::Snippet;

use crate::skeleton::{Argument, Skeleton};
use crate::words::{SkeletonWord, WordClass};

/// Every kind of word, in the order of their numbers.
const KINDS: [WordClass; 14] = [
    WordClass::Content,
    WordClass::Filler,
    WordClass::Stance,
    WordClass::Preposition,
    WordClass::Conjunction,
    WordClass::Clause,
    WordClass::Possessive,
    WordClass::Comma,
    WordClass::Hyphen,
    WordClass::Mark,
    WordClass::Number,
    WordClass::Name,
    WordClass::Argument,
    WordClass::Edge,
];

/// A word's first byte has its kind, and says which of its hashes follow.
const HAS_STEM: u8 = 0x10;
const HAS_GROUP: u8 = 0x20;

/// An argument's flags, above the number of its type.
const IS_PRONOUN: u32 = 0x10;
const IS_MODIFIER: u32 = 0x20;
const IS_OBJECT: u32 = 0x40;

/// The bits below a place among the words, which hold flags.
const FLAG_BITS: u32 = 8;

/// Makes readings. Keep one for each thread.
#[derive(Default)]
pub struct SentenceReader(Skeleton);

impl SentenceReader {
    /// Appends the reading of the snippet with this `text` to `bytes`. It is never empty, and it
    /// serves both orders of the pair.
    pub fn read(&mut self, text: &str, bytes: &mut Vec<u8>) {
        let skeleton = &mut self.0;
        let has_both_names = skeleton.read(&Snippet { text: text.into(), flipped: false });
        bytes.push(skeleton.is_y_first.into());
        if !has_both_names {
            return;
        }
        let [first, second] = skeleton.arguments.map(packed);
        let [lead, tail] = skeleton.off_path.map(|words| words as u32);
        bytes.extend([first, second, lead, tail].into_iter().flat_map(u32::to_le_bytes));
        for word in &skeleton.words {
            let has_stem = word.stem != word.kind as u64;
            let has_group = word.group != word.stem;
            bytes.push(
                word.kind as u8
                    | (u8::from(has_stem) * HAS_STEM)
                    | (u8::from(has_group) * HAS_GROUP),
            );
            if has_stem {
                bytes.extend(word.stem.to_le_bytes());
            }
            if has_group {
                bytes.extend(word.group.to_le_bytes());
            }
        }
    }
}

fn packed(argument: Argument) -> u32 {
    (argument.at as u32) << FLAG_BITS
        | argument.name_type.map_or(0, |name_type| 1 + name_type as u32)
        | (u32::from(argument.is_pronoun) * IS_PRONOUN)
        | (u32::from(argument.is_modifier) * IS_MODIFIER)
        | (u32::from(argument.is_object) * IS_OBJECT)
}

fn unpacked(bits: u32) -> Argument {
    let name_type = (bits % IS_PRONOUN).checked_sub(1).map(|number| NameType::ALL[number as usize]);
    Argument {
        at: (bits >> FLAG_BITS) as usize,
        name_type,
        is_pronoun: bits & IS_PRONOUN != 0,
        is_modifier: bits & IS_MODIFIER != 0,
        is_object: bits & IS_OBJECT != 0,
    }
}

/// Takes the next `N` of `bytes`.
fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    let (taken, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(*taken)
}

impl Skeleton {
    /// Becomes the skeleton in a `reading`, with X and Y swapped if it `is_flipped`. There is none
    /// if the sentence lacks a name.
    pub fn load(&mut self, mut reading: &[u8], is_flipped: bool) -> Option<&Self> {
        let bytes = &mut reading;
        self.is_y_first = (take(bytes)? == [1]) != is_flipped;
        let mut number = || take(bytes).map(u32::from_le_bytes);
        self.arguments = [unpacked(number()?), unpacked(number()?)];
        self.off_path = [number()? as usize, number()? as usize];
        self.words.clear();
        while let Some([tag]) = take(bytes) {
            let kind = KINDS[usize::from(tag % HAS_STEM)];
            let mut hash_or = |flag: u8, otherwise: u64| match tag & flag {
                0 => Some(otherwise),
                _ => take(bytes).map(u64::from_le_bytes),
            };
            let stem = hash_or(HAS_STEM, kind as u64)?;
            self.words.push(SkeletonWord { stem, group: hash_or(HAS_GROUP, stem)?, kind });
        }
        Some(self)
    }
}

#[cfg(test)]
mod tests {
    use relflow_text::Tokens;

    use super::*;
    use crate::starter::starters;

    #[test]
    fn a_reading_gives_back_the_skeleton_of_either_order() {
        assert!(KINDS.iter().zip(0..).all(|(kind, number)| *kind as u8 == number));
        let phrases = starters().iter().flat_map(|starter| &starter.phrases);
        for phrase in
            phrases.map(|phrase| format!("In 2009, {phrase} (again) - and sold, 3 units."))
        {
            let tokens = Tokens::of(&phrase);
            let mask = |at: usize| {
                matches!(tokens.text(at), "x" | "y").then(|| (at..at + 1, tokens.text(at) == "y"))
            };
            let snippet = Snippet::new(
                &tokens,
                0..tokens.len(),
                &(0..tokens.len()).filter_map(mask).collect::<Vec<_>>(),
            );
            let mut reading = Vec::new();
            SentenceReader::default().read(&snippet.text, &mut reading);
            for snippet in [snippet.mirrored(), snippet] {
                let mut expected = Skeleton::default();
                assert!(expected.read(&snippet), "{phrase}");
                assert_eq!(Skeleton::default().load(&reading, snippet.flipped), Some(&expected));
            }
        }
    }
}

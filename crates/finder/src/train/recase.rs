//! Rewrites prose the way headlines are written, keeping its names.

use rand::RngExt;
use rand::seq::IteratorRandom;

use super::example::{Random, TaggedSentence};
use crate::hash;
use crate::reading::stays_small_in_titles;
use crate::token::Shape;

/// The words that nearly every house style leaves small.
const ALWAYS_SMALL: [&str; 10] = ["a", "an", "and", "at", "for", "in", "of", "on", "the", "to"];

/// The word with a capital at its start.
pub fn capitalised(word: &str) -> String {
    let mut characters = word.chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(characters).collect()
}

/// Title Case, in one of the house styles that differ on small words.
pub fn title_case(example: &TaggedSentence, random: &mut Random) -> TaggedSentence {
    let house_style = random.random_range(0..5);
    example.rewritten(|token, text| {
        let stays_small = match house_style {
            0 => false,
            1 | 2 => ALWAYS_SMALL.contains(&text),
            _ => stays_small_in_titles(token),
        };
        if token.shape == Shape::Lower && !stays_small {
            capitalised(text)
        } else {
            text.to_owned()
        }
    })
}

/// ALL CAPITALS.
pub fn capitals(example: &TaggedSentence) -> TaggedSentence {
    example.rewritten(|_, text| text.to_uppercase())
}

/// Cut off before some comma or small linking word, where at least a few words stay.
pub fn shortened(example: &TaggedSentence, random: &mut Random) -> TaggedSentence {
    let tokens = example.tokens();
    let ends = tokens.windows(2).skip(4).filter(|pair| {
        let text = example.slice(pair[1].start, pair[1].end);
        ["in", "on", "at", "for", "after", ",", "."].contains(&text)
            && example.name_at(&pair[1]).is_none()
    });
    let Some(end) = ends.take(3).choose(random).map(|pair| pair[0].end) else {
        return example.clone();
    };
    TaggedSentence {
        text: example.slice(0, end).to_owned(),
        names: example.names.iter().filter(|name| name.end <= end).copied().collect(),
    }
}

/// Without articles and the last full stop, and with a capital at the start.
pub fn clipped(example: &TaggedSentence) -> TaggedSentence {
    let articles = [hash::word("the"), hash::word("a"), hash::word("an")];
    let mut started = false;
    example.rewritten(|token, text| {
        let is_last_stop = text == "." && token.end as usize == example.text.len();
        let is_article = articles.contains(&token.key) && !token.attached;
        if (is_article || is_last_stop) && example.name_at(token).is_none() {
            return String::new();
        }
        let needs_capital = !started && token.shape == Shape::Lower;
        started = true;
        if needs_capital { capitalised(text) } else { text.to_owned() }
    })
}

#[cfg(test)]
mod tests {
    use relflow_core::name_type::NameType::{Organisation, Place};

    use super::*;

    #[test]
    fn names_follow_their_words() {
        let prose = TaggedSentence::with(
            "The bank sells the Tarn Mill in Işık.",
            &[("Tarn Mill", Organisation), ("Işık", Place)],
        );
        let expected = TaggedSentence::with(
            "BANK SELLS TARN MILL IN IŞIK",
            &[("TARN MILL", Organisation), ("IŞIK", Place)],
        );
        assert_eq!(capitals(&clipped(&prose)), expected);
    }
}

//! Names and ordinary phrases taken from the labelled text, to fill the gaps of templates.
//!
//! They give made-up headlines a vocabulary far wider than any list that could be written out.

use std::collections::BTreeMap;

use relflow_core::name_type::NameType;

use super::example::TaggedSentence;
use super::recase::capitalised;
use crate::token::{Shape, TaggerToken};

/// Words that end a noun phrase.
const LINKS: [&str; 11] = ["of", "in", "for", "to", "with", "on", "from", "at", "by", ".", ","];

/// Words that are no part of a noun phrase.
const NOT_NOUNS: [&str; 12] =
    ["and", "or", "is", "was", "are", "were", "has", "have", "had", "that", "as", "be"];

/// Lists of fillers, by the names that templates call them.
pub type Fillers = BTreeMap<&'static str, Vec<String>>;

/// Collects the fillers. Each is listed once, so that rare ones are drawn as often as common ones.
pub fn collect(examples: &[TaggedSentence]) -> Fillers {
    let mut phrases = Fillers::new();
    let mut add = |list, phrase: &str| phrases.entry(list).or_default().push(phrase.to_owned());
    for example in examples {
        for name in &example.names {
            let text = example.slice(name.start, name.end);
            for (list, filler) in fillers_from_name(text, name.name_type) {
                add(list, filler);
            }
        }
        let tokens = example.tokens();
        for at in 0..tokens.len() {
            let Some(phrase) = noun_phrase(example, &tokens[at..]) else { continue };
            add("seen-phrase", phrase);
            if !phrase.contains(' ') {
                add("seen-noun", &capitalised(phrase));
            }
        }
    }
    for list in phrases.values_mut() {
        list.sort_unstable();
        list.dedup();
    }
    phrases
}

fn fillers_from_name(text: &str, name_type: NameType) -> Vec<(&'static str, &str)> {
    let words: Vec<&str> = text.split(' ').collect();
    let is_plain = |word: &&str| word.starts_with(char::is_uppercase) && word.len() > 1;
    if words.len() > 4 || !words.iter().all(is_plain) {
        return Vec::new();
    }
    match (name_type, words.as_slice()) {
        (NameType::Person, &[_, surname]) => vec![("seen-person", text), ("seen-surname", surname)],
        (NameType::Organisation, _) => vec![("seen-organisation", text)],
        (NameType::Place, [_] | [_, _]) => vec![("seen-place", text)],
        _ => Vec::new(),
    }
}

/// The one to three small words between the article that `tokens` start with and a link.
fn noun_phrase<'a>(example: &'a TaggedSentence, tokens: &[TaggerToken]) -> Option<&'a str> {
    let text = |token: &TaggerToken| example.slice(token.start, token.end);
    let (article, rest) = tokens.split_first()?;
    if !["a", "an", "the", "its"].contains(&text(article)) {
        return None;
    }
    let length = rest.iter().take(4).position(|token| LINKS.contains(&text(token)))?;
    let words = &rest[..length];
    let is_ordinary = |token: &TaggerToken| {
        token.shape == Shape::Lower
            && !NOT_NOUNS.contains(&text(token))
            && example.name_at(token).is_none()
    };
    let phrase = example.slice(words.first()?.start, words.last()?.end);
    (words.iter().all(is_ordinary) && !phrase.ends_with("ed")).then_some(phrase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_noun_phrases_are_collected() {
        let text = "Ida Orr sold a paper mill to the state, and the deal was closed.";
        let phrases = collect(&[TaggedSentence::with(text, &[("Ida Orr", NameType::Person)])]);
        assert_eq!(phrases["seen-phrase"], ["paper mill", "state"]);
        assert_eq!(phrases["seen-surname"], ["Orr"]);
    }
}

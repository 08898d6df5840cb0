//! Makes labelled sentences from templates, for kinds of text that the corpora lack.
//!
//! tools/finder/templates/sentences.txt describes the notation.
//! A grammar that parses has a rule for every gap.

use std::collections::BTreeMap;

use rand::seq::IndexedRandom;
use relflow_core::name_type::NameType;

use super::example::{Random, TaggedSentence};
use super::phrases::Fillers;

/// The rule that makes a whole sentence.
const SENTENCE: &str = "sentence";

/// The rule that makes the name of a company.
const COMPANY: &str = "firm";

/// A fault in the templates.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum GrammarError {
    /// Choices come before the first rule's name.
    #[error("this line belongs to no rule: {0}")]
    NoRule(String),
    /// A gap is not closed.
    #[error("a brace is not closed in: {0}")]
    OpenGap(String),
    /// A gap names no rule, or one without choices.
    #[error("nothing fills the gap {{{0}}}")]
    UnknownRule(String),
}

enum Piece {
    Text(String),
    Gap(String),
}

/// Rules by name, each with its choices.
pub struct Grammar {
    rules: BTreeMap<String, Vec<Vec<Piece>>>,
}

impl Grammar {
    /// Reads templates, whose gaps may also name the lists of `phrases`.
    pub fn parse(templates: &str, phrases: Fillers) -> Result<Self, GrammarError> {
        let mut rules = BTreeMap::<String, Vec<Vec<Piece>>>::new();
        for (name, list) in phrases {
            let choices = list.into_iter().map(|phrase| vec![Piece::Text(phrase)]);
            rules.insert(name.to_owned(), choices.collect());
        }

        let mut rule = None;
        for line in templates.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if !line.starts_with(' ') {
                rule = Some(line);
                continue;
            }
            let rule = rule.ok_or_else(|| GrammarError::NoRule(line.to_owned()))?;
            for choice in line.split('|') {
                rules.entry(rule.to_owned()).or_default().push(pieces(choice.trim())?);
            }
        }

        for piece in rules.values().flatten().flatten() {
            if let Piece::Gap(name) = piece
                && !rules.contains_key(name)
            {
                return Err(GrammarError::UnknownRule(name.clone()));
            }
        }
        if let Some(name) = [SENTENCE, COMPANY].into_iter().find(|&name| !rules.contains_key(name))
        {
            return Err(GrammarError::UnknownRule(name.to_owned()));
        }
        Ok(Self { rules })
    }

    /// One made-up sentence.
    pub fn sentence(&self, random: &mut Random) -> TaggedSentence {
        let mut example = TaggedSentence::default();
        self.expand(SENTENCE, &mut example, random);
        capitalise_at(0, &mut example);
        example
    }

    /// Adds the name of a made-up company to the end of `example`.
    pub fn append_company(&self, example: &mut TaggedSentence, random: &mut Random) {
        self.expand(COMPANY, example, random);
    }

    fn expand(&self, rule: &str, example: &mut TaggedSentence, random: &mut Random) {
        let start = example.text.len();
        for piece in self.rules[rule].choose(random).into_iter().flatten() {
            match piece {
                Piece::Text(text) => example.text.push_str(text),
                Piece::Gap(name) => self.expand(name, example, random),
            }
        }
        let label = rule.split_once(':').map(|(label, _)| label);
        if label == Some("capital") {
            capitalise_at(start, example);
        }
        if let Some(name_type) =
            NameType::ALL.into_iter().find(|candidate| Some(candidate.as_str()) == label)
        {
            example.name_from(start, name_type);
        }
    }
}

/// A name such as "eTarn" keeps its small letter.
fn capitalise_at(at: usize, example: &mut TaggedSentence) {
    let starts_name = example.names.iter().any(|name| name.start as usize == at);
    if let Some(letter) = example.text.get_mut(at..=at).filter(|_| !starts_name) {
        letter.make_ascii_uppercase();
    }
}

fn pieces(choice: &str) -> Result<Vec<Piece>, GrammarError> {
    let mut pieces = Vec::new();
    let mut rest = choice;
    while let Some((text, gap)) = rest.split_once('{') {
        let (name, after) =
            gap.split_once('}').ok_or_else(|| GrammarError::OpenGap(choice.to_owned()))?;
        pieces.push(Piece::Text(text.to_owned()));
        pieces.push(Piece::Gap(name.to_owned()));
        rest = after;
    }
    pieces.push(Piece::Text(rest.to_owned()));
    Ok(pieces)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn the_outermost_typed_rule_makes_the_name() {
        let templates = "sentence\n talks at {firm} end\nfirm\n {organisation:x}\n\
                         organisation:x\n {place:x} Mills\nplace:x\n Tarn";
        let grammar = Grammar::parse(templates, Fillers::new()).unwrap();
        let expected = TaggedSentence::with(
            "Talks at Tarn Mills end",
            &[("Tarn Mills", NameType::Organisation)],
        );
        assert_eq!(grammar.sentence(&mut Random::seed_from_u64(1)), expected);
    }

    #[test]
    fn a_gap_without_a_rule_is_refused() {
        let error = Grammar::parse("sentence\n {mill} grows", Fillers::new()).err();
        assert_eq!(error, Some(GrammarError::UnknownRule("mill".to_owned())));
    }
}

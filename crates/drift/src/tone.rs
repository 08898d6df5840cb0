//! How hostile or friendly a sentence is, and whether a relation got worse or better.
//!
//! Invariant: a tone lies between −1, for hostile, and 1, for friendly.

use relflow_text::{Class, Term};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::themes::{Effect, theme_of};

/// A word such as "lifts" reverses the tone of one at most this many terms after it.
const REACH: usize = 4;

/// A word whose tone is reversed is at least this grave.
const UNDONE: f64 = 0.8;

/// News puts what happened first and its background last, so a word this many terms into a
/// sentence counts half.
const HALF_WEIGHT_AT: f64 = 12.0;

/// Which way a relation went.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Direction {
    /// More hostile, or less friendly
    Worse,
    /// More friendly, or less hostile
    Better,
}

impl Direction {
    /// The way of a tone or of a difference of tones, if it is at least `least` from zero.
    pub(crate) fn of(tone: f64, least: f64) -> Option<Self> {
        let direction = if tone < 0.0 { Self::Worse } else { Self::Better };
        (tone.abs() >= least).then_some(direction)
    }

    /// −1 or 1.
    pub(crate) fn sign(self) -> f64 {
        match self {
            Self::Worse => -1.0,
            Self::Better => 1.0,
        }
    }
}

impl std::fmt::Display for Direction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// The tone of a sentence: the balance of its friendly and its hostile words.
pub fn tone(terms: &[Term<'_>]) -> f64 {
    let effect = |term: &Term<'_>| theme_of(term).map_or(Effect::Neutral, |theme| theme.effect);
    let is_in_clause = |term: &&Term<'_>| term.class != Class::Mark || term.text == "-";
    let mut balance = 0.0;
    let mut total = 0.0_f64;
    for (at, term) in terms.iter().enumerate() {
        let Effect::Tone(stated) = effect(term) else { continue };
        let before = terms[..at].iter().rev().take(REACH).take_while(is_in_clause);
        let after = terms[at + 1..].iter().take(REACH).take_while(is_in_clause);
        let is_undone = before.map(effect).any(|effect| effect == Effect::Undoing);
        let has_failed = stated > 0.0 && after.map(effect).any(|effect| effect == Effect::Failing);
        // To break off something is news, however mild the thing itself.
        let signed = if is_undone || has_failed {
            -stated.signum() * stated.abs().max(UNDONE)
        } else {
            stated
        };
        let weighted = signed * HALF_WEIGHT_AT / (HALF_WEIGHT_AT + at as f64);
        balance += weighted;
        total += weighted.abs();
    }
    // One mild word does not make a sentence wholly hostile.
    balance / total.max(1.0)
}

#[cfg(test)]
mod tests {
    use relflow_text::{Snippet, Tokens};

    use super::*;

    fn direction(text: &str) -> Option<Direction> {
        let tokens = Tokens::of(text);
        let snippet = Snippet::new(&tokens, 0..tokens.len(), &[]);
        Direction::of(tone(&snippet.terms().collect::<Vec<_>>()), 0.1)
    }

    #[test]
    fn words_are_read_in_any_form_and_can_be_undone() {
        for text in
            ["it shelled them", "it breaks off talks", "the truce collapses", "it rejects the deal"]
        {
            assert_eq!(direction(text), Some(Direction::Worse), "{text}");
        }
        for text in ["they signed a treaty", "it lifts sanctions", "it ends the war"] {
            assert_eq!(direction(text), Some(Direction::Better), "{text}");
        }
        assert_eq!(direction("according to them it is larger"), None);
    }
}

//! What a cleaned snippet says about its pair. One in which the two are only listed says nothing.
//!
//! Invariant: a gist has both names of its pair, and `first` stands before `second`.

use relflow_core::id::{chain, hash};
use relflow_text::{Class, Snippet, Term, closest, is_content_word};

use crate::cleaning::{cleaned, is_other, is_own};
use crate::focus::focus;
use crate::themes::{Effect, Theme, theme_of};
use crate::tone::tone;

/// Between the names, or this close to them, words are about the relation.
const NEAR: usize = 3;

/// What a feature weighs against the tokens that are placed around the names.
const WORD_WEIGHT: f64 = 1.5;
const FUNCTION_WORD_WEIGHT: f64 = 1.0;
const THEME_WEIGHT: f64 = 2.5;

/// How the words begin that say that a relation is denied or over.
const ENDED: [&str; 6] = ["abandon", "cancel", "ceas", "denie", "scrap", "former"];

/// A cleaned snippet.
pub struct Gist<'a> {
    terms: Vec<Term<'a>>,
    /// The places of the X and Y that are closest together, whichever stands first.
    first: usize,
    second: usize,
}

impl<'a> Gist<'a> {
    /// The gist of `snippet`, unless it says nothing about how the two relate.
    pub fn of(snippet: &'a Snippet) -> Option<Self> {
        let terms = cleaned(snippet);
        let (first, second) = closest(&terms)?;
        debug_assert!(first < second);
        let gist = Self { terms, first, second };
        if gist.is_list() { None } else { Some(gist) }
    }

    /// Whether the two are only neighbours in a list of three or more.
    fn is_list(&self) -> bool {
        let is_name = |term: &&Term<'_>| is_own(term) || is_other(term);
        let fits_list = |term: &&Term<'_>| {
            is_name(term) || matches!(term.text, "," | "and" | "or" | "the" | "-" | "–" | "/" | "&")
        };
        // The longest run around the first name that has only names and what joins them.
        let (before, from_first) = self.terms.split_at(self.first);
        let start = self.first - before.iter().rev().take_while(fits_list).count();
        let end = self.first + from_first.iter().take_while(fits_list).count();
        if end <= self.second {
            return false;
        }
        let list = &self.terms[start..end];
        // "X and Y" alone may well act together, so a comma or a third name must part them.
        let between = &self.terms[self.first..self.second];
        between.iter().any(|term| term.text == "," || is_other(term))
            && list.iter().filter(is_name).count() > 2
            && list.iter().any(|term| matches!(term.text, "and" | "or"))
    }

    /// Whether X stands before Y.
    pub fn is_forward(&self) -> bool {
        self.terms[self.first].class == Class::X
    }

    /// Whether the second name is the one that acts.
    pub fn is_passive(&self) -> bool {
        self.terms[self.first..self.second].iter().any(|term| term.text == "by")
    }

    /// Whether it ends as a sentence does.
    pub fn is_finished(&self) -> bool {
        self.terms.last().is_some_and(|last| last.class == Class::Mark)
    }

    /// How much it is about the pair and not about a third party, from 0 to 1.
    pub fn focus(&self) -> f64 {
        focus(&self.terms, self.first, self.second)
    }

    /// How hostile or friendly it is, from −1 to 1.
    pub fn tone(&self) -> f64 {
        tone(&self.terms)
    }

    /// The themes of its words, each with the word.
    pub(crate) fn themes(&self) -> impl Iterator<Item = (Theme, &'a str)> {
        let themes = self.terms.iter().filter_map(|term| Some((theme_of(term)?, term.text)));
        themes.filter(|(theme, _)| !matches!(theme.effect, Effect::Undoing | Effect::Failing))
    }

    /// How many terms come up to and including the second name.
    pub fn names_end(&self) -> usize {
        self.second + 1
    }

    /// How many terms are left.
    pub fn length(&self) -> usize {
        self.terms.len()
    }

    /// The meaningful words of the whole sentence.
    pub fn words(&self) -> impl Iterator<Item = &Term<'a>> {
        self.terms.iter().filter(|term| is_content_word(term.text))
    }

    /// The words that state the relation: those between the names, or else those next to them.
    pub fn predicate(&self) -> Vec<&Term<'a>> {
        let Self { first, second, .. } = *self;
        let meaningful = |terms: std::ops::Range<usize>| -> Vec<_> {
            self.terms[terms].iter().filter(|term| is_content_word(term.text)).collect()
        };
        let between = meaningful(first..second);
        if between.is_empty() {
            meaningful(first.saturating_sub(NEAR)..self.terms.len().min(second + 2 * NEAR))
        } else {
            between
        }
    }

    /// Whether the relation is denied or over.
    pub fn is_negated(&self) -> bool {
        let negates = |term: &Term<'_>| {
            matches!(term.text, "not" | "no" | "never")
                || ENDED.iter().any(|start| term.text.starts_with(start))
        };
        let end = self.terms.len().min(self.second + NEAR + 1);
        self.terms[self.first..end].iter().any(negates)
    }

    /// Its features with their weights, by ascending hash. Only one tells X from Y.
    pub fn features(&self) -> Vec<(u64, f64)> {
        let stems: Vec<_> =
            self.terms.iter().map(|term| if is_own(term) { 0 } else { term.stem().hash }).collect();
        let mut all = Vec::new();
        for (term, &stem) in self.terms.iter().zip(&stems) {
            if term.is_word() && !is_other(term) {
                let weight =
                    if is_content_word(term.text) { WORD_WEIGHT } else { FUNCTION_WORD_WEIGHT };
                all.push((feature("word", &[stem]), weight));
            }
        }
        // A few short sentences share hardly a word, but they do share themes.
        for (theme, _) in self.themes() {
            all.push((feature("theme", &[theme.id]), THEME_WEIGHT));
            if let Effect::Tone(tone) = theme.effect {
                all.push((feature("tone", &[(tone > 0.0).into()]), WORD_WEIGHT));
            }
        }
        all.push((feature("order", &[self.is_forward().into()]), 1.0));
        for &stem in &stems[self.first + 1..self.second] {
            all.push((feature("between", &[stem]), 1.0));
        }
        let names = [
            (self.first, "before first", "after first"),
            (self.second, "before second", "after second"),
        ];
        for (at, left, right) in names {
            let before = |length: usize| &stems[at.saturating_sub(length)..at];
            let after = |length: usize| &stems[at + 1..stems.len().min(at + 1 + length)];
            for length in [1, 2] {
                all.push((feature(left, before(length)), 1.0));
                all.push((feature(right, after(length)), 1.0));
            }
            for &stem in before(NEAR).iter().chain(after(NEAR)) {
                all.push((feature("near", &[stem]), 1.0));
            }
        }
        // A feature counts once, however often the sentence has it.
        all.sort_by_key(|&(feature, _)| feature);
        all.dedup_by_key(|&mut (feature, _)| feature);
        all
    }
}

/// The hash of these `stems` in this kind of position.
fn feature(position: &str, stems: &[u64]) -> u64 {
    stems.iter().fold(hash(position.as_bytes()), |id, &stem| chain(id, stem))
}

#[cfg(test)]
mod tests {
    use relflow_text::{Matcher, Scanner};

    use super::*;

    fn features(text: &str) -> Option<Vec<(u64, f64)>> {
        let mentions = Scanner::default().mentions(
            &Matcher::default(),
            text,
            Some(&("Chile".into(), "Peru".into())),
        );
        Gist::of(&mentions[0].snippet).map(|gist| gist.features())
    }

    #[test]
    fn credits_prefixes_and_other_names_make_no_difference() {
        let plain = features("Chile sends envoy Ann Lee to talks with Peru.");
        assert!(plain.is_some());
        assert_eq!(
            features("Andean affairs: Chile sends envoy Bo to talks with Peru. (AP via News)"),
            plain
        );
    }

    #[test]
    fn a_list_or_a_credit_is_no_evidence() {
        assert_eq!(features("Floods hit Chile, Bolivia and Peru."), None);
        let long = "Floods hit Chile, Fiji, Iran, Iraq, Laos, Mali, Sri Lanka, Togo and Peru.";
        assert_eq!(features(long), None);
        assert!(features("Chile, Seeking Growth, Signs Trade Treaty With Peru").is_some());
        assert_eq!(features("Floods hit Chile (Peru Times)"), None);
        assert_eq!(features("(Chile Daily) (Radio Peru) (AP)"), None);
        assert!(features("Chile and Peru sign a treaty.").is_some());
    }
}

//! What a snippet says about its pair, without what only looks like a change when it changes:
//! source credits, topic prefixes, other names, and lists.

use relflow_core::id::{chain, hash};
use relflow_text::{Class, Snippet, Term, closest, is_content_word};

/// A topic prefix ends in a colon within this many terms.
const PREFIX: usize = 12;

/// A snippet in which more than this share of the words are capitalised is a headline.
const HEADLINE: f64 = 0.7;

/// Between the names, or this close to them, words are about the relation.
const NEAR: usize = 3;

/// The sentence's words weigh this much against those placed around the names.
const WORD_WEIGHT: f64 = 2.0;

/// A cleaned snippet.
pub struct Gist<'a> {
    terms: Vec<Term<'a>>,
    /// The places of the closest two names.
    names: (usize, usize),
}

fn is_own(term: &Term<'_>) -> bool {
    matches!(term.class, Class::X | Class::Y)
}

fn is_other(term: &Term<'_>) -> bool {
    term.text == Term::OTHER_NAME.text
}

impl<'a> Gist<'a> {
    /// The gist of `snippet`, unless it says nothing about how the two relate.
    pub fn of(snippet: &'a Snippet) -> Option<Self> {
        let mut terms = without_names_and_asides(&snippet.terms().collect::<Vec<_>>());
        while let Some(colon) = terms.iter().take(PREFIX).position(|term| term.text == ":") {
            let is_number =
                |at: usize| terms.get(at).is_some_and(|term| term.class == Class::Number);
            // In a headline, the news can stand before the colon.
            let is_news = closest(&terms[colon..]).is_none()
                && closest(&terms[..colon]).is_some_and(|(first, second)| {
                    terms[first..second].iter().any(|term| is_content_word(term.text))
                });
            if is_news || is_number(colon.wrapping_sub(1)) && is_number(colon + 1) {
                break;
            }
            terms.drain(..=colon);
        }
        // Side by side, the two are one longer name, such as "Pakistani Taliban".
        for at in 1..terms.len() {
            if is_own(&terms[at - 1])
                && is_own(&terms[at])
                && terms[at - 1].class != terms[at].class
            {
                terms[at - 1..=at].fill(Term::OTHER_NAME);
            }
        }
        Some(Self { names: closest(&terms)?, terms }).filter(|gist| !gist.is_list())
    }

    /// Whether the two are only neighbours in a list of three or more.
    fn is_list(&self) -> bool {
        let is_name = |term: &&Term<'_>| is_own(term) || is_other(term);
        let links = |term: &&Term<'_>| {
            is_name(term) || matches!(term.text, "," | "and" | "or" | "the" | "-" | "–" | "/" | "&")
        };
        let (first, second) = self.names;
        let start = first - self.terms[..first].iter().rev().take_while(links).count();
        let end = first + self.terms[first..].iter().take_while(links).count();
        let list = &self.terms[start..end];
        end > second
            && self.terms[first..second].iter().any(|term| term.text == "," || is_other(term))
            && list.iter().filter(is_name).count() > 2
            && list.iter().any(|term| matches!(term.text, "and" | "or"))
    }

    /// Whether X stands before Y.
    pub fn is_forward(&self) -> bool {
        self.terms[self.names.0].class == Class::X
    }

    /// Whether the second name is the one that acts.
    pub fn is_passive(&self) -> bool {
        self.terms[self.names.0..self.names.1].iter().any(|term| term.text == "by")
    }

    /// Whether it ends as a sentence does.
    pub fn is_finished(&self) -> bool {
        self.terms.last().is_some_and(|last| last.class == Class::Mark)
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
        let (first, second) = self.names;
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
        let stretch = &self.terms[self.names.0..self.terms.len().min(self.names.1 + NEAR + 1)];
        let ends = |word: &str| {
            ["abandon", "cancel", "ceas", "denie", "scrap", "former"]
                .iter()
                .any(|start| word.starts_with(start))
        };
        stretch.iter().any(|term| matches!(term.text, "not" | "no" | "never") || ends(term.text))
    }

    /// Its features with their weights, by ascending hash. They do not tell X from Y.
    pub fn features(&self) -> Vec<(u64, f64)> {
        let stems: Vec<_> =
            self.terms.iter().map(|term| if is_own(term) { 0 } else { term.stem().hash }).collect();
        let feature = |slot: &str, stems: &[u64]| {
            (stems.iter().fold(hash(slot.as_bytes()), |id, &stem| chain(id, stem)), 1.0)
        };
        let words =
            self.terms.iter().zip(&stems).filter(|(term, _)| term.is_word() && !is_other(term));
        let mut all: Vec<_> =
            words.map(|(_, &stem)| (feature("word", &[stem]).0, WORD_WEIGHT)).collect();
        let (first, second) = self.names;
        all.extend(stems[first + 1..second].iter().map(|&stem| feature("between", &[stem])));
        for (at, left, right) in
            [(first, "before first", "after first"), (second, "before second", "after second")]
        {
            let before = |length: usize| &stems[at.saturating_sub(length)..at];
            let after = |length: usize| &stems[at + 1..stems.len().min(at + 1 + length)];
            all.extend(
                [1, 2].into_iter().flat_map(|length| {
                    [feature(left, before(length)), feature(right, after(length))]
                }),
            );
            all.extend(
                before(NEAR).iter().chain(after(NEAR)).map(|&stem| feature("near", &[stem])),
            );
        }
        all.sort_unstable_by_key(|feature| feature.0);
        all.dedup_by_key(|feature| feature.0);
        all
    }
}

/// Whether capitals are the style of the text, and tell no names. Those right after a comma are
/// passed over, or a long list of names would be a headline.
fn is_headline(terms: &[Term<'_>]) -> bool {
    let (mut words, mut capitalised, mut is_listed) = (0.0, 0.0, false);
    for term in terms {
        let has_capital = term.class == Class::Capitalised;
        is_listed = term.text == "," || is_listed && has_capital;
        if term.is_word() && !is_listed {
            words += 1.0;
            capitalised += f64::from(has_capital);
        }
    }
    capitalised > HEADLINE * words
}

/// Masks each run of other names as `N`, and drops what is in brackets unless it is about the pair.
fn without_names_and_asides<'a>(terms: &[Term<'a>]) -> Vec<Term<'a>> {
    let is_headline = is_headline(terms);
    let (mut kept, mut opened) = (Vec::<Term<'a>>::new(), Vec::new());
    for (at, term) in terms.iter().enumerate() {
        let is_currency = is_own(term) && terms.get(at + 1).is_some_and(|next| next.text == "$");
        if is_currency || (term.class == Class::Capitalised && at > 0 && !is_headline) {
            kept.extend((!kept.last().is_some_and(is_other)).then_some(Term::OTHER_NAME));
            continue;
        }
        opened.extend(matches!(term.text, "(" | "[").then_some(kept.len()));
        kept.push(*term);
        if matches!(term.text, ")" | "]")
            && let Some(start) = opened.pop()
        {
            let is_credit =
                at + 1 == terms.len() || kept[..start].last().is_some_and(|term| term.text == ".");
            if is_credit || !kept[start..].iter().any(is_own) {
                kept.truncate(start);
            }
        }
    }
    kept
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
        assert!(features("Chile and Peru sign a treaty.").is_some());
    }
}

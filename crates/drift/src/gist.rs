//! What a snippet says about its pair, without what only looks like a change when it changes:
//! source credits, topic prefixes, other names, and lists.
//!
//! Invariant: a gist has both names of its pair, and `first` stands before `second`.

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

/// How the words begin that say that a relation is denied or over.
const ENDED: [&str; 6] = ["abandon", "cancel", "ceas", "denie", "scrap", "former"];

/// A cleaned snippet.
pub struct Gist<'a> {
    terms: Vec<Term<'a>>,
    /// The places of the X and Y that are closest together, whichever stands first.
    first: usize,
    second: usize,
}

/// Whether `term` is one of the pair's two names.
fn is_own(term: &Term<'_>) -> bool {
    matches!(term.class, Class::X | Class::Y)
}

/// Whether `term` masks some other name.
fn is_other(term: &Term<'_>) -> bool {
    term.text == Term::OTHER_NAME.text
}

impl<'a> Gist<'a> {
    /// The gist of `snippet`, unless it says nothing about how the two relate.
    pub fn of(snippet: &'a Snippet) -> Option<Self> {
        let mut terms = without_names_and_asides(&snippet.terms().collect::<Vec<_>>());
        drop_topic_prefixes(&mut terms);
        mask_joined_names(&mut terms);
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

    /// Its features with their weights, by ascending hash. They do not tell X from Y.
    pub fn features(&self) -> Vec<(u64, f64)> {
        let stems: Vec<_> =
            self.terms.iter().map(|term| if is_own(term) { 0 } else { term.stem().hash }).collect();
        let mut all = Vec::new();
        for (term, &stem) in self.terms.iter().zip(&stems) {
            if term.is_word() && !is_other(term) {
                all.push((feature("word", &[stem]), WORD_WEIGHT));
            }
        }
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
        all.sort_unstable_by_key(|&(feature, _)| feature);
        all.dedup_by_key(|&mut (feature, _)| feature);
        all
    }
}

/// The hash of these `stems` in this kind of position.
fn feature(position: &str, stems: &[u64]) -> u64 {
    stems.iter().fold(hash(position.as_bytes()), |id, &stem| chain(id, stem))
}

/// Drops openings such as "Andean affairs:".
fn drop_topic_prefixes(terms: &mut Vec<Term<'_>>) {
    while let Some(colon) = terms.iter().take(PREFIX).position(|term| term.text == ":") {
        // A colon between numbers is part of a time or a score.
        let is_number = |at: usize| terms.get(at).is_some_and(|term| term.class == Class::Number);
        let is_in_number = colon > 0 && is_number(colon - 1) && is_number(colon + 1);
        // In a headline, the news can stand before the colon.
        let is_news = closest(&terms[colon..]).is_none()
            && closest(&terms[..colon]).is_some_and(|(first, second)| {
                terms[first..second].iter().any(|term| is_content_word(term.text))
            });
        if is_news || is_in_number {
            break;
        }
        terms.drain(..=colon);
    }
}

/// Masks X and Y where they stand side by side: there they are one longer name, such as
/// "Pakistani Taliban".
fn mask_joined_names(terms: &mut [Term<'_>]) {
    for at in 1..terms.len() {
        let two = &mut terms[at - 1..=at];
        if two.iter().all(is_own) && two[0].class != two[1].class {
            two.fill(Term::OTHER_NAME);
        }
    }
}

/// Whether capitals are the style of the text, and tell no names. Those right after a comma are
/// passed over, or a long list of names would be a headline.
fn is_headline(terms: &[Term<'_>]) -> bool {
    let mut words = 0.0;
    let mut capitalised = 0.0;
    let mut is_listed = false;
    for term in terms {
        let has_capital = term.class == Class::Capitalised;
        is_listed = term.text == "," || (is_listed && has_capital);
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
    let mut kept = Vec::<Term<'a>>::new();
    let mut open_brackets = Vec::new();
    for (at, term) in terms.iter().enumerate() {
        // The "US" of "US$" names a currency, not the country.
        let is_currency = is_own(term) && terms.get(at + 1).is_some_and(|next| next.text == "$");
        // The first word has a capital whether or not it is a name.
        let is_name = term.class == Class::Capitalised && at > 0 && !is_headline;
        if is_currency || is_name {
            if !kept.last().is_some_and(is_other) {
                kept.push(Term::OTHER_NAME);
            }
            continue;
        }
        if matches!(term.text, "(" | "[") {
            open_brackets.push(kept.len());
        }
        kept.push(*term);
        if matches!(term.text, ")" | "]")
            && let Some(start) = open_brackets.pop()
        {
            // Brackets after the sentence credit a source, even if its title has one of the names.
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

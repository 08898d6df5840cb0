//! Takes out of a snippet what only looks like a change when it changes: source credits, topic
//! prefixes and the spelling of other names.
//!
//! Invariant: the terms that remain keep their order.

use relflow_text::{Class, Snippet, Term, closest, is_content_word};

/// A topic prefix ends in a colon within this many terms.
const PREFIX: usize = 12;

/// A snippet in which more than this share of the words are capitalised is a headline.
const HEADLINE: f64 = 0.7;

/// Whether `term` is one of the pair's two names.
pub fn is_own(term: &Term<'_>) -> bool {
    matches!(term.class, Class::X | Class::Y)
}

/// Whether `term` masks some other name.
pub fn is_other(term: &Term<'_>) -> bool {
    term.text == Term::OTHER_NAME.text
}

/// The terms of `snippet` that tell how its pair relates.
pub fn cleaned(snippet: &Snippet) -> Vec<Term<'_>> {
    let mut terms = without_names_and_asides(&snippet.terms().collect::<Vec<_>>());
    drop_topic_prefixes(&mut terms);
    mask_joined_names(&mut terms);
    terms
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
            let name_type = term.name_type.filter(|_| !is_currency && !term.continues_name);
            match kept.last_mut().filter(|last| is_other(last)) {
                Some(last) => last.name_type = last.name_type.or(name_type),
                None => kept.push(Term { name_type, ..Term::OTHER_NAME }),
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
            let is_credit = match kept[..start].last() {
                Some(previous) => previous.text == "." || at + 1 == terms.len(),
                None => terms.get(at + 1).is_none_or(|next| next.text == "("),
            };
            if is_credit || !kept[start..].iter().any(is_own) {
                kept.truncate(start);
            }
        }
    }
    kept
}

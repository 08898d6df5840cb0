//! Turns the terms of a snippet into the words of a skeleton.
//!
//! What changes no relation is left out: articles, auxiliaries, and the words that only tell the
//! stance on what follows. Nothing is ever dropped across one of the pair's names.

use relflow_text::{Class, Term};

use crate::words::{LEXICON, SkeletonWord, WordClass};

/// Adds what `term` says to `words`. It is neither X nor Y, and follows the text `previous`.
pub fn append(words: &mut Vec<SkeletonWord>, term: &Term<'_>, previous: &str) {
    if term.text == "s" && matches!(previous, "'" | "’") {
        return words.push(SkeletonWord::any(WordClass::Possessive));
    }
    // "Ex-wife" is a wife.
    if term.text == "-" && LEXICON.is_filler(previous) {
        return;
    }
    if let Some(comma) = words.last_mut()
        && previous == ","
        && term.name_type.is_none()
        && (LEXICON.is_auxiliary(term.text) || is_inflected(term.text))
    {
        *comma = SkeletonWord::COMMA_BEFORE_VERB;
    }
    if let Some(word) = word_of(term) {
        push(words, word);
    }
}

/// Whether a name is only the start of a noun phrase if `next` follows it, as in "Y software".
pub fn continues_noun_phrase(next: &Term<'_>) -> bool {
    match word_of(next).map(|word| word.kind) {
        Some(WordClass::Content) => !["ed", "ing", "ly"].iter().any(|end| next.text.ends_with(end)),
        Some(WordClass::Name | WordClass::Hyphen) => true,
        _ => false,
    }
}

/// Whether a name that follows these two words is the object of a verb, as in "to buy Y" and
/// "buys Y", but not in "supplier Y" or "state-owned Y".
pub fn takes_object([before, last]: [&str; 2]) -> bool {
    let is_infinitive = before == "to" || LEXICON.is_auxiliary(before);
    let is_verb = is_infinitive || (before != "-" && is_inflected(last));
    is_verb && LEXICON.look_up(last).kind == WordClass::Content
}

/// A plural passes too, but few of them stand right after a comma or right before a name.
fn is_inflected(text: &str) -> bool {
    let has_ending = text.ends_with("ed") || text.ends_with('s');
    LEXICON.is_irregular(text) || (has_ending && LEXICON.look_up(text).has_meaning())
}

fn push(words: &mut Vec<SkeletonWord>, word: SkeletonWord) {
    let last = words.last().copied().unwrap_or(SkeletonWord::any(WordClass::Edge));
    if let Some(compound) = LEXICON.compound(last, word) {
        words.pop();
        return push(words, compound);
    }
    match word.kind {
        WordClass::Filler => return,
        WordClass::Content | WordClass::Stance => drop_stance(words, word),
        // "$ 2.5 billion" and "4 May 1990" are one number each.
        WordClass::Number if last.kind == WordClass::Number => return,
        _ => {}
    }
    words.push(word);
}

/// Drops what leads up to `next` and only tells the stance on it: "in talks to", "denies that".
fn drop_stance(words: &mut Vec<SkeletonWord>, next: SkeletonWord) {
    let ends_in_joint = match words[..] {
        [.., joint] if joint.stem == LEXICON.to => true,
        // In "talks on trade" the preposition brings in a subject, and not what is planned.
        [.., stance, joint] if stance.kind == WordClass::Stance => {
            joint.stem == LEXICON.that
                || (joint.kind == WordClass::Preposition && next.kind == WordClass::Stance)
        }
        _ => false,
    };
    if ends_in_joint {
        words.pop();
    }
    if words.pop_if(|word| word.kind == WordClass::Stance).is_none() {
        return;
    }
    let belongs_to_stance = match words[..] {
        [.., last] if last.kind == WordClass::Possessive => ends_in_joint,
        [.., before, last] => {
            last.kind == WordClass::Preposition && before.kind != WordClass::Content
        }
        _ => false,
    };
    if belongs_to_stance {
        words.pop();
    }
}

fn word_of(term: &Term<'_>) -> Option<SkeletonWord> {
    if term.name_type.is_some() {
        return (!term.continues_name).then(|| SkeletonWord::name(term.name_type));
    }
    match (term.class, term.text) {
        (Class::Number, _) | (Class::Mark, "$" | "€" | "£" | "%") => {
            Some(SkeletonWord::any(WordClass::Number))
        }
        (Class::Mark, ",") => Some(SkeletonWord::any(WordClass::Comma)),
        (Class::Mark, "-") => Some(SkeletonWord::any(WordClass::Hyphen)),
        (Class::Mark, "&") => Some(SkeletonWord::any(WordClass::Conjunction)),
        (Class::Mark, "'" | "’" | "‘" | "\"" | "“" | "”" | "`" | "." | "®" | "™") => {
            None
        }
        (Class::Mark, _) => {
            Some(SkeletonWord { stem: term.hash, group: term.hash, kind: WordClass::Mark })
        }
        _ => Some(LEXICON.word(term.text, term.hash)),
    }
}

//! Tells from a document's text alone whether a change of matcher may change how it reads.
//!
//! It may say yes needlessly, but never says no wrongly. A name can stand in a text in any spelling
//! that folds to it, so the search compares letters only, without spaces, accents or punctuation.

use std::ops::Range;

use relflow_core::id::{NameId, WordId, chain};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::correction::Correction;
use crate::countries::Country;
use crate::folding::{core, folded_id, is_idle_mark, spelling_tokens};
use crate::markup::without_markup;
use crate::matcher::Matcher;
use crate::name::name_id;
use crate::phrases::korean_stems;
use crate::token::{Tokens, composed, plain_letters};
use crate::watchlist::Entity;
use crate::words::words_of_name;

/// The names that two matchers treat differently.
#[derive(Default)]
pub struct Affected {
    /// A trie in a map: for each prefix of a name's letters, whether it is a whole name.
    prefixes: FxHashMap<u64, bool>,
    /// Whether only one of the two discovers names.
    discovery_differs: bool,
    /// Whether the two differ in more than which pairs are listed, which a given pair ignores.
    things_differ: bool,
    /// Whether a name has no letters to search for.
    has_unsearchable_name: bool,
    /// For each changed spelling, the words that a document with it is filed under.
    words: Vec<Vec<WordId>>,
}

impl Affected {
    /// What differs between `old` and `new`, in their watchlists or their corrections.
    pub fn between(old: &Matcher, new: &Matcher) -> Self {
        let difference = old.watchlist().difference(new.watchlist());
        let entries: FxHashSet<_> = difference.entities.iter().map(|e| name_id(&e.name)).collect();
        let [old_corrections, new_corrections] =
            [old, new].map(|matcher| matcher.corrections().iter().collect::<FxHashSet<_>>());
        let corrected: FxHashSet<_> = old_corrections
            .symmetric_difference(&new_corrections)
            .flat_map(|correction| correction.spellings())
            .collect();

        let spellings: FxHashSet<_> = spellings(old).chain(spellings(new)).collect();
        let things = |spelling: &str| [old.name(spelling).id, new.name(spelling).id];
        let mut changed = FxHashSet::<NameId>::default();
        let mut things_differ =
            old.watchlist().entities != new.watchlist().entities || !corrected.is_empty();
        for &spelling in &spellings {
            let is_named = entries.contains(&name_id(spelling)) || corrected.contains(spelling);
            let resolves_otherwise = old.differs_on(new, spelling);
            things_differ |= resolves_otherwise;
            if is_named || resolves_otherwise {
                changed.extend(things(spelling));
            }
        }
        let mut affected =
            Self { discovery_differs: difference.discover, things_differ, ..Self::default() };
        // A changed thing may stand in a text under any of its spellings.
        for spelling in spellings {
            if things(spelling).iter().any(|thing| changed.contains(thing)) {
                affected.insert(spelling);
                for stand_in in
                    Country::named(folded_id(spelling)).into_iter().flat_map(Country::stand_ins)
                {
                    affected.insert(stand_in);
                }
            }
        }
        affected
    }

    fn insert(&mut self, spelling: &str) {
        let tokens = spelling_tokens(spelling);
        let mut prefix = 0;
        for at in core(&tokens, 0..tokens.len()) {
            for_each_letter(tokens.text(at), |letter| {
                prefix = chain(prefix, letter.into());
                self.prefixes.entry(prefix).or_default();
            });
        }
        self.has_unsearchable_name |= prefix == 0;
        self.prefixes.insert(prefix, true);
        self.words.push(words_of_name(&tokens));
    }

    /// A document can read differently only if it has all [words](crate::WordLister) of one of
    /// these lists. There are no lists if any document can.
    pub fn words(&self) -> Option<&[Vec<WordId>]> {
        let needs_all = self.discovery_differs || self.words.iter().any(Vec::is_empty);
        (!needs_all).then_some(&self.words)
    }

    /// Whether the document with this body and given pair may read differently.
    pub fn touches(&self, body: &str, given: Option<&(String, String)>) -> bool {
        match given {
            _ if self.has_unsearchable_name => true,
            Some((a, b)) => {
                self.things_differ && [a, b, body].iter().any(|text| self.is_named_in(text))
            }
            None => self.discovery_differs || self.is_named_in(body),
        }
    }

    fn is_named_in(&self, text: &str) -> bool {
        if self.prefixes.is_empty() {
            return false;
        }
        let tokens = Tokens::of(&without_markup(&composed(text)));
        let mut starts = (0..tokens.len()).filter(|&at| !is_idle_mark(tokens.text(at)));
        starts.any(|start| self.starts_with_name(&tokens, start..tokens.len()))
    }

    fn starts_with_name(&self, tokens: &Tokens, run: Range<usize>) -> bool {
        let extended = |mut prefix: u64, word: &str| {
            for_each_letter(word, |letter| prefix = chain(prefix, letter.into()));
            prefix
        };
        let mut prefix = 0;
        for word in run.map(|at| tokens.text(at)) {
            let is_name = |(stem, _)| self.prefixes.get(&extended(prefix, stem)) == Some(&true);
            if korean_stems(word).any(is_name) {
                return true;
            }
            prefix = extended(prefix, word);
            match self.prefixes.get(&prefix) {
                Some(false) => {}
                Some(true) => return true,
                None => return false,
            }
        }
        false
    }
}

/// Every spelling that `matcher` was made from, but for exclusions.
fn spellings(matcher: &Matcher) -> impl Iterator<Item = &str> {
    let watchlist = matcher.watchlist();
    let watched = watchlist.entities.iter().flat_map(Entity::spellings);
    let halves = watchlist.pairs.iter().flat_map(|(a, b)| [a, b]);
    let corrected = matcher.corrections().iter().flat_map(Correction::spellings);
    watched.chain(halves).map(String::as_str).chain(corrected)
}

/// Calls `each` with the letters that `token` adds to a folded name.
fn for_each_letter(token: &str, mut each: impl FnMut(char)) {
    let token = match token {
        "&" | "＆" => "and",
        _ if is_idle_mark(token) => "",
        _ => token,
    };
    if token.is_ascii() {
        for letter in token.chars() {
            each(letter);
        }
    } else {
        for letter in plain_letters(token) {
            each(letter);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::watchlist::Watchlist;

    #[test]
    fn only_texts_that_may_spell_a_changed_name_are_touched() {
        let old = Watchlist::of(["Vask"]);
        let new =
            Watchlist { pairs: vec![("U.S.".into(), "Dahl & Orm Inc".into())], ..old.clone() };
        let affected = Affected::between(&Matcher::new(old), &Matcher::new(new));
        assert!(affected.touches("The US won.", None));
        assert!(affected.touches("DAHL AND ÖRM WON", None));
        assert!(!affected.touches("Vask used Dahl's bus.", None));
        assert!(!affected.touches("Vask left the US.", Some(&("Vask".into(), "US".into()))));
    }
}

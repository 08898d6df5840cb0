//! Suggests which of a store's names are one thing, for a person to confirm.
//!
//! Each name files a few hashed variants of itself, and only names that share one are compared,
//! so the work is that of one sort.

use std::cmp::Reverse;
use std::fmt;

use relflow_core::id::{NameId, chain, hash};
use relflow_core::name_type::NameType;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::acronyms::{LONGEST_ACRONYM, initials};
use crate::folding::{NameWord, core, words, words_id};
use crate::lexicon::{COMMON_FIRST_WORDS, DESCRIPTORS, GENERATIONS, INSTITUTIONS};
use crate::token::{Case, Kind, Tokens};

/// One of several full names is the clear one if it has this many times the others' mentions.
const CLEAR_LEAD: u64 = 9;

/// A slip of the pen has at most one in this many of the right spelling's mentions.
const SLIP_RARITY: u64 = 5;

/// Words of other lengths are not searched for slips: short ones differ by a letter too easily.
const SLIP_WORD_BYTES: std::ops::RangeInclusive<usize> = 6..=24;

/// Names with more words are not compared.
const MOST_WORDS: usize = 12;

/// Why two names seem to be one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MergeReason {
    /// One is the other's surname.
    Surname,
    /// One leaves out the other's middle names.
    MiddleName,
    /// They differ in last words such as "Group" or "Holdings".
    GenericWord,
    /// One is the other's first words.
    ShortForm,
    /// One is the other's initials.
    Acronym,
    /// They differ in spaces or hyphens.
    Spacing,
    /// They are one letter apart.
    OneLetter,
}

impl fmt::Display for MergeReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Surname => "surname",
            Self::MiddleName => "middle name",
            Self::GenericWord => "generic last word",
            Self::ShortForm => "short form",
            Self::Acronym => "acronym",
            Self::Spacing => "spacing",
            Self::OneLetter => "one letter apart",
        })
    }
}

/// Likely merges among `names`, which are each a spelling, a type and a count of mentions.
///
/// A merge is the place of the name to keep, the place of the other and the reason. No name is
/// the other twice. Those that would move the most mentions come first.
pub fn likely_merges<S: AsRef<str>>(
    names: &[(S, NameType, u64)],
) -> Vec<(usize, usize, MergeReason)> {
    let mut index = Index::default();
    let mut tokens = Tokens::default();
    let mut own_words = Vec::new();
    for (place, (spelling, name_type, _)) in names.iter().enumerate() {
        tokens.read(spelling.as_ref());
        own_words.clear();
        own_words.extend(words(&tokens, core(&tokens, 0..tokens.len())));
        if (1..=MOST_WORDS).contains(&own_words.len()) {
            index.add(place as u32, *name_type, &tokens, &own_words);
        }
    }
    let counts: Vec<_> = names.iter().map(|name| (name.1, name.2)).collect();
    let mut merges = index.short_forms(&counts);
    let is_confirmed = |&(keep, other, reason): &(usize, usize, MergeReason)| {
        reason != MergeReason::OneLetter
            || is_one_slip(names[keep].0.as_ref(), names[other].0.as_ref())
    };
    merges.extend(index.misspellings(&counts).into_iter().filter(is_confirmed));

    let rank = |place: usize| (Reverse(names[place].2), names[place].0.as_ref());
    merges.sort_by_key(|&(keep, other, reason)| (rank(other), reason, rank(keep)));
    let mut others = FxHashSet::default();
    let mut links = FxHashSet::default();
    merges.retain(|&(keep, other, _)| {
        let is_new = !others.contains(&other) && links.insert([keep.min(other), keep.max(other)]);
        if is_new {
            others.insert(other);
        }
        is_new
    });
    merges
}

/// Whether one letter is added, dropped or changed between two spellings, or two are swapped.
fn is_one_slip(one: &str, other: &str) -> bool {
    let [one, other] =
        [one, other].map(|spelling| spelling.to_lowercase().chars().collect::<Vec<_>>());
    let start = one.iter().zip(&other).take_while(|(a, b)| a == b).count();
    let [one, other] = [&one[start..], &other[start..]];
    let end = one.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    match [&one[..one.len() - end], &other[..other.len() - end]] {
        [[] | [_], [] | [_]] => true,
        [[a, b], [c, d]] => a == d && b == c,
        _ => false,
    }
}

/// The variants of all names. Places are `u32`, since there are many times more variants than names.
#[derive(Default)]
struct Index {
    /// Each name by its folded key, and whether it is written in capitals.
    by_key: FxHashMap<NameId, (u32, bool)>,
    /// A short form's key, how it is made, and the name that it is made from.
    shortened: Vec<(NameId, MergeReason, u32)>,
    /// The hash of a name's letters without spaces, and the name.
    unspaced: Vec<(u64, u32)>,
    /// The hash of a name with or without one of its letters, and the name.
    slips: Vec<(u64, u32)>,
}

impl Index {
    fn add(&mut self, place: u32, name_type: NameType, tokens: &Tokens, words: &[NameWord]) {
        let is_in_capitals = tokens[words[0].at].case == Case::Upper || tokens.len() > words.len();
        self.by_key.entry(words_id(words.iter().copied())).or_insert((place, is_in_capitals));
        self.add_short_forms(place, name_type, tokens, words);

        let letters = (0..tokens.len()).filter(|&at| !matches!(tokens.text(at), "-" | "." | "'"));
        let bytes = letters.flat_map(|at| tokens.text(at).bytes());
        self.unspaced.push((bytes.fold(0, |sum, byte| chain(sum, byte.into())), place));
        self.add_slips(place, tokens, words);
    }

    fn add_short_forms(
        &mut self,
        place: u32,
        name_type: NameType,
        tokens: &Tokens,
        words: &[NameWord],
    ) {
        let [first, .., last] = *words else { return };
        let text = |word: &NameWord| tokens.text(word.at);
        let mut offer = |key, reason| self.shortened.push((key, reason, place));
        if name_type == NameType::Person {
            if !GENERATIONS.has(text(&last)) {
                offer(words_id([last]), MergeReason::Surname);
                if words.len() > 2 {
                    offer(words_id([first, last]), MergeReason::MiddleName);
                }
            }
            return;
        }
        let mut buffer = [0; LONGEST_ACRONYM];
        if let Some(letters) = initials(tokens, first.at..tokens.len(), &mut buffer) {
            offer(NameId(chain(0, hash(letters))), MergeReason::Acronym);
        }
        let is_common = |word: &NameWord| {
            [&COMMON_FIRST_WORDS, &DESCRIPTORS, &INSTITUTIONS]
                .iter()
                .any(|list| list.has(text(word)))
        };
        for length in (1..words.len()).take(3).filter(|_| name_type == NameType::Organisation) {
            let (kept, rest) = words.split_at(length);
            let is_generic = rest.iter().all(|word| DESCRIPTORS.has(text(word)));
            if !kept.iter().all(is_common) && (is_generic || rest.len() == 1) {
                let reason =
                    if is_generic { MergeReason::GenericWord } else { MergeReason::ShortForm };
                offer(words_id(kept.iter().copied()), reason);
            }
        }
    }

    /// Files the name as it is and without each letter in turn. Two names then share a variant if
    /// a letter was added, dropped, changed or moved within one word.
    fn add_slips(&mut self, place: u32, tokens: &Tokens, words: &[NameWord]) {
        let mut buffer = [0; *SLIP_WORD_BYTES.end()];
        for (changed, word) in words.iter().enumerate() {
            let letters = tokens.text(word.at).as_bytes();
            let is_searched = SLIP_WORD_BYTES.contains(&letters.len())
                && tokens[word.at].kind == Kind::Word
                && !letters.iter().any(u8::is_ascii_digit);
            if !is_searched {
                continue;
            }
            let others = words.iter().enumerate().filter(|(at, _)| *at != changed);
            let rest = others.fold(changed as u64, |sum, (_, word)| chain(sum, word.key));
            self.slips.push((chain(rest, hash(letters)), place));
            // "Zambia" and "Gambia": a slip is seldom in the first letter.
            for dropped in 1..letters.len() {
                buffer[..dropped].copy_from_slice(&letters[..dropped]);
                buffer[dropped..letters.len() - 1].copy_from_slice(&letters[dropped + 1..]);
                self.slips.push((chain(rest, hash(&buffer[..letters.len() - 1])), place));
            }
        }
    }

    /// Each name that is a short form of one clear full name.
    fn short_forms(&mut self, names: &[(NameType, u64)]) -> Vec<(usize, usize, MergeReason)> {
        self.shortened.sort_unstable();
        let mut merges = Vec::new();
        for claims in self.shortened.chunk_by(|one, other| one.0 == other.0) {
            let Some(&(short, is_in_capitals)) = self.by_key.get(&claims[0].0) else { continue };
            let (own_type, own_mentions) = names[short as usize];
            let fitting = claims.iter().filter(|(_, reason, full)| {
                names[*full as usize].0 == own_type
                    && (is_in_capitals || *reason != MergeReason::Acronym)
            });
            let mentions = |claim: &&(NameId, MergeReason, u32)| names[claim.2 as usize].1;
            let total = fitting.clone().map(|claim| mentions(&claim)).fold(0, u64::saturating_add);
            let Some(best) = fitting.max_by_key(mentions) else { continue };
            let (_, reason, full) = *best;
            let lead = mentions(&best);
            let is_clear = lead / CLEAR_LEAD >= total - lead && full != short;
            // A rare full form of a well-known name is its subsidiary, or a finder's mistake.
            let is_credible = match reason {
                MergeReason::ShortForm => lead > 1 && lead >= own_mentions / 3,
                MergeReason::Surname | MergeReason::Acronym => {
                    (lead > 1 || own_mentions <= 3) && lead >= own_mentions / 50
                }
                _ => true,
            };
            if !is_clear || !is_credible {
                continue;
            }
            // Where both are whole names, the usual one is kept.
            let is_whole = matches!(reason, MergeReason::GenericWord | MergeReason::MiddleName);
            let [keep, other] =
                if is_whole && own_mentions > lead { [short, full] } else { [full, short] };
            merges.push((keep as usize, other as usize, reason));
        }
        merges
    }

    /// Each name that shares a variant with a better known one of its type.
    fn misspellings(&mut self, names: &[(NameType, u64)]) -> Vec<(usize, usize, MergeReason)> {
        let mut merges = Vec::new();
        let searches = [
            (&mut self.unspaced, MergeReason::Spacing, 1),
            (&mut self.slips, MergeReason::OneLetter, SLIP_RARITY),
        ];
        for (variants, reason, rarity) in searches {
            variants.sort_unstable();
            variants.dedup();
            for alike in variants.chunk_by(|one, other| one.0 == other.0) {
                let places = || alike.iter().map(|&(_, place)| place as usize);
                let Some(keep) = places().max_by_key(|&place| names[place].1) else { continue };
                let (kept_type, kept_mentions) = names[keep];
                for other in places().filter(|&other| other != keep) {
                    if names[other].0 == kept_type && names[other].1 <= kept_mentions / rarity {
                        merges.push((keep, other, reason));
                    }
                }
            }
        }
        merges
    }
}

#[cfg(test)]
mod tests {
    use NameType::{Organisation, Person, Place};

    use super::*;

    fn suggested(names: &[(&str, NameType, u64)]) -> Vec<String> {
        let spell = |(keep, other, reason): (usize, usize, MergeReason)| {
            format!("{} < {}: {reason}", names[keep].0, names[other].0)
        };
        likely_merges(names).into_iter().map(spell).collect()
    }

    #[test]
    fn each_reason_is_found_and_the_largest_comes_first() {
        let names = [
            ("Ivo Rask", Person, 50),
            ("Rask", Person, 40),
            ("Kelda Water Board", Organisation, 9),
            ("KWB", Organisation, 30),
            ("Ormley Holdings", Organisation, 5),
            ("Ormley", Organisation, 20),
            ("Dahl Sorensen", Organisation, 25),
            ("Dahl", Organisation, 10),
            ("DahlSorensen", Organisation, 3),
            ("Dahl Sorenson", Organisation, 2),
        ];
        let expected = [
            "Ivo Rask < Rask: surname",
            "Kelda Water Board < KWB: acronym",
            "Dahl Sorensen < Dahl: short form",
            "Ormley < Ormley Holdings: generic last word",
            "Dahl Sorensen < DahlSorensen: spacing",
            "Dahl Sorensen < Dahl Sorenson: one letter apart",
        ];
        assert_eq!(suggested(&names), expected);
    }

    #[test]
    fn what_is_unclear_is_not_suggested() {
        let names = [
            ("Ivo Rask", Person, 50),
            ("Ida Rask", Person, 30),
            ("Rask", Person, 40),
            ("Vaskby Motors", Organisation, 9),
            ("Vaskby", Place, 9),
            ("Ormland", Place, 90),
            ("Ormlund", Place, 70),
            ("Kelda Fund 2", Organisation, 90),
            ("Kelda Fund 3", Organisation, 1),
            ("Tovely", Organisation, 90),
            ("Toveya", Organisation, 1),
            ("Tovely Peru", Organisation, 2),
            ("", Place, 1),
        ];
        assert_eq!(suggested(&names), [""; 0]);
    }
}

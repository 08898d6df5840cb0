//! Suggests which of a store's names are one thing, for a person to confirm.
//!
//! It asks for less than a join by the store does: a likeness and plausible counts.

use std::cmp::Reverse;

use relflow_core::id::{chain, hash};
use relflow_core::name_type::NameType;
use rustc_hash::FxHashSet;

use crate::lookalikes::{Likeness, Lookalike, Spelled, for_each_name, lookalikes};
use crate::token::Kind;

/// One of several full names is the clear one if it has this many times the others' mentions.
const CLEAR_LEAD: u64 = 9;

/// A slip of the pen has at most one in this many of the right spelling's mentions.
const SLIP_RARITY: u64 = 5;

/// Words of other lengths are not searched for slips: short ones differ by a letter too easily.
const SLIP_WORD_BYTES: std::ops::RangeInclusive<usize> = 6..=24;

/// The place of the name to keep, the place of the other, and why they seem to be one.
type Merge = (usize, usize, Likeness);

/// Likely merges among `names`, which are each a spelling, a type and a count of mentions.
///
/// No name is the other twice. Those that would move the most mentions come first.
pub fn likely_merges(names: &[(&str, NameType, u64)]) -> Vec<Merge> {
    let spellings: Vec<_> = names.iter().map(|name| name.0).collect();
    let mut alike = lookalikes(&spellings);
    alike.retain(|alike| is_suggested(alike, names));
    let by_short = alike.chunk_by(|one, other| one.short == other.short);
    let mut merges: Vec<_> = by_short.filter_map(|rivals| clear_merge(rivals, names)).collect();
    merges.extend(misspellings(&spellings, names));

    let rank = |place: usize| (Reverse(names[place].2), names[place].0);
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

/// Whether that likeness is telling by itself, for names of that type.
fn is_suggested(alike: &Lookalike, names: &[(&str, NameType, u64)]) -> bool {
    use Likeness::*;
    let (short, full) = (names[alike.short], names[alike.full]);
    let adds_one_word = || full.0.split(' ').count() <= short.0.split(' ').count() + 1;
    short.1 == full.1
        && match (alike.likeness, full.1) {
            (Spacing, _) | (Surname | MiddleName | Nickname, NameType::Person) => true,
            (Acronym, name_type) => name_type != NameType::Person,
            (GenericWord | Domain, NameType::Organisation) => true,
            (ShortForm, NameType::Organisation) => adds_one_word(),
            _ => false,
        }
}

/// The merge of the name that `rivals` share, if one of them is clearly its full name.
fn clear_merge(rivals: &[Lookalike], names: &[(&str, NameType, u64)]) -> Option<Merge> {
    use Likeness::*;
    let mentions = |alike: &&Lookalike| names[alike.full].2;
    let total = rivals.iter().map(|alike| mentions(&alike)).fold(0, u64::saturating_add);
    let best @ &Lookalike { short, full, likeness } = rivals.iter().max_by_key(mentions)?;
    let (lead, own) = (mentions(&best), names[short].2);
    // A rare full form of a well-known name is its subsidiary, or a finder's mistake.
    let is_credible = match likeness {
        ShortForm => lead > 1 && lead >= own / 3,
        Surname | Acronym => (lead > 1 || own <= 3) && lead >= own / 50,
        _ => true,
    };
    // Where both are whole names, the usual one is kept.
    let is_whole = !matches!(likeness, ShortForm | Surname | Acronym);
    let [keep, other] = if is_whole && own > lead { [short, full] } else { [full, short] };
    (is_credible && lead / CLEAR_LEAD >= total - lead).then_some((keep, other, likeness))
}

/// Each name that is one letter from a far better known one of its type.
fn misspellings(spellings: &[&str], names: &[(&str, NameType, u64)]) -> Vec<Merge> {
    let mut variants = Vec::new();
    for_each_name(spellings, |place, name| add_slips(&mut variants, place as u32, name));
    variants.sort_unstable();
    variants.dedup();
    let mut merges = Vec::new();
    for alike in variants.chunk_by(|one, other| one.0 == other.0) {
        let places = || alike.iter().map(|&(_, place)| place as usize);
        let Some(keep) = places().max_by_key(|&place| names[place].2) else { continue };
        let (kept, kept_type, kept_mentions) = names[keep];
        let is_slip = |&other: &usize| {
            let (spelling, name_type, mentions) = names[other];
            name_type == kept_type
                && mentions <= kept_mentions / SLIP_RARITY
                && is_one_slip(kept, spelling)
        };
        merges.extend(places().filter(is_slip).map(|other| (keep, other, Likeness::OneLetter)));
    }
    merges
}

/// Files the hash of `name` as it is and without each letter in turn. Two names then share a variant
/// if a letter was added, dropped, changed or moved within one word.
fn add_slips(variants: &mut Vec<(u64, u32)>, place: u32, name: &Spelled<'_>) {
    let Spelled { tokens, words } = *name;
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
        variants.push((chain(rest, hash(letters)), place));
        // "Zambia" and "Gambia": a slip is seldom in the first letter.
        for dropped in 1..letters.len() {
            buffer[..dropped].copy_from_slice(&letters[..dropped]);
            buffer[dropped..letters.len() - 1].copy_from_slice(&letters[dropped + 1..]);
            variants.push((chain(rest, hash(&buffer[..letters.len() - 1])), place));
        }
    }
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

#[cfg(test)]
mod tests {
    use NameType::{Organisation, Person, Place};

    use super::*;

    fn suggested(names: &[(&str, NameType, u64)]) -> Vec<String> {
        let spell = |(keep, other, reason): Merge| {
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

//! Finds the names of a store that look as if they could be one thing.
//!
//! Each name looks up a few shortened forms of itself among the others, so the work is linear.

use std::fmt;
use std::sync::LazyLock;

use relflow_core::id::{NameId, chain, hash};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::countries::Country;
use crate::folding::{NameWord, core, words, words_id};
use crate::lexicon::{
    COMMON_FIRST_WORDS, DESCRIPTORS, DOMAINS, FUNCTION_WORDS, GENERATIONS, INSTITUTIONS,
};
use crate::token::{Kind, Tokens};

/// Names with more words are not compared.
const MOST_WORDS: usize = 8;

/// The letters in a name that is cut short within a word, as "Kel" is from "Keldagroup".
const CONTRACTION_LENGTHS: std::ops::RangeInclusive<usize> = 3..=5;

/// Shorter names differ in spacing by chance.
const SHORTEST_RESPACED: usize = 5;

/// For each nickname, the given names that it is short for. `docs/names.md` credits the list.
static GIVEN_NAMES: LazyLock<FxHashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut given_names = FxHashMap::<_, Vec<_>>::default();
    for (name, nicknames) in
        include_str!("../data/nicknames.txt").lines().filter_map(|x| x.split_once(' '))
    {
        nicknames
            .split(' ')
            .for_each(|nickname| given_names.entry(nickname).or_default().push(name));
    }
    given_names
});

/// How one name resembles another. The closer kinds come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Likeness {
    /// They are two forms of a country's name.
    Country,
    /// They differ in their legal form.
    LegalForm,
    /// They differ in spaces or hyphens.
    Spacing,
    /// The other is its plural.
    Plural,
    /// It leaves out the other's middle names.
    MiddleName,
    /// It has a nickname for the other's given name.
    Nickname,
    /// It is the other's last word.
    Surname,
    /// It is the other's first word.
    GivenName,
    /// It leaves out ".com" or the like.
    Domain,
    /// It leaves out last words such as "Group" or "Holdings".
    GenericWord,
    /// It leaves out the country before the other: "Trade Board" for "UK Trade Board".
    CountryFirst,
    /// It is the other's initials.
    Acronym,
    /// It is the other's ticker.
    Ticker,
    /// It is the other's first words.
    ShortForm,
    /// It is the other's last words.
    LastWords,
    /// It says "Trade Ministry" for "Ministry of Trade".
    WordOrder,
    /// It is some letters of the other's first word.
    Contraction,
    /// They are one letter apart.
    OneLetter,
}

impl Likeness {
    /// Whether the one name says less than the other, and so may stand for several.
    pub fn is_short_form(self) -> bool {
        (Self::Surname..=Self::Contraction).contains(&self)
    }
}

impl fmt::Display for Likeness {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Country => "country",
            Self::LegalForm => "legal form",
            Self::Spacing => "spacing",
            Self::Plural => "plural",
            Self::CountryFirst => "without its country",
            Self::MiddleName => "middle name",
            Self::Nickname => "nickname",
            Self::Surname => "surname",
            Self::GivenName => "first name",
            Self::Domain => "web address",
            Self::GenericWord => "generic last word",
            Self::Acronym => "acronym",
            Self::Ticker => "ticker",
            Self::ShortForm => "short form",
            Self::LastWords => "last words",
            Self::WordOrder => "word order",
            Self::Contraction => "contraction",
            Self::OneLetter => "one letter apart",
        })
    }
}

/// Two names by their places, of which `short` could be made from `full`, whatever their types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lookalike {
    /// The one that says less.
    pub short: usize,
    /// The other.
    pub full: usize,
    /// How it is made.
    pub likeness: Likeness,
}

/// The lookalikes among `spellings`, in ascending order.
pub fn lookalikes(spellings: &[&str]) -> Vec<Lookalike> {
    let mut index = Index::default();
    for_each_name(spellings, |place, name| index.add(place, name));
    let mut found = Vec::new();
    for_each_name(spellings, |full, name| {
        let mut offer = |short: usize, likeness| found.push(Lookalike { short, full, likeness });
        name.fewer_words(|key, likeness| {
            index.by_key.get(&key).into_iter().for_each(|&at| offer(at, likeness))
        });
        name.fewer_letters(|letters, likeness| {
            let fitting = index.by_letters.get(&hash(letters.as_bytes())).into_iter().flatten();
            let is_shaped = |is_abbreviation: bool| match likeness {
                Likeness::Acronym => is_abbreviation,
                Likeness::Contraction => is_abbreviation == (letters.len() == 2),
                _ => true,
            };
            fitting.filter(|entry| is_shaped(entry.1)).for_each(|entry| offer(entry.0, likeness));
        });
        for key in name.with_given_names() {
            let formal = index.by_key.get(&key);
            found.extend(formal.map(|&at| Lookalike {
                short: full,
                full: at,
                likeness: Likeness::Nickname,
            }));
        }
    });
    found.retain(|alike| alike.short != alike.full);
    found.retain(|alike| alike.likeness != Likeness::Spacing || alike.short < alike.full);
    found.sort_unstable();
    found.dedup();
    found
}

/// Calls `each` with the place and the words of each of `spellings` that can be compared.
pub(crate) fn for_each_name(spellings: &[&str], mut each: impl FnMut(usize, &Spelled<'_>)) {
    let mut tokens = Tokens::default();
    let mut own_words = Vec::new();
    for (place, spelling) in spellings.iter().enumerate() {
        tokens.read(spelling);
        own_words.clear();
        own_words.extend(words(&tokens, core(&tokens, 0..tokens.len())));
        if (1..=MOST_WORDS).contains(&own_words.len()) {
            each(place, &Spelled { tokens: &tokens, words: &own_words });
        }
    }
}

/// The places of the names.
#[derive(Default)]
struct Index {
    by_key: FxHashMap<NameId, usize>,
    /// By the hash of their letters, each with whether it is written as an abbreviation.
    by_letters: FxHashMap<u64, Vec<(usize, bool)>>,
}

impl Index {
    fn add(&mut self, place: usize, name: &Spelled<'_>) {
        // A namesake that is shown with its legal form must not take the place of the plain name.
        if core(name.tokens, 0..name.tokens.len()).end < name.tokens.len() {
            self.by_key.entry(words_id(name.words.iter().copied())).or_insert(place);
            return;
        }
        self.by_key.insert(words_id(name.words.iter().copied()), place);
        let letters = name.letters();
        let capitals: usize = name.tokens.iter().map(|token| usize::from(token.capitals)).sum();
        let is_abbreviation = capitals >= 2 && 2 * capitals >= letters.len();
        self.by_letters.entry(hash(letters.as_bytes())).or_default().push((place, is_abbreviation));
    }
}

/// A name, with its words but for an article and a legal form.
pub(crate) struct Spelled<'a> {
    pub tokens: &'a Tokens,
    pub words: &'a [NameWord],
}

impl Spelled<'_> {
    fn text(&self, word: &NameWord) -> &str {
        self.tokens.text(word.at)
    }

    /// Its letters and digits in lower case.
    fn letters(&self) -> String {
        let texts = (self.words[0].at..self.tokens.len()).map(|at| self.tokens.text(at));
        texts
            .flat_map(str::chars)
            .filter(|&sign| sign.is_alphanumeric() || "+#".contains(sign))
            .collect()
    }

    fn is_telling(&self, word: &NameWord) -> bool {
        let lists = [&COMMON_FIRST_WORDS, &DESCRIPTORS, &INSTITUTIONS, &FUNCTION_WORDS];
        !lists.iter().any(|list| list.has(self.text(word)))
    }

    /// Offers the key of each name that it could be shortened to by leaving out words.
    fn fewer_words(&self, mut offer: impl FnMut(NameId, Likeness)) {
        let [first, .., last] = *self.words else { return };
        let key = |words: &[NameWord]| words_id(words.iter().copied());
        if !GENERATIONS.has(self.text(&last)) {
            offer(key(&[last]), Likeness::Surname);
            offer(key(&[first]), Likeness::GivenName);
            if self.words.len() > 2 {
                offer(key(&[first, last]), Likeness::MiddleName);
            }
        }
        // "Orm Tech" is short for "Orm Technologies".
        let (before, word) = (key(&self.words[..self.words.len() - 1]), self.text(&last));
        for start in
            (3..word.len().saturating_sub(2)).take(4).filter_map(|length| word.get(..length))
        {
            offer(NameId(chain(before.0, hash(start.as_bytes()))), Likeness::ShortForm);
        }
        for length in 1..self.words.len() {
            let (head, tail) = self.words.split_at(length);
            let is_all = |list: &crate::lexicon::Words| tail.iter().all(|x| list.has(self.text(x)));
            if self.tokens.text_before(tail[0].at) == "." && is_all(&DOMAINS) {
                offer(key(head), Likeness::Domain);
            } else if head.iter().any(|word| self.is_telling(word)) || length > 1 {
                offer(
                    key(head),
                    if is_all(&DESCRIPTORS) { Likeness::GenericWord } else { Likeness::ShortForm },
                );
            }
            if tail.len() > 1 && Country::named(key(head)).is_some() {
                offer(key(tail), Likeness::CountryFirst);
            } else if length <= 2 && (tail.len() > 1 || self.is_telling(&last)) {
                offer(key(tail), Likeness::LastWords);
            }
            if self.text(&tail[0]) == "of" {
                offer(key(&[&tail[1..], head].concat()), Likeness::WordOrder);
            }
        }
    }

    /// Offers the letters of each name that it could be written or abbreviated as.
    fn fewer_letters(&self, mut offer: impl FnMut(&str, Likeness)) {
        let letters = self.letters();
        if letters.len() >= SHORTEST_RESPACED {
            offer(&letters, Likeness::Spacing);
            let has_long_end = self.words.last().is_some_and(|last| self.text(last).len() > 1);
            let singular = letters.strip_suffix('s').filter(|_| has_long_end);
            singular.into_iter().for_each(|one| offer(one, Likeness::Plural));
        }
        let first = self.text(&self.words[0]);
        for length in CONTRACTION_LENGTHS.filter(|length| length + 3 <= first.len()) {
            first.get(..length).into_iter().for_each(|start| offer(start, Likeness::Contraction));
        }
        if self.words.len() == 1 {
            let mut signs = first.chars();
            let initial = signs.next().unwrap_or_default();
            signs.for_each(|later| {
                offer(&String::from_iter([initial, later]), Likeness::Contraction)
            });
            return;
        }
        if self.words.iter().any(|word| self.tokens.is(word.at, Kind::Number)) {
            return;
        }
        let initials = |is_kept: &dyn Fn(&str) -> bool| -> String {
            let words = self.words.iter().map(|word| self.text(word)).filter(|word| is_kept(word));
            words
                .filter_map(|word| word.chars().next().filter(|sign| sign.is_alphabetic()))
                .collect()
        };
        let usual = initials(&|word| !FUNCTION_WORDS.has(word));
        offer(&initials(&|word| word != "the"), Likeness::Acronym);
        offer(&initials(&|word| word != "the").replacen('o', "of", 1), Likeness::Acronym);
        // The last letter may be that of a legal form, which is no part of the name.
        let forms = if usual.len() > 2 { &["", "c"][..] } else { &[""] };
        forms.iter().for_each(|form| offer(&format!("{usual}{form}"), Likeness::Acronym));
    }

    /// Its keys with each given name that its first word is a nickname for.
    fn with_given_names(&self) -> impl Iterator<Item = NameId> {
        let given_names =
            GIVEN_NAMES.get(self.text(&self.words[0])).filter(|_| self.words.len() > 1);
        given_names.into_iter().flatten().map(|given| {
            let later = self.words[1..].iter().map(|word| word.key);
            NameId(later.fold(chain(0, hash(given.as_bytes())), chain))
        })
    }
}

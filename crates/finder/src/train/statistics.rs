//! Counts how the words of a corpus are written and used, and sums that up as a lexicon.
//!
//! No result depends on the order of a hash map: words are ranked by count and then by key.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::clusters::{Contexts, cluster};
use super::example::TaggedSentence;
use crate::hash;
use crate::lexicon::{Lexicon, UsualCase, WordStatistics};
use crate::reading::Style;
use crate::token::{Shape, TaggerToken, tokenise};

/// A word or a pair that is seen less often gets no entry.
const LEAST_COUNT: u32 = 2;

/// The commonest words are contexts in their own right; the others count by their usual case.
const CONTEXT_WORDS: usize = 1500;

const FINE_CLUSTERS: usize = 255;
const COARSE_CLUSTERS: usize = 40;

/// The high four bits of a role whose type is all but certain.
pub const SUREST_ROLE: u8 = 3;

/// How a word is written.
#[derive(Clone, Copy, Default)]
struct Casing {
    count: u32,
    /// The next three count uses inside sentences of prose.
    lower: u32,
    capitalised: u32,
    capitals: u32,
}

impl Casing {
    /// The value of [`WordStatistics::casing`].
    fn code(&self) -> u8 {
        let upper = self.capitalised + self.capitals;
        let share = match (100 * u64::from(upper)).checked_div(u64::from(upper + self.lower)) {
            None => UsualCase::Unseen,
            Some(0..2) => UsualCase::Never,
            Some(2..10) => UsualCase::Seldom,
            Some(10..30) => UsualCase::Sometimes,
            Some(30..65) => UsualCase::Often,
            Some(65..95) => UsualCase::Mostly,
            Some(_) if self.capitals > self.capitalised => UsualCase::Acronym,
            Some(_) => UsualCase::Always,
        };
        let commonness = [4, 16, 100, 1000].iter().filter(|&&least| self.count >= least).count();
        (commonness as u8) << 4 | share as u8
    }
}

/// How a word or a pair is used in names.
#[derive(Clone, Copy, Default)]
struct Roles {
    by_type: [u32; 4],
    /// By whether it starts the name, and by whether it ends it.
    by_place: [u32; 4],
    /// Times that a pair was not within one name.
    outside: u32,
}

impl Roles {
    fn inside(&self) -> u32 {
        self.by_type.iter().sum()
    }

    /// The usual type, how sure that is and the usual place; 0 if it is rarely in a name.
    fn code(&self) -> u8 {
        let inside = self.inside();
        if inside == 0 || inside < self.outside / 3 {
            return 0;
        }
        let usual = |counts: &[u32; 4]| (0..4).max_by_key(|&at| counts[at]).unwrap_or(0);
        let name_type = usual(&self.by_type);
        // The 1 keeps a word that was seen only a few times from looking sure.
        let share = 100 * u64::from(self.by_type[name_type]) / u64::from(inside + self.outside + 1);
        let sureness = match share {
            0..60 => 1,
            60..85 => 2,
            _ => SUREST_ROLE,
        };
        sureness << 4 | (usual(&self.by_place) << 2 | name_type) as u8
    }
}

/// The counts of a corpus.
pub struct Statistics {
    /// Each word's key and entry, and its count, commonest first.
    words: Vec<(u64, WordStatistics, u32)>,
    word_roles: FxHashMap<u64, Roles>,
    pair_roles: FxHashMap<u64, Roles>,
}

impl Statistics {
    /// Counts case and finds clusters. Roles are added by [`Self::count_roles`].
    pub fn new(sentences: &[&str]) -> Self {
        let mut casings: FxHashMap<u64, Casing> = FxHashMap::default();
        let mut keys = Vec::new();
        let mut tokens = Vec::new();
        for sentence in sentences {
            tokens.clear();
            tokenise(sentence, &mut tokens);
            count_casing(&tokens, &mut casings);
            keys.extend(tokens.iter().map(|token| token.key));
            keys.push(hash::EMPTY);
        }
        casings.insert(hash::EMPTY, Casing { count: sentences.len() as u32, ..Casing::default() });

        let mut ranked: Vec<(u64, Casing)> = casings.into_iter().collect();
        ranked.retain(|(_, casing)| casing.count >= LEAST_COUNT);
        ranked.sort_by_key(|&(key, casing)| (Reverse(casing.count), key));

        let (contexts, context_count) = contexts(&ranked, &keys);
        let fine = cluster(&contexts, context_count, FINE_CLUSTERS);
        let coarse = cluster(&contexts, context_count, COARSE_CLUSTERS);
        let words = ranked.iter().enumerate().map(|(rank, (key, casing))| {
            let entry = WordStatistics {
                fine_cluster: fine[rank] as u8 + 1,
                coarse_cluster: coarse[rank] as u8 + 1,
                casing: casing.code(),
                role: 0,
            };
            (*key, entry, casing.count)
        });
        Self {
            words: words.collect(),
            word_roles: FxHashMap::default(),
            pair_roles: FxHashMap::default(),
        }
    }

    /// Counts the roles that the words of one more sentence have.
    pub fn count_roles(&mut self, example: &TaggedSentence) {
        let mut previous = TaggerToken::default();
        for token in example.tokens() {
            let pair = hash::combine(previous.key, token.key);
            let name = example.name_at(&token);
            if let Some(name) = name {
                let count = |roles: &mut Roles, start: u32| {
                    let place =
                        2 * usize::from(start == name.start) + usize::from(token.end == name.end);
                    roles.by_type[name.name_type as usize] += 1;
                    roles.by_place[place] += 1;
                };
                count(self.word_roles.entry(token.key).or_default(), token.start);
                if name.start < token.start {
                    count(self.pair_roles.entry(pair).or_default(), previous.start);
                }
            }
            if name.is_none_or(|name| name.start == token.start) {
                self.pair_roles.entry(pair).or_default().outside += 1;
            }
            previous = token;
        }
    }

    /// Replaces the contents of `lexicon`.
    pub fn fill(&self, lexicon: &mut Lexicon) {
        let words = self.words.iter().map(|&(key, entry, count)| {
            let role = self.word_roles.get(&key).map_or(0, Roles::code);
            (key, WordStatistics { role, ..entry }, count)
        });
        let pairs = self.pair_roles.iter().map(|(&key, roles)| {
            (
                key,
                WordStatistics { role: roles.code(), ..WordStatistics::default() },
                roles.inside(),
            )
        });
        let pairs = pairs.filter(|&(_, entry, count)| entry.role != 0 && count >= LEAST_COUNT);
        let mut entries: Vec<_> = words.chain(pairs).collect();
        entries.sort_by_key(|&(key, _, count)| (Reverse(count), key));

        bytemuck::bytes_of_mut(lexicon).fill(0);
        for (key, entry, _) in entries {
            lexicon.insert(key, entry);
        }
    }
}

fn count_casing(tokens: &[TaggerToken], casings: &mut FxHashMap<u64, Casing>) {
    let is_prose = Style::of(tokens) == Style::Prose;
    for (at, token) in tokens.iter().enumerate() {
        let casing = casings.entry(token.key).or_default();
        casing.count += 1;
        if at == 0 || !is_prose {
            continue;
        }
        match token.shape {
            Shape::Lower => casing.lower += 1,
            Shape::Capitalised | Shape::Mixed => casing.capitalised += 1,
            Shape::Initial | Shape::ShortCapitals | Shape::LongCapitals => casing.capitals += 1,
            _ => {}
        }
    }
}

/// The contexts of each ranked word in the running text `keys`, and how many contexts there are.
///
/// A context is a neighbour on one side: itself if it is common, or else its usual case.
fn contexts(ranked: &[(u64, Casing)], keys: &[u64]) -> (Vec<Contexts>, usize) {
    const KINDS: usize = CONTEXT_WORDS + 16;
    let ranks: FxHashMap<u64, usize> =
        ranked.iter().enumerate().map(|(rank, &(key, _))| (key, rank)).collect();
    let case_band = |rank: usize| usize::from(ranked[rank].1.code() & 0xf);
    let kind = |rank: Option<usize>| match rank {
        Some(rank) if rank < CONTEXT_WORDS => rank,
        Some(rank) => CONTEXT_WORDS + case_band(rank),
        None => CONTEXT_WORDS,
    };

    let mut seen: Vec<Vec<u32>> = vec![Vec::new(); ranked.len()];
    let mut previous = None;
    for key in keys {
        let rank = ranks.get(key).copied();
        if let Some(rank) = rank {
            seen[rank].push(kind(previous) as u32);
        }
        if let Some(previous) = previous {
            seen[previous].push((KINDS + kind(rank)) as u32);
        }
        previous = rank;
    }

    let counted = seen.into_iter().enumerate().map(|(rank, mut counts)| {
        // Its own case counts as a context too, which keeps rare names apart from rare words.
        let own_case = (2 * KINDS + case_band(rank)) as u32;
        counts.extend(std::iter::repeat_n(own_case, counts.len() / 4));
        counts.sort_unstable();
        counts.chunk_by(u32::eq).map(|run| (run[0], run.len() as f32)).collect()
    });
    (counted.collect(), 2 * KINDS + 16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capital_at_the_start_of_a_sentence_is_not_counted() {
        let sentences = ["Mills stand in Tarn", "the mills stand near Tarn", "Mills stand idle"];
        let mut lexicon = bytemuck::zeroed_box::<Lexicon>();
        Statistics::new(&sentences).fill(&mut lexicon);
        let casing = |word| lexicon.get(hash::word(word)).casing;
        assert_eq!(casing("mills"), casing("stand"));
        assert_ne!(casing("tarn"), casing("stand"));
        assert_eq!(casing("idle"), 0);
    }
}

//! Finds listed names among tokens: whole tokens only, whatever their accents.

use std::ops::Range;

use relflow_core::id::{NameId, chain};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::folding::spelling_tokens;
use crate::name::{Name, case_fits, name_id, tokens_id};
use crate::token::{Kind, Token, Tokens, word_key};

/// The endings that Korean writes together with a noun.
const KOREAN_PARTICLES: [&str; 32] = [
    "이",
    "가",
    "은",
    "는",
    "을",
    "를",
    "의",
    "에",
    "와",
    "과",
    "도",
    "로",
    "만",
    "으로",
    "에서",
    "에게",
    "에는",
    "에도",
    "와의",
    "과의",
    "와는",
    "과는",
    "부터",
    "까지",
    "보다",
    "처럼",
    "이다",
    "이나",
    "에서는",
    "에서의",
    "로부터",
    "으로부터",
];

/// Why a name is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It is a watched thing.
    Entity,
    /// It is one half of a listed or given pair.
    Paired,
}

/// A listed name at a place in a text.
#[derive(Clone, Debug)]
pub struct PhraseMatch {
    /// Its tokens.
    pub run: Range<usize>,
    /// The thing named.
    pub name: Name,
    /// Why it was looked for.
    pub role: Role,
    /// The identifier of the spelling on the list.
    pub spelling: NameId,
    /// How many bytes at the end of its last token are a Korean particle.
    pub particle: u8,
}

/// One phrase to look for.
struct Phrase {
    tokens: Vec<Token>,
    spelling: NameId,
    name: Name,
    /// `None` for an exclusion.
    role: Option<Role>,
}

/// Phrases, prepared for searching.
#[derive(Default)]
pub struct Phrases {
    /// A trie in a map: every prefix of a phrase is a key, and a whole phrase has entries.
    prefixes: FxHashMap<u64, Vec<Phrase>>,
}

impl Phrases {
    /// Looks for `phrase` as a spelling of `name`. Without a role, `name` does not count in it.
    pub fn insert(&mut self, phrase: &str, name: Name, role: Option<Role>) {
        let tokens = spelling_tokens(phrase).to_vec();
        let mut prefix = 0;
        for token in &tokens {
            prefix = chain(prefix, token.key);
            self.prefixes.entry(prefix).or_default();
        }
        let spelling = name_id(phrase);
        let phrases = self.prefixes.entry(prefix).or_default();
        let covers = |known: &Phrase| {
            let is_same = known.name.id == name.id && known.spelling == spelling;
            is_same && known.role == role && case_fits(&known.tokens, &tokens)
        };
        if !phrases.iter().any(covers) {
            phrases.push(Phrase { tokens, spelling, name, role });
        }
    }

    /// Every occurrence of a phrase outside its exclusions, by position. They may overlap.
    pub fn find(&self, tokens: &Tokens) -> Vec<PhraseMatch> {
        let mut search = Search { tokens, found: Vec::new(), excluded: FxHashMap::default() };
        if self.prefixes.is_empty() {
            return search.found;
        }
        let may_be_korean = !tokens.are_ascii();
        for start in 0..tokens.len() {
            let earlier = search.found.len();
            let mut prefix = 0;
            for last in start..tokens.len() {
                let longer = chain(prefix, tokens[last].key);
                let phrases = self.prefixes.get(&longer);
                if let Some(phrases) = phrases {
                    search.record(phrases, start..last + 1, 0);
                }
                let word = if may_be_korean { tokens.text(last) } else { "" };
                for (stem, particle) in korean_stems(word) {
                    if let Some(phrases) = self.prefixes.get(&chain(prefix, word_key(stem))) {
                        search.record(phrases, start..last + 1, particle);
                    }
                }
                if phrases.is_none() {
                    break;
                }
                prefix = longer;
            }
            search.drop_excluded(earlier);
        }
        search.found
    }
}

struct Search<'a> {
    tokens: &'a Tokens,
    found: Vec<PhraseMatch>,
    /// For each name, the token at which its latest exclusion ends.
    excluded: FxHashMap<NameId, usize>,
}

impl Search<'_> {
    fn record(&mut self, phrases: &[Phrase], run: Range<usize>, particle: u8) {
        if phrases.is_empty() {
            return;
        }
        let written = &self.tokens[run.clone()];
        // Where "Peña" and "Pena" are both listed, each is only itself.
        let spelling = tokens_id(written);
        let is_exact = |phrase: &Phrase| phrase.role.is_some() && phrase.spelling == spelling;
        let has_exact = phrases.iter().any(is_exact);
        for phrase in phrases {
            let Some(role) = phrase.role else {
                let until = self.excluded.entry(phrase.name.id).or_default();
                *until = run.end.max(*until);
                continue;
            };
            // The half of a pair may yet be dropped, so it must not hide a watched thing.
            let is_outdone = has_exact
                && !is_exact(phrase)
                && phrases.iter().any(|other| is_exact(other) && other.role <= phrase.role);
            if !is_outdone && case_fits(&phrase.tokens, written) && !is_currency(self.tokens, &run)
            {
                let name = phrase.name.clone();
                let spelling = phrase.spelling;
                self.found.push(PhraseMatch { run: run.clone(), name, role, spelling, particle });
            }
        }
    }

    /// Drops those of the names from `earlier` on that stand within one of their exclusions.
    fn drop_excluded(&mut self, earlier: usize) {
        if self.excluded.is_empty() {
            return;
        }
        let mut latest = self.found.split_off(earlier);
        latest.retain(|found| self.excluded.get(&found.name.id) < Some(&found.run.end));
        self.found.append(&mut latest);
    }
}

/// Each way to read `word` as a noun and a Korean particle, with the particle's bytes.
pub fn korean_stems(word: &str) -> impl Iterator<Item = (&str, u8)> {
    let is_korean = word.ends_with(|c| matches!(c, '가'..='힣'));
    let particles = if is_korean { &KOREAN_PARTICLES[..] } else { &[] };
    particles.iter().filter_map(move |particle| {
        let stem = word.strip_suffix(particle).filter(|stem| !stem.is_empty())?;
        Some((stem, particle.len() as u8))
    })
}

/// Whether the name at `run` only says whose money an amount is in: "US$5", "5 US dollars".
pub fn is_currency(tokens: &Tokens, run: &Range<usize>) -> bool {
    let is_sign = |text| matches!(text, "$" | "£" | "€" | "¥");
    let is_short = tokens.source(run).len() <= 4;
    let sign_follows = is_sign(tokens.text(run.end)) && tokens.is_attached(run.end);
    // "$US 5" is an amount, and "$ORM" a share.
    let sign_precedes = is_sign(tokens.text_before(run.start))
        && tokens.is_attached(run.start)
        && tokens.source(run).len() <= 2;
    let follows_number = tokens.is(run.start.wrapping_sub(1), Kind::Number)
        || matches!(tokens.text_before(run.start), "million" | "billion" | "trillion");
    let is_spelled_out = follows_number && matches!(tokens.text(run.end), "dollars" | "dollar");
    (is_short && sign_follows) || sign_precedes || is_spelled_out
}

/// Settles overlaps in favour of the longer name, then the earlier. The result is by position.
pub fn longest_first(mut found: Vec<PhraseMatch>) -> Vec<PhraseMatch> {
    found.sort_by_key(|found| found.run.start);
    if found.windows(2).all(|two| two[0].run.end <= two[1].run.start) {
        return found;
    }
    found.sort_by_key(|found| (std::cmp::Reverse(found.run.len()), found.particle));
    let mut taken = FxHashSet::default();
    found.retain(|found| {
        let is_free = !found.run.clone().any(|at| taken.contains(&at));
        if is_free {
            taken.extend(found.run.clone());
        }
        is_free
    });
    found.sort_by_key(|found| found.run.start);
    found
}

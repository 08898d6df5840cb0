//! Finds watched names among tokens: whole tokens only, the longest first.

use std::ops::Range;
use std::sync::Arc;

use relflow_core::id::{NameId, PairId, chain};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::token::{Case, Kind, Token, Tokens, composed};
use crate::watchlist::{Entity, Watchlist};

/// The most bytes in a name.
const LONGEST_NAME: usize = 1000;

/// A name and one way to spell it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Name {
    /// The thing named.
    pub id: NameId,
    /// The name as it is shown.
    pub spelling: Arc<str>,
}

/// Why a name was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It is a watched thing.
    Entity,
    /// It is one half of a watched pair.
    Paired,
    /// It is capitalised.
    Discovered,
}

/// A name at a place in a text.
#[derive(Clone, Debug)]
pub struct Found {
    /// Its tokens.
    pub run: Range<usize>,
    /// The thing named.
    pub name: Name,
    /// Why it was found.
    pub role: Role,
}

/// The identifier of a name, whatever its case, spacing or form of accents.
pub fn name_id(name: &str) -> NameId {
    tokens_id(&Tokens::of(&composed(name)))
}

/// The identifier of the name that `tokens` spell.
pub fn tokens_id(tokens: &[Token]) -> NameId {
    NameId(tokens.iter().fold(0, |id, token| chain(id, token.hash)))
}

/// Says what keeps `name` from being one.
pub fn check_name(name: &str) -> Result<(), String> {
    match name.len() {
        0..=LONGEST_NAME if Tokens::of(name).is_empty() => Err("a name is empty".into()),
        0..=LONGEST_NAME => Ok(()),
        _ => Err(format!("a name is longer than {LONGEST_NAME} bytes")),
    }
}

/// Says what keeps `a` and `b` from being a pair.
pub fn check_pair(a: &str, b: &str) -> Result<(), String> {
    check_name(a).and(check_name(b))?;
    if name_id(a) == name_id(b) { Err(format!("{a:?} cannot pair with itself")) } else { Ok(()) }
}

/// Whether `written` is capitalised as `listed` demands: `Apple` is not `apple`, nor `US` `Us`,
/// but capitals never hurt, and long acronyms are often written as words (`Nato`).
pub fn case_fits(listed: &[Token], written: &[Token]) -> bool {
    let mut both = listed.iter().zip(written).filter(|(listed, _)| listed.kind == Kind::Word);
    both.next().is_none_or(|(listed, written)| match listed.case {
        Case::Upper if listed.source.len() > 3 => written.case >= Case::Capital,
        case => written.case >= case,
    })
}

/// One phrase to look for.
struct Phrase {
    tokens: Vec<Token>,
    name: Name,
    /// `None` for an exclusion.
    role: Option<Role>,
}

/// A watchlist, prepared for searching.
#[derive(Default)]
pub struct Matcher {
    /// A trie in a map: every prefix of a phrase is a key, and a whole phrase has entries.
    prefixes: FxHashMap<NameId, Vec<Phrase>>,
    /// Each name and alias of a watched thing, with the thing's place in the watchlist.
    entities: FxHashMap<NameId, (Name, usize)>,
    pairs: FxHashSet<PairId>,
    watchlist: Watchlist,
}

impl Matcher {
    /// Prepares `watchlist`.
    pub fn new(watchlist: Watchlist) -> Self {
        let mut matcher = Self::default();
        let listed = watchlist.entities.iter().enumerate().map(|(place, entity)| {
            (
                entity,
                Name { id: name_id(&entity.name), spelling: entity.name.as_str().into() },
                place,
            )
        });
        // Names come first, so that one thing's alias never hides another's name.
        let listed: Vec<_> = listed.collect();
        matcher.entities.extend(listed.iter().map(|(_, name, at)| (name.id, (name.clone(), *at))));
        for (entity, name, place) in listed {
            for spelling in entity.spellings() {
                let owner = matcher.entities.entry(name_id(spelling));
                let (owner, _) = owner.or_insert((name.clone(), place)).clone();
                matcher.insert(spelling, owner, Some(Role::Entity));
            }
            entity.exclude.iter().for_each(|phrase| matcher.insert(phrase, name.clone(), None));
        }
        for (a, b) in &watchlist.pairs {
            let ids = [a, b].map(|spelling| {
                let name = matcher.name(spelling);
                if matcher.entity_place(name.id).is_none() {
                    matcher.insert(spelling, name.clone(), Some(Role::Paired));
                }
                name.id
            });
            matcher.pairs.insert(PairId::new(ids[0], ids[1]));
        }
        Self { watchlist, ..matcher }
    }

    fn insert(&mut self, phrase: &str, name: Name, role: Option<Role>) {
        let tokens = Tokens::of(phrase).to_vec();
        for length in 1..tokens.len() {
            self.prefixes.entry(tokens_id(&tokens[..length])).or_default();
        }
        let phrases = self.prefixes.entry(tokens_id(&tokens)).or_default();
        let same = |known: &Phrase| known.role == role && case_fits(&known.tokens, &tokens);
        if !phrases.iter().any(|known| known.name.id == name.id && same(known)) {
            phrases.push(Phrase { tokens, name, role });
        }
    }

    /// The watchlist that this was made from.
    pub fn watchlist(&self) -> &Watchlist {
        &self.watchlist
    }

    /// What `spelling` names: the watched thing that it is an alias of, or else itself.
    pub fn name(&self, spelling: &str) -> Name {
        self.name_with_id(name_id(spelling), spelling)
    }

    /// As [`name`](Self::name), when the spelling's own identifier is at hand.
    pub fn name_with_id(&self, id: NameId, spelling: &str) -> Name {
        match self.entities.get(&id) {
            Some((name, _)) => name.clone(),
            None => Name { id, spelling: spelling.into() },
        }
    }

    /// The pair that two spellings name.
    pub fn pair(&self, a: &str, b: &str) -> PairId {
        PairId::new(self.name(a).id, self.name(b).id)
    }

    /// The watched thing with this name or alias.
    pub fn entity(&self, id: NameId) -> Option<&Entity> {
        self.watchlist.entities.get(self.entity_place(id)?)
    }

    fn entity_place(&self, id: NameId) -> Option<usize> {
        self.entities.get(&id).map(|(_, place)| *place)
    }

    /// Whether this ordered pair is listed.
    pub fn lists(&self, pair: PairId) -> bool {
        self.pairs.contains(&pair)
    }

    /// Every occurrence of a listed name outside its exclusions, by position. They may overlap.
    pub fn candidates(&self, tokens: &[Token]) -> Vec<Found> {
        let mut found = Vec::<Found>::new();
        let mut excluded = FxHashMap::<NameId, usize>::default();
        for start in 0..if self.prefixes.is_empty() { 0 } else { tokens.len() } {
            let (mut prefix, earlier) = (0, found.len());
            for end in start + 1..=tokens.len() {
                prefix = chain(prefix, tokens[end - 1].hash);
                let Some(phrases) = self.prefixes.get(&NameId(prefix)) else { break };
                for Phrase { tokens: listed, name, role } in phrases {
                    match *role {
                        None => {
                            let until = excluded.entry(name.id).or_default();
                            *until = end.max(*until);
                        }
                        Some(role) if case_fits(listed, &tokens[start..end]) => {
                            found.push(Found { run: start..end, name: name.clone(), role });
                        }
                        Some(_) => {}
                    }
                }
            }
            let is_excluded = |f: &mut Found| excluded.get(&f.name.id) >= Some(&f.run.end);
            found.extract_if(earlier.., is_excluded).for_each(drop);
        }
        found
    }

    /// The bytes of `text` that spell `name` or one of its aliases: in the right case, if any do.
    pub fn places(&self, text: &str, name: &Name) -> Vec<Range<usize>> {
        let (tokens, aliases) = (Tokens::of(text), self.entity(name.id).map(|e| &e.aliases));
        let spellings = aliases.into_iter().flatten().map(String::as_str).chain([&*name.spelling]);
        let mut places = Vec::new();
        for listed in spellings.map(Tokens::of).filter(|listed| !listed.is_empty()) {
            let runs = tokens.windows(listed.len()).enumerate();
            let same = runs.filter(|(_, run)| tokens_id(run) == tokens_id(&listed));
            places.extend(
                same.map(|(at, run)| {
                    (case_fits(&listed, run), tokens.source(&(at..at + run.len())))
                }),
            );
        }
        let any_fits = places.iter().any(|place| place.0);
        places.into_iter().filter(|place| place.0 == any_fits).map(|place| place.1).collect()
    }

    /// The watched names in `text`, as they are spelled on the watchlist.
    pub fn spellings_in(&self, text: &str) -> impl Iterator<Item = NameId> + use<> {
        let tokens = Tokens::of(text);
        let found = longest_first(self.candidates(&tokens));
        found.into_iter().map(move |found| tokens_id(&tokens[found.run]))
    }
}

/// Settles overlaps in favour of the longer name, then the earlier. The result is by position.
pub fn longest_first(mut found: Vec<Found>) -> Vec<Found> {
    found.sort_by_key(|found| found.run.start);
    if found.windows(2).all(|two| two[0].run.end <= two[1].run.start) {
        return found;
    }
    found.sort_by_key(|found| std::cmp::Reverse(found.run.len()));
    let mut taken = FxHashSet::default();
    found.retain(|found| {
        let free = !found.run.clone().any(|at| taken.contains(&at));
        taken.extend(found.run.clone().filter(|_| free));
        free
    });
    found.sort_by_key(|found| found.run.start);
    found
}

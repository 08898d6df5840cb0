//! What a user asks relflow to look for.

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::{check_name, check_pair, name_id};
use crate::token::tidy;

/// A watched thing. It pairs with every other watched thing in the same sentence.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Entity {
    /// The name that answers use.
    pub name: String,
    /// Other names for it.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// A group to filter by.
    #[serde(default)]
    pub group: Option<String>,
    /// Phrases within which the name means something else, such as "South China Sea".
    #[serde(default)]
    pub exclude: Vec<String>,
}

/// Watched things and pairs, and whether other names are discovered.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Watchlist {
    /// Things that pair with each other, in both orders.
    pub entities: Vec<Entity>,
    /// Single pairs, counted in the order given.
    pub pairs: Vec<(String, String)>,
    /// Whether capitalised names that nobody listed are paired too.
    pub discover: bool,
}

impl Entity {
    /// A thing with one name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Whether it is in `group`, whatever the case.
    #[doc(hidden)]
    pub fn is_in(&self, group: &str) -> bool {
        self.group.as_ref().is_some_and(|own| own.to_lowercase() == group.to_lowercase())
    }

    /// The name and its aliases.
    #[doc(hidden)]
    pub fn spellings(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.aliases)
    }

    /// The form that is stored. Fails with what is wrong.
    #[doc(hidden)]
    pub fn checked(self) -> Result<Self, String> {
        let list = |all: Vec<String>| all.into_iter().map(tidy).filter(|s| !s.is_empty()).collect();
        let entity = Self {
            name: tidy(self.name),
            aliases: list(self.aliases),
            group: self.group.map(tidy).filter(|group| !group.is_empty()),
            exclude: list(self.exclude),
        };
        entity.spellings().chain(&entity.exclude).try_for_each(|name| check_name(name))?;
        Ok(entity)
    }

    fn absorb(&mut self, other: Self) {
        for (own, more) in [(&mut self.aliases, other.aliases), (&mut self.exclude, other.exclude)]
        {
            own.extend(more);
            own.sort();
            own.dedup();
        }
        self.group = other.group.or(self.group.take());
    }
}

impl Watchlist {
    /// A watchlist of things with one name each.
    pub fn of<S: Into<String>>(names: impl IntoIterator<Item = S>) -> Self {
        Self { entities: names.into_iter().map(Entity::new).collect(), ..Self::default() }
    }

    /// Whether nothing is watched.
    #[doc(hidden)]
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Adds `more`. A thing that is watched already gains the new aliases and exclusions.
    #[doc(hidden)]
    pub fn add(&mut self, more: Self) -> Result<usize, String> {
        let count = more.entities.len() + more.pairs.len();
        let mut by_name = FxHashMap::<_, Entity>::default();
        for entity in self.entities.drain(..).chain(more.entities) {
            let entity = entity.checked()?;
            let known = by_name.entry(name_id(&entity.name));
            known.or_insert_with(|| Entity::new(&entity.name)).absorb(entity);
        }
        self.entities = by_name.into_values().collect();
        self.entities.sort_by(|one, other| one.name.cmp(&other.name));
        for (a, b) in more.pairs {
            check_pair(&a, &b)?;
            self.pairs.push((tidy(a), tidy(b)));
        }
        self.pairs.sort();
        let mut seen = FxHashSet::default();
        self.pairs.retain(|(a, b)| seen.insert((name_id(a), name_id(b))));
        self.discover |= more.discover;
        Ok(count)
    }

    /// Removes the names, aliases and pairs in `less`. Fails on one that is not watched.
    #[doc(hidden)]
    pub fn remove(&mut self, less: &Self) -> Result<usize, String> {
        for Entity { name, .. } in &less.entities {
            let (id, before) = (name_id(name), self.clone());
            self.entities.retain(|entity| name_id(&entity.name) != id);
            self.entities.iter_mut().for_each(|e| e.aliases.retain(|alias| name_id(alias) != id));
            self.pairs.retain(|(a, b)| name_id(a) != id && name_id(b) != id);
            if *self == before {
                return Err(format!("{name:?} is not on the watchlist"));
            }
        }
        for (a, b) in &less.pairs {
            let (ids, before) = ((name_id(a), name_id(b)), self.pairs.len());
            self.pairs.retain(|(c, d)| (name_id(c), name_id(d)) != ids);
            if self.pairs.len() == before {
                return Err(format!("the pair {a} : {b} is not on the watchlist"));
            }
        }
        self.discover &= !less.discover;
        Ok(less.entities.len() + less.pairs.len())
    }

    /// What tells `self` and `other` apart: only a text that names something in it, or any text
    /// if it has `discover` set, can read differently under the two.
    #[doc(hidden)]
    pub fn difference(&self, other: &Self) -> Self {
        fn either<T: Clone + Eq + std::hash::Hash>(one: &[T], other: &[T]) -> Vec<T> {
            let [one, other] = [one, other].map(|all| all.iter().collect::<FxHashSet<_>>());
            one.symmetric_difference(&other).map(|&item| item.clone()).collect()
        }
        let entities = either(&self.entities, &other.entities);
        let paired = either(&self.pairs, &other.pairs).into_iter().flat_map(|(a, b)| [a, b]);
        let mut names: Vec<_> = entities.iter().flat_map(Entity::spellings).cloned().collect();
        names.extend(paired);
        // A pair may be listed, or a name shadowed, under one spelling and occur under another.
        let ids: FxHashSet<_> = names.iter().map(|name| name_id(name)).collect();
        for entity in self.entities.iter().chain(&other.entities) {
            if entity.spellings().any(|spelling| ids.contains(&name_id(spelling))) {
                names.extend(entity.spellings().cloned());
            }
        }
        let any_case = names.iter().map(|name| name.to_lowercase());
        Self { discover: self.discover != other.discover, ..Self::of(any_case) }
    }
}

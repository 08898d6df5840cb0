//! What a user asks relflow to look for.
//!
//! Entries are told apart by their exact spelling, so "Acme Inc" and "Acme Corp" are two.

use relflow_core::name_type::NameType;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::name::{check_name, check_pair, name_id};
use crate::token::tidy;

/// A watched thing. It pairs with every other watched thing in the same sentence.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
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
    /// What sort of thing it is. This wins over the finder and over corrections.
    #[serde(default, rename = "type")]
    pub name_type: Option<NameType>,
}

// JSON leaves an absent type out. A binary format has no keys, so it needs every field.
impl Serialize for Entity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_type = self.name_type.is_some() || !serializer.is_human_readable();
        let mut fields = serializer.serialize_struct("Entity", 4 + usize::from(has_type))?;
        fields.serialize_field("name", &self.name)?;
        fields.serialize_field("aliases", &self.aliases)?;
        fields.serialize_field("group", &self.group)?;
        fields.serialize_field("exclude", &self.exclude)?;
        if has_type {
            fields.serialize_field("type", &self.name_type)?;
        }
        fields.end()
    }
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
    /// Whether names that nobody listed are paired too.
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
        self.group.as_ref().is_some_and(|listed| listed.to_lowercase() == group.to_lowercase())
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
            name_type: self.name_type,
        };
        for name in entity.spellings().chain(&entity.exclude) {
            check_name(name)?;
        }
        Ok(entity)
    }

    fn absorb(&mut self, other: Self) {
        for (list, more) in [(&mut self.aliases, other.aliases), (&mut self.exclude, other.exclude)]
        {
            list.extend(more);
            list.sort();
            list.dedup();
        }
        self.group = other.group.or(self.group.take());
        self.name_type = other.name_type.or(self.name_type);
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
        let halves = self.pairs.iter().flat_map(|(a, b)| [a, b]);
        let spellings = self.entities.iter().flat_map(Entity::spellings).chain(halves);
        let watched: FxHashSet<_> = spellings.map(|spelling| name_id(spelling)).collect();
        let names = || less.entities.iter().map(|entity| &entity.name);
        if let Some(name) = names().find(|name| !watched.contains(&name_id(name))) {
            return Err(format!("{name:?} is not on the watchlist"));
        }
        let ids_of = |(a, b): &(String, String)| (name_id(a), name_id(b));
        let listed: FxHashSet<_> = self.pairs.iter().map(ids_of).collect();
        if let Some((a, b)) = less.pairs.iter().find(|pair| !listed.contains(&ids_of(pair))) {
            return Err(format!("the pair {a} : {b} is not on the watchlist"));
        }

        let unwanted: FxHashSet<_> = names().map(|name| name_id(name)).collect();
        let stays = |spelling: &String| !unwanted.contains(&name_id(spelling));
        self.entities.retain(|entity| stays(&entity.name));
        for entity in &mut self.entities {
            entity.aliases.retain(stays);
        }
        let unpaired: FxHashSet<_> = less.pairs.iter().map(ids_of).collect();
        self.pairs
            .retain(|pair| stays(&pair.0) && stays(&pair.1) && !unpaired.contains(&ids_of(pair)));
        self.discover &= !less.discover;
        Ok(less.entities.len() + less.pairs.len())
    }

    /// Removes `alias` from the thing called `name`, and from no other. Fails if it has none such.
    #[doc(hidden)]
    pub fn remove_alias(&mut self, name: &str, alias: &str) -> Result<usize, String> {
        let entity = self.entities.iter_mut().find(|entity| name_id(&entity.name) == name_id(name));
        let aliases =
            &mut entity.ok_or_else(|| format!("{name:?} is not on the watchlist"))?.aliases;
        let place = aliases.iter().position(|listed| *listed == tidy(alias.into()));
        aliases.remove(place.ok_or_else(|| format!("{name:?} has no alias {alias:?}"))?);
        Ok(1)
    }

    /// The names whose entries differ between `self` and `other`, with `discover` set if that
    /// differs. [`Affected`](crate::Affected) tells which texts may then read differently.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_is_written_only_if_there_is_one() {
        let untyped = r#"{"name":"Orm","aliases":[],"group":null,"exclude":[]}"#;
        assert_eq!(serde_json::from_str::<Entity>(untyped).unwrap(), Entity::new("Orm"));
        assert_eq!(serde_json::to_string(&Entity::new("Orm")).unwrap(), untyped);

        let typed: Entity = serde_json::from_str(r#"{"name":"Orm","type":"place"}"#).unwrap();
        assert!(serde_json::to_string(&typed).unwrap().ends_with(r#""type":"place"}"#));
        let both = vec![Entity::new("Vask"), typed];
        let bytes = postcard::to_stdvec(&both).unwrap();
        assert_eq!(postcard::from_bytes::<Vec<Entity>>(&bytes).unwrap(), both);
    }

    #[test]
    fn spellings_that_fold_alike_stay_two_entries() {
        let mut watchlist = Watchlist::of(["Orm Inc", "Orm Corp", "Peña", "Pena"]);
        let pairs = vec![("Orm Inc".into(), "Orm".into())];
        watchlist.add(Watchlist { pairs, ..Watchlist::default() }).unwrap();
        assert_eq!((watchlist.entities.len(), watchlist.pairs.len()), (4, 1));
    }
}

//! Says which thing a spelling names, from the watchlist and the corrections.
//!
//! The order is fixed: the watchlist's exact spellings, then corrections, then the watchlist by
//! folded key, then the folded key itself.

use relflow_core::id::NameId;
use relflow_core::name_type::NameType;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::correction::{Correction, Corrections, Groups, split_id};
use crate::folding::SpellingKeys;
use crate::name::{Name, name_id};
use crate::watchlist::Watchlist;

/// The names that a person has listed or corrected.
#[derive(Default)]
pub struct Directory {
    /// By exact key: the spellings of watched things, and the halves of pairs that fold alike.
    exact: FxHashMap<NameId, Name>,
    /// By literal key: spellings that were split off, and those of watched things.
    literal: FxHashMap<NameId, Name>,
    /// By folded key: merged names.
    merged: FxHashMap<NameId, Name>,
    /// By folded key: watched things. `None` where several fold alike.
    watched: FxHashMap<NameId, Option<Name>>,
    /// The names that those four give.
    chosen_ids: FxHashSet<NameId>,
    /// By exact key, for each name and alias of a watched thing: its place in the watchlist.
    places: FxHashMap<NameId, usize>,
    types: FxHashMap<NameId, NameType>,
    identifiers: FxHashMap<NameId, Vec<String>>,
    ignored: FxHashSet<NameId>,
    /// The names that a split keeps from being joined within a document, the lesser first.
    apart: FxHashSet<[NameId; 2]>,
}

impl Directory {
    /// Prepares `watchlist` and `corrections`.
    pub fn new(watchlist: &Watchlist, corrections: &Corrections) -> Self {
        let mut directory = Self::default();
        directory.add_entities(watchlist);
        directory.keep_halves_apart(watchlist);
        directory.add_splits(corrections);
        directory.add_merges(corrections);
        directory.add_properties(watchlist, corrections);
        let Self { exact, literal, merged, .. } = &directory;
        let chosen = exact.values().chain(literal.values()).chain(merged.values());
        directory.chosen_ids = chosen.map(|name| name.id).collect();
        directory
    }

    fn add_entities(&mut self, watchlist: &Watchlist) {
        let name_of = |spelling: &str| Name { id: name_id(spelling), spelling: spelling.into() };
        // Names come first, so that one thing's alias never hides another's name.
        for (place, entity) in watchlist.entities.iter().enumerate() {
            let name = name_of(&entity.name);
            self.places.insert(name.id, place);
            self.exact.insert(name.id, name);
        }
        for (place, entity) in watchlist.entities.iter().enumerate() {
            let canonical = name_of(&entity.name);
            for keys in entity.spellings().map(|spelling| SpellingKeys::of(spelling)) {
                self.places.entry(keys.exact).or_insert(place);
                let owner = self.exact.entry(keys.exact).or_insert_with(|| canonical.clone());
                let known = self.watched.entry(keys.folded).or_insert_with(|| Some(owner.clone()));
                if known.as_ref().is_some_and(|known| known.id != owner.id) {
                    *known = None;
                }
                if keys.literal != keys.folded {
                    self.literal.entry(keys.literal).or_insert_with(|| owner.clone());
                }
            }
        }
        // Of "Orm" and "Orm Inc", the plain one takes the other spellings.
        for (key, name) in &mut self.watched {
            if name.is_none() {
                *name = self.exact.get(key).cloned();
            }
        }
    }

    /// Where folding would pair a listed name with itself, both halves keep their exact spelling.
    fn keep_halves_apart(&mut self, watchlist: &Watchlist) {
        let mut halves = Vec::new();
        for (a, b) in &watchlist.pairs {
            if self.name(a).id == self.name(b).id {
                halves.extend([a, b]);
            }
        }
        for half in halves {
            let id = name_id(half);
            self.exact.entry(id).or_insert_with(|| Name { id, spelling: half.as_str().into() });
        }
    }

    fn add_splits(&mut self, corrections: &Corrections) {
        for correction in corrections.iter() {
            let Correction::Split { name, alias } = correction else { continue };
            let kept = self.name(name);
            let keys = SpellingKeys::of(alias);
            if kept.id != self.name(alias).id && SpellingKeys::of(name).folded != keys.folded {
                continue;
            }
            let split_off = Name { id: split_id(keys), spelling: alias.as_str().into() };
            self.literal.insert(keys.literal, split_off);
            // Shown without its suffix, the name that stays might look just like its alias.
            if kept.id == keys.folded {
                self.merged.entry(kept.id).or_insert(kept);
            }
        }
    }

    fn add_merges(&mut self, corrections: &Corrections) {
        let mut groups = Groups::default();
        // What each name in a merge would be by itself, and how a spelling leads to it.
        let mut members = FxHashMap::<NameId, Name>::default();
        let mut spellings = Vec::new();
        for correction in corrections.iter() {
            let Correction::Merge { keep, other } = correction else { continue };
            let [keep, other] = [keep, other].map(|spelling| {
                let keys = SpellingKeys::of(spelling);
                let node = self.by_spelling(keys).map_or(keys.folded, |name| name.id);
                members.entry(node).or_insert_with(|| self.name_by(keys, spelling));
                spellings.push((keys, node));
                groups.root(node)
            });
            // A watched thing stays itself, so the merge goes its way or not at all.
            match [keep, other].map(|root| self.is_listed(root)) {
                [true, true] => {}
                [false, true] => groups.join(other, keep),
                [_, false] => groups.join(keep, other),
            }
        }
        for (keys, node) in spellings {
            let target = members[&groups.root(node)].clone();
            if node == split_id(keys) {
                self.literal.insert(keys.literal, target);
            } else if !self.is_listed(node) {
                self.merged.insert(node, target);
            }
        }
    }

    fn add_properties(&mut self, watchlist: &Watchlist, corrections: &Corrections) {
        for correction in corrections.iter() {
            match correction {
                Correction::Merge { .. } => {}
                Correction::Split { name, alias } => {
                    let [name, alias] = [name, alias].map(|spelling| self.name(spelling).id);
                    self.apart.insert([name.min(alias), name.max(alias)]);
                }
                Correction::Ignore { name } => {
                    let id = self.name(name).id;
                    if self.place(id).is_none() {
                        self.ignored.insert(id);
                    }
                }
                Correction::Type { name, name_type } => {
                    self.types.insert(self.name(name).id, *name_type);
                }
                Correction::Identify { name, id } => {
                    self.identifiers.entry(self.name(name).id).or_default().push(id.clone());
                }
            }
        }
        for entity in &watchlist.entities {
            if let Some(name_type) = entity.name_type {
                self.types.insert(name_id(&entity.name), name_type);
            }
        }
    }

    /// Whether `id` is a thing that the watchlist keeps under its exact spelling.
    pub fn is_listed(&self, id: NameId) -> bool {
        self.exact.get(&id).is_some_and(|name| name.id == id)
    }

    fn by_spelling(&self, keys: SpellingKeys) -> Option<&Name> {
        self.exact.get(&keys.exact).or_else(|| self.literal.get(&keys.literal))
    }

    fn by_watched_key(&self, keys: SpellingKeys) -> Option<&Name> {
        self.watched.get(&keys.folded)?.as_ref()
    }

    /// The name that a person chose for a spelling with these keys, if any.
    pub fn chosen(&self, keys: SpellingKeys) -> Option<&Name> {
        let by_correction = || self.merged.get(&keys.folded);
        self.by_spelling(keys).or_else(by_correction).or_else(|| self.by_watched_key(keys))
    }

    /// Whether a person chose the name `id`, by watching, merging or splitting it.
    pub fn is_chosen(&self, id: NameId) -> bool {
        self.chosen_ids.contains(&id)
    }

    /// What the watchlist or a merge makes of the discovered name `id`.
    pub fn merged(&self, id: NameId) -> NameId {
        let watched = || self.watched.get(&id)?.as_ref();
        let chosen = self.merged.get(&id).or_else(watched).filter(|_| !self.is_chosen(id));
        chosen.map_or(id, |name| name.id)
    }

    /// What `spelling` names.
    pub fn name(&self, spelling: &str) -> Name {
        self.name_by(SpellingKeys::of(spelling), spelling)
    }

    /// The same for a caller that has its `keys` already.
    fn name_by(&self, keys: SpellingKeys, spelling: &str) -> Name {
        let as_written = || Name { id: keys.folded, spelling: spelling.into() };
        self.chosen(keys).cloned().unwrap_or_else(as_written)
    }

    /// What the two halves of a pair name. Folding alone never makes them one.
    pub fn names(&self, spellings: [&str; 2]) -> [Name; 2] {
        let names = spellings.map(|spelling| self.name(spelling));
        if names[0].id != names[1].id {
            return names;
        }
        let keys = spellings.map(SpellingKeys::of);
        let unmerged = keys.map(|keys| {
            let listed = self.exact.get(&keys.exact).or_else(|| self.by_watched_key(keys));
            listed.map_or(keys.folded, |name| name.id)
        });
        if unmerged[0] != unmerged[1] {
            return names;
        }
        [0, 1].map(|side| {
            let id = keys[side].exact;
            let as_written = || Name { id, spelling: spellings[side].into() };
            self.exact.get(&id).cloned().unwrap_or_else(as_written)
        })
    }

    /// The place in the watchlist of the thing with this name or alias.
    pub fn place(&self, id: NameId) -> Option<usize> {
        self.places.get(&id).copied()
    }

    /// The type that the watchlist or a correction gives to a name.
    pub fn name_type(&self, id: NameId) -> Option<NameType> {
        self.types.get(&id).copied()
    }

    /// The identifiers that corrections give to a name.
    pub fn identifiers(&self, id: NameId) -> &[String] {
        self.identifiers.get(&id).map_or(&[], Vec::as_slice)
    }

    /// Whether a correction says that this is no name.
    pub fn is_ignored(&self, id: NameId) -> bool {
        self.ignored.contains(&id)
    }

    /// Whether a correction says that these two are different things.
    pub fn are_apart(&self, one: NameId, other: NameId) -> bool {
        self.apart.contains(&[one.min(other), one.max(other)])
    }
}

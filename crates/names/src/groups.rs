//! Local names in groups, each of which is one thing.

use relflow_core::id::NameId;
use rustc_hash::FxHashMap;

/// A partition of the names. A name that has never been joined is a group of its own.
#[derive(Default)]
pub struct Groups {
    /// The name that stands for each joined name's group.
    roots: FxHashMap<NameId, NameId>,
    /// The other members of each root's group.
    followers: FxHashMap<NameId, Vec<NameId>>,
}

impl Groups {
    /// The name that stands for the group of `name`.
    pub fn root(&self, name: NameId) -> NameId {
        self.roots.get(&name).copied().unwrap_or(name)
    }

    /// The group of `name`, its root first.
    pub fn members(&self, name: NameId) -> impl Iterator<Item = NameId> + Clone {
        let root = self.root(name);
        std::iter::once(root).chain(self.followers.get(&root).into_iter().flatten().copied())
    }

    /// Puts the group of `other` under the root of `keep`, whose group must be another.
    pub fn join(&mut self, keep: NameId, other: NameId) {
        let root = self.root(keep);
        let moved: Vec<_> = self.members(other).collect();
        self.followers.remove(&moved[0]);
        self.roots.extend(moved.iter().map(|&member| (member, root)));
        self.followers.entry(root).or_default().extend(moved);
    }
}

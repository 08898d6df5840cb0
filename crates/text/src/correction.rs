//! What a person has decided about names, as a list of corrections by spelling.
//!
//! No split in the list parts two names that its merges join. The list knows nothing of the
//! watchlist, which wins where the two disagree.

use relflow_core::id::{NameId, chain};
use relflow_core::name_type::NameType;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::folding::SpellingKeys;
use crate::legal_forms::LegalFamily;
use crate::name::{LONGEST_NAME, check_name};
use crate::token::tidy;

/// One decision about names.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Correction {
    /// Two names are one thing.
    Merge {
        /// The name that answers use.
        keep: String,
        /// The name that joins it, with whatever was merged with that before.
        other: String,
    },
    /// A spelling is not the thing that it was taken for.
    Split {
        /// The thing.
        name: String,
        /// The spelling that becomes a name of its own.
        alias: String,
    },
    /// What was discovered is no name.
    Ignore {
        /// Any of its spellings.
        name: String,
    },
    /// A name has this type, whatever the finder says.
    Type {
        /// Any of its spellings.
        name: String,
        /// Its type.
        #[serde(rename = "type")]
        name_type: NameType,
    },
    /// A name has this identifier in the user's own records.
    Identify {
        /// Any of its spellings.
        name: String,
        /// The identifier.
        id: String,
    },
}

impl Correction {
    /// The one or two spellings that it is about.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        let (first, second) = match self {
            Self::Merge { keep, other } => (keep, Some(other)),
            Self::Split { name, alias } => (name, Some(alias)),
            Self::Ignore { name } | Self::Type { name, .. } | Self::Identify { name, .. } => {
                (name, None)
            }
        };
        std::iter::once(first).chain(second).map(String::as_str)
    }

    /// The form that is stored. Fails with what is wrong.
    pub fn checked(self) -> Result<Self, CorrectionError> {
        let tidied = match self {
            Self::Merge { keep, other } => Self::Merge { keep: tidy(keep), other: tidy(other) },
            Self::Split { name, alias } => Self::Split { name: tidy(name), alias: tidy(alias) },
            Self::Ignore { name } => Self::Ignore { name: tidy(name) },
            Self::Type { name, name_type } => Self::Type { name: tidy(name), name_type },
            Self::Identify { id, .. } if !(1..=LONGEST_NAME).contains(&id.trim().len()) => {
                let fault = format!("an id must have from 1 to {LONGEST_NAME} bytes");
                return Err(CorrectionError::BadName(fault));
            }
            Self::Identify { name, id } => Self::Identify { name: tidy(name), id: tidy(id) },
        };
        for spelling in tidied.spellings() {
            check_name(spelling).map_err(CorrectionError::BadName)?;
        }
        Ok(tidied)
    }
}

impl std::fmt::Display for Correction {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Merge { keep, other } => write!(formatter, "merge {keep:?} {other:?}"),
            Self::Split { name, alias } => write!(formatter, "split {name:?} {alias:?}"),
            Self::Ignore { name } => write!(formatter, "ignore {name:?}"),
            Self::Type { name, name_type } => write!(formatter, "type {name:?} {name_type}"),
            Self::Identify { name, id } => write!(formatter, "identify {name:?} {id:?}"),
        }
    }
}

/// Why a correction cannot be made or undone.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CorrectionError {
    /// A spelling is empty or too long.
    #[error("{0}")]
    BadName(String),
    /// The two names of a merge are one already, by their spelling or by other merges.
    #[error("{0:?} and {1:?} are already one name")]
    AlreadyOne(String, String),
    /// The two names of a split differ only in case, spacing, commas or a last full stop.
    #[error("{0:?} cannot be split from itself")]
    SplitFromItself(String),
    /// The correction to be undone is not in force.
    #[error("there is no such correction of {0:?} to undo")]
    NotMade(String),
    /// The watchlist says otherwise.
    #[error("{0:?} is on the watchlist, which wins over corrections; change it there")]
    Watched(String),
}

/// The corrections in force, the oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Corrections {
    list: Vec<Correction>,
}

impl Corrections {
    /// The corrections, the oldest first.
    pub fn iter(&self) -> std::slice::Iter<'_, Correction> {
        self.list.iter()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Adds `correction`, and drops the earlier ones that it overrules. On failure nothing changes.
    pub fn add(&mut self, correction: Correction) -> Result<(), CorrectionError> {
        let correction = correction.checked()?;
        let nodes = Nodes::of(&self.list);
        match &correction {
            Correction::Merge { keep, other } => return self.merge(&nodes, keep, other),
            Correction::Split { name, alias } => {
                if SpellingKeys::of(name).literal == SpellingKeys::of(alias).literal {
                    return Err(CorrectionError::SplitFromItself(name.clone()));
                }
                self.cancel_merges(&nodes, name, alias);
            }
            Correction::Ignore { .. } | Correction::Type { .. } | Correction::Identify { .. } => {}
        }
        self.list.retain(|known| !nodes.is_about_the_same(known, &correction));
        self.list.push(correction);
        Ok(())
    }

    /// Adds those of `corrections` that say something new and can overrule none, in one pass. Gives
    /// the ones that may overrule another, in order.
    pub(crate) fn add_plain(
        &mut self,
        corrections: Vec<Correction>,
    ) -> Result<Vec<Correction>, CorrectionError> {
        let nodes = Nodes::of(&self.list);
        let mut groups = nodes.groups(self.list.iter());
        let mut known: FxHashSet<_> = self.list.iter().cloned().collect();
        let spellings = |is_wanted: fn(&&Correction) -> bool| {
            self.list
                .iter()
                .filter(is_wanted)
                .flat_map(Correction::spellings)
                .map(|x| nodes.node(x))
        };
        let mut typed: FxHashSet<_> = spellings(|x| matches!(x, Correction::Type { .. })).collect();
        let contested: FxHashSet<_> =
            spellings(|x| matches!(x, Correction::Split { .. } | Correction::Ignore { .. }))
                .map(|node| groups.root(node))
                .collect();
        let mut others = Vec::new();
        for correction in corrections {
            let correction = correction.checked()?;
            if !known.insert(correction.clone()) {
                continue;
            }
            let is_plain = match (&correction, nodes.ends(&correction)) {
                (_, Some(ends)) => match ends.map(|end| groups.root(end)) {
                    [keep, other] if keep == other => continue,
                    roots if roots.iter().any(|root| contested.contains(root)) => false,
                    [keep, other] => {
                        groups.join(keep, other);
                        true
                    }
                },
                (Correction::Type { name, .. }, _) => typed.insert(nodes.node(name)),
                (other, _) => matches!(other, Correction::Identify { .. }),
            };
            if is_plain { &mut self.list } else { &mut others }.push(correction);
        }
        Ok(others)
    }

    /// Takes `correction` back, under any spelling of its names. For a type, it does not matter
    /// which one `correction` gives.
    pub fn undo(&mut self, correction: &Correction) -> Result<(), CorrectionError> {
        let nodes = Nodes::of(&self.list);
        let before = self.list.len();
        self.list.retain(|known| !nodes.is_about_the_same(known, correction));
        if self.list.len() == before {
            let name = correction.spellings().next().unwrap_or_default();
            return Err(CorrectionError::NotMade(name.into()));
        }
        Ok(())
    }

    /// Tells whether a correction is of the kind of `correction`, and about the same names.
    pub(crate) fn same_subject<'a>(
        &self,
        correction: &'a Correction,
    ) -> impl Fn(&Correction) -> bool + use<'a> {
        let nodes = Nodes::of(&self.list);
        move |other| nodes.is_about_the_same(other, correction)
    }

    /// Removes exactly `correction`, and says whether it was in force.
    pub(crate) fn remove(&mut self, correction: &Correction) -> bool {
        self.list.extract_if(.., |known| known == correction).count() > 0
    }

    /// Puts `correction` back at `place`. The order of merges decides which name is shown.
    pub(crate) fn insert(&mut self, place: usize, correction: Correction) {
        self.list.insert(place.min(self.list.len()), correction);
    }

    fn merge(&mut self, nodes: &Nodes, keep: &str, other: &str) -> Result<(), CorrectionError> {
        let mut groups = nodes.groups(self.list.iter());
        let other_root = groups.root(nodes.node(other));
        if groups.root(nodes.node(keep)) == other_root {
            // The store may have parted two namesakes by their legal forms.
            let merge = Correction::Merge { keep: keep.into(), other: other.into() };
            let may_be_parted = LegalFamily::of(keep) != LegalFamily::of(other);
            if may_be_parted && nodes.node(keep) == nodes.node(other) && !self.list.contains(&merge)
            {
                self.list.push(merge);
                return Ok(());
            }
            return Err(CorrectionError::AlreadyOne(keep.into(), other.into()));
        }
        // Left in force, this would hide the name that is kept.
        self.list.retain(|known| {
            !matches!(known, Correction::Ignore { name } if groups.root(nodes.node(name)) == other_root)
        });
        groups.join(nodes.node(keep), nodes.node(other));
        self.list.retain(|known| match known {
            Correction::Split { name, alias } => {
                groups.root(nodes.node(name)) != groups.root(nodes.node(alias))
            }
            _ => true,
        });
        // Without their split, "Orm" and "Orm Corp" are one name by themselves.
        let nodes = Nodes::of(&self.list);
        if nodes.node(keep) != nodes.node(other) {
            self.list.push(Correction::Merge { keep: keep.into(), other: other.into() });
        }
        Ok(())
    }

    /// Drops the merges that tie `alias` to `name`, directly or through other names.
    fn cancel_merges(&mut self, nodes: &Nodes, name: &str, alias: &str) {
        let alias = nodes.node(alias);
        if alias == nodes.node(name) {
            return;
        }
        let partner = |known: &Correction| match nodes.ends(known)? {
            [one, other] if one == alias => Some(other),
            [one, other] if other == alias => Some(one),
            _ => None,
        };
        let mut rest = nodes.groups(self.list.iter().filter(|known| partner(known).is_none()));
        let root = rest.root(nodes.node(name));
        self.list.retain(|known| partner(known).is_none_or(|partner| rest.root(partner) != root));
    }
}

/// The identifier of a spelling that was split from the name that it folds to.
pub fn split_id(keys: SpellingKeys) -> NameId {
    // The plain "Orm" may be split from "Orm Corp", so its own identifier will not do.
    NameId(chain(keys.literal.0, 1))
}

/// Tells which name a spelling is, before any merge.
struct Nodes {
    /// The spellings that are split from the name that they fold to.
    split: FxHashSet<NameId>,
}

impl Nodes {
    fn of(list: &[Correction]) -> Self {
        let mut split = FxHashSet::default();
        for correction in list {
            if let Correction::Split { name, alias } = correction
                && SpellingKeys::of(name).folded == SpellingKeys::of(alias).folded
            {
                split.insert(SpellingKeys::of(alias).literal);
            }
        }
        Self { split }
    }

    fn node(&self, spelling: &str) -> NameId {
        let keys = SpellingKeys::of(spelling);
        if self.split.contains(&keys.literal) { split_id(keys) } else { keys.folded }
    }

    /// The kept and the other name, if `correction` is a merge.
    fn ends(&self, correction: &Correction) -> Option<[NameId; 2]> {
        let Correction::Merge { keep, other } = correction else { return None };
        Some([self.node(keep), self.node(other)])
    }

    fn groups<'a>(&self, list: impl Iterator<Item = &'a Correction>) -> Groups {
        let mut groups = Groups::default();
        for [keep, other] in list.filter_map(|correction| self.ends(correction)) {
            groups.join(keep, other);
        }
        groups
    }

    /// Whether two corrections are of one kind and about the same names.
    fn is_about_the_same(&self, one: &Correction, other: &Correction) -> bool {
        let nodes = |spelling| self.node(spelling);
        let id = |correction: &Correction| match correction {
            Correction::Identify { id, .. } => Some(id.clone()),
            _ => None,
        };
        std::mem::discriminant(one) == std::mem::discriminant(other)
            && id(one) == id(other)
            && one.spellings().map(nodes).eq(other.spellings().map(nodes))
    }
}

/// Names that merges have joined. Only roots are ever linked, so there is no cycle.
#[derive(Default)]
pub struct Groups {
    parents: FxHashMap<NameId, NameId>,
}

impl Groups {
    /// The name that stands for the group of `name`.
    pub fn root(&mut self, name: NameId) -> NameId {
        let mut root = name;
        while let Some(&parent) = self.parents.get(&root) {
            root = parent;
        }
        // Shortening the path keeps a long chain of merges cheap.
        let mut step = name;
        while step != root {
            step = self.parents.insert(step, root).unwrap_or(root);
        }
        root
    }

    /// Puts the group of `other` under the root of `keep`.
    pub fn join(&mut self, keep: NameId, other: NameId) {
        let keep = self.root(keep);
        let other = self.root(other);
        if keep != other {
            self.parents.insert(other, keep);
        }
    }
}

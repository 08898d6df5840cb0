//! Which documents may read otherwise after the rules for names have changed.

use relflow_core::id::NameId;
use relflow_text::{Affected, Correction, Matcher};
use rustc_hash::FxHashSet;

use crate::records::{Document, NameRules};

/// The documents that are read again.
pub enum Rescan {
    /// All of them.
    Everything,
    /// Those whose text has a changed name.
    Texts(Affected),
    /// Those that the view has on file under these corrected names.
    Names(Vec<NameId>),
}

impl Rescan {
    /// What may read otherwise by the `new` rules than by the `old`.
    pub fn between(old: &NameRules, new: &NameRules) -> Self {
        if old.finder != new.finder || old.reads_sentences != new.reads_sentences {
            return Self::Everything;
        }
        let before = old.matcher();
        let after = new.matcher();
        if old.watchlist != new.watchlist {
            return Self::Texts(Affected::between(&before, &after));
        }
        let changed = missing_from(&before, &after).chain(missing_from(&after, &before));
        Self::Names(changed.flat_map(|correction| correction.keys(&before, &after)).collect())
    }

    /// Whether `document` belongs, as far as its text tells.
    pub fn admits(&self, document: &Document) -> bool {
        let Self::Texts(affected) = self else { return true };
        let given = document.a.clone().zip(document.b.clone());
        affected.touches(&document.body(), given.as_ref())
    }
}

/// The corrections that `matcher` has and `other` lacks.
fn missing_from<'a>(
    matcher: &'a Matcher,
    other: &'a Matcher,
) -> impl Iterator<Item = &'a Correction> {
    let others: FxHashSet<_> = other.corrections().iter().collect();
    matcher.corrections().iter().filter(move |correction| !others.contains(correction))
}

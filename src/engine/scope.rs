//! Which documents may read otherwise after the rules for names have changed.

use relflow_core::id::NameId;
use relflow_text::{Affected, corrected_keys};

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
        Self::Names(corrected_keys(&before, &after))
    }

    /// Whether `document` belongs, as far as its text tells.
    pub fn admits(&self, document: &Document) -> bool {
        let Self::Texts(affected) = self else { return true };
        let given = document.a.clone().zip(document.b.clone());
        affected.touches(&document.body(), given.as_ref())
    }
}

//! Everything that decides how documents are read, besides their text.

use relflow_text::{Corrections, Matcher, Watchlist};
use serde::{Deserialize, Serialize};

/// The name model's name on Hugging Face, or its folder. Without one, the built-in finder reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FinderName(pub Option<String>);

/// How names are found and told apart. A document is read again when its part of this changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NameRules {
    /// The watchlist, with the labelled pairs.
    pub watchlist: Watchlist,
    /// What a person has decided about names.
    pub corrections: Corrections,
    /// What discovers names.
    pub finder: FinderName,
}

impl NameRules {
    /// The rules that are only a watchlist.
    pub fn watching(watchlist: Watchlist) -> Self {
        Self { watchlist, ..Self::default() }
    }

    /// The watchlist and the corrections, prepared for searching.
    pub fn matcher(&self) -> Matcher {
        Matcher::with_corrections(self.watchlist.clone(), self.corrections.clone())
    }
}

//! Everything that decides how documents are read, besides their text.

use std::sync::{Arc, OnceLock};

use relflow_text::{Corrections, Matcher, Watchlist};
use serde::{Deserialize, Serialize};

/// The name model's name on Hugging Face, or its folder. Without one, the built-in finder reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FinderName(pub Option<String>);

/// How names are found and told apart. A document is read again when its part of this changes.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NameRules {
    /// The watchlist, with the labelled pairs.
    pub watchlist: Watchlist,
    /// What a person has decided about names.
    pub corrections: Corrections,
    /// What discovers names.
    pub finder: FinderName,
    /// Whether the network reads the sentences. That is most of a build's work, so a store is spared
    /// it if neither its vectors, its names nor a relation need the readings.
    pub reads_sentences: bool,
    /// The [matcher](Self::matcher), which the writer, the leader and the workers share.
    #[serde(skip)]
    pub prepared: Prepared,
}

/// A matcher that is made when it is first needed. It is no part of the value that holds it.
#[derive(Default)]
pub struct Prepared(OnceLock<Arc<Matcher>>);

impl PartialEq for Prepared {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for Prepared {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Prepared").finish_non_exhaustive()
    }
}

impl NameRules {
    /// The watchlist and the corrections, prepared for searching.
    pub fn matcher(&self) -> Arc<Matcher> {
        let prepare = || {
            let mut matcher =
                Matcher::with_corrections(self.watchlist.clone(), self.corrections.clone());
            matcher.skips_sentences = !self.reads_sentences;
            Arc::new(matcher)
        };
        self.prepared.0.get_or_init(prepare).clone()
    }
}

//! Listing names, correcting them, and choosing what finds them.

use relflow_core::error::Result;
use relflow_text::Correction;

use super::engine::Engine;
use super::reader::Reader;
use crate::engine::{Receipt, Write};
use crate::models::finder_named;
use crate::query::{KnownName, LikelyMerge, NameFilter};
use crate::records::Finder;

impl Engine {
    /// Corrects names, in stored documents too. If one correction fails, none is made.
    pub fn correct(&self, corrections: impl IntoIterator<Item = Correction>) -> Result<Receipt> {
        Ok(self.inner().correct(corrections.into_iter().collect(), false)?)
    }

    /// Takes corrections back.
    pub fn uncorrect(&self, corrections: impl IntoIterator<Item = Correction>) -> Result<Receipt> {
        Ok(self.inner().correct(corrections.into_iter().collect(), true)?)
    }

    /// Chooses what discovers names: `builtin`, `model`, a Hugging Face name or a folder. A model
    /// reads the stored documents before this returns.
    pub fn set_finder(&self, finder: &str) -> Result<Receipt> {
        Ok(self.inner().write(Write::Finder(Finder(finder_named(finder)?)))?)
    }
}

impl Reader {
    /// The `top` names that pass `filter`, the most mentioned first.
    pub fn names(&self, filter: &NameFilter, top: usize) -> Vec<KnownName> {
        self.inner.names(filter, top)
    }

    /// The `top` merges of names that seem right.
    pub fn likely_merges(&self, top: usize) -> Vec<LikelyMerge> {
        self.inner.likely_merges(top)
    }

    /// The corrections that are in force, the oldest first.
    pub fn corrections(&self) -> Vec<Correction> {
        self.inner.snapshot.rules.corrections.iter().cloned().collect()
    }
}

//! Erases a document from the log, and remembers that other files may still have its text.
//!
//! Invariant: that is noted in the transaction that erases, so an interruption cannot hide it. The
//! note holds hashes alone.

use std::collections::BTreeSet;

use relflow_core::id::{fingerprint, hash};
use serde::{Deserialize, Serialize};

use super::log::{State, Store};
use super::versions::Change;
use crate::error::{Missing, Result};
use crate::records::{Label, LabelSet, RetiredRelations};
use crate::view::Position;

/// What is left to do of `forget`.
#[derive(Default, Serialize, Deserialize)]
pub struct Forgetting {
    /// Whether erased text may still be in a table file or the write-ahead log.
    pub is_unfinished: bool,
    /// The verdicts with a name that the erased text had.
    verdicts: BTreeSet<u64>,
    /// The erased documents of which nobody has been told so. Forgetting one again is no error.
    unreported: BTreeSet<u64>,
}

impl State for Forgetting {
    const KEY: &'static str = "forgetting";
}

/// Identifies the names of a verdict, whatever becomes of its relation.
fn names_of(verdict: &Label) -> u64 {
    fingerprint(&(&verdict.a, &verdict.b))
}

impl Store {
    /// Erases every version of a document, rejected ones too, adds what follows to `changes`, and
    /// counts them.
    pub fn erase(
        &self,
        id: &str,
        position: &mut Position,
        changes: &mut Vec<Change>,
    ) -> Result<usize> {
        let texts: Vec<_> =
            self.history(id)?.iter().map(|version| version.body().to_lowercase()).collect();
        let is_quoted =
            |name: &String| texts.iter().any(|text| text.contains(&name.to_lowercase()));
        let verdicts = self.all_verdicts()?;
        let quoted =
            verdicts.iter().filter(|verdict| is_quoted(&verdict.a) || is_quoted(&verdict.b));

        self.erase_alerts_on(id)?;
        let erased = self.erase_rejected(id)? + self.erase_versions(id, position, changes)?;
        self.edit(|forgetting: &mut Forgetting| {
            let is_new = forgetting.unreported.insert(hash(id.as_bytes()));
            if erased == 0 && is_new {
                return Err(Missing::UnknownDocument(id.into()).into());
            }
            forgetting.is_unfinished = true;
            forgetting.verdicts.extend(quoted.map(names_of));
            Ok(erased)
        })
    }

    /// The verdicts on facts, those of retired relations included.
    fn all_verdicts(&self) -> Result<Vec<Label>> {
        let mut verdicts: Vec<_> = self.get::<LabelSet>()?.verdicts().cloned().collect();
        for lessons in self.get::<RetiredRelations>()?.lessons() {
            verdicts.extend(lessons.verdicts().cloned());
        }
        Ok(verdicts)
    }

    /// The verdicts with a name that the erased text had.
    pub fn verdicts_on_erased(&self) -> Result<Vec<Label>> {
        let Forgetting { verdicts: quoted, .. } = self.get()?;
        let mut verdicts = self.all_verdicts()?;
        verdicts.retain(|verdict| quoted.contains(&names_of(verdict)));
        Ok(verdicts)
    }

    /// Erases the verdicts that are `gone`, and counts them.
    pub fn erase_verdicts(&self, gone: &[Label]) -> Result<usize> {
        self.edit_both(|lessons: &mut LabelSet, retired: &mut RetiredRelations| {
            for lessons in retired.lessons().chain([lessons]) {
                lessons.retain_verdicts(|verdict| !gone.contains(verdict));
            }
            Ok(gone.len())
        })
    }

    /// Notes that no file has erased text any more, and whose erasure has been `reported`.
    pub fn finish_forgetting(&self, reported: Option<&str>) -> Result<()> {
        self.edit(|forgetting: &mut Forgetting| {
            forgetting.is_unfinished = false;
            forgetting.verdicts.clear();
            forgetting.unreported.retain(|&id| Some(id) != reported.map(|id| hash(id.as_bytes())));
            Ok(())
        })
    }
}

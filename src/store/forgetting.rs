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
    /// Erases every version of the documents with these `ids`, rejected ones too, adds what follows
    /// to `changes`, and counts them.
    pub fn erase(
        &self,
        ids: &[String],
        position: &mut Position,
        changes: &mut Vec<Change>,
    ) -> Result<usize> {
        let mut unquoted = self.all_verdicts()?;
        let mut forgetting: Forgetting = self.get()?;
        let mut count = 0;
        for id in ids {
            let texts: Vec<_> =
                self.history(id)?.iter().map(|version| version.body().to_lowercase()).collect();
            let has = |name: &String| texts.iter().any(|text| text.contains(&name.to_lowercase()));
            let quoted = unquoted.extract_if(.., |verdict| has(&verdict.a) || has(&verdict.b));
            forgetting.verdicts.extend(quoted.map(|verdict| names_of(&verdict)));
            self.erase_alerts_on(id)?;
            let erased = self.erase_rejected(id)? + self.erase_versions(id, position, changes)?;
            if forgetting.unreported.insert(hash(id.as_bytes())) && erased == 0 {
                return Err(Missing::UnknownDocument(id.into()).into());
            }
            count += erased;
        }
        self.put(&Forgetting { is_unfinished: true, ..forgetting }).map(|()| count)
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
    pub fn finish_forgetting(&self, reported: &[String]) -> Result<()> {
        self.edit(|forgetting: &mut Forgetting| {
            forgetting.is_unfinished = false;
            forgetting.verdicts.clear();
            for id in reported {
                forgetting.unreported.remove(&hash(id.as_bytes()));
            }
            Ok(())
        })
    }
}

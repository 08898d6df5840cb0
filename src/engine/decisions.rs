//! A person's decisions that are checked against the present state before they are written.

use relflow_text::Correction;

use super::handle::Engine;
use super::write::{Receipt, Write};
use crate::error::Result;
use crate::query::Fact;
use crate::records::{Label, LabelSet};
use crate::view::FactVerdict;

impl Engine {
    /// Makes `corrections`, or if `undo` takes them back. If one fails, none is made.
    pub fn correct(&self, corrections: Vec<Correction>, undo: bool) -> Result<Receipt> {
        if undo {
            return self.write(Write::Uncorrect(corrections));
        }
        let reader = self.reader()?;
        corrections.iter().try_for_each(|correction| reader.check_correction(correction))?;
        self.write(Write::Correct(corrections))
    }

    /// Confirms or rejects the fact called `id`, which also teaches. With no `verdict`, takes an
    /// earlier one back. Gives the fact as it was, with the new verdict.
    pub fn decide(&self, id: &str, verdict: Option<FactVerdict>) -> Result<Fact> {
        let reader = self.reader()?;
        let fact = reader.fact(id)?;
        // The labels may spell the pair in other ways, so they are named as they are stored.
        let earlier = reader.decisions_on(&fact);
        let own = vec![Label::new(&fact.a, &fact.b, &fact.relation)];
        if fact.verdict != verdict || fact.by_agent {
            if earlier != LabelSet::default() {
                self.write(Write::Unteach(earlier))?;
            }
            let lessons = match verdict {
                Some(FactVerdict::Confirmed) => LabelSet::of(own),
                Some(FactVerdict::Rejected) => LabelSet { rejections: own, ..LabelSet::default() },
                None => LabelSet::default(),
            };
            self.write(Write::TeachBeside(lessons))?;
        }
        Ok(Fact { verdict, by_agent: false, ..fact })
    }
}

//! A person's decisions that are checked against the present state before they are written.

use relflow_text::Correction;

use super::handle::Engine;
use super::write::{Receipt, Write};
use crate::error::Result;
use crate::query::Fact;

use crate::records::FactVerdict;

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

    /// Confirms or rejects all the facts with these `ids`, or none, which also teaches. With no
    /// `verdict`, takes earlier ones back. Gives the facts as they are then.
    pub fn decide_all(&self, ids: &[String], verdict: Option<FactVerdict>) -> Result<Vec<Fact>> {
        let (ruling, facts) = self.reader()?.ruling(ids, verdict)?;
        self.write(Write::Rule(ruling)).map(|_| facts)
    }

    /// The same for one fact.
    pub fn decide(&self, id: &str, verdict: Option<FactVerdict>) -> Result<Fact> {
        Ok(self.decide_all(&[id.into()], verdict)?.remove(0))
    }
}

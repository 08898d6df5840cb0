//! The two families of legal forms, which tell apart companies of one name in different countries.

use std::ops::Range;

use relflow_core::id::{NameId, chain};
use serde::{Deserialize, Serialize};

use crate::folding::{core, legal_suffix_end, spelling_tokens, words};
use crate::lexicon::COMMON_LAW_FORMS;
use crate::token::Tokens;

/// Where a legal form is at home. Within a family, writers mix the forms up freely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum LegalFamily {
    /// The name has no legal form.
    Unknown,
    /// "Inc", "Ltd", "& Co" and the like.
    CommonLaw,
    /// "AG", "S.A.", "KGaA" and the like.
    CivilLaw,
}

impl LegalFamily {
    /// Every family. Its place here is its value `as usize`.
    pub const ALL: [Self; 3] = [Self::Unknown, Self::CommonLaw, Self::CivilLaw];

    /// That of the last legal form in `spelling`.
    pub fn of(spelling: &str) -> Self {
        let tokens = spelling_tokens(spelling);
        Self::of_run(&tokens, &(0..tokens.len()))
    }

    /// The same for the name at `run`.
    pub(crate) fn of_run(tokens: &Tokens, run: &Range<usize>) -> Self {
        let core_end = core(tokens, run.clone()).end;
        let has_form =
            (core_end..run.end).any(|at| legal_suffix_end(tokens, at, run.end).is_some());
        let last = words(tokens, core_end..run.end).last().filter(|_| has_form);
        let Some(last) = last else { return Self::Unknown };
        let letters: String =
            (last.at..run.end).map(|at| tokens.text(at)).filter(|&text| text != ".").collect();
        if COMMON_LAW_FORMS.has(&letters) { Self::CommonLaw } else { Self::CivilLaw }
    }

    /// The identifier that the `name` of this family has where its namesake is another thing.
    pub fn apart(self, name: NameId) -> NameId {
        NameId(chain(name.0, 2 + self as u64))
    }

    /// This one, or else `other`.
    pub(crate) fn or(self, other: Self) -> Self {
        if self == Self::Unknown { other } else { self }
    }
}

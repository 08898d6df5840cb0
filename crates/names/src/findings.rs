//! What a refit finds out about names, before any person's decision is taken into account.

use std::fmt;

use relflow_core::id::NameId;
use relflow_core::name_type::NameType;
use relflow_text::{LegalFamily, Likeness};
use serde::{Deserialize, Serialize};

/// The findings of one refit. They follow from the current documents alone, whatever their order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    /// The local names that are one thing, in the order in which that was found.
    pub(crate) matches: Vec<Match>,
    /// The local names that stand for different things in different years.
    pub(crate) bearers: Vec<Bearer>,
    /// The local names that are another thing where they have a legal form of this family.
    pub(crate) namesakes: Vec<(NameId, LegalFamily)>,
    /// The pairs of joined names that stand for other pairs.
    pub(crate) pairs: Vec<PairMatch>,
    /// The names whose type is not that of most of their mentions, in ascending order.
    pub(crate) types: Vec<(NameId, NameType)>,
    /// The local names that are only common words, in ascending order.
    pub(crate) common_words: Vec<NameId>,
}

/// That two local names are one thing, with whatever has been joined to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Match {
    /// The one whose side gives the name that is shown.
    pub keep: NameId,
    pub other: NameId,
    pub reason: Reason,
}

/// That two names stand for two others wherever one sentence has both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PairMatch {
    /// In ascending order.
    pub from: [NameId; 2],
    /// What each stands for, which may be itself.
    pub to: [NameId; 2],
    pub reasons: [Reason; 2],
}

/// That a surname means one person in the documents of one year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bearer {
    pub surname: NameId,
    pub year: i16,
    pub person: NameId,
    pub reason: Reason,
}

/// Why the store takes two names for one thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason {
    pub(crate) likeness: Likeness,
    pub(crate) ground: Ground,
}

/// What shows that two names which look alike are one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ground {
    /// The likeness is enough.
    Spelling,
    /// Documents that spell the name out use the short form for it.
    Usage,
    /// Documents that have the one tend to have the other.
    Company,
    /// The same facts are stated of both.
    Facts,
    /// They have one fact in common, and are joined only beside its other name.
    OneFact,
    /// They have the same ticker.
    Ticker,
    /// No other name could be meant.
    SoleBearer,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ground = match self.ground {
            Ground::Spelling => "",
            Ground::Usage => ", used for it in documents",
            Ground::Company => ", in the same documents",
            Ground::Facts => ", with the same facts",
            Ground::OneFact => ", only in the facts that they share",
            Ground::Ticker => ", with the same ticker",
            Ground::SoleBearer => ", of no other name",
        };
        write!(formatter, "{}{ground}", self.likeness)
    }
}

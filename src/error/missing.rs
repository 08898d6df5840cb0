//! What a store can lack for an answer.

/// What the store lacks. Renaming a variant would change a reason that programs match on.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Missing {
    // Evidence.
    #[error("no evidence for {a} : {b}: {why}")]
    NoEvidence { a: String, b: String, why: NoEvidence },
    #[error("no evidence for {a} : {b} has a date; give its documents a `time`")]
    NoDatedEvidence { a: String, b: String },
    #[error("no evidence for any other pair with {0}")]
    NoOtherPair(String),
    #[error("the store has no evidence for any of these pairs")]
    NoEvidenceForPairs,
    #[error("no labelled pair has evidence in the store")]
    NoEvidenceForLabels,
    #[error("no pair is watched; list some in `pairs`, or label some")]
    NoWatchedPairs,
    #[error("the store has none of these documents")]
    NoGoldDocuments,

    // Things that a request names.
    #[error("no evidence: {0}")]
    UnknownName(String),
    #[error("there is no document {0:?}")]
    UnknownDocument(String),
    #[error("there is no cluster {0}")]
    UnknownCluster(u32),
    #[error("no relation is suggested under the number {0}")]
    UnknownSuggestion(u32),
    #[error("there is no finding {0:?}")]
    UnknownFinding(String),
    #[error("there is no fact {0:?}")]
    UnknownFact(String),
    #[error("there is no relation {name:?}; the relations are {known}")]
    UnknownRelation { name: String, known: String },
    #[error("no watched name is in the group {0:?}")]
    UnknownGroup(String),
    #[error("{0:?} is not suggested")]
    UnknownAlias(String),

    // What the refit learns.
    #[error("no relation is labelled yet")]
    NoLabels,
    #[error("no relation is taught yet")]
    NoRelations,
    #[error("the labels are not learned yet")]
    LabelsNotLearned,
    #[error("no labelled pair had evidence at the last refit")]
    LabelsWithoutEvidence,

    // Clicks.
    #[error("the store has no clicks")]
    NoClicks,
    #[error("nothing is learned from clicks yet")]
    NoEmbeddings,
    #[error(
        "there is nothing to learn: it takes two queries that lead to one document, and a third \
         that does not"
    )]
    NoTriples,
    #[error("too few queries share documents for any to be held out")]
    TooFewLinkedQueries,
    #[error("no evidence: no other query has a word of {0:?}")]
    NoSharedWord(String),
    #[error("no evidence: {0:?} is not in the vocabulary")]
    UnknownWord(String),
}

/// Why a pair has no evidence.
#[derive(Debug, thiserror::Error)]
pub enum NoEvidence {
    /// One name or both are in no pair; the text says which.
    #[error("{0}")]
    UnknownNames(String),
    /// Both names are known, but not as a pair.
    #[error("no sentence names both, or the two are not watched as a pair")]
    NeverTogether,
    /// It has sentences, but no feature that is kept.
    #[error("none of its patterns is common enough to be kept")]
    NoKeptPattern,
    /// Its sentences are all from other times.
    #[error("no dated sentence names both in that period")]
    NotInPeriod,
    /// Its sentences have all been edited away.
    #[error("the sentences that named both are withdrawn")]
    Withdrawn,
}

impl Missing {
    pub(super) fn hint(&self) -> Option<&'static str> {
        Some(match self {
            Self::NoEvidence { why: NoEvidence::NoKeptPattern, .. } => {
                "`explain` shows its sentences"
            }
            Self::NoEvidence { why: NoEvidence::Withdrawn, .. } => "--at DATE reads the past",
            Self::NoDatedEvidence { .. } => "or ingest with --time",
            Self::UnknownDocument(_) => "`export documents` shows the ids",
            Self::UnknownFinding(_) => "`relflow drift` shows the ids",
            Self::UnknownSuggestion(_) => "`relflow relations --suggest` shows the numbers",
            Self::UnknownFact(_) => "`relflow facts` shows the ids",
            Self::NoRelations => "run `relflow label --starter`, or `relflow label A B RELATION`",
            Self::NoGoldDocuments => "ingest them first, with the same ids",
            Self::UnknownGroup(_) => "`relflow watch list` shows the groups",
            Self::UnknownAlias(_) => "`relflow watch add NAME --alias` adds any alias",
            Self::NoLabels => "run `relflow label --starter`, or `relflow label A B RELATION`",
            Self::LabelsNotLearned => "run `relflow refit`",
            Self::LabelsWithoutEvidence => "ingest text about them, then run `relflow refit`",
            Self::NoClicks => "add some with `relflow clicks ingest FILE`",
            Self::NoEmbeddings => "run `relflow clicks train`",
            _ => return None,
        })
    }
}

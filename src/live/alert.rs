//! What a running engine tells of its own accord.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::catalog::Block;
use crate::catalog::prose::{evidence, pair};
use crate::catalog::queries::facts::triple;
use crate::catalog::queries::findings::show_finding;
use crate::error::{Error, Result};
use crate::platform::printable;
use crate::query::{ChangeKind, Drift, FactChange, Neighbour};

/// Something to tell the user.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Alert {
    /// A drift finding.
    Drift(Box<Drift>),
    /// A fact that began, changed status, or was withdrawn or retracted.
    Fact(Box<FactChange>),
    /// A pair that relates as a saved example does.
    #[non_exhaustive]
    Like {
        /// See [`Alert::id`].
        id: String,
        /// Always `like`.
        kind: String,
        /// The example's names.
        example: [String; 2],
        /// The pair that is like it.
        #[serde(flatten)]
        pair: Box<Neighbour>,
    },
}

impl Alert {
    /// The alert that the store's log keeps as `json`.
    pub(crate) fn from_log(json: &str) -> Result<Self> {
        serde_json::from_str(json).map_err(|cause| Error::Corrupt(format!("alerts: {cause}")))
    }

    /// The alert as people read it.
    #[doc(hidden)]
    pub fn blocks(&self) -> Vec<Block> {
        match self {
            Self::Drift(drift) => show_finding(drift),
            Self::Fact(change) => vec![Block::Text(printable(&show_change(change)))],
            Self::Like { id, example: [a, b], pair, .. } => {
                let title = format!(
                    "{} : {} is like {a} : {b}, similarity {:.2} [{id}]",
                    pair.a, pair.b, pair.similarity
                );
                vec![Block::Text(printable(&format!(
                    "{title}\n  {}",
                    evidence(pair.sentence.as_ref())
                )))]
            }
        }
    }

    /// What it is about, in a few words.
    pub(super) fn title(&self) -> String {
        match self {
            Self::Drift(drift) => format!("{} {}", pair(&drift.a, &drift.b), drift.kind),
            Self::Fact(change) => format!("{}, {}", triple(&change.fact), change.fact.status),
            Self::Like { pair: like, .. } => pair(&like.a, &like.b),
        }
    }

    /// What tells it from every other. An alert that is repeated after a crash has the same id.
    pub fn id(&self) -> &str {
        match self {
            Self::Drift(drift) => &drift.id,
            Self::Fact(change) => &change.id,
            Self::Like { id, .. } => id,
        }
    }
}

/// What happened to a fact, and the sentence that shows it.
fn show_change(FactChange { change, previous, fact, .. }: &FactChange) -> String {
    let what = match (change, previous) {
        (ChangeKind::Retracted, _) => "is retracted: it is no longer listed".into(),
        (ChangeKind::Began, _) | (_, None) => format!("is new, and {}", fact.status),
        (_, Some(previous)) => format!("was {previous}, and is {}", fact.status),
    };
    let ending = fact.ended_by.iter().flat_map(|other| &other.sentence);
    let sentence = evidence(ending.chain(&fact.sentences).next().cloned().map(Into::into).as_ref());
    format!("{} {what} [{}]\n  {sentence}", triple(fact), fact.id).trim_end().into()
}

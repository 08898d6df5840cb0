//! Verdicts on facts and on drift findings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::write::{Write, WriteEntry, entry};
use crate::catalog::Declaration;
use crate::catalog::queries::facts::triple;
use crate::engine::{Engine, Receipt};
use crate::error::Result;
use crate::query::Fact;
use crate::records::{FactVerdict, LabelSet};
use crate::store::Verdict;

pub(super) const WRITES: &[WriteEntry] = &[
    entry::<ConfirmFacts>(),
    entry::<RejectFacts>(),
    entry::<ClearFacts>(),
    entry::<ConfirmFact>(),
    entry::<RejectFact>(),
    entry::<ClearFact>(),
    entry::<ConfirmFinding>(),
    entry::<DismissFinding>(),
    entry::<ClearFinding>(),
];

impl Engine {
    /// Confirms or rejects all the facts with these `ids`, or none, which also teaches. With no
    /// `verdict`, takes earlier ones back. Gives the facts as they are then.
    pub fn decide_all(&self, ids: &[String], verdict: Option<FactVerdict>) -> Result<Vec<Fact>> {
        let (ruling, facts) = self.reader()?.ruling(ids, verdict)?;
        self.edit(|store| {
            store.edit(|known: &mut LabelSet| {
                known.rule(ruling);
                Ok(Receipt::of(facts.len()))
            })
        })?;
        Ok(facts)
    }

    /// The same for the fact called `id`.
    pub fn decide(&self, id: &str, verdict: Option<FactVerdict>) -> Result<Fact> {
        Ok(self.decide_all(&[id.into()], verdict)?.remove(0))
    }

    /// Remembers what a user says of the finding called `id`.
    pub fn review(&self, id: &str, verdict: Verdict) -> Result<()> {
        self.set_review(id.into(), Some(verdict)).map(drop)
    }

    /// Takes back the verdict on the finding called `id`.
    pub fn clear_review(&self, id: &str) -> Result<()> {
        self.set_review(id.into(), None).map(drop)
    }

    fn set_review(&self, id: String, verdict: Option<Verdict>) -> Result<Review> {
        let finding = self.reader()?.reviewed(&id, verdict)?;
        self.keep(|store| store.remember(&[finding], None))?;
        Ok(Review { id, verdict })
    }
}

/// What was decided of a finding.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Review {
    /// The finding's id.
    id: String,
    verdict: Option<Verdict>,
}

fn told(facts: &[Fact], given: Option<FactVerdict>) -> String {
    let line = |fact: &Fact| {
        let state = match (given, fact.verdict) {
            (_, None) => "undecided",
            (None, Some(_)) => "still decided by its label, which `label --remove` takes back",
            (_, Some(FactVerdict::Confirmed)) => "confirmed",
            (_, Some(_)) => "rejected",
        };
        format!("{} is {state}.", triple(fact))
    };
    facts.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Declares the writes that give one verdict to several facts and to one.
macro_rules! on_facts {
    ($word:literal, $several:ident, $one:ident, $verdict:expr, $help:literal) => {
        #[doc = $help]
        #[derive(Serialize, Deserialize, JsonSchema)]
        struct $several {
            /// The facts' ids; all are stored, or none
            id: Vec<String>,
        }

        impl Write for $several {
            type Reply = Vec<Fact>;

            const DECLARATION: Declaration = Declaration::named(concat!($word, "_facts"))
                .at(concat!("/v1/facts/", $word))
                .command(
                    &["facts", $word],
                    &["id"],
                    &[concat!("relflow facts ", $word, " 3fa2c81b09de")],
                );

            fn perform(self, engine: &Engine) -> Result<Vec<Fact>> {
                engine.decide_all(&self.id, $verdict)
            }

            fn tell(&self, facts: &Vec<Fact>) -> String {
                told(facts, $verdict)
            }
        }

        #[doc = $help]
        #[derive(Serialize, Deserialize, JsonSchema)]
        struct $one {
            /// The fact's id
            id: String,
        }

        impl Write for $one {
            type Reply = Fact;

            const DECLARATION: Declaration =
                Declaration::named(concat!($word, "_fact")).at(concat!("/v1/facts/{id}/", $word));

            fn perform(self, engine: &Engine) -> Result<Fact> {
                engine.decide(&self.id, $verdict)
            }
        }
    };
}

on_facts!(
    "confirm",
    ConfirmFacts,
    ConfirmFact,
    Some(FactVerdict::Confirmed),
    "Say that facts are right, which also teaches"
);
on_facts!(
    "reject",
    RejectFacts,
    RejectFact,
    Some(FactVerdict::Rejected),
    "Say that facts are wrong, which hides them and also teaches"
);
on_facts!("clear", ClearFacts, ClearFact, None, "Take verdicts on facts back");

/// Declares the write that gives one verdict to a finding.
macro_rules! on_finding {
    ($word:literal, $name:ident, $verdict:expr, $state:literal, $help:literal) => {
        #[doc = $help]
        #[derive(Serialize, Deserialize, JsonSchema)]
        struct $name {
            /// The finding's id
            id: String,
        }

        impl Write for $name {
            type Reply = Review;

            const DECLARATION: Declaration = Declaration::named(concat!($word, "_finding"))
                .at(concat!("/v1/drift/{id}/", $word))
                .command(
                    &["drift", $word],
                    &["id"],
                    &[concat!("relflow drift ", $word, " 3fa2c81b09de")],
                );

            fn perform(self, engine: &Engine) -> Result<Review> {
                engine.set_review(self.id, $verdict)
            }

            fn tell(&self, _: &Review) -> String {
                format!("Finding {} is {}.", self.id, $state)
            }
        }
    };
}

on_finding!(
    "confirm",
    ConfirmFinding,
    Some(Verdict::Confirmed),
    "confirmed",
    "Mark a finding as real"
);
on_finding!(
    "dismiss",
    DismissFinding,
    Some(Verdict::Dismissed),
    "dismissed",
    "Mark a finding as false, which hides it"
);
on_finding!("clear", ClearFinding, None, "without a verdict", "Take back the verdict on a finding");

//! Saying what to watch and to learn from, having it learned, and reviewing what was found.

use relflow_clicks::TrainingOptions;
use relflow_core::time::Time;
use relflow_text::Watchlist;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::{Receipt, Write};
use crate::error::{Invalid, Result};
use crate::live::Service;
use crate::query::{Status, Trained};
use crate::records::{Judgement, Label, LabelSet};
use crate::server::actions::{Action, BodySchema};
use crate::server::call::Call;
use crate::sources::{Dialect, read_label_set};
use crate::store::Verdict;

/// One record of what is taught.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes a body, which is read record by record")]
enum LabelOrJudgement {
    Label(Label),
    Judgement(Judgement),
}

/// Teaches
#[derive(Deserialize, JsonSchema)]
pub struct Teach {
    /// Keep the other relations of these pairs
    #[serde(default)]
    add: bool,
}

impl Action for Teach {
    type Reply = Receipt;

    const BODY: Option<BodySchema> =
        BodySchema::of::<Vec<LabelOrJudgement>>("Labels or judgements, as JSON Lines or an array");

    fn perform(self, service: &Service, call: &Call) -> Result<Receipt> {
        let (label_set, rejected) = read_label_set(call.records()?, &Dialect::default())?;
        if let Some(record) = rejected.first() {
            return Err(Invalid::BadRecord(record.to_string()).into());
        }
        service.engine.offer(if self.add {
            Write::TeachBeside(label_set)
        } else {
            Write::Teach(label_set)
        })
    }
}

/// Removes the labels of a : b
#[derive(Deserialize, JsonSchema)]
pub struct Unteach {
    /// The first name
    a: String,
    /// The second name
    b: String,
    /// Only the label with this relation
    #[serde(default)]
    relation: String,
    /// Only the label that begins then
    from: Option<Time>,
    /// Only the label that ends then
    until: Option<Time>,
}

impl Action for Unteach {
    type Reply = Receipt;

    fn perform(self, service: &Service, _: &Call) -> Result<Receipt> {
        let label = Label::new(self.a, self.b, self.relation).during(self.from, self.until);
        service.engine.offer(Write::Unteach(LabelSet::of([label])))
    }
}

/// Replaces the labels of two names, unless somebody else has changed them
#[derive(Deserialize, JsonSchema)]
pub struct Relabel {
    /// One name
    a: String,
    /// The other
    b: String,
}

/// The labels of one pair, in either order.
#[derive(Deserialize, JsonSchema)]
struct Replacement {
    /// All that it has.
    before: Vec<Label>,
    /// All that it is to have.
    after: Vec<Label>,
}

impl Action for Relabel {
    type Reply = Receipt;

    const BODY: Option<BodySchema> = BodySchema::of::<Replacement>("Its labels before and after");

    fn perform(self, service: &Service, call: &Call) -> Result<Receipt> {
        let Replacement { before, after } = call.json()?;
        service.engine.offer(Write::Relabel { pair: (self.a, self.b), before, after })
    }
}

/// Takes an alias from one watched name, and from no other
#[derive(Deserialize, JsonSchema)]
pub struct Unalias {
    /// The name
    name: String,
    /// Its alias
    alias: String,
}

impl Action for Unalias {
    type Reply = Receipt;

    fn perform(self, service: &Service, _: &Call) -> Result<Receipt> {
        service.engine.offer(Write::Unalias(self.name, self.alias))
    }
}

/// Watches more
#[derive(Deserialize, JsonSchema)]
pub struct Watch {}

impl Action for Watch {
    type Reply = Receipt;

    const BODY: Option<BodySchema> = BodySchema::of::<Watchlist>("What to add to the watchlist");

    fn perform(self, service: &Service, call: &Call) -> Result<Receipt> {
        service.engine.offer(Write::Watch(call.json()?))
    }
}

/// Watches less
#[derive(Deserialize, JsonSchema)]
pub struct Unwatch {}

impl Action for Unwatch {
    type Reply = Receipt;

    const BODY: Option<BodySchema> =
        BodySchema::of::<Watchlist>("What to remove from the watchlist");

    fn perform(self, service: &Service, call: &Call) -> Result<Receipt> {
        service.engine.offer(Write::Unwatch(call.json()?))
    }
}

/// Reclusters and relearns, and answers with the status once that is done
#[derive(Deserialize, JsonSchema)]
pub struct Refit {
    /// Only if new lessons or enough new text call for it
    #[serde(default)]
    if_due: bool,
}

impl Action for Refit {
    type Reply = Status;

    fn perform(self, service: &Service, _: &Call) -> Result<Status> {
        service.engine.available()?;
        if self.if_due {
            service.engine.refit_if_due()?
        } else {
            service.engine.refit()?
        }
        let mut status = service.engine.latest().status()?;
        status.sources = service.health();
        Ok(status)
    }
}

/// Learns word embeddings anew from all clicks
#[derive(Deserialize, JsonSchema)]
pub struct Train {
    #[serde(flatten)]
    options: TrainingOptions,
}

impl Action for Train {
    type Reply = Trained;

    fn perform(self, service: &Service, _: &Call) -> Result<Trained> {
        service.engine.reader()?.train(self.options, |_, _| ())
    }
}

/// What was decided of a finding.
#[derive(Serialize, JsonSchema)]
pub struct Review {
    /// The finding's id.
    id: String,
    verdict: Option<Verdict>,
}

fn review(service: &Service, id: String, verdict: Option<Verdict>) -> Result<Review> {
    service.engine.review(&id, verdict)?;
    Ok(Review { id, verdict })
}

/// Marks a finding as real
#[derive(Deserialize, JsonSchema)]
pub struct ConfirmFinding {
    /// The finding's id
    id: String,
}

impl Action for ConfirmFinding {
    type Reply = Review;

    fn perform(self, service: &Service, _: &Call) -> Result<Review> {
        review(service, self.id, Some(Verdict::Confirmed))
    }
}

/// Marks a finding as false
#[derive(Deserialize, JsonSchema)]
pub struct DismissFinding {
    /// The finding's id
    id: String,
}

impl Action for DismissFinding {
    type Reply = Review;

    fn perform(self, service: &Service, _: &Call) -> Result<Review> {
        review(service, self.id, Some(Verdict::Dismissed))
    }
}

/// Takes back the verdict on a finding
#[derive(Deserialize, JsonSchema)]
pub struct ClearFinding {
    /// The finding's id
    id: String,
}

impl Action for ClearFinding {
    type Reply = Review;

    fn perform(self, service: &Service, _: &Call) -> Result<Review> {
        review(service, self.id, None)
    }
}

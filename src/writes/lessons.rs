//! Teaching by labels and phrases.

use relflow_core::time::Time;
use relflow_text::Matcher;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::write::{Body, BodySchema, Write, WriteEntry, entry};
use crate::catalog::Declaration;
use crate::engine::{Engine, Receipt};
use crate::error::{Invalid, Result};
use crate::records::{Judgement, Label, LabelSet};
use crate::sources::{Dialect, read_label_set};

pub(super) const WRITES: &[WriteEntry] = &[
    entry::<Teach>(),
    entry::<TeachAsAgent>(),
    entry::<Unteach>(),
    entry::<Unlabel>(),
    entry::<Relabel>(),
    entry::<AddPhrase>(),
    entry::<RemovePhrase>(),
    entry::<AddStarters>(),
];

impl Engine {
    /// Adds labels, in place of earlier ones for the same pair and period.
    pub fn label(&self, labels: impl IntoIterator<Item = Label>) -> Result<Receipt> {
        self.teach(LabelSet::of(labels), false)
    }

    /// Adds labels, and keeps the other relations of their pairs.
    pub fn add_labels(&self, labels: impl IntoIterator<Item = Label>) -> Result<Receipt> {
        self.teach(LabelSet::of(labels), true)
    }

    /// Adds judgements, in place of earlier ones on the same two pairs.
    pub fn judge(&self, judgements: impl IntoIterator<Item = Judgement>) -> Result<Receipt> {
        self.teach(
            LabelSet { judgements: judgements.into_iter().collect(), ..LabelSet::default() },
            false,
        )
    }

    /// Removes every label of `a : b`.
    pub fn unlabel(&self, a: &str, b: &str) -> Result<Receipt> {
        self.unteach(&LabelSet::of([Label::new(a, b, "")]))
    }

    /// Teaches that a `phrase` such as "X agreed to buy Y" states `relation`.
    pub fn add_phrase(&self, phrase: &str, relation: &str) -> Result<Receipt> {
        self.teach(LabelSet::of_phrase(phrase, relation), false)
    }

    /// Removes a phrase.
    pub fn remove_phrase(&self, phrase: &str, relation: &str) -> Result<Receipt> {
        self.unteach(&LabelSet::of_phrase(phrase, relation))
    }

    /// Switches on the starters of these sets (`business`, `people`, `world`) or relations, or
    /// with no `names` of all.
    pub fn add_starters(&self, names: &[&str]) -> Result<Receipt> {
        self.teach(LabelSet::of_starters(names)?, false)
    }

    /// Adds `lessons`. Their labels replace earlier ones on the same pairs, unless they stand `beside`.
    pub(crate) fn teach(&self, lessons: LabelSet, beside: bool) -> Result<Receipt> {
        let add = if beside { LabelSet::add_beside } else { LabelSet::add };
        self.add_lessons(|known, names| Ok(add(known, lessons, names).map_err(Invalid::BadLabel)?))
    }

    /// Has `add` add lessons, and counts the labels and verdicts that give way to them.
    fn add_lessons(
        &self,
        add: impl FnOnce(&mut LabelSet, &Matcher) -> Result<usize>,
    ) -> Result<Receipt> {
        self.edit(|store| {
            let names = store.names()?;
            store.edit(|known: &mut LabelSet| {
                let before = known.clone();
                let changed = add(known, &names)?;
                let gone =
                    before.labels.iter().filter(|label| known.labels.binary_search(label).is_err());
                let replaced = gone.count() + before.verdicts().count() - known.verdicts().count();
                Ok(Receipt { changed, replaced, ..Receipt::default() })
            })
        })
    }

    /// Removes `lessons`. A label with an empty relation stands for all of its pair's.
    fn unteach(&self, lessons: &LabelSet) -> Result<Receipt> {
        self.edit(|store| {
            let names = store.names()?;
            store.edit(|known: &mut LabelSet| {
                Ok(Receipt::of(known.remove(lessons, &names).map_err(Invalid::BadLabel)?))
            })
        })
    }
}

/// One record of what is taught.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes a body, which is read record by record")]
enum LabelOrJudgement {
    Label(Label),
    Judgement(Judgement),
}

/// The labels of one pair, in either order.
#[derive(Default, Deserialize, JsonSchema)]
struct Replacement {
    /// All that it has.
    before: Vec<Label>,
    /// All that it is to have.
    after: Vec<Label>,
}

/// Teaches
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Teach {
    /// Keep the other relations of these pairs
    #[serde(default)]
    pub add: bool,
    #[serde(default)]
    #[schemars(skip)]
    pub lessons: LabelSet,
}

impl Write for Teach {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("teach").at("/v1/labels");

    const BODY: Option<BodySchema> =
        BodySchema::of::<Vec<LabelOrJudgement>>("Labels or judgements, as JSON Lines or an array");

    fn read(&mut self, body: &Body) -> Result<()> {
        let rejected;
        (self.lessons, rejected) = read_label_set(body.records()?, &Dialect::default())?;
        rejected.first().map_or(Ok(()), |record| Err(Invalid::BadRecord(record.to_string()).into()))
    }

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        engine.teach(self.lessons, self.add)
    }
}

/// Adds labels as an agent's, unless a person has decided on one of the pairs
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct TeachAsAgent {
    #[schemars(skip)]
    pub labels: Vec<Label>,
}

impl Write for TeachAsAgent {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("teach_as_agent");

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        engine.add_lessons(|known, names| {
            Ok(known.add_from_agent(self.labels, names).map_err(Invalid::BadLabel)?)
        })
    }
}

/// Removes the lessons that a command has read
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Unteach {
    #[schemars(skip)]
    pub lessons: LabelSet,
}

impl Write for Unteach {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("unteach");

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        engine.unteach(&self.lessons)
    }
}

/// Removes the labels of a : b
#[derive(Serialize, Deserialize, JsonSchema)]
struct Unlabel {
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

impl Write for Unlabel {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("unlabel").deleting_at("/v1/labels");

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        engine.unteach(&LabelSet::of([
            Label::new(self.a, self.b, self.relation).during(self.from, self.until)
        ]))
    }
}

/// Replaces the labels of two names, unless somebody else has changed them
#[derive(Serialize, Deserialize, JsonSchema)]
struct Relabel {
    /// One name
    a: String,
    /// The other
    b: String,
    #[serde(skip)]
    labels: Replacement,
}

impl Write for Relabel {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("relabel").at("/v1/labels/replace");

    const BODY: Option<BodySchema> = BodySchema::of::<Replacement>("Its labels before and after");

    fn read(&mut self, body: &Body) -> Result<()> {
        body.json().map(|labels| self.labels = labels)
    }

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        let Replacement { before, after } = self.labels;
        engine.add_lessons(|known, names| known.replace(&(self.a, self.b), &before, after, names))
    }
}

/// Teaches a relation by a phrase, with no example pair
#[derive(Serialize, Deserialize, JsonSchema)]
struct AddPhrase {
    /// The wording, with X for the first name and Y for the second
    phrase: String,
    /// The relation that it states
    relation: String,
}

impl Write for AddPhrase {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("add_phrase").at("/v1/phrases");

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        engine.add_phrase(&self.phrase, &self.relation)
    }
}

/// Removes a phrase
#[derive(Serialize, Deserialize, JsonSchema)]
struct RemovePhrase {
    /// The wording, with X for the first name and Y for the second
    phrase: String,
    /// The relation that it states
    relation: String,
}

impl Write for RemovePhrase {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("remove_phrase").deleting_at("/v1/phrases");

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        engine.remove_phrase(&self.phrase, &self.relation)
    }
}

/// Switches on relations that need no labels
#[derive(Serialize, Deserialize, JsonSchema)]
struct AddStarters {
    /// A set (business, people or world) or one of its relations; all, if none is named
    #[serde(default)]
    name: Vec<String>,
}

impl Write for AddStarters {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("add_starters").at("/v1/starters");

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        engine.add_starters(&self.name.iter().map(String::as_str).collect::<Vec<_>>())
    }
}

//! Correcting names.

use relflow_core::name_type::NameType;
use relflow_text::Correction;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::engine::Receipt;
use crate::error::Result;
use crate::live::Service;
use crate::server::actions::Action;
use crate::server::call::Call;

/// The parameter that every correction has.
#[derive(Deserialize, JsonSchema)]
struct Undo {
    /// Take this correction back
    #[serde(default)]
    undo: bool,
}

impl Undo {
    fn apply(self, service: &Service, corrections: Vec<Correction>) -> Result<Receipt> {
        service.engine.available()?;
        service.engine.correct(corrections, self.undo)
    }
}

/// Makes several names one thing
#[derive(Deserialize, JsonSchema)]
pub struct Merge {
    /// The name that answers use
    keep: String,
    /// A name that joins it
    other: Vec<String>,
    #[serde(flatten)]
    undo: Undo,
}

impl Action for Merge {
    type Reply = Receipt;

    fn perform(self, service: &Service, _: &Call) -> Result<Receipt> {
        let merge = |other| Correction::Merge { keep: self.keep.clone(), other };
        let merges = self.other.into_iter().map(merge).collect();
        self.undo.apply(service, merges)
    }
}

/// Makes a spelling a name of its own
#[derive(Deserialize, JsonSchema)]
pub struct Split {
    /// The thing that it was taken for
    name: String,
    /// The spelling
    alias: String,
    #[serde(flatten)]
    undo: Undo,
}

impl Action for Split {
    type Reply = Receipt;

    fn perform(self, service: &Service, _: &Call) -> Result<Receipt> {
        self.undo.apply(service, vec![Correction::Split { name: self.name, alias: self.alias }])
    }
}

/// Says that what was discovered is no name
#[derive(Deserialize, JsonSchema)]
pub struct Ignore {
    /// Any of its spellings
    name: String,
    #[serde(flatten)]
    undo: Undo,
}

impl Action for Ignore {
    type Reply = Receipt;

    fn perform(self, service: &Service, _: &Call) -> Result<Receipt> {
        self.undo.apply(service, vec![Correction::Ignore { name: self.name }])
    }
}

/// Gives a name its type
#[derive(Deserialize, JsonSchema)]
pub struct Retype {
    /// Any of its spellings
    name: String,
    /// Its type
    #[serde(rename = "type")]
    name_type: NameType,
    #[serde(flatten)]
    undo: Undo,
}

impl Action for Retype {
    type Reply = Receipt;

    fn perform(self, service: &Service, _: &Call) -> Result<Receipt> {
        self.undo
            .apply(service, vec![Correction::Type { name: self.name, name_type: self.name_type }])
    }
}

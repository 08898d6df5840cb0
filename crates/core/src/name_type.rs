//! The types of named things.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What sort of thing a name stands for.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum NameType {
    /// A person.
    Person,
    /// A company, a party, a team, an agency or any other body of people.
    #[serde(alias = "organization")]
    Organisation,
    /// A country, a town, a river or any other place.
    Place,
    /// Anything else that has a name, such as a product, a work or an event.
    Other,
}

impl NameType {
    /// Every type. A type's place here is its value `as usize`.
    pub const ALL: [Self; 4] = [Self::Person, Self::Organisation, Self::Place, Self::Other];

    /// The type that people and taggers mean by `word`, in any case.
    pub fn meant_by(word: &str) -> Option<Self> {
        Some(match &*word.trim().to_lowercase() {
            "person" | "people" | "per" | "pers" | "human" | "individual" => Self::Person,
            "organisation" | "organization" | "org" | "company" | "corporation" | "business"
            | "firm" | "institution" | "agency" | "party" | "team" => Self::Organisation,
            "place" | "location" | "loc" | "gpe" | "country" | "state" | "region" | "city"
            | "town" => Self::Place,
            "other" | "misc" | "product" | "work" | "event" => Self::Other,
            _ => return None,
        })
    }

    /// The word for it in commands and in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Person => "person",
            Self::Organisation => "organisation",
            Self::Place => "place",
            Self::Other => "other",
        }
    }
}

impl fmt::Display for NameType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// A name in a sentence, as a finder reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    /// The byte of the sentence at which the name starts.
    pub start: u32,
    /// The byte after its last.
    pub end: u32,
    /// What sort of thing it names.
    pub name_type: NameType,
}

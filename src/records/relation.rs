//! What users say of a relation as a whole: phrases that state it, and how it behaves.

use relflow_core::name_type::NameType;
use relflow_reader::check_phrase;
use relflow_reading::Starter;
use relflow_text::tidy;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::label::NONE;

/// Says that a wording such as "X agreed to buy Y" states a relation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Phrase {
    /// What the relation is called.
    pub relation: String,
    /// The wording, with X for the first name and Y for the second.
    pub phrase: String,
}

impl Phrase {
    /// The form that is stored. Fails with what is wrong.
    pub(super) fn checked(self) -> Result<Self, String> {
        let phrase = tidy(self.phrase);
        check_phrase(&phrase)?;
        Ok(Self { relation: checked_name(self.relation)?, phrase })
    }
}

/// Says that a relation has the facts that the built-in reader finds of a starter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct StarterUse {
    /// What the relation is called: at first as the starter is.
    pub relation: String,
    /// The starter's name.
    pub starter: String,
}

impl StarterUse {
    /// The form that is stored. Fails with what is wrong.
    pub(super) fn checked(self) -> Result<Self, String> {
        match Starter::place(&self.starter) {
            Some(_) => Ok(Self { relation: checked_name(self.relation)?, ..self }),
            None => Err(format!("there is no starter {:?}", self.starter)),
        }
    }
}

/// The form in which a relation's name is stored. Fails with what is wrong.
pub fn checked_name(relation: String) -> Result<String, String> {
    match tidy(relation) {
        name if name.is_empty() => Err("`relation` is empty".into()),
        name if name.eq_ignore_ascii_case(NONE) => {
            Err("`none` is for pairs that have no relation".into())
        }
        name => Ok(name),
    }
}

/// Which name of a relation has one counterpart at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum OneAtATime {
    /// A new first name ends the old one's fact, as a new head of a company does
    A,
    /// A new second name ends the old one's fact, as a move to another town does
    B,
    /// Facts do not end each other
    No,
}

/// A type that a relation requires of one of its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RequiredType {
    /// Any type
    Any,
    /// A person
    Person,
    /// An organisation
    Organisation,
    /// A place
    Place,
    /// Anything else that has a name
    Other,
}

impl RequiredType {
    pub(crate) fn of(name_type: Option<NameType>) -> Self {
        match name_type {
            None => Self::Any,
            Some(NameType::Person) => Self::Person,
            Some(NameType::Organisation) => Self::Organisation,
            Some(NameType::Place) => Self::Place,
            Some(NameType::Other) => Self::Other,
        }
    }

    pub(crate) fn name_type(self) -> Option<NameType> {
        NameType::ALL.into_iter().find(|&name_type| Self::of(Some(name_type)) == self)
    }
}

/// How a relation behaves. What is left out stays as it was, and at first is learned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct RelationSettings {
    /// Whether it holds both ways, and is listed once
    #[schemars(title = "BOOL", extend("x-bare" = "true"))]
    pub symmetric: Option<bool>,
    /// The type that the first name must have
    #[schemars(title = "TYPE")]
    pub a_type: Option<RequiredType>,
    /// The type that the second name must have
    #[schemars(title = "TYPE")]
    pub b_type: Option<RequiredType>,
    /// Whether a new fact ends an older one that shares a name with it
    #[schemars(title = "SIDE", extend("x-bare" = "a"))]
    pub one_at_a_time: Option<OneAtATime>,
}

impl RelationSettings {
    /// These settings, and where they say nothing, `others`.
    pub(super) fn or(self, others: Self) -> Self {
        Self {
            symmetric: self.symmetric.or(others.symmetric),
            a_type: self.a_type.or(others.a_type),
            b_type: self.b_type.or(others.b_type),
            one_at_a_time: self.one_at_a_time.or(others.one_at_a_time),
        }
    }
}

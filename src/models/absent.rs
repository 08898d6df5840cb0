//! What stands in for the models in a build that cannot run them. None of it can be loaded.

use relflow_core::name_type::Span;

use super::passage::Passage;
use crate::error::{Invalid, Result};

/// What errors call the usual name model.
pub const DEFAULT_NAME_MODEL: &str = "the name model";

fn refuse<T>(name: &str) -> Result<T> {
    Err(Invalid::FeatureMissing { feature: "models", task: format!("running {name}") }.into())
}

/// A sentence encoder, of which there is none.
pub enum EncoderModel {}

impl EncoderModel {
    /// Fails, and says how to get a build that does not.
    pub fn load(name: &str) -> Result<Self> {
        refuse(name)
    }

    /// Cannot be called.
    pub fn encode(&self, _: &[&Passage]) -> Result<Vec<Vec<i8>>> {
        match *self {}
    }
}

/// A name model, of which there is none.
pub enum NameModel {}

impl NameModel {
    /// Fails, and says how to get a build that does not.
    pub fn load(name: &str) -> Result<Self> {
        refuse(name)
    }

    /// Cannot be called.
    pub fn name(&self) -> &str {
        match *self {}
    }

    /// True, so that new text in a store with a name model is refused, and not read otherwise.
    pub fn suits(_: &str) -> bool {
        true
    }

    /// Cannot be called.
    pub fn find(&self, _: &[&str]) -> Result<Vec<Vec<Span>>> {
        match *self {}
    }
}

//! The models of a build that can run them.

use relflow_core::name_type::Span;
pub use relflow_models::DEFAULT_NAME_MODEL;
use relflow_models::{Error as ModelError, has_telling_case};

use super::passage::Passage;
use crate::error::{Error, Invalid, Result};

/// A loaded sentence encoder.
pub struct EncoderModel(relflow_models::Encoder);

impl EncoderModel {
    /// Loads the model with this Hugging Face name, or in this absolute folder.
    pub fn load(name: &str) -> Result<Self> {
        relflow_models::Encoder::load(name).map(Self).map_err(translated)
    }

    /// The vector of each passage.
    pub fn encode(&self, passages: &[&Passage]) -> Result<Vec<Vec<i8>>> {
        let passages: Vec<_> =
            passages.iter().map(|passage| (passage.text.as_str(), &passage.names)).collect();
        self.0.encode(&passages).map_err(translated)
    }
}

/// A loaded name model.
pub struct NameModel(relflow_models::NameModel);

impl NameModel {
    /// Loads the model with this Hugging Face name, or in this absolute folder.
    pub fn load(name: &str) -> Result<Self> {
        relflow_models::NameModel::load(name).map(Self).map_err(translated)
    }

    /// What the store calls it.
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// Whether `sentence` is for a name model. The built-in finder reads Title Case and capitals
    /// better.
    pub fn suits(sentence: &str) -> bool {
        has_telling_case(sentence)
    }

    /// The names in each sentence.
    pub fn find(&self, sentences: &[&str]) -> Result<Vec<Vec<Span>>> {
        self.0.find(sentences).map_err(translated)
    }
}

fn translated(error: ModelError) -> Error {
    match error {
        ModelError::BadName { name, .. } => Invalid::BadModelName(name).into(),
        ModelError::CannotDownload { .. } => Error::Source(error.to_string()),
        ModelError::CannotLoad { name, cause } => Invalid::BadModel { name, cause }.into(),
        ModelError::Failed { name, cause } => Invalid::ModelFailed { name, cause }.into(),
    }
}

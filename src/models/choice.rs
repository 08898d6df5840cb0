//! From what a user calls a model to what the store calls it.
//!
//! Invariant: a model's name is stored only once the model has proved to load.

use std::path::Path;

#[cfg(not(feature = "models"))]
use super::absent::{DEFAULT_NAME_MODEL, EncoderModel, NameModel};
#[cfg(feature = "models")]
use super::present::{DEFAULT_NAME_MODEL, EncoderModel, NameModel};
use crate::error::Result;

/// The sentence encoder that a user calls `name`. `none` is no model.
pub fn encoder_named(name: &str) -> Result<Option<String>> {
    let name = absolute(name);
    if name == "none" {
        return Ok(None);
    }
    EncoderModel::load(&name)?;
    Ok(Some(name))
}

/// The name model that a user calls `name`. `builtin` is no model, and `model` the usual one.
pub fn finder_named(name: &str) -> Result<Option<String>> {
    let name = match name {
        "builtin" => return Ok(None),
        "model" => DEFAULT_NAME_MODEL.into(),
        other => absolute(other),
    };
    NameModel::load(&name)?;
    Ok(Some(name))
}

/// `name`, or its absolute path if it is a folder, which then loads from anywhere.
fn absolute(name: &str) -> String {
    let folder = Path::new(name).canonicalize().ok().filter(|path| path.is_dir());
    folder.map_or_else(|| name.into(), |folder| folder.display().to_string())
}

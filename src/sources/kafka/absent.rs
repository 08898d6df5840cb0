//! What stands in for the clients in a build without them.

use super::settings::{Brokers, Topic, missing_feature};
use crate::error::Result;
use crate::sources::outlet::Outlet;

/// Reads nothing, since there is none.
pub enum Consumer {}

impl Consumer {
    /// Fails.
    pub fn new(_: &Brokers, _: &Topic) -> Result<Self> {
        Err(missing_feature().into())
    }

    /// Cannot be called.
    pub fn poll(&mut self, _: &dyn Outlet) -> Result<()> {
        match *self {}
    }
}

/// Sends nothing, since there is none.
pub enum Producer {}

impl Producer {
    /// Fails.
    pub fn new(_: &Brokers, _: &str) -> Result<Self> {
        Err(missing_feature().into())
    }

    /// Cannot be called.
    pub fn send(&self, _: &str, _: &str) -> Result<Option<String>> {
        match *self {}
    }
}

//! The live sources on this machine: standard input, files and click logs.
//!
//! A source holds its settings alone. How far it has read is kept in the store, as cursors.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use relflow_core::time::DateOrder;
use serde::Deserialize;

use super::fields::Dialect;
use super::outlet::Outlet;
use super::{clicks, files};
use crate::error::Result;
use crate::records::{Ids, Interval};

const DOCUMENT_FIELDS: &[&str] =
    &["id", "time", "title", "text", "url", "source", "a", "b", "deleted"];
const CLICK_FIELDS: &[&str] = &["query", "document", "clicks"];

/// What a local source reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LocalKind {
    /// Records on standard input, until it ends.
    #[default]
    Stdin,
    /// A file or folder that grows or changes.
    Files,
    /// A file or folder of click logs.
    Clicks,
}

/// A source on this machine.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LocalSource {
    /// What it reads.
    #[serde(skip)]
    pub kind: LocalKind,
    /// The file or folder.
    pub path: PathBuf,
    /// The pause between polls.
    pub every: Option<Interval>,
    /// The column of each field that has another name in its records.
    pub fields: BTreeMap<String, String>,
    /// How its dates are read.
    pub dates: Option<DateOrder>,
    /// What the ids in its files stand for.
    pub ids: Option<Ids>,
}

impl LocalSource {
    /// What `status` calls it.
    pub fn name(&self) -> String {
        match self.kind {
            LocalKind::Stdin => "standard input".into(),
            LocalKind::Files => format!("files {}", self.path.display()),
            LocalKind::Clicks => format!("clicks {}", self.path.display()),
        }
    }

    /// How long to wait between polls.
    pub fn pause(&self) -> Duration {
        // A click log that has changed is read again whole, so it is polled less often.
        let usual = Duration::from_secs(if self.kind == LocalKind::Clicks { 5 } else { 1 });
        self.every.map_or(usual, |every| every.0)
    }

    /// How its records are written.
    pub fn dialect(&self) -> Dialect {
        Dialect {
            fields: self.fields.clone().into_iter().collect(),
            dates: self.dates,
            ids: self.ids,
            has_flags: false,
        }
    }

    /// Says what keeps it from working.
    pub fn check(&self) -> Result<(), String> {
        if self.kind != LocalKind::Stdin && !self.path.exists() {
            return Err(format!("there is no file or folder {}", self.path.display()));
        }
        let known = if self.kind == LocalKind::Clicks { CLICK_FIELDS } else { DOCUMENT_FIELDS };
        match self.fields.keys().find(|field| !known.contains(&&*field.to_lowercase())) {
            Some(field) => {
                Err(format!("a record has no field {field:?}; it has {}", known.join(", ")))
            }
            None => Ok(()),
        }
    }

    /// Stores what is new. Standard input is followed instead, and has nothing to poll.
    pub fn poll(&self, outlet: &dyn Outlet) -> Result<()> {
        match self.kind {
            LocalKind::Stdin => Ok(()),
            LocalKind::Files => files::poll(&self.path, &self.dialect(), outlet),
            LocalKind::Clicks => clicks::poll(&self.path, &self.dialect(), outlet),
        }
    }
}

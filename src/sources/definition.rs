//! A dataflow definition: what `relflow run` watches, learns from and reads.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::input::Input;
use super::record::Dialect;
use crate::document::too_large;
use crate::settings::Settings;
use crate::time::DateOrder;
use crate::{DriftFilter, DriftKind, Error, Options, Result};

/// The contents of a definition file. Its paths are relative to the file.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    /// A file of labels or judgements.
    pub labels: Option<Spanned<PathBuf>>,
    /// What is watched.
    #[serde(default)]
    pub watch: Watch,
    /// Where documents come from.
    #[serde(default, rename = "source")]
    pub sources: Vec<Source>,
    /// Which findings are alerted.
    #[serde(default)]
    pub alerts: Alerts,
    #[serde(default)]
    settings: BTreeMap<String, Spanned<toml::Value>>,
}

/// The `[watch]` table.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Watch {
    /// Names, given in place.
    pub names: Vec<String>,
    /// A file of names with aliases.
    pub entities: Option<Spanned<PathBuf>>,
    /// A file of pairs.
    pub pairs: Option<Spanned<PathBuf>>,
    /// Whether other capitalised names are paired too.
    pub discover: bool,
}

/// The `[alerts]` table. An empty list admits everything.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Alerts {
    names: Vec<String>,
    groups: Vec<String>,
    kinds: Vec<DriftKind>,
}

impl Alerts {
    /// The findings that it admits.
    pub fn filter(&self) -> DriftFilter {
        let (names, groups, kinds) = (self.names.clone(), self.groups.clone(), self.kinds.clone());
        DriftFilter { names, groups, kinds, ..DriftFilter::default() }
    }
}

/// A `[[source]]` table.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, tag = "kind", rename_all = "snake_case")]
pub enum Source {
    /// Records on standard input, until it ends.
    Stdin {
        /// Fields that are read from columns with other names.
        #[serde(default)]
        fields: BTreeMap<String, String>,
        /// How to read a date such as 01/02/2024.
        dates: Option<DateOrder>,
    },
}

impl Source {
    /// How its records are written.
    pub fn dialect(&self) -> Dialect {
        let Self::Stdin { fields, dates } = self;
        Dialect { fields: fields.clone().into_iter().collect(), dates: *dates }
    }
}

impl Definition {
    /// Reads and checks a definition. A mistake is reported with its line.
    pub fn read(path: &Path) -> Result<Self> {
        let text = Input::open(path)?
            .rest()?
            .ok_or_else(|| Error::Invalid(format!("{}: {}", path.display(), too_large())))?;
        let mistake = |offset: usize, cause: &str| {
            let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            Error::Invalid(format!("{}, line {line}: {cause}", path.display()))
        };
        let mut definition: Self = toml::from_str(&text)
            .map_err(|error| mistake(error.span().map_or(0, |span| span.start), error.message()))?;
        for (name, value) in &definition.settings {
            let set = Settings::default().set(name, &plain(value.get_ref()));
            set.map_err(|error| mistake(value.span().start, &error.to_string()))?;
        }
        for file in
            [&mut definition.labels, &mut definition.watch.entities, &mut definition.watch.pairs]
                .into_iter()
                .flatten()
        {
            *file.get_mut() = path.with_file_name("").join(file.get_ref());
            if !file.get_ref().is_file() {
                return Err(mistake(
                    file.span().start,
                    &format!("there is no file {}", file.get_ref().display()),
                ));
            }
        }
        Ok(definition)
    }

    /// `options` with this definition's settings.
    pub fn configure(&self, options: Options) -> Options {
        self.settings
            .iter()
            .fold(options, |options, (name, value)| options.set(name, plain(value.get_ref())))
    }
}

fn plain(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

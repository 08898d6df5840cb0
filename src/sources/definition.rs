//! A dataflow definition: what `relflow run` watches, learns from, reads and tells.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::input::Input;
use super::source::Source;
use super::web::{Address, Manners};
use crate::document::too_large;
use crate::settings::Settings;
use crate::{DriftFilter, DriftKind, Entity, Error, Options, Result};

/// The contents of a definition file. Its paths are relative to the file.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Definition {
    /// A file of labels or judgements.
    pub labels: Option<Spanned<PathBuf>>,
    /// A sentence encoder: a Hugging Face name, a folder, or `none`.
    pub encoder: Option<String>,
    /// Where the HTTP API listens.
    pub listen: Option<SocketAddr>,
    /// What is watched.
    pub watch: Watch,
    /// How the web is fetched.
    pub web: Manners,
    /// What is alerted, and where to.
    pub alerts: Alerts,
    /// Where documents come from.
    #[serde(skip)]
    pub sources: Vec<Source>,
    settings: BTreeMap<String, Spanned<toml::Value>>,
    #[serde(skip)]
    origin: Origin,
}

/// The `[watch]` table.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Watch {
    /// Names, given in place.
    pub names: Vec<Spanned<String>>,
    /// A file of names with aliases.
    pub entities: Option<Spanned<PathBuf>>,
    /// A file of pairs.
    pub pairs: Option<Spanned<PathBuf>>,
    /// Whether other capitalised names are paired too.
    pub discover: bool,
}

/// The `[alerts]` table. An empty list admits everything.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Alerts {
    names: Vec<String>,
    groups: Vec<Spanned<String>>,
    kinds: Vec<DriftKind>,
    /// Examples whose like is alerted.
    pub like: Vec<Like>,
    /// Whether standard output goes without alerts.
    pub quiet: bool,
    /// A file that alerts are appended to.
    pub file: Option<Spanned<PathBuf>>,
    /// An address that alerts are posted to.
    pub webhook: Option<Address>,
    /// The environment variable that holds such an address.
    webhook_env: Option<Spanned<String>>,
}

/// An `[[alerts.like]]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Like {
    pub a: String,
    pub b: String,
    /// The least similarity that is alerted.
    pub similarity: Option<Spanned<f64>>,
}

impl Alerts {
    /// The findings that it admits.
    pub fn filter(&self) -> DriftFilter {
        let (names, kinds) = (self.names.clone(), self.kinds.clone());
        let groups = self.groups.iter().map(|group| group.get_ref().clone()).collect();
        DriftFilter { names, groups, kinds, ..DriftFilter::default() }
    }
}

/// Where in the text something is wrong, and what.
type Mistake = (usize, String);

/// A definition's file and text.
#[derive(Debug, Default)]
struct Origin(PathBuf, String);

impl Origin {
    fn blame(&self, (offset, cause): Mistake) -> Error {
        let line = 1 + self.1.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Error::Invalid(format!("{}, line {line}: {cause}", self.0.display()))
    }
}

fn located(error: toml::de::Error) -> Mistake {
    (error.span().map_or(0, |span| span.start), error.message().into())
}

impl Definition {
    /// The definition that only serves.
    pub fn serving(address: SocketAddr) -> Self {
        Self { listen: Some(address), ..Self::default() }
    }

    /// Reads and checks a definition. A mistake is reported with its line.
    pub fn read(path: &Path) -> Result<Self> {
        let text = Input::open(path)?
            .rest()?
            .ok_or_else(|| Error::Invalid(format!("{}: {}", path.display(), too_large())))?;
        let origin = Origin(path.into(), text);
        let parsed = Self::parse(&origin.1, &path.with_file_name(""))
            .map_err(|mistake| origin.blame(mistake))?;
        Ok(Self { origin, ..parsed })
    }

    /// Fails if `[alerts]` names a group that none of `entities` is in.
    pub fn check_groups(&self, entities: &[Entity]) -> Result<()> {
        match self
            .alerts
            .groups
            .iter()
            .find(|group| !entities.iter().any(|entity| entity.is_in(group.get_ref())))
        {
            Some(group) => Err(self.origin.blame((
                group.span().start,
                format!("no watched name is in the group {:?}", group.get_ref()),
            ))),
            None => Ok(()),
        }
    }

    fn parse(text: &str, folder: &Path) -> Result<Self, Mistake> {
        let mut root = DeTable::parse(text).map_err(located)?;
        let sources = root.get_mut().remove("source");
        let mut this = Self::deserialize(toml::de::Deserializer::from(root)).map_err(located)?;
        for name in &this.watch.names {
            Entity::new(name.get_ref()).checked().map_err(|cause| (name.span().start, cause))?;
        }
        for (name, value) in &this.settings {
            Settings::default()
                .set(name, &plain(value.get_ref()))
                .map_err(|error| (value.span().start, error.to_string()))?;
        }
        for file in [&mut this.labels, &mut this.watch.entities, &mut this.watch.pairs]
            .into_iter()
            .flatten()
        {
            *file.get_mut() = folder.join(file.get_ref());
            if !file.get_ref().is_file() {
                return Err((
                    file.span().start,
                    format!("there is no file {}", file.get_ref().display()),
                ));
            }
        }
        if let Some(name) = this.encoder.as_mut().filter(|name| folder.join(name).is_dir()) {
            *name = folder.join(&name).display().to_string();
        }
        if let Some(file) = &mut this.alerts.file {
            *file.get_mut() = folder.join(file.get_ref());
            if !file.get_ref().with_file_name(".").is_dir() {
                return Err((
                    file.span().start,
                    format!("there is no folder for {}", file.get_ref().display()),
                ));
            }
        }
        let mut similarities = this.alerts.like.iter().filter_map(|like| like.similarity.as_ref());
        if let Some(wrong) = similarities.find(|least| !(0.0..=1.0).contains(least.get_ref())) {
            return Err((wrong.span().start, "`similarity` must be 0 to 1".into()));
        }
        if let Some(variable) = &this.alerts.webhook_env {
            let address = std::env::var(variable.get_ref())
                .ok()
                .and_then(|address| Address::try_from(address).ok());
            let unset = || {
                (
                    variable.span().start,
                    format!("the environment variable {} holds no web address", variable.get_ref()),
                )
            };
            this.alerts.webhook = Some(address.ok_or_else(unset)?);
        }
        let tables = match sources.map(|sources| (sources.span().start, sources.into_inner())) {
            Some((_, DeValue::Array(tables))) => tables.into_iter().collect(),
            Some((start, _)) => {
                return Err((start, "write each source as a [[source]] table".into()));
            }
            None => Vec::new(),
        };
        for table in tables {
            let (start, mut source) = (table.span().start, source(table)?);
            match &mut source {
                Source::Files(local) | Source::Clicks(local)
                    if local.path.as_os_str().is_empty() =>
                {
                    return Err((start, "`path` is missing".into()));
                }
                Source::Files(local) | Source::Clicks(local) => {
                    local.path = folder.join(&local.path)
                }
                Source::Stdin(_)
                    if this.sources.iter().any(|other| matches!(other, Source::Stdin(_))) =>
                {
                    return Err((start, "standard input can be read only once".into()));
                }
                _ => {}
            }
            source.check(&this.web).map_err(|cause| (start, cause))?;
            this.sources.push(source);
        }
        Ok(this)
    }

    /// `options` with this definition's settings.
    pub fn configure(&self, options: Options) -> Options {
        self.settings
            .iter()
            .fold(options, |options, (name, value)| options.set(name, plain(value.get_ref())))
    }
}

/// Reads a source by its `kind`. Serde's own tagged enums would lose the lines of mistakes.
fn source(mut table: Spanned<DeValue<'_>>) -> Result<Source, Mistake> {
    let kind = match table.get_mut() {
        DeValue::Table(fields) => fields.remove("kind"),
        _ => None,
    };
    let start = kind.as_ref().map_or(table.span(), Spanned::span).start;
    let fields = ValueDeserializer::from(table);
    let source = match kind.as_ref().and_then(|kind| kind.get_ref().as_str()) {
        Some("stdin") => Deserialize::deserialize(fields).map(Source::Stdin),
        Some("files") => Deserialize::deserialize(fields).map(Source::Files),
        Some("clicks") => Deserialize::deserialize(fields).map(Source::Clicks),
        Some("feed") => Deserialize::deserialize(fields).map(Source::Feed),
        Some("pages") => Deserialize::deserialize(fields).map(Source::Pages),
        Some("mediawiki") => Deserialize::deserialize(fields).map(Source::Wiki),
        Some("search") => Deserialize::deserialize(fields).map(Source::Search),
        _ => {
            return Err((
                start,
                "a source's `kind` must be stdin, files, clicks, feed, pages, mediawiki or search"
                    .into(),
            ));
        }
    };
    source.map_err(|error| (error.span().map_or(start, |span| span.start), error.message().into()))
}

fn plain(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

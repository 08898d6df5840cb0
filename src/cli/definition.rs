//! A dataflow definition: what `relflow run` watches, learns from, reads and tells.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use crate::engine::Options;
use crate::error::{Error, Invalid, Result};
use crate::records::{LabelSet, Settings, too_large};
use crate::sources::kafka::{Brokers, Topic};
use crate::sources::web::{WebOptions, WebSource};
use crate::sources::{Input, LocalKind, LocalSource};
use relflow_text::Entity;
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::mistake::Mistake;
use super::telling::{Alerts, DigestTable};

const NO_BROKERS: &str = "a topic needs a [kafka] table with `brokers`";

/// The contents of a definition file. Its paths are relative to the file.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Definition {
    /// A file of labels or judgements.
    pub labels: Option<Spanned<PathBuf>>,
    /// The starters to switch on, by set or by relation.
    pub starters: Vec<Spanned<String>>,
    /// A sentence encoder: a Hugging Face name, a folder, or `none`.
    pub encoder: Option<String>,
    /// Where the HTTP API listens.
    pub listen: Option<SocketAddr>,
    /// What is watched.
    pub watch: WatchTable,
    /// How the web is fetched.
    pub web: WebOptions,
    /// How Kafka is reached.
    pub kafka: Option<Spanned<Brokers>>,
    /// What is alerted, and where to.
    pub alerts: Alerts,
    /// The briefing that is sent on a schedule, if any.
    pub digest: Option<DigestTable>,
    /// Where documents come from.
    #[serde(skip)]
    pub sources: Vec<SourceTable>,
    settings: BTreeMap<String, Spanned<toml::Value>>,
    #[serde(skip)]
    origin: Origin,
}

/// The `[watch]` table.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WatchTable {
    /// Names, given in place.
    pub names: Vec<Spanned<String>>,
    /// A file of names with aliases.
    pub entities: Option<Spanned<PathBuf>>,
    /// A file of pairs.
    pub pairs: Option<Spanned<PathBuf>>,
    /// Whether other names are found and paired too.
    pub discover: bool,
    /// What finds them: `builtin`, `model`, a Hugging Face name or a folder.
    pub finder: Option<String>,
}

/// A `[[source]]` table.
#[derive(Debug)]
pub enum SourceTable {
    Local(LocalSource),
    Web(WebSource),
    Kafka(Topic),
}

impl SourceTable {
    fn is_stdin(&self) -> bool {
        matches!(self, Self::Local(local) if local.kind == LocalKind::Stdin)
    }
}

/// A definition's file and text.
#[derive(Debug, Default)]
struct Origin {
    path: PathBuf,
    text: String,
}

impl Origin {
    fn blame(&self, Mistake { offset, cause }: Mistake) -> Error {
        let line = 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Invalid::BadDefinition { place: format!("{}, line {line}", self.path.display()), cause }
            .into()
    }
}

impl Definition {
    /// The definition that only serves.
    pub fn serving(address: SocketAddr) -> Self {
        Self { listen: Some(address), ..Self::default() }
    }

    /// Reads and checks a definition. A mistake is reported with its line.
    pub fn read(path: &Path) -> Result<Self> {
        let too_large =
            || Invalid::BadDefinition { place: path.display().to_string(), cause: too_large() };
        let origin =
            Origin { path: path.into(), text: Input::open(path)?.rest()?.ok_or_else(too_large)? };
        let parsed = Self::parse(&origin.text, &path.with_file_name(""))
            .map_err(|mistake| origin.blame(mistake))?;
        Ok(Self { origin, ..parsed })
    }

    /// Whether standard input is all that it waits for, so that it ends when that does.
    pub fn is_finite(&self) -> bool {
        self.listen.is_none() && matches!(&self.sources[..], [only] if only.is_stdin())
    }

    /// Fails if `[alerts]` names a group that none of `entities` is in.
    pub fn check_groups(&self, entities: &[Entity]) -> Result<()> {
        for group in &self.alerts.groups {
            if !entities.iter().any(|entity| entity.is_in(group.get_ref())) {
                let cause = format!("no watched name is in the group {:?}", group.get_ref());
                return Err(self.origin.blame(Mistake::at(group, cause)));
            }
        }
        Ok(())
    }

    /// `options` with this definition's settings.
    pub fn configure(&self, options: Options) -> Options {
        self.settings
            .iter()
            .fold(options, |options, (name, value)| options.set(name, plain(value.get_ref())))
    }

    fn parse(text: &str, folder: &Path) -> Result<Self, Mistake> {
        let mut root = DeTable::parse(text).map_err(|error| Mistake::of(&error, 0))?;
        let sources = root.get_mut().remove("source");
        let mut definition = Self::deserialize(toml::de::Deserializer::from(root))
            .map_err(|error| Mistake::of(&error, 0))?;

        definition.check_values()?;
        definition.resolve_files(folder)?;
        definition.alerts.resolve(folder)?;
        match (&mut definition.kafka, &definition.alerts.topic) {
            (Some(kafka), _) => {
                kafka.get_mut().resolve(folder).map_err(|cause| Mistake::at(kafka, cause))?
            }
            (None, Some(topic)) => return Err(Mistake::at(topic, NO_BROKERS)),
            (None, None) => {}
        }
        if let Some(digest) = &mut definition.digest {
            digest.resolve(folder)?;
        }
        if let Some(sources) = sources {
            let not_tables = Mistake::at(&sources, "write each source as a [[source]] table");
            let DeValue::Array(tables) = sources.into_inner() else { return Err(not_tables) };
            for table in tables {
                let offset = table.span().start;
                definition
                    .add_source(read_source(table)?, folder)
                    .map_err(|cause| Mistake { offset, cause })?;
            }
        }
        Ok(definition)
    }

    fn check_values(&self) -> Result<(), Mistake> {
        for name in &self.watch.names {
            Entity::new(name.get_ref()).checked().map_err(|cause| Mistake::at(name, cause))?;
        }
        for name in &self.starters {
            LabelSet::of_starters(&[name.get_ref()])
                .map_err(|error| Mistake::at(name, error.to_string()))?;
        }
        for (name, value) in &self.settings {
            Settings::default()
                .set(name, &plain(value.get_ref()))
                .map_err(|error| Mistake::at(value, error.to_string()))?;
        }
        Ok(())
    }

    /// Has the paths start at the definition's `folder`.
    fn resolve_files(&mut self, folder: &Path) -> Result<(), Mistake> {
        for file in [&mut self.labels, &mut self.watch.entities, &mut self.watch.pairs]
            .into_iter()
            .flatten()
        {
            *file.get_mut() = folder.join(file.get_ref());
            if !file.get_ref().is_file() {
                return Err(Mistake::at(
                    file,
                    format!("there is no file {}", file.get_ref().display()),
                ));
            }
        }
        // A model that is no folder is a name on the hub.
        for name in [&mut self.encoder, &mut self.watch.finder].into_iter().flatten() {
            if folder.join(&name).is_dir() {
                *name = folder.join(&name).display().to_string();
            }
        }
        Ok(())
    }

    fn add_source(&mut self, mut source: SourceTable, folder: &Path) -> Result<(), String> {
        if source.is_stdin() && self.sources.iter().any(SourceTable::is_stdin) {
            return Err("standard input can be read only once".into());
        }
        match &mut source {
            SourceTable::Local(local) if local.kind == LocalKind::Stdin => local.check()?,
            SourceTable::Local(local) if local.path.as_os_str().is_empty() => {
                return Err("`path` is missing".into());
            }
            SourceTable::Local(local) => {
                local.path = folder.join(&local.path);
                local.check()?;
            }
            SourceTable::Web(web) => web.check(&self.web)?,
            SourceTable::Kafka(_) if self.kafka.is_none() => return Err(NO_BROKERS.into()),
            SourceTable::Kafka(new) => {
                // Two would share their cursors.
                if self.sources.iter().any(
                    |known| matches!(known, SourceTable::Kafka(known) if known.topic == new.topic),
                ) {
                    return Err("a topic can be read only once".into());
                }
            }
        }
        self.sources.push(source);
        Ok(())
    }
}

/// Reads a source by its `kind`. Serde's own tagged enums would lose the lines of mistakes.
fn read_source(mut table: Spanned<DeValue<'_>>) -> Result<SourceTable, Mistake> {
    let kind = match table.get_mut() {
        DeValue::Table(fields) => fields.remove("kind"),
        _ => None,
    };
    let offset = kind.as_ref().map_or(table.span(), Spanned::span).start;
    let fields = ValueDeserializer::from(table);
    let local = |kind| move |source| SourceTable::Local(LocalSource { kind, ..source });
    let source = match kind.as_ref().and_then(|kind| kind.get_ref().as_str()) {
        Some("stdin") => Deserialize::deserialize(fields).map(local(LocalKind::Stdin)),
        Some("files") => Deserialize::deserialize(fields).map(local(LocalKind::Files)),
        Some("clicks") => Deserialize::deserialize(fields).map(local(LocalKind::Clicks)),
        Some("feed") => Deserialize::deserialize(fields).map(WebSource::Feed).map(SourceTable::Web),
        Some("kafka") => Deserialize::deserialize(fields).map(SourceTable::Kafka),
        Some("pages") => {
            Deserialize::deserialize(fields).map(WebSource::Pages).map(SourceTable::Web)
        }
        Some("mediawiki") => {
            Deserialize::deserialize(fields).map(WebSource::Wiki).map(SourceTable::Web)
        }
        Some("search") => {
            Deserialize::deserialize(fields).map(WebSource::Search).map(SourceTable::Web)
        }
        _ => {
            let cause = "a source's `kind` must be stdin, files, clicks, feed, pages, mediawiki, search or kafka";
            return Err(Mistake { offset, cause: cause.into() });
        }
    };
    source.map_err(|error| Mistake::of(&error, offset))
}

/// A setting's value as it would be written on the command line.
fn plain(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

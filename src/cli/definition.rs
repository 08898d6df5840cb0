//! A dataflow definition: what `relflow run` watches, learns from, reads and tells.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use relflow::internal::engine::Options;
use relflow::internal::error::{Error, Invalid, Result};
use relflow::internal::live::{AlertRules, FactRule, LikeRule, Recipient, Webhook, WebhookFormat};
use relflow::internal::query::DriftFilter;
use relflow::internal::records::{Interval, LabelSet, Settings, too_large};
use relflow::internal::sources::web::{Address, WebOptions, WebSource};
use relflow::internal::sources::{Input, LocalKind, LocalSource};
use relflow_drift::DriftKind;
use relflow_text::Entity;
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

/// The contents of a definition file. Its paths are relative to the file.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Definition {
    /// A file of labels or judgements.
    pub labels: Option<Spanned<PathBuf>>,
    /// Sets or relations of built-in phrases.
    pub starters: Vec<Spanned<String>>,
    /// A sentence encoder: a Hugging Face name, a folder, or `none`.
    pub encoder: Option<String>,
    /// Where the HTTP API listens.
    pub listen: Option<SocketAddr>,
    /// What is watched.
    pub watch: Watch,
    /// How the web is fetched.
    pub web: WebOptions,
    /// What is alerted, and where to.
    pub alerts: Alerts,
    /// The briefing that is sent on a schedule, if any.
    pub digest: Option<Digest>,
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
    /// Whether other names are found and paired too.
    pub discover: bool,
    /// What finds them: `builtin`, `model`, a Hugging Face name or a folder.
    pub finder: Option<String>,
}

/// The `[alerts]` table. An empty list admits everything.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Alerts {
    names: Vec<String>,
    groups: Vec<Spanned<String>>,
    kinds: Vec<DriftKind>,
    /// Whether facts that begin, change status or are withdrawn are alerted.
    facts: bool,
    /// Only the facts of these relations; naming any asks for facts.
    relations: Vec<String>,
    /// Examples whose like is alerted.
    pub like: Vec<Like>,
    /// Whether standard output goes without alerts.
    pub quiet: bool,
    /// A file that alerts are appended to.
    pub file: Option<Spanned<PathBuf>>,
    /// An address that alerts are posted to.
    webhook: Option<Address>,
    /// The environment variable that holds such an address.
    webhook_env: Option<Spanned<String>>,
    /// What the webhook is sent, if its address does not tell.
    webhook_format: Option<WebhookFormat>,
}

/// The `[digest]` table.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Digest {
    /// The length of a period.
    pub every: Spanned<Interval>,
    /// A folder that briefings are written to.
    folder: Option<PathBuf>,
    /// An address that they are posted to.
    webhook: Option<Address>,
    /// The environment variable that holds such an address.
    webhook_env: Option<Spanned<String>>,
    /// What the webhook is sent, if its address does not tell.
    webhook_format: Option<WebhookFormat>,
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

/// A `[[source]]` table.
#[derive(Debug)]
pub enum Source {
    Local(LocalSource),
    Web(WebSource),
}

impl Source {
    fn is_stdin(&self) -> bool {
        matches!(self, Self::Local(local) if local.kind == LocalKind::Stdin)
    }
}

impl Alerts {
    /// What it asks to be told.
    pub fn rules(&self) -> AlertRules {
        let mut findings = DriftFilter::default();
        findings.names = self.names.clone();
        findings.kinds = self.kinds.clone();
        findings.groups = self.groups.iter().map(|group| group.get_ref().clone()).collect();
        let rule = |like: &Like| LikeRule {
            a: like.a.clone(),
            b: like.b.clone(),
            similarity: like
                .similarity
                .as_ref()
                .map_or(LikeRule::USUAL_SIMILARITY, |least| *least.get_ref()),
        };
        let facts = (self.facts || !self.relations.is_empty()).then(|| FactRule {
            relations: self.relations.clone(),
            names: findings.names.clone(),
            groups: findings.groups.clone(),
        });
        AlertRules { findings, like: self.like.iter().map(rule).collect(), facts }
    }

    /// The webhook that gets them, if any.
    pub fn webhook(&self) -> Result<Option<Webhook>> {
        self.webhook.clone().map(|address| Webhook::new(address, self.webhook_format)).transpose()
    }

    /// Checks the table, and makes its file and its webhook ready for use.
    fn resolve(&mut self, folder: &Path) -> Result<(), Mistake> {
        if let Some(file) = &mut self.file {
            *file.get_mut() = folder.join(file.get_ref());
            if !file.get_ref().with_file_name(".").is_dir() {
                return Err(Mistake::at(
                    file,
                    format!("there is no folder for {}", file.get_ref().display()),
                ));
            }
        }
        let mut similarities = self.like.iter().filter_map(|like| like.similarity.as_ref());
        if let Some(wrong) = similarities.find(|least| !(0.0..=1.0).contains(least.get_ref())) {
            return Err(Mistake::at(wrong, "`similarity` must be 0 to 1"));
        }
        if let Some(variable) = &self.webhook_env {
            self.webhook = Some(address_in(variable)?);
        }
        Ok(())
    }
}

impl Digest {
    /// Where its briefings go.
    pub fn recipients(&self) -> Result<Vec<Recipient>> {
        let mut all = Vec::from_iter(self.folder.clone().map(Recipient::Folder));
        if let Some(address) = self.webhook.clone() {
            all.push(Recipient::Webhook(Webhook::new(address, self.webhook_format)?));
        }
        Ok(all)
    }

    /// Checks the table, and makes its folder and its webhook ready for use.
    fn resolve(&mut self, folder: &Path) -> Result<(), Mistake> {
        self.folder = self.folder.take().map(|own| folder.join(own));
        if let Some(variable) = &self.webhook_env {
            self.webhook = Some(address_in(variable)?);
        }
        if self.folder.is_none() && self.webhook.is_none() {
            return Err(Mistake::at(&self.every, "a digest needs a `folder` or a `webhook`"));
        }
        Ok(())
    }
}

/// The web address that the environment `variable` holds.
fn address_in(variable: &Spanned<String>) -> Result<Address, Mistake> {
    let text = std::env::var(variable.get_ref()).ok();
    let cause = format!("the environment variable {} holds no web address", variable.get_ref());
    text.and_then(|text| Address::try_from(text).ok()).ok_or_else(|| Mistake::at(variable, cause))
}

/// Where in the text something is wrong, and what.
struct Mistake {
    offset: usize,
    cause: String,
}

impl Mistake {
    fn at<T>(value: &Spanned<T>, cause: impl Into<String>) -> Self {
        Self { offset: value.span().start, cause: cause.into() }
    }

    /// The parser's `error`, which is at `offset` unless it knows better.
    fn of(error: &toml::de::Error, offset: usize) -> Self {
        Self {
            offset: error.span().map_or(offset, |span| span.start),
            cause: error.message().into(),
        }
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

    fn add_source(&mut self, mut source: Source, folder: &Path) -> Result<(), String> {
        if source.is_stdin() && self.sources.iter().any(Source::is_stdin) {
            return Err("standard input can be read only once".into());
        }
        match &mut source {
            Source::Local(local) if local.kind == LocalKind::Stdin => local.check()?,
            Source::Local(local) if local.path.as_os_str().is_empty() => {
                return Err("`path` is missing".into());
            }
            Source::Local(local) => {
                local.path = folder.join(&local.path);
                local.check()?;
            }
            Source::Web(web) => web.check(&self.web)?,
        }
        self.sources.push(source);
        Ok(())
    }
}

/// Reads a source by its `kind`. Serde's own tagged enums would lose the lines of mistakes.
fn read_source(mut table: Spanned<DeValue<'_>>) -> Result<Source, Mistake> {
    let kind = match table.get_mut() {
        DeValue::Table(fields) => fields.remove("kind"),
        _ => None,
    };
    let offset = kind.as_ref().map_or(table.span(), Spanned::span).start;
    let fields = ValueDeserializer::from(table);
    let local = |kind| move |source| Source::Local(LocalSource { kind, ..source });
    let source = match kind.as_ref().and_then(|kind| kind.get_ref().as_str()) {
        Some("stdin") => Deserialize::deserialize(fields).map(local(LocalKind::Stdin)),
        Some("files") => Deserialize::deserialize(fields).map(local(LocalKind::Files)),
        Some("clicks") => Deserialize::deserialize(fields).map(local(LocalKind::Clicks)),
        Some("feed") => Deserialize::deserialize(fields).map(WebSource::Feed).map(Source::Web),
        Some("pages") => Deserialize::deserialize(fields).map(WebSource::Pages).map(Source::Web),
        Some("mediawiki") => Deserialize::deserialize(fields).map(WebSource::Wiki).map(Source::Web),
        Some("search") => Deserialize::deserialize(fields).map(WebSource::Search).map(Source::Web),
        _ => {
            let cause =
                "a source's `kind` must be stdin, files, clicks, feed, pages, mediawiki or search";
            return Err(Mistake { offset, cause: cause.into() });
        }
    };
    source.map_err(|error| Mistake::of(&error, offset))
}

/// A setting's value as it would be written on the command line.
fn plain(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

//! The tables of a definition that say what is told, and to whom.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::live::{AlertRules, FactRule, LikeRule, Recipient, Webhook, WebhookFormat};
use crate::platform::environment::lacks;
use crate::query::DriftFilter;
use crate::records::Interval;
use crate::sources::web::Address;
use crate::store::AlertFloors;
use relflow_drift::DriftKind;
use serde::Deserialize;
use toml::Spanned;

use super::mistake::Mistake;

/// The `[alerts]` table. An empty list admits everything.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Alerts {
    names: Vec<String>,
    pub groups: Vec<Spanned<String>>,
    kinds: Vec<DriftKind>,
    /// Whether facts that begin, change status or are withdrawn are alerted.
    facts: bool,
    /// Only the facts of these relations; naming any asks for facts.
    relations: Vec<String>,
    /// The least confidence of a fact that is alerted.
    min_confidence: Option<Spanned<f64>>,
    /// The fewest documents that must tell of its change, each in its own words.
    min_sources: Option<std::num::NonZeroUsize>,
    /// Examples whose like is alerted.
    pub like: Vec<LikeTable>,
    /// Whether standard output goes without alerts.
    pub quiet: bool,
    /// A file that alerts are appended to.
    pub file: Option<Spanned<PathBuf>>,
    /// A topic that alerts are sent to.
    pub topic: Option<Spanned<String>>,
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
pub struct DigestTable {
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
pub struct LikeTable {
    pub a: String,
    pub b: String,
    /// The least similarity that is alerted.
    pub similarity: Option<Spanned<f64>>,
}

impl Alerts {
    /// What it asks to be told.
    pub fn rules(&self) -> AlertRules {
        let findings = DriftFilter {
            names: self.names.clone(),
            kinds: self.kinds.clone(),
            groups: self.groups.iter().map(|group| group.get_ref().clone()).collect(),
            ..DriftFilter::default()
        };
        let rule = |like: &LikeTable| LikeRule {
            a: like.a.clone(),
            b: like.b.clone(),
            similarity: like
                .similarity
                .as_ref()
                .map_or(LikeRule::USUAL_SIMILARITY, |least| *least.get_ref()),
        };
        let usual = AlertFloors::default();
        let floors = AlertFloors {
            confidence: self.min_confidence.as_ref().map_or(usual.confidence, |x| *x.get_ref()),
            sources: self.min_sources.map_or(usual.sources, Into::into),
        };
        let facts = (self.facts || !self.relations.is_empty()).then(|| FactRule {
            relations: self.relations.clone(),
            names: findings.names.clone(),
            groups: findings.groups.clone(),
            floors: Some(floors),
        });
        AlertRules { findings, like: self.like.iter().map(rule).collect(), facts }
    }

    /// The webhook that gets them, if any.
    pub fn webhook(&self) -> Result<Option<Webhook>> {
        self.webhook.clone().map(|address| Webhook::new(address, self.webhook_format)).transpose()
    }

    /// Checks the table, and makes its file and its webhook ready for use.
    pub fn resolve(&mut self, folder: &Path) -> Result<(), Mistake> {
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
        if let Some(wrong) =
            self.min_confidence.as_ref().filter(|x| !(0.0..=1.0).contains(x.get_ref()))
        {
            return Err(Mistake::at(wrong, "`min_confidence` must be 0 to 1"));
        }
        if let Some(variable) = &self.webhook_env {
            self.webhook = Some(address_in(variable)?);
        }
        Ok(())
    }
}

impl DigestTable {
    /// Where its briefings go.
    pub fn recipients(&self) -> Result<Vec<Recipient>> {
        let mut all = Vec::from_iter(self.folder.clone().map(Recipient::Folder));
        if let Some(address) = self.webhook.clone() {
            all.push(Recipient::Webhook(Webhook::new(address, self.webhook_format)?));
        }
        Ok(all)
    }

    /// Checks the table, and makes its folder and its webhook ready for use.
    pub fn resolve(&mut self, folder: &Path) -> Result<(), Mistake> {
        self.folder = self.folder.take().map(|relative| folder.join(relative));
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
    let address = text.and_then(|text| Address::try_from(text).ok());
    address.ok_or_else(|| Mistake::at(variable, lacks(variable.get_ref(), "a web address")))
}

//! How much a store holds, and why it holds no pairs when it does not.

use std::collections::BTreeMap;

use relflow_core::settings::Profile;
use relflow_core::time::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reader::Reader;
use crate::error::Result;
use crate::records::{Pair, Rejected, near_twins};
use crate::store::{EncoderName, Usage};
use crate::view::Position;

/// The size and state of a store.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Status {
    /// Current documents.
    pub documents: u64,
    /// Distinct snippets of the counted pairs.
    pub snippets: u64,
    /// Counted pairs. One found in running text counts in both orders.
    pub pairs: usize,
    /// Kept patterns.
    pub patterns: usize,
    /// Clusters of patterns.
    pub clusters: usize,
    /// Labels and judgements.
    pub labels: usize,
    /// Labelled and judged pairs that had evidence at the last refit.
    pub learned: usize,
    /// The share of labelled pairs that the last refit classified rightly while they were held out.
    /// It takes two relations, one of them with two labels.
    pub accuracy: Option<f64>,
    /// The constraints that the metric was fitted to.
    pub constraints: usize,
    /// Those of them that were skipped because their two pairs have the same vector.
    pub skipped_constraints: usize,
    /// The u, l and γ of the metric, as they were set or chosen.
    pub aim: Option<[f64; 3]>,
    /// The sentence encoder, if there is one.
    pub encoder: Option<String>,
    /// Counted pairs that it has encoded.
    pub encoded: usize,
    /// Rows of clicks.
    pub click_rows: u64,
    /// Queries that share a clicked document with another.
    pub linked_queries: usize,
    /// Watched things and pairs, labelled ones included.
    pub watched: usize,
    /// Whether other names are discovered.
    pub discover: bool,
    /// The name model that discovers them, or `builtin`.
    pub finder: String,
    /// Phrases that teach relations.
    pub phrases: usize,
    /// Starter relations that are switched on.
    pub starters: usize,
    /// Unreadable records that are kept for inspection.
    pub rejected: u32,
    /// The store's profile.
    pub profile: Profile,
    /// How many writes the answers include.
    pub epoch: u64,
    /// How many later writes are stored, and do not show yet.
    pub lag: u64,
    /// How many versions of documents have ever been stored.
    pub versions: u64,
    /// How often documents have been erased.
    pub erasures: u64,
    /// How many refits there have been.
    pub generation: u64,
    /// Whether there are lessons that the last one did not have.
    pub learning: bool,
    /// When the last one finished.
    pub refitted: Option<Time>,
    /// How many snippets have come or gone since its snapshot.
    pub changed_since_refit: u64,
    /// How many records and weights the engine handled for the latest epoch.
    pub work: u64,
    /// The bytes of heap that an engine aims to stay within.
    pub memory_budget: u64,
    /// The bytes of heap of the process that answers, by part.
    pub memory: BTreeMap<String, u64>,
    /// The bytes of the store's files, by part.
    pub disk: BTreeMap<String, u64>,
    /// In a running engine: how its sources and alerts are doing.
    pub sources: Vec<Health>,
    /// In a running engine: the text that is stored and not yet read, if there is any.
    #[serde(default)]
    pub backlog: Option<Backlog>,
    /// What needs attention.
    pub warnings: Vec<String>,
}

/// How far a running engine has got with the text that has come since it was last idle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Backlog {
    /// The bytes that it has read.
    pub read: u64,
    /// The bytes that are left.
    pub unread: u64,
    /// How long those will take at the pace so far.
    pub seconds_left: Option<u64>,
}

/// How a source, or another task of a running engine, has done. A web source keeps its counts
/// and its last success over a restart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Health {
    /// What it is.
    pub name: String,
    /// The document versions that it has stored.
    pub stored: usize,
    /// The records of it that could not be read.
    pub rejected: usize,
    /// When it last did a round without failing.
    pub succeeded: Option<Time>,
    /// How many rounds have failed since.
    pub failures: u32,
    /// Why the last one did.
    pub error: Option<String>,
    /// Why a webhook or a broker last refused a message for good. `rejected` counts those.
    pub refusal: Option<String>,
    /// How many requests a search takes.
    pub cost: Option<String>,
    /// Whether somebody has asked for its next round now.
    #[serde(skip)]
    pub(crate) is_due: bool,
}

impl Reader {
    /// The records that could not be read, or only the `latest`; the oldest first.
    pub(crate) fn latest_rejected(&self, latest: Option<u32>) -> Result<Vec<Rejected>> {
        let mut versions = Vec::new();
        self.snapshot
            .view
            .set_aside
            .for_each(|_, of_document, _| versions.extend_from_slice(of_document));
        versions.sort_unstable();

        let log = self.log();
        let mut records = log.rejected(latest)?;
        for version in versions {
            let Some(document) = log.version(version)? else { continue };
            let place = format!("document {}", document.id.as_deref().unwrap_or_default());
            let cause = "relflow failed on its text; it is stored, but counts for nothing";
            records.push(Rejected::new(&place, 0, cause, &serde_json::json!(document).to_string()));
        }
        let excess = latest.map_or(0, |latest| records.len().saturating_sub(latest as usize));
        Ok(records.split_off(excess))
    }

    /// The size and state of the store.
    pub fn status(&self) -> Result<Status> {
        let snapshot = &self.snapshot;
        let view = &self.snapshot.view;
        let generation = &self.snapshot.generation;
        let watchlist = snapshot.matcher.watchlist();
        let EncoderName(encoder) = self.log().get()?;
        let logged: Position = self.log().get()?;
        let Usage { memory, disk } = self.log().usage(snapshot);
        let failure = generation
            .failure
            .as_ref()
            .map(|cause| format!("the last refit kept the earlier metric: {cause}"));
        Ok(Status {
            documents: view.documents.unsigned_abs(),
            snippets: snapshot.count_snippets(),
            pairs: view.snippets.count_keys(),
            patterns: view.kept_patterns as usize,
            clusters: view.clusters.count_keys(),
            labels: snapshot.label_set.count(),
            learned: generation.fit.examples,
            accuracy: generation.fit.accuracy,
            constraints: generation.fit.constraints,
            skipped_constraints: generation.fit.skipped,
            aim: (generation.fit.constraints > 0).then_some(generation.fit.aim),
            encoder,
            encoded: view.encoded.count_keys(),
            click_rows: snapshot.position.clicks.unsigned_abs(),
            linked_queries: view.clicks.walk.count_keys(),
            watched: watchlist.entities.len() + watchlist.pairs.len(),
            discover: watchlist.discover,
            finder: snapshot.rules.finder.0.clone().unwrap_or_else(|| "builtin".into()),
            phrases: snapshot.label_set.phrases.len(),
            starters: snapshot.label_set.starters.len(),
            rejected: self.log().count_rejected()? + view.set_aside.count_keys() as u32,
            profile: snapshot.settings.counting.profile,
            epoch: snapshot.position.epoch,
            lag: logged.epoch.saturating_sub(snapshot.position.epoch),
            versions: snapshot.position.version.unsigned_abs(),
            erasures: snapshot.position.erasures,
            generation: generation.number,
            learning: view.sightings > 0
                && generation.training_fingerprint != snapshot.training_fingerprint(),
            refitted: generation.time.map(Time::to_the_second),
            changed_since_refit: snapshot.turnover - generation.turnover,
            work: snapshot.work,
            memory_budget: snapshot.settings.budget().0,
            memory,
            disk,
            sources: Vec::new(),
            backlog: None,
            warnings: failure
                .into_iter()
                .chain(near_twins(snapshot.label_set.labels.iter()))
                .chain(self.warning.clone())
                .collect(),
        })
    }

    /// A warning if some of `pairs` are in no sentence.
    pub(crate) fn unseen(&self, pairs: &[Pair]) -> Option<String> {
        let is_unseen =
            |(a, b): &&Pair| self.snapshot.view.ends.total(self.snapshot.pair(a, b).link()) == 0;
        let (a, b) = pairs.iter().find(is_unseen)?;
        let count = pairs.iter().filter(is_unseen).count();
        Some(format!(
            "nothing can be learned yet from {count} of these pairs, such as this one: {}",
            self.no_evidence(a, b)
        ))
    }

    /// Why no pair counts, and what to do about it.
    pub(crate) fn why_no_pairs(&self) -> Result<String> {
        let snapshot = &self.snapshot;
        let watchlist = snapshot.matcher.watchlist();
        let mut given = 0;
        let mut matches = 0;
        self.log().current(|document| {
            given += usize::from(document.a.is_some());
            matches += snapshot.matcher.spellings_in(&document.body()).count();
            Ok(())
        })?;
        let thin = snapshot.view.ends.count_keys();
        let least = snapshot.settings.counting.min_snippets;
        if watchlist.discover && thin > 0 && given == 0 {
            return Ok(format!(
                "That is enough for facts. `like` needs {least} sentences on a pair of names: add \
                 more text, or run `relflow settings min_snippets=1`."
            ));
        }
        let cause: String = match () {
            () if snapshot.view.documents == 0 => "the store holds no documents".into(),
            () if given > 0 => {
                "no record's text names both its `a` and its `b`; they must occur as whole words"
                    .into()
            }
            () if watchlist.is_empty() => {
                "nothing is watched; pass --entities FILE, --pairs FILE or --discover, \
                or run `relflow watch add NAME...`, which also applies to the stored documents"
                    .into()
            }
            () if watchlist.discover => {
                "no sentence has two names that the finder sees; list the names with --entities FILE".into()
            }
            () if matches == 0 => {
                "no watched name occurs in the text; check spelling and capitals, or try --discover"
                    .into()
            }
            () => "no sentence names two watched things; `relflow watch list` shows what matched, \
                and more names, aliases or --discover would find more"
                .into(),
        };
        Ok(format!("No pairs were found: {cause}."))
    }
}

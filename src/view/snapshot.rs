//! One consistent state of a store: the view at an epoch, and the model to read it through.

use std::sync::{Arc, Mutex};

use relflow_core::id::{NameId, PairId};
use relflow_core::table::{Pack, Packer, Table, Unpacker, pack_fields};
use relflow_core::time::Time;
use relflow_facts::FactModel;
use relflow_method::metric::{Fit, Model};
use relflow_text::Matcher;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::detected::Kept;
use super::tables::View;
use crate::records::{LabelSet, NameRules, Settings};

/// A place in the store's log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// How many writes have been committed.
    pub epoch: u64,
    /// The last document version.
    pub version: i64,
    /// How many of the writes erased history, which replaying the log cannot redo.
    pub erasures: u64,
    /// The last row of clicks.
    #[serde(default)]
    pub clicks: i64,
}

/// What one refit produced, besides the clusters.
#[derive(Clone, Default)]
pub struct Generation {
    /// The weights, the metric and the calibration.
    pub model: Arc<Model>,
    /// What drift detected.
    pub drift: Arc<Kept>,
    /// What reads claims.
    pub facts: Arc<FactModel>,
    /// Counts refits; 0 before the first.
    pub number: u64,
    /// When the last whole refit finished. The fields from `method_fingerprint` on are of that too.
    pub time: Option<Time>,
    /// How the fit went.
    pub fit: Fit,
    /// Why the model is that of an earlier generation, if it is.
    pub failure: Option<String>,
    /// The [training_fingerprint](Snapshot::training_fingerprint) that it was fitted to.
    pub training_fingerprint: u64,
    /// The [method_fingerprint](Snapshot::method_fingerprint) that the clusters were made with.
    pub method_fingerprint: u64,
    /// How many snippets the store had.
    pub snippets: u64,
    /// How many sightings it had in current versions.
    pub sightings: i64,
    /// How many editions it had read.
    pub editions_read: u64,
    /// The [turnover](Snapshot::turnover) at the time.
    pub turnover: u64,
}

pack_fields!(Generation { model, drift; facts, number, time, fit, failure, training_fingerprint, method_fingerprint, snippets, sightings, editions_read, turnover });

/// The size of some tables.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    /// In all.
    pub bytes: u64,
    /// Outside mapped files.
    pub on_heap: u64,
}

/// The names that the spellings of lessons have been found to mean, by the hash of both spellings.
/// They hold until the evidence or the rules for names change, so a verdict looks up only its own.
pub type LessonNames = Mutex<FxHashMap<u64, [NameId; 2]>>;

/// Everything that a query reads, apart from the documents' own text.
#[derive(Clone)]
pub struct Snapshot {
    /// How much of the log it reflects.
    pub position: Position,
    /// The store's settings.
    pub settings: Settings,
    /// How documents are read.
    pub rules: Arc<NameRules>,
    /// Those rules, prepared for searching.
    pub matcher: Arc<Matcher>,
    /// The labels and judgements.
    pub label_set: Arc<LabelSet>,
    /// What their spellings mean. Snapshots share it while their evidence and rules are the same.
    pub lesson_names: Arc<LessonNames>,
    /// The dataflow's outputs.
    pub view: View,
    /// The latest refit.
    pub generation: Generation,
    /// For each link, how often its evidence has changed since that refit, under the value 0.
    pub untested: Table<PairId, u8>,
    /// How many snippets have ever come or gone.
    pub turnover: u64,
    /// The steps that the latest epoch took.
    pub work: u64,
    /// The size of the workers' own tables, when they were last saved.
    pub counted: Footprint,
}

impl Pack for Snapshot {
    fn pack(&self, packer: &mut Packer) -> std::io::Result<()> {
        packer.value(&serde_json::to_string(&self.settings)?)?;
        packer.value(&(self.position, &self.rules, &self.label_set, self.turnover, self.work))?;
        packer.value(&self.counted.bytes)?;
        self.view.pack(packer)?;
        self.untested.pack(packer)?;
        self.generation.pack(packer)
    }

    fn unpack(unpacker: &mut Unpacker<'_>) -> Option<Self> {
        let settings = serde_json::from_str(&unpacker.value::<String>()?).ok()?;
        let (position, rules, label_set, turnover, work) = unpacker.value()?;
        let rules: Arc<NameRules> = rules;
        let matcher = rules.matcher();
        let counted = Footprint { bytes: unpacker.value()?, on_heap: 0 };
        let view = unpacker.read()?;
        let untested = unpacker.read()?;
        let generation = unpacker.read()?;
        Some(Self {
            position,
            settings,
            rules,
            matcher,
            label_set,
            lesson_names: Arc::default(),
            view,
            generation,
            untested,
            turnover,
            work,
            counted,
        })
    }
}

impl Snapshot {
    /// The snapshot before the first write.
    pub fn empty(settings: Settings, rules: NameRules) -> Self {
        let model = Model::unfitted(settings.counting.profile).into();
        let drift = Kept::new(settings.sensitivity.0, Vec::new()).into();
        Self {
            position: Position::default(),
            settings,
            matcher: rules.matcher(),
            rules: rules.into(),
            label_set: Arc::default(),
            lesson_names: Arc::default(),
            view: View::default(),
            generation: Generation { model, drift, ..Generation::default() },
            untested: Table::default(),
            turnover: 0,
            work: 0,
            counted: Footprint::default(),
        }
    }

    /// The current model.
    pub fn model(&self) -> &Model {
        &self.generation.model
    }

    /// The pairs whose evidence has changed since the model was fitted. They are not known after a
    /// failed fit, nor where an encoder changes vectors too.
    pub fn changed_pairs(&self) -> Option<Vec<PairId>> {
        let are_known = self.generation.failure.is_none() && self.view.encoded.size() == 0;
        let pairs = self.untested.keys().into_iter().flat_map(|link| [link, link.reverse()]);
        are_known.then(|| pairs.collect())
    }

    /// How many distinct snippets count.
    pub fn count_snippets(&self) -> u64 {
        let mut sum = 0;
        self.view.snippets.for_each(|_, _, count| sum += count[0] as u64);
        sum
    }
}

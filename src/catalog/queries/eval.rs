//! Measuring relflow on a user's own labelled files.

use relflow_clicks::TrainingOptions;
use relflow_core::settings::Learning;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::assignment;
use super::scores;
use crate::catalog::prose::{grouped, score};
use crate::catalog::{
    Answer, CommandDeclaration, Context, Declaration, FileInput, FilePlace, Positional, Query,
};
use crate::error::{Invalid, Result};
use crate::eval::{
    AccuracyByLabels, AnalogyScore, ClickScore, DriftScore, FactScore, LeftOut, MethodScore, Trial,
};
use crate::query::{DriftFilter, FactFilter, check_training};
use crate::records::{
    AnalogyQuestion, FoldLabel, GoldDocument, KnownChange, Rejected, Settings, near_twins,
};
use crate::sources::{
    Dialect, Input, keep_readable, read_cases, read_gold_facts, read_questions, read_truths,
};

/// Precision and recall of the facts, on stored documents whose facts you know
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct EvalFacts {
    /// Count the facts that are at least this sure [default: each relation's own cut-off]
    #[schemars(title = "X", range(min = 0, max = 1))]
    pub min_confidence: Option<f64>,
    #[serde(skip)]
    gold: Vec<GoldDocument>,
}

impl Query for EvalFacts {
    type Row = FactScore;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["eval", "facts"],
            Positional::None,
            &["relflow eval facts gold.csv"],
        )),
        route: Some("/v1/eval/facts"),
        file: Some(FileInput {
            help: "A table of document,a,relation,b; or JSON Lines of id and facts",
            place: FilePlace::One("GOLD"),
            is_table: true,
        }),
        is_heavy: true,
        ..Declaration::named("eval facts")
    };

    fn read(&mut self, input: Input, dialect: &Dialect) -> Result<Vec<Rejected>> {
        Ok(keep_readable(read_gold_facts(input, dialect)?, &mut self.gold))
    }

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let filter = FactFilter { min_confidence: self.min_confidence, ..FactFilter::default() };
        let measured = context.reader.eval_facts(&self.gold, &filter)?;
        if measured.missing > 0 {
            answer.note(format!(
                "warning: documents that are not in the store are left out ({})",
                measured.missing
            ))?;
        }
        if measured.labelled > 0 {
            answer.note(format!(
                "warning: some facts that were found are labelled, so not held out ({})",
                measured.labelled
            ))?;
        }
        let cells = |row: &FactScore| {
            let relation = row.relation.clone().unwrap_or_else(|| "(all)".into());
            let [gold, found, wrong] = [row.gold, row.found, row.wrong].map(grouped);
            [relation, gold, found, wrong, score(row.precision), score(row.recall), score(row.f1)]
        };
        let header = ["relation", "gold", "found", "wrong", "precision", "recall", "F1"];
        answer.give_table(&measured.scores, header, cells, "")
    }
}

/// Cross-validate classification, beside the paper's four methods
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct EvalRelations {
    /// Try each of these values of θ (default: the store's)
    #[serde(default)]
    #[schemars(title = "θ,...")]
    pub theta: Vec<f64>,
    /// Learn from at most this many labels of each relation
    #[serde(default)]
    #[schemars(title = "N,...")]
    pub shots: Vec<std::num::NonZeroUsize>,
    /// Instead, leave each relation out and see how often "none fits" is said
    #[serde(default)]
    pub leave_out: bool,
    /// Instead, compare labelling the suggested pairs with labelling at random
    #[serde(default)]
    pub suggest: bool,
    /// Try gamma, upper or lower, without storing it
    #[serde(default)]
    #[schemars(title = "NAME=VALUE")]
    pub set: Vec<String>,
    #[serde(skip)]
    labels: Vec<FoldLabel>,
}

/// A row of one of the three things that [`EvalRelations`] measures.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum RelationsRow {
    /// How one method did.
    Method(Box<MethodScore>),
    /// What happened with one relation left out.
    LeftOut(LeftOut),
    /// The accuracy after this many labels.
    AccuracyByLabels(AccuracyByLabels),
}

impl EvalRelations {
    /// The settings to try: the `stored` ones with `set`, for each θ.
    fn trials(&self, stored: Settings) -> Result<Vec<Learning>> {
        let mut settings = stored;
        for text in &self.set {
            let refused = |cause| Invalid::BadParameter { name: "set".into(), cause };
            let (name, value) = assignment(text).map_err(refused)?;
            settings.set(&name, &value)?;
        }
        if settings.counting != stored.counting {
            return Err(Invalid::SettingChangesCounts.into());
        }
        if self.theta.is_empty() {
            return Ok(vec![settings.learning]);
        }
        let with_theta = |theta: &f64| {
            let mut tried = settings;
            tried.set("theta", &theta.to_string())?;
            Ok(tried.learning)
        };
        self.theta.iter().map(with_theta).collect()
    }

    /// What may make the figures mislead.
    fn warnings(&self) -> Vec<String> {
        let mut warnings =
            Vec::from_iter(near_twins(self.labels.iter().map(|labelled| &labelled.label)));
        let without_fold = self.labels.iter().filter(|label| label.fold.is_none()).count();
        if (1..self.labels.len()).contains(&without_fold) {
            warnings.push(format!("labels without a fold only train ({without_fold})"));
        }
        warnings
    }
}

impl Query for EvalRelations {
    type Row = RelationsRow;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["eval", "relations"],
            Positional::None,
            &[
                "relflow eval relations labels.csv",
                "relflow eval relations labels.csv --theta 0.8,0.9,0.95 --set gamma=1",
            ],
        )),
        route: Some("/v1/eval/relations"),
        file: Some(FileInput {
            help: "A table of a,b,relation, and optionally fold",
            place: FilePlace::One("LABELS"),
            is_table: true,
        }),
        exclusive: &[&["leave_out", "suggest", "shots"], &["leave_out", "suggest", "theta"]],
        is_heavy: true,
        ..Declaration::named("eval relations")
    };

    fn read(&mut self, input: Input, dialect: &Dialect) -> Result<Vec<Rejected>> {
        Ok(keep_readable(read_cases(input, dialect)?, &mut self.labels))
    }

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        for warning in self.warnings() {
            answer.note(format!("warning: {warning}"))?;
        }
        let trials = self.trials(context.reader.snapshot.settings)?;
        let trial = |learning| Trial::new(&context.reader, &self.labels, learning);

        if self.leave_out {
            let rows = trial(trials[0])?.leave_out();
            let wrapped: Vec<_> = rows.iter().cloned().map(RelationsRow::LeftOut).collect();
            return answer.give(&wrapped, |_| [scores::left_out(&rows)]);
        }
        if self.suggest {
            let rows = trial(trials[0])?.follow_suggestions()?;
            let wrapped: Vec<_> =
                rows.iter().cloned().map(RelationsRow::AccuracyByLabels).collect();
            return answer.give(&wrapped, |_| [scores::progress(&rows)]);
        }

        let mut limits: Vec<_> = self.shots.iter().map(|shots| Some(shots.get())).collect();
        if limits.is_empty() {
            limits.push(None);
        }
        let mut rows = Vec::new();
        for &learning in &trials {
            rows.extend(trial(learning)?.scores(&limits)?);
        }
        let is_one_trial = trials.len() == 1 && limits.len() == 1;
        let wrapped: Vec<_> =
            rows.iter().map(|row| RelationsRow::Method(row.clone().into())).collect();
        answer.give(&wrapped, |_| scores::methods(&rows, is_one_trial))
    }
}

/// Answer multiple-choice analogies from the stored text
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Analogies {
    /// Each file's name and questions.
    #[serde(skip)]
    files: Vec<(String, Vec<AnalogyQuestion>)>,
}

impl Query for Analogies {
    type Row = AnalogyScore;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["eval", "analogies"],
            Positional::None,
            &["relflow eval analogies sat.txt"],
        )),
        route: Some("/v1/eval/analogies"),
        file: Some(FileInput {
            help: "JSON Lines of stem, choice and answer; or Turney's SAT text",
            place: FilePlace::Several("QUESTIONS"),
            is_table: false,
        }),
        is_heavy: true,
        ..Declaration::named("eval analogies")
    };

    fn read(&mut self, input: Input, _: &Dialect) -> Result<Vec<Rejected>> {
        let place = input.name.clone();
        let mut questions = Vec::new();
        let rejected = keep_readable(read_questions(input)?, &mut questions);
        self.files.push((place, questions));
        Ok(rejected)
    }

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        if let Some((place, _)) = self.files.iter().find(|(_, questions)| questions.is_empty()) {
            return Err(Invalid::NoQuestions { place: place.clone() }.into());
        }
        answer.give(&context.reader.eval_analogies(&self.files)?, |rows| [scores::analogies(rows)])
    }
}

/// Preference accuracy of the click embeddings on a fifth of the queries, beside TF-IDF
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Clicks {
    /// See [`TrainingOptions`].
    #[serde(flatten)]
    pub training: TrainingOptions,
}

impl Query for Clicks {
    type Row = ClickScore;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["eval", "clicks"],
            Positional::None,
            &["relflow clicks ingest clicks.tsv && relflow eval clicks"],
        )),
        route: Some("/v1/eval/clicks"),
        is_heavy: true,
        ..Declaration::named("eval clicks")
    };

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        check_training(self.training)?;
        answer.give(&context.reader.eval_clicks(self.training)?, |rows| [scores::preferences(rows)])
    }
}

/// Recall, false alarms, date error and delay of drift detection
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct EvalDrift {
    /// How far from the true date a finding may be
    #[serde(default = "EvalDrift::usual_tolerance")]
    #[schemars(title = "DAYS")]
    pub tolerance: u32,
    /// The accepted chance of a false change for each pair (default: the store's)
    #[schemars(title = "P")]
    pub sensitivity: Option<f64>,
    #[serde(skip)]
    changes: Vec<KnownChange>,
}

impl EvalDrift {
    const fn usual_tolerance() -> u32 {
        35
    }
}

impl Query for EvalDrift {
    type Row = DriftScore;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["eval", "drift"],
            Positional::None,
            &["relflow eval drift truth.csv"],
        )),
        route: Some("/v1/eval/drift"),
        file: Some(FileInput {
            help: "A table of a,b,changed; `changed` is a date, or empty for a steady pair",
            place: FilePlace::One("TRUTH.csv"),
            is_table: true,
        }),
        is_heavy: true,
        ..Declaration::named("eval drift")
    };

    fn read(&mut self, input: Input, dialect: &Dialect) -> Result<Vec<Rejected>> {
        Ok(keep_readable(read_truths(input, dialect)?, &mut self.changes))
    }

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        let filter = DriftFilter { sensitivity: self.sensitivity, ..DriftFilter::default() };
        let measured = context.reader.eval_drift(&self.changes, self.tolerance, &filter)?;
        answer.give(&[measured], |rows| [scores::drift(&rows[0], self.tolerance)])
    }
}

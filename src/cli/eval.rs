//! `eval`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde::Serialize;
use serde_json::json;

use super::options::{Tuning, at_least_one};
use super::render::{count, score, table};
use super::{Session, chronicle};
use crate::clicks::Recipe;
use crate::eval::{AnalogyScore, ClickScore, LeftOut, Progress, Score, Trial};
use crate::label::near_twins;
use crate::notice::warn;
use crate::sources::{Dialect, Input, Parsed, read_cases, read_questions, read_truths};
use crate::{DriftFilter, Error, Result};

#[derive(Subcommand)]
pub enum Eval {
    /// Cross-validate classification, beside the paper's four methods
    #[command(after_help = "Examples:\n  relflow eval relations labels.csv\n  \
        relflow eval relations labels.csv --theta 0.8,0.9,0.95 --set gamma=1")]
    Relations(Relations),
    /// Answer multiple-choice analogies from the stored text
    #[command(after_help = "Example:\n  relflow eval analogies sat.txt")]
    Analogies {
        /// JSON Lines of stem, choice and answer; or Turney's SAT text
        #[arg(required = true, value_name = "QUESTIONS")]
        files: Vec<PathBuf>,
    },
    /// Preference accuracy of the click embeddings on a fifth of the queries, beside TF-IDF
    #[command(after_help = "Example:\n  relflow clicks ingest clicks.tsv && relflow eval clicks")]
    Clicks {
        #[command(flatten)]
        recipe: Recipe,
    },
    /// Recall, false alarms, date error and delay of drift detection
    #[command(after_help = "Example:\n  relflow eval drift truth.csv")]
    Drift {
        /// A table of a,b,changed; `changed` is a date, or empty for a steady pair
        #[arg(value_name = "TRUTH.csv")]
        truth: PathBuf,
        /// How far from the true date a finding may be
        #[arg(long, value_name = "DAYS", default_value_t = 35)]
        tolerance: u32,
        /// The accepted chance of a false change for each pair [default: the store's]
        #[arg(long, value_name = "P")]
        sensitivity: Option<f64>,
        #[command(flatten)]
        dialect: Dialect,
    },
}

#[derive(Args)]
#[command(mut_arg("settings", |set| set.help("Try gamma, upper or lower, without storing it")))]
pub struct Relations {
    /// A table of a,b,relation, and optionally fold
    #[arg(value_name = "LABELS")]
    labels: PathBuf,
    /// Try each of these values of θ [default: the store's]
    #[arg(long, value_name = "θ,...", value_delimiter = ',')]
    theta: Vec<f64>,
    /// Learn from at most so many labels of each relation
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = at_least_one())]
    shots: Vec<usize>,
    /// Instead, leave each relation out and see how often "none fits" is said
    #[arg(long, conflicts_with_all = ["shots", "theta"])]
    leave_out: bool,
    /// Instead, compare labelling what `label --suggest` offers with labelling at random
    #[arg(long, conflicts_with_all = ["shots", "theta", "leave_out"])]
    suggest: bool,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    dialect: Dialect,
}

impl Session {
    pub(super) fn eval(&mut self, what: Eval) -> Result<()> {
        match what {
            Eval::Relations(arguments) => self.eval_relations(arguments),
            Eval::Analogies { files } => {
                let mut sets = Vec::new();
                for file in files {
                    let questions = self.readable(read_questions(Input::open(&file)?)?);
                    if questions.is_empty() {
                        return Err(Error::Invalid(format!(
                            "{}: it holds no question",
                            file.display()
                        )));
                    }
                    sets.push((file.display().to_string(), questions));
                }
                let reader = self.reader()?;
                self.measure(|| reader.eval_analogies(&sets), analogies)
            }
            Eval::Clicks { recipe } => {
                let reader = self.reader()?;
                self.measure(|| reader.eval_clicks(recipe), preferences)
            }
            Eval::Drift { truth, tolerance, sensitivity, dialect } => {
                let truths = self.readable(read_truths(Input::open(&truth)?, &dialect)?);
                let reader = self.reader()?;
                let filter = DriftFilter { sensitivity, ..DriftFilter::default() };
                let replay = || Ok(vec![reader.eval_drift(&truths, tolerance, &filter)?]);
                self.measure(replay, |scores| chronicle::score(&scores[0], tolerance))
            }
        }
    }

    /// The rows that could be read. The others are reported.
    pub(super) fn readable<T>(&mut self, rows: Vec<Parsed<T>>) -> Vec<T> {
        rows.into_iter()
            .filter_map(|row| row.inspect_err(|bad| self.terminal.reject(bad)).ok())
            .collect()
    }

    /// Does `work`, and writes its rows as JSON or as `show` has them.
    pub(super) fn measure<T: Serialize>(
        &mut self,
        work: impl FnOnce() -> Result<Vec<T>>,
        show: impl FnOnce(&[T]) -> String,
    ) -> Result<()> {
        let (spinner, rows) = (self.terminal.spinner("measuring"), work());
        spinner.finish_and_clear();
        if self.terminal.json {
            rows?.iter().try_for_each(|row| self.terminal.line(json!(row)))
        } else {
            self.terminal.line(show(&rows?))
        }
    }

    fn eval_relations(&mut self, arguments: Relations) -> Result<()> {
        let Relations { labels, theta, shots, leave_out, suggest, tuning, dialect } = arguments;
        let (cases, reader) = (read_cases(Input::open(&labels)?, &dialect)?, self.reader()?);
        let (cases, stored) = (self.readable(cases), reader.snapshot.settings);
        near_twins(cases.iter().map(|case| &case.label)).iter().for_each(warn);
        let unfolded = cases.iter().filter(|case| case.fold.is_none()).count();
        if (1..cases.len()).contains(&unfolded) {
            warn(format_args!("labels without a fold only train ({unfolded})"));
        }
        let mut settings = stored;
        tuning.settings.iter().try_for_each(|(name, value)| settings.set(name, value))?;
        if settings.counting != stored.counting {
            return Err(Error::Invalid(
                "that setting changes the counts; store it with `relflow settings`".into(),
            ));
        }
        let mut thetas = theta
            .iter()
            .map(|theta| {
                let mut own = settings;
                own.set("theta", &theta.to_string()).map(|()| own.learning)
            })
            .collect::<Result<Vec<_>>>()?;
        thetas.extend(theta.is_empty().then_some(settings.learning));
        let trial = |learning| Trial::new(&reader, &cases, learning);
        if leave_out {
            return self.measure(|| trial(thetas[0])?.leave_out(), left_out);
        } else if suggest {
            return self.measure(|| trial(thetas[0])?.follow_suggestions(), progress);
        }
        let limits: Vec<_> =
            shots.iter().copied().map(Some).chain(shots.is_empty().then_some(None)).collect();
        let scores = || {
            let scores = thetas.iter().map(|&learning| trial(learning)?.scores(&limits));
            Ok(scores.collect::<Result<Vec<_>>>()?.concat())
        };
        self.measure(scores, |scores| methods(scores, thetas.len() + limits.len() == 2))
    }
}

fn share(value: f64) -> String {
    format!("{value:.3}")
}

fn methods(scores: &[Score], in_detail: bool) -> String {
    let rows = scores.iter().map(|s| {
        let shots = s.shots.map_or("all".into(), |shots| shots.to_string());
        let error = s.calibration_error.map(share).unwrap_or_default();
        [
            s.method.into(),
            s.theta.to_string(),
            shots,
            share(s.accuracy),
            share(s.answered),
            share(s.average_precision),
            error,
        ]
    });
    let header =
        ["method", "theta", "labels each", "accuracy", "answered", "AP@10", "calibration error"];
    let mut parts = vec![
        table(header, rows, ""),
        "A pair without evidence counts as wrong. AP@10 divides by 10, or by the relation's\n\
         training pairs if they are fewer."
            .into(),
    ];
    if let Some(last) = scores.last().filter(|_| in_detail) {
        let relations = last.relations.iter().enumerate().map(|(at, own)| {
            let recalls = scores.iter().map(|s| format!("{:.2}", s.relations[at].recall));
            let recalls = recalls.collect::<Vec<_>>().join(" ");
            [
                own.relation.clone(),
                own.pairs.to_string(),
                score(own.precision),
                score(Some(own.average_precision)),
                recalls,
            ]
        });
        parts.push(table(
            ["relation", "pairs", "precision", "AP@10", "recall, by method"],
            relations,
            "",
        ));
        let confusions = last.confusions.iter().take(20);
        let confusions =
            confusions.map(|c| [c.relation.clone(), c.taken_for.clone(), count(c.pairs, "pair")]);
        parts.push(table(
            ["relation", "taken for", ""],
            confusions,
            "No relation is taken for another.",
        ));
        parts.push(format!(
            "Precision, AP@10 and confusions are those of {}; --json has all.",
            last.method
        ));
    }
    parts.join("\n\n")
}

fn left_out(rows: &[LeftOut]) -> String {
    let rows = rows
        .iter()
        .map(|row| [row.left_out.clone(), score(row.flagged), score(row.others_flagged)]);
    table(["left out", "none fits: its pairs", "none fits: the others"], rows, "")
}

fn progress(rows: &[Progress]) -> String {
    let rows =
        rows.iter().map(|row| [row.labels.to_string(), share(row.suggested), share(row.random)]);
    table(["labels", "accuracy: suggested", "accuracy: at random"], rows, "")
}

fn analogies(rows: &[AnalogyScore]) -> String {
    let rows = rows.iter().map(|r| {
        let answered = format!("{} ({})", score(r.accuracy_answered), score(r.chance_answered));
        let overall =
            [r.coverage, r.accuracy, r.accuracy_guessing, r.chance].map(|v| score(Some(v)));
        let [coverage, accuracy, guessing, chance] = overall;
        [r.file.clone(), r.questions.to_string(), coverage, answered, accuracy, guessing, chance]
    });
    let header = [
        "file",
        "questions",
        "coverage",
        "on answered (chance)",
        "overall",
        "guessing the rest",
        "chance",
    ];
    table(header, rows, "")
}

fn preferences(rows: &[ClickScore]) -> String {
    let rows = rows.iter().map(|row| {
        let [accuracy, tfidf] =
            [row.accuracy, row.tfidf].map(|value| value.map(share).unwrap_or_default());
        let kind = if row.slice == "hard" { "no word is shared" } else { "the paper's negatives" };
        [kind.into(), row.triples.to_string(), accuracy, tfidf]
    });
    table(["", "triples", "embeddings", "TF-IDF"], rows, "")
}

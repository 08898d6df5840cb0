//! Whether the pairs that `label --suggest` offers teach the reader more than random ones.
//!
//! It takes four paths: documents to teach from, all their labels, other documents, and those
//! documents' facts as `eval facts` reads them. The labels answer each question in a user's place.

mod common;

use std::path::Path;

use common::arguments;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use relflow::{Engine, Label, Options, Watchlist, probes};
use tempfile::TempDir;

/// How many labels of each relation a run starts with.
const FIRST_LABELS: usize = 3;
const QUESTIONS_A_ROUND: usize = 10;
const ROUNDS: usize = 10;
const RUNS: u64 = 3;

#[derive(Clone, Copy, Debug)]
enum Choice {
    Suggested,
    Random,
}

struct Task<'a> {
    teaching: &'a Path,
    labels: Vec<Label>,
    unseen: &'a Path,
    gold: &'a Path,
}

fn store_of(paths: &[&Path]) -> (Engine, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let engine = Engine::open(&folder, Options::default().set("auto_refit", false)).unwrap();
    let mut discovery = Watchlist::default();
    discovery.discover = true;
    engine.watch(discovery).unwrap();
    for path in paths {
        engine.ingest_path(path).unwrap();
    }
    (engine, folder)
}

/// Whether a person would take two spellings for one name: one has all the words of the other.
fn is_same_name(one: &str, other: &str) -> bool {
    let has = |long: &str, short: &str| format!(" {long} ").contains(&format!(" {short} "));
    has(one, other) || has(other, one)
}

impl Task<'_> {
    /// What the user would say of a pair: its relations in either order, or `none`.
    fn answer(&self, [a, b]: [String; 2]) -> Vec<Label> {
        let mut answers = Vec::new();
        for (a, b) in [(&a, &b), (&b, &a)] {
            let known = self
                .labels
                .iter()
                .filter(|label| is_same_name(&label.a, a) && is_same_name(&label.b, b));
            answers.extend(known.map(|label| Label::new(a, b, &label.relation)));
        }
        if answers.is_empty() {
            answers.push(Label::new(a, b, "none"));
        }
        answers
    }

    fn first_labels(&self, random: &mut ChaCha8Rng) -> Vec<Label> {
        let mut labels = self.labels.clone();
        labels.retain(|label| label.relation != "none");
        labels.shuffle(random);
        labels.sort_by(|one, other| one.relation.cmp(&other.relation));
        let relations = labels.chunk_by(|one, next| one.relation == next.relation);
        relations.flat_map(|labels| labels.iter().take(FIRST_LABELS).cloned()).collect()
    }

    /// The F1 at the start, and after each round.
    fn run(&self, choice: Choice, seed: u64) -> Vec<f64> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        // Questions come from one store and figures from another, so no measured fact is asked about.
        let (asking, _folder) = store_of(&[self.teaching]);
        let (measured, _folder) = store_of(&[self.teaching, self.unseen]);
        let mut labels = self.first_labels(&mut random);
        let mut links = probes::links(&asking.reader().unwrap());
        links.shuffle(&mut random);

        let mut figures = Vec::new();
        for _ in 0..=ROUNDS {
            for engine in [&asking, &measured] {
                engine.add_labels(labels.clone()).unwrap();
                engine.refit().unwrap();
            }
            figures.push(probes::f1_of_facts(&measured.reader().unwrap(), self.gold).unwrap());
            let questions: Vec<_> = match choice {
                Choice::Random => links.drain(..QUESTIONS_A_ROUND).collect(),
                Choice::Suggested => {
                    let suggested = asking.reader().unwrap().suggest(QUESTIONS_A_ROUND).unwrap();
                    suggested.into_iter().map(|pair| [pair.a, pair.b]).collect()
                }
            };
            labels = questions.into_iter().flat_map(|pair| self.answer(pair)).collect();
        }
        figures
    }
}

fn main() {
    let paths = arguments();
    let paths: Vec<_> = paths.iter().map(Path::new).collect();
    let [teaching, labels, unseen, gold] = paths[..] else {
        return println!(
            "Usage: cargo bench --bench teaching -- DOCUMENTS LABELS OTHER_DOCUMENTS GOLD"
        );
    };
    let task = Task { teaching, labels: probes::labels_in(labels).unwrap(), unseen, gold };
    println!("F1 after 0, {QUESTIONS_A_ROUND}, … answers; the mean of {RUNS} runs");
    for choice in [Choice::Suggested, Choice::Random] {
        let runs: Vec<_> = (0..RUNS).map(|seed| task.run(choice, seed)).collect();
        let mean = |round: usize| runs.iter().map(|run| run[round]).sum::<f64>() / RUNS as f64;
        let means: Vec<_> = (0..=ROUNDS).map(|round| format!("{:.3}", mean(round))).collect();
        println!("{:<10} {}", format!("{choice:?}"), means.join(" "));
    }
}

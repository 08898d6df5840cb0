//! The input of the benchmarks, and their clocks.
//!
//! After `--`, a number says how many snippets to generate, and a path names real documents
//! instead: a file or a folder. A second path names their labels.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod process;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use relflow::{Document, Label, Watchlist, probes};

use self::process::{Cost, relflow};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RELATIONS: usize = 50;

/// Snippets with skewed pairs and Zipf-distributed words. One pair holds a twentieth of them, and
/// pairs and vocabulary grow with their number.
pub fn generate(snippets: usize, seed: u64) -> impl Iterator<Item = Document> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let zipf = |random: &mut ChaCha8Rng, size: f64| size.powf(random.random()) as usize;
    let pairs = snippets / 5;
    let vocabulary = 40.0 * (snippets as f64).sqrt();
    let document = move |id: usize| {
        let pair = match random.random_range(0..20) {
            0 => 0,
            _ => 1 + (pairs as f64 * random.random::<f64>().powi(2)) as usize,
        };
        let mut words = |most: usize| {
            let length = random.random_range(0..=most);
            (0..length).map(|_| format!(" w{}", zipf(&mut random, vocabulary))).collect::<String>()
        };
        // Each relation has a word of its own.
        let a = format!("A{pair}");
        let b = format!("B{pair}");
        let relation = pair % RELATIONS;
        let text = format!("{} {a} r{relation}{} {b}{}.", words(8), words(6), words(8));
        Document::new(text).with_pair(a, b).with_id(id.to_string())
    };
    (0..snippets).map(document)
}

/// What follows `--`.
pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect()
}

/// The documents at the path that the arguments give, or else the demo's, with their names left to
/// be discovered.
pub fn raw_text() -> Corpus {
    let path = arguments().into_iter().next().unwrap_or("dataflows/demo/documents.jsonl".into());
    let mut watched = Watchlist::default();
    watched.discover = true;
    let documents = probes::documents_in(Path::new(&path)).unwrap();
    Corpus { documents, watched, labels: Vec::new(), is_generated: false }
}

/// What a benchmark runs on.
pub struct Corpus {
    pub documents: Vec<Document>,
    /// Names are discovered unless the records give their pairs.
    pub watched: Watchlist,
    pub labels: Vec<Label>,
    pub is_generated: bool,
}

impl Corpus {
    /// What the arguments ask for, or else this many generated `snippets`.
    pub fn asked(snippets: usize) -> Self {
        let words = arguments();
        let Some(path) = words.first().filter(|word| word.parse::<usize>().is_err()) else {
            return Self::generated(words.first().map_or(snippets, |word| word.parse().unwrap()));
        };
        let mut documents = probes::documents_in(Path::new(path)).unwrap();
        // Edits need an id to name their document by.
        for (place, document) in documents.iter_mut().enumerate() {
            document.id.get_or_insert(place.to_string());
        }
        let mut watched = Watchlist::default();
        watched.discover = documents.iter().all(|document| document.a.is_none());
        let labels = words.get(1).map(|path| probes::labels_in(Path::new(path)).unwrap());
        Self { documents, watched, labels: labels.unwrap_or_default(), is_generated: false }
    }

    /// This many snippets, with labels for pairs that have about five each.
    pub fn generated(snippets: usize) -> Self {
        let label = |pair: usize| {
            Label::new(format!("A{pair}"), format!("B{pair}"), format!("r{}", pair % RELATIONS))
        };
        let labels = (snippets / 20..).take(5000.min(snippets / 10)).map(label).collect();
        let documents = generate(snippets, 2009).collect();
        let watched = Watchlist::default();
        Self { documents, watched, labels, is_generated: true }
    }

    /// Documents of the same kind that are not among its own. Of real ones it gives up a fiftieth.
    pub fn unseen(&mut self) -> Vec<Document> {
        let count = self.documents.len();
        match self.is_generated {
            true => generate(count, 2010).collect(),
            false => self.documents.split_off(count - count.div_ceil(50)),
        }
    }

    /// The same kind of corpus at a tenth of the size.
    pub fn tenth(&self) -> Self {
        if self.is_generated {
            return Self::generated(self.documents.len() / 10);
        }
        let documents = self.documents.iter().step_by(10).cloned().collect();
        Self { documents, watched: self.watched.clone(), labels: Vec::new(), is_generated: false }
    }

    /// Makes a store in `folder` with `relflow ingest`.
    pub fn build(&self, folder: &Path) -> (PathBuf, Cost) {
        let store = folder.join("store");
        let file = folder.join("documents.jsonl");
        write_lines(&file, &self.documents);
        let mut words = vec!["ingest", file.to_str().unwrap()];
        if self.watched.discover {
            words.push("--discover");
        }
        // Generated words mean nothing to the reader.
        if self.is_generated {
            words.extend(["--set", "read_all=false"]);
        }
        let cost = relflow(&store, &words);
        (store, cost)
    }
}

/// Writes `records` as JSON Lines.
pub fn write_lines(file: &Path, records: impl IntoIterator<Item = impl serde::Serialize>) {
    let mut lines = std::io::BufWriter::new(std::fs::File::create(file).unwrap());
    for record in records {
        writeln!(lines, "{}", serde_json::json!(record)).unwrap();
    }
    lines.flush().unwrap();
}

/// The `round`th lot of this many edits. Each gives one document the words of one of `others`, with
/// its own names.
pub fn edits(
    documents: &[Document],
    others: &[Document],
    count: usize,
    round: usize,
) -> Vec<Document> {
    let edit = |at: usize| {
        let mut edited = documents[at].clone();
        let other = &others[(at + 1) % others.len()];
        let mut text = format!("Edit {round}: {}", other.text.as_deref().unwrap_or_default());
        for (theirs, ours) in other.a.iter().chain(&other.b).zip(edited.a.iter().chain(&edited.b)) {
            text = text.replace(theirs, ours);
        }
        edited.text = Some(text);
        edited
    };
    (round * count..).take(count).map(|at| edit(at * 7919 % documents.len())).collect()
}

/// How many seconds `run` takes, and its result.
pub fn timed<R>(run: impl FnOnce() -> R) -> (f64, R) {
    let start = Instant::now();
    let result = run();
    (start.elapsed().as_secs_f64(), result)
}

/// The least seconds that `run` takes in a number of `rounds`.
pub fn fastest<R>(rounds: usize, mut run: impl FnMut() -> R) -> f64 {
    (0..rounds).map(|_| timed(&mut run).0).fold(f64::INFINITY, f64::min)
}

/// The value that this `share` of `values` does not exceed.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[((values.len() as f64 * share).ceil() as usize).max(1) - 1]
}

/// Prints a time, and how many times faster than `against` it is.
pub fn report(what: &str, seconds: f64, against: f64) {
    println!("{what:<52}{seconds:>10.3} s{:>10.2}", against / seconds);
}

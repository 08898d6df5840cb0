//! Whole documents to facts on one core, beside spaCy's small English pipeline on the same text.
//!
//! `PYTHON` names an interpreter that has spaCy and `en_core_web_sm`.

mod common;

use std::process::Command;

use common::process::relflow;
use common::{raw_text, write_lines};

/// spaCy reads this many of the documents, evenly spread.
const SAMPLE: usize = 3000;

fn main() {
    let corpus = raw_text();
    let folder = tempfile::tempdir().unwrap();
    relflow(&folder.path().join("store"), &["label", "--starter", "business"]);
    let (store, build) = corpus.build(folder.path());
    let cpu_seconds = build.cpu_seconds + relflow(&store, &["facts"]).cpu_seconds;
    let ours = corpus.documents.len() as f64 / cpu_seconds;
    println!("{} documents; how many in a CPU second", corpus.documents.len());
    println!("{:<44}{ours:>10.0}", "relflow: names, facts, clusters and store");

    let file = folder.path().join("sample.jsonl");
    let sample = corpus.documents.iter().step_by(corpus.documents.len().div_ceil(SAMPLE));
    write_lines(&file, sample);
    let mut python = Command::new(std::env::var("PYTHON").unwrap_or("python3".into()));
    python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/documents.py")).arg(file);
    let answer =
        python.output().ok().and_then(|output| serde_json::from_slice::<f64>(&output.stdout).ok());
    match answer {
        Some(theirs) => {
            println!("{:<44}{theirs:>10.0}{:>10.1}", "spaCy: names and a parse", ours / theirs)
        }
        None => println!("spaCy did not run, so there is no ratio"),
    }
}

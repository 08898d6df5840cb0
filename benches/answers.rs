//! How long `like` takes beside a server that is idle, and one that is ingesting and refitting.
//!
//! `RELEASED` names an earlier binary to measure too.

mod common;

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use common::process::{BINARY, binaries, command, measure};
use common::{edits, generate, quantile, report, write_lines};
use relflow::Document;

const SNIPPETS: usize = 1_000_000;
const QUERIES: usize = 200;
const EDITS: usize = 1000;

/// The 99th percentile in seconds, idle and busy. Commands hand their work to the server.
fn percentiles(
    binary: &str,
    folder: &Path,
    documents: &[Document],
    unseen: &[Document],
) -> [f64; 2] {
    let store = folder.join("store");
    let run = |words: &[&str]| measure(command(binary, &store, words)).seconds;
    let ingest = |documents: &[Document]| {
        let file = folder.join("documents.jsonl");
        write_lines(&file, documents);
        // Generated words mean nothing to the reader, and a binary without one has no such setting.
        let settings: &[&str] = if binary == BINARY { &["--set", "read_all=false"] } else { &[] };
        run(&[&["ingest", file.to_str().unwrap()], settings].concat());
    };
    ingest(documents);
    let mut server =
        command(binary, &store, &["serve", "--listen", "127.0.0.1:0"]).spawn().unwrap();
    while !store.join("server.json").exists() {
        std::thread::sleep(Duration::from_millis(50));
    }

    let like = |document: &Document| {
        let [a, b] = [&document.a, &document.b].map(|name| name.as_deref().unwrap());
        let seconds = run(&["like", a, b]);
        std::thread::sleep(Duration::from_secs_f64(seconds / 4.0));
        seconds
    };
    let percentile = || quantile(documents.iter().take(QUERIES).map(like), 0.99);
    // The first answer waits for the server to have started.
    like(&documents[0]);
    let idle = percentile();

    let is_busy = AtomicBool::new(true);
    let rounds = || (0..).take_while(|_| is_busy.load(Relaxed));
    let busy = std::thread::scope(|scope| {
        scope.spawn(|| rounds().for_each(|_| _ = run(&["refit"])));
        scope.spawn(|| rounds().for_each(|round| ingest(&edits(documents, unseen, EDITS, round))));
        let busy = percentile();
        is_busy.store(false, Relaxed);
        busy
    });
    server.kill().and_then(|()| server.wait()).unwrap();
    [idle, busy]
}

fn main() {
    let [documents, unseen] = [2009, 2010].map(|seed| generate(SNIPPETS, seed).collect::<Vec<_>>());
    println!("the 99th percentile of {QUERIES} queries, and its speed against the first binary's");
    let mut first = None;
    for binary in binaries() {
        let folder = tempfile::tempdir().unwrap();
        let [idle, busy] = percentiles(&binary, folder.path(), &documents, &unseen);
        let [first_idle, first_busy] = *first.get_or_insert([idle, busy]);
        println!("{binary}");
        report("idle", idle, first_idle);
        report("during ingest and refits", busy, first_busy);
    }
}

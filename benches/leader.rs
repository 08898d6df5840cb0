//! The share of a build's CPU time that only the leader's process can spend.
//!
//! Two processes with one worker each build a store from the file after `--`. Their workers have
//! equal shares, so what the leader's process takes beyond the other is the leader's own.

mod common;

use common::process::{BINARY, command, in_group, relflow};
use common::{raw_text, write_lines};

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let (store, file) = (folder.path().join("store"), folder.path().join("documents.jsonl"));
    write_lines(&file, &raw_text().documents);
    relflow(&store, &["label", "--starter"]);
    let mut ingest = command(BINARY, &store, &["ingest", "--discover"]);
    ingest.arg(file);
    let [leader, worker] = in_group(ingest).map(|cost| cost.cpu_seconds);
    println!("CPU seconds: {leader:.1} in the leader's process, and {worker:.1} in the other");
    println!("the leader's own share: {:.2}", (leader - worker) / (leader + worker));
}

//! The heap: on ten times the snippets under one budget, and shared among three processes.
//!
//! After `--`, a number gives the smaller count of snippets. Ten million take about 20 GB of disk.

mod common;

use std::path::Path;

use common::process::{BINARY, Cost, command, in_group, measure, relflow};
use common::{arguments, generate, write_lines};

/// `ingest` of this many generated snippets.
fn ingest(snippets: usize, folder: &Path) -> std::process::Command {
    let file = folder.join("documents.jsonl");
    write_lines(&file, generate(snippets, 2009));
    let mut ingest = command(
        BINARY,
        &folder.join("store"),
        &["ingest", "--set", "memory=4GiB", "--set", "read_all=false"],
    );
    ingest.arg(file);
    ingest
}

fn main() {
    let snippets = arguments().first().map_or(1_000_000, |word| word.parse().unwrap());
    let alone = |snippets| {
        let folder = tempfile::tempdir().unwrap();
        let cost = measure(ingest(snippets, folder.path()));
        relflow(&folder.path().join("store"), &["like", "A1", "B1"]);
        cost
    };
    let few = alone(snippets);
    let show = |what: &str, cost: &Cost| {
        let Cost { seconds, gibibytes, .. } = cost;
        let ratios = [seconds / few.seconds, gibibytes / few.gibibytes];
        println!(
            "{what:<28}{seconds:>8.1} s{:>7.2}{gibibytes:>8.2} GiB{:>7.2}",
            ratios[0], ratios[1]
        );
    };
    show(&format!("{snippets} snippets"), &few);
    let folder = tempfile::tempdir().unwrap();
    for (number, cost) in in_group::<3>(ingest(snippets, folder.path())).iter().enumerate() {
        show(&format!("process {number} of three"), cost);
    }
    show("ten times the snippets", &alone(10 * snippets));
}

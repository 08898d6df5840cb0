//! The heap: on ten times the snippets under one budget, and shared among three processes.
//!
//! After `--`, a number gives the smaller count of snippets. Ten million take about 20 GB of disk.

mod common;

use std::path::Path;

use common::process::{BINARY, Cost, command, measure, relflow};
use common::{arguments, generate, write_lines};

/// `ingest` of this many generated snippets.
fn ingest(snippets: usize, folder: &Path, options: &[&str]) -> std::process::Command {
    let file = folder.join("documents.jsonl");
    write_lines(&file, generate(snippets, 2009));
    let mut ingest = command(BINARY, &folder.join("store"), &["ingest", "--set", "memory=4GiB"]);
    ingest.arg(file).args(options);
    ingest
}

/// What each of three processes takes, the leader first.
fn in_three_processes(snippets: usize) -> [Cost; 3] {
    let folder = tempfile::tempdir().unwrap();
    let free_address = || std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let hosts = [(); 3].map(|()| free_address().to_string()).join(",");
    let worker = |number| {
        command(BINARY, folder.path(), &["worker", "--hosts", &hosts, "--process", number])
    };
    let leader = ingest(snippets, folder.path(), &["--hosts", &hosts, "--workers", "1"]);
    std::thread::scope(|scope| {
        let start = |mut process: std::process::Command| {
            process.env("RELFLOW_CLUSTER_SECRET", "a secret for one benchmark");
            scope.spawn(|| measure(process))
        };
        [leader, worker("1"), worker("2")].map(start).map(|running| running.join().unwrap())
    })
}

fn main() {
    let snippets = arguments().first().map_or(1_000_000, |word| word.parse().unwrap());
    let alone = |snippets| {
        let folder = tempfile::tempdir().unwrap();
        let cost = measure(ingest(snippets, folder.path(), &[]));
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
    for (number, cost) in in_three_processes(snippets).iter().enumerate() {
        show(&format!("process {number} of three"), cost);
    }
    show("ten times the snippets", &alone(10 * snippets));
}

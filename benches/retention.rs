//! Memory and disk under steady edits to a fixed set of documents, with retention and without.
//!
//! Each case runs in a process of its own, so that one's memory is not the other's.

use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use relflow::{Document, Engine, Options, Time};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const DOCUMENTS: usize = 2000;
const EDITS_A_ROUND: usize = 400;
const ROUND: Duration = Duration::from_millis(100);
const ROUNDS_A_QUARTER: usize = 80;

/// The resident memory that no file backs, in MiB. Only Linux tells.
fn memory() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:"))?;
    Some(line.trim_end_matches("kB").trim().parse::<f64>().ok()? / 1024.0)
}

/// The size of the store, in MiB, but for the write-ahead log, which has a fixed bound.
fn disk(folder: &std::path::Path) -> f64 {
    let files =
        folder.read_dir().unwrap().flatten().filter(|file| file.file_name() != "log.sqlite-wal");
    let sizes = files.map(|file| file.metadata().map_or(0, |facts| facts.len()));
    sizes.sum::<u64>() as f64 / f64::from(1 << 20)
}

fn run(retention: &str) {
    let folder = tempfile::tempdir().unwrap();
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(2009);
    let engine = Engine::open(
        &folder,
        Options::default().set("retention", retention).set("read_all", false),
    )
    .unwrap();
    let mut edit = || {
        let id = random.random_range(0..DOCUMENTS);
        let [one, two, three] = [(); 3].map(|()| random.random_range(0..5000));
        let a = format!("A{}", id % 300);
        let b = format!("B{}", id % 300);
        let text = format!(
            "In w{one}, {a} r{} w{two} {b} w{three}. {}",
            id % 10,
            "The rest stays as it was. ".repeat(8)
        );
        Document::new(text).with_pair(a, b).with_id(id.to_string()).with_time(Time::now())
    };
    let quarters = [(); 4].map(|()| {
        let mut sums = [0.0; 2];
        for _ in 0..ROUNDS_A_QUARTER {
            let start = Instant::now();
            engine.ingest((0..EDITS_A_ROUND).map(|_| edit())).unwrap();
            engine.expire().and(engine.reader()).unwrap();
            sums = [sums[0] + memory().unwrap_or(f64::NAN), sums[1] + disk(folder.path())];
            std::thread::sleep(ROUND.saturating_sub(start.elapsed()));
        }
        sums.map(|sum| sum / ROUNDS_A_QUARTER as f64)
    });
    for (what, name) in ["memory", "disk"].into_iter().enumerate() {
        let means: String =
            quarters.iter().map(|quarter| format!("{:>8.1}", quarter[what])).collect();
        println!("{retention:<10}{name:<8}{means}{:>10.2}", quarters[3][what] / quarters[1][what]);
    }
}

fn main() {
    if let Ok(retention) = std::env::var("RETENTION") {
        return run(&retention);
    }
    println!("{:<18}{:>32}{:>10}", "retention", "mean MiB in each quarter", "4th/2nd");
    for retention in ["1s", "forever"] {
        let case = std::process::Command::new(std::env::current_exe().unwrap())
            .env("RETENTION", retention)
            .status();
        assert!(case.unwrap().success());
    }
}

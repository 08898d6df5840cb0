//! Acknowledged means stored.

use std::process::{Command, Stdio};
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::Place;

/// Dated versions of 150 documents, some of them deletions.
fn versions(numbers: std::ops::Range<usize>) -> String {
    let version = |n: usize| {
        let (a, b) = (format!("A{}", n % 23), format!("B{}", n % 7));
        let text = format!(
            "In w{} {a} {} w{} {b}.",
            n % 5,
            ["bought", "sued", "was born in"][n % 23 % 3],
            n % 11
        );
        format!(
            "{}\n",
            json!({"id": n % 150, "time": 900_000_000 + n * 40_000, "a": a, "b": b, "text": text, "deleted": n % 13 == 12})
        )
    };
    numbers.map(version).collect()
}

/// Everything that guarantee 1 covers. Cluster numbers are not.
fn state(place: &Place) -> Vec<Vec<Value>> {
    place.ok("refit");
    ["export counts", "export metric", "like A0 B0", "drift"].map(|query| place.json(query)).into()
}

fn labelled() -> Place {
    let place = Place::new();
    place.write(
        "labels.csv",
        (0..12).fold("a,b,relation\n".to_owned(), |all, n| {
            all + &format!("A{n},B{},r{}\n", n % 7, n % 3)
        }),
    );
    place.ok("label labels.csv");
    // With so little, most merges spill.
    place.ok("settings memory=1MiB");
    place
}

/// Runs `command` on `calm`, and on `killed` for a random part of that time.
fn kill_during(command: &str, calm: &Place, killed: &Place, random: &mut ChaCha8Rng) {
    let start = Instant::now();
    calm.ok(command);
    let moment = start.elapsed().mul_f64(random.random());
    let mut child =
        killed.command(command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    std::thread::sleep(moment);
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_killed_forget_or_backup_is_done_or_not_but_never_half() {
    let [calm, killed] = [(); 2].map(|()| labelled());
    for place in [&calm, &killed] {
        place.write("all.jsonl", versions(0..300));
        place.ok("ingest all.jsonl");
    }
    let mut random = ChaCha8Rng::seed_from_u64(2009);
    for round in 0..8 {
        let forget = format!("forget {round}");
        kill_during(&forget, &calm, &killed, &mut random);
        let again = killed.run(&forget);
        assert!(again.code == 0 || again.err.contains("there is no document"), "{}", again.err);

        kill_during(&format!("backup copy{round}"), &calm, &killed, &mut random);
        let copy = killed.run(&format!("export documents --store copy{round}"));
        let is_whole = copy.code == 0 && copy.out == calm.ok("export documents").out;
        assert!(is_whole || (copy.code == 1 && copy.out.is_empty()), "{}", copy.err);
    }
    assert_eq!(state(&killed), state(&calm));
}

#[test]
fn thirty_kills_during_spills_merges_and_refits_change_nothing() {
    let calm = labelled();
    let killed = labelled();
    let mut random = ChaCha8Rng::seed_from_u64(2009);
    for round in 0..30 {
        let command = ["ingest part.jsonl", "ingest part.jsonl", "refit"][round % 3];
        [&calm, &killed]
            .iter()
            .for_each(|place| place.write("part.jsonl", versions(round * 40..round * 40 + 40)));
        kill_during(command, &calm, &killed, &mut random);
        killed.ok("status");
        killed.ok(command);
    }
    assert_eq!(state(&killed), state(&calm));
}

#[test]
fn what_the_server_acknowledged_survives_a_kill() {
    let (calm, killed) = (labelled(), labelled());
    for round in 0..5 {
        killed.start("").json("POST /v1/documents", &versions(round * 80..round * 80 + 80));
    }
    calm.write("all.jsonl", versions(0..400));
    calm.ok("ingest all.jsonl");
    assert_eq!(state(&killed), state(&calm));
}

#[cfg(unix)]
#[test]
fn a_disk_that_takes_no_more_is_a_clear_error_and_loses_nothing() {
    let place = Place::filled();
    place.write("large.jsonl", versions(0..20_000));
    // A limit on file size refuses writes as a full disk does, and needs no privileges.
    let script = format!(
        "trap '' XFSZ; ulimit -f 1024; exec '{}' --store .relflow ingest large.jsonl",
        env!("CARGO_BIN_EXE_relflow")
    );
    let output =
        Command::new("sh").args(["-c", &script]).current_dir(place.path("")).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1)
            && message.contains("disk")
            && !message.contains("20000 stored"),
        "{message}"
    );
    assert_eq!(place.status("documents"), 4);
    place.ok("ingest large.jsonl");
}

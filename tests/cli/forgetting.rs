//! `forget` leaves a document's words in no file of the store.

use serde_json::json;

use crate::{Place, eventually};

#[track_caller]
fn assert_nowhere(place: &Place, word: &str) {
    for file in std::fs::read_dir(place.path(".relflow")).unwrap().flatten() {
        let bytes = std::fs::read(file.path()).unwrap_or_default().to_ascii_lowercase();
        assert!(
            !bytes.windows(word.len()).any(|window| window == word.as_bytes()),
            "{word} in {file:?}"
        );
    }
}

/// Two versions of the document `s`, among enough others to fill files of their own.
fn with_secret() -> Place {
    let place = Place::filled();
    let other = |id: usize| {
        let text = format!("Google w{id} w{} Adobe.", id % 7);
        format!("{}\n", json!({"time": 1_600_000_000 + id * 9000, "text": text}))
    };
    let secret = r#"{"id":"s","time":"2020-01-01","text":"Einstein whispered to Mozart. Ulm whispered to Mozart."}
        {"id":"s","time":"2020-02-01","text":"Einstein whispered angrily at Mozart."}"#;
    place.write("all.jsonl", (0..4000).map(other).collect::<String>() + secret);
    place.ok("ingest all.jsonl --set memory=64MiB");
    place
}

#[test]
fn it_is_in_no_table_and_no_rejected_record() {
    let place = with_secret();
    place.write(
        "bad.jsonl",
        "{\"id\":\"s\",\"time\":\"soon\",\"text\":\"whispered\"}\n{\"id\": \"s\", \"text\": \"whispered\n\
         {\"id\":\"other\",\"time\":\"soon\",\"text\":\"s\"}\n{\"id\":\"never\",\"time\":\"soon\",\"text\":\"muttered\"}\n",
    );
    place.write("bad.csv", "text,key,time\nwhispered,s,soon\n");
    place.fails("ingest bad.jsonl", 3, "4 rejected");
    place.fails("ingest bad.csv --field id=key", 3, "1 rejected");
    place.ok("forget s");
    assert_nowhere(&place, "whispered");
    place.ok("forget never");
    assert_nowhere(&place, "muttered");
    assert_eq!(
        place.json("rejected").iter().map(|row| &row["document"]).collect::<Vec<_>>(),
        ["other"]
    );
}

#[test]
fn an_alert_pass_that_runs_meanwhile_does_not_bring_it_back() {
    let place = with_secret();
    let server = place.start("");
    server.json("DELETE /v1/documents?id=s", "");
    assert_nowhere(&place, "whispered");
    // A stop waits for a last pass.
    server.stop();
    assert_nowhere(&place, "whispered");
}

#[test]
fn a_name_that_it_alone_had_is_in_no_alert_or_followed_fact() {
    let place = Place::new();
    place.write(
        "all.jsonl",
        r#"{"id":"s","time":"2020-01-01","text":"Google bought Zorblat Mills."}"#,
    );
    place.ok("label --starter acquirer");
    let server = place.start("[watch]\ndiscover = true\n[alerts]\nfacts = true\nmin_confidence = 0\nmin_sources = 1\nfile = \"alerts\"");
    place.ok("ingest all.jsonl");
    eventually(|| {
        std::fs::read_to_string(place.path("alerts"))
            .ok()
            .filter(|alerts| alerts.contains("Zorblat"))
    });
    place.ok("forget s");
    server.stop();
    assert_nowhere(&place, "zorblat");
}

#[test]
fn a_name_that_it_alone_had_is_in_no_verdict() {
    let place = Place::new();
    place.write("all.jsonl", r#"{"id":"s","text":"Google bought Zorblat Mills."}"#);
    place.ok("ingest all.jsonl --discover");
    place.ok("label --starter acquirer");
    place.ok(&format!("facts confirm {}", place.json("facts")[0]["id"].as_str().unwrap()));
    place.ok("forget s");
    assert_nowhere(&place, "zorblat");
}

#[cfg(unix)]
#[test]
fn one_that_is_cut_short_is_finished_by_the_next_command() {
    for next in ["forget s", "status", "watch add Ulm"] {
        let place = with_secret();
        // The erasure fits into the write-ahead log, but the new tables do not fit into a file.
        let limited =
            format!("trap '' XFSZ; ulimit -f 400; exec {} forget s", env!("CARGO_BIN_EXE_relflow"));
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &limited]).env("RELFLOW_STORE", place.path(".relflow"));
        assert_eq!(shell.output().unwrap().status.code(), Some(1));
        place.ok(next);
        assert_nowhere(&place, "whispered");
        if next != "forget s" {
            place.ok("forget s");
        }
    }
}

//! Damage to a store's files is found, and either mended or reported.

use std::path::PathBuf;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::{Place, eventually};

const LOG: &str = ".relflow/log.sqlite";

/// A store whose log takes many pages, and whose larger tables are spilled.
fn large() -> Place {
    let place = Place::new();
    let record = |id: usize| {
        let text = format!("A{0} r{1} w{id} B{0} in w{2}.", id % 97, id % 3, id % 53);
        format!(
            "{}\n",
            json!({"id": id, "a": format!("A{}", id % 97), "b": format!("B{}", id % 97), "text": text})
        )
    };
    place.write("all.jsonl", (0..6000).map(record).collect::<String>());
    place.ok("ingest all.jsonl --set memory=64MiB");
    place
}

fn tables(place: &Place) -> Vec<PathBuf> {
    let files = std::fs::read_dir(place.path(".relflow")).unwrap().map(|entry| entry.unwrap());
    let tables = files.filter(|entry| entry.file_name().to_string_lossy().starts_with("table-"));
    tables.map(|entry| entry.path()).collect()
}

/// Has `change` alter the log's bytes from where `text` is.
fn damage_at(place: &Place, text: &str, change: impl FnOnce(&mut [u8], usize)) {
    let mut bytes = std::fs::read(place.path(LOG)).unwrap();
    let start = bytes.windows(text.len()).position(|window| window == text.as_bytes()).unwrap();
    change(&mut bytes, start);
    place.write(LOG, bytes);
}

#[track_caller]
fn assert_reported(place: &Place) {
    for command in ["check", "export documents", "backup copy"] {
        place.fails(command, 1, "the store is damaged");
    }
    assert_eq!(std::fs::read_dir(place.path("copy")).unwrap().count(), 0);
}

#[test]
fn a_flipped_bit_in_a_document_or_a_label_is_reported() {
    let place = Place::filled();
    assert!(place.ok("check").out.contains("The log is whole"));
    damage_at(&place, "was born in Ulm", |bytes, start| bytes[start] ^= 1);
    assert_reported(&place);

    let place = Place::filled();
    place.ok("label Google YouTube purchaser");
    damage_at(&place, "purchaser", |bytes, start| bytes[start] ^= 1);
    place.fails("check", 1, "fails its checksum");
    place.fails("refit", 1, "the store is damaged");
}

#[test]
fn half_a_page_of_zeros_is_reported() {
    for half in [0, 4096] {
        let place = large();
        damage_at(&place, " w3000 ", |bytes, start| {
            bytes[start / 8192 * 8192 + half..][..4096].fill(0)
        });
        assert_reported(&place);
    }
}

#[test]
fn a_log_that_has_lost_writes_is_refused_and_the_checkpoint_stays() {
    let place = Place::filled();
    let earlier = std::fs::read(place.path(LOG)).unwrap();
    place.ok("label Google YouTube acquirer");
    let checkpoint = std::fs::read(place.path(".relflow/checkpoint")).unwrap();
    for (log, cause) in [
        (None, "missing or empty"),
        (Some(&[][..]), "missing or empty"),
        (Some(&earlier), "of the"),
    ] {
        std::fs::remove_file(place.path(LOG)).ok();
        log.inspect(|log| place.write(LOG, log));
        for command in ["refit", "status", "ingest news.csv", "check", "backup copy"] {
            place.fails(command, 1, cause);
        }
        assert_eq!(std::fs::read(place.path(".relflow/checkpoint")).unwrap(), checkpoint);
    }
    std::fs::remove_file(place.path(".relflow/checkpoint")).unwrap();
    assert_eq!(["documents", "labels"].map(|key| place.status(key)), [4, 0]);
}

#[test]
fn a_missing_or_damaged_table_file_is_rebuilt() {
    let place = large();
    let counts = place.ok("export counts").out;
    let damages: [fn(&mut Vec<u8>); 3] =
        [|bytes| bytes[100] ^= 1, |bytes| bytes.truncate(64), Vec::clear];
    for damage in damages.map(Some).into_iter().chain([None]) {
        for table in tables(&place) {
            let mut bytes = std::fs::read(&table).unwrap();
            std::fs::remove_file(&table).unwrap();
            if let Some(damage) = damage {
                damage(&mut bytes);
                std::fs::write(&table, bytes).unwrap();
            }
        }
        assert!(place.ok("check").out.contains("is rebuilt from the log"));
        assert_eq!(place.ok("export counts").out, counts);
        assert_eq!(place.json("check")[0]["rebuildable"], json!([]));
    }
}

#[test]
fn a_small_write_leaves_the_large_files_alone_and_status_adds_up() {
    let place = large();
    let size = |file: &PathBuf| file.metadata().unwrap().len();
    let before = tables(&place);
    place.write("one.jsonl", r#"{"a":"A1","b":"B1","text":"A1 r1 w7 B1 in w1."}"#);
    place.ok("ingest one.jsonl");
    let (old, new): (Vec<_>, Vec<_>) =
        tables(&place).into_iter().partition(|file| before.contains(file));
    let [old, new] = [old, new].map(|files| files.iter().map(size).sum::<u64>());
    assert!(10 * new < old, "{new} bytes were written beside {old}");

    let status = &place.json("status")[0];
    let disk: u64 =
        status["disk"].as_object().unwrap().values().map(|bytes| bytes.as_u64().unwrap()).sum();
    let files =
        std::fs::read_dir(place.path(".relflow")).unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(disk, files.map(|file| size(&file)).sum::<u64>());
    assert!(status["disk"]["counts"].as_u64() > status["disk"]["names"].as_u64());
    assert_eq!([&status["memory_budget"], &status["memory"]["patterns"]], [64 << 20, 0]);
}

#[test]
fn a_new_name_or_label_reads_only_the_documents_that_have_it() {
    let place = Place::filled();
    // A long text has pages of the log to itself.
    let filler = "and so on ".repeat(2000);
    let texts =
        ["Tellwick, Inc. sued Google.".into(), format!("{filler} Unrelated words. {filler}")];
    place.write("more.jsonl", texts.map(|text| format!("{}\n", json!({"text": text}))).concat());
    place.ok("ingest more.jsonl");
    // Without discovery, a store's sentences are read when it gets its first relation.
    place.ok("label Google YouTube acquirer");
    // Reading this one would be an error.
    damage_at(&place, "Unrelated", |bytes, start| bytes[start] ^= 1);
    place.ok("watch add Tellwick");
    place.ok("label Tellwick Google suer");
    assert!(place.ok("explain Tellwick Google").out.contains("sued"));
    place.fails("watch add --discover", 1, "the store is damaged");
}

/// A store with every kind of file, and rows in every table that needs no downloaded model.
fn with_everything() -> Place {
    let place = Place::filled();
    place.write(
        "clicks.csv",
        "query,document,clicks\nlost card,d,1\nstolen card,d,2\nrates,e,1\nfees,e,1\n",
    );
    place.write("bad.jsonl", r#"{"time":"soon","text":"Late."}"#);
    place.write("more.jsonl", r#"{"time":"2020-01-01","text":"Adobe bought YouTube."}"#);
    for line in
        ["label --starter acquirer", "label Einstein Ulm birthplace", "names type Ulm place"]
    {
        place.ok(line);
    }
    place.ok("clicks ingest clicks.csv");
    place.ok("clicks train");
    place.fails("ingest bad.jsonl", 3, "1 rejected");
    let server = place
        .start("[alerts]\nfacts = true\nmin_confidence = 0\nmin_sources = 1\nfile = \"alerts\"");
    place.ok("ingest more.jsonl");
    eventually(|| {
        std::fs::read_to_string(place.path("alerts")).ok().filter(|alerts| alerts.contains("began"))
    });
    server.stop();
    place.ok("refit");
    place
}

const QUESTIONS: [&str; 8] = [
    "facts --json",
    "names --json",
    "names corrections",
    "export documents",
    "export labels",
    "export counts",
    "rejected --json",
    "clicks neighbours card",
];

fn copy_of(place: &Place) -> Place {
    let copy = Place::new();
    for entry in place.path(".relflow").read_dir().unwrap().flatten() {
        let name = format!(".relflow/{}", entry.file_name().display());
        copy.write(&name, std::fs::read(entry.path()).unwrap());
    }
    copy
}

#[track_caller]
fn assert_same_or_refused(place: &Place, answers: &[String], damage: &str) {
    for (question, answer) in QUESTIONS.iter().zip(answers) {
        let outcome = place.run(question);
        let is_refused = outcome.code == 1
            && ["damaged", "later release"].iter().any(|word| outcome.err.contains(word));
        assert!(
            is_refused || outcome.code == 0 && outcome.out == *answer,
            "{damage}, {question}: {}",
            outcome.err
        );
    }
}

#[test]
fn no_damage_to_any_file_changes_an_answer() {
    let whole = with_everything();
    let answers = QUESTIONS.map(|question| whole.ok(question).out);
    let mut random = ChaCha8Rng::seed_from_u64(24);
    let mut names: Vec<_> = whole
        .path(".relflow")
        .read_dir()
        .unwrap()
        .flatten()
        .map(|entry| entry.file_name())
        .collect();
    names.sort();
    for name in names.iter().map(|name| format!(".relflow/{}", name.display())) {
        let bytes = std::fs::read(whole.path(&name)).unwrap();
        // Most of the log is free space, where damage would prove nothing.
        let used: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at] != 0).collect();
        let rounds = if name == LOG { 24 } else { 3 };
        for round in (0..rounds).filter(|_| !used.is_empty()) {
            let (place, mut bytes) = (copy_of(&whole), bytes.clone());
            let at = used[random.random_range(0..used.len())];
            match round {
                0 => bytes.truncate(at),
                _ => bytes[at] ^= 1 << random.random_range(0..8),
            }
            place.write(&name, bytes);
            assert_same_or_refused(&place, &answers, &format!("{name}, round {round}, byte {at}"));
        }
    }
}

#[test]
fn damage_to_any_kind_of_row_or_index_fails_the_check() {
    let whole = with_everything();
    let pages = std::fs::read(whole.path(LOG)).unwrap().len() / 8192;
    for page in 0..pages {
        let place = copy_of(&whole);
        let mut bytes = std::fs::read(place.path(LOG)).unwrap();
        // Rows and keys fill a page from its end, up to the page's own checksum.
        bytes[(page + 1) * 8192 - 9] ^= 1;
        place.write(LOG, bytes);
        place.fails("check", 1, "damaged");
    }
}

#[test]
fn a_table_that_is_damaged_under_a_server_is_rebuilt_and_never_saved() {
    use std::io::{Seek, SeekFrom, Write};

    let damages: [fn(&mut std::fs::File); 2] = [
        |file| {
            file.seek(SeekFrom::Start(file.metadata().unwrap().len() / 2)).unwrap();
            file.write_all(&[0xff; 64]).unwrap();
        },
        |file| file.set_len(4096.min(file.metadata().unwrap().len() / 2)).unwrap(),
    ];
    let calm = large();
    let forgetful = copy_of(&calm);
    forgetful.ok("forget 17");
    for damage in damages {
        let place = copy_of(&calm);
        let server = place.start("");
        let names = server.json("GET /v1/names?top=500", "")["rows"].clone();
        for table in tables(&place) {
            damage(&mut std::fs::File::options().write(true).open(table).unwrap());
        }
        assert_eq!(server.json("GET /v1/names?top=500", "")["rows"], names);
        server.json("DELETE /v1/documents?id=17", "");
        server.stop();
        assert_eq!(place.ok("export counts").out, forgetful.ok("export counts").out);
    }
}

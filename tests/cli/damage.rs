//! Damage to a store's files is found, and either mended or reported.

use std::path::PathBuf;

use serde_json::json;

use crate::Place;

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
    let start = bytes.windows(text.len()).position(|own| own == text.as_bytes()).unwrap();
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
    place.fails("check", 1, "record 3 of `versions`");

    let place = Place::filled();
    place.ok("label Google YouTube purchaser");
    damage_at(&place, "purchaser", |bytes, start| bytes[start] ^= 1);
    place.fails("check", 1, "record \"labels\" of `state`");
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
        tables(&place).into_iter().partition(|own| before.contains(own));
    let [old, new] = [old, new].map(|files| files.iter().map(size).sum::<u64>());
    assert!(10 * new < old, "{new} bytes were written beside {old}");

    let status = &place.json("status")[0];
    let disk: u64 =
        status["disk"].as_object().unwrap().values().map(|own| own.as_u64().unwrap()).sum();
    let files =
        std::fs::read_dir(place.path(".relflow")).unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(disk, files.map(|file| size(&file)).sum::<u64>());
    assert!(status["disk"]["counts"].as_u64() > status["disk"]["names"].as_u64());
    assert_eq!([&status["memory_budget"], &status["memory"]["patterns"]], [64 << 20, 0]);
}

#[test]
fn a_new_name_or_label_reads_only_the_documents_that_have_it() {
    let place = Place::filled();
    place.write(
        "more.jsonl",
        "{\"text\":\"Tellwick, Inc. sued Google.\"}\n{\"text\":\"Unrelated words.\"}",
    );
    place.ok("ingest more.jsonl");
    // Reading this one would be an error.
    damage_at(&place, "Unrelated", |bytes, start| bytes[start] ^= 1);
    place.ok("watch add Tellwick");
    place.ok("label Tellwick Google suer");
    assert!(place.ok("explain Tellwick Google").out.contains("sued"));
    place.fails("watch add --discover", 1, "the store is damaged");
}

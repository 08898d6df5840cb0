//! The store's promises.

use crate::Place;

#[test]
fn a_damaged_or_missing_checkpoint_is_rebuilt() {
    let place = Place::filled();
    let (counts, path) = (place.json("export counts"), place.path(".relflow/checkpoint"));
    let whole = std::fs::read(&path).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 3] ^= 1;
    for damaged in [&flipped[..], &whole[..whole.len() / 2], &[]] {
        std::fs::write(&path, damaged).unwrap();
        assert_eq!(place.json("export counts"), counts);
    }
    std::fs::remove_file(&path).unwrap();
    assert_eq!(place.json("export counts"), counts);
}

#[test]
fn a_store_from_a_later_release_is_refused() {
    let place = Place::filled();
    rusqlite::Connection::open(place.path(".relflow/log.sqlite"))
        .unwrap()
        .pragma_update(None, "user_version", 999)
        .unwrap();
    place.fails("status", 1, "needs a newer relflow");
    place.fails("refit", 1, "needs a newer relflow");
}

#[test]
fn the_profile_is_fixed_and_other_settings_recount() {
    let place = Place::filled();
    place.fails("ingest news.csv --profile paper", 1, "made with the default profile");
    place.fails("settings L=1", 1, "it must be 2 to 8");
    place.ok("settings N=3");
    assert!(!place.ok("export counts").out.contains("born"));
}

#[test]
fn the_latest_time_is_current_whatever_the_order() {
    let place = Place::filled();
    place.write("late.jsonl", r#"{"id":1,"time":"2001-01-01","text":"Google ignored YouTube."}"#);
    place.ok("ingest late.jsonl");
    assert!(place.ok("explain Google YouTube").out.contains("agreed to buy"));
    assert!(place.ok("explain Google YouTube --at 2003").out.contains("ignored"));
}

#[test]
fn a_forgotten_document_is_unknown() {
    let place = Place::filled();
    place.ok("forget 1");
    place.fails("forget 1", 1, "there is no document");
}

/// A copy of the store in `tests/stores` that a release wrote in this `format`.
fn released_store(format: u32) -> Place {
    let place = Place::new();
    let folder = format!("{}/tests/stores/format-{format}", env!("CARGO_MANIFEST_DIR"));
    for entry in std::fs::read_dir(folder).unwrap() {
        let packed = entry.unwrap().path();
        let mut bytes = Vec::new();
        let mut unpacking = flate2::read::GzDecoder::new(std::fs::File::open(&packed).unwrap());
        std::io::copy(&mut unpacking, &mut bytes).unwrap();
        place.write(&format!(".relflow/{}", packed.file_stem().unwrap().display()), bytes);
    }
    place
}

/// Commit 1030697 wrote it.
#[test]
fn a_store_of_format_1_opens_whole_and_takes_what_is_new() {
    let place = released_store(1);
    assert_eq!(place.json("classify Google YouTube")[0]["relation"], "acquirer");
    assert_eq!(["documents", "labels", "rejected"].map(|key| place.status(key)), [3, 1, 1]);
    assert_eq!(place.json("settings")[0]["theta"], 0.8);
    assert!(place.ok("explain Adobe Macromedia --at 2005-06-01").out.contains("competes"));
    place.write("clicks.csv", "query,document,clicks\nq,d,1\n");
    assert_eq!(place.json("clicks ingest clicks.csv")[0]["click_rows"], 1);
}

/// Commit 40ae76b wrote it.
#[test]
fn a_store_of_format_2_opens_whole_and_takes_what_is_new() {
    let place = released_store(2);
    assert_eq!(place.json("classify Acme Birch")[0]["relation"], "acquirer");
    assert_eq!(place.json("classify Ben_Roe Tarn")[0]["relation"], "birthplace");
    let counted = ["documents", "labels", "learned", "watched", "rejected", "click_rows"];
    assert_eq!(counted.map(|key| place.status(key)), [4, 2, 2, 6, 1, 4]);
    assert_eq!(place.json("settings")[0]["theta"], 0.8);
    assert!(place.ok("explain Acme_Works Birch --at 2020-06-01").out.contains("competes"));
    assert_eq!(place.json("clicks similar card_lost --top 1")[0]["query"], "card stolen");

    // Two watched things that differ only in their legal suffixes stay two, with their verdict.
    let finding = &place.json("drift Elm_Inc Elm_Corp --kind withdrawn")[0];
    assert_eq!([&finding["id"], &finding["verdict"]], ["7b947dc55007", "confirmed"]);

    place.write("more.txt", "Birch agreed to buy Elm Inc for cash.");
    assert_eq!(place.json("ingest more.txt")[0]["documents"], 5);
}

/// Commit a9c471f wrote it.
#[test]
fn a_store_of_format_3_opens_whole_and_gets_its_checksums() {
    let place = released_store(3);
    place.ok("backup copy");
    let fact = &place.json("facts --name Birch")[0];
    assert_eq!([&fact["a"], &fact["status"], &fact["verdict"]], ["Acme", "asserted", "confirmed"]);
    assert_eq!(["documents", "rejected", "click_rows"].map(|key| place.status(key)), [2, 1, 1]);
    assert_eq!(place.json("check")[0]["damage"], serde_json::json!([]));
    assert_eq!(place.json("status --store copy")[0]["documents"], 2);
    // Its rejected record has no id of its own on file.
    place.ok("forget 3");
    assert_eq!(place.status("rejected"), 0);
}

/// Commit 2cd12d9 wrote it, while it followed a page and a feed whose addresses hold keys.
#[test]
fn a_store_of_format_4_opens_whole_and_loses_the_keys_of_its_addresses() {
    let place = released_store(4);
    let decided = |verdict: &str| {
        let facts = place.json(&format!("facts --verdict {verdict} --sort a"));
        facts.iter().map(|fact| fact["a"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(decided("confirmed"), ["Acme", "Cedar"]);
    assert_eq!(decided("rejected"), ["Gale"]);
    let counted = ["documents", "versions", "labels", "rejected", "click_rows"];
    assert_eq!(counted.map(|key| place.status(key)), [6, 7, 2, 1, 1]);
    assert_eq!(place.json("names corrections").len(), 2);
    // Its starter was 57 phrases.
    assert_eq!(["starters", "phrases"].map(|key| place.status(key)), [1, 0]);
    assert!(place.ok("export labels").out.contains("Cedar,Dunmore,acquirer,,2030-01-01"));
    assert_eq!(place.json("check")[0]["damage"], serde_json::json!([]));

    let log = std::fs::read(place.path(".relflow/log.sqlite")).unwrap();
    assert!(!String::from_utf8_lossy(&log).contains("sesame"));
    assert!(
        std::fs::read_to_string(place.path(".relflow/feed-keys")).unwrap().contains("sesame88")
    );
}

//! A decision changes only what it is about, and can be taken back.

use serde_json::{Value, json};

use crate::Place;

fn taught(texts: &[impl AsRef<str>]) -> Place {
    let place = Place::new();
    let record = |text: &str| format!("{}\n", json!({"time": "2010-01-01", "text": text}));
    place.write("news.jsonl", texts.iter().map(|text| record(text.as_ref())).collect::<String>());
    place.ok("ingest news.jsonl --discover");
    place.ok("label --starter acquirer");
    place
}

fn id_of(place: &Place, name: &str) -> String {
    place.json(&format!("facts --name {name}"))[0]["id"].as_str().unwrap().into()
}

/// The facts that `arguments` ask for, as `a relation b`. They are sorted.
fn listed(place: &Place, arguments: &str) -> Vec<String> {
    let row =
        |fact: &Value| ["a", "relation", "b"].map(|key| fact[key].as_str().unwrap()).join(" ");
    let mut rows: Vec<_> =
        place.json(format!("facts {arguments}").trim()).iter().map(row).collect();
    rows.sort();
    rows
}

#[test]
fn no_verdict_label_or_watched_name_cuts_a_longer_name() {
    let place = taught(&["Delta bought Northwest.", "Delta Dental bought Northwest Capital."]);
    let both = ["Delta Dental acquirer Northwest Capital", "Delta acquirer Northwest"];
    let confirm = format!("facts confirm {}", id_of(&place, "Delta"));
    for decision in [&confirm, "label Delta Northwest acquirer", "watch add Delta Northwest"] {
        place.ok(decision);
        assert_eq!(listed(&place, ""), both, "{decision}");
        assert_eq!(place.json("names").len(), 4, "{decision}");
    }
}

#[test]
fn a_verdict_that_is_cleared_leaves_a_dated_label_and_its_relation() {
    let place = taught(&["Norvane Corp bought Tellwick Inc."]);
    place.write("labels.csv", "a,b,relation,until\nNorvane,Tellwick,owner,2012-01-01\n");
    place.ok("label labels.csv");
    let state = || (place.ok("export labels").out, place.json("facts --relation owner"));
    let before = state();
    let id = before.1[0]["id"].as_str().unwrap();
    for verdict in ["reject", "confirm"] {
        place.ok(&format!("facts {verdict} {id}"));
        place.ok(&format!("facts clear {id}"));
        assert_eq!(state(), before, "{verdict}");
    }
}

#[test]
fn two_hundred_verdicts_are_stored_all_or_none() {
    let name = |number: usize| {
        let syllable = |digit: usize| ["ka", "lo", "mi", "ru", "te", "vo", "na", "si"][digit % 8];
        format!("Or{}{}{}", syllable(number), syllable(number / 8), syllable(number / 64))
    };
    let deal = |number| format!("{} Corp bought {} Inc.", name(number), name(number + 200));
    let place = taught(&(0..200).map(deal).collect::<Vec<_>>());
    let facts = place.json("facts --min-confidence 0");
    let ids: Vec<_> = facts.iter().map(|fact| fact["id"].as_str().unwrap()).collect();
    assert_eq!(ids.len(), 200);

    place.fails(&format!("facts confirm {} 000000000000", ids.join(" ")), 1, "there is no fact");
    assert_eq!(listed(&place, "--verdict confirmed").len(), 0);
    for (command, verdict) in [("confirm", "confirmed"), ("reject", "rejected")] {
        place.ok(&format!("facts {command} {}", ids.join(" ")));
        assert_eq!(listed(&place, &format!("--verdict {verdict}")).len(), 200);
    }
    assert_eq!(listed(&place, "").len(), 0);
}

#[test]
fn a_labelled_pair_is_listed_without_a_sentence() {
    let place = taught(&["Norvane Corp bought Tellwick Inc."]);
    place.ok("label Orbix Kelda supplier");
    assert_eq!(listed(&place, "--verdict confirmed"), ["Orbix supplier Kelda"]);
}

#[test]
fn a_verdict_under_a_merge_goes_back_to_the_name_that_its_sentence_has() {
    for (command, verdict) in [("confirm", "confirmed"), ("reject", "rejected")] {
        let place = taught(&["Orbix Corp bought Tellwick Inc.", "Norvane Corp bought Kelda Inc."]);
        place.ok("names merge Norvane Orbix");
        place.ok(&format!("facts {command} {}", id_of(&place, "Tellwick")));
        place.ok("names merge Norvane Orbix --undo");
        let decided = listed(&place, &format!("--verdict {verdict}"));
        assert!(matches!(&decided[..], [only] if only.starts_with("Orbix")), "{decided:?}");
    }
}

#[test]
fn undoing_a_correction_brings_back_what_it_displaced() {
    let place = taught(&["Orbix Corp bought Tellwick Inc.", "Norvane Corp bought Kelda Inc."]);
    place.ok("names merge Norvane Orbix");
    place.ok("names type Kelda place");
    let state = || (place.json("names corrections"), place.json("names"));
    let before = state();
    for later in ["names split Norvane Orbix", "names type Kelda person", "names ignore Kelda"] {
        place.ok(later);
        assert_ne!(state(), before, "{later}");
        place.ok(&format!("{later} --undo"));
        assert_eq!(state(), before, "{later}");
    }
}

#[test]
fn merging_or_removing_a_relation_can_be_undone() {
    let place = taught(&["Orbix Corp bought Tellwick Inc.", "Norvane Corp sued Kelda Inc."]);
    place.ok("label Norvane Kelda foe");
    place.ok("relations set foe --symmetric");
    place.ok(&format!("facts reject {}", id_of(&place, "Orbix")));
    let state =
        || (place.json("relations"), listed(&place, ""), listed(&place, "--verdict rejected"));
    let before = state();
    for change in ["relations merge acquirer foe", "relations remove acquirer"] {
        place.fails(&format!("{change} --undo"), 1, "nothing to undo");
        place.ok(change);
        assert_eq!(place.json("relations").len(), 1);
        place.ok(&format!("{change} --undo"));
        assert_eq!(state(), before, "{change}");
    }
}

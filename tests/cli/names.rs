//! Discovering names, joining their spellings, and correcting them.

use serde_json::{Value, json};

use crate::Place;

const NEWS: &str = r#"{"id": "1", "time": "2020-01-05", "text": "Norvane Inc. (NYSE: NVN) is growing. The company also sued Orbix Ltd."}
{"id": "2", "time": "2020-02-01", "title": "Norvane hires Anna Rask", "text": "Café owner Anna Rask joined Norvane on Monday. Rask said she had left Orbix Ltd."}
{"id": "3", "time": "2020-03-01", "text": "Peter Rask sued Tellwick Corp. in Oslo."}
{"id": "4", "time": "2020-04-01", "text": "NV Holdings Inc. bought Brantley Corp. for cash."}
"#;

fn discovered() -> Place {
    let place = Place::new();
    place.write("news.jsonl", NEWS);
    place.ok("ingest news.jsonl --discover");
    place
}

fn names(place: &Place, arguments: &str) -> Vec<String> {
    let rows = place.json(format!("names {arguments}").trim());
    rows.iter().map(|row| row["name"].as_str().unwrap().to_owned()).collect()
}

fn only_name(place: &Place, text: &str) -> Value {
    let mut rows = place.json(&format!("names {text}"));
    assert_eq!(rows.len(), 1, "{rows:?}");
    rows.remove(0)
}

#[test]
fn spellings_of_one_thing_are_one_name_and_namesakes_stay_two() {
    let place = discovered();
    let norvane = only_name(&place, "norvane");
    assert_eq!([&norvane["type"], &norvane["documents"]], [&json!("organisation"), &json!(2)]);
    assert_eq!(names(&place, "--type person"), ["Anna Rask", "Peter Rask"]);
    assert_eq!(only_name(&place, "Anna")["aliases"], json!(["Rask"]));
    for spelling in ["Norvane", "NORVANE_INC", "norvane,_inc."] {
        assert!(place.ok(&format!("explain {spelling} Orbix")).out.contains("also sued"));
    }
}

#[test]
fn mentions_are_placed_by_code_points_in_their_own_field() {
    let place = discovered();
    let documents: Vec<Value> = NEWS.lines().map(|line| line.parse().unwrap()).collect();
    let mentions = place.json("export mentions");
    for mention in &mentions {
        let document =
            documents.iter().find(|document| document["id"] == mention["document"]).unwrap();
        let field = document[mention["field"].as_str().unwrap()].as_str().unwrap();
        let [start, end] = ["start", "end"].map(|key| mention[key].as_u64().unwrap() as usize);
        assert_eq!(mention["text"], field.chars().take(end).skip(start).collect::<String>());
    }
    let she = mentions.iter().find(|mention| mention["text"] == "she").unwrap();
    assert_eq!([&she["name"], &she["pronoun"]], [&json!("Anna Rask"), &json!(true)]);
    assert!(mentions.iter().any(|mention| mention["field"] == "title"));
}

#[test]
fn each_correction_applies_to_stored_documents_and_can_be_undone() {
    let place = discovered();
    let before = place.json("names");
    for (correction, question, expected) in [
        ("merge Norvane NV_Holdings", "NV_Holdings", 3),
        ("split Norvane Norvane_Inc", "Norvane_Inc", 1),
    ] {
        place.ok(&format!("names {correction}"));
        assert_eq!(only_name(&place, question)["documents"], expected, "{correction}");
        place.ok(&format!("names {correction} --undo"));
        assert_eq!(place.json("names"), before);
    }

    place.ok("names ignore Oslo");
    place.ok("names type Orbix place");
    assert_eq!(names(&place, "--type place"), ["Orbix"]);
    assert_eq!(place.json("names corrections").len(), 2);
    place.ok("names ignore Oslo --undo");
    place.ok("names type Orbix --undo");
    assert_eq!(place.json("names"), before);

    place.fails("names ignore Oslo --undo", 1, "no such correction");
    place.fails("names merge Norvane Norvane_Inc", 1, "already one name");
}

#[test]
fn labels_and_verdicts_follow_a_merge() {
    let place = discovered();
    place.ok("label NV_Holdings Brantley acquirer");
    place.write("gone.jsonl", r#"{"id": "4", "time": "2021-01-01", "deleted": true}"#);
    place.ok("ingest gone.jsonl");
    let finding = place.json("drift NV_Holdings Brantley --kind withdrawn").remove(0);
    place.ok(&format!("drift confirm {}", finding["id"].as_str().unwrap()));

    place.ok("names merge Norvane NV_Holdings");
    assert_eq!(place.json("drift Norvane Brantley --kind withdrawn")[0]["verdict"], "confirmed");
    let fact = &place.json("facts --name Norvane --verdict confirmed")[0];
    assert_eq!([&fact["b"], &fact["verdict"]], ["Brantley", "confirmed"]);
}

#[test]
fn the_watchlist_wins_over_the_finder_and_gives_types() {
    let place = discovered();
    place.write("watch.csv", "name,aliases,type\nNorvane Group,Norvane|NV Holdings,other\n");
    place.ok("watch add --entities watch.csv");
    let group = only_name(&place, "Norvane");
    assert_eq!([&group["name"], &group["type"]], ["Norvane Group", "other"]);
    assert_eq!(group["documents"], 3);
    place.fails("names ignore Norvane", 1, "on the watchlist");
}

const WIRE: &str = r#"{"id": "1", "time": "2020-01-05", "text": "Norvane Inc. (NYSE: NVN) named Peter Dahl as its chief executive."}
{"id": "2", "time": "2020-02-01", "text": "Mr. Dahl is the chief executive of Norvane."}
{"id": "3", "time": "2020-03-01", "text": "The UK imposed sanctions on Veldoria."}
{"id": "4", "time": "2020-04-01", "text": "Britain imposed an embargo on Veldoria."}
"#;

fn wire() -> Place {
    let place = Place::new();
    place.write("wire.jsonl", WIRE);
    place.ok("ingest wire.jsonl --discover");
    place.ok("label --starter business world");
    place
}

fn documents(place: &Place, name: &str) -> Vec<u64> {
    let facts = place.json(&format!("facts --name {name}"));
    facts.iter().map(|fact| fact["documents"].as_u64().unwrap()).collect()
}

#[test]
fn the_store_joins_names_across_documents_and_says_why() {
    let place = wire();
    let joined = json!([{"spelling": "Dahl", "reason": "surname, with the same facts"}]);
    assert_eq!(only_name(&place, "Dahl")["joined"], joined);
    assert_eq!([documents(&place, "Norvane"), documents(&place, "Veldoria")], [[2], [2]]);
    assert_eq!(place.json("facts --name Britain"), place.json("facts --name UK"));
    assert_eq!(only_name(&place, "Britain")["identifiers"], json!(["GB"]));
    assert_eq!(only_name(&place, "Norvane")["identifiers"], json!(["NVN"]));
}

#[test]
fn a_split_overrules_a_join_for_good_and_a_verdict_stays_with_its_sentences() {
    let place = wire();
    let fact = place.json("facts --name Norvane").remove(0);
    place.ok(&format!("facts confirm {}", fact["id"].as_str().unwrap()));
    place.ok("names split Peter_Dahl Dahl");
    for _ in 0..2 {
        assert_eq!(documents(&place, "Norvane --verdict confirmed"), [1, 1]);
        place.ok("refit");
    }
    place.ok("names split Peter_Dahl Dahl --undo");
    assert_eq!(documents(&place, "Norvane"), [2]);
}

#[test]
fn namesakes_are_two_until_a_person_merges_them() {
    let place = Place::new();
    place.write("a.txt", "Kelda Inc bought Orbix Ltd.");
    place.write("b.txt", "Kelda AG bought Tellwick Corp.");
    place.ok("ingest a.txt b.txt --discover");
    place.ok("label --starter acquirer");
    assert_eq!(names(&place, "kelda"), ["Kelda", "Kelda AG"]);
    assert_eq!(place.json("facts --name Kelda_AG")[0]["b"], "Tellwick");
    place.ok("names merge Kelda Kelda_AG");
    assert_eq!(place.json("facts --name Kelda").len(), 2);
}

#[test]
fn a_table_of_names_is_imported_once_and_its_ids_are_exported() {
    let place = wire();
    let rows = "name,alias,type,id\nNorvane Group,Norvane,company,C-17\nVeldoria,,country,\nOrbix,,,C-18\n";
    place.write("names.csv", rows);
    for _ in 0..2 {
        place.ok("names import names.csv");
        assert_eq!(place.json("names corrections").len(), 5);
    }
    let group = only_name(&place, "Norvane");
    assert_eq!(
        [&group["name"], &group["identifiers"]],
        [&json!("Norvane Group"), &json!(["C-17", "NVN"])]
    );
    assert!(place.ok("export graph --format csv").out.contains("C-17|NVN"));

    place.ok("names import names.csv --undo");
    assert_eq!(place.json("names corrections").len(), 0);
    place.write("bad.csv", "name,type\nOrbix,vegetable\n");
    place.fails("names import bad.csv", 3, "line 2");
}

#[test]
fn names_are_corrected_over_http() {
    let place = discovered();
    let server = place.start("");
    let merge = "POST /v1/names/merge?keep=Norvane&other=NV+Holdings";
    for (request, documents) in [(merge.to_owned(), 3), (format!("{merge}&undo=true"), 2)] {
        let epoch = &server.json(&request, "")["epoch"];
        let rows = server.json(&format!("GET /v1/names?text=Norvane&epoch={epoch}"), "");
        assert_eq!(rows["rows"][0]["documents"], documents);
    }
    let (status, refusal) = server.send(&format!("{merge}&undo=true"), "", "");
    assert!(status == 400 && refusal.contains("bad_correction"), "{refusal}");
}

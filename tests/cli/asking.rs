//! Searching sentences, looking at documents, and following chains of facts.

use serde_json::{Value, json};

use crate::Place;

fn news() -> Place {
    let place = Place::new();
    let documents = json!([
        {"id": "1", "time": "2006-10-09", "source": "Wire", "title": "A deal", "text": "Google acquired YouTube. Analysts praised the quibbling acquisition."},
        {"id": "2", "time": "2005-02-14", "source": "Wire", "text": "Chad Hurley founded YouTube. Banks bid high."},
        {"id": "3", "time": "1998-09-04", "source": "Post", "text": "Larry Page founded Google. High bids are rare."},
        {"id": "4", "time": "2020-01-01", "source": "Post", "text": "An old bid."},
        {"id": "4", "time": "2021-01-01", "source": "Post", "text": "Oracle acquired Siebel Systems."},
    ]);
    place.write("news.json", documents.to_string());
    place.ok("ingest news.json --discover");
    place.ok("label --starter acquirer founder");
    place
}

fn column(place: &Place, line: &str, key: &str) -> Value {
    place.json(line).iter().map(|row| row[key].clone()).collect()
}

#[test]
fn a_search_finds_current_sentences_by_words_or_a_phrase() {
    let place = news();
    let found = |line: &str| {
        let mut texts: Vec<_> =
            place.json(line).iter().map(|row| row["text"].as_str().unwrap().to_owned()).collect();
        texts.sort();
        texts
    };
    assert_eq!(found("search bid"), ["Banks bid high.", "High bids are rare."]);
    assert_eq!(found("search \"high bid\""), ["High bids are rare."]);
    assert_eq!(found("search bid --source Wire"), ["Banks bid high."]);
    assert_eq!(found("search bid --until 1998-09-04"), ["High bids are rare."]);
    assert_eq!(found("search founded --name Google"), ["Larry Page founded Google."]);
    // Words of two sentences are no match, and nothing is an operator.
    assert!(
        found("search Hurley banks").is_empty() && found("search bid OR NEAR(* text:").is_empty()
    );
    place.fails("search ?", 1, "give a word");
}

#[test]
fn documents_are_listed_shown_and_erased_from_every_file() {
    let place = news();
    assert_eq!(column(&place, "documents", "id"), json!(["4", "1", "2", "3"]));
    assert_eq!(column(&place, "documents --source Wire --since 2006-01-01", "id"), json!(["1"]));
    let shown = &place.json("documents show 1")[0];
    let youtube = json!({"field": "text", "start": 16, "end": 23, "text": "YouTube", "name": "YouTube", "type": "organisation"});
    assert_eq!(shown["mentions"][1], youtube);
    assert_eq!(shown["facts"][0]["sentences"][0]["text"], "Google acquired YouTube.");
    assert!(place.ok("documents show 1").out.contains("[Google] acquired [YouTube]."));

    place.fails("documents remove 3 nine", 1, "nine");
    place.ok("documents remove --source Wire");
    assert_eq!(column(&place, "documents", "id"), json!(["4", "3"]));
    for file in std::fs::read_dir(place.path(".relflow"))
        .unwrap()
        .flatten()
        .filter(|own| own.path().is_file())
    {
        let bytes = std::fs::read(file.path()).unwrap();
        assert!(!bytes.windows(5).any(|word| word == b"uibbl"), "{file:?}");
    }
    place.ok("check");
}

#[test]
fn a_path_follows_facts_either_way_as_of_a_day() {
    let place = news();
    let chains = place.json("path Larry_Page Chad_Hurley");
    assert_eq!(chains[0]["names"], json!(["Larry Page", "Google", "YouTube", "Chad Hurley"]));
    let facts = chains[0]["facts"].as_array().unwrap();
    assert!(facts.len() == 3 && facts.iter().all(|fact| fact["sentences"][0]["text"].is_string()));
    for narrowed in ["--at 2006-01-01", "--relation founder"] {
        assert!(place.json(&format!("path Larry_Page Chad_Hurley {narrowed}")).is_empty());
    }
    assert!(place.json("path Google Oracle").is_empty());

    let reached = place.json("facts --name Google --via acquirer --relation founder");
    assert_eq!(
        (reached.len(), &reached[0]["a"], &reached[0]["via"]["b"]),
        (1, &json!("Chad Hurley"), &json!("YouTube"))
    );
    assert!(place.json("facts --name YouTube --via acquirer").is_empty());
}

#[test]
fn a_step_reaches_the_other_facts_of_its_own_pair() {
    let place = Place::new();
    place.write(
        "a.txt",
        "Ines Varga founded Lindmark Inc. Ines Varga is the chief executive of Lindmark Inc.",
    );
    place.ok("ingest a.txt --discover");
    place.ok("label --starter business");
    let reached = column(&place, "facts --name Lindmark --via founder", "relation");
    assert_eq!(reached, json!(["chief_executive"]));
}

#[test]
fn an_ignored_name_has_no_facts_though_one_is_confirmed() {
    let place = news();
    let id = place.json("facts --name Oracle")[0]["id"].as_str().unwrap().to_owned();
    place.ok(&format!("facts confirm {id}"));
    place.ok("names ignore Oracle");
    assert!(!place.ok("facts").out.contains("Oracle"));
    place.ok("names ignore Oracle --undo");
    assert_eq!(column(&place, "facts --name Oracle", "verdict"), json!(["confirmed"]));
}

#[test]
fn a_suggested_relation_is_adopted_in_one_step() {
    let place = Place::new();
    let pairs = [
        ("Google", "YouTube"),
        ("Oracle", "Siebel Systems"),
        ("Microsoft", "Skype"),
        ("Adobe", "Macromedia"),
    ];
    let wordings = ["X acquired Y.", "Y was bought by X."].iter().cycle();
    let said = |((a, b), wording): (&(&str, &str), &&str)| json!({"text": wording.replace('Y', "\0").replace('X', a).replace('\0', b)});
    place.write("news.json", pairs.iter().zip(wordings).map(said).collect::<Value>().to_string());
    place.ok("ingest news.json --discover");
    let suggested = place.json("relations --suggest");
    assert_eq!((suggested.len(), &suggested[0]["pairs"]), (1, &json!(4)));
    place.ok(&format!("relations adopt {} buyer", suggested[0]["number"]));
    assert_eq!(place.json("facts --relation buyer").len(), 4);
    assert!(place.json("relations --suggest").is_empty());
    assert_eq!(place.json("classify Oracle Siebel_Systems")[0]["relation"], "buyer");
}

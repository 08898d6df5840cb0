//! Click embeddings.

use std::io::Write;

use serde_json::json;

use crate::{Place, eventually};

const TOPICS: [[&str; 4]; 4] = [
    ["distance", "miles", "far", "length"],
    ["meaning", "definition", "define", "means"],
    ["weather", "rain", "forecast", "sunny"],
    ["recipe", "cook", "bake", "oven"],
];

/// Each topic's words lead to its page, whatever else the query says.
pub fn log() -> String {
    let words = TOPICS.iter().flat_map(|topic| topic.map(|word| (word, topic[0])));
    let rows =
        words.flat_map(|(word, page)| (0..20).map(move |n| format!("{word} w{n}\t{page}\t2\n")));
    format!("query\tdocument\tclicks\n{}", rows.collect::<String>())
}

fn trained() -> Place {
    let place = Place::new();
    place.write("clicks.tsv", log());
    place.ok("clicks ingest clicks.tsv");
    place.fails("clicks similar miles", 1, "clicks train");
    place.ok("clicks train");
    place
}

#[test]
fn words_that_lead_to_the_same_page_come_to_mean_the_same() {
    let place = trained();
    for near in place.json("clicks neighbours Miles --top 3") {
        assert!(TOPICS[0].contains(&near["word"].as_str().unwrap()), "{near}");
        assert!(near["variance"].as_f64().unwrap() < 1.0);
    }
    assert_eq!(place.json("clicks similar will_it_rain")[0]["documents"], json!(["weather"]));
    place.write("pairs.tsv", "left\tright\nbake\toven\nbake\tfar\nbake\tzebra\n");
    let scores: Vec<_> = place
        .json("clicks score --from pairs.tsv")
        .iter()
        .map(|row| row["score"].as_f64())
        .collect();
    assert!(scores[0] > scores[1] && scores[1].is_some() && scores[2].is_none(), "{scores:?}");
    place.fails("clicks neighbours zebra", 1, "no evidence");
    let hard = place.json("eval clicks").remove(1);
    assert!(hard["accuracy"].as_f64().unwrap() > 0.95 && hard["tfidf"] == 0.5, "{hard}");
}

#[test]
fn the_seed_alone_decides_the_exported_vectors() {
    let place = trained();
    let vectors = place.ok("clicks export").out;
    assert!(
        vectors.starts_with("36 64\n")
            && vectors.lines().skip(1).all(|line| line.split(' ').count() == 65)
    );
    place.ok("backup copy");
    assert_eq!(place.ok("clicks export --store copy").out, vectors);
    for (seed, is_same) in [(1, false), (0, true)] {
        place.ok(&format!("clicks train --seed {seed}"));
        assert_eq!(place.ok("clicks export").out == vectors, is_same);
    }
}

#[test]
fn clicks_are_taken_back_and_bad_rows_cost_no_others() {
    let place = Place::new();
    place.write(
        "one.csv",
        "query,document,clicks\nIBM,ibm.com,3\nbig  blue,ibm.com,1\nx,y,1.5\nx,y,1.000\n",
    );
    place.fails("clicks ingest one.csv", 3, "line 4");
    assert_eq!(
        ["click_rows", "linked_queries", "rejected"].map(|key| place.status(key)),
        [2, 2, 2]
    );
    place.write("back.csv", "query,document,clicks\nBig Blue,ibm.com,-1\n");
    assert_eq!(place.json("clicks ingest back.csv")[0]["linked_queries"], 0);
    place.fails("clicks train", 1, "nothing to learn");
}

#[test]
fn an_accepted_alias_finds_pairs_in_the_stored_text() {
    let place = Place::new();
    place.write("news.txt", "Big Blue has bought Red Hat.");
    place.ok("watch add IBM Red_Hat");
    place.ok("ingest news.txt");
    place.write(
        "clicks.csv",
        "query,document,clicks\nibm,ibm.com,9\nbig blue,ibm.com,4\nibm stock,ibm.com,5\n\
        laptops,ibm.com,1\nlaptops,shop.example,9\n",
    );
    place.ok("clicks ingest clicks.csv");
    let offered = place.json("clicks aliases");
    assert_eq!(
        (offered.len(), &offered[0]["name"], &offered[0]["alias"]),
        (1, &json!("IBM"), &json!("big blue"))
    );
    place.fails("clicks aliases --accept laptops", 1, "not suggested");
    assert_eq!(place.json("clicks aliases --accept Big_Blue")[0]["pairs"], 2);
}

#[test]
fn a_running_engine_follows_a_log_once_and_keeps_learning() {
    let place = Place::new();
    place.write("logs/now.tsv", log());
    let definition = "[[source]]\nkind = \"clicks\"\npath = \"logs\"\nevery = \"50ms\"\n";
    let server = place.start(definition);
    let knows = |word: &str| {
        (server.send(&format!("GET /v1/clicks/neighbours?word={word}"), "", "").0 == 200)
            .then_some(())
    };
    eventually(|| knows("miles"));
    let mut file = std::fs::File::options().append(true).open(place.path("logs/now.tsv")).unwrap();
    file.write_all(b"kilometres\tdistance\t2\n").unwrap();
    eventually(|| knows("kilometres"));
    server.json("POST /v1/clicks", r#"{"query": "drizzle", "document": "weather", "clicks": 1}"#);
    eventually(|| knows("drizzle"));
    let scores =
        server.json("GET /v1/clicks/score?left=drizzle&right=rain&left=drizzle&right=cook", "");
    assert!(scores["rows"][0]["score"].as_f64() > scores["rows"][1]["score"].as_f64());
    assert_eq!(server.json("POST /v1/clicks/train?dimensions=8", "")["words"], 38);
    assert!(server.send("GET /v1/clicks/export", "", "").1.starts_with("38 8\n"));
    drop(server);

    file.write_all(b"metres\tdistance\t2\n").unwrap();
    std::fs::rename(place.path("logs/now.tsv"), place.path("logs/now.tsv.1")).unwrap();
    place.write("logs/today.tsv", "query\tdocument\tclicks\nroast\trecipe\t1\n");
    let _server = place.start(definition);
    eventually(|| (place.run("clicks neighbours roast").code == 0).then_some(()));
    assert_eq!(place.status("click_rows"), 324);

    let mended =
        std::fs::read_to_string(place.path("logs/now.tsv.1")).unwrap().replace("far w7", "far w77");
    place.write("logs/now.tsv.1", mended + "yards\tdistance\t1\n");
    eventually(|| (place.run("clicks neighbours yards").code == 0).then_some(()));
    assert_eq!(place.status("click_rows"), 325);
}

#[test]
fn similar_queries_are_ranked_by_the_cosine_unless_raw_scores_are_asked_for() {
    let place = trained();
    let scores = |flag: &str| -> Vec<_> {
        let rows = place.json(&format!("clicks similar rain_w3{flag}"));
        rows.iter().map(|row| row["score"].as_f64().unwrap()).collect()
    };
    assert!(scores("").iter().all(|&score| score <= 1.0 + 1e-9));

    assert_ne!(scores(""), scores(" --raw"));
}

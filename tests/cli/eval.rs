//! Measuring, "none fits", and suggestions.

use serde_json::{Value, json};

use crate::Place;

const WORDINGS: [(&str, [&str; 3]); 3] = [
    ("owner", ["has bought", "took over", "now owns"]),
    ("born", ["was born in", "grew up in", "is a native of"]),
    ("spouse", ["is married to", "wed", "fell in love with"]),
];

/// Sixty pairs with two sentences each, and a file of their labels.
fn taught() -> Place {
    let place = Place::new();
    let mut documents = "a,b,text\n".to_owned();
    let mut labels = "a,b,relation,fold\n".to_owned();
    for pair in 0..60 {
        let (relation, wordings) = WORDINGS[pair % 3];
        for wording in [wordings[pair / 3 % 3], wordings[(pair / 3 + 1) % 3]] {
            documents +=
                &format!("A{pair},B{pair},A{pair} {wording} B{pair} on day{}.\n", pair % 7);
        }
        labels += &format!("A{pair},B{pair},{relation},{}\n", pair % 4);
    }
    place.write("documents.csv", documents);
    place.write("labels.csv", labels);
    place.ok("ingest documents.csv");
    place
}

fn column(rows: &[Value], key: &str) -> Value {
    rows.iter().map(|row| row[key].clone()).collect()
}

#[test]
fn every_method_is_scored_at_each_theta_and_number_of_labels() {
    let place = taught();
    let scores = place.json("eval relations labels.csv");
    assert_eq!(
        column(&scores, "method"),
        json!(["vsm", "lra", "clusters", "clusters+itml", "relflow"])
    );
    assert_eq!(column(&scores, "accuracy"), json!([1.0, 1.0, 1.0, 1.0, 1.0]));
    assert!(scores[4]["calibration_error"].as_f64().unwrap() <= 0.15);
    assert_eq!(scores[4]["relations"][0]["pairs"], 20);
    let swept = place.json("eval relations labels.csv --theta 0.5,0.9 --shots 1,5");
    assert_eq!(
        (swept.len(), &swept[19]["theta"], &swept[19]["shots"]),
        (20, &json!(0.9), &json!(5))
    );
    assert!(place.ok("eval relations labels.csv").out.contains("AP@10 divides by"));
    place.fails("eval relations labels.csv --theta 2", 1, "0 to 1");
    assert_eq!(place.status("labels"), 0);
}

#[test]
fn no_label_of_a_test_fold_is_learned_even_if_the_store_has_it() {
    let place = taught();
    let label = |pair: usize| format!("A{pair},B{pair},{},{}\n", WORDINGS[pair % 3].0, pair % 3);
    place.write(
        "apart.csv",
        format!("a,b,relation,fold\n{}", (0..60).map(label).collect::<String>()),
    );
    place.ok("label apart.csv");
    assert_eq!(
        column(&place.json("eval relations apart.csv"), "accuracy"),
        json!([0.0, 0.0, 0.0, 0.0, 0.0])
    );
}

#[test]
fn a_relation_that_was_left_out_is_flagged_and_suggested() {
    let place = taught();
    let labels = std::fs::read_to_string(place.path("labels.csv")).unwrap();
    let known = labels.lines().take(31).filter(|line| !line.contains("spouse"));
    place.write("known.csv", known.collect::<Vec<_>>().join("\n"));
    place.ok("label known.csv");
    let [owner, spouse] =
        ["A57 B57", "A59 B59"].map(|pair| place.json(&format!("classify {pair}")).remove(0));
    assert_eq!(
        [&owner["relation"], &owner["fits"], &spouse["fits"]],
        [&json!("owner"), &json!(true), &json!(false)]
    );
    assert!(spouse["relation"].is_null() && spouse["closest"].is_string());
    let is_spouse =
        |row: &Value| row["a"].as_str().unwrap()[1..].parse::<usize>().unwrap() % 3 == 2;
    assert!(place.json("label --suggest --top 4").iter().any(is_spouse));
    assert_eq!(
        column(&place.json("eval relations labels.csv --leave-out"), "flagged"),
        json!([1.0, 1.0, 1.0])
    );
    let start = place.json("eval relations labels.csv --suggest").remove(0);
    assert!(start["suggested"].as_f64() > start["random"].as_f64(), "{start}");
}

#[test]
fn labels_tie_the_clusters_of_one_relation() {
    let place = taught();
    place.ok("label labels.csv");
    let clusters = place.json("clusters");
    let bought =
        clusters.iter().find(|row| row["patterns"][0].as_str().unwrap().contains("bought"));
    let tie = bought.unwrap()["ties"][0]["pattern"].as_str().unwrap();
    assert!(["took", "now", "owns"].iter().any(|word| tie.contains(word)), "{tie}");
}

#[test]
fn analogies_are_answered_from_inflected_common_words_in_either_format() {
    let place = Place::new();
    place.write(
        "text.txt",
        "Masons work with stones. Carpenters work with wood. A teacher talks to pupils. \
        A doctor talks to patients. The soldier dropped his gun.",
    );
    place.ok("ingest text.txt");
    place.write("sat.txt", "# Two questions\n\n1 FROM A TEST\nmason stone n:n\nteacher pupil n:n\ncarpenter wood n:n\nb\n\n\
        ANOTHER\nzebra stripe n:n\nteacher pupil n:n\ndoctor patient n:n\na\n");
    let question = |stem, other, answer| json!({"stem": stem, "choice": [["teacher", "pupil"], other], "answer": answer});
    let questions = [
        question(["mason", "stone"], ["carpenter", "wood"], 1),
        question(["zebra", "stripe"], ["doctor", "patient"], 0),
    ];
    place.write("same.jsonl", format!("{}\n{}\n", questions[0], questions[1]));
    let scores = place.json("eval analogies sat.txt same.jsonl");
    for (key, value) in
        [("coverage", 0.5), ("accuracy_answered", 1.0), ("accuracy", 0.5), ("chance", 0.5)]
    {
        assert_eq!(column(&scores, key), json!([value, value]), "{key}");
    }
    place
        .write("bad.jsonl", format!("{}\n{}\n", questions[0], question(["a", "b"], ["c", "d"], 2)));
    place.fails("eval analogies bad.jsonl", 3, "line 2");
}

#[test]
fn a_suggestion_shows_the_sentences_that_relate_its_names() {
    let place = Place::new();
    let texts = ["Rain hit Peru, Fiji, Chile and Cuba.", "Peru sued Chile.", "Peru warned Chile."];
    place
        .write("news.jsonl", texts.map(|text| json!({ "text": text }).to_string() + "\n").concat());
    place.write("names.txt", "Peru\nChile\n");
    place.ok("ingest news.jsonl --entities names.txt");
    let suggested = place.json("label --suggest").remove(0);
    let sentences = suggested["sentences"].as_array().unwrap();
    let mut shown: Vec<_> = sentences.iter().map(|one| one["text"].as_str().unwrap()).collect();
    shown[..2].sort_unstable();
    assert_eq!(shown, [texts[1], texts[2], texts[0]]);
}

#[test]
fn neighbours_in_a_list_are_suggested_last() {
    let place = Place::new();
    let listed = ["on Monday", "again", "all week"].map(|news| {
        let text = format!("Rain hit Chad, Mali, Niger, Togo and Benin {news}.");
        json!({ "text": text }).to_string() + "\n"
    });
    place.write("news.jsonl", listed.concat() + r#"{"text": "Peru has sued Chile."}"#);
    place.write("names.txt", "Chad\nMali\nNiger\nTogo\nBenin\nPeru\nChile\n");
    place.ok("ingest news.jsonl --entities names.txt");
    let suggested = place.json("label --suggest --top 4");
    let has = |at: usize, name: &str| suggested[at]["a"] == name || suggested[at]["b"] == name;
    assert_eq!(suggested.len(), 4);
    assert!(has(0, "Peru"), "{suggested:?}");
}

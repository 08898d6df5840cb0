//! Questions and their answers.

use crate::Place;

#[test]
fn the_demo_suggests_commands_that_work_on_its_store() {
    let place = Place::new();
    let demo = place.ok("demo").out;
    assert!(demo.contains("model-written") && demo.contains("chief_executive"), "{demo}");
    let suggestions: Vec<_> =
        demo.lines().filter_map(|line| line.split_once(" --store ")).collect();
    assert!(suggestions.len() >= 4);
    for (_, command) in suggestions {
        let parts = command
            .split('\'')
            .enumerate()
            .map(|(at, part)| if at % 2 == 1 { part.replace(' ', "_") } else { part.into() });
        assert!(!place.ok(&format!("--store {}", parts.collect::<String>())).out.is_empty());
    }
    Place::filled().fails("demo --store .relflow", 1, "holds your own documents");
}

#[test]
fn answers_come_with_their_evidence() {
    let place = Place::filled();
    let like = place.json("like adobe MACROMEDIA --top 1");
    assert_eq!(
        [&like[0]["a"], &like[0]["b"], &like[0]["pattern"]],
        ["Google", "YouTube", "X agreed to buy Y"]
    );
    assert_eq!(
        [&like[0]["sentence"]["url"], &like[0]["sentence"]["time"]],
        ["https://example.org/1", "2006-10-09"]
    );
    assert_eq!(place.json("analogy Einstein Ulm Mozart")[0]["answer"], "Salzburg");
    assert!(place.json("sim Einstein Ulm Mozart Salzburg")[0]["similarity"].as_f64() > Some(0.98));
    assert!(place.json("sim Einstein Ulm Google YouTube")[0]["similarity"].as_f64().unwrap() < 0.3);
    assert!(place.ok("explain Einstein Ulm").out.contains("X was born in Y"));
    assert!(place.ok("clusters").out.contains("X agreed to buy Y"));
    assert_eq!(place.json("entity Ulm")[0]["b"], "Einstein");
}

#[test]
fn classify_answers_every_row_in_order() {
    let place = Place::filled();
    place.fails("classify Google YouTube", 1, "no relation is labelled");
    place.write(
        "labels.csv",
        "a,b,relation,fold\nAdobe,Macromedia,owner,0\nMozart,Salzburg,birthplace,1\n",
    );
    place.ok("label labels.csv");
    place.write("ask.csv", "a,b\nEinstein,Ulm\nNobody,Ulm\nGoogle,YouTube\n");
    let relations: Vec<_> = place
        .json("classify --from ask.csv")
        .iter()
        .map(|row| row["relation"].to_string())
        .collect();
    assert_eq!(relations, ["\"birthplace\"", "null", "\"owner\""]);
    place.ok("label --remove Adobe Macromedia");
    let unfitting = &place.json("classify Google YouTube")[0];
    assert!(unfitting["relation"].is_null() && unfitting["closest"] == "birthplace");
}

#[test]
fn no_evidence_gives_no_score() {
    let place = Place::filled();
    place.fails("like Gogle YouTube", 1, "did you mean \"Google\"");
    place.fails(
        "sim Google Ulm Adobe Macromedia",
        1,
        "no evidence for Google : Ulm: no sentence names both",
    );
    assert!(!place.run("like Gargoyle YouTube").err.contains("did you mean"));
    assert!(!place.run("like Adele YouTube").err.contains("did you mean"));
    place.fails("like Google", 2, "Usage");
    Place::new().fails("status", 1, "no store at");
}

#[test]
fn an_ingest_without_pairs_says_why_and_a_later_name_applies_to_it() {
    let place = Place::new();
    place.write("a.txt", "Big Blue bought Red Hat.");
    place.fails("ingest a.txt", 0, "nothing is watched");
    place.fails("ingest a.txt --discover", 0, "`like` needs 3 sentences");
    place.ok("watch add IBM --alias Big_Blue");
    place.ok("watch add Red_Hat");
    assert_eq!(place.json("explain big_blue Red_Hat")[0]["a"], "IBM");
    assert_eq!(
        place.json("watch list")[0]["matches"],
        serde_json::json!({"IBM": 0, "Big Blue": 1})
    );
    place.ok("watch remove Big_Blue");
    assert_eq!(place.status("pairs"), 0);
}

#[test]
fn exports_read_back_and_run_no_formula() {
    let (place, copy) = (Place::filled(), Place::new());
    place.ok("label Adobe Macromedia =owner");
    assert!(place.ok("export labels").out.contains("Adobe,Macromedia,'=owner"));
    for (what, file) in [("documents", "d.jsonl"), ("labels", "l.csv")] {
        copy.write(file, place.ok(&format!("export {what}")).out);
    }
    copy.write("names.txt", std::fs::read(place.path("names.txt")).unwrap());
    copy.ok("ingest d.jsonl --entities names.txt");
    copy.ok("label l.csv");
    for what in ["counts", "labels", "documents", "vectors", "metric"] {
        let [one, other] = [&place, &copy].map(|place| place.json(&format!("export {what}")));
        assert!(!one.is_empty() && one == other, "{what}");
    }
}

#[test]
fn removing_a_label_with_dates_leaves_its_other_periods() {
    let place = Place::filled();
    place.ok("label Google YouTube rival --until 2006");
    place.ok("label Google YouTube rival --from 2020");
    assert_eq!(place.json("label --remove Google YouTube rival --from 2020")[0]["labels"], 1);
    assert_eq!(place.json("label --remove Google YouTube")[0]["labels"], 0);
}

#[test]
fn accuracy_takes_two_relations_and_counts_an_only_label_as_missed() {
    let place = Place::filled();
    place.ok("label Google YouTube owner");
    assert!(place.json("label Adobe Macromedia owner")[0]["accuracy"].is_null());
    assert_eq!(place.json("label Einstein Ulm birthplace")[0]["accuracy"], 2.0 / 3.0);
    assert_eq!(place.json("label Mozart Salzburg birthplace")[0]["accuracy"], 1.0);
}

#[test]
fn a_relation_that_does_not_fit_is_shown_without_a_confidence() {
    let place = Place::filled();
    place.ok("label Google YouTube owner");
    for (question, fits) in [("Einstein Ulm", false), ("Adobe Macromedia", true)] {
        let name = question.split(' ').next().unwrap();
        for line in ["classify", "explain"]
            .map(|verb| format!("{verb} {question}"))
            .into_iter()
            .chain([format!("entity {name}")])
        {
            assert_eq!(place.json(&line)[0]["fits"], fits, "{line}");
            assert_eq!(place.ok(&line).out.contains(" fits"), !fits, "{line}");
        }
    }
}

#[test]
fn a_label_that_overrules_another_says_so() {
    let place = Place::filled();
    place.fails("label Google YouTube rival", 0, "Stored 1 label.");
    place.fails("label google youtube rival", 0, "Stored 1 label.");
    place.fails("label Google YouTube owner", 0, "in place of \"rival\" for google : youtube.");
}

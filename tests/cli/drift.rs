//! Drift from the command line.

use crate::Place;

fn demo() -> Place {
    let place = Place::new();
    assert!(place.ok("demo --store .relflow").out.contains(" changed 20"));
    place
}

#[test]
fn findings_are_filtered_reviewed_and_scored() {
    let place = demo();
    let changed = place.json("drift --kind changed");
    assert_eq!(changed.len(), 4);
    assert_eq!(place.json("drift --kind changed --group person")[0]["a"], "Jeff Bezos");
    assert_eq!(place.json("drift --kind changed --name sprint --since 2018").len(), 1);
    assert_eq!(place.json("drift --kind changed --name sprint --until 2017").len(), 0);
    place.fails("drift --group planets", 1, "no watched name is in the group");
    place.fails("drift --sensitivity 2", 1, "at most 0.5");

    place.ok(&format!("drift dismiss {}", changed[0]["id"].as_str().unwrap()));
    place.ok(&format!("drift confirm {}", changed[1]["id"].as_str().unwrap()));
    place.ok("refit");
    let left = place.json("drift --kind changed");
    assert_eq!((left.len(), left[0]["verdict"].as_str()), (3, Some("confirmed")));
    place.fails("drift confirm nope", 1, "there is no finding");

    let when = place.json("drift T-Mobile Sprint --kind changed --dismissed")[0]["time"].clone();
    place.write(
        "truth.csv",
        format!(
            "a,b,changed\nT-Mobile,Sprint,{when}\nGoogle,YouTube,\nAdobe,Macromedia,2010-01-01\n"
        ),
    );
    let score = place.json("eval drift truth.csv").remove(0);
    assert_eq!(
        [
            &score["changes"],
            &score["found"],
            &score["steady"],
            &score["false_alarms"],
            &score["alerted"]
        ],
        [2, 1, 1, 0, 1]
    );
}

#[test]
fn one_pair_has_a_timeline_two_periods_or_a_word_on_being_thin() {
    let place = demo();
    let years = place.json("timeline T-Mobile Sprint --every year");
    assert_eq!(years.iter().map(|year| year["snippets"].as_u64().unwrap()).sum::<u64>(), 28);
    assert!(place.ok("timeline T-Mobile Sprint").out.contains("◆ changed 2020"));
    assert_eq!(
        place.ok("timeline T-Mobile Sprint --every year --csv").out.lines().count(),
        years.len() + 1
    );
    let periods = place.json("explain T-Mobile Sprint --compare 2019");
    assert_eq!([&periods[0]["snippets"], &periods[1]["snippets"]], [14, 14]);
    let thin = place.ok("drift Google YouTube").out;
    assert!(thin.contains("too thin to test") && thin.contains("[2006-"), "{thin}");
}

const PAGES: &str = r#"{"id":1,"time":"2020-01-01","a":"Acme","b":"Globex","text":"Acme competes with Globex."}
{"id":1,"time":"2021-01-01","a":"Acme","b":"Globex","text":"Acme owns Globex <b>[x](y)</b>.","url":"javascript:x"}
"#;

#[test]
fn a_digest_keeps_web_text_as_text() {
    let place = Place::new();
    place.write("pages.jsonl", PAGES);
    place.ok("ingest pages.jsonl");
    let digest = place.ok("digest --since 2020-06-01").out;
    assert!(
        digest.contains("## Acme : Globex") && digest.contains("**before:** X competes with Y"),
        "{digest}"
    );
    assert!(digest.contains(r"&lt;b>\[x\](y)&lt;/b>. (javascript:x)"), "{digest}");
    assert!(place.ok("digest --since 2022").out.contains("0 findings"));
}

#[test]
fn run_writes_each_alert_once() {
    let place = Place::new();
    place.write("pages.jsonl", PAGES);
    let definition = concat!(env!("CARGO_MANIFEST_DIR"), "/dataflows/countries.toml");
    let [first, second] = [(); 2].map(|()| {
        let input = std::fs::File::open(place.path("pages.jsonl")).unwrap();
        let output = place.command("run --json").arg(definition).stdin(input).output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    });
    let alert: serde_json::Value = serde_json::from_str(&first).unwrap();
    assert_eq!((&alert["id"], &*second), (&place.json("drift")[0]["id"], ""));
}

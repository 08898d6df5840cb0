//! Drift from the command line.

use serde_json::json;

use crate::{Mock, Place, Reply, eventually};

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
    let latest = changed.iter().max_by_key(|finding| finding["time"].as_str()).unwrap();
    assert_eq!(&place.json("drift --kind changed --sort date --top 1")[0], latest);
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
{"id":1,"time":"2021-01-01","a":"Acme","b":"Globex","text":"Acme owns Globex &lt;b>[x](y)&lt;/b>.","url":"javascript:x"}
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

/// A year in which Norland and Sudria meet once a month, and a week of war from 2021-03-01.
fn border_war() -> Place {
    let item = |time: String, text: String| {
        format!("{}\n", json!({"time": time, "text": text, "url": "https://example.org/?a&b"}))
    };
    let mut news = String::new();
    for month in 1..=12 {
        let text = format!("Norland and Sudria meet for talks on {}.", GOODS[month % GOODS.len()]);
        news += &item(format!("2020-{month:02}-10"), text);
    }
    for (day, text) in (1..).zip(WAR) {
        news += &item(format!("2021-03-{day:02}"), text.into());
    }
    let summit = "Leaders of Norland, Estia, Vestra and Ormia pose for a picture.";
    news += &item("2020-06-20".into(), summit.into());

    let place = Place::new();
    place.write("news.jsonl", news);
    place.write("names.txt", "Norland\nSudria\nEstia\nVestra\nOrmia\n");
    place.ok("ingest news.jsonl --entities names.txt");
    place
}

const GOODS: [&str; 4] = ["grain", "fish", "timber", "water"];
const WAR: [&str; 6] = [
    "Norland invades Sudria at dawn.",
    "Sudria shells two ports that Norland holds.",
    "Norland bombs the bridges that Sudria built.",
    "Sudria strikes a convoy that Norland sent.",
    "Norland attacks Sudria from the sea.",
    "Sudria ambushes Norland at <b>night</b>.",
];

#[test]
fn a_sudden_turn_has_its_day_its_direction_and_a_headline() {
    let place = border_war();
    let [turn] = &place.json("drift --direction worse")[..] else { panic!() };
    assert_eq!([&turn["time"], &turn["kind"]], ["2021-03-01", "changed"]);
    assert_eq!(turn["headline"]["text"], WAR[0]);
    assert!(turn["tone"].as_f64() < Some(-0.5), "{turn}");
    assert_eq!(place.json("drift --direction better").len(), 0);

    let years = place.json("timeline Norland Sudria --every year");
    assert!(years[0]["tone"].as_f64() >= Some(0.0) && years[1]["tone"].as_f64() < Some(0.0));
}

#[test]
fn a_summit_is_one_finding() {
    let appeared = border_war().json("drift --kind appeared");
    assert_eq!((appeared.len(), appeared[0]["also"].as_array().unwrap().len()), (1, 5));
}

#[test]
fn a_digest_has_the_turn_and_nothing_from_after_its_period() {
    let place = border_war();
    let early = place.ok("digest --since 2021-02-25 --until 2021-03-03").out;
    assert!(early.contains("## Worsened\n\n### Norland : Sudria\n\n> 2021-03-01: "), "{early}");
    let rows = place.json("digest --since 2021-02-25 --until 2021-03-03");
    assert!(rows.len() == 1 && !rows[0].to_string().contains("2021-03-04"), "{rows:?}");
    assert!(place.ok("digest --since 2021-02 --until 2021-02-28").out.contains("0 findings"));

    let page = place.ok("digest --since 2021 --html").out;
    assert!(page.contains(r#"<a href="https://example.org/?a&amp;b">"#), "{page}");
}

#[test]
fn a_verdict_is_filtered_exported_kept_without_its_finding_and_cleared() {
    let place = border_war();
    let id = place.json("drift --direction worse")[0]["id"].as_str().unwrap().to_owned();
    place.ok(&format!("drift confirm {id}"));
    assert_eq!(place.json("export findings")[0]["verdict"], "confirmed");

    for document in place.json("export documents") {
        if document["time"].as_str() > Some("2021-03-01") {
            place.ok(&format!("forget {}", document["id"].as_str().unwrap()));
        }
    }
    assert_eq!(place.json("drift --verdict confirmed")[0]["id"], id);
    place.ok(&format!("drift clear {id}"));
    assert_eq!(place.json("drift --kind changed,surge").len(), 0);
}

#[test]
fn facts_that_give_way_to_others_are_a_change_in_their_words() {
    let place = Place::new();
    let texts = [
        "Norvane competes with Tellwick.",
        "Tellwick is a rival of Norvane.",
        "Norvane competes with Tellwick on price.",
        "Norvane bought Tellwick.",
        "Tellwick was acquired by Norvane.",
        "Norvane completed its takeover of Tellwick.",
    ];
    let row = |(month, text)| format!("2020-{month:02}-01,Norvane,Tellwick,{text}\n");
    place.write(
        "news.csv",
        format!("time,a,b,text\n{}", (1..).zip(texts).map(row).collect::<String>()),
    );
    place.ok("ingest news.csv");
    assert_eq!(place.json("drift --kind changed").len(), 0);

    place.ok("label --starter rival acquirer");
    let [change] = &place.json("drift --kind changed")[..] else { panic!() };
    assert_eq!(change["time"], "2020-04-01");
    assert_eq!(
        [&change["facts"][0]["relation"], &change["facts"][1]["relation"]],
        ["rival", "acquirer"]
    );
    assert!(place.ok("drift").out.contains("rival, then acquirer"));
}

#[test]
fn run_sends_digests_on_a_schedule() {
    let place = Place::new();
    let hook = Mock::start(|_, _| Reply::ok(""));
    let digest = format!("[digest]\nevery = \"1s\"\nfolder = \"out\"\nwebhook = {:?}", hook.url);
    let _server = place.start(&digest);
    eventually(|| std::fs::read_dir(place.path("out")).ok()?.nth(1)?.ok());
    let posted = eventually(|| hook.requests("").pop());
    assert!(posted.body.contains("# Briefing, "), "{}", posted.body);

    place.write("bad.toml", "[digest]\nevery = \"1d\"");
    place.fails("run bad.toml", 1, "needs a `folder` or a `webhook`");
}

#[test]
fn allies_who_strike_a_third_have_not_fallen_out() {
    let pact = |month: usize| {
        let text =
            format!("Norland and Estia sign an agreement on {}.", GOODS[month % GOODS.len()]);
        json!({"time": format!("2020-{month:02}-10"), "text": text})
    };
    let strikes = [
        "Norland and Estia launch airstrikes on Sudria.",
        "Warplanes of Norland and Estia bomb two ports in Sudria.",
        "Norland and Estia strike missile sites in Sudria, killing ten.",
        "Forces from Norland and Estia attack rebels in Sudria.",
        "Sudria condemns the attacks by Norland and Estia.",
    ];
    let strike = |(day, text)| json!({"time": format!("2021-03-0{day}"), "text": text});
    let news: Vec<_> = (1..=12).map(pact).chain((1..).zip(strikes).map(strike)).collect();
    let place = Place::new();
    place.write("news.json", json!(news).to_string());
    place.write("names.txt", "Norland\nEstia\nSudria\n");
    place.ok("ingest news.json --entities names.txt");
    let worse = |pair| {
        let rows = place.json(&format!("drift {pair}"));
        rows.iter().any(|row| row["direction"] == "worse")
    };
    assert!(worse("Norland Sudria") && !worse("Norland Estia"));
}

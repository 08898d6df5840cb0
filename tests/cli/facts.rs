//! From text and a few lessons to a dated table of facts.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::{Mock, Place, Reply, eventually};

/// A document's id, its day in 2020 as `MM-DD`, and its text.
type Item<'a> = (&'a str, &'a str, &'a str);

const NEWS: &[Item] = &[
    ("talks", "01-10", "Norvane Corp is in talks to buy Tellwick Inc."),
    ("deal", "02-10", "Norvane Corp agreed to buy Tellwick Inc."),
    ("done", "03-10", "Tellwick Inc was acquired by Norvane Corp."),
    ("bid", "01-20", "Orbix Ltd bids for Brantley Corp."),
    ("off", "02-20", "Orbix Ltd dropped its bid for Brantley Corp."),
    ("once", "04-01", "Kelda Corp bought Dunmore Inc."),
    ("suit", "04-02", "Kelda Corp sued Dunmore Inc."),
    ("rival", "04-03", "Orbix Ltd competes with Kelda Corp."),
    ("idle", "04-04", "Shares of Orbix Ltd fell while Norvane Corp was closed."),
    ("head", "05-01", "Anna Rask is the chief executive of Kelda Corp."),
    ("next", "09-01", "Kelda Corp appointed Peter Dahl as chief executive."),
];

fn lines(items: &[Item]) -> String {
    let line =
        |(id, day, text): &Item| json!({"id": id, "time": format!("2020-{day}"), "text": text});
    items.iter().map(|item| format!("{}\n", line(item))).collect()
}

fn ingest(place: &Place, items: &[Item]) {
    place.write("news.jsonl", lines(items));
    place.ok("ingest news.jsonl --discover");
}

fn taught() -> Place {
    let place = Place::new();
    ingest(&place, NEWS);
    place.ok("label --starter acquirer rival sued --starter=chief_executive");
    place
}

/// Each listed fact as the first words of its names, its relation and its status. They are sorted.
fn table(place: &Place, arguments: &str) -> Vec<String> {
    let word =
        |fact: &Value, key| fact[key].as_str().unwrap().split(' ').next().unwrap().to_owned();
    let facts = place.json(format!("facts {arguments}").trim());
    let mut rows: Vec<_> = facts
        .iter()
        .map(|fact| ["a", "relation", "b", "status"].map(|key| word(fact, key)).join(" "))
        .collect();
    rows.sort();
    rows
}

fn takeover_of(place: &Place, name: &str) -> Value {
    place.json(&format!("facts --relation acquirer --name {name} --sentences all")).remove(0)
}

#[test]
fn starters_alone_give_directed_dated_facts_from_single_sentences() {
    let place = taught();
    assert_eq!(
        table(&place, ""),
        [
            "Anna chief_executive Kelda ended",
            "Kelda acquirer Dunmore asserted",
            "Kelda rival Orbix asserted",
            "Kelda sued Dunmore asserted",
            "Norvane acquirer Tellwick asserted",
            "Orbix acquirer Brantley denied",
            "Peter chief_executive Kelda asserted",
        ]
    );
    let term = &place.json("facts --name Anna_Rask")[0];
    assert_eq!([&term["from"], &term["until"]], ["2020-05-01", "2020-09-01"]);
}

#[test]
fn talks_and_completion_are_one_fact_and_the_past_never_reads_the_future() {
    let place = taught();
    let deal = takeover_of(&place, "Tellwick");
    assert_eq!(
        deal["history"],
        json!([
            {"time": "2020-01-10", "status": "planned", "when": null},
            {"time": "2020-03-10", "status": "asserted", "when": "2020-03"},
        ])
    );
    assert_eq!(
        [&deal["documents"], &deal["sentences"][0]["document"]],
        [&json!(3), &json!("done")]
    );

    assert_eq!(
        table(&place, "--at 2020-02-10"),
        ["Norvane acquirer Tellwick planned", "Orbix acquirer Brantley planned"]
    );
    assert_eq!(place.json("facts --at 2020-02-10 --name Tellwick")[0]["documents"], 2);
    assert_eq!(
        table(&place, "--since 2020-06-01"),
        ["Anna chief_executive Kelda ended", "Peter chief_executive Kelda asserted"]
    );
}

#[test]
fn a_fact_has_the_dates_and_values_of_its_text() {
    let place = taught();
    let items = [
        ("big", "10-01", "Hollis Corp bought Varley Inc for $2.1 billion in 2006."),
        ("small", "10-02", "Hollis Corp agreed to buy Pellam Ltd for 300 million euros."),
        ("term", "10-03", "Ida Lund was chief executive of Hollis Corp from 2010 to 2015."),
    ];
    place.write("more.jsonl", lines(&items));
    place.ok("ingest more.jsonl");
    let largest = place.json("facts --relation acquirer --sort amount --top 2");
    assert_eq!(
        largest[0]["amount"],
        json!({"value": 2.1e9, "currency": "USD", "text": "$2.1 billion"})
    );
    assert_eq!([&largest[0]["began"], &largest[0]["sentences"][0]["when"]], ["2006", "2006"]);
    assert_eq!([&largest[1]["amount"]["currency"], &largest[1]["stage"]], ["EUR", "agreed"]);
    assert_eq!(table(&place, "--min-amount 1e9"), ["Hollis acquirer Varley asserted"]);

    let held = ["Hollis acquirer Varley asserted", "Ida chief_executive Hollis ended"];
    assert_eq!(table(&place, "--on 2012-06-01"), held);
    assert_eq!(table(&place, "--on 2005-06-01"), [""; 0]);
    assert_eq!(table(&place, "--name Hollis --role executive"), held[1..]);
    assert!(place.ok("export graph --name Varley").out.contains(",2006,,2100000000.0,USD,"));
}

#[test]
fn a_completed_takeover_ends_rival_bids_and_says_so() {
    let place = taught();
    let items = [("counterbid", "02-15", "Hollis Corp made a bid for Tellwick Inc.")];
    place.write("more.jsonl", lines(&items));
    place.ok("ingest more.jsonl");
    let bid = place.json("facts --name Hollis").remove(0);
    assert_eq!([&bid["status"], &bid["until"]], ["denied", "2020-03-10"]);
    assert_eq!(
        [&bid["ended_by"]["a"], &bid["ended_by"]["sentence"]["document"]],
        ["Norvane", "done"]
    );
    assert_eq!(place.json("facts --name Hollis --at 2020-03-01")[0]["stage"], "offered");
}

#[test]
fn a_head_of_state_and_a_head_of_government_hold_different_posts() {
    let place = Place::new();
    let items = [
        ("1", "01-10", "Anna Rask is the president of Finland."),
        ("2", "02-10", "Peter Dahl is the prime minister of Finland."),
        ("3", "09-10", "Ida Lund was sworn in as prime minister of Finland."),
    ];
    place.write("news.jsonl", lines(&items));
    place.ok("ingest news.jsonl --discover");
    place.ok("label --starter world");
    let sitting = ["Anna leader_of Finland asserted", "Ida leader_of Finland asserted"];
    assert_eq!(table(&place, "--status asserted"), sitting);
}

#[test]
fn an_edit_retracts_at_once() {
    let place = taught();
    place.write("edit.jsonl", lines(&[("once", "10-01", "Kelda Corp had a quiet year.")]));
    place.ok("ingest edit.jsonl --no-refit");
    assert_eq!(table(&place, "--name Dunmore"), ["Kelda sued Dunmore asserted"]);
    assert_eq!(table(&place, "--status withdrawn"), ["Kelda acquirer Dunmore withdrawn"]);
    assert_eq!(table(&place, "--name Dunmore --at 2020-06").len(), 2);
}

#[test]
fn a_starter_reads_the_same_in_any_store_and_whatever_else_is_decided() {
    let small = taught();
    let expected = takeover_of(&small, "Tellwick");

    let place = taught();
    let deal = |n| json!({"id": format!("deal {n}"), "text": format!("Buyer{n} Corp bought Target{n} Inc.")});
    place.write("deals.jsonl", (0..300).map(|n| format!("{}\n", deal(n))).collect::<String>());
    place.ok("ingest deals.jsonl");
    let takeovers = || place.json("facts --relation acquirer");
    let before = takeovers();
    assert_eq!(before.len(), 303);

    let is_plain = |fact: &&Value| fact["a"].as_str().unwrap().starts_with("Buyer");
    let ids: Vec<_> =
        before.iter().filter(is_plain).take(100).map(|fact| fact["id"].as_str().unwrap()).collect();
    place.ok(&format!("facts confirm {}", ids.join(" ")));
    place.ok("label Orbix Norvane neighbour");
    place.ok("refit");
    let undecided: Vec<_> =
        takeovers().into_iter().filter(|fact| fact["verdict"].is_null()).collect();
    assert_eq!(undecided.len(), 203);
    assert!(undecided.iter().all(|fact| before.contains(fact)));
    assert_eq!(takeover_of(&place, "Tellwick"), expected);
}

#[test]
fn a_starter_keeps_its_facts_under_another_name_until_it_is_switched_off() {
    let place = taught();
    place.ok("relations rename sued plaintiff");
    assert_eq!(table(&place, "--relation plaintiff"), ["Kelda plaintiff Dunmore asserted"]);
    place.ok("label --starter sued --remove");
    assert!(table(&place, "").iter().all(|fact| !fact.contains("plaintiff")));
    place.fails("label --starter sued --remove", 1, "no such starter is switched on");
}

#[test]
fn a_nationality_stands_for_its_country_and_a_sentence_gives_its_price() {
    let place = Place::new();
    ingest(
        &place,
        &[("deal", "01-10", "Swiss drugmaker Norvane AG bought Tellwick Inc for $40 million.")],
    );
    place.ok("label --starter");
    assert_eq!(
        table(&place, ""),
        ["Norvane acquirer Tellwick asserted", "Norvane based_in Switzerland asserted"]
    );
    assert_eq!(takeover_of(&place, "Tellwick")["sentences"][0]["amount"], "$40 million");
    place.ok("watch add Helvetia --alias Switzerland");
    assert_eq!(table(&place, "--name Helvetia"), ["Norvane based_in Helvetia asserted"]);
}

#[test]
fn a_phrase_teaches_a_relation_that_no_starter_has() {
    let place = Place::new();
    ingest(&place, NEWS);
    ingest(&place, &[("audit", "06-01", "Orbix Ltd has audited Brantley Corp.")]);
    place.ok("label --phrase X_audits_Y auditor");
    assert_eq!(table(&place, ""), ["Orbix auditor Brantley asserted"]);
    place.fails("label --phrase X_audits auditor", 1, "must have X and Y once each");
    place.fails("label --starter sports", 1, "business");
}

#[test]
fn labels_keep_or_replace_other_relations_and_say_when_they_meet_no_sentence() {
    let place = Place::new();
    ingest(&place, NEWS);
    place.ok("label Kelda Dunmore owner");
    place.ok("label Kelda Dunmore plaintiff --add");
    let confirmed = |place| table(place, "--verdict confirmed");
    assert_eq!(
        confirmed(&place),
        ["Kelda owner Dunmore asserted", "Kelda plaintiff Dunmore asserted"]
    );
    place.ok("label Kelda Dunmore none");
    assert_eq!(confirmed(&place), [""; 0]);
    assert!(place.ok("label Kelda Tellwick owner").err.contains("no sentence"));
}

#[test]
fn a_verdict_survives_refits_and_can_be_cleared() {
    let place = taught();
    let id = takeover_of(&place, "Dunmore")["id"].as_str().unwrap().to_owned();
    place.ok(&format!("facts reject {id}"));
    place.ok("refit");
    assert_eq!(table(&place, "--name Dunmore"), ["Kelda sued Dunmore asserted"]);
    assert_eq!(table(&place, "--verdict rejected"), ["Kelda acquirer Dunmore asserted"]);

    place.ok(&format!("facts confirm {id}"));
    let fact = takeover_of(&place, "Dunmore");
    assert_eq!([&fact["verdict"], &fact["confidence"]], [&json!("confirmed"), &json!(1.0)]);
    place.ok(&format!("facts clear {id}"));
    assert_eq!(takeover_of(&place, "Dunmore")["verdict"], Value::Null);
    place.fails("facts confirm 123", 1, "no fact");
}

#[test]
fn relations_are_renamed_merged_set_and_removed() {
    let place = taught();
    place.ok("relations rename acquirer buyer");
    place.fails("relations rename buyer rival", 1, "already");
    place.ok("relations merge buyer sued");
    place.ok("relations remove rival");
    let relations = place.json("relations");
    let names: Vec<_> = relations.iter().map(|row| &row["relation"]).collect();
    assert_eq!(names, ["buyer", "chief_executive"]);
    assert_eq!(table(&place, "--name Dunmore"), ["Kelda buyer Dunmore asserted"]);
    place.ok("relations set buyer --a-type person");
    assert_eq!(table(&place, "--relation buyer"), [""; 0]);
}

#[test]
fn the_old_answers_lead_with_facts() {
    let place = taught();
    assert_eq!(place.json("explain Tellwick Norvane")[0]["facts"][0]["relation"], "acquirer");
    let shown = place.ok("entity Kelda").out;
    assert!(shown.lines().next().unwrap().contains("STATUS"), "{shown}");
}

#[test]
fn facts_are_measured_on_labelled_documents() {
    let place = taught();
    place.write(
        "gold.csv",
        "document,a,relation,b\nonce,Kelda,acquirer,Dunmore\nidle,Orbix,acquirer,Norvane\n",
    );
    let all = place.json("eval facts gold.csv").pop().unwrap();
    assert_eq!([&all["precision"], &all["recall"]], [1.0, 0.5]);
}

#[test]
fn changes_of_facts_reach_only_those_who_ask() {
    let place = taught();
    let hook = Mock::start(|_, _| Reply::ok(""));
    let server = place.start(&format!(
        "[alerts]\nmin_confidence = 0\nmin_sources = 1\nrelations = [\"acquirer\"]\nwebhook = {:?}",
        hook.url
    ));
    let mut events = BufReader::new(server.open("GET /v1/changes?facts=true", "")).lines();
    let mut next_change = || loop {
        let line = events.next().unwrap().unwrap();
        let event: Value = line.strip_prefix("data: ").unwrap_or("null").parse().unwrap();
        if event["kind"] == "fact" || event["status"].is_object() {
            return event;
        }
    };
    assert!(next_change()["status"].is_object());

    for (item, change, status) in [
        (("new", "10-01", "Brantley Corp plans to buy Hollis Inc."), "began", "planned"),
        (("new", "10-02", "Brantley Corp bought Hollis Inc."), "changed", "asserted"),
        (("new", "10-03", "This story was a mistake."), "withdrawn", "withdrawn"),
        (("more", "10-04", "Brantley Corp sued Orbix Ltd."), "began", "asserted"),
    ] {
        server.json("POST /v1/documents", &lines(&[item]));
        let event = next_change();
        assert_eq!([&event["change"], &event["fact"]["status"]], [change, status]);
    }

    server.json("POST /v1/documents", &lines(&[("last", "10-05", "Orbix Ltd bought Kelda Corp.")]));
    let posted = eventually(|| {
        let alerts =
            hook.requests("").into_iter().map(|request| request.body.parse::<Value>().unwrap());
        let facts: Vec<_> = alerts.filter(|alert| alert["kind"] == "fact").collect();
        (facts.len() == 4).then_some(facts)
    });
    assert!(posted.iter().all(|alert| alert["fact"]["relation"] == "acquirer"));
}

#[test]
fn facts_are_taught_read_and_decided_over_http() {
    let place = Place::new();
    ingest(&place, NEWS);
    let server = place.start("");
    server.json("POST /v1/starters?name=acquirer", "");
    server.json("POST /v1/phrases?phrase=X+sued+Y&relation=plaintiff", "");
    server.json("POST /v1/refit", "");
    let facts = server.json("GET /v1/facts?name=Dunmore", "")["rows"].take();
    assert_eq!(facts, Value::from(place.json("facts --name Dunmore")));
    assert_eq!(facts.as_array().unwrap().len(), 2);

    let id = facts[0]["id"].as_str().unwrap();
    assert_eq!(server.json(&format!("POST /v1/facts/{id}/reject"), "")["verdict"], "rejected");
    assert_eq!(server.send("POST /v1/facts/0/reject", "", "").0, 404);
    assert_eq!(server.send("GET /v1/facts?relation=owner", "", "").0, 404);
    server.json("POST /v1/refit", "");
    let graph = server.send("GET /v1/export/graph?format=turtle", "", "");
    assert_eq!(graph, (200, place.ok("export graph --format turtle").out));
}

//! The HTTP API, alerts, and the command line beside a running engine.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::{Mock, Place, Reply, Running, eventually};

/// A page on a pair that is rewritten from rivals to owner.
fn rewritten(a: &str) -> String {
    let version = |time, verb| json!({"id": a, "time": time, "a": a, "b": "Globex", "text": format!("{a} {verb} Globex.")});
    format!("{}\n{}\n", version("2005-05-01", "competes with"), version("2021-01-01", "owns"))
}

fn serve(place: &Place) -> Running {
    place.launch(place.command("serve --listen 127.0.0.1:0"))
}

#[test]
fn a_write_gives_its_epoch_and_a_read_waits_for_it() {
    let place = Place::filled();
    let server = serve(&place);
    let receipt = server.json(
        "POST /v1/documents",
        "{\"id\":\"n\",\"text\":\"Google agreed to buy Adobe.\"}\noops\n",
    );
    assert_eq!([&receipt["changed"], &receipt["rejected"][0]["line"]], [1, 2]);
    assert_eq!(
        server.json(&format!("GET /v1/status?epoch={}", receipt["epoch"]), "")["documents"],
        5
    );
    server.json("POST /v1/labels", r#"[{"a":"Adobe","b":"Macromedia","relation":"owner"},{"a":"Mozart","b":"Salzburg","relation":"born"}]"#);
    server.json("POST /v1/refit", "");
    assert_eq!(
        server.json("GET /v1/classify?a=Google&b=Adobe", "")["rows"][0]["relation"],
        "owner"
    );
    server.json("DELETE /v1/documents?id=n", "");
    let epoch = &server.json("DELETE /v1/watchlist", r#"{"entities":[{"name":"Ulm"}]}"#)["epoch"];
    assert_eq!(
        server.send(&format!("GET /v1/explain?a=Einstein&b=Ulm&epoch={epoch}"), "", "").0,
        404
    );
    for (request, body) in [
        ("GET /v1/like?a=Google", ""),
        ("GET /v1/status?x=1", ""),
        ("POST /v1/documents", "oops"),
        ("POST /v1/watchlist", "["),
    ] {
        assert_eq!(server.send(request, "", body).0, 400, "{request}");
    }
    assert!(server.send("GET /metrics", "", "").1.contains("relflow_documents 4\n"));
    server.stop();
    assert_eq!(place.status("documents"), 4);
}

#[test]
fn every_read_in_the_description_answers() {
    let place = Place::new();
    place.ok("demo --store .relflow");
    place.write("clicks.tsv", crate::clicks::log());
    place.ok("clicks ingest clicks.tsv");
    place.ok("clicks train");
    let server = serve(&place);
    let values = json!({"query": "far", "word": "far", "left": "far", "right": "rain",
        "a": "T-Mobile", "b": "Sprint", "c": "Google", "d": "YouTube", "name": "Google", "date": "2019",
        "words": "buy", "phrase": "X+sold+Y", "id": place.json("documents --top 1")[0]["id"]});
    let paths = server.json("GET /openapi.json", "")["paths"].take();
    let reads = paths
        .as_object()
        .unwrap()
        .iter()
        .filter(|(_, item)| {
            item["get"]["responses"]["200"]["content"]["application/json"].is_object()
        })
        .filter_map(|(path, item)| Some((path, item["get"]["parameters"].as_array()?)));
    let answered = reads.inspect(|(path, parameters)| {
        let required = parameters
            .iter()
            .filter(|parameter| parameter["required"] == true)
            .filter_map(|parameter| parameter["name"].as_str());
        let query: Vec<_> =
            required.map(|name| format!("{name}={}", values[name].as_str().unwrap())).collect();
        assert!(server.json(&format!("GET {path}?{}", query.join("&")), "").is_object());
    });
    assert_eq!(answered.count(), 34);
}

#[test]
fn other_hosts_and_origins_are_refused_and_a_token_is_required_where_it_is_set() {
    let place = Place::filled();
    place.fails("serve --listen 0.0.0.0:0", 1, "RELFLOW_TOKEN");
    let status = |server: &Running, request, headers| server.send(request, headers, "").0;
    let open = serve(&place);
    assert_eq!(
        ["Host: localhost:1", "Host: example.org", "Origin: http://example.org"].map(|h| status(
            &open,
            "GET /v1/status",
            h
        )),
        [200, 403, 403]
    );
    assert_eq!(status(&open, "GET /v1/status", "Sec-Fetch-Site: cross-site"), 403);
    assert_eq!(status(&open, "POST /internal/request", ""), 401);
    drop(open);
    let mut command = place.command("serve --listen 127.0.0.1:0");
    command.env("RELFLOW_TOKEN", "sesame");
    let closed = place.launch(command);
    assert_eq!(
        ["", "Authorization: Bearer sesamf", "Authorization: Bearer sesame"].map(|h| status(
            &closed,
            "GET /v1/status",
            h
        )),
        [401, 401, 200]
    );
    assert_eq!((status(&closed, "GET /healthz", ""), place.status("documents")), (200, 4.into()));
}

#[test]
fn a_full_queue_answers_429() {
    let place = Place::filled();
    let server = serve(&place);
    let body: String = (0..3000).map(|id| format!("{{\"text\":\"Number {id}.\"}}\n")).collect();
    eventually(|| {
        let statuses = std::thread::scope(|scope| {
            let posts =
                [(); 40].map(|()| scope.spawn(|| server.send("POST /v1/documents", "", &body).0));
            posts.map(|post| post.join().unwrap())
        });
        assert!(
            statuses.contains(&200) && statuses.iter().all(|status| [200, 429].contains(status))
        );
        statuses.contains(&429).then_some(())
    });
    assert_eq!(place.status("documents"), 3004);
}

#[test]
fn clients_that_stall_hold_nobody_up_and_are_let_go() {
    let place = Place::filled();
    let server = serve(&place);
    let stalled = [(); 80].map(|()| {
        let mut stream = server.open("POST /v1/documents", "Content-Length: 9");
        std::io::Write::write_all(&mut stream, b"{").unwrap();
        stream
    });
    let idle = server.connect();
    assert_eq!(server.send("POST /v1/documents", "", r#"{"text":"More."}"#).0, 200);
    assert_eq!(place.ok("watch add Tellwick").err.matches("busy").count(), 0);
    for stream in stalled {
        assert!(std::io::read_to_string(stream).unwrap().contains("body_too_slow"));
    }
    std::io::read_to_string(idle).expect("the server closes it");
}

#[test]
fn the_health_check_fails_while_the_log_takes_no_writes() {
    let place = Place::filled();
    let server = serve(&place);
    let other = rusqlite::Connection::open(place.path(".relflow/log.sqlite")).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(server.send("POST /v1/documents", "", r#"{"text":"More."}"#).0, 500);
    assert_eq!(server.send("GET /healthz", "", "").0, 503);
    assert!(server.json("GET /v1/status", "")["warnings"].to_string().contains("locked"));
    drop(other);
    eventually(|| (server.send("GET /healthz", "", "").0 == 200).then_some(()));
}

#[test]
fn changes_give_the_state_then_alerts_and_resume() {
    let place = Place::new();
    let server = serve(&place);
    let events = |headers| {
        let lines =
            BufReader::new(server.open("GET /v1/changes", headers)).lines().map_while(Result::ok);
        lines.filter_map(|line| serde_json::from_str::<Value>(line.strip_prefix("data: ")?).ok())
    };
    let mut first = events("");
    assert_eq!(first.next().unwrap()["status"]["documents"], 0);
    for name in ["Acme", "Hooli"] {
        server.json("POST /v1/documents", &rewritten(name));
        assert_eq!(first.next().unwrap()["a"], name);
    }
    assert_eq!(events("Last-Event-ID: 1").next().unwrap()["a"], "Hooli");
    assert_eq!(events("").next().unwrap()["drift"].as_array().unwrap().len(), 2);
}

#[test]
fn the_command_line_works_on_a_running_store_and_backs_it_up() {
    let place = Place::filled();
    let _server = serve(&place);
    place.write("more.jsonl", rewritten("Acme"));
    place.ok("ingest more.jsonl");
    place.ok("label Adobe Macromedia owner");
    assert_eq!(place.json("classify Google YouTube")[0]["relation"], "owner");
    place.fails("like Gogle YouTube", 1, "did you mean");
    place.ok(&format!(
        "drift dismiss {}",
        place.json("drift --kind changed")[0]["id"].as_str().unwrap()
    ));
    place.fails("settings theta=0.5", 1, "being written by process");
    place.ok("backup copy");
    assert_eq!(place.json("export counts --store copy"), place.json("export counts"));
    assert_eq!(place.json("drift --kind changed --store copy"), [Value::Null; 0]);
    place.fails("backup copy", 1, "is not empty");
}

#[test]
fn a_webhook_is_retried_until_it_takes_each_alert_even_across_a_restart() {
    let hook = Mock::start(|_, before| Reply::with(if before < 3 { 503 } else { 204 }, "", ""));
    let place = Place::filled();
    let definition = format!(
        "[alerts]\nkinds = [\"changed\"]\nfile = \"alerts.jsonl\"\nwebhook = \"{}/hook\"\n[[alerts.like]]\na = \"Einstein\"\nb = \"Ulm\"",
        hook.url
    );
    let server = place.start(&definition);
    eventually(|| hook.requests("/hook").pop());
    server.stop();
    let server = place.start(&definition);
    server.json("POST /v1/documents", &rewritten("Acme"));
    let posts = eventually(|| {
        Some(hook.requests("/hook"))
            .filter(|posts| posts.last().is_some_and(|last| last.body.contains("Acme")))
    });
    assert!(
        posts[..4].iter().all(|post| post.body == posts[0].body && post.body.contains("Salzburg"))
    );
    server.stop();
    let file = std::fs::read_to_string(place.path("alerts.jsonl")).unwrap();
    assert_eq!(file.lines().collect::<Vec<_>>(), [&posts[0].body, &posts[posts.len() - 1].body]);
}

#[test]
fn retention_erases_old_history_and_nothing_current() {
    let place = Place::filled();
    place.write("more.jsonl", rewritten("Acme"));
    place.ok("ingest more.jsonl");
    let (counts, _) = (place.json("export counts"), place.ok("explain Acme Globex --at 2010"));
    let _server = place.start("[settings]\nretention = \"30d\"");
    eventually(|| (place.run("explain Acme Globex --at 2010").code == 1).then_some(()));
    assert_eq!((place.json("export counts"), place.status("documents")), (counts, 5.into()));
}

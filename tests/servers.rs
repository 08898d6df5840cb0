//! Tests against a real MediaWiki and a real OpenSearch, which each test starts on loopback; in a
//! real browser; with real models; and with the programs that read our graphs.
//! `.ci/install-servers` installs what they need.

#[expect(dead_code, unused_imports, reason = "the other test binary uses the rest")]
mod common;

use std::io::Write;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use common::{Mock, Place, Reply, eventually};
use serde_json::{Value, json};

const MEDIAWIKI: &str = "/usr/share/mediawiki";

/// Dropping it ends the server.
struct Server(Child);

impl Server {
    fn start(command: &mut Command, port: u16) -> Self {
        let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let mut server = Self(child.expect("run .ci/install-servers first"));
        eventually(|| {
            assert!(server.0.try_wait().unwrap().is_none(), "{command:?} has ended");
            std::net::TcpStream::connect(("127.0.0.1", port)).ok()
        });
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Runs one of MediaWiki's maintenance scripts on the wiki in `place`.
fn maintain(place: &Place, line: &str, input: &str) {
    let mut command = Command::new("php");
    command
        .args(format!("{MEDIAWIKI}/maintenance/{line}").split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    command.envs(
        Some(place.path("LocalSettings.php"))
            .filter(|file| file.exists())
            .map(|file| ("MW_CONFIG_FILE", file)),
    );
    let mut child = command.spawn().expect("run .ci/install-servers first");
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn an_edit_on_a_real_wiki_reaches_a_webhook() {
    let (place, port) = (Place::new(), free_port());
    let (folder, url) = (place.path("").display().to_string(), format!("http://127.0.0.1:{port}"));
    let install = format!(
        "--dbtype sqlite --dbpath {folder}data --dbname wiki --confpath {folder} --server {url} --scriptpath="
    );
    maintain(
        &place,
        &format!("install.php {install} --pass test-only-pass-123 TestWiki Admin"),
        "",
    );
    let edit = |text: &str| {
        maintain(
            &place,
            "edit.php -u Admin Acme",
            &format!("'''Acme''' is a company.\n\n== Market ==\n{text}"),
        );
        maintain(&place, "runJobs.php", "");
    };
    edit("Acme supplies [[Globex]].");
    edit("Acme competes with [[Globex]].");
    let mut php = Command::new("php");
    php.args(["-S", &format!("127.0.0.1:{port}"), "-t", MEDIAWIKI])
        .env("MW_CONFIG_FILE", place.path("LocalSettings.php"));
    let (_wiki, hook) = (Server::start(&mut php, port), Mock::start(|_, _| Reply::ok("")));

    let run = place.start(&format!(
        "[web]\ndelay = \"20ms\"\n[watch]\nnames = [\"Acme\", \"Globex\"]\n[alerts]\nwebhook = \"{}\"\n\
         kinds = [\"changed\", \"withdrawn\", \"appeared\"]\n\
         [[source]]\nkind = \"mediawiki\"\nurl = \"{url}/api.php\"\ntitles = [\"Acme\"]\nevery = \"200ms\"",
        hook.url
    ));
    let alert = |number: usize| {
        eventually(|| serde_json::from_str::<Value>(&hook.requests("").get(number)?.body).ok())
    };
    assert_eq!(alert(0)["before"], "X supplies Y");
    edit("Acme owns [[Globex]].");
    let owner = alert(1);
    assert_eq!(
        [&owner["kind"], &owner["before"], &owner["after"]],
        ["changed", "X competes with Y", "X owns Y"]
    );
    assert!(owner["after_sentences"][0]["url"].as_str().unwrap().contains("index.php?oldid="));
    // A move withdraws nothing, so the next alert is that of the deletion.
    let moves = place.path("moves.txt");
    place.write("moves.txt", "Acme|Acme Group\n");
    maintain(&place, &format!("moveBatch.php {}", moves.display()), "");
    eventually(|| {
        place.json("export documents").into_iter().find(|row| row["source"] == "Acme Group")
    });
    assert_eq!(hook.requests("").len(), 2);
    maintain(&place, "deleteBatch.php", "Acme Group\n");
    assert_eq!(alert(2)["kind"], "withdrawn");
    maintain(&place, "undelete.php Acme_Group", "");
    assert_eq!(alert(3)["kind"], "appeared");
    run.stop();

    edit("Acme has bought [[Globex]].");
    place.ok(&format!("fetch Acme Globex --url {url}/api.php"));
    assert!(place.texts().concat().contains("Acme has bought Globex"), "{:?}", place.texts());
    let _run = place.start(&format!("[[source]]\nkind = \"feed\"\nurls = [\"{url}/api.php?action=feedrecentchanges&feedformat=atom\"]"));
    eventually(|| place.json("export documents").into_iter().find(|row| row["title"] == "Acme"));
}

#[test]
fn a_real_opensearch_gives_near_hits_page_by_page_or_else_far_ones() {
    let (place, port) = (Place::new(), free_port());
    let home = std::env::var("RELFLOW_TEST_OPENSEARCH").unwrap_or("/opt/relflow-opensearch".into());
    let data = tempfile::tempdir().unwrap();
    // OpenSearch refuses to run as root.
    let script = format!(
        "[ \"$(id -u)\" = 0 ] && chown nobody \"$HOME\" && as='setpriv --reuid=nobody --regid=nogroup --clear-groups'
         cd \"$HOME\" && exec $as {home}/libexec/opensearch/bin/opensearch -Ediscovery.type=single-node -Enetwork.host=127.0.0.1 \
         -Ehttp.port={port} -Etransport.port={} -Epath.data=\"$HOME\" -Ecluster.routing.allocation.disk.threshold_enabled=false",
        free_port()
    );
    let mut command = Command::new("sh");
    command
        .args(["-c", &script])
        .env("HOME", data.path())
        .env("OPENSEARCH_JAVA_HOME", format!("{home}/lib/jvm"));
    let _server = Server::start(command.env("OPENSEARCH_JAVA_OPTS", "-Xms512m -Xmx512m"), port);

    let near = (0..130).map(|n| format!("Globex bought w{n} Acme Corp."));
    let far = [
        "Acme Corp said on a cold morning that it likes Globex.",
        "Acme big Corp sued Globex.",
        "Hooli said on a cold morning that it likes Globex.",
    ];
    let bulk: String = near
        .chain(far.map(String::from))
        // An index highlights at most a million characters of a document.
        .chain([format!("Initech sued Globex. {}", "More words. ".repeat(100_000))])
        .map(|text| format!("{{\"index\":{{}}}}\n{}\n", json!({"body": text})))
        .collect();
    eventually(|| {
        let mut stream = std::net::TcpStream::connect(("127.0.0.1", port)).ok()?;
        let headers =
            format!("Content-Type: application/x-ndjson\r\nContent-Length: {}", bulk.len());
        write!(stream, "POST /news/_bulk?refresh=true HTTP/1.0\r\n{headers}\r\n\r\n{bulk}").ok()?;
        std::io::read_to_string(stream).ok().filter(|reply| reply.contains("\"errors\":false"))
    });
    let fetch = |pair| {
        format!(
            "fetch {pair} --service opensearch --url http://127.0.0.1:{port}/news --text-field body"
        )
    };
    place.ok(&fetch("Acme_Corp Globex"));
    assert!(place.texts().len() == 130 && place.texts().iter().all(|text| text.contains("bought")));
    place.ok(&fetch("Hooli Globex"));
    assert_eq!(place.texts().last().unwrap(), far[2]);
    place.ok(&fetch("Initech Globex"));
    assert!(place.texts().last().unwrap().starts_with("Initech sued Globex."));
    place.fails(
        &fetch("Hooli Globex").replace("/news", "/none"),
        1,
        "404 Not Found: no such index",
    );
}

#[test]
fn the_console_works_in_chromium() {
    let mut node = Command::new("node");
    node.args([
        "--test",
        "--test-concurrency=1",
        "tests/console/views.test.js",
        "tests/console/facts.test.js",
        "tests/console/teaching.test.js",
        "tests/console/asking.test.js",
    ])
    .env("RELFLOW", env!("CARGO_BIN_EXE_relflow"));
    assert!(node.status().expect("run .ci/install-servers first").success());
}

/// No question here shares a meaningful word with a labelled sentence.
#[test]
#[cfg(feature = "models")]
fn the_real_encoder_knows_synonyms_in_any_order_of_arrival() {
    let said = [
        "Oracle purchased Siebel for billions",
        "Cisco acquired Webex in a cash deal",
        "Intel bought Altera",
        "Marie wed Pierre at a small ceremony",
        "Michelle married Barack",
        "John is the husband of Yoko",
        "Disney completed its takeover of Pixar",
        "Frida became the bride of Diego",
    ];
    let record = |text: &&str| {
        let names: Vec<_> =
            text.split(' ').filter(|word| word.starts_with(char::is_uppercase)).collect();
        format!("{}\n", json!({"id": names[0], "a": names[0], "b": names[1], "text": text}))
    };
    let labels = "a,b,relation\nOracle,Siebel,owner\nCisco,Webex,owner\nIntel,Altera,owner\n\
        Marie,Pierre,spouse\nMichelle,Barack,spouse\nJohn,Yoko,spouse\n";
    let (whole, live) = (Place::new(), Place::new());
    let model = "sentence-transformers/all-MiniLM-L6-v2";
    [&whole, &live].into_iter().for_each(|place| place.write("labels.csv", labels));
    whole.write("all.jsonl", said.iter().map(record).collect::<String>());
    whole.fails("ingest all.jsonl --encoder .", 1, "config.json");
    whole.ok(&format!("ingest all.jsonl --encoder {model}"));
    whole.ok("label labels.csv");
    assert_eq!(whole.json("classify Disney Pixar")[0]["relation"], "owner");
    assert!(
        ["Marie", "Michelle", "John"]
            .contains(&whole.json("like Frida Diego")[0]["a"].as_str().unwrap())
    );
    assert_eq!(whole.json("classify Frida Diego")[0]["relation"], "spouse");

    let server = live.start(&format!("encoder = {model:?}\nlabels = \"labels.csv\""));
    said.iter().rev().for_each(|text| _ = server.json("POST /v1/documents", &record(text)));
    eventually(|| (live.status("encoded") == 8).then_some(()));
    live.ok("refit");
    let distance =
        |place: &Place| place.json("sim Disney Pixar Intel Altera")[0]["distance"].clone();
    assert_eq!(distance(&live), distance(&whole));
    server.stop();

    // What is cached needs no model, and what is forgotten is not cached.
    std::fs::remove_file(live.path(".relflow/checkpoint")).unwrap();
    assert_eq!(distance(&live), distance(&whole));
    std::fs::remove_file(live.path(".relflow/checkpoint")).unwrap();
    let mut rebuild = live.command("forget Frida");
    assert!(rebuild.env("XDG_CACHE_HOME", live.path("empty")).status().unwrap().success());
    let log = rusqlite::Connection::open(live.path(".relflow/log.sqlite")).unwrap();
    assert_eq!(log.query_row("SELECT count(*) FROM encodings", [], |row| row.get(0)), Ok(7));
    assert_eq!((live.status("encoded"), live.path("empty").exists()), (json!(7), false));
    assert_eq!(whole.json("ingest all.jsonl --encoder none")[0]["encoded"], 0);
}

#[test]
#[cfg(feature = "models")]
fn the_real_name_model_reads_each_sentence_once() {
    let place = Place::new();
    let page = |text: &str| place.write("page.txt", text);
    page("Tellwick hired Anna Rask from Orbix. She lives in Oslo.");
    place.ok("ingest page.txt --discover --finder model");
    let types = || -> Vec<_> {
        let rows = place.json("names");
        rows.iter().map(|row| format!("{} {}", row["name"], row["type"]).replace('"', "")).collect()
    };
    let found = types();
    assert_eq!(
        found,
        ["Anna Rask person", "Orbix organisation", "Oslo place", "Tellwick organisation"]
    );

    // With no model to be had, a rebuild and an edit that brings no new sentence still work.
    let without_model = |line: &str| {
        let mut command = place.command(line);
        command.env("HF_HUB_CACHE", place.path("empty")).env("HF_HUB_OFFLINE", "1");
        command.output().unwrap().status.success()
    };
    std::fs::remove_file(place.path(".relflow/checkpoint")).unwrap();
    assert!(without_model("refit"));
    assert_eq!(types(), found);
    page("Tellwick hired Anna Rask from Orbix.");
    assert!(without_model("ingest page.txt"));
    assert_eq!(types().len(), 3);
    page("Tellwick hired Peter Dahl.");
    assert!(!without_model("ingest page.txt"));
}

#[test]
fn networkx_rdflib_and_duckdb_read_the_graph() {
    let place = Place::new();
    let odd = "Søn & \"Datter\" <A/S>";
    place.write(
        "names.json",
        json!([{"name": "Acme"}, {"name": "Birch"}, {"name": odd}]).to_string(),
    );
    let said = [
        ("2020-01-02", format!("Acme bought {odd}.")),
        ("2021-03-04T05:06:07Z", "Birch will buy Acme.".into()),
    ];
    place.write(
        "news.json",
        json!(said.map(|(time, text)| json!({"time": time, "text": text}))).to_string(),
    );
    place.ok("ingest news.json --entities names.json");
    place.ok("label --phrase X_bought_Y owner");

    for (format, ending) in
        [("graphml", "graphml"), ("turtle", "ttl"), ("csv", "csv"), ("parquet", "parquet")]
    {
        let file = format!("facts.{ending}");
        place.write(
            &file,
            place.command(&format!("export graph --format {format}")).output().unwrap().stdout,
        );
        let mut python = Command::new("target/python/bin/python");
        let read = python.arg("tests/graphs/read.py").arg(place.path(&file)).output();
        let read = read.expect("run .ci/install-servers first");
        assert!(read.status.success(), "{format}: {}", String::from_utf8_lossy(&read.stderr));
        let mut facts: Vec<Value> = String::from_utf8(read.stdout)
            .unwrap()
            .lines()
            .map(|line| line.parse().unwrap())
            .collect();
        facts.sort_by_key(Value::to_string);
        let expected = [
            json!(["Acme", "owner", odd, "asserted", "2020-01-02"]),
            json!(["Birch", "owner", "Acme", "planned", "2021-03-04"]),
        ];
        assert_eq!(facts, expected, "{format}");
    }
}

//! The parts of the library beyond documents and questions: sources, exports, clicks, alerts and
//! the server.

use std::time::Duration;

use relflow::{
    Alert, Document, DriftFilter, DriftKind, Engine, Error, Export, FactFilter, FactStatus,
    FactVerdict, GraphFormat, Options, Setting, Source, Time, TrainingOptions, Watchlist,
};

fn open(folder: &tempfile::TempDir) -> Engine {
    let engine =
        Engine::open(folder.path().join("store"), Options::default().with(Setting::MinCount(1)))
            .unwrap();
    engine.watch(Watchlist::of(["Acme", "Birch", "Corvo", "Dunmore"])).unwrap();
    engine
}

fn day(text: &str) -> Time {
    text.parse().unwrap()
}

#[test]
fn typed_settings_are_stored_and_checked() {
    let folder = tempfile::tempdir().unwrap();
    let kept = Setting::Retention(Some(Duration::from_hours(48)));
    Engine::open(&folder, Options::default().with(kept)).unwrap().close().unwrap();
    assert!(relflow::Reader::open(&folder).unwrap().settings().contains(&kept));

    let refused = Engine::open(&folder, Options::default().with(Setting::Theta(2.0)));
    assert!(
        matches!(refused, Err(error) if error.reason() == "bad_setting" && error.to_string().contains("0 to 1"))
    );
}

#[test]
fn files_are_read_and_a_source_gives_only_what_is_new() {
    let folder = tempfile::tempdir().unwrap();
    let engine = open(&folder);
    let file = folder.path().join("news.jsonl");
    std::fs::write(&file, "{\"text\": \"Acme buys Birch.\"}\nnot a record\n").unwrap();
    let ingested = engine.ingest_path(&file).unwrap();
    assert_eq!((ingested.stored, ingested.rejected[0].line), (1, 2));
    assert_eq!(engine.reader().unwrap().rejected().unwrap(), ingested.rejected);

    let growing = folder.path().join("growing.jsonl");
    std::fs::write(&growing, "{\"text\": \"Corvo buys Dunmore.\"}\n").unwrap();
    let source = Source::files(&growing);
    engine.poll(&source).unwrap();
    engine.poll(&source).unwrap();
    assert_eq!(engine.reader().unwrap().status().unwrap().versions, 2);
    assert!(matches!(
        engine.poll(&Source::files(folder.path().join("none"))),
        Err(Error::Invalid(_))
    ));
}

#[test]
fn an_export_gives_rows_and_ends_on_the_callers_error() {
    let folder = tempfile::tempdir().unwrap();
    let engine = open(&folder);
    engine.ingest([Document::new("Acme buys Birch.")]).unwrap();
    let reader = engine.reader().unwrap();

    let mut patterns = Vec::new();
    let keep = |row: serde_json::Map<_, _>| {
        patterns.push(row["pattern"].clone());
        Ok(())
    };
    reader.export(Export::Counts, keep).unwrap();
    assert!(patterns.contains(&"X buys Y".into()), "{patterns:?}");
    assert!(matches!(
        reader.export(Export::Counts, |_| Err(Error::TooNew(7))),
        Err(Error::TooNew(7))
    ));
}

#[test]
fn clicks_teach_which_queries_are_alike() {
    let folder = tempfile::tempdir().unwrap();
    let engine = open(&folder);
    let rows = [
        ("card lost", "cards", 9),
        ("card stolen", "cards", 7),
        ("rain today", "weather", 5),
        ("rain tonight", "weather", 4),
    ];
    assert_eq!(engine.add_clicks(rows).unwrap().changed, 4);
    let reader = engine.reader().unwrap();
    let trained = reader
        .train_embeddings(TrainingOptions { passes: 20, ..TrainingOptions::default() })
        .unwrap();
    assert_eq!(trained.queries, 4);
    assert_eq!(reader.similar_queries("card lost", 1).unwrap()[0].query, "card stolen");
    assert_eq!(reader.score_queries("card", "unheard of").unwrap(), None);
}

#[test]
fn a_subscription_gives_each_alert_once_and_can_be_resumed() {
    let folder = tempfile::tempdir().unwrap();
    let engine = open(&folder);
    let mut filter = DriftFilter::default();
    filter.kinds = vec![DriftKind::Withdrawn];
    let mut subscription = engine.subscribe(&filter).unwrap();
    assert!(subscription.next(Duration::ZERO).unwrap().is_none());

    let said = Document::new("Acme buys Birch.").with_id("1").with_time(day("2020-01-01"));
    engine.ingest([said, Document::deletion("1").with_time(day("2021-01-01"))]).unwrap();
    let Some(Alert::Drift(finding)) = subscription.next(Duration::ZERO).unwrap() else {
        panic!("no finding")
    };
    assert_eq!(finding.kind, DriftKind::Withdrawn);
    assert!(subscription.next(Duration::ZERO).unwrap().is_none());

    let mut resumed = engine.subscribe(&filter).unwrap().after(subscription.position() - 1);
    assert_eq!(resumed.next(Duration::ZERO).unwrap().unwrap().id(), finding.id);
}

#[cfg(feature = "server")]
#[test]
fn a_server_answers_until_it_is_dropped_and_leaves_the_store_free() {
    use std::io::{Read, Write};

    let folder = tempfile::tempdir().unwrap();
    let engine = open(&folder);
    let server = engine.serve(([127, 0, 0, 1], 0).into()).unwrap();
    let mut connection = std::net::TcpStream::connect(server.address()).unwrap();
    connection.write_all(b"GET /v1/status HTTP/1.0\r\nHost: localhost\r\n\r\n").unwrap();
    let mut answer = String::new();
    connection.read_to_string(&mut answer).unwrap();
    assert!(answer.contains(r#""documents":0"#), "{answer}");

    drop(server);
    engine.close().unwrap();
    assert_eq!(open(&folder).latest().status().unwrap().documents, 0);
}

#[test]
fn facts_are_taught_followed_decided_and_written_as_a_graph() {
    let folder = tempfile::tempdir().unwrap();
    let engine = open(&folder);
    engine.add_phrase("X bought Y", "owner").unwrap();
    engine.ingest([Document::new("Acme bought Birch.")]).unwrap();
    engine.refit().unwrap();
    let mut subscription = engine
        .subscribe(&DriftFilter::default())
        .unwrap()
        .facts(&[])
        .unwrap()
        .floors(0.0, 1)
        .unwrap();

    engine.ingest([Document::new("Corvo will buy Dunmore.")]).unwrap();
    let Some(Alert::Fact(change)) = subscription.next(Duration::ZERO).unwrap() else {
        panic!("no change of a fact")
    };
    assert_eq!((change.fact.a.as_str(), change.fact.status), ("Corvo", FactStatus::Planned));

    engine.decide(&change.fact.id, Some(FactVerdict::Rejected)).unwrap();
    let reader = engine.reader().unwrap();
    assert_eq!(reader.relations().unwrap()[0].facts, 1);
    let graph = reader.graph(&FactFilter::default(), GraphFormat::Csv).unwrap();
    assert!(String::from_utf8(graph).unwrap().contains("Acme,owner,Birch"));
}

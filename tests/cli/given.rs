//! What is stored is what was given, and it is counted once.

use serde_json::json;

use crate::Place;

const JANUARY: &str = "id,text\n1,Acme rose.\n2,Birch fell.\n";
const FEBRUARY: &str = "id,text\n1,Cedar rose.\n2,Dunmore fell.\n";

#[test]
fn a_second_file_that_numbers_its_rows_replaces_nothing_unless_told_to() {
    let both = || {
        let place = Place::new();
        place.write("january.csv", JANUARY);
        place.write("february.csv", FEBRUARY);
        place.ok("ingest january.csv");
        place.fails("ingest february.csv", 1, "--ids per-file and --ids shared");
        assert_eq!(place.texts(), ["Acme rose.", "Birch fell."]);
        place
    };
    let place = both();
    assert_eq!(place.json("ingest february.csv --ids shared")[0]["replaced"], 2);
    assert_eq!(place.texts(), ["Cedar rose.", "Dunmore fell."]);

    let place = both();
    assert_eq!(place.json("ingest february.csv --ids per-file")[0]["replaced"], 0);
    // The store remembers which reading the file has, and what it held under its old name.
    place.write("february.csv", FEBRUARY.replace("fell", "sank"));
    assert_eq!(place.json("ingest february.csv")[0]["replaced"], 1);
    std::fs::rename(place.path("january.csv"), place.path("old.csv")).unwrap();
    place.ok("ingest old.csv");
    assert_eq!(place.texts(), ["Acme rose.", "Birch fell.", "Cedar rose.", "Dunmore sank."]);
}

#[test]
fn a_server_refuses_row_numbers_too_and_counts_what_it_replaced() {
    let place = Place::new();
    let server = place.start("");
    assert_eq!(server.json("POST /v1/files?name=a.csv", JANUARY)["replaced"], 0);
    let (status, reply) = server.send("POST /v1/files?name=b.csv", "", FEBRUARY);
    assert!(status == 400 && reply.contains("row_numbers_taken"), "{reply}");
    server.json("POST /v1/files?name=b.csv&ids=per-file", FEBRUARY);
    assert_eq!(
        server.json("POST /v1/documents", r#"{"id":"1","text":"Acme sank."}"#)["replaced"],
        1
    );
    assert_eq!(place.texts(), ["Acme sank.", "Birch fell.", "Cedar rose.", "Dunmore fell."]);
}

#[test]
fn a_moved_file_is_one_document_and_a_copy_is_another() {
    let place = Place::new();
    place.write("a.txt", "Acme bought Birch.");
    place.ok("ingest a.txt");
    std::fs::rename(place.path("a.txt"), place.path("b.txt")).unwrap();
    assert_eq!(place.json("ingest b.txt")[0]["documents"], 1);
    std::fs::copy(place.path("b.txt"), place.path("c.txt")).unwrap();
    assert_eq!(place.json("ingest c.txt")[0]["documents"], 2);
}

#[test]
fn a_click_log_that_is_read_again_adds_only_its_new_rows() {
    let place = Place::new();
    let log = "query,document,clicks\nlost card,d,1\nstolen card,d,2\n";
    place.write("a.csv", log);
    place.write("b.csv", format!("{log}lost card,d,1\n"));
    let rows = |line: &str| place.json(&format!("clicks ingest {line}"))[0]["click_rows"].clone();
    assert_eq!(["a.csv", "a.csv", "b.csv", "a.csv", "a.csv --again"].map(rows), [2, 2, 3, 3, 5]);
}

#[test]
fn a_valid_table_keeps_its_cells_whatever_its_columns_are_called() {
    let text = "Halden bought Korvo.\nIt paid, in cash, today.";
    for column in ["query", "left", "topic"] {
        let place = Place::new();
        place.write("a.csv", format!("id,{column},text\nx,deals,\"{text}\"\n"));
        place.ok("ingest a.csv");
        assert_eq!(place.json("export documents"), [json!({"id": "x", "text": text})]);
    }
}

#[test]
fn the_log_keeps_text_with_tags_as_it_was_given() {
    let texts = [
        "<p>Norvane <b>bought</b> Tellwick &amp; Co.</p>",
        "Use the <table> element, said Norvane to Tellwick, if a<b then stop.",
    ];
    let place = Place::new();
    place.write("a.json", json!(texts.map(|text| json!({"text": text}))).to_string());
    place.ok("ingest a.json --discover");
    assert_eq!(place.texts(), texts);
    let evidence = place.ok("explain Norvane Tellwick --json").out;
    assert!(evidence.contains("Norvane bought Tellwick & Co."), "{evidence}");
}

#[test]
fn a_date_is_read_strictly_or_rejected_with_its_cause() {
    let read = [
        ("5 June 2024 | Markets", "2024-06-05"),
        ("5 juin 2024, mardi", "2024-06-05"),
        ("5 lipnja 2024", "2024-06-05"),
        ("202403050815", "2024-03-05T08:15:00Z"),
        ("March 5, 2024 8:15 AM ET", "2024-03-05T13:15:00Z"),
        ("July 5, 2024 8:15 AM ET", "2024-07-05T12:15:00Z"),
    ];
    let refused =
        [("5 June 2024 10:00 QQT", "QQT"), ("2999-01-01", "future"), ("31 June 2024", "31 June")];
    let record = |(time, _): &(&str, &str)| json!({"id": time, "time": time, "text": "News."});
    let place = Place::new();
    place.write(
        "a.json",
        json!(read.iter().chain(&refused).map(record).collect::<Vec<_>>()).to_string(),
    );
    place.fails("ingest a.json", 3, "3 rejected");
    let stored = place.json("export documents");
    for (given, time) in read {
        assert!(
            stored.contains(&json!({"id": given, "time": time, "text": "News."})),
            "{given}: {stored:?}"
        );
    }
    let causes: String =
        place.json("rejected").iter().map(|row| row["cause"].to_string()).collect();
    assert!(refused.iter().all(|(_, cause)| causes.contains(cause)), "{causes}");
}

#[test]
fn a_feed_item_with_a_bad_date_is_stored_and_reported() {
    let item = |date| format!("<item><title>On {date}</title><pubDate>{date}</pubDate></item>");
    let place = Place::new();
    place.write(
        "a.rss",
        format!("<rss><channel>{}</channel></rss>", ["soon", "1 Jan 2999"].map(item).concat()),
    );
    place.fails("ingest a.rss", 3, "soon");
    assert_eq!(["documents", "rejected"].map(|key| place.status(key)), [2, 2]);
}

#[test]
fn text_in_an_encoding_that_nothing_names_is_read_as_it_was_written() {
    for (encoding, text) in [
        (encoding_rs::WINDOWS_1251, "Компания «Норвейн» купила завод в Туле."),
        (encoding_rs::WINDOWS_1252, "La société Norvane a racheté l’usine de Béziers."),
        (encoding_rs::SHIFT_JIS, "ノルベイン社は大阪の工場を買収した。"),
    ] {
        let place = Place::new();
        place.write("a.txt", encoding.encode(text).0);
        place.write("a.csv", encoding.encode(&format!("text\n{text}\n")).0);
        place.ok("ingest a.txt a.csv");
        assert_eq!(place.texts(), [text; 2]);
    }
}

#[test]
fn a_file_of_millions_of_bad_lines_is_given_up_early() {
    let place = Place::new();
    let lines = format!("{{\"text\":\"Kept.\"}}\n{}", "x\n".repeat(10_000_000));
    place.write("a.jsonl.zst", zstd::encode_all(lines.as_bytes(), 1).unwrap());
    place.fails("ingest a.jsonl.zst", 3, "nearly all of its");
    assert_eq!(place.texts(), ["Kept."]);
    assert!(place.status("rejected").as_u64().unwrap() <= 100_000);
}

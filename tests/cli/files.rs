//! Files as people save them, and files that are wrong.

use std::io::Write;

use crate::Place;

fn documents(name: &str, content: impl AsRef<[u8]>, options: &str) -> String {
    let place = Place::new();
    place.write(name, content);
    place.ok(format!("ingest {name} {options}").trim());
    place.ok("export documents").out
}

#[test]
fn ordinary_variants_read_like_the_clean_file() {
    let csv = "id,time,text\n7,2024-03-31,\"Nestlé, it said, \"\"won\"\".\"\n";
    let clean =
        "{\"id\":\"7\",\"time\":\"2024-03-31\",\"text\":\"Nestlé, it said, \\\"won\\\".\"}\n";
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(clean.as_bytes()).unwrap();
    let variants: [(&str, Vec<u8>); 12] = [
        ("a.csv", csv.replace('\n', "\r").into()),
        ("a.csv", csv.into()),
        ("a.csv", format!("\u{feff}{}", csv.replace('\n', "\r\n")).into()),
        ("a.csv", format!("\u{feff}{csv}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("a.csv", encoding_rs::WINDOWS_1252.encode(csv).0.into()),
        ("a.csv", csv.replace('é', "e\u{301}").into()),
        (
            "a.csv",
            "News of March;;\n\n ID ;Time;TEXT\n;;\n7;31.03.2024;Nestlé, it said, \"won\".\n"
                .into(),
        ),
        ("a.tsv", "id\ttime\ttext\n7\t1711843200\tNestlé, it said, \"won\".".into()),
        (
            "a.json",
            format!("[\n{}\n]", clean.replace("\"7\"", "7").replace(",\"t", ",\n\"t")).into(),
        ),
        ("a.jsonl.gz", gzip.finish().unwrap()),
        ("a.zst", zstd::encode_all(clean.as_bytes(), 1).unwrap()),
        ("no-ending", csv.into()),
    ];
    for (name, content) in variants {
        assert_eq!(documents(name, &content, ""), clean, "{}", String::from_utf8_lossy(&content));
    }
    assert_eq!(documents("a.csv", csv.replace("text", "Body"), "--field text=body"), clean);
}

#[test]
fn a_malformed_line_is_reported_and_kept_and_costs_no_other() {
    let files = [
        ("a.jsonl", "{\"text\":\"one\"}\n\n{\"text\": oops}\n{\"text\":\"two\"}\n"),
        ("a.json", "[\n{\"text\":\"one\"},\n{\"text\": oops},\n{\"text\":\"two\"}]"),
        ("a.csv", "id,text\n1,one\n2,\"oops\n3,\"two\"\n"),
        ("a.json", "[\n{\"text\":\"one\"},\n{\"text\": \"oops\",\n{\"text\":\"two\"}]"),
        ("no-ending", "\n\noops\n{\"text\":\"one\"}\n{\"text\":\"two\"}\n"),
        ("a.csv", "time,text\n,one\noops,x\n,two\n"),
        ("a.csv", "id,text\n1,one\n2,oops,x\n3,two\n"),
    ];
    for (name, content) in files {
        let place = Place::new();
        place.write(name, content);
        place.fails(&format!("ingest {name}"), 3, &format!("{name}, line 3: "));
        assert_eq!(place.status("documents"), 2, "{content}");
        let kept = place.json("rejected");
        assert!(
            kept.len() == 1
                && kept[0]["line"] == 3
                && kept[0]["record"].as_str().unwrap().contains("oops")
        );
    }
}

#[test]
fn an_oversized_record_costs_only_itself() {
    let place = Place::new();
    place.write(
        "a.jsonl",
        format!("{{\"text\":\"{}\"}}\n{{\"text\":\"fine\"}}\n", "é".repeat(9 << 20)),
    );
    place.fails("ingest a.jsonl", 3, "line 1: the record is larger than 16 MiB");
    assert_eq!(place.status("documents"), 1);
}

#[test]
fn carriage_returns_end_lines_in_a_file_of_any_size_with_line_feeds_in_its_cells() {
    let (place, padding) = (Place::new(), " ".repeat(1 << 20));
    let rows: String = (0..17).map(|id| format!("{id},Fine,{padding}\r")).collect();
    place.write("mac.csv", format!("id,text,note\r{rows}17,\"Two\nlines\"\r\n18,x,y,z\r"));
    place.fails("ingest mac.csv", 3, "line 21: 4 cells");
    assert_eq!((place.texts().len(), &*place.texts()[17]), (18, "Two\nlines"));
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let place = Place::new();
    place.write("a.csv", "id,words\n1,x\n");
    place.fails("ingest a.csv", 1, "the columns are \"id,words\"");
    place.fails("ingest missing.csv", 1, "missing.csv");
}

#[test]
fn a_folder_gives_one_document_for_each_page_and_a_changed_page_is_an_edit() {
    let place = Place::new();
    place.write(
        "pages/a.html",
        "<title>News</title><nav>Acme menu Hooli</nav><p>Acme sued<p>Globex won.<script>x</script>",
    );
    place.write("pages/deep/b.txt", "Acme bought Globex.");
    place.write("pages/c.png", [0, 1, 2]);
    place.write("names.csv", "name\nAcme\nGlobex\nHooli\n");
    place.fails("ingest pages --entities names.csv", 0, "passed over 1 file");
    assert_eq!([place.status("documents"), place.status("snippets")], [2, 2]);
    place.write("pages/deep/b.txt", "Acme bought nothing.");
    place.fails("ingest pages", 0, "1 stored (1 replaced a document), 1 unchanged");
    assert_eq!([place.status("documents"), place.status("snippets")], [2, 0]);
}

#[test]
fn a_file_that_unpacks_out_of_all_proportion_is_refused() {
    let place = Place::new();
    let frame = zstd::encode_all(&vec![b'a'; 1 << 20][..], 1).unwrap();
    place.write("huge.jsonl.zst", frame.repeat(100_000));
    place.fails("ingest huge.jsonl.zst", 1, "200 times its size");
}

#[test]
fn a_stray_quote_in_a_query_or_between_tabs_is_text() {
    let place = Place::new();
    place.write("clicks.csv", "query,document,clicks\n\"big blue,d,1\nibm,d,2\ntv 55\",d,3\n");
    assert_eq!(place.json("clicks ingest clicks.csv")[0]["linked_queries"], 3);
    place.write("news.tsv", "id\ttext\n1\t\"Open\n2\tShut\"\n3\t\"Two\nlines\"\n");
    place.ok("ingest news.tsv");
    assert_eq!(place.texts(), ["\"Open", "Shut\"", "Two\nlines"]);
}

#[test]
fn a_watchlist_that_is_no_list_of_names_is_refused() {
    let place = Place::new();
    place.write("firms.csv", "Company,Ticker\nAcme,ACM\n");
    place.fails("watch add --entities firms.csv", 1, "Company,Ticker");
    place.ok("watch add --entities firms.csv --field name=Company");
    place.write("wide.txt", b"A\0c\0m\0e\0\n\0");
    place.fails("watch add --entities wide.txt", 1, "not text");
    place.write("names.csv", "Globex, Inc.\nHooli, Inc.\n");
    assert_eq!(place.json("watch add --entities names.csv")[0]["watched"], 3);
}

#[test]
fn a_missing_column_lists_the_columns_and_not_the_title_above_them() {
    let place = Place::new();
    for title in ["", "Report\n\n", "Report;;\n", "News, March 2024\n"] {
        place.write("news.csv", format!("{title}Words;Day\nA bought B.;2024-03-01\n"));
        place.fails("ingest news.csv", 1, "the columns are \"Words;Day\"");
    }
    place.write("news.csv", "Words, Day\nA bought B., 2024-03-01\n");
    place.fails("ingest news.csv", 1, "the columns are \"Words, Day\"");
}

#[test]
fn a_workbook_is_refused_with_how_to_save_it() {
    let place = Place::filled();
    place.write("book.xlsx", b"PK\x03\x04\x14\0\0\0\x08\0[Content_Types].xml\xb3I\n\xb4");
    for command in [
        "label",
        "watch add --entities",
        "watch add --pairs",
        "clicks ingest",
        "eval relations",
        "eval analogies",
    ] {
        place.fails(&format!("{command} book.xlsx"), 1, "a spreadsheet as CSV");
    }
}

#[test]
fn dates_of_tweets_and_archives_are_read_after_any_number_of_blank_lines() {
    let place = Place::new();
    let times = [
        "Thu Sep 05 10:15:00 +0000 2024",
        "Thu Sep 5 10:15:00 2024",
        "Sept. 5, 2024 10:15",
        "20240905101500",
    ];
    let records = times.map(|time| format!("{{\"time\": \"{time}\", \"text\": \"{time}\"}}\n"));
    place.write("dates.jsonl", "\n".repeat(600_000) + &records.concat());
    place.ok("ingest dates.jsonl");
    let read: Vec<_> =
        place.json("export documents").iter().map(|row| row["time"].clone()).collect();
    assert_eq!(read, ["2024-09-05T10:15:00Z"; 4]);
}

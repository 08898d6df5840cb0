//! PDF, Word, RTF, mail, archives, and what news services let people download.

use std::io::{Cursor, Write};

use serde_json::{Value, json};

use crate::Place;

const SENTENCE: &str = "Orvel Corp bought Société Lind.";

fn documents(name: &str, content: impl AsRef<[u8]>) -> Vec<Value> {
    let place = Place::new();
    place.write(name, content);
    place.ok(&format!("ingest {name}"));
    place.json("export documents")
}

/// The `keys` of each document.
fn fields(documents: &[Value], keys: &str) -> Value {
    let row =
        |document: &Value| keys.split(' ').map(|key| document[key].clone()).collect::<Value>();
    documents.iter().map(row).collect()
}

fn refusal(name: &str, content: impl AsRef<[u8]>) -> String {
    let place = Place::new();
    place.write(name, content);
    let outcome = place.run(&format!("ingest {name}"));
    assert!(matches!(outcome.code, 1 | 3), "{}", outcome.err);
    outcome.err
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn word_file(body: &str) -> Vec<u8> {
    let xml = format!("<w:document xmlns:w=\"w\"><w:body>{body}</w:body></w:document>");
    zipped(&[("[Content_Types].xml", b""), ("word/document.xml", xml.as_bytes())])
}

/// A PDF of one page with this `content`, which may draw the form `/F` that has `form`.
fn pdf(content: &str, form: &str) -> Vec<u8> {
    let stream = |about: &str, text: &str| {
        format!("<<{about}/Length {}>>\nstream\n{text}\nendstream", text.len())
    };
    let font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>";
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".into(),
        "<</Type/Pages/Kids[3 0 R]/Count 1>>".into(),
        format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</T{font}>>/XObject<</F 5 0 R>>>>>>"
        ),
        stream("", content),
        stream("/Subtype/Form", form),
    ];
    let mut file = "%PDF-1.4\n".to_owned();
    let mut index = "xref\n0 6\n0000000000 65535 f \n".to_owned();
    for (number, object) in (1..).zip(objects) {
        index += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{index}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{}\n%%EOF", file.len()).into()
}

#[test]
fn each_kind_of_file_gives_its_text_alone() {
    let drawn = r"BT /T 12 Tf 50 700 Td (Orvel Corp bought Soci\351t\351 Lind.) Tj ET";
    let tracked = "<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>Orvel </w:t></w:r>\
        <w:del><w:r><w:delText>never </w:delText></w:r></w:del><w:r><w:t>Corp bought Soci&#233;té Lind.</w:t></w:r></w:p>";
    let rtf = r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}{\*\generator x;}\f0 Orvel Corp bought Soci\'e9t\u233? Lind.\par}";
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    bzip2.write_all(SENTENCE.as_bytes()).unwrap();
    let mut tar = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_size(SENTENCE.len() as u64);
    tar.append_data(&mut header, "./news/a.txt", SENTENCE.as_bytes()).unwrap();
    let inner = zipped(&[("a.docx", &word_file(tracked))]);
    for (name, content) in [
        ("a.pdf", pdf(drawn, "")),
        ("form.pdf", pdf("/F Do", drawn)),
        ("a.docx", word_file(tracked)),
        ("a.rtf", rtf.into()),
        ("a.doc", rtf.into()),
        ("a.txt.bz2", bzip2.finish().unwrap()),
        ("a.tar.zst", zstd::encode_all(&tar.into_inner().unwrap()[..], 1).unwrap()),
        (
            "a.zip",
            zipped(&[("__MACOSX/a.txt", b"No."), ("photo.png", b"\0"), ("more.zip", &inner)]),
        ),
        ("a.md", format!("---\ntags: [deals]\nauthor: Ann\n---\n{SENTENCE}").into()),
    ] {
        assert_eq!(fields(&documents(name, content), "text"), json!([[SENTENCE]]), "{name}");
    }
}

#[test]
fn a_file_without_text_or_without_an_end_is_refused_with_its_cause() {
    assert!(refusal("scan.pdf", pdf("", "")).contains("no text layer"));
    assert!(refusal("loop.pdf", pdf("/F Do", "/F Do")).contains("draws itself"));
    assert!(refusal("cut.pdf", &pdf("", "")[..100]).contains("cannot be read"));
    assert!(refusal("cut.rtf", r"{\rtf1 Orvel").contains("cut short"));
    assert!(refusal("bomb.zip", zipped(&[("a.txt", &vec![b'a'; 40 << 20])])).contains("200 times"));
    let deep = (0..6).fold(zipped(&[("a.txt", b"Text.")]), |inner, _| zipped(&[("a.zip", &inner)]));
    assert!(refusal("deep.zip", deep).contains("archives deep"));
}

#[test]
fn the_files_of_an_archive_neither_replace_nor_stop_each_other() {
    let place = Place::new();
    let tables = [
        ("a.csv", &b"id,text\n1,One.\n2,Two."[..]),
        ("bad.csv", b"x,y\n1,2"),
        ("c.csv", b"id,text\n1,Three."),
    ];
    place.write("all.zip", zipped(&tables));
    assert_eq!(place.run("ingest all.zip").code, 3);
    assert_eq!(place.texts(), ["One.", "Three.", "Two."]);
}

#[test]
fn a_mailbox_gives_dated_messages_and_their_attachments() {
    let mailbox = "From ann Tue Mar  5 08:00:00 2024\nFrom: Ann <ann@example.org>\nSubject: =?utf-8?q?Caf=C3=A9?=\n\
        Date: Tue, 5 Mar 2024 09:00:00 +0100\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\
        Content-Type: text/html\n\n<p>One &amp; all.</p>\n--b\nContent-Type: application/rtf\n\
        Content-Disposition: attachment; filename=a.rtf\n\n{\\rtf1 Two.}\n--b--\n\n\
        From bob Wed Mar  6 08:00:00 2024\nSubject: Later\nDate: Wed, 6 Mar 2024 00:00:00 +0000\n\nThree.\n";
    let first = "2024-03-05T08:00:00Z";
    let expected = json!([
        [first, "Café", "One & all."],
        [first, null, "Two."],
        ["2024-03-06", "Later", "Three."]
    ]);
    assert_eq!(fields(&documents("in.mbox", mailbox), "time title text"), expected);
}

#[test]
fn a_download_of_nexis_or_factiva_is_one_document_for_each_article() {
    let classic = "  1 of 9 DOCUMENTS\n\n  Bay Times\n\n  March 5, 2024 Tuesday\n  Late Edition\n\nOrvel buys\nLind\n\n\
        SECTION: BUSINESS\n\nLENGTH: 5 words\n\nLONDON: It is done.\n\nLOAD-DATE: March 9, 2024\n\nCopyright 2024\n\n";
    let uni = "Orvel buys Lind\n\nBay Times\n\nMarch 5, 2024 Tuesday 3:15 PM EST\n\nCopyright 2024 Bay\n\nLength: 5 words\n\n\
        Body\n\nLONDON: It is done.\n\nLoad-Date: March 9, 2024\n\nEnd of Document\n\n";
    let number = "Document BAYT000020240305ek3500001";
    let factiva = format!(
        "Business\n\nOrvel buys Lind\n\nBy Ann Orm-Lindqvist\n\n1,005 words\n\n5 March 2024\n\n08:00 AM\n\nBay Times\n\nBAYT\n\n\
         English\n\n(c) 2024 Bay\n\nLONDON: It is done.\n\n{number}\n\n"
    );
    let coded = format!(
        "HD Orvel buys Lind\n\nWC 5 words\n\nPD 5 March 2024\n\nSN Bay Times\n\nLP\n\nLONDON: It is done.\n\nNS c18 : Deals\n\nAN {number}\n\n"
    );
    let article = |title| json!(["2024-03-05", title, "Bay Times", "LONDON: It is done."]);
    for first in [classic, uni, &factiva, &coded] {
        let text = format!(
            "Your search\n\n{first}{}",
            first.replace("Lind", "Pell").replace("00001", "00002")
        );
        let each = |wrap: fn(&str) -> String| text.split("\n\n").map(wrap).collect::<String>();
        for (name, content) in [
            ("a.txt", text.replace('\n', "\r\n").into_bytes()),
            ("a.html", each(|own| format!("<div>{own}</div>")).into()),
            (
                "a.rtf",
                format!("{{\\rtf1 {}}}", each(|own| own.replace('\n', "\\line ") + "\\par "))
                    .into(),
            ),
            ("a.docx", word_file(&each(|own| format!("<w:p><w:r><w:t>{own}</w:t></w:r></w:p>")))),
        ] {
            let read = fields(&documents(name, content), "time title source text");
            assert_eq!(
                read,
                json!([article("Orvel buys Lind"), article("Orvel buys Pell")]),
                "{name}: {first}"
            );
        }
    }
}

#[test]
fn the_usual_names_and_shapes_of_fields_need_no_flag() {
    let expected = json!([["2024-03-05", "One.\n\nTwo.", "Bay Times"]]);
    for (name, content) in [
        ("a.csv", "publish_date,Media Name,Content,url\n45356,Bay Times,\"One.\n\nTwo.\",NA"),
        (
            "a.jsonl",
            r#"{"publishedAt": "2024-03-05", "source": {"id": null, "name": "Bay Times"}, "body": ["One.", "Two."], "x": NaN}"#,
        ),
        (
            "a.json",
            r#"{"status": "ok", "response": {"docs": [{"seendate": "20240305T000000Z", "domain": "Bay Times", "content": "One.\n\nTwo. [+12 chars]"}]}}"#,
        ),
        ("a.md", "---\ndate: 2024-03-05\npublisher: Bay Times\n---\nOne.\n\nTwo."),
    ] {
        assert_eq!(fields(&documents(name, content), "time text source"), expected, "{name}");
    }
}

#[test]
fn a_column_that_could_be_the_text_is_read_or_named() {
    let place = Place::new();
    place.write("a.csv", "title,description,content,date\nA,Short.,Long.,NaT\nB,Only this.,,soon");
    let said = place.ok("ingest a.csv").err;
    assert!(said.contains("--field text=description") && said.contains("stays undated"), "{said}");
    assert_eq!(place.texts(), ["Long.", "Only this."]);
}

#[test]
fn folders_name_partitions_and_unfinished_output_is_left_out() {
    let place = Place::new();
    for folder in ["all/source=Bay%20Times/date=2024-03-05", "all/_temporary"] {
        std::fs::create_dir_all(place.path(folder)).unwrap();
        place.write(&format!("{folder}/part-0.json"), r#"{"text": "One."}"#);
    }
    place.ok("ingest all");
    assert_eq!(
        fields(&place.json("export documents"), "source time"),
        json!([["Bay Times", "2024-03-05"]])
    );
}

#[test]
fn markup_that_is_escaped_again_or_in_halves_shows_as_text() {
    let records = json!([{"time": "2020", "text": "&amp;lt;p&amp;gt;One.&amp;lt;/p&amp;gt;"}, {"time": "2021", "text": "Two &#55357;&#56832;"}]);
    let place = Place::new();
    place.write("a.json", records.to_string());
    place.ok("ingest a.json");
    assert_eq!(fields(&place.json("documents"), "start"), json!([["Two 😀"], ["One."]]));
}

#[test]
fn a_feed_has_its_latest_entries_under_any_prefix_and_within_a_crawl() {
    let entry = |day, text| {
        format!(
            "<entry><id>1</id><updated>2024-03-0{day}</updated><summary>No.</summary><ns0:encoded>{text}</ns0:encoded></entry>"
        )
    };
    let feed = format!(
        "<feed xmlns:ns0=\"http://purl.org/rss/1.0/modules/content/\">{}{}</feed>",
        entry(6, "Right."),
        entry(5, "Wrong.")
    );
    let response =
        format!("HTTP/1.1 200 OK\r\nContent-Type:\r\n application/atom+xml\r\n\r\n{feed}");
    let crawl = format!(
        "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://example.org/feed\r\nWARC-Date: 2024-03-07\r\nContent-Length: {}\r\n\r\n{response}",
        response.len()
    );
    for (name, content) in [("a.atom", feed), ("a.warc", crawl)] {
        assert_eq!(fields(&documents(name, content), "text"), json!([["Right."]]), "{name}");
    }
}

#[test]
fn a_footnote_ends_its_sentence_and_a_day_ends_at_24() {
    let place = Place::new();
    let text = "It rose last year.1 Prices fell sharply.(2) The No.1 Bank agreed.";
    place.write("a.json", json!({"time": "2024-03-05T24:00:00", "text": text}).to_string());
    place.ok("ingest a.json");
    assert_eq!(
        fields(&place.json("search fell"), "time text"),
        json!([["2024-03-06", "Prices fell sharply.(2)"]])
    );
    assert_eq!(fields(&place.json("search agreed"), "text"), json!([["The No.1 Bank agreed."]]));
}

#[test]
fn unusual_marks_in_a_file_lose_no_text() {
    let drawn = "BT /T 12 Tf 14 TL 50 700 Td (One.) Tj (Two.) ' 0 0 (Three.) \" ET";
    let boxed =
        r"{\rtf1 One.\par{\shp{\*\shpinst{\sp{\sn x}}{\shptxt Two.\par}}{\shprslt Two.}}Three.}";
    let mailbox = "From a Tue Mar  5 08:00:00 2024\nSubject: S\n\nOne.\nFrom two.\nThree.\n";
    for (name, content, words) in [
        ("a.pdf", pdf(drawn, ""), "One. Two. Three."),
        ("form.pdf", pdf("/F Do", drawn), "One. Two. Three."),
        ("box.rtf", boxed.into(), "One. Two. Three."),
        ("cells.rtf", br"{\rtf1 One.\nestcell Two.\nestcell}".into(), "One. Two."),
        ("change.rtf", br"{\rtf1 One. \deleted No.\deleted0 Two.}".into(), "One. Two."),
        (
            "plain.rtf",
            br"{\rtf1\deff0{\fonttbl{\f1\fcharset204 A;}}\f1\plain Caf\'e9}".into(),
            "Café",
        ),
        ("a.zip", zipped(&[("./a.txt", b"One.")]), "One."),
        ("a.mbox", mailbox.into(), "One. From two. Three."),
    ] {
        let read = documents(name, content);
        let text: Vec<_> = read[0]["text"].as_str().unwrap().split_whitespace().collect();
        assert_eq!((read.len(), &*text.join(" ")), (1, words), "{name}");
    }
}

#[test]
fn attachments_of_one_name_or_of_none_are_all_read() {
    let part = |name, text| {
        format!("--b\nContent-Type: text/plain\nContent-Disposition: attachment{name}\n\n{text}\n")
    };
    let parts =
        [part("; filename=r.txt", "One."), part("; filename=r.txt", "Two."), part("", "Three.")];
    let place = Place::new();
    place.write(
        "a.eml",
        format!("Content-Type: multipart/mixed; boundary=b\n\n{}--b--\n", parts.concat()),
    );
    place.ok("ingest a.eml");
    assert_eq!(place.texts(), ["One.", "Three.", "Two."]);
}

#[test]
fn text_that_looks_like_a_mark_of_a_download_stays_text() {
    for text in [
        "Minutes\nAcme\n5 March 2024\n\nOne.\nClassification\nInternal\nEnd of Document",
        "A memo.\n\nDocument 1 de 2\n\nLe Monde\n\n5 March 2024\n\nA title\n\nOne.",
    ] {
        assert_eq!(fields(&documents("a.txt", text), "text"), json!([[text]]));
    }
    let download = "1 of 1 DOCUMENTS\n\nBay Times\n\nMarch 5, 2024\n\nOrvel wins copyright case\n\n\
        LENGTH: 5 words\n\nOne.\n\nUPDATE: Two.\n\nURL: http://example.org\n\nThree.\n\nLOAD-DATE: March 9, 2024";
    assert_eq!(
        fields(&documents("a.txt", download), "title text"),
        json!([["Orvel wins copyright case", "One.\n\nUPDATE: Two.\n\nThree."]])
    );
}

//! Crawls in WARC, WET and ARC.

use std::io::Read;

use flate2::Compression;
use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};

use crate::Place;

/// A record of `kind` on `page`, with any more header lines, from a day in March.
fn record(kind: &str, page: &str, day: u8, more: &str, block: &[u8]) -> Vec<u8> {
    let url = if page.contains(':') { page.into() } else { format!("https://example.org/{page}") };
    let head = format!(
        "WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2024-03-{day:02}T00:00:00Z\r\n{more}Content-Length: {}\r\n\r\n",
        block.len()
    );
    [head.as_bytes(), block, b"\r\n\r\n"].concat()
}

fn response(status: u16, header: &str, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {status} X\r\nContent-Type: text/html\r\n{header}\r\n").as_bytes(), body]
        .concat()
}

fn all_of(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

fn ingested(name: &str, bytes: Vec<u8>) -> Place {
    let place = Place::new();
    place.write(name, bytes);
    place.ok(&format!("ingest {name}"));
    place
}

#[test]
fn pages_become_documents_and_a_crawlers_own_records_do_not() {
    let chunked = "Transfer-Encoding: chunked\r\n";
    let records = [
        record("warcinfo", "0", 1, "", b"software: test"),
        record(
            "response",
            "1",
            1,
            "",
            &response(200, chunked, b"5\r\n<p>Ch\r\n6\r\nunked.\r\n0\r\n\r\n"),
        ),
        record("response", "2", 1, "", &response(200, chunked, b"Decade of plain text.")),
        record(
            "resource",
            "metadata://gnu.org/software/wget/warc/wget.log",
            1,
            "Content-Type: text/plain\r\n",
            b"Saving.",
        ),
        record("conversion", "3", 1, "", b"Text with\nWARC/1.0\ninside."),
    ];
    let packed =
        records.map(|record| all_of(GzEncoder::new(&record[..], Compression::fast()))).concat();
    let place = ingested("crawl.warc.gz", packed.clone());
    assert_eq!(
        place.texts(),
        ["Chunked.", "Decade of plain text.", "Text with\nWARC/1.0\ninside."]
    );
    place.write("cut.warc.gz", &packed[..packed.len() - 30]);
    place.fails("ingest cut.warc.gz", 3, "record 5");
}

#[test]
fn a_body_may_have_any_content_coding() {
    let page = &b"<p>Acme grew."[..];
    // One uncompressed block of brotli, and the empty last one.
    let brotli =
        [&((page.len() as u32 - 1) << 4 | 1 << 20).to_le_bytes()[..3], page, &[3]].concat();
    let bodies = [
        ("br", brotli),
        ("zstd", zstd::encode_all(page, 1).unwrap()),
        ("deflate", all_of(ZlibEncoder::new(page, Compression::fast()))),
        ("deflate", all_of(DeflateEncoder::new(page, Compression::fast()))),
        ("br", page.into()),
    ];
    let coded = |number: usize, (coding, body): &(&str, Vec<u8>)| {
        record(
            "response",
            &number.to_string(),
            1,
            "",
            &response(200, &format!("Content-Encoding: {coding}\r\n"), body),
        )
    };
    let place = ingested(
        "a.warc",
        bodies.iter().enumerate().flat_map(|(number, body)| coded(number, body)).collect(),
    );
    assert_eq!(place.texts(), ["Acme grew."; 5]);
    place.write("b.warc", coded(9, &("compress", vec![0x1f, 0x9d, 0, 1, 2])));
    place.fails("ingest b.warc", 3, "not in compress");
}

#[test]
fn a_revisit_keeps_a_page_and_a_404_or_410_withdraws_it() {
    let digest = "WARC-Payload-Digest: sha1:A\r\n";
    let page = |name, text: &str| {
        record(
            "response",
            name,
            1,
            if name == "back" { digest } else { "" },
            &response(200, "", text.as_bytes()),
        )
    };
    let gone =
        |name, status| record("response", name, 2, "", &response(status, "", b"<p>Not here."));
    let revisit = |name, more| record("revisit", name, 3, more, &response(200, "", b""));
    let records = [
        [page("kept", "Kept."), revisit("kept", "")].concat(),
        [page("lost", "Lost."), gone("lost", 404)].concat(),
        [page("back", "Back."), gone("back", 410), revisit("back", digest)].concat(),
        [page("down", "Down."), gone("down", 503)].concat(),
    ];
    assert_eq!(ingested("a.warc", records.concat()).texts(), ["Back.", "Down.", "Kept."]);
}

#[test]
fn arc_is_an_archive() {
    let block = String::from_utf8(response(200, "", b"<p>Old news.")).unwrap();
    let arc = format!(
        "filedesc://a.arc 0.0.0.0 20010203040506 text/plain 4\n1 0\n\n\nhttp://example.org/ 192.0.2.1 20010203040506 text/html {}\n{block}\n",
        block.len()
    );
    let page = ingested("a.arc", arc.into()).json("export documents").remove(0);
    assert_eq!(
        [&page["text"], &page["time"], &page["id"]],
        ["Old news.", "2001-02-03T04:05:06Z", "http://example.org/"]
    );
}

#[test]
fn a_zstd_archive_may_bring_its_dictionary_plain_or_packed() {
    let page = record("conversion", "1", 1, "", b"Acme grew.");
    let frame = zstd::bulk::Compressor::with_dictionary(3, &page).unwrap().compress(&page).unwrap();
    for dictionary in [page.clone(), zstd::encode_all(&page[..], 1).unwrap()] {
        let length = (dictionary.len() as u32).to_le_bytes();
        let file = [&b"\x5d\x2a\x4d\x18"[..], &length, &dictionary, &frame].concat();
        assert_eq!(ingested("a.warc.zst", file).texts(), ["Acme grew."]);
    }
}

#[test]
fn bodies_that_unpack_to_far_more_than_the_file_are_refused() {
    let page = zstd::encode_all(&*b"<!-- padding -->".repeat(1 << 19), 1).unwrap();
    let body = response(200, "Content-Encoding: zstd\r\n", &page);
    let records = (0..200).flat_map(|number| record("response", &number.to_string(), 1, "", &body));
    let place = Place::new();
    place.write("a.warc", records.collect::<Vec<_>>());
    let outcome = place.run("ingest a.warc");
    assert!(outcome.code != 0 && outcome.err.contains("200 times its size"), "{}", outcome.err);
}

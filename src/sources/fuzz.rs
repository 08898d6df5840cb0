//! Feeds damaged files to every reader of our own, and what they read to the text pipeline.
//!
//! `FUZZ_CASES` sets the number of cases, and `FUZZ_SEED` where they start.

use std::io::Cursor;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use relflow_core::settings::Counting;
use relflow_core::time::Time;
use relflow_text::{Entity, Extractor, Matcher, Scanner, Watchlist, inflections};

use super::clicks::read_clicks;
use super::documents::read_documents;
use super::encoding::decode;
use super::fields::Dialect;
use super::input::Input;
use super::lists::{read_entities, read_label_set};
use super::questions::read_questions;
use crate::records::Document;

const SAMPLES: &[(&str, &str)] = &[
    (
        "a.csv",
        "Report\n\nid;Time;text;a;b\n1;31 March 2024;\"Dr. Lee didn't sue \"\"Acme Co., Ltd.\"\"\nagain\";Lee;Acme\n",
    ),
    ("a.tsv", "query\tdocument\tclicks\nc++ \"far\"\thttp://x\t-3\n"),
    (
        "a.csv",
        "a,b,relation,from,until,fold\nU.S.,谷歌,x,2020-01,Tue, 1 Jul 2003 10:52:37 +0200,1\n",
    ),
    ("a.csv", "name,aliases,exclude\nChina,Chinese|PRC,South China Sea\n"),
    (
        "a.jsonl",
        "{\"id\":1e3,\"time\":1700000000000,\"title\":\"US SUES Acme\",\"text\":\"谷歌收购了Acme。\"}\n",
    ),
    (
        "a.json",
        "[\n {\"text\": \"Lee, Acme & Éa of Bo\\n\", \"time\": \"01/02/2024 3:04 PM\"},\n {\"deleted\": true, \"id\": 2}\n]",
    ),
    (
        "a.jsonl",
        "{\"stem\":[\"a\",\"cities\"],\"choice\":[[\"c\",\"d\"],[\"e_f\",\"g\"]],\"answer\":1}\n",
    ),
    ("a.txt", "# SAT\n1 OF 2\nmason stone n:n\nstop café v:n\nbake box v:n\nb\n"),
    (
        "a.html",
        "<html><meta charset=\"gbk\"><title>Lee</title><svg><path/></svg><!-- --><script>a<b</script><p>Lee's Acme",
    ),
    (
        "a.xml",
        "<?xml encoding='koi8-r'?><rss><channel><item><title>Lee &amp; <b>Acme</title><guid>http://x#1</guid>\
        <description type='xhtml'><![CDATA[<p>Lee<sup>[1]</sup>]]></description><pubDate>5 mars 2024 1:02 pm CET</pubDate></item>",
    ),
    (
        "a.arc",
        "filedesc://a 0 20240102030405 text/plain 1\n1\nhttp://x 0 20240102030405 text/plain 3\nLee\n",
    ),
    (
        "",
        "WARC/1.0\r\nWARC-Type: response\r\nWARC-Date: 2024-01-02T03:04:05Z\r\nWARC-Target-URI: <http://x>\r\n\
        Content-Length: 67\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n8\r\nLee Acme\r\n0\r\n\r\n\r\n",
    ),
];

const PIECES: &[&str] = &[
    "\"",
    "\"\"",
    ",",
    ";",
    "\t",
    "|",
    "\n",
    "\r",
    "\r\n",
    "\n\n",
    "\\",
    "{",
    "}",
    "[",
    "]",
    "<",
    ">",
    "</",
    "\0",
    " ",
    "\u{feff}",
    "\u{301}",
    "\u{200b}",
    "\u{a0}",
    "İ",
    "ß",
    "ﬁ",
    "。",
    "ก",
    "😀",
    "’",
    "n't",
    ".",
    "-",
    "+",
    ":",
    "/",
    "X",
    "Y",
    "0",
    "9999",
    "-1",
    "1e999",
    "9223372036854775807",
    "ffffffffffffffff",
    "sep=",
    "Inc.",
    "Mr. ",
    "of ",
    "T",
    "Z",
];

fn damaged(random: &mut ChaCha8Rng) -> (&'static str, Vec<u8>) {
    let (name, text) = *SAMPLES.choose(random).unwrap();
    let (other_name, other) = *SAMPLES.choose(random).unwrap();
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.random_range(1..8) {
        let start = random.random_range(0..=bytes.len());
        let end = bytes.len().min(start + [0, 0, 1, 4, 30].choose(random).unwrap());
        let with = match random.random_range(0..8) {
            0 => Vec::new(),
            1 => vec![random.random()],
            2 => bytes[start..end].repeat(random.random_range(2..40)),
            3 => other.bytes().skip(random.random_range(0..other.len())).take(20).collect(),
            _ => PIECES.choose(random).unwrap().as_bytes().into(),
        };
        bytes.splice(start..end, with);
    }
    // A file's name may also promise another format than it has.
    (if random.random_ratio(1, 5) { other_name } else { name }, bytes)
}

fn read_text(matcher: &Matcher, document: &Document) {
    let body = document.body();
    let pair = document.a.clone().zip(document.b.clone());
    for mention in Scanner::default().mentions(matcher, &body, pair.as_ref()) {
        let sentence = &body[mention.span[0] as usize..mention.span[1] as usize];
        for place in matcher.places(sentence, &mention.names[0]) {
            assert!(sentence.get(place).is_some());
        }
        Extractor::new(Counting::default())
            .features(&mention.snippet, |feature| assert_ne!(feature.spell(), ""));
    }
}

fn read_all(matcher: &Matcher, name: &str, bytes: &[u8]) -> crate::error::Result<()> {
    let input = || Input::new(name, Cursor::new(bytes.to_vec()));
    let dialect = &Dialect::default();
    let text = decode(bytes, None);
    let mut documents: Vec<_> = Document::new(text.to_string()).checked().into_iter().collect();
    let keep = |document| {
        documents.extend(document);
        Ok(())
    };
    read_documents(input()?, dialect, keep).ok();
    for document in &documents {
        read_text(matcher, document);
    }
    let entities = read_entities(input()?, dialect).into_iter().flatten().flatten().collect();
    read_text(&Matcher::new(watchlist(entities, false)), &documents.pop().unwrap_or_default());
    read_label_set(input()?, dialect).ok();
    read_clicks(input()?, dialect, |_| Ok(())).ok();
    read_questions(input()?).ok();
    for cell in text.split([';', ',', '"', '\n']) {
        for word in &relflow_clicks::words(cell) {
            inflections(word);
        }
        if let Ok(time) = Time::read(cell, Some(relflow_core::time::DateOrder::DayFirst)) {
            assert_eq!(time.to_string().parse::<Time>().ok(), Some(time), "{cell}");
        }
    }
    Ok(())
}

#[test]
fn no_damage_makes_a_reader_panic() {
    let setting = |name, usual| std::env::var(name).map_or(usual, |value| value.parse().unwrap());
    let first_seed: u64 = setting("FUZZ_SEED", 0);
    let count = setting("FUZZ_CASES", 3000);
    let entities = ["Lee", "Acme", "U.S.", "谷歌"].map(Entity::new).into();
    let matcher = Matcher::new(watchlist(entities, true));
    for seed in first_seed..first_seed + count {
        let (name, bytes) = damaged(&mut ChaCha8Rng::seed_from_u64(seed));
        let outcome = std::panic::catch_unwind(|| read_all(&matcher, name, &bytes).ok());
        assert!(outcome.is_ok(), "seed {seed}, {name}: {}", bytes.escape_ascii());
    }
}

fn watchlist(entities: Vec<relflow_text::Entity>, discover: bool) -> Watchlist {
    let mut watchlist = Watchlist::default();
    watchlist.entities = entities;
    watchlist.discover = discover;
    watchlist
}

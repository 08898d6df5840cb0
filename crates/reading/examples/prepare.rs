//! Turns documents into the network's input, for tools/reader to learn from.
//!
//! It reads a line of JSON for each document, and writes one with that document's sentences.

use std::error::Error;
use std::io::{BufWriter, Write, stdin, stdout};

use relflow_core::name_type::{NameType, Span};
use relflow_finder::Finder;
use relflow_reading::windows;
use relflow_text::{MarkedSentence, Matcher, Scan, Scanner, Watchlist};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Document {
    text: String,
    /// Spellings with their types, to be found in place of what the finder finds.
    names: Option<Vec<(String, NameType)>>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut watchlist = Watchlist::default();
    watchlist.discover = true;
    let matcher = Matcher::new(watchlist);
    let mut scanner = Scanner::default();
    let mut finder = Finder::default();
    let mut output = BufWriter::new(stdout().lock());
    for line in stdin().lines() {
        let Document { text, names } = serde_json::from_str(&line?)?;
        let scan = scanner.read(&matcher, &text, None, &mut |sentence| match &names {
            Some(names) => spans_of(names, sentence),
            None => finder.find(sentence),
        });
        let sentences: Vec<_> =
            scan.sentences.iter().map(|sentence| described(sentence, &scan)).collect();
        writeln!(output, "{}", json!(sentences))?;
    }
    Ok(output.flush()?)
}

/// Where `sentence` has `names`. Of two that overlap, the earlier and then the longer one counts.
fn spans_of(names: &[(String, NameType)], sentence: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    for (name, name_type) in names {
        for (start, _) in sentence.match_indices(name) {
            spans.push(Span {
                start: start as u32,
                end: (start + name.len()) as u32,
                name_type: *name_type,
            });
        }
    }
    spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    spans.dedup_by(|next, kept| next.start < kept.end);
    spans
}

/// The sentence's text, its windows, and the full name of each thing that is in a pair.
fn described(sentence: &MarkedSentence, scan: &Scan) -> Value {
    let id = sentence.id();
    let mut names = Vec::new();
    for pair in scan.pairs.iter().filter(|pair| pair.sentence == id) {
        for (side, &mark) in sentence.pairs[usize::from(pair.slot)].iter().enumerate() {
            let name = &pair.names[side ^ usize::from(pair.snippet.flipped)];
            names.push((sentence.marks[mark].thing, &name.spelling));
        }
    }
    json!({ "text": sentence.text, "names": names, "windows": windows(sentence) })
}

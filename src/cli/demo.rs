//! `demo`: runs the embedded sample through the real engine, and asks it a few questions.

use clap::Parser;

use super::Session;
use super::args::Cli;
use super::ingest::Tally;
use crate::engine::Write;
use crate::sources::{Dialect, Input, read_documents, read_entities, read_lessons};
use crate::store::Store;
use crate::{Error, Result, Watchlist};

const DOCUMENTS: &str = include_str!("../../dataflows/demo/documents.jsonl");
const ENTITIES: &str = include_str!("../../dataflows/demo/entities.csv");
const LABELS: &str = include_str!("../../dataflows/demo/labels.csv");

/// Marks the demo's documents, so that the demo can tell its own store from a user's.
const SOURCE: &str = "demo";

/// The questions that the demo asks, with their commands.
const TOUR: &[(&str, &[&str])] = &[
    ("Which pairs relate as Google and YouTube do?", &["like", "Google", "YouTube", "--top", "5"]),
    ("What is the relation of a pair that nobody labelled?", &["classify", "Tim Cook", "Apple"]),
    (
        "Google is to YouTube as Microsoft is to what?",
        &["analogy", "Google", "YouTube", "Microsoft", "--top", "1"],
    ),
    (
        "Whose relation changed, when, and from what to what?",
        &["drift", "--kind", "changed", "--top", "1"],
    ),
];

const SUGGESTIONS: &[&[&str]] = &[
    &["explain", "Google", "YouTube"],
    &["sim", "Google", "YouTube", "Adobe", "Macromedia"],
    &["entity", "Albert Einstein"],
    &["clusters"],
    &["drift", "--kind", "changed"],
    &["timeline", "T-Mobile", "Sprint"],
];

impl Session {
    /// Stores the sample, and gives the store's folder.
    pub(super) fn load_demo(&mut self) -> Result<std::path::PathBuf> {
        let store = self.global.store.get_or_insert_with(|| ".relflow-demo".into()).clone();
        if Store::exists(&store) {
            Store::for_reading(&store)?.current(|document| match document.source.as_deref() {
                Some(SOURCE) => Ok(()),
                _ => Err(Error::Invalid(format!(
                    "{} holds your own documents; give the demo another --store",
                    store.display()
                ))),
            })?;
        }
        let (dialect, mut documents) = (Dialect::default(), Vec::new());
        let entities = read_entities(Input::new("entities.csv", ENTITIES.as_bytes())?, &dialect)?;
        let (lessons, _) = read_lessons(Input::new("labels.csv", LABELS.as_bytes())?, &dialect)?;
        read_documents(Input::new("documents.jsonl", DOCUMENTS.as_bytes())?, &dialect, |record| {
            documents.push(
                record.map(|document| crate::Document { source: Some(SOURCE.into()), ..document }),
            );
            Ok(())
        })?;
        self.narrate(&format!(
            "This sample has {} dated sentences about well-known facts, and {} labelled pairs. It is\n\
             model-written and model-labelled: it shows what relflow does, not how well.\n",
            documents.len(), lessons.count()
        ))?;

        let door = self.door(self.options(), &[])?;
        door.write(Write::Watch(Watchlist {
            entities: entities.into_iter().flatten().collect(),
            ..Watchlist::default()
        }))?;
        door.write(Write::Teach(lessons))?;
        self.store_batch(&door, documents, None, &mut Tally::default())?;
        door.refit()?;
        door.close()?;
        self.terminal.flush().map(|()| store)
    }

    pub(super) fn demo(&mut self) -> Result<()> {
        let store = self.load_demo()?;

        for (question, words) in TOUR {
            self.narrate(&format!("{question}\n$ relflow {}\n", quoted(words)))?;
            self.execute(Cli::parse_from(["relflow"].iter().chain(*words)).command)?;
            self.narrate("")?;
        }
        let program = std::env::args_os()
            .next()
            .map_or("relflow".into(), |path| path.to_string_lossy().into_owned());
        let start = quoted(&[&program, "--store", &store.to_string_lossy()]);
        let commands: Vec<_> =
            SUGGESTIONS.iter().map(|words| format!("  {start} {}", quoted(words))).collect();
        self.narrate(&format!(
            "Try these on the store that this made:\n{}\nOr in a browser:\n  {program} demo --serve\n\
             Then on your own text:\n  {program} ingest FILE --discover",
            commands.join("\n"), program = quoted(&[&program])
        ))
    }

    /// Prose goes with the tables, but must not mix with JSON.
    fn narrate(&mut self, text: &str) -> Result<()> {
        if self.terminal.json {
            self.terminal.note(text);
            return Ok(());
        }
        self.terminal.line(text).and_then(|()| self.terminal.flush())
    }
}

/// `words` as a shell would need them.
fn quoted(words: &[&str]) -> String {
    let is_plain = |word: &str| word.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
    let quote = |word: &&str| {
        if is_plain(word) { word.to_string() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

//! `demo`: runs the embedded sample through the real engine, and asks it a few questions.

use std::net::SocketAddr;
use std::path::PathBuf;

use crate::error::{Invalid, Result};
use crate::writes::documents::AddSample;
use crate::writes::learning::Refit;

use crate::sources::DemoSample;
use crate::store::Store;

use super::args::{self, Invocation};
use super::definition::Definition;

use super::session::Session;

/// The questions that the demo asks, with their commands.
const TOUR: &[(&str, &[&str])] = &[
    ("What holds? Nobody labelled these facts.", &["facts", "--name", "Disney", "--top", "6"]),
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
    &["facts", "--relation", "acquirer"],
    &["relations"],
    &["explain", "Google", "YouTube"],
    &["sim", "Google", "YouTube", "Adobe", "Macromedia"],
    &["entity", "Albert Einstein"],
    &["clusters"],
    &["drift", "--kind", "changed"],
    &["timeline", "T-Mobile", "Sprint"],
];

impl Session {
    pub fn demo(&mut self) -> Result<()> {
        let store = self.load_demo()?;
        for (question, words) in TOUR {
            self.narrate(&format!("{question}\n$ relflow {}\n", quoted(words)))?;
            if let (_, Invocation::Query(asked)) = args::parse(["relflow"].iter().chain(*words)) {
                self.answer(asked)?;
            }
            self.narrate("")?;
        }

        // The commands are for pasting, so they name the program as the user did.
        let program = std::env::args_os()
            .next()
            .map_or("relflow".into(), |path| path.to_string_lossy().into_owned());
        let start = quoted(&[&program, "--store", &store.to_string_lossy()]);
        let commands: Vec<_> =
            SUGGESTIONS.iter().map(|words| format!("  {start} {}", quoted(words))).collect();
        let commands = commands.join("\n");
        let program = quoted(&[&program]);
        self.narrate(&format!(
            "Try these on the store that this made:\n{commands}\nOr in a browser:\n  {program} demo --serve\n\
             Then on your own text:\n  {program} ingest FILE --discover\n  {program} label --starter\n  {program} facts"
        ))
    }

    pub fn serve_demo(&mut self, address: SocketAddr) -> Result<()> {
        self.load_demo()?;
        let mut definition = Definition::serving(address);
        definition.alerts.quiet = true;
        self.run(definition, None)
    }

    /// Stores the sample, and gives the store's folder.
    fn load_demo(&mut self) -> Result<PathBuf> {
        let store = self.global.store.get_or_insert_with(|| ".relflow-demo".into()).clone();
        if Store::exists(&store) {
            Store::for_reading(&store)?.current(|document| match document.source.as_deref() {
                Some(DemoSample::SOURCE) => Ok(()),
                _ => Err(Invalid::NotDemoStore(store.clone()).into()),
            })?;
        }

        let DemoSample { label_set, documents, .. } = DemoSample::load()?;
        self.narrate(&format!(
            "This sample has {} dated sentences about well-known facts, and {} labelled pairs. It is\n\
             model-written and model-labelled: it shows what relflow does, not how well.\n",
            documents.len(),
            label_set.count()
        ))?;

        let connection = self.connect()?;
        connection.write(AddSample {})?;
        connection.write(Refit { if_due: false })?;
        connection.close()?;
        self.terminal.flush()?;
        Ok(store)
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

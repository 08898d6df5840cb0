//! Sentences as their documents have them, read from the log.

use std::collections::BTreeSet;

use relflow_core::id::PairId;
use relflow_core::time::Time;
use relflow_text::{Sighting, Statement, Tokens};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reader::Reader;
use crate::error::Result;
use crate::records::Document;

/// A sentence, as its document has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Sentence {
    /// The text.
    pub text: String,
    /// When the document first said it.
    pub time: Option<Time>,
    /// When the document stopped saying it.
    pub until: Option<Time>,
    /// The document's id.
    pub document: String,
    /// The document's address.
    pub url: Option<String>,
    /// The document's source.
    pub source: Option<String>,
    /// How the text spells the pair's first name, and its second.
    #[serde(default)]
    pub names: [Vec<String>; 2],
}

impl Sentence {
    /// This `text` of a current `document`, without names.
    pub(super) fn of(document: &Document, text: &str) -> Self {
        Self {
            text: on_one_line(text),
            time: document.time,
            until: None,
            document: document.id.clone().unwrap_or_default(),
            url: document.url.clone(),
            source: document.source.clone(),
            names: Default::default(),
        }
    }
}

/// The bytes of each sentence of `body`.
pub(super) fn sentence_spans(body: &str) -> Vec<std::ops::Range<usize>> {
    let tokens = Tokens::of(body);
    let sentences = relflow_text::sentences(body, &tokens, std::iter::empty());
    sentences.iter().filter(|run| !run.is_empty()).map(|run| tokens.source(run)).collect()
}

impl Reader {
    /// The text of `statements`, without any whose document has been forgotten meanwhile.
    pub(crate) fn sentences<'a>(
        &self,
        statements: impl IntoIterator<Item = &'a Statement>,
    ) -> Result<Vec<Sentence>> {
        let mut sentences = Vec::new();
        for Statement { pair, from, last, .. } in statements {
            sentences.extend(self.sentence(*pair, last, *from)?);
        }
        Ok(sentences)
    }

    /// The sentence of `sighting`, which its document has said since `time`.
    pub(super) fn sentence(
        &self,
        pair: PairId,
        sighting: &Sighting,
        time: Option<Time>,
    ) -> Result<Option<Sentence>> {
        let Some(document) = self.log().version(sighting.version)? else { return Ok(None) };
        let body = document.body();
        let [start, end] = sighting.span.map(|offset| offset as usize);
        let text = on_one_line(body.get(start..end).unwrap_or_default());

        let mut spellings = [BTreeSet::new(), BTreeSet::new()];
        let names = self.snapshot.names(pair).into_iter().flatten();
        for ((spelling, name), place) in spellings.iter_mut().zip(names).zip(sighting.places(pair))
        {
            let places = self.snapshot.matcher.places(&text, &name);
            spelling.extend(places.into_iter().map(|place| text[place].to_owned()));
            // A search for the name misses its short forms and pronouns.
            if spelling.is_empty() {
                spelling
                    .extend(body.get(place).map(on_one_line).filter(|written| !written.is_empty()));
            }
        }
        Ok(Some(Sentence {
            text,
            time,
            until: sighting.validity.until(),
            document: document.id.unwrap_or_default(),
            url: document.url,
            source: document.source,
            names: spellings.map(Vec::from_iter),
        }))
    }
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

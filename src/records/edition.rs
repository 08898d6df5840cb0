//! A stored version of a document as the dataflow reads it, and the reading of it.
//!
//! Invariant: an edition carries all that a model has said of it, so reading it again, on any
//! worker and at any time, gives the same.

use std::collections::BTreeMap;

use relflow_core::id::{DocumentId, TextId};
use relflow_core::name_type::Span;
use relflow_core::validity::Validity;
use relflow_text::{Matcher, Scan, Scanner};
use serde::{Deserialize, Serialize};

use super::document::Document;

/// The names that a name model has found, by sentence.
pub type FoundSpans = BTreeMap<TextId, Vec<Span>>;

/// A stored version with its validity.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Edition {
    /// The version's place in the log.
    pub version: i64,
    /// The document that it is a version of.
    pub document: DocumentId,
    /// When it stands.
    pub validity: Validity,
    /// Its title and text.
    pub body: String,
    /// The pair that the whole text is about, if given.
    pub pair: Option<(String, String)>,
    /// What the store's name model found. The built-in finder reads every other sentence.
    pub spans: FoundSpans,
}

impl Edition {
    /// The edition of the stored `document`, without a name model's spans.
    pub fn new(version: i64, document: &Document, validity: Validity) -> Self {
        Self {
            version,
            document: DocumentId::of(document.id.as_deref().unwrap_or_default()),
            validity,
            body: document.body().into_owned(),
            pair: document.a.clone().zip(document.b.clone()),
            spans: FoundSpans::new(),
        }
    }

    /// About how much memory it takes.
    pub fn size(&self) -> usize {
        self.body.len() + 64
    }
}

/// Reads editions. What it holds only saves work, and changes no result.
#[derive(Default)]
pub struct EditionScanner {
    scanner: Scanner,
    finder: relflow_finder::Finder,
    /// The last document, and what the built-in finder found in it. Its versions come one after
    /// the other, and share most sentences.
    last: (DocumentId, FoundSpans),
}

impl EditionScanner {
    /// The names and pairs that `edition` mentions.
    pub fn read(&mut self, matcher: &Matcher, edition: &Edition) -> Scan {
        if self.last.0 != edition.document {
            self.last = (edition.document, FoundSpans::new());
        }
        let mut find = |sentence: &str| {
            let id = TextId::of(sentence);
            match edition.spans.get(&id) {
                Some(spans) => spans.clone(),
                None => self.last.1.entry(id).or_insert_with(|| self.finder.find(sentence)).clone(),
            }
        };
        self.scanner.read(matcher, &edition.body, edition.pair.as_ref(), &mut find)
    }
}

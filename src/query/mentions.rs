//! Every mention in the current documents, with its place in the field that holds it.
//!
//! Mentions are not kept. They are found again, just as the dataflow found them.

use relflow_core::name_type::NameType;
use relflow_core::validity::Validity;
use relflow_text::Mention;

use super::reader::Reader;
use crate::error::Result;
use crate::records::{Document, Edition, EditionScanner};

/// One place where a document names a thing.
pub struct PlacedMention<'a> {
    /// The document's id.
    pub document: &'a str,
    /// `title` or `text`.
    pub field: &'static str,
    /// The code point of that field at which it starts.
    pub start: usize,
    /// The code point after its last.
    pub end: usize,
    /// What stands there.
    pub text: &'a str,
    /// The thing, as answers show it.
    pub name: &'a str,
    /// Its type in this document.
    pub name_type: NameType,
    /// Whether it is a pronoun or "the company".
    pub is_pronoun: bool,
}

/// Counts code points along a body, so that a long one is walked only once.
#[derive(Default)]
struct Cursor {
    byte: usize,
    code_points: usize,
}

impl Reader {
    /// Gives every mention, document by document.
    pub(super) fn mentions(
        &self,
        mut each: impl FnMut(PlacedMention<'_>) -> Result<()>,
    ) -> Result<()> {
        let log = self.log();
        let mut scanner = EditionScanner::default();
        log.current_versions(|version, document| {
            let edition = Edition::new(version, &document, Validity::current(document.time));
            let edition = log.with_spans(edition, &self.snapshot.rules.finder)?;
            let mut cursor = Cursor::default();
            for mention in &scanner.read(&self.snapshot.matcher, &edition).mentions {
                each(self.place(&document, &edition.body, mention, &mut cursor))?;
            }
            Ok(())
        })
    }

    fn place<'a>(
        &'a self,
        document: &'a Document,
        body: &'a str,
        mention: &'a Mention,
        cursor: &mut Cursor,
    ) -> PlacedMention<'a> {
        let [start, end] = mention.span.map(|offset| offset as usize);
        // The text is the end of the body.
        let text_start = body.len() - document.text.as_ref().map_or(0, String::len);
        let is_in_text = start >= text_start;
        if is_in_text && cursor.byte < text_start {
            *cursor = Cursor { byte: text_start, code_points: 0 };
        }
        cursor.code_points += body[cursor.byte..start].chars().count();
        cursor.byte = start;

        // A running engine may have logged the document since this snapshot.
        let names = &self.snapshot.view.names;
        let name = if names.has(mention.name.id) {
            names.spelling(mention.name.id)
        } else {
            &mention.name.spelling
        };
        PlacedMention {
            document: document.id.as_deref().unwrap_or_default(),
            field: if is_in_text { "text" } else { "title" },
            start: cursor.code_points,
            end: cursor.code_points + body[start..end].chars().count(),
            text: &body[start..end],
            name,
            name_type: mention.name_type,
            is_pronoun: mention.is_pronoun,
        }
    }
}

//! Every mention in the current documents, with its place in the field that holds it.
//!
//! Mentions are not kept. They are found again, just as the dataflow found them.

use relflow_core::id::NameId;
use relflow_core::name_type::NameType;
use relflow_core::validity::Validity;
use relflow_text::{LocalName, Mention};
use rustc_hash::FxHashMap;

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
    /// The type of that.
    pub name_type: NameType,
    /// Whether it is a pronoun, a description such as "the bank", or a bare title.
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
        let joins = &self.snapshot.view.names.joins;
        let mut described = FxHashMap::default();
        log.current_versions(|version, document| {
            let edition = Edition::new(version, &document, Validity::current(document.time));
            let edition = log.with_spans(edition, &self.snapshot.rules.finder)?;
            let mut cursor = Cursor::default();
            for mention in &scanner.read(&self.snapshot.matcher, &edition).mentions {
                let Mention { name, family, .. } = mention;
                let local =
                    LocalName { id: name.id, family: *family, year: edition.validity.year() };
                let name = joins.name_of(local);
                if !joins.is_common_word(name) {
                    let known =
                        described.entry(name).or_insert_with(|| self.shown_as(name, mention));
                    each(place(&document, &edition.body, mention, known, &mut cursor))?;
                }
            }
            Ok(())
        })
    }

    /// The spelling and the type of `name`, which `mention` stands for.
    fn shown_as(&self, name: NameId, mention: &Mention) -> (String, NameType) {
        // A running engine may have logged the document since this snapshot.
        let names = &self.snapshot.view.names;
        if names.has(name) {
            (names.spelling(name).into(), names.name_type(name))
        } else {
            (mention.name.spelling.to_string(), mention.name_type)
        }
    }
}

fn place<'a>(
    document: &'a Document,
    body: &'a str,
    mention: &Mention,
    (name, name_type): &'a (String, NameType),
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
    PlacedMention {
        document: document.id.as_deref().unwrap_or_default(),
        field: if is_in_text { "text" } else { "title" },
        start: cursor.code_points,
        end: cursor.code_points + body[start..end].chars().count(),
        text: &body[start..end],
        name,
        name_type: *name_type,
        is_pronoun: mention.form.is_anaphor(),
    }
}

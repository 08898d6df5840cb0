//! Every mention in the current documents, with its place in the field that holds it.
//!
//! Mentions are not kept. They are found again, just as the dataflow found them.

use relflow_core::id::{NameId, PairId};
use relflow_core::name_type::NameType;
use relflow_core::validity::Validity;
use relflow_text::{LocalName, Mention};
use rustc_hash::FxHashMap;

use super::reader::Reader;
use crate::error::Result;
use crate::records::{Document, Edition, EditionScanner};
use crate::store::Store;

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
    /// The byte of the document's body at which it starts.
    pub byte: usize,
    /// What stands there.
    pub text: &'a str,
    /// The thing.
    pub id: NameId,
    /// The same as answers show it.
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

/// Finds the mentions of one document after another.
pub(super) struct MentionFinder<'a> {
    reader: &'a Reader,
    scanner: EditionScanner,
    described: FxHashMap<NameId, (String, NameType)>,
}

impl<'a> MentionFinder<'a> {
    pub fn new(reader: &'a Reader) -> Self {
        Self { reader, scanner: EditionScanner::default(), described: FxHashMap::default() }
    }

    /// Gives each mention in `document`, which is this `version` of `log`, and returns its links.
    pub fn read(
        &mut self,
        log: &Store,
        version: i64,
        document: &Document,
        mut each: impl FnMut(PlacedMention<'_>) -> Result<()>,
    ) -> Result<Vec<PairId>> {
        let snapshot = &self.reader.snapshot;
        let joins = &snapshot.view.names.joins;
        let edition = Edition::new(version, document, Validity::current(document.time));
        let edition = log.with_spans(edition, &snapshot.rules.finder)?;
        let joined =
            |id, family| joins.name_of(LocalName { id, family, year: edition.validity.year() });
        let scan = self.scanner.read(&snapshot.matcher, &edition);
        let mut cursor = Cursor::default();
        for mention in &scan.mentions {
            let name = joined(mention.name.id, mention.family);
            if !joins.is_common_word(name) {
                let known = self
                    .described
                    .entry(name)
                    .or_insert_with(|| self.reader.shown_as(name, mention));
                each(place(document, &edition.body, mention, name, known, &mut cursor))?;
            }
        }
        let links = scan.pairs.iter().map(|pair| {
            let [a, b] =
                joins.pair_of([0, 1].map(|end| joined(pair.names[end].id, pair.families[end])));
            PairId::new(a, b).link()
        });
        Ok(links.collect())
    }
}

impl Reader {
    /// Gives every mention, document by document.
    pub(super) fn mentions(
        &self,
        mut each: impl FnMut(PlacedMention<'_>) -> Result<()>,
    ) -> Result<()> {
        let log = self.log();
        let mut finder = MentionFinder::new(self);
        log.current_versions(|version, document| {
            finder.read(&log, version, &document, &mut each).map(drop)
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
    id: NameId,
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
        byte: start,
        text: &body[start..end],
        id,
        name,
        name_type: *name_type,
        is_pronoun: mention.form.is_anaphor(),
    }
}

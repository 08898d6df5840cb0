//! Notices a file whose ids only count its rows, and so tell no document from another file's.

use relflow_core::id::fingerprint;

use super::fields::{Dialect, Parsed};
use super::input::full_path;
use crate::records::{Batch, Dating, Document, FileRows, Ids};

/// What the records of one file have shown so far.
pub struct Numbering {
    file: FileRows,
    /// How many there have been.
    rows: u64,
    /// The id that its first row has or would have, unless that is neither 0 nor 1.
    first_id: Option<u64>,
    /// Whether each document has been seen to have the id that follows from that.
    is_counting: Option<bool>,
    /// Whether it is read on from a later row, so that its start is not known.
    is_resumed: bool,
}

impl Numbering {
    /// That of the file called `name`, whose first `rows` are passed over.
    pub fn of(name: &str, dialect: &Dialect, rows: u64) -> Self {
        let path = full_path(name);
        let file = FileRows {
            has_path: path.is_some(),
            name: path.unwrap_or_else(|| name.into()),
            head: None,
            is_start: rows == 0,
            counts_rows: false,
            ids: dialect.ids,
        };
        Self { file, rows, first_id: None, is_counting: None, is_resumed: rows > 0 }
    }

    /// Notes the next record.
    pub fn note(&mut self, record: &Parsed<Document>) {
        let row = self.rows;
        self.rows += 1;
        let Ok(document) = record else { return };
        let number = document.id.as_deref().and_then(|id| id.parse::<u64>().ok());
        let first_id =
            number.and_then(|number| number.checked_sub(row)).filter(|&first| first <= 1);
        if self.is_counting.is_none() {
            self.first_id = first_id;
            self.file.head =
                (!self.is_resumed).then(|| fingerprint(&(&document.title, &document.text)));
        }
        // Only an id that was given out before can be deleted.
        let fits = first_id.is_some() && first_id == self.first_id && !document.deleted;
        self.is_counting = Some(fits && self.is_counting != Some(false));
    }

    /// Says that the records so far are stored already, and come in no batch.
    pub fn pass_over(&mut self) {
        self.file.is_start = false;
    }

    /// The batch of `records`, which have been noted.
    pub fn batch(&mut self, records: Vec<Parsed<Document>>, dating: Dating) -> Batch {
        let mut batch = Batch::of(records, dating);
        let is_one_document = matches!(&batch.documents[..], [only] if only.id == only.source);
        let may_be_numbered =
            self.first_id.is_some() || self.is_resumed || self.file.ids == Some(Ids::PerFile);
        if may_be_numbered && !batch.documents.is_empty() && !is_one_document {
            self.file.counts_rows = self.is_counting == Some(true) && self.rows > 1;
            batch.file = Some(self.file.clone());
            self.file.is_start = false;
        }
        batch
    }
}

/// Keeps apart the rows of the sheets or the files within one file, where each numbers its own.
#[derive(Default)]
pub struct PartIds {
    /// What the current part is known by.
    part: String,
    rows: u64,
    /// Whether the ids of an earlier part have counted its rows, and whether this one's do so far.
    are_taken: bool,
    is_counting: bool,
}

impl PartIds {
    /// Goes on to the part that is known by `name`.
    pub fn start(&mut self, name: &str) {
        self.are_taken |= self.is_counting && self.rows > 0;
        self.part = name.into();
        self.rows = 0;
        self.is_counting = true;
    }

    /// The next `record`, with the part's name in its id if that is an earlier part's row number.
    pub fn distinct(&mut self, record: Parsed<Document>) -> Parsed<Document> {
        let row = self.rows;
        self.rows += 1;
        let mut document = record?;
        let number = document.id.as_deref().and_then(|id| id.parse::<u64>().ok());
        self.is_counting &= number.is_some_and(|number| number == row || number == row + 1);
        if self.is_counting && self.are_taken {
            document.id = document.id.map(|id| format!("{}#{id}", self.part));
        }
        Ok(document)
    }
}

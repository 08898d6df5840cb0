//! Adding documents and clicks, and erasing a document.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::Path;

use relflow_clicks::Click;
use relflow_core::time::DateOrder;
use relflow_text::Watchlist;

use super::write::{Body, BodySchema, Write, WriteEntry, entry};
use crate::catalog::prose::count;
use crate::catalog::queries::assignment;
use crate::catalog::{CommandDeclaration, Declaration, Positional};
use crate::engine::{Engine, Receipt, Transaction};
use crate::error::{Invalid, Result};
use crate::records::{Batch, Dating, Document, Ids, LabelSet, Rejected};
use crate::sources::{
    DemoSample, Dialect, Input, files_in, read_clicks, read_documents, read_in_batches,
};

pub(super) const WRITES: &[WriteEntry] = &[
    entry::<Append>(),
    entry::<AddDocuments>(),
    entry::<AddClicks>(),
    entry::<AddFile>(),
    entry::<AddSample>(),
    entry::<RemoveSample>(),
    entry::<Forget>(),
    entry::<RemoveDocuments>(),
];

impl Engine {
    /// Adds, edits or deletes documents. If one is invalid, none is stored.
    pub fn ingest(&self, documents: impl IntoIterator<Item = Document>) -> Result<Receipt> {
        self.append(Batch { documents: documents.into_iter().collect(), ..Batch::default() })
    }

    /// Stores the documents of a file or a folder, in any form that `relflow ingest` reads. A
    /// record that cannot be read costs no other.
    ///
    /// It fails on a file whose ids only number its rows, if documents from another file have them.
    pub fn ingest_path(&self, path: impl AsRef<Path>) -> Result<Ingested> {
        ingest_files(path.as_ref(), &Dialect::default(), |batch| self.append(batch))
    }

    /// The same for files whose `ids` stand for what is said here.
    pub fn ingest_path_with(&self, path: impl AsRef<Path>, ids: Ids) -> Result<Ingested> {
        ingest_files(path.as_ref(), &Dialect { ids: Some(ids), ..Dialect::default() }, |batch| {
            self.append(batch)
        })
    }

    /// Adds rows of a query, a document and a number of clicks. A negative number takes clicks
    /// back. If one row is invalid, none is stored.
    pub fn add_clicks<'a>(
        &self,
        rows: impl IntoIterator<Item = (&'a str, &'a str, i64)>,
    ) -> Result<Receipt> {
        let click = |(query, document, clicks): (_, _, i64)| {
            Click::new(query, document, &clicks.to_string())
        };
        let clicks =
            rows.into_iter().map(click).collect::<Result<_, _>>().map_err(Invalid::BadRecord)?;
        self.append(Batch { clicks, ..Batch::default() })
    }

    /// Erases a document and its history from every file of the store.
    pub fn forget(&self, id: &str) -> Result<Receipt> {
        self.commit(Transaction::Forget(vec![id.into()]))
    }

    /// The same for every document from `source`, or from the files in that folder.
    pub fn forget_source(&self, source: &str) -> Result<Receipt> {
        let ids = self.latest().log().ids_from(source.trim_end_matches('/'))?;
        if ids.is_empty() {
            return Err(Invalid::BadValue(format!("no document has the source {source:?}")).into());
        }
        self.commit(Transaction::Forget(ids))
    }

    pub(crate) fn append(&self, batch: Batch) -> Result<Receipt> {
        self.commit(Transaction::Documents(batch))
    }

    /// Stores a request's `batch`. If all its records are rejected they are kept, and the first is
    /// the error.
    fn append_listing(&self, batch: Batch) -> Result<BatchReceipt> {
        let has_good_records = !batch.documents.is_empty() || !batch.clicks.is_empty();
        let first_rejected = batch.rejected.first().map(ToString::to_string);
        let rejected = batch.rejected.iter().map(RejectedLine::of).collect();
        let receipt = self.append(batch)?;
        match first_rejected {
            Some(cause) if !has_good_records => Err(Invalid::BadRecord(cause).into()),
            _ => Ok(BatchReceipt { receipt, rejected, notes: Vec::new() }),
        }
    }
}

/// What came of reading files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Ingested {
    /// How many document versions were new to the store.
    pub stored: usize,
    /// How many of those took the place of a stored document.
    pub replaced: usize,
    /// The first epoch that includes them all.
    pub epoch: u64,
    /// The first 10,000 records that could not be read. The store keeps them too.
    pub rejected: Vec<Rejected>,
    /// Remarks on what was read, such as a column that was left aside.
    pub notes: Vec<String>,
}

/// The answer to a file lists at most this many of its rejected records.
const MOST_LISTED: usize = 10_000;

/// Has `append` store each batch of the file or folder at `path`.
pub fn ingest_files(
    path: &Path,
    dialect: &Dialect,
    mut append: impl FnMut(Batch) -> Result<Receipt>,
) -> Result<Ingested> {
    let mut receipt = Receipt::default();
    let mut rejected = Vec::new();
    let mut notes = Vec::new();
    for file in files_in(path)?.0 {
        notes.extend(read_in_batches(Input::open(&file)?, dialect, |batch| {
            rejected.extend(batch.rejected.iter().take(MOST_LISTED - rejected.len()).cloned());
            receipt += append(batch)?;
            Ok(())
        })?);
    }
    Ok(Ingested {
        stored: receipt.changed,
        replaced: receipt.replaced,
        epoch: receipt.epoch,
        rejected,
        notes,
    })
}

/// Proof that the readable records are stored.
#[derive(Serialize, Deserialize, JsonSchema)]
struct BatchReceipt {
    #[serde(flatten)]
    receipt: Receipt,
    /// The records that could not be read.
    rejected: Vec<RejectedLine>,
    /// Remarks on what was read, such as a column that was left aside.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

/// A record of the body that could not be read.
#[derive(Serialize, Deserialize, JsonSchema)]
struct RejectedLine {
    /// The line that it starts on, from 1.
    line: u32,
    /// What is wrong with it.
    cause: String,
}

impl RejectedLine {
    fn of(record: &Rejected) -> Self {
        Self { line: record.line, cause: record.cause.clone() }
    }
}

impl Append {
    /// Only keeps records that could not be read.
    pub fn rejecting(rejected: Vec<Rejected>) -> Self {
        Self { batch: Batch { rejected, ..Batch::default() } }
    }
}

/// Stores what a command has read
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Append {
    #[schemars(skip)]
    pub batch: Batch,
}

impl Write for Append {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("append");

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        engine.append(self.batch)
    }
}

/// Adds, edits and deletes documents, and answers once they are stored
#[derive(Serialize, Deserialize, JsonSchema)]
struct AddDocuments {
    #[serde(skip)]
    batch: Batch,
    #[serde(skip)]
    notes: Vec<String>,
}

impl Write for AddDocuments {
    type Reply = BatchReceipt;

    const DECLARATION: Declaration = Declaration::named("add_documents").at("/v1/documents");

    const BODY: Option<BodySchema> =
        BodySchema::of::<Vec<Document>>("Documents, as JSON Lines or an array");

    fn read(&mut self, body: &Body) -> Result<()> {
        let mut records = Vec::new();
        let input = body.records()?;
        let notes = input.notes.clone();
        read_documents(input, &Dialect::default(), |record| {
            records.push(record);
            Ok(())
        })?;
        self.batch = Batch::of(records, Dating::OnArrival);
        self.notes = notes.all();
        Ok(())
    }

    fn perform(self, engine: &Engine) -> Result<BatchReceipt> {
        Ok(BatchReceipt { notes: self.notes, ..engine.append_listing(self.batch)? })
    }
}

/// Adds clicks
#[derive(Serialize, Deserialize, JsonSchema)]
struct AddClicks {
    #[serde(skip)]
    batch: Batch,
}

impl Write for AddClicks {
    type Reply = BatchReceipt;

    const DECLARATION: Declaration = Declaration::named("add_clicks").at("/v1/clicks");

    const BODY: Option<BodySchema> =
        BodySchema::of::<Vec<Click>>("Clicks, as JSON Lines or an array");

    fn read(&mut self, body: &Body) -> Result<()> {
        let mut rows = Vec::new();
        read_clicks(body.records()?, &Dialect::default(), |row| {
            rows.push(row);
            Ok(())
        })?;
        self.batch = Batch::of_clicks(rows);
        Ok(())
    }

    fn perform(self, engine: &Engine) -> Result<BatchReceipt> {
        engine.append_listing(self.batch)
    }
}

/// Adds the documents of one file, in any form that `ingest` reads
#[derive(Serialize, Deserialize, JsonSchema)]
struct AddFile {
    /// What it is called; its ending helps to tell its form
    name: String,
    /// Read a field from a column with another name, as in text=body
    #[serde(default)]
    field: Vec<String>,
    /// How to read a date such as 01/02/2024
    dates: Option<DateOrder>,
    /// What its ids stand for, if they only number its rows
    ids: Option<Ids>,
    #[serde(skip)]
    file: Body,
}

impl Write for AddFile {
    type Reply = BatchReceipt;

    const DECLARATION: Declaration = Declaration::named("add_file").at("/v1/files");

    const BODY: Option<BodySchema> = BodySchema::of::<String>("The file");

    fn read(&mut self, body: &Body) -> Result<()> {
        self.file = body.clone();
        Ok(())
    }

    fn perform(self, engine: &Engine) -> Result<BatchReceipt> {
        let fields = self.field.iter().map(|text| assignment(text)).collect::<Result<_, _>>();
        let fields =
            fields.map_err(|cause| Invalid::BadParameter { name: "field".into(), cause })?;
        let dialect = Dialect { fields, dates: self.dates, ids: self.ids, has_flags: false };
        let mut sum =
            BatchReceipt { receipt: Receipt::default(), rejected: Vec::new(), notes: Vec::new() };
        // A packed file may be far larger than a body, so it is stored batch by batch.
        sum.notes = read_in_batches(self.file.upload(&self.name)?, &dialect, |batch| {
            let room = MOST_LISTED.saturating_sub(sum.rejected.len());
            sum.rejected.extend(batch.rejected.iter().take(room).map(RejectedLine::of));
            sum.receipt += engine.append(batch)?;
            Ok(())
        })?;
        Ok(sum)
    }
}

/// Adds the built-in sample, with its names and labels
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AddSample {}

impl Write for AddSample {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("add_sample").at("/v1/sample");

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        let DemoSample { watchlist, label_set, documents } = DemoSample::load()?;
        engine.watch(watchlist)?;
        engine.teach(label_set, true)?;
        engine.add_starters(&DemoSample::STARTERS)?;
        engine.append(Batch::of(documents, Dating::AsGiven))
    }
}

/// Erases the sample's documents, and takes back its names and labels
#[derive(Serialize, Deserialize, JsonSchema)]
struct RemoveSample {}

impl Write for RemoveSample {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("remove_sample").deleting_at("/v1/sample");

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        let DemoSample { watchlist, label_set, .. } = DemoSample::load()?;
        engine.edit(|store| {
            store.edit_both(|lessons: &mut LabelSet, watched: &mut Watchlist| {
                lessons.labels.retain(|label| !label_set.labels.contains(label));
                // A name that the user has changed since is the user's.
                watched.entities.retain(|entity| !watchlist.entities.contains(entity));
                Ok(Receipt::default())
            })
        })?;
        engine.forget_source(DemoSample::SOURCE)
    }
}

/// Erase documents and their history: some, or all from one source
#[derive(Serialize, Deserialize, JsonSchema)]
struct RemoveDocuments {
    /// Their ids
    #[serde(default)]
    id: Vec<String>,
    /// Their source, or the folder of their files
    source: Option<String>,
}

impl Write for RemoveDocuments {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["documents", "remove"],
            Positional::Any("id"),
            &["relflow documents remove 17 18", "relflow documents remove --source Reuters"],
        )),
        ..Declaration::named("remove_documents").at("/v1/documents/remove")
    };

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        match (self.id.is_empty(), self.source) {
            (false, None) => engine.commit(Transaction::Forget(self.id)),
            (true, Some(source)) => engine.forget_source(&source),
            _ => Err(Invalid::BadValue("give either ids or a source".into()).into()),
        }
    }

    fn tell(&self, receipt: &Receipt) -> String {
        format!("Erased {}.", count(receipt.changed, "version"))
    }
}

/// Erase a document and its history
#[derive(Serialize, Deserialize, JsonSchema)]
struct Forget {
    /// The document's id
    id: String,
}

impl Write for Forget {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("forget")
        .deleting_at("/v1/documents")
        .command(&["forget"], &["id"], &["relflow forget 17"]);

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        engine.forget(&self.id)
    }

    fn tell(&self, receipt: &Receipt) -> String {
        format!("Erased {}.", count(receipt.changed, "version"))
    }
}

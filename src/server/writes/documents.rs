//! Adding documents and clicks, and erasing a document.

use relflow_clicks::Click;
use relflow_core::time::DateOrder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::catalog::queries::assignment;
use crate::engine::{Receipt, Write};
use crate::error::{Invalid, Result};
use crate::live::Service;
use crate::records::{Batch, Dating, Document, Ids, Rejected};
use crate::server::actions::{Action, BodySchema};
use crate::server::call::Call;
use crate::sources::{Dialect, Sample, read_clicks, read_documents, read_in_batches};

/// The answer to a file lists at most so many of its rejected records.
const MOST_LISTED: usize = 10_000;

/// Proof that the readable records are stored.
#[derive(Serialize, JsonSchema)]
pub struct BatchReceipt {
    #[serde(flatten)]
    receipt: Receipt,
    /// The records that could not be read.
    rejected: Vec<RejectedLine>,
}

/// A record of the body that could not be read.
#[derive(Serialize, JsonSchema)]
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

/// Adds, edits and deletes documents, and answers once they are stored
#[derive(Deserialize, JsonSchema)]
pub struct AddDocuments {}

impl Action for AddDocuments {
    type Reply = BatchReceipt;

    const BODY: Option<BodySchema> =
        BodySchema::of::<Vec<Document>>("Documents, as JSON Lines or an array");

    fn perform(self, service: &Service, call: &Call) -> Result<BatchReceipt> {
        let mut records = Vec::new();
        read_documents(call.records()?, &Dialect::default(), |record| {
            records.push(record);
            Ok(())
        })?;
        store(service, Batch::of(records, Dating::OnArrival))
    }
}

/// Adds the documents of one file, in any form that `ingest` reads
#[derive(Deserialize, JsonSchema)]
pub struct AddFile {
    /// What it is called; its ending helps to tell its form
    name: String,
    /// Read a field from a column with another name, as in text=body
    #[serde(default)]
    field: Vec<String>,
    /// How to read a date such as 01/02/2024
    dates: Option<DateOrder>,
    /// What its ids stand for, if they only number its rows
    ids: Option<Ids>,
}

impl Action for AddFile {
    type Reply = BatchReceipt;

    const BODY: Option<BodySchema> = BodySchema::of::<String>("The file");

    fn perform(self, service: &Service, call: &Call) -> Result<BatchReceipt> {
        let fields = self.field.iter().map(|text| assignment(text)).collect::<Result<_, _>>();
        let fields =
            fields.map_err(|cause| Invalid::BadParameter { name: "field".into(), cause })?;
        let dialect = Dialect { fields, dates: self.dates, ids: self.ids, has_flags: false };
        let mut sum = BatchReceipt { receipt: Receipt::default(), rejected: Vec::new() };
        // A packed file may be far larger than a body, so it is stored batch by batch.
        read_in_batches(call.upload(&self.name)?, &dialect, |batch| {
            let room = MOST_LISTED.saturating_sub(sum.rejected.len());
            sum.rejected.extend(batch.rejected.iter().take(room).map(RejectedLine::of));
            sum.receipt += service.engine.offer(Write::Documents(batch))?;
            Ok(())
        })?;
        Ok(sum)
    }
}

/// Adds the built-in sample, with its names and labels
#[derive(Deserialize, JsonSchema)]
pub struct AddSample {}

impl Action for AddSample {
    type Reply = Receipt;

    fn perform(self, service: &Service, _: &Call) -> Result<Receipt> {
        let Sample { watchlist, label_set, documents } = Sample::load()?;
        service.engine.offer(Write::Watch(watchlist))?;
        service.engine.offer(Write::TeachBeside(label_set))?;
        service.engine.offer(Write::Documents(Batch::of(documents, Dating::AsGiven)))
    }
}

/// Adds clicks
#[derive(Deserialize, JsonSchema)]
pub struct AddClicks {}

impl Action for AddClicks {
    type Reply = BatchReceipt;

    const BODY: Option<BodySchema> =
        BodySchema::of::<Vec<Click>>("Clicks, as JSON Lines or an array");

    fn perform(self, service: &Service, call: &Call) -> Result<BatchReceipt> {
        let mut rows = Vec::new();
        read_clicks(call.records()?, &Dialect::default(), |row| {
            rows.push(row);
            Ok(())
        })?;
        store(service, Batch::of_clicks(rows))
    }
}

/// Stores `batch`. If all its records are rejected they are kept, and the first is the error.
fn store(service: &Service, batch: Batch) -> Result<BatchReceipt> {
    let has_good_records = !batch.documents.is_empty() || !batch.clicks.is_empty();
    let first_rejected = batch.rejected.first().map(ToString::to_string);
    let rejected = batch.rejected.iter().map(RejectedLine::of).collect();

    let receipt = service.engine.offer(Write::Documents(batch))?;
    match first_rejected {
        Some(cause) if !has_good_records => Err(Invalid::BadRecord(cause).into()),
        _ => Ok(BatchReceipt { receipt, rejected }),
    }
}

/// Erases a document and its history
#[derive(Deserialize, JsonSchema)]
pub struct Forget {
    /// The document's id
    id: String,
}

impl Action for Forget {
    type Reply = Receipt;

    fn perform(self, service: &Service, _: &Call) -> Result<Receipt> {
        service.engine.offer(Write::Forget(self.id))
    }
}

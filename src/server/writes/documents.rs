//! Adding documents and clicks, and erasing a document.

use relflow_clicks::Click;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::{Receipt, Write};
use crate::error::{Invalid, Result};
use crate::live::Service;
use crate::records::{Batch, Dating, Document};
use crate::server::actions::{Action, BodySchema};
use crate::server::call::Call;
use crate::sources::{Dialect, read_clicks, read_documents};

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
    let rejected = batch
        .rejected
        .iter()
        .map(|record| RejectedLine { line: record.line, cause: record.cause.clone() })
        .collect();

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

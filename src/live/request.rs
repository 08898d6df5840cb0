//! What the command line hands to a running engine.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Service;
use crate::engine::Write;
use crate::query::{Answer, Query};
use crate::{Reader, Result, Verdict};

/// A request, which is answered in JSON.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Gives an [`Answer`] that includes every write so far.
    Query(Query),
    /// Gives a [`Receipt`](crate::Receipt).
    Write(Write),
    /// Refits.
    Refit,
    /// Refits if the schedule calls for it.
    RefitIfDue,
    /// Brings the checkpoint up to date.
    Save,
    /// Remembers a verdict on the finding with this id.
    Review(String, Verdict),
}

impl Service {
    /// Does what `request` asks.
    pub fn serve(&self, request: Request) -> Result<Value> {
        if matches!(request, Request::Refit | Request::RefitIfDue | Request::Save) {
            self.engine.available()?;
        }
        Ok(match request {
            Request::Query(query) => json!(self.answer(&self.engine.reader()?, &query)?),
            Request::Write(write) => json!(self.engine.offer(write)?),
            Request::Refit => json!(self.engine.refit()?),
            Request::RefitIfDue => json!(self.engine.refit_if_due()?),
            Request::Save => json!(self.engine.save()?),
            Request::Review(id, verdict) => json!(self.engine.review(&id, verdict)?),
        })
    }

    /// What `reader` answers, with the sources' health in a status.
    pub fn answer(&self, reader: &Reader, query: &Query) -> Result<Answer> {
        let mut answer = reader.answer(query)?;
        if let Answer::Status(rows) = &mut answer {
            rows.iter_mut().for_each(|status| status.sources = self.health());
        }
        Ok(answer)
    }
}

//! `drift`, `timeline` and `digest`.

use serde_json::json;

use super::options::{self, Names, Review, paired};
use super::{Session, chronicle, digest};
use crate::live::Request;
use crate::query::{Answer, Every, Query};
use crate::server::Remote;
use crate::store::{Finding, Lock, Store, Verdict};
use crate::{DriftFilter, Result};

/// How many findings a terminal shows unless told.
const SHOWN: usize = 10;

impl Session {
    pub(super) fn drift(&mut self, arguments: options::Drift) -> Result<()> {
        let options::Drift { review, pair, filter, top } = arguments;
        let (id, verdict) = match review {
            Some(Review::Confirm { id }) => (id, Verdict::Confirmed),
            Some(Review::Dismiss { id }) => (id, Verdict::Dismissed),
            None => {
                let top = top.unwrap_or(if self.terminal.json { usize::MAX } else { SHOWN });
                return self.ask(Query::Drift { pair: paired(&pair).next(), filter, top });
            }
        };
        if let Some(remote) = Remote::find(&self.store()) {
            remote.send::<()>(&Request::Review(id.clone(), verdict))?;
        } else {
            let finding = Finding { verdict: Some(verdict), ..self.reader()?.finding(&id)? };
            let lock = Lock::take(&self.store())?;
            Store::for_writing(&lock)?.remember(&[finding], None)?;
        }
        let verdict = json!(verdict);
        if self.terminal.json {
            return self.terminal.line(json!({"id": id, "verdict": verdict}));
        }
        self.terminal
            .line(format_args!("Finding {id} is {}.", verdict.as_str().unwrap_or_default()))
    }

    pub(super) fn timeline(
        &mut self,
        Names { a, b }: Names,
        every: Option<Every>,
        csv: bool,
    ) -> Result<()> {
        let reader = self.reader()?;
        let buckets = reader.timeline(&a, &b, every)?;
        let history = reader.snapshot.view.history(reader.snapshot.matcher.pair(&a, &b));
        if let undated @ 1.. = history.iter().filter(|said| said.from.is_none()).count() {
            self.terminal.note(format_args!("note: undated sentences are left out ({undated})"));
        }
        if !csv {
            return self.terminal.answer(&Answer::Timeline(buckets));
        }
        self.terminal.csv(&["a", "b", "time", "snippets", "mix", "changes"], |each| {
            buckets.iter().try_for_each(|bucket| {
                let changes: Vec<_> = bucket
                    .changes
                    .iter()
                    .map(|change| format!("{} {}", change.kind, change.time))
                    .collect();
                let (mix, changes) = (chronicle::mix(bucket, usize::MAX), changes.join(", "));
                each(vec![
                    json!(bucket.a),
                    json!(bucket.b),
                    json!(bucket.time),
                    json!(bucket.snippets),
                    json!(mix),
                    json!(changes),
                ])
            })
        })
    }

    pub(super) fn digest(&mut self, filter: &DriftFilter) -> Result<()> {
        let findings = self.reader()?.findings(None, filter, usize::MAX)?;
        if self.terminal.json {
            return self.terminal.answer(&Answer::Drift(findings.into()));
        }
        findings.notes.iter().for_each(|note| self.terminal.note(format_args!("note: {note}")));
        self.terminal.line(digest::markdown(&findings.reports, filter).trim_end())
    }
}

//! Results on standard output; progress and warnings on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

use super::render;
use crate::notice::printable;
use crate::query::{Answer, Export, Row, Status};
use crate::settings::Settings;
use crate::sources::FORMULA;
use crate::store::Rejected;
use crate::{Error, Result};

/// Only this many rejected records are printed; the store keeps the rest.
const MOST_REPORTED: usize = 20;

const STDOUT: &str = "standard output";

/// The terminal, or the pipes in its place.
pub struct Terminal {
    /// Whether results are JSON Lines.
    pub json: bool,
    /// How many records have been rejected.
    pub rejections: usize,
    out: BufWriter<Stdout>,
    bar: ProgressBar,
}

impl Terminal {
    pub fn new(json: bool) -> Self {
        Self { json, rejections: 0, out: BufWriter::new(io::stdout()), bar: ProgressBar::hidden() }
    }

    pub fn flush(&mut self) -> Result<()> {
        self.out.flush().map_err(Error::at(STDOUT))
    }

    /// Writes a line of results.
    pub fn line(&mut self, line: impl Display) -> Result<()> {
        writeln!(self.out, "{line}").map_err(Error::at(STDOUT))
    }

    /// Tells the user something that is no result.
    pub fn note(&self, note: impl Display) {
        self.bar.suspend(|| writeln!(io::stderr(), "{}", printable(&note.to_string())).ok());
    }

    /// Reports a record that could not be read.
    pub fn reject(&mut self, record: &Rejected) {
        self.rejections += 1;
        match self.rejections {
            ..=MOST_REPORTED => self.note(format_args!("rejected: {record}")),
            count if count == MOST_REPORTED + 1 => {
                self.note("rejected: more records, which are not shown")
            }
            _ => {}
        }
    }

    /// A bar for reading so many bytes, or an unknown number. It shows only on a terminal.
    pub fn progress(&mut self, bytes: Option<u64>) -> ProgressBar {
        let template = if bytes.is_some() {
            "reading {wide_bar} {bytes}/{total_bytes}, {eta} left"
        } else {
            "{spinner} reading, {bytes}"
        };
        self.show(ProgressBar::new(bytes.unwrap_or(0)), template)
    }

    /// A bar for steps that are yet to be counted. It shows only on a terminal.
    pub fn steps(&mut self, doing: &'static str) -> ProgressBar {
        let template = "{msg} {wide_bar} {human_pos}/{human_len}, {eta} left";
        self.show(ProgressBar::new(0).with_message(doing), template)
    }

    /// A sign of life during a step of unknown length. It shows only on a terminal.
    pub fn spinner(&mut self, doing: &'static str) -> ProgressBar {
        self.show(ProgressBar::new_spinner().with_message(doing), "{spinner} {msg}, {elapsed}")
    }

    fn show(&mut self, bar: ProgressBar, template: &str) -> ProgressBar {
        self.bar.finish_and_clear();
        self.bar = bar.with_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        self.bar.enable_steady_tick(Duration::from_millis(120));
        self.bar.clone()
    }

    pub fn answer(&mut self, answer: &Answer) -> Result<()> {
        if let Answer::Drift(findings) = answer {
            findings.notes.iter().for_each(|note| self.note(format_args!("note: {note}")));
        }
        if self.json {
            answer.rows().iter().try_for_each(|row| self.line(row))
        } else {
            self.line(render::answer(answer))
        }
    }

    /// Says what the store holds after a write.
    pub fn summary(&mut self, status: &Status) -> Result<()> {
        status.warnings.iter().for_each(|warning| self.note(format_args!("warning: {warning}")));
        if self.json {
            self.answer(&Answer::Status(vec![status.clone()]))?
        } else {
            self.line(render::summary(status))?
        }
        self.flush()
    }

    pub fn settings(&mut self, settings: &Settings) -> Result<()> {
        if self.json {
            self.line(Value::from(settings.list()))
        } else {
            self.line(render::settings(settings))
        }
    }

    /// Writes the rows that `rows` gives, as CSV or as JSON Lines.
    pub fn export(
        &mut self,
        what: Export,
        rows: impl FnOnce(&mut dyn FnMut(Row) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        if self.json || what == Export::Documents {
            return rows(&mut |row| {
                let fields = what
                    .columns()
                    .iter()
                    .map(ToString::to_string)
                    .zip(row)
                    .filter(|field| !field.1.is_null());
                self.line(Value::Object(fields.collect()))
            });
        }
        self.csv(what.columns(), rows)
    }

    /// Writes CSV in which no cell can run as a formula.
    pub fn csv(
        &mut self,
        columns: &[&str],
        rows: impl FnOnce(&mut dyn FnMut(Row) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let mut table = csv::Writer::from_writer(&mut self.out);
        let failed = |error: csv::Error| match error.into_kind() {
            csv::ErrorKind::Io(error) => Error::at(STDOUT)(error),
            other => Error::Invalid(format!("{other:?}")),
        };
        let cell = |value: Value| match value {
            Value::Null => String::new(),
            Value::String(text) if text.starts_with(FORMULA) => format!("'{text}"),
            Value::String(text) => text,
            other => other.to_string(),
        };
        table.write_record(columns).map_err(failed)?;
        rows(&mut |row| table.write_record(row.into_iter().map(cell)).map_err(failed))?;
        table.flush().map_err(Error::at(STDOUT))
    }
}

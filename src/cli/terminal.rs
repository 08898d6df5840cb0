//! Results on standard output; progress and warnings on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::time::Duration;

use crate::catalog::queries::status;
use crate::catalog::{Format, Piece};
use crate::error::{Error, Invalid, Result};
use crate::platform::{inert_json, printable};
use crate::query::Status;
use crate::records::{Rejected, Settings};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use super::render;

/// Only this many rejected records are printed; the store keeps the rest.
const MOST_REPORTED: usize = 20;

const STDOUT: &str = "standard output";

/// The terminal, or the pipes in its place.
pub struct Terminal {
    /// Whether results are JSON Lines.
    pub json: bool,
    /// How many records have been rejected.
    pub rejections: usize,
    /// How many documents, labels or corrections this command has taken the place of.
    pub replaced: usize,
    out: BufWriter<Stdout>,
    is_screen: bool,
    bar: ProgressBar,
}

impl Terminal {
    pub fn new(json: bool) -> Self {
        Self {
            json,
            rejections: 0,
            replaced: 0,
            out: BufWriter::new(io::stdout()),
            is_screen: io::stdout().is_terminal(),
            bar: ProgressBar::hidden(),
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        self.out.flush().map_err(Error::at(STDOUT))
    }

    /// Writes a line of results.
    pub fn line(&mut self, line: impl Display) -> Result<()> {
        // A file or a pipe gets the text as it was given.
        let written = match self.is_screen {
            true => writeln!(self.out, "{}", printable(&line.to_string())),
            false => writeln!(self.out, "{line}"),
        };
        written.map_err(Error::at(STDOUT))
    }

    /// Tells the user something that is no result.
    pub fn note(&self, note: impl Display) {
        self.bar.suspend(|| writeln!(io::stderr(), "{}", printable(&note.to_string())).ok());
    }

    /// Reports a record that could not be read.
    pub fn reject(&mut self, record: &Rejected) {
        self.rejections += 1;
        match self.rejections {
            // That a whole file was given up on must not be lost among its bad lines.
            count if count <= MOST_REPORTED || (record.line == 0 && record.record.is_empty()) => {
                self.note(format_args!("rejected: {record}"))
            }
            count if count == MOST_REPORTED + 1 => {
                self.note("rejected: more records, which are not shown")
            }
            _ => {}
        }
    }

    /// A bar for reading this many bytes, or an unknown number. It shows only on a terminal.
    pub fn progress(&mut self, bytes: Option<u64>) -> ProgressBar {
        let template = if bytes.is_some() {
            "reading {wide_bar} {bytes}/{total_bytes}, {eta} left"
        } else {
            "{spinner} reading, {bytes}"
        };
        self.show(ProgressBar::new(bytes.unwrap_or(0)), template)
    }

    /// A bar for steps that are yet to be counted. It shows only on a terminal.
    pub fn steps(&mut self, doing: &str) -> ProgressBar {
        let template = "{msg} {wide_bar} {human_pos}/{human_len}, {eta} left";
        self.show(ProgressBar::new(0).with_message(doing.to_owned()), template)
    }

    /// Shows that this many steps of `doing` are done, on a new bar unless one says that already.
    pub fn advance(&mut self, doing: &str, done: usize, all: usize) {
        if self.bar.is_finished() || self.bar.message() != doing {
            self.steps(doing);
        }
        self.bar.set_length(all as u64);
        self.bar.set_position(done as u64);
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

    /// Does `work` under a [spinner](Self::spinner).
    pub fn while_spinning<T>(&mut self, doing: &'static str, work: impl FnOnce() -> T) -> T {
        self.spinner(doing);
        let outcome = work();
        self.clear_progress();
        outcome
    }

    /// Takes the bar or the spinner off the screen.
    pub fn clear_progress(&self) {
        if !self.bar.is_finished() {
            self.bar.finish_and_clear();
        }
    }

    /// The form in which answers are wanted.
    pub fn format(&self) -> Format {
        if self.json { Format::Json } else { Format::Text }
    }

    /// Writes a part of an answer.
    pub fn piece(&mut self, piece: Piece) -> Result<()> {
        match piece {
            Piece::Row(row) => {
                self.clear_progress();
                self.line(inert_json(&row))
            }
            Piece::Block(block) => {
                self.clear_progress();
                self.line(render::block(block))
            }
            Piece::Bytes(bytes) => {
                self.clear_progress();
                if self.is_screen {
                    return Err(Invalid::BinaryToTerminal.into());
                }
                self.out.write_all(&bytes).map_err(Error::at(STDOUT))
            }
            Piece::Total(_) => Ok(()),
            Piece::Progress { doing, done, all } => {
                self.advance(&doing, done, all);
                Ok(())
            }
            Piece::Note(note) => {
                self.note(note);
                Ok(())
            }
        }
    }

    /// Says what the store holds after a write.
    pub fn summary(&mut self, status: &Status) -> Result<()> {
        for warning in &status.warnings {
            self.note(format_args!("warning: {warning}"));
        }
        let mut row = json!(status);
        row["replaced"] = self.replaced.into();
        self.result(row, status::summary(status))?;
        self.flush()
    }

    pub fn settings(&mut self, settings: &Settings) -> Result<()> {
        self.result(settings.list().into(), render::settings(settings))
    }

    /// Writes a command's one result: `row` for a program, or `text` for a person.
    pub fn result(&mut self, row: Value, text: String) -> Result<()> {
        self.line(if self.json { inert_json(&row) } else { printable(&text) })
    }
}

//! JSON Lines and JSON arrays.
//!
//! Records are cut apart before they are parsed, so a bad one costs no other.

use serde_json::Value;

use super::envelope;
use super::fields::{Columns, Dialect, Receive, Record};
use super::input::{Input, Line};
use crate::error::Result;
use crate::records::{RECORD_LIMIT, too_large};

/// Reads every record of `input`.
pub fn read<'d>(
    mut input: Input,
    dialect: &'d Dialect,
    columns: Columns,
    receive: &mut Receive<'_, 'd>,
) -> Result<()> {
    let mut give = |line, text: &str| {
        let mut value = parse(text);
        let object = value.as_mut().ok().and_then(Value::as_object_mut);
        match object.and_then(|object| envelope::take_records(object, dialect, columns)) {
            Some(inner) => inner
                .into_iter()
                .try_for_each(|own| receive(line, &own.to_string(), record(own, dialect))),
            None => receive(line, text, value.and_then(|value| record(value, dialect))),
        }
    };
    let first = input.peek(1)?.pop().map(|line| line.text).unwrap_or_default();
    let first = first.trim();
    // In a `.jsonl` file, a first line such as `[1, 2]` or `{` is one bad record among good ones.
    let is_named_lines = input.extension.ends_with('l');
    let is_array = first
        .strip_prefix('[')
        .is_some_and(|rest| !is_named_lines || rest.is_empty() || rest.contains('{'));
    let is_indented_object = first == "{" && !is_named_lines;
    if is_array || is_indented_object {
        return read_across_lines(input, is_array, give);
    }
    while let Some(line) = input.whole_line()? {
        // Joined files leave byte-order marks in the middle.
        let text = line.text.trim_start_matches('\u{feff}');
        if !text.trim().is_empty() {
            give(line.number, text)?;
        }
    }
    Ok(())
}

fn record(value: Value, dialect: &Dialect) -> Result<Record<'_>, String> {
    match value {
        Value::Object(object) => Ok(Record::of(object, dialect)),
        _ => Err("a record must be a JSON object".into()),
    }
}

fn parse(text: &str) -> Result<Value, String> {
    if text.len() > RECORD_LIMIT {
        return Err(too_large());
    }
    serde_json::from_str(text.trim_end()).or_else(|error| {
        // The parser counts lines within the record, which would contradict the file's line.
        let cause = error.to_string().replace("at line 1 column", "at column");
        serde_json::from_str(&with_nulls(text)).map_err(|_| format!("not valid JSON: {cause}"))
    })
}

/// `text` with null for each NaN and Infinity, which Python writes though JSON has neither.
fn with_nulls(text: &str) -> String {
    // With these two escapes spelled otherwise, every other quote starts a string.
    let text = text.replace(r"\\", r"\u005c").replace(r#"\""#, r"\u0022");
    let parts = text.split('"').enumerate().map(|(place, part)| match place % 2 {
        0 => ["NaN", "-Infinity", "Infinity"]
            .iter()
            .fold(part.into(), |part: String, word| part.replace(word, "null")),
        _ => part.into(),
    });
    parts.collect::<Vec<_>>().join("\"")
}

/// Cuts out the elements of an array, or objects that follow each other, by their brackets.
fn read_across_lines(
    mut input: Input,
    is_array: bool,
    mut give: impl FnMut(u32, &str) -> Result<()>,
) -> Result<()> {
    let mut cutter = Cutter { is_array, ..Cutter::default() };
    while let Some(line) = input.line()? {
        cutter.read(&line, &mut give)?;
    }
    cutter.end_record(&mut give)
}

/// Finds where records start and end, even if one of them is not valid JSON.
#[derive(Default)]
struct Cutter {
    /// Whether the records are the elements of an array, and whether its bracket is open.
    is_array: bool,
    in_array: bool,
    /// The record so far, and the line on which it began.
    record: String,
    first_line: u32,
    /// The column of the last record that began a line.
    margin: Option<usize>,
    /// How many brackets of either kind are open in the record, and how many of them are square.
    depth: usize,
    open_lists: usize,
    in_string: bool,
    after_backslash: bool,
}

impl Cutter {
    fn read(&mut self, line: &Line, give: &mut impl FnMut(u32, &str) -> Result<()>) -> Result<()> {
        let column = line.text.len() - line.text.trim_start().len();
        if line.text[column..].starts_with('{') {
            // A brace where the record began starts the next one, whatever the last left unclosed.
            if self.depth > 0 && self.margin == Some(column) && self.open_lists == 0 {
                self.end_record(give)?;
                self.depth = 0;
            }
            if self.depth == 0 {
                self.margin = Some(column);
            }
        }
        for c in line.text.chars() {
            let is_between_records = self.depth == 0 && !self.in_string;
            if is_between_records && c == '[' && self.is_array && !self.in_array {
                self.in_array = true;
            } else if is_between_records && (c.is_whitespace() || c == ',' || c == ']') {
                if c == ']' {
                    self.in_array = false;
                }
                self.end_record(give)?;
            } else {
                self.push(c, line.number);
            }
        }
        Ok(())
    }

    /// Adds a character to the record, and follows its strings and brackets.
    fn push(&mut self, c: char, line: u32) {
        if self.record.is_empty() {
            self.first_line = line;
        }
        // One character past the limit is enough to have the record rejected.
        if self.record.len() <= RECORD_LIMIT {
            self.record.push(c);
        }
        if self.after_backslash {
            self.after_backslash = false;
            return;
        }
        match c {
            '\\' => self.after_backslash = self.in_string,
            '"' => self.in_string = !self.in_string,
            // No JSON string spans lines, so a lost quote spoils only its own.
            '\n' if self.in_string => {
                self.in_string = false;
                // A record that starts so is written on one line, and ends with it.
                if self.record.starts_with("{\"") {
                    self.depth = 0;
                }
            }
            _ if self.in_string => {}
            '{' => self.depth += 1,
            '}' => self.depth = self.depth.saturating_sub(1),
            '[' => {
                self.depth += 1;
                self.open_lists += 1;
            }
            ']' => {
                self.depth = self.depth.saturating_sub(1);
                self.open_lists = self.open_lists.saturating_sub(1);
            }
            _ => {}
        }
    }

    /// Gives the record so far, if there is one.
    fn end_record(&mut self, give: &mut impl FnMut(u32, &str) -> Result<()>) -> Result<()> {
        if self.record.is_empty() {
            return Ok(());
        }
        give(self.first_line, &std::mem::take(&mut self.record))
    }
}

//! Reads the records of a file, which is JSON or a table.
//!
//! Callers see the same [`Record`] from both, and each record arrives once: parsed, or rejected
//! with its line and its text.

pub use super::fields::{Columns, Dialect, Parsed, Record};
use super::fields::{Patience, Receive};
use super::input::{Input, Line};
use super::{delimited, json};
use crate::error::Result;
use crate::records::Rejected;

/// Whether `line` is a JSON object.
pub fn is_object(line: &Line) -> bool {
    serde_json::from_str::<serde_json::Map<_, _>>(&line.text).is_ok()
}

/// Whether `input` is named as JSON or starts as it, even if its first line is broken.
pub fn is_json(input: &mut Input) -> Result<bool> {
    let first = input.peek(1)?.pop().map(|line| line.text).unwrap_or_default();
    let first = first.trim();
    let is_named_so = matches!(&*input.extension, "json" | "jsonl" | "ndjson");
    // A bracket alone does not tell: prose may start with "[1]".
    let inside = first.strip_prefix(['{', '[']).map(str::trim_start);
    let starts_so =
        inside.is_some_and(|inside| inside.is_empty() || inside.starts_with(['{', '"', ']', '}']));
    if is_named_so || starts_so {
        return Ok(true);
    }
    // A pipe is not waited on for a second line if the first could be a table's header.
    let could_be_header = first.contains([',', ';', '\t']) && !first.contains(['{', '}']);
    if could_be_header {
        return Ok(false);
    }
    Ok(input.peek(2)?.iter().any(is_object))
}

/// Reads `input` as JSON or as a table, and gives what `parse` makes of each record.
pub fn read_records<T>(
    mut input: Input,
    dialect: &Dialect,
    columns: Columns,
    parse: impl Fn(Record<'_>) -> Result<T, String>,
    mut each: impl FnMut(Parsed<T>) -> Result<()>,
) -> Result<()> {
    let place = input.name.clone();
    let mut patience = Patience::default();
    let receive: &mut Receive<'_, '_> = &mut |line, text, record| {
        let id = record.as_ref().ok().and_then(Record::id);
        let rejected = |cause| Rejected::new(&place, line, cause, text.trim_end()).of_document(id);
        let parsed = record.and_then(&parse).map_err(rejected);
        patience.note(parsed.is_ok(), &place, line)?;
        each(parsed)
    };
    if is_json(&mut input)? {
        json::read(input, dialect, columns, receive)
    } else {
        delimited::read(input, dialect, columns, &mut |line, text, row| {
            receive(line, text, row.and_then(Record::with_whole_ids))
        })
    }
}

//! JSON Lines and JSON arrays. Records are cut apart first, so a bad one costs no other.

use serde_json::Value;

use super::input::Input;
use super::record::{Dialect, Receive, Record};
use crate::error::Result;
use crate::records::{RECORD_LIMIT, too_large};

/// Reads every record of `input`.
pub fn read<'d>(
    mut input: Input,
    dialect: &'d Dialect,
    receive: &mut Receive<'_, 'd>,
) -> Result<()> {
    let mut give = |line, text: &str| receive(line, text, parse(text, dialect));
    let first = input.peek(1)?.pop().map(|line| line.text).unwrap_or_default();
    let is_array = first.trim_start().strip_prefix('[').is_some_and(|rest| {
        rest.trim().is_empty() || !input.extension.ends_with('l') || rest.contains('{')
    });
    if is_array || (first.trim() == "{" && !input.extension.ends_with('l')) {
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

fn parse<'d>(text: &str, dialect: &'d Dialect) -> Result<Record<'d>, String> {
    if text.len() > RECORD_LIMIT {
        return Err(too_large());
    }
    match serde_json::from_str(text.trim_end()) {
        Ok(Value::Object(fields)) => Ok(Record {
            fields: fields.into_iter().map(|(key, value)| (dialect.field(key), value)).collect(),
            dialect,
        }),
        Ok(_) => Err("a record must be a JSON object".into()),
        Err(error) => Err(format!(
            "not valid JSON: {}",
            error.to_string().replace("at line 1 column", "at column")
        )),
    }
}

/// Cuts out the elements of an array, or objects that follow each other, by their brackets.
fn read_across_lines(
    mut input: Input,
    is_array: bool,
    mut give: impl FnMut(u32, &str) -> Result<()>,
) -> Result<()> {
    let (mut record, mut start, mut margin, mut lists) = (String::new(), 0, None, 0_usize);
    let (mut depth, mut in_string, mut escaped, mut in_array) = (0_usize, false, false, false);
    while let Some(line) = input.line()? {
        // A brace where the record began starts the next one, whatever the last left unclosed.
        let column = line.text.len() - line.text.trim_start().len();
        if line.text[column..].starts_with('{') {
            if depth > 0 && margin == Some(column) && lists == 0 {
                give(start, &std::mem::take(&mut record))?;
                depth = 0;
            }
            margin = if depth == 0 { Some(column) } else { margin };
        }
        for c in line.text.chars() {
            let is_between = depth == 0 && !in_string;
            if is_between && c == '[' && is_array && !in_array {
                in_array = true;
            } else if is_between && (c.is_whitespace() || c == ',' || c == ']') {
                in_array &= c != ']';
                if !record.is_empty() {
                    give(start, &std::mem::take(&mut record))?;
                }
            } else {
                start = if record.is_empty() { line.number } else { start };
                record.extend((record.len() <= RECORD_LIMIT).then_some(c));
                match c {
                    _ if escaped => escaped = false,
                    '\\' => escaped = in_string,
                    '"' => in_string = !in_string,
                    // No JSON string spans lines, so a lost quote spoils only its own.
                    '\n' if in_string => {
                        (in_string, depth) =
                            (false, if record.starts_with("{\"") { 0 } else { depth })
                    }
                    '{' | '[' if !in_string => {
                        (depth, lists) = (depth + 1, lists + usize::from(c == '['))
                    }
                    '}' | ']' if !in_string => {
                        (depth, lists) =
                            (depth.saturating_sub(1), lists.saturating_sub(usize::from(c == ']')))
                    }
                    _ => {}
                }
            }
        }
    }
    if record.is_empty() { Ok(()) } else { give(start, &record) }
}

//! Records with named fields, from JSON or from a table.

use relflow_core::time::{DateOrder, Time};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::input::{Input, Line};
use super::{delimited, json};
use crate::error::Result;
use crate::records::Rejected;

/// A thing that was read, or the record that could not be.
pub type Parsed<T> = std::result::Result<T, Rejected>;

/// Adds the things that were read to `good`, and returns the records that could not be.
pub fn keep_readable<T>(rows: Vec<Parsed<T>>, good: &mut Vec<T>) -> Vec<Rejected> {
    let mut rejected = Vec::new();
    for row in rows {
        match row {
            Ok(thing) => good.push(thing),
            Err(record) => rejected.push(record),
        }
    }
    rejected
}

/// How a file departs from the documented form.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dialect {
    /// Read a field from a column with another name, as in --field text=body
    pub fields: Vec<(String, String)>,
    /// How to read a date such as 01/02/2024
    pub dates: Option<DateOrder>,
    /// Whether these come from `--field` and `--dates`, which a record's error may then suggest.
    #[serde(skip)]
    pub has_flags: bool,
}

impl Dialect {
    /// The field that a column holds.
    pub fn field(&self, mut column: String) -> String {
        if !column.bytes().all(|byte| byte.is_ascii_lowercase()) {
            column = column.trim().to_lowercase();
        }
        let renamed = self.fields.iter().find(|(_, from)| from.to_lowercase() == column);
        match renamed {
            Some((field, _)) => field.to_lowercase(),
            None if self.fields.iter().any(|(field, _)| field.eq_ignore_ascii_case(&column)) => {
                format!("({column})")
            }
            None => column,
        }
    }
}

/// One record's fields.
pub struct Record<'a> {
    pub(super) fields: Vec<(String, Value)>,
    pub(super) dialect: &'a Dialect,
}

impl Record<'_> {
    /// Takes a field as text. An empty one is absent.
    pub fn text(&mut self, field: &str) -> Result<Option<String>, String> {
        let value =
            self.fields.iter_mut().find(|(name, _)| name == field).map(|(_, value)| value.take());
        match value.unwrap_or_default() {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text).filter(|text| !text.trim().is_empty())),
            Value::Number(number)
                if number.is_f64() && number.as_f64().is_some_and(|n| n.abs() >= 9e15) =>
            {
                Err(format!("`{field}` has too many digits for a number; put it in quotes"))
            }
            Value::Number(number) => Ok(Some(
                number
                    .as_f64()
                    .filter(|_| number.is_f64())
                    .map_or(number.to_string(), |n| n.to_string()),
            )),
            Value::Bool(flag) => Ok(Some(flag.to_string())),
            Value::Array(_) | Value::Object(_) => {
                Err(format!("`{field}` must be text, not a list or an object"))
            }
        }
    }

    /// Takes a field that must be there.
    pub fn required(&mut self, field: &str) -> Result<String, String> {
        self.text(field)?.ok_or_else(|| format!("`{field}` is empty or missing"))
    }

    /// Takes a field that lists texts, split by `|`.
    pub fn list(&mut self, field: &str) -> Result<Vec<String>, String> {
        if let Some((_, list @ Value::Array(_))) =
            self.fields.iter_mut().find(|(name, _)| name == field)
        {
            return serde_json::from_value(list.take())
                .map_err(|_| format!("`{field}` must be a list of texts"));
        }
        Ok(self.text(field)?.iter().flat_map(|text| text.split('|')).map(String::from).collect())
    }

    /// Takes a field that has the shape of `T` in JSON.
    pub fn json<T: serde::de::DeserializeOwned>(&mut self, field: &str) -> Option<T> {
        let (_, value) = self.fields.iter_mut().find(|(name, _)| name == field)?;
        serde_json::from_value(value.take()).ok()
    }

    /// Takes a field as a time.
    pub fn time(&mut self, field: &str) -> Result<Option<Time>, String> {
        let time = self.text(field)?.map(|text| Time::read(&text, self.dialect.dates));
        time.transpose().map_err(|cause| {
            let cause = if self.dialect.has_flags { cause.with_flag() } else { cause.to_string() };
            format!("`{field}`: {cause}")
        })
    }

    /// Takes a field as yes or no.
    pub fn flag(&mut self, field: &str) -> Result<Option<bool>, String> {
        let flag = self.text(field)?.map(|text| match &*text.trim().to_lowercase() {
            "true" | "yes" | "y" | "t" | "1" | "1.0" => Ok(true),
            "false" | "no" | "n" | "f" | "0" | "0.0" => Ok(false),
            _ => Err(format!("`{field}` must be true or false, not {text:?}")),
        });
        flag.transpose()
    }
}

/// The sets of columns of which a table must have one.
pub type Columns = &'static [&'static [&'static str]];

/// Receives a record's first line number, its text, and its fields or what is wrong with it.
pub type Receive<'r, 'd> = dyn FnMut(u32, &str, Result<Record<'d>, String>) -> Result<()> + 'r;

/// Whether `line` is a JSON object.
pub fn is_object(line: &Line) -> bool {
    serde_json::from_str::<serde_json::Map<_, _>>(&line.text).is_ok()
}

/// Whether `input` is named as JSON or starts as it, even if its first line is broken.
pub fn is_json(input: &mut Input) -> Result<bool> {
    let first = input.peek(1)?.pop().map(|line| line.text.trim().to_owned()).unwrap_or_default();
    let inside = first.strip_prefix(['{', '[']).map(str::trim_start);
    let opens =
        inside.is_some_and(|inside| inside.is_empty() || inside.starts_with(['{', '"', ']', '}']));
    // A pipe is not waited on for a second line if the first could be a table's header.
    let could_be_header = first.contains([',', ';', '\t']) && !first.contains(['{', '}']);
    Ok(matches!(&*input.extension, "json" | "jsonl" | "ndjson")
        || opens
        || (!could_be_header && input.peek(2)?.iter().any(is_object)))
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
    let receive: &mut Receive<'_, '_> = &mut |line, text, record| {
        each(
            record
                .and_then(&parse)
                .map_err(|cause| Rejected::new(&place, line, cause, text.trim_end())),
        )
    };
    if is_json(&mut input)? {
        json::read(input, dialect, receive)
    } else {
        delimited::read(input, dialect, columns, receive)
    }
}

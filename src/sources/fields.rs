//! One record's named fields, whether it came from JSON or from a table.
//!
//! A field is taken once: reading it leaves it empty, so what is left over was not used.

use relflow_core::time::{DateOrder, Time};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::columns;
use crate::error::{Invalid, Result};
use crate::records::{Ids, Rejected};

/// From about here on, a float cannot hold every whole number, so digits may have been lost.
const LEAST_INEXACT: f64 = 9e15;

/// What programs write for a time that is not known.
const NO_TIME: [&str; 9] = ["NA", "N/A", "#N/A", "<NA>", "NaN", "NaT", "null", "None", "\\N"];

/// The time that a spreadsheet means by a number of days, from 1954 to 2064.
fn day_number(text: &str) -> Option<Time> {
    /// The number of 1 January 1970.
    const EPOCH: f64 = 25_569.0;
    let days: f64 = text.trim().replace(',', ".").parse().ok()?;
    let seconds = ((days - EPOCH) * 86_400.0).round() as i64;
    (20_000.0..60_000.0).contains(&days).then(|| Time(seconds * 1_000_000))
}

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

/// Counts the good and the bad records of a file, to give up on one that is not what it seemed.
#[derive(Default)]
pub struct Patience {
    good: usize,
    bad: usize,
}

impl Patience {
    /// The store keeps as many bad records.
    const MOST_BAD: usize = 100_000;

    /// Past that, the file is read on only while one record in this many is good.
    const LEAST_SHARE: usize = 10;

    /// Notes the record at `line` of `place`, and fails if it is one bad record too many.
    pub fn note(&mut self, is_good: bool, place: &str, line: u32) -> Result<()> {
        *if is_good { &mut self.good } else { &mut self.bad } += 1;
        let count = self.good + self.bad;
        if self.bad > Self::MOST_BAD && count > Self::LEAST_SHARE * self.good {
            return Err(Invalid::TooManyBadRecords { place: place.into(), line, count }.into());
        }
        Ok(())
    }
}

/// How a file departs from the documented form.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dialect {
    /// Read a field from a column with another name, as in --field text=body
    pub fields: Vec<(String, String)>,
    /// How to read a date such as 01/02/2024
    pub dates: Option<DateOrder>,
    /// What its ids stand for. A followed file is not read again for this alone.
    #[serde(skip)]
    pub ids: Option<Ids>,
    /// Whether these come from `--field` and `--dates`, which a record's error may then suggest.
    #[serde(skip)]
    pub has_flags: bool,
}

impl Dialect {
    /// Whether the user has chosen the column of `field`.
    pub(super) fn maps(&self, field: &str) -> bool {
        self.fields.iter().any(|(mapped, _)| mapped.eq_ignore_ascii_case(field))
    }

    /// How the user has `field` read from `column`.
    pub(super) fn hint(&self, field: &str, column: &str) -> String {
        let how = if self.has_flags { "give --field" } else { "map the field as in" };
        format!("to choose, {how} {field}={column}")
    }

    /// The field that a column holds.
    pub fn field(&self, mut column: String) -> String {
        // This runs for every key of every JSON record, and most need no new string.
        if !column.bytes().all(|byte| byte.is_ascii_lowercase()) {
            column = column.trim().to_lowercase();
        }
        if let Some((field, _)) = self.fields.iter().find(|(_, from)| from.to_lowercase() == column)
        {
            return field.to_lowercase();
        }
        // The field is read from another column, so this one gets a name that no field has.
        if self.maps(&column) {
            return format!("({column})");
        }
        column
    }
}

/// One record's fields.
pub struct Record<'a> {
    pub(super) fields: Vec<(String, Value)>,
    pub(super) dialect: &'a Dialect,
    /// Whether it is a table's row, whose cells are all text.
    pub(super) is_row: bool,
}

impl<'a> Record<'a> {
    /// The record of an object that has these `fields`.
    pub(super) fn of(
        fields: impl IntoIterator<Item = (String, Value)>,
        dialect: &'a Dialect,
    ) -> Self {
        let named = fields.into_iter().map(|(name, value)| (dialect.field(name), value));
        Self { fields: named.collect(), dialect, is_row: false }
    }

    /// Adds those of `columns` that it has under no name.
    pub(super) fn complete_with(&mut self, columns: &[(String, String)]) {
        for (column, value) in columns {
            let field = self.dialect.field(column.clone());
            if !self.fields.iter().any(|(name, _)| columns::holds(name, &field)) {
                self.fields.push((field, value.as_str().into()));
            }
        }
    }

    pub(super) fn value(&mut self, field: &str) -> Option<&mut Value> {
        self.fields.iter_mut().find(|(name, _)| name == field).map(|(_, value)| value)
    }

    /// Its field `id`, which stays in place.
    pub fn id(&self) -> Option<String> {
        let id = self.fields.iter().find(|(name, _)| name == "id")?;
        Self { fields: vec![id.clone()], ..*self }.text("id").ok()?
    }

    /// A table's row with its ids as they were before a spreadsheet took them for numbers.
    pub fn with_whole_ids(mut self) -> Result<Self, String> {
        let is_digits =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        for field in ["id", "document"] {
            let Some(Value::String(id)) = self.value(field) else { continue };
            let Some((whole, rest)) =
                id.trim().split_once(['.', ',']).filter(|parts| is_digits(parts.0))
            else {
                continue;
            };
            if rest
                .split_once("E+")
                .is_some_and(|(fraction, power)| is_digits(fraction) && is_digits(power))
            {
                return Err(format!(
                    "`{field}` has lost digits as the number {id}; save its column as text"
                ));
            }
            if matches!(rest, "0" | "00") {
                *id = whole.into();
            }
        }
        Ok(self)
    }

    /// Takes a field as text. An empty one is absent.
    pub fn text(&mut self, field: &str) -> Result<Option<String>, String> {
        match self.value(field).map(Value::take).unwrap_or_default() {
            Value::Null => Ok(None),
            Value::String(text) if text.trim().is_empty() => Ok(None),
            Value::String(text) => Ok(Some(text)),
            Value::Number(number) => match number.as_f64().filter(|_| number.is_f64()) {
                Some(float) if float.abs() >= LEAST_INEXACT => {
                    Err(format!("`{field}` has too many digits for a number; put it in quotes"))
                }
                // This writes 7.0 as 7, so that both are the same id.
                Some(float) => Ok(Some(float.to_string())),
                None => Ok(Some(number.to_string())),
            },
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

    /// Takes a field that lists texts, split by `|` or by line ends.
    pub fn list(&mut self, field: &str) -> Result<Vec<String>, String> {
        if let Some(list @ Value::Array(_)) = self.value(field) {
            return serde_json::from_value(list.take())
                .map_err(|_| format!("`{field}` must be a list of texts"));
        }
        let Some(text) = self.text(field)? else { return Ok(Vec::new()) };
        Ok(text.split(['|', '\n']).map(String::from).collect())
    }

    /// Takes a field that has the shape of `T` in JSON.
    pub fn json<T: serde::de::DeserializeOwned>(&mut self, field: &str) -> Option<T> {
        serde_json::from_value(self.value(field)?.take()).ok()
    }

    /// Takes a field as a time.
    pub fn time(&mut self, field: &str) -> Result<Option<Time>, String> {
        let Some(text) = self.text(field)? else { return Ok(None) };
        if NO_TIME.iter().any(|mark| mark.eq_ignore_ascii_case(text.trim())) {
            return Ok(None);
        }
        match Time::read(&text, self.dialect.dates).or_else(|cause| day_number(&text).ok_or(cause))
        {
            Ok(time) => Ok(Some(time)),
            Err(cause) if self.dialect.has_flags => {
                Err(format!("`{field}`: {}", cause.with_flag()))
            }
            Err(cause) => Err(format!("`{field}`: {cause}")),
        }
    }

    /// Takes a field as yes or no.
    pub fn flag(&mut self, field: &str) -> Result<Option<bool>, String> {
        let Some(text) = self.text(field)? else { return Ok(None) };
        match &*text.trim().to_lowercase() {
            "true" | "yes" | "y" | "t" | "1" | "1.0" => Ok(Some(true)),
            "false" | "no" | "n" | "f" | "0" | "0.0" => Ok(Some(false)),
            _ => Err(format!("`{field}` must be true or false, not {text:?}")),
        }
    }
}

/// The sets of columns of which a table must have one.
pub type Columns = &'static [&'static [&'static str]];

/// Receives a record's first line number, its text, and its fields or what is wrong with it.
pub type Receive<'r, 'd> = dyn FnMut(u32, &str, Result<Record<'d>, String>) -> Result<()> + 'r;

//! The document that one record is.
//!
//! Invariant: a column that could be the text or the time is read, or else it is named in a note.

use relflow_core::time::{DAY, Time};
use serde_json::Value;

use super::fields::{Columns, Record};
use super::{columns, html};
use crate::records::Document;

/// A table of documents has one of these sets of columns.
pub const COLUMNS: Columns = &[&["text"], &["title"], &["id", "deleted"]];

/// A time that is further ahead is a mistake, and no real edit could ever follow it.
const FURTHEST_AHEAD: i64 = 5 * 366 * DAY;

/// The fields of a document.
const FIELDS: [&str; 9] = ["id", "time", "title", "text", "url", "source", "a", "b", "deleted"];

/// What R, pandas, spreadsheets and databases write into a cell that has no value.
const MISSING: [&str; 8] = ["NA", "NaN", "nan", "NaT", "<NA>", "#N/A", "NULL", "\\N"];

/// The objects in which search services keep a record's own fields.
const WRAPPERS: [&str; 2] = ["fields", "_source"];

/// The keys under which an object has the text that it stands for, as a source has its name.
const MAIN_KEYS: [&str; 6] = ["name", "rendered", "main", "title", "domain", "id"];

/// The document in `record`. Whatever is worth a remark is given to `note`.
pub fn document(mut record: Record<'_>, note: &dyn Fn(&str)) -> Result<Document, String> {
    unwrap_fields(&mut record);
    if record.is_row {
        let is_missing = |value: &Value| value.as_str().is_some_and(|cell| MISSING.contains(&cell));
        let cells = record.fields.iter_mut().filter(|(name, _)| name != "a" && name != "b");
        cells.filter(|(_, value)| is_missing(value)).for_each(|(_, value)| *value = Value::Null);
    }
    let document = Document {
        id: record.text("id")?,
        time: time(&mut record, note)?,
        title: text(&mut record, "title", note)?,
        text: text(&mut record, "text", note)?.map(without_cut_mark),
        url: text(&mut record, "url", note)?,
        source: text(&mut record, "source", note)?,
        a: record.text("a")?,
        b: record.text("b")?,
        deleted: record.flag("deleted")?.unwrap_or(false),
        given: None,
    };
    if let Some(time) = document.time.filter(|time| time.0 > Time::now().0 + FURTHEST_AHEAD) {
        return Err(format!("`time`: {time} is far in the future"));
    }
    let lacks_text = document.text.is_none() && document.title.is_none() && !document.deleted;
    document
        .checked()
        .map_err(|cause| if lacks_text { with_unused_fields(cause, &record) } else { cause })
        .and_then(without_markup)
}

fn unwrap_fields(record: &mut Record<'_>) {
    let mut inner = Vec::new();
    for (name, value) in &mut record.fields {
        if let (true, Value::Object(fields)) = (WRAPPERS.contains(&name.as_str()), value) {
            inner.extend(std::mem::take(fields));
        }
    }
    let named = inner.into_iter().map(|(name, value)| (record.dialect.field(name), value));
    record.fields.extend(named);
}

/// The columns of `record` that may hold `field`, the best first. One of that very name, or one
/// that the user has chosen, stands alone.
fn columns_for(record: &Record<'_>, field: &str, note: &dyn Fn(&str)) -> Vec<String> {
    let names = || record.fields.iter().map(|(name, _)| name.as_str());
    let mut usual: Vec<_> = names()
        .filter(|name| !FIELDS.contains(name))
        .filter_map(|name| Some((columns::rank(name, field)?, name)))
        .collect();
    usual.sort_unstable();
    if usual.is_empty() || record.dialect.maps(field) {
        return vec![field.into()];
    }
    let has_own = names().any(|name| name == field);
    // Beside a column called `text`, a summary is no rival.
    let rivals = usual.iter().filter(|((group, _), _)| !has_own || *group == 0);
    let all: Vec<_> =
        has_own.then_some(field).into_iter().chain(rivals.map(|(_, name)| *name)).collect();
    if let ("text" | "time", [chosen, other, ..]) = (field, &all[..]) {
        let others = all[1..].join("` or `");
        let hint = record.dialect.hint(field, other);
        note(&format!("the {field} is read from `{chosen}`, not from `{others}`; {hint}"));
    }
    all.into_iter().take(if has_own { 1 } else { usize::MAX }).map(String::from).collect()
}

/// Takes `field` from the best column that is filled.
fn text(
    record: &mut Record<'_>,
    field: &str,
    note: &dyn Fn(&str),
) -> Result<Option<String>, String> {
    for column in columns_for(record, field, note) {
        if let Some(value) = record.value(&column) {
            flatten(value, if field == "text" { "\n\n" } else { "" });
        }
        match record.text(&column) {
            Ok(None) => {}
            // A column that only has a usual name may hold something else altogether.
            Err(cause) if column != field => note(&format!("{cause}, so it is not read")),
            found => return found,
        }
    }
    Ok(None)
}

/// Makes an object the text that it stands for, and a list of texts one text if there is a `joint`.
fn flatten(value: &mut Value, joint: &str) {
    match value {
        Value::Object(object) => {
            let main =
                MAIN_KEYS.iter().filter_map(|key| object.get(*key)).find(|own| own.is_string());
            if let Some(main) = main {
                *value = main.clone();
            } else if object.values().all(Value::is_null) {
                *value = Value::Null;
            }
        }
        Value::Array(parts) if !joint.is_empty() => {
            let filled = parts.iter().filter(|part| !part.is_null());
            if let Some(paragraphs) = filled.map(Value::as_str).collect::<Option<Vec<_>>>() {
                *value = paragraphs.join(joint).into();
            }
        }
        _ => {}
    }
}

fn time(record: &mut Record<'_>, note: &dyn Fn(&str)) -> Result<Option<Time>, String> {
    for column in columns_for(record, "time", note) {
        match record.time(&column) {
            Ok(None) => {}
            Err(cause) if column != "time" => note(&format!("{cause}; the record stays undated")),
            found => return found,
        }
    }
    Ok(None)
}

/// `text` without the mark, such as "[+1234 chars]", by which NewsAPI says that it was cut short.
fn without_cut_mark(mut text: String) -> String {
    let marked = text.strip_suffix(" chars]").and_then(|rest| rest.rsplit_once("[+"));
    if let Some((kept, _)) = marked.filter(|(_, count)| count.parse::<u32>().is_ok()) {
        text.truncate(kept.len());
    }
    text
}

/// `document` with the text that any HTML shows, and beside that its fields as they were given. An
/// id that was derived from the record stays.
fn without_markup(mut document: Document) -> Result<Document, String> {
    if !document.texts_mut().into_iter().flatten().any(|text| text.contains(['<', '&'])) {
        return Ok(document);
    }
    let given = document.texts_mut().map(|text| text.clone());
    for text in document.texts_mut().into_iter().flatten() {
        *text = html::plain(std::mem::take(text));
    }
    if document.texts_mut().iter().zip(&given).any(|(shown, given)| *shown != given) {
        document.given = Some(given.into());
    }
    document.checked()
}

/// Adds to `cause` the fields that were not read, since the text is likely in one of them.
fn with_unused_fields(cause: String, record: &Record<'_>) -> String {
    let has_text = |value: &serde_json::Value| value.as_str().is_some_and(|text| !text.is_empty());
    let unused = record.fields.iter().filter(|(_, value)| has_text(value));
    let names: Vec<_> = unused.map(|(name, _)| name.as_str()).take(20).collect();
    let Some(first) = names.first() else { return cause };
    let cause = format!("{cause}, but it has {}", names.join(", "));
    if record.dialect.has_flags {
        return format!("{cause}; map one as in --field text={first}");
    }
    cause
}

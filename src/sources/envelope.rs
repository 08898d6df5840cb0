//! The records in a service's reply, which has them in a list beside its status and counts.

use serde_json::{Map, Value};

use super::columns;
use super::fields::{Columns, Dialect};

/// The keys that services give to that list.
const LISTS: [&str; 9] =
    ["articles", "items", "results", "stories", "documents", "docs", "records", "hits", "data"];

/// The list lies at most this many objects deep.
const DEEPEST: usize = 3;

type Object = Map<String, Value>;

/// Takes the records out of `object`, if it is an envelope around some with these `columns`.
pub fn take_records(
    object: &mut Object,
    dialect: &Dialect,
    columns: Columns,
) -> Option<Vec<Value>> {
    if !object.values().any(|value| value.is_array() || value.is_object()) {
        return None;
    }
    // A record may have a list of its own, such as of its pictures, each with a title.
    let may_be_record = fits(object, dialect, columns);
    let is_body = |key: &String| {
        let field = dialect.field(key.clone());
        field == "text" || columns::rank(&field, "text").is_some_and(|(group, _)| group == 0)
    };
    if may_be_record && object.iter().any(|(key, value)| is_body(key) && !value.is_object()) {
        return None;
    }
    let is_wanted = |key: &str, list: &[Value]| match list.first() {
        Some(Value::Object(first)) => {
            fits(first, dialect, columns) && (!may_be_record || LISTS.contains(&key))
        }
        _ => list.is_empty() && !may_be_record && LISTS.contains(&key),
    };
    let mut records = None;
    gather(object, DEEPEST, &is_wanted, &mut records);
    records
}

fn gather(
    object: &mut Object,
    depth: usize,
    is_wanted: &dyn Fn(&str, &[Value]) -> bool,
    records: &mut Option<Vec<Value>>,
) {
    for (key, value) in object {
        match value {
            Value::Array(list) if is_wanted(key, list) => {
                records.get_or_insert_default().append(list)
            }
            Value::Object(inner) if depth > 1 => gather(inner, depth - 1, is_wanted, records),
            _ => {}
        }
    }
}

/// Whether `object`, or one directly within it, has one of these sets of `columns`.
fn fits(object: &Object, dialect: &Dialect, columns: Columns) -> bool {
    let inner = object.get("_source").and_then(Value::as_object).into_iter().flat_map(Map::keys);
    let names: Vec<_> = object.keys().chain(inner).map(|key| dialect.field(key.clone())).collect();
    let has = |field: &&str| names.iter().any(|name| columns::holds(name, field));
    columns.iter().any(|set| set.iter().all(has))
}

//! A struct's fields as parameters, which both a command line and an address give as text.
//!
//! Everything is read from the struct's JSON Schema: a field's doc comment is its help, and its
//! schema's `title` is what the help calls its value.

use relflow_core::time::Time;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Invalid, Result};

/// What one value of a parameter is.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueKind {
    /// Any text.
    Text,
    /// A time, in any usual spelling.
    Date,
    /// A whole number that is not negative.
    Count,
    /// Any number.
    Number,
    /// True or false.
    Switch,
    /// One of these words, each with its help.
    Choice(Vec<(String, String)>),
}

/// One parameter.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// What it means.
    pub help: String,
    /// What one value is.
    pub kind: ValueKind,
    /// Whether it must be given.
    pub is_required: bool,
    /// Whether it takes any number of values.
    pub is_list: bool,
    /// Its JSON Schema.
    pub schema: Value,
}

impl Parameter {
    fn new(name: &str, schema: &Value, is_required: bool) -> Self {
        let schema = without_null(schema);
        let is_list = schema["type"] == "array";
        let one_value = if is_list { &schema["items"] } else { &schema };
        Self {
            name: name.into(),
            help: help(&schema),
            kind: kind(one_value),
            is_required,
            is_list,
            schema,
        }
    }

    /// What the help calls its value, if the schema says.
    pub fn value_name(&self) -> Option<&str> {
        self.schema["title"].as_str()
    }

    /// The value that its flag stands for if it is given without one.
    pub fn bare_value(&self) -> Option<&str> {
        self.schema["x-bare"].as_str()
    }

    /// Whether one text may hold several values, with commas between them. Free text may have
    /// commas of its own.
    pub fn splits_at_commas(&self) -> bool {
        self.is_list && !matches!(self.kind, ValueKind::Text | ValueKind::Date)
    }

    /// The value that `text` stands for. Fails with what is wrong.
    pub fn value(&self, text: &str) -> Result<Value, String> {
        fn parsed<T: std::str::FromStr<Err: ToString>>(text: &str) -> Result<T, String> {
            text.parse().map_err(|cause: T::Err| cause.to_string())
        }
        match &self.kind {
            ValueKind::Text => Ok(text.into()),
            ValueKind::Date => parsed::<Time>(text).map(|_| text.into()),
            ValueKind::Count => parsed::<u64>(text).map(Value::from),
            ValueKind::Switch => parsed::<bool>(text).map(Value::from),
            ValueKind::Number => match parsed::<f64>(text)? {
                number if number.is_finite() => Ok(number.into()),
                _ => Err("it must be a finite number".into()),
            },
            ValueKind::Choice(choices) if choices.iter().any(|(word, _)| word == text) => {
                Ok(text.into())
            }
            ValueKind::Choice(choices) => {
                let words: Vec<_> = choices.iter().map(|(word, _)| word.as_str()).collect();
                Err(format!("{text:?} is not one of {}", words.join(", ")))
            }
        }
    }

    /// Fails if `value` is a number outside the schema's bounds.
    pub fn check_bounds(&self, value: &Value) -> Result<(), String> {
        let one_value = if self.is_list { &self.schema["items"] } else { &self.schema };
        let Some(number) = value.as_f64() else { return Ok(()) };
        match (one_value["minimum"].as_f64(), one_value["maximum"].as_f64()) {
            (Some(least), _) if number < least => Err(format!("it must be at least {least}")),
            (_, Some(most)) if number > most => Err(format!("it must be at most {most}")),
            _ => Ok(()),
        }
    }
}

/// The fields of `T`, in order.
pub fn parameters<T: JsonSchema>() -> Vec<Parameter> {
    let schema = inlined::<T>();
    let is_required =
        |name: &str| schema["required"].as_array().is_some_and(|all| all.contains(&name.into()));
    let fields = schema["properties"].as_object().into_iter().flatten();
    fields.map(|(name, field)| Parameter::new(name, field, is_required(name))).collect()
}

/// The first paragraph of the doc comment of `T`.
pub fn summary<T: JsonSchema>() -> String {
    help(&inlined::<T>())
}

/// The words for the variants of the enum `T`, each with its help.
pub fn choices<T: JsonSchema>() -> Vec<(String, String)> {
    variants(&inlined::<T>())
}

/// The JSON object that the `given` names and texts make. Of several values for a parameter that
/// is no list, the last counts.
pub fn arguments(
    parameters: &[Parameter],
    given: &[(String, String)],
) -> Result<Map<String, Value>> {
    let is_known = |name: &str| parameters.iter().any(|parameter| parameter.name == name);
    if let Some((name, _)) = given.iter().find(|(name, _)| !is_known(name)) {
        let known: Vec<_> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        return Err(
            Invalid::UnknownParameter { name: name.clone(), known: known.join(", ") }.into()
        );
    }

    let mut arguments = Map::new();
    for parameter in parameters {
        let name = &parameter.name;
        let refused = |cause| Invalid::BadParameter { name: name.clone(), cause };
        let mut values = Vec::new();
        for (_, text) in given.iter().filter(|given| given.0 == *name) {
            let parts = if parameter.splits_at_commas() {
                text.split(',').collect()
            } else {
                vec![&**text]
            };
            for part in parts {
                values.push(parameter.value(part).map_err(refused)?);
            }
        }
        let value = match values.last() {
            None if parameter.is_required => {
                return Err(Invalid::MissingParameter(name.clone()).into());
            }
            None => continue,
            Some(_) if parameter.is_list => Value::Array(values),
            Some(last) => last.clone(),
        };
        arguments.insert(name.clone(), value);
    }
    Ok(arguments)
}

/// `arguments` as the fields of a `T`. Those that it has no field for are passed over.
pub fn typed<T: DeserializeOwned>(arguments: &Map<String, Value>) -> Result<T> {
    // Each value has the right kind by now, but may still be out of its field's range.
    T::deserialize(arguments).map_err(|cause| Invalid::BadValue(cause.to_string()).into())
}

/// The schema of `T`, with no references to follow.
fn inlined<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// `schema` without the `null` that an `Option` adds. A parameter is left out, and is never null.
fn without_null(schema: &Value) -> Value {
    let mut keywords = schema.as_object().cloned().unwrap_or_default();
    if let Some(Value::Array(alternatives)) = keywords.shift_remove("anyOf") {
        for (key, value) in alternatives[0].as_object().into_iter().flatten() {
            keywords.entry(key).or_insert_with(|| value.clone());
        }
    }
    if let Some(Value::Array(types)) = keywords.get("type") {
        keywords.insert("type".into(), types[0].clone());
    }
    keywords.retain(|_, value| !value.is_null());
    keywords.into()
}

fn kind(schema: &Value) -> ValueKind {
    match schema["type"].as_str() {
        _ if schema["oneOf"].is_array() => ValueKind::Choice(variants(schema)),
        Some("string") if schema["title"] == "DATE" => ValueKind::Date,
        Some("integer") => ValueKind::Count,
        Some("number") => ValueKind::Number,
        Some("boolean") => ValueKind::Switch,
        _ => ValueKind::Text,
    }
}

fn variants(schema: &Value) -> Vec<(String, String)> {
    let variants = schema["oneOf"].as_array().into_iter().flatten();
    variants
        .filter_map(|variant| Some((variant["const"].as_str()?.into(), help(variant))))
        .collect()
}

/// The first paragraph of a schema's description, on one line and without its full stop.
fn help(schema: &Value) -> String {
    let description = schema["description"].as_str().unwrap_or_default();
    let paragraph = description.split("\n\n").next().unwrap_or_default();
    paragraph.trim_end_matches('.').split_whitespace().collect::<Vec<_>>().join(" ")
}

//! A Parquet file as JSON Lines. It is read a batch of rows at a time, whatever its size.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::sync::Arc;

use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::serialized_reader::ReadOptionsBuilder;
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::{SchemaDescriptor, Type};
use relflow_core::time::{DAY, Time};
use serde_json::{Map, Value, json};

use super::parquet_size;
use crate::sources::damage::carefully;
use crate::sources::encoding::decode;

/// The rows of a file, each as a line.
pub struct Lines {
    rows: RowIter<'static>,
    meanings: Vec<Meaning>,
    line: Cursor<Vec<u8>>,
}

/// What the values of a column mean, where they do not show it themselves.
#[derive(Clone, Copy)]
enum Meaning {
    Nanoseconds,
    Uuid,
    Text,
    Unstated,
}

impl Meaning {
    fn of(column: &Type) -> Self {
        match column.get_basic_info().logical_type_ref() {
            Some(LogicalType::Timestamp(field)) if field.unit == TimeUnit::NANOS => {
                Self::Nanoseconds
            }
            Some(LogicalType::Uuid) => Self::Uuid,
            _ if is_text(column) => Self::Text,
            _ => Self::Unstated,
        }
    }
}

impl Lines {
    /// Its index is at its end, so `bytes` that are no `file` are first copied to one.
    pub fn open(mut bytes: impl Read, file: Option<File>) -> io::Result<Self> {
        let file = match file {
            Some(file) => file,
            None => {
                let mut copy = tempfile::tempfile()?;
                io::copy(&mut bytes, &mut copy)?;
                copy
            }
        };
        carefully(|| -> Result<Self, ParquetError> {
            let reader = SerializedFileReader::new(file.try_clone()?)?;
            let schema = reader.metadata().file_metadata().schema();
            let columns: Vec<_> =
                schema.get_fields().iter().filter(|field| can_be_field(field)).cloned().collect();
            parquet_size::check(file.try_clone()?, reader.metadata(), |name| {
                columns.iter().any(|column| column.name() == name)
            })?;
            let meanings = columns.iter().map(|field| Meaning::of(field)).collect();
            let lenient = Arc::new(SchemaDescriptor::new(with_text_as_bytes(schema)?));
            let options = ReadOptionsBuilder::new().with_parquet_schema(lenient).build();
            let columns =
                columns.iter().map(|field| with_text_as_bytes(field)).collect::<Result<_, _>>()?;
            let wanted = Type::group_type_builder(schema.name()).with_fields(columns).build()?;
            let reader = SerializedFileReader::new_with_options(file, options)?;
            let rows = RowIter::from_file_into(Box::new(reader)).project(Some(wanted))?;
            Ok(Self { rows, meanings, line: Cursor::default() })
        })
    }
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.position() == self.line.get_ref().len() as u64 {
            let Some(row) = carefully(|| self.rows.next().transpose())? else { return Ok(0) };
            let cells = row.into_columns().into_iter().zip(&self.meanings);
            let object: Map<_, _> = cells
                .map(|((name, field), meaning)| match (field, meaning) {
                    (Field::Long(time), Meaning::Nanoseconds) => {
                        (name, json!(Time(time.div_euclid(1000))))
                    }
                    (Field::Bytes(bytes), Meaning::Uuid) => (name, json!(uuid(bytes.data()))),
                    (Field::Bytes(bytes), Meaning::Text) => {
                        (name, json!(decode(bytes.data(), None)))
                    }
                    (field, _) => (name, value(&field)),
                })
                .collect();
            self.line = Cursor::new(format!("{}\n", Value::from(object)).into());
        }
        self.line.read(buffer)
    }
}

/// Vectors and the like cannot, and may be most of the file. The crate cannot read an interval.
fn can_be_field(column: &Type) -> bool {
    let is_interval = column.get_basic_info().converted_type() == ConvertedType::INTERVAL;
    (column.is_primitive() && !is_interval) || holds_text_alone(column)
}

fn holds_text_alone(column: &Type) -> bool {
    if column.is_primitive() {
        return column.get_physical_type() == Physical::BYTE_ARRAY;
    }
    column.get_fields().iter().all(|field| holds_text_alone(field))
}

fn is_text(column: &Type) -> bool {
    use ConvertedType::{ENUM, JSON, UTF8};
    column.is_primitive() && matches!(column.get_basic_info().converted_type(), UTF8 | ENUM | JSON)
}

/// `column` with its strings as plain bytes. The crate ends a file at one that is not UTF-8.
fn with_text_as_bytes(column: &Type) -> Result<Arc<Type>, ParquetError> {
    Ok(Arc::new(match column {
        Type::GroupType { basic_info, fields } => Type::GroupType {
            basic_info: basic_info.clone(),
            fields: fields
                .iter()
                .map(|field| with_text_as_bytes(field))
                .collect::<Result<_, _>>()?,
        },
        _ if is_text(column) => Type::primitive_type_builder(column.name(), Physical::BYTE_ARRAY)
            .with_repetition(column.get_basic_info().repetition())
            .build()?,
        _ => column.clone(),
    }))
}

fn value(field: &Field) -> Value {
    match field {
        Field::Null | Field::MapInternal(_) => Value::Null,
        Field::Group(row) => Value::Object(
            row.get_column_iter().map(|(name, own)| (name.clone(), value(own))).collect(),
        ),
        Field::Bool(flag) => json!(flag),
        Field::Str(text) => json!(text),
        Field::Double(number) => json!(number),
        Field::Float(number) => json!(number),
        Field::Bytes(bytes) => json!(text_or_digits(bytes.data())),
        // The crate writes a whole one with a point at its end.
        Field::Decimal(_) => json!(field.to_string().trim_end_matches('.')),
        Field::Date(days) => json!(Time(i64::from(*days).saturating_mul(DAY))),
        Field::TimestampMillis(time) => json!(Time(time.saturating_mul(1000))),
        Field::TimestampMicros(time) => json!(Time(*time)),
        Field::ListInternal(list) => list.elements().iter().map(value).collect(),
        number => json!(number.to_string()),
    }
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A UUID in its usual spelling.
fn uuid(bytes: &[u8]) -> String {
    let parts = [0..4, 4..6, 6..8, 8..10, 10..16];
    parts.map(|part| hexadecimal(bytes.get(part).unwrap_or_default())).join("-")
}

/// `bytes` as text, or in hexadecimal if they are rather an id, such as a UUID.
fn text_or_digits(bytes: &[u8]) -> String {
    const UUID_BYTES: usize = 16;
    const LONGEST_ID: usize = 32;
    let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let may_be_uuid = bytes.len() == UUID_BYTES && str::from_utf8(bytes).is_err();
    if may_be_uuid || (bytes.len() <= LONGEST_ID && bytes.iter().any(is_binary)) {
        return hexadecimal(bytes);
    }
    decode(bytes, None).into()
}

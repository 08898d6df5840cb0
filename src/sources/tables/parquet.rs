//! A Parquet file as JSON Lines. It is read a batch of rows at a time, whatever its size.

use std::fs::File;
use std::io::{self, Cursor, Read};

use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;
use relflow_core::time::{DAY, Time};
use serde_json::{Map, Value, json};

use super::damage::carefully;
use super::parquet_size;
use crate::sources::encoding::decode;

/// The rows of a file, each as a line.
pub struct Lines {
    rows: RowIter<'static>,
    /// For each column, whether its numbers are times in nanoseconds.
    are_nanoseconds: Vec<bool>,
    line: Cursor<Vec<u8>>,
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
            parquet_size::check(file, reader.metadata(), |name| {
                columns.iter().any(|column| column.name() == name)
            })?;
            let are_nanoseconds = columns.iter().map(|field| is_in_nanoseconds(field)).collect();
            let wanted = Type::group_type_builder(schema.name()).with_fields(columns).build()?;
            let rows = RowIter::from_file_into(Box::new(reader)).project(Some(wanted))?;
            Ok(Self { rows, are_nanoseconds, line: Cursor::default() })
        })
    }
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.position() == self.line.get_ref().len() as u64 {
            let Some(row) = carefully(|| self.rows.next().transpose())? else { return Ok(0) };
            let cells = row.into_columns().into_iter().zip(&self.are_nanoseconds);
            let object: Map<_, _> = cells
                .map(|((name, field), is_in_nanoseconds)| match field {
                    Field::Long(time) if *is_in_nanoseconds => {
                        (name, json!(Time(time.div_euclid(1000))))
                    }
                    field => (name, value(&field)),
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

fn is_in_nanoseconds(column: &Type) -> bool {
    matches!(column.get_basic_info().logical_type_ref(), Some(LogicalType::Timestamp(field)) if field.unit == TimeUnit::NANOS)
}

fn value(field: &Field) -> Value {
    match field {
        Field::Null | Field::Group(_) | Field::MapInternal(_) => Value::Null,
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

/// `bytes` as text, or in hexadecimal if they are rather an id, such as a UUID.
fn text_or_digits(bytes: &[u8]) -> String {
    const UUID_BYTES: usize = 16;
    let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let may_be_uuid = bytes.len() == UUID_BYTES && str::from_utf8(bytes).is_err();
    if may_be_uuid || bytes.iter().any(is_binary) {
        return bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    }
    decode(bytes, None).into()
}

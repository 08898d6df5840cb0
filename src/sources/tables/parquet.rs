//! A Parquet file as JSON Lines. It is read a batch of rows at a time, whatever its size.

use std::fs::File;
use std::io::{self, Cursor, Read};

use parquet::basic::{LogicalType, TimeUnit, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;
use relflow_core::time::{DAY, Time};
use serde_json::{Map, Value, json};

use super::damage::carefully;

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
            let reader = SerializedFileReader::new(file)?;
            let schema = reader.metadata().file_metadata().schema();
            // Vectors and the like can be no field, and may be most of the file.
            let is_wanted = |column: &Type| column.is_primitive() || holds_text_alone(column);
            let columns: Vec<_> =
                schema.get_fields().iter().filter(|own| is_wanted(own)).cloned().collect();
            let are_nanoseconds = columns.iter().map(|own| is_in_nanoseconds(own)).collect();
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

fn holds_text_alone(column: &Type) -> bool {
    if column.is_primitive() {
        return column.get_physical_type() == Physical::BYTE_ARRAY;
    }
    column.get_fields().iter().all(|own| holds_text_alone(own))
}

fn is_in_nanoseconds(column: &Type) -> bool {
    matches!(column.get_basic_info().logical_type_ref(), Some(LogicalType::Timestamp(own)) if own.unit == TimeUnit::NANOS)
}

fn value(field: &Field) -> Value {
    match field {
        Field::Null | Field::Group(_) | Field::MapInternal(_) => Value::Null,
        Field::Bool(flag) => json!(flag),
        Field::Str(text) => json!(text),
        Field::Double(number) => json!(number),
        Field::Float(number) => json!(number),
        // What is no text may be an id, as a UUID is.
        Field::Bytes(bytes) => match bytes.as_utf8() {
            Ok(text) => json!(text),
            Err(_) => {
                json!(bytes.data().iter().map(|byte| format!("{byte:02x}")).collect::<String>())
            }
        },
        Field::Date(days) => json!(Time(i64::from(*days).saturating_mul(DAY))),
        Field::TimestampMillis(time) => json!(Time(time.saturating_mul(1000))),
        Field::TimestampMicros(time) => json!(Time(*time)),
        Field::ListInternal(list) => list.elements().iter().map(value).collect(),
        number => json!(number.to_string()),
    }
}

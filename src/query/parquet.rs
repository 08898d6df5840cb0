//! Rows as a Parquet file with typed columns, which is given out a row group at a time.

use parquet::data_type::{BoolType, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use relflow_core::time::Time;
use serde_json::Value;

/// A row group has at most this many rows.
const GROUP: usize = 65_536;

/// Why writing cannot fail.
const SURE: &str = "the schema is fixed, and memory takes any file";

/// What the values of a column are. Any may be missing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ColumnKind {
    Text,
    Number,
    Count,
    Switch,
    Time,
}

/// A file in the making.
pub struct ParquetFile {
    writer: SerializedFileWriter<Vec<u8>>,
    kinds: Vec<ColumnKind>,
    rows: Vec<Vec<Value>>,
}

impl ParquetFile {
    pub(super) fn new<'a>(columns: impl IntoIterator<Item = (&'a str, ColumnKind)>) -> Self {
        let (fields, kinds): (String, _) =
            columns.into_iter().map(|(name, kind)| (field(name, kind), kind)).unzip();
        let schema = parse_message_type(&format!("message rows {{ {fields} }}")).expect(SURE);
        let writer =
            SerializedFileWriter::new(Vec::new(), schema.into(), Default::default()).expect(SURE);
        Self { writer, kinds, rows: Vec::new() }
    }

    /// Adds a row, and gives the next bytes of the file if that has filled a group.
    pub fn push(&mut self, row: Vec<Value>) -> Option<Vec<u8>> {
        self.rows.push(row);
        (self.rows.len() == GROUP).then(|| {
            self.write_group().expect(SURE);
            // The writer counts its bytes itself, so those that it has passed on can go.
            std::mem::take(self.writer.inner_mut())
        })
    }

    /// The last bytes of the file.
    pub fn finish(mut self) -> Vec<u8> {
        if !self.rows.is_empty() {
            self.write_group().expect(SURE);
        }
        self.writer.into_inner().expect(SURE)
    }

    fn write_group(&mut self) -> Result<()> {
        let rows = std::mem::take(&mut self.rows);
        let mut group = self.writer.next_row_group()?;
        for (place, &kind) in self.kinds.iter().enumerate() {
            let column = group.next_column()?.expect(SURE);
            write_column(column, kind, rows.iter().map(|row| &row[place]))?;
        }
        group.close().map(drop)
    }
}

fn field(name: &str, kind: ColumnKind) -> String {
    match kind {
        ColumnKind::Text => format!("optional binary {name} (STRING);"),
        ColumnKind::Number => format!("optional double {name};"),
        ColumnKind::Count => format!("optional int64 {name};"),
        ColumnKind::Switch => format!("optional boolean {name};"),
        ColumnKind::Time => format!("optional int64 {name} (TIMESTAMP(MICROS,true));"),
    }
}

fn write_column<'a>(
    column: SerializedColumnWriter<'_>,
    kind: ColumnKind,
    values: impl Iterator<Item = &'a Value>,
) -> Result<()> {
    let microseconds = |value: &Value| value.as_str()?.parse().ok().map(|Time(time)| time);
    match kind {
        ColumnKind::Text => {
            let text = |value: &Value| match value {
                Value::Null => None,
                Value::String(text) => Some(text.as_str().into()),
                other => Some(other.to_string().into_bytes().into()),
            };
            write::<ByteArrayType>(column, values.map(text))
        }
        ColumnKind::Number => write::<DoubleType>(column, values.map(Value::as_f64)),
        ColumnKind::Count => write::<Int64Type>(column, values.map(Value::as_i64)),
        ColumnKind::Switch => write::<BoolType>(column, values.map(Value::as_bool)),
        ColumnKind::Time => write::<Int64Type>(column, values.map(microseconds)),
    }
}

fn write<T: DataType>(
    mut column: SerializedColumnWriter<'_>,
    values: impl Iterator<Item = Option<T::T>>,
) -> Result<()> {
    let values: Vec<_> = values.collect();
    // Parquet keeps only the values that are there, and a level for each row that says which.
    let levels: Vec<_> = values.iter().map(|value| i16::from(value.is_some())).collect();
    let present: Vec<_> = values.into_iter().flatten().collect();
    column.typed::<T>().write_batch(&present, Some(&levels), None)?;
    column.close()
}

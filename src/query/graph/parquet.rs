//! Edges as one Parquet file, with typed columns.

use parquet::data_type::{BoolType, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use relflow_core::time::Time;
use serde_json::Value;

use super::edge::{COLUMNS, Edge, Kind};

/// A row group has at most this many edges.
const GROUP: usize = 65_536;

/// The bytes of the file.
pub fn file(edges: &[Edge]) -> Result<Vec<u8>> {
    let fields: String = COLUMNS.iter().map(|&(name, kind)| field(name, kind)).collect();
    let schema = parse_message_type(&format!("message facts {{ {fields} }}"))?;
    let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), Default::default())?;
    for edges in edges.chunks(GROUP) {
        let rows: Vec<_> = edges.iter().map(Edge::values).collect();
        let mut group = writer.next_row_group()?;
        for (place, (_, kind)) in COLUMNS.into_iter().enumerate() {
            let column = group.next_column()?.expect("the schema has every column");
            write_column(column, kind, rows.iter().map(|row| &row[place]))?;
        }
        group.close()?;
    }
    writer.into_inner()
}

fn field(name: &str, kind: Kind) -> String {
    match kind {
        Kind::Text => format!("optional binary {name} (STRING);"),
        Kind::Number => format!("optional double {name};"),
        Kind::Count => format!("optional int64 {name};"),
        Kind::Switch => format!("optional boolean {name};"),
        Kind::Time => format!("optional int64 {name} (TIMESTAMP(MICROS,true));"),
    }
}

fn write_column<'a>(
    column: SerializedColumnWriter<'_>,
    kind: Kind,
    values: impl Iterator<Item = &'a Value>,
) -> Result<()> {
    let microseconds = |value: &Value| value.as_str()?.parse().ok().map(|Time(time)| time);
    match kind {
        Kind::Text => {
            write::<ByteArrayType>(column, values.map(|value| value.as_str().map(Into::into)))
        }
        Kind::Number => write::<DoubleType>(column, values.map(Value::as_f64)),
        Kind::Count => write::<Int64Type>(column, values.map(Value::as_i64)),
        Kind::Switch => write::<BoolType>(column, values.map(Value::as_bool)),
        Kind::Time => write::<Int64Type>(column, values.map(microseconds)),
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

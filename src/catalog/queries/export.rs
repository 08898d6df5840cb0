//! Everything that a store holds, row by row.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::catalog::prose::csv_record;
use crate::catalog::{
    Answer, Block, CommandDeclaration, Context, Declaration, Format, Positional, Query, Reply,
};
use crate::error::Result;
use crate::query;

/// Write out what the store holds, as CSV; documents as JSON Lines
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ExportQuery {
    /// What to write
    pub what: query::Export,
    /// The kind of file [default: csv]
    #[serde(default)]
    pub format: ExportFormat,
}

/// How an export is written.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ExportFormat {
    /// Text; for documents, JSON Lines
    #[default]
    Csv,
    /// Typed columns
    Parquet,
}

impl ExportQuery {
    /// Documents have line breaks and optional fields, and are read again as JSON Lines.
    fn is_table(&self) -> bool {
        self.what != query::Export::Documents
    }
}

impl Query for ExportQuery {
    type Row = Map<String, Value>;

    const DECLARATION: Declaration = Declaration {
        command: Some(CommandDeclaration::new(
            &["export"],
            Positional::Required(&["what"]),
            &[
                "relflow export counts > counts.csv",
                "relflow export mentions --format parquet > mentions.parquet",
            ],
        )),
        route: Some("/v1/export"),
        reply: Reply::Text(&["text/csv", "application/jsonl", "application/vnd.apache.parquet"]),
        is_heavy: true,
        ..Declaration::named("export")
    };

    fn media_type(&self) -> &'static str {
        match self.format {
            ExportFormat::Parquet => query::GraphFormat::Parquet.media_type(),
            ExportFormat::Csv if self.is_table() => "text/csv",
            ExportFormat::Csv => "application/jsonl",
        }
    }

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        if self.format == ExportFormat::Parquet {
            let mut file = self.what.parquet_file();
            context.reader.export_rows(self.what, &mut |row| {
                file.push(row).map_or(Ok(()), |bytes| answer.bytes(bytes))
            })?;
            return answer.bytes(file.finish());
        }
        if answer.format() == Format::Json || !self.is_table() {
            return context
                .reader
                .export_rows(self.what, &mut |row| answer.row(&self.what.object(row)));
        }
        let header = self.what.columns().iter().map(|&column| column.into());
        answer.block(Block::Text(csv_record(header)))?;
        context.reader.export_rows(self.what, &mut |row| answer.block(Block::Text(csv_record(row))))
    }
}

//! Everything that a store holds, row by row.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::catalog::prose::csv_record;
use crate::catalog::{
    Answer, Block, Command, Context, Declaration, Format, Positional, Query, Reply,
};
use crate::error::Result;
use crate::query;

/// Write out what the store holds, as CSV; documents as JSON Lines
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Export {
    /// What to write
    pub what: query::Export,
}

impl Export {
    /// Documents have line breaks and optional fields, and are read again as JSON Lines.
    fn is_table(&self) -> bool {
        self.what != query::Export::Documents
    }
}

impl Query for Export {
    type Row = Map<String, Value>;

    const DECLARATION: Declaration = Declaration {
        command: Some(Command::new(
            &["export"],
            Positional::Required(&["what"]),
            &["relflow export counts > counts.csv"],
        )),
        routes: &["/v1/export"],
        reply: Reply::Text(&["text/csv", "application/jsonl"]),
        is_heavy: true,
        ..Declaration::named("export")
    };

    fn media_type(&self) -> &'static str {
        if self.is_table() { "text/csv" } else { "application/jsonl" }
    }

    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()> {
        if answer.format() == Format::Json || !self.is_table() {
            return context.reader.export(self.what, &mut |row| answer.row(&self.what.object(row)));
        }
        let header = self.what.columns().iter().map(|&column| column.into());
        answer.block(Block::Text(csv_record(header)))?;
        context.reader.export(self.what, &mut |row| answer.block(Block::Text(csv_record(row))))
    }
}

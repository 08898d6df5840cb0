//! Blocks, settings and alerts as text for a terminal.

use crate::catalog::Block;
use crate::live::Story;
use crate::platform::printable;
use crate::records::Settings;
use comfy_table::{ContentArrangement, Table, presets};
use serde_json::Value;

/// The width of tables when the output is not a terminal.
const WIDTH: u16 = 120;

/// A block, without its last line end.
pub fn block(block: Block) -> String {
    match block {
        Block::Text(text) => text,
        Block::Table { header, rows } => table(&header, &rows),
    }
}

fn table(header: &[String], rows: &[Vec<String>]) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
    table.set_width(table.width().unwrap_or(WIDTH));
    if header.iter().any(|title| !title.is_empty()) {
        table.set_header(header.iter().map(|title| title.to_uppercase()));
    }
    table.add_rows(rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
    for column in table.column_iter_mut() {
        column.set_padding((0, 1));
    }
    table.trim_fmt()
}

pub fn settings(settings: &Settings) -> String {
    let rows = settings.list().into_iter().map(|(name, value)| match value {
        Value::Null if name == "retention" => [name, "forever".into()],
        Value::Null => [name, "auto".into()],
        Value::String(text) => [name, text],
        other => [name, other.to_string()],
    });
    block(Block::table(["setting", "value"], rows, ""))
}

/// An alert, with an empty line after it.
pub fn alert(story: &Story) -> String {
    story.blocks().into_iter().map(|part| block(part) + "\n").collect()
}

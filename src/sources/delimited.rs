//! CSV and TSV as spreadsheets save them.
//!
//! Rows are cut here rather than by a CSV crate, because there an unclosed quote swallows every
//! row after it, and here it must cost one.

use super::input::{Input, Line};
use super::record::{Columns, Dialect, Receive, Record};
use crate::error::{Error, Invalid, Result};
use crate::records::{RECORD_LIMIT, too_large};

/// The header is looked for in this many lines, since a title may stand above it.
const HEADER_WITHIN: usize = 20;

const DELIMITERS: [char; 4] = [';', '\t', '|', ','];

/// The most cells that a row is cut into; the last holds the rest. No spreadsheet has more.
const MOST_CELLS: usize = 20_000;

/// Columns of queries, which may start with a quote and never span lines.
const FLAT: [&str; 2] = ["query", "left"];

/// The characters that make a spreadsheet run a cell as a formula.
pub const FORMULA: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// A table's first row that has the needed columns.
pub struct Header {
    line: u32,
    text: String,
    delimiter: char,
    fields: Vec<String>,
}

impl Header {
    /// Whether this is surely a header, and not a line of prose that reads "Title" or "Text".
    pub fn is_table(&self) -> bool {
        let is_word = |field: &String| field.split(' ').count() <= 2;
        self.fields.len() > 1 && self.fields.iter().all(is_word)
    }

    /// Whether nothing stands above it.
    pub fn is_first(&self) -> bool {
        self.line == 1
    }
}

/// Finds the header and the delimiter.
pub fn header(input: &mut Input, dialect: &Dialect, columns: Columns) -> Result<Option<Header>> {
    // One line more at a time, so that a pipe is not waited on once the header is in.
    for lines in 1..=HEADER_WITHIN {
        let Some(line) = input.peek(lines)?.into_iter().nth(lines - 1) else { break };
        let readings = DELIMITERS.map(|delimiter| {
            let cells = split(&line.text, delimiter).unwrap_or_default();
            Header {
                line: line.number,
                text: line.text.trim().into(),
                delimiter,
                fields: cells.into_iter().map(|cell| dialect.field(cell)).collect(),
            }
        });
        let has = |header: &Header, set: &[&str]| {
            set.iter().all(|&column| header.fields.iter().any(|field| field == column))
        };
        let fitting =
            readings.into_iter().filter(|header| columns.iter().any(|set| has(header, set)));
        let is_tsv = input.extension == "tsv";
        if let Some(header) =
            fitting.max_by_key(|header| (header.fields.len(), is_tsv && header.delimiter == '\t'))
        {
            return Ok(Some(header));
        }
    }
    Ok(None)
}

/// The first of `lines` that fills several cells, which a title does not; or else the first.
fn likely_header(lines: &[Line]) -> Option<&Line> {
    let is_row = |line: &&Line| {
        // A comma and a space are prose.
        let text = line.text.replace(", ", " ");
        text.split(DELIMITERS).filter(|cell| !cell.trim().is_empty()).count() > 1
    };
    lines.iter().find(is_row).or(lines.first())
}

/// Reads every row of `input`.
pub fn read<'d>(
    mut input: Input,
    dialect: &'d Dialect,
    columns: Columns,
    receive: &mut Receive<'_, 'd>,
) -> Result<()> {
    let Some(header) = header(&mut input, dialect, columns)? else {
        let lines = input.peek(HEADER_WITHIN)?;
        lines.iter().try_for_each(|line| input.require_text(line))?;
        let Some(first) = likely_header(&lines) else { return Ok(()) };
        let needed = columns.iter().map(|set| set.join(",")).collect::<Vec<_>>().join("` or `");
        let found: String = first.text.trim().chars().take(200).collect();
        return Err(Error::Invalid(Invalid::MissingColumns {
            place: input.name.clone(),
            line: first.number,
            needed,
            found: format!("{found:?}"),
            first: columns[0][0],
        }));
    };
    while let Some(line) = input.whole_line()? {
        if line.number <= header.line {
            continue;
        }
        let (text, cells) = row(&mut input, &line, &header)?;
        let is_filled = |cell: &String| !cell.trim().is_empty();
        let record = match cells {
            Ok(cells) if !cells.iter().any(is_filled) => continue,
            // Joined files repeat their header.
            Ok(_) if text.trim_start_matches('\u{feff}').trim() == header.text => continue,
            Ok(cells) if cells.iter().skip(header.fields.len()).any(is_filled) => Err(format!(
                "{} cells under {} columns; put quotes around text that holds {:?}",
                cells.len(),
                header.fields.len(),
                header.delimiter
            )),
            Ok(cells) => Ok(Record {
                fields: header
                    .fields
                    .iter()
                    .cloned()
                    .zip(cells.into_iter().map(unguarded))
                    .collect(),
                dialect,
            }),
            Err(cause) => Err(cause),
        };
        receive(line.number, &text, record)?;
    }
    Ok(())
}

/// A cell without the apostrophe that kept it from running as a formula.
fn unguarded(cell: String) -> serde_json::Value {
    cell.strip_prefix('\'')
        .filter(|rest| rest.starts_with(FORMULA))
        .map_or_else(|| cell.as_str().into(), Into::into)
}

/// The text and cells of the row that starts at `first`, which may go on over more lines.
fn row(
    input: &mut Input,
    first: &Line,
    header: &Header,
) -> Result<(String, Result<Vec<String>, String>)> {
    let (mut text, mut more) = (first.text.clone(), Vec::new());
    if text.len() > RECORD_LIMIT {
        return Ok((text, Err(too_large())));
    }
    let (delimiter, width) = (header.delimiter, header.fields.len());
    let mut cells = split(&text, delimiter);
    // Text seldom holds tabs, so two full lines in a row are two rows, and the quote is text.
    let is_full = |line: &Line| width > 1 && line.text.split(delimiter).count() == width;
    if cells.is_none()
        && (header.fields.iter().any(|field| FLAT.contains(&&**field))
            || (delimiter == '\t' && is_full(first) && input.peek(1)?.iter().all(is_full)))
    {
        cells = Some(
            text.trim_end_matches(['\r', '\n'])
                .splitn(MOST_CELLS, delimiter)
                .map(Into::into)
                .collect(),
        );
    }
    while cells.is_none()
        && text.len() + 64 * more.len() <= RECORD_LIMIT
        && let Some(line) = input.line()?
    {
        text.push_str(&line.text);
        // Only a quote that is not doubled can close the cell.
        let closer = line
            .text
            .replace("\"\"", "")
            .split_once('"')
            .map(|(_, after)| ends_cell(after, delimiter));
        more.push(line);
        match closer {
            Some(true) => cells = split(&text, delimiter),
            Some(false) => break,
            None => {}
        }
    }
    if cells.is_none() {
        input.unread(more.into_iter());
        text.clone_from(&first.text);
    }
    Ok((text, cells.ok_or_else(|| "a quote is opened and never closed".into())))
}

fn ends_cell(after: &str, delimiter: char) -> bool {
    let after = after.trim_start_matches(' ');
    after.is_empty() || after.starts_with([delimiter, '\r', '\n'])
}

/// The cells of `row`, unless it ends within quotes. Quotes that do not enclose a whole cell are text.
pub fn split(row: &str, delimiter: char) -> Option<Vec<String>> {
    let (mut cells, mut rest) = (Vec::new(), row.trim_end_matches(['\r', '\n']));
    loop {
        let mut quoted = None;
        if let Some(inside) = rest.trim_start_matches(' ').strip_prefix('"') {
            let mut end = inside.find('"')?;
            while inside[end + 1..].starts_with('"') {
                end += 2 + inside[end + 2..].find('"')?;
            }
            if ends_cell(&inside[end + 1..], delimiter) {
                (quoted, rest) = (Some(inside[..end].replace("\"\"", "\"")), &inside[end + 1..]);
            }
        }
        let (plain, next) = rest
            .split_once(delimiter)
            .filter(|_| cells.len() < MOST_CELLS)
            .map_or((rest, None), |(cell, next)| (cell, Some(next)));
        cells.push(quoted.unwrap_or_else(|| plain.into()));
        let Some(next) = next else { return Some(cells) };
        rest = next;
    }
}

//! CSV and TSV as spreadsheets save them.
//!
//! Rows are cut here rather than by a CSV crate, because there an unclosed quote swallows every
//! row after it, and here it must cost one.

use super::fields::{Columns, Dialect, Receive, Record};
use super::input::{Input, Line};
use crate::error::{Invalid, Result};
use crate::records::{RECORD_LIMIT, too_large};

/// The header is looked for in this many lines, since a title may stand above it.
const HEADER_WITHIN: usize = 20;

/// Of those that cut the header into equally many cells, the last is taken.
const DELIMITERS: [char; 4] = [';', '\t', '|', ','];

/// The most cells that a row is cut into; the last holds the rest. No spreadsheet has more.
const MOST_CELLS: usize = 20_000;

/// What keeping a line costs besides its text, so that blank lines count towards a row's limit.
const LINE_OVERHEAD: usize = 64;

/// Columns of queries, which may start with a quote and never span lines.
const QUERY_COLUMNS: [&str; 2] = ["query", "left"];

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
    /// `line` as a header, if `delimiter` were the table's.
    fn of(line: &Line, delimiter: char, dialect: &Dialect) -> Self {
        let cells = split(&line.text, delimiter).unwrap_or_default();
        Self {
            line: line.number,
            text: line.text.trim().into(),
            delimiter,
            fields: cells.into_iter().map(|cell| dialect.field(cell)).collect(),
        }
    }

    fn has(&self, column: &str) -> bool {
        self.fields.iter().any(|field| field == column)
    }

    /// Whether it has all columns of one of these sets.
    fn fits(&self, columns: Columns) -> bool {
        columns.iter().any(|set| set.iter().all(|column| self.has(column)))
    }

    /// Whether this is surely a header, and not a line of prose that reads "Title" or "Text".
    pub fn is_table(&self) -> bool {
        let is_short = |field: &String| field.split(' ').count() <= 2;
        self.fields.len() > 1 && self.fields.iter().all(is_short)
    }

    /// Whether nothing stands above it.
    pub fn is_first(&self) -> bool {
        self.line == 1
    }
}

/// Finds the header and the delimiter.
pub fn header(input: &mut Input, dialect: &Dialect, columns: Columns) -> Result<Option<Header>> {
    let is_tsv = input.extension == "tsv";
    // One line more at a time, so that a pipe is not waited on once the header is in.
    for count in 1..=HEADER_WITHIN {
        let Some(line) = input.peek(count)?.into_iter().nth(count - 1) else { break };
        let readings = DELIMITERS.map(|delimiter| Header::of(&line, delimiter, dialect));
        let fitting = readings.into_iter().filter(|header| header.fits(columns));
        // With a single column every delimiter fits, and only the file's name can tell.
        let best =
            fitting.max_by_key(|header| (header.fields.len(), is_tsv && header.delimiter == '\t'));
        if best.is_some() {
            return Ok(best);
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
        return refuse_unless_empty(input, columns);
    };
    while let Some(line) = input.whole_line()? {
        // The header was only looked at, so it and any title come again.
        if line.number <= header.line {
            continue;
        }
        let (text, cells) = row(&mut input, &line, &header)?;
        // Joined files repeat their header.
        let is_header = text.trim_start_matches('\u{feff}').trim() == header.text;
        if cells.as_ref().is_ok_and(|cells| is_header || !any_filled(cells)) {
            continue;
        }
        let record = cells.and_then(|cells| record(cells, &header, dialect));
        receive(line.number, &text, record)?;
    }
    Ok(())
}

/// Says what is wrong with a file in which no header was found. An empty file needs none.
fn refuse_unless_empty(mut input: Input, columns: Columns) -> Result<()> {
    let lines = input.peek(HEADER_WITHIN)?;
    for line in &lines {
        input.require_text(line)?;
    }
    let Some(line) = likely_header(&lines) else { return Ok(()) };
    let sets: Vec<_> = columns.iter().map(|set| set.join(",")).collect();
    let found: String = line.text.trim().chars().take(200).collect();
    let missing = Invalid::MissingColumns {
        place: input.name,
        line: line.number,
        needed: sets.join("` or `"),
        found: format!("{found:?}"),
        first: columns[0][0],
    };
    Err(missing.into())
}

fn any_filled(cells: &[String]) -> bool {
    cells.iter().any(|cell| !cell.trim().is_empty())
}

/// Names `cells` by their columns.
fn record<'d>(
    cells: Vec<String>,
    header: &Header,
    dialect: &'d Dialect,
) -> Result<Record<'d>, String> {
    let width = header.fields.len();
    // Spreadsheets pad rows with empty cells, so only a filled one past the last column is wrong.
    if cells.get(width..).is_some_and(any_filled) {
        return Err(format!(
            "{} cells under {width} columns; put quotes around text that holds {:?}",
            cells.len(),
            header.delimiter
        ));
    }
    let values = cells.into_iter().map(|cell| without_formula_guard(cell).into());
    Ok(Record { fields: header.fields.iter().cloned().zip(values).collect(), dialect })
}

/// A cell without the apostrophe that kept it from running as a formula.
fn without_formula_guard(cell: String) -> String {
    match cell.strip_prefix('\'') {
        Some(rest) if rest.starts_with(FORMULA) => rest.into(),
        _ => cell,
    }
}

/// The text and cells of the row that starts at `first`, which may go on over more lines.
fn row(
    input: &mut Input,
    first: &Line,
    header: &Header,
) -> Result<(String, Result<Vec<String>, String>)> {
    let text = first.text.clone();
    if text.len() > RECORD_LIMIT {
        return Ok((text, Err(too_large())));
    }
    if let Some(cells) = split(&text, header.delimiter) {
        return Ok((text, Ok(cells)));
    }
    // The line ends within quotes: the quote is text, or the cell goes on, or the row is broken.
    if is_quote_text(input, first, header)? {
        let cells = text.trim_end_matches(['\r', '\n']).splitn(MOST_CELLS, header.delimiter);
        let cells = cells.map(String::from).collect();
        return Ok((text, Ok(cells)));
    }
    Ok(match row_across_lines(input, first, header.delimiter)? {
        Some((whole, cells)) => (whole, Ok(cells)),
        None => (text, Err("a quote is opened and never closed".into())),
    })
}

/// Whether the quote that `line` leaves open is only a character of its cell.
fn is_quote_text(input: &mut Input, line: &Line, header: &Header) -> Result<bool> {
    if QUERY_COLUMNS.iter().any(|column| header.has(column)) {
        return Ok(true);
    }
    // Text seldom holds tabs, so two full lines in a row are two rows.
    let width = header.fields.len();
    let is_full = |line: &Line| width > 1 && line.text.split('\t').count() == width;
    Ok(header.delimiter == '\t' && is_full(line) && input.peek(1)?.iter().all(is_full))
}

/// Reads on until the quote that `first` leaves open is closed, and gives the row's text and cells.
/// If it never is, the lines are put back, to be read as rows of their own.
fn row_across_lines(
    input: &mut Input,
    first: &Line,
    delimiter: char,
) -> Result<Option<(String, Vec<String>)>> {
    let mut text = first.text.clone();
    let mut taken = Vec::new();
    while text.len() + LINE_OVERHEAD * taken.len() <= RECORD_LIMIT
        && let Some(line) = input.line()?
    {
        text.push_str(&line.text);
        // Only a quote that is not doubled can close the cell.
        let undoubled = line.text.replace("\"\"", "");
        taken.push(line);
        let Some((_, after_quote)) = undoubled.split_once('"') else { continue };
        // A quote in the midst of text more likely opens a cell of a later row.
        if !ends_cell(after_quote, delimiter) {
            break;
        }
        if let Some(cells) = split(&text, delimiter) {
            return Ok(Some((text, cells)));
        }
    }
    input.unread(taken.into_iter());
    Ok(None)
}

/// Whether a cell ends at a quote that has this text `after` it.
fn ends_cell(after: &str, delimiter: char) -> bool {
    let after = after.trim_start_matches(' ');
    after.is_empty() || after.starts_with([delimiter, '\r', '\n'])
}

/// The place of the first quote in `inside` that is not doubled.
fn closing_quote(inside: &str) -> Option<usize> {
    let mut at = inside.find('"')?;
    while inside[at + 1..].starts_with('"') {
        at += 2 + inside[at + 2..].find('"')?;
    }
    Some(at)
}

/// The cells of `row`, unless it ends within quotes. Quotes that do not enclose a whole cell are
/// text.
pub fn split(row: &str, delimiter: char) -> Option<Vec<String>> {
    let mut cells = Vec::new();
    let mut rest = row.trim_end_matches(['\r', '\n']);
    loop {
        let mut quoted = None;
        if let Some(inside) = rest.trim_start_matches(' ').strip_prefix('"') {
            let end = closing_quote(inside)?;
            let after = &inside[end + 1..];
            if ends_cell(after, delimiter) {
                quoted = Some(inside[..end].replace("\"\"", "\""));
                rest = after;
            }
        }
        match rest.split_once(delimiter) {
            Some((plain, next)) if cells.len() < MOST_CELLS => {
                cells.push(quoted.unwrap_or_else(|| plain.into()));
                rest = next;
            }
            _ => {
                cells.push(quoted.unwrap_or_else(|| rest.into()));
                return Some(cells);
            }
        }
    }
}

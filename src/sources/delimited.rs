//! CSV and TSV as spreadsheets save them: the header, the delimiter, and each row as a record.

use super::columns;
use super::fields::{Columns, Dialect, Receive, Record};
use super::input::{Input, Line};
use super::rows::{Rows, split};
use crate::error::{Invalid, Result};

/// The header is looked for in this many lines, since a title may stand above it.
const HEADER_WITHIN: usize = 20;

/// Of those that cut the header into equally many cells, the last is taken.
const DELIMITERS: [char; 4] = [';', '\t', '|', ','];

/// The columns of tables of queries, which are seldom quoted and may start with a quote.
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
        self.fields.iter().any(|field| columns::holds(field, column))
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

/// The sheets of `input` that have these `columns`, or else its first. Any other file is one sheet.
pub fn sheets(input: Input, dialect: &Dialect, columns: Columns) -> Result<Vec<Input>> {
    let sheets = input.into_sheets()?;
    if sheets.len() == 1 {
        return Ok(sheets);
    }
    let (mut fitting, mut others) = (Vec::new(), Vec::new());
    for mut sheet in sheets {
        let fits = header(&mut sheet, dialect, columns)?
            .is_some_and(|own| own.is_table() || own.is_first());
        if fits { &mut fitting } else { &mut others }.push(sheet);
    }
    if fitting.is_empty() {
        fitting.push(others.remove(0));
    }
    if let Some(first) = others.first() {
        let rest = others[1..]
            .iter()
            .filter_map(|sheet| sheet.name.rsplit_once(", "))
            .map(|parts| parts.1);
        let place = std::iter::once(&*first.name).chain(rest).collect::<Vec<_>>().join(", ");
        first.notes.add(&place, &format!("passed over, for want of a column `{}`", columns[0][0]));
    }
    Ok(fitting)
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
    let has_queries =
        columns.iter().copied().flatten().any(|column| QUERY_COLUMNS.contains(column));
    let mut rows =
        Rows::new(header.delimiter, header.fields.len(), has_queries || header.delimiter == '\t');
    while let Some(line) = input.whole_line()? {
        // The header was only looked at, so it and any title come again.
        if line.number <= header.line {
            continue;
        }
        let (text, cells) = rows.read(&mut input, &line)?;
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
    // No export has a document's own text in a table, so an apostrophe there is the text's.
    let named = |(field, cell): (&String, String)| match () {
        _ if columns::holds(field, "text") || columns::holds(field, "title") => {
            (field.clone(), cell.into())
        }
        _ => (field.clone(), without_formula_guard(cell).into()),
    };
    Ok(Record {
        fields: header.fields.iter().zip(cells).map(named).collect(),
        dialect,
        is_row: true,
    })
}

/// A cell without the apostrophe that kept it from running as a formula.
fn without_formula_guard(cell: String) -> String {
    match cell.strip_prefix('\'') {
        Some(rest) if rest.starts_with(FORMULA) => rest.into(),
        _ => cell,
    }
}

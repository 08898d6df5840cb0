//! Cuts the lines of a table into rows and cells.
//!
//! A valid row is read by the `csv` crate's parser. Only after that fails is a row recovered here,
//! so that a stray quote costs at most its own row and not all those after it.

use csv_core::ReadFieldResult;

use super::input::{Input, Line};
use crate::error::Result;
use crate::records::{RECORD_LIMIT, too_large};

/// The most cells that a row is cut into; the last holds the rest. No spreadsheet has more.
const MOST_CELLS: usize = 20_000;

/// What keeping a line costs besides its text, so that blank lines count towards a row's limit.
const LINE_OVERHEAD: usize = 64;

/// Reads the rows of one table.
pub struct Rows {
    parser: csv_core::Reader,
    delimiter: char,
    /// The number of its columns.
    width: usize,
    /// Whether programs write such a table without quoting, so that a quote may be text.
    may_be_unquoted: bool,
}

impl Rows {
    pub fn new(delimiter: char, width: usize, may_be_unquoted: bool) -> Self {
        let parser = csv_core::ReaderBuilder::new().delimiter(delimiter as u8).build();
        Self { parser, delimiter, width, may_be_unquoted }
    }

    /// The text and cells of the row that starts at `first`, which may go on over more lines.
    pub fn read(
        &mut self,
        input: &mut Input,
        first: &Line,
    ) -> Result<(String, Result<Vec<String>, String>)> {
        let mut text = first.text.clone();
        if text.len() > RECORD_LIMIT {
            return Ok((text, Err(too_large())));
        }
        if let Some(cells) = self.cells(&text) {
            return Ok((text, Ok(cells)));
        }
        // The line ends within quotes: the cell goes on, or the quote is text, or the row is broken.
        let more = self.lines_to_closing_quote(input, &mut text)?;
        let are_rows =
            self.may_be_unquoted && more.iter().chain([first]).all(|line| self.is_full(line));
        if let Some(cells) = self.cells(&text).filter(|_| !are_rows) {
            return Ok((text, Ok(cells)));
        }
        input.unread(more.into_iter());
        let cells = match self.may_be_unquoted && self.is_full(first) {
            true => Ok(without_end(&first.text).split(self.delimiter).map(String::from).collect()),
            false => Err("a quote is opened and never closed".into()),
        };
        Ok((first.text.clone(), cells))
    }

    /// The cells of `row`, unless it ends within quotes.
    fn cells(&mut self, row: &str) -> Option<Vec<String>> {
        self.valid_cells(without_end(row)).or_else(|| split(row, self.delimiter))
    }

    /// The cells of `row` if it is valid CSV. The parser takes anything, so they are valid only if
    /// writing them gives the row again.
    fn valid_cells(&mut self, row: &str) -> Option<Vec<String>> {
        self.parser.reset();
        let mut buffer = vec![0; row.len() + 1];
        let mut cells = Vec::new();
        let mut rest = row;
        while cells.len() < MOST_CELLS {
            let (outcome, read, length) = self.parser.read_field(rest.as_bytes(), &mut buffer);
            let cell = str::from_utf8(&buffer[..length]).ok()?;
            let is_last = outcome != ReadFieldResult::Field { record_end: false };
            let written = if is_last { rest } else { rest.get(..read.checked_sub(1)?)? };
            let is_valid = match written.strip_prefix('"') {
                Some(quoted) => quoted.strip_suffix('"') == Some(&cell.replace('"', "\"\"")),
                None => written == cell && !cell.contains('"'),
            };
            cells.push(is_valid.then(|| cell.to_owned())?);
            rest = &rest[read..];
            if is_last || rest.is_empty() {
                cells.extend((!is_last).then(String::new));
                return Some(cells);
            }
        }
        None
    }

    /// Whether `line` has a cell for each column if its quotes are text.
    fn is_full(&self, line: &Line) -> bool {
        self.width > 1 && line.text.split(self.delimiter).count() == self.width
    }

    /// Reads on, and adds to `text`, until the quote that it leaves open is closed or cannot be.
    fn lines_to_closing_quote(&self, input: &mut Input, text: &mut String) -> Result<Vec<Line>> {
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
            if !ends_cell(after_quote, self.delimiter) {
                text.truncate(text.len() - taken[taken.len() - 1].text.len());
                break;
            }
            if split(text, self.delimiter).is_some() {
                break;
            }
        }
        Ok(taken)
    }
}

fn without_end(line: &str) -> &str {
    line.trim_end_matches(['\r', '\n'])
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
    let mut rest = without_end(row);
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use relflow_core::testing::seeded;

    use super::*;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn whatever_the_csv_crate_writes_is_read_cell_for_cell(
            table in prop::collection::vec(prop::collection::vec("[a\",; \n]{0,6}", 3), 1..5),
            ends_with_return: bool,
        ) {
            let end = if ends_with_return { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
            let mut writer = csv::WriterBuilder::new().terminator(end).from_writer(Vec::new());
            table.iter().for_each(|row| writer.write_record(row).unwrap());
            let mut input = Input::new("table", std::io::Cursor::new(writer.into_inner().unwrap())).unwrap();
            let mut rows = Rows::new(',', 3, false);
            let mut read = Vec::new();
            while let Some(line) = input.line().unwrap() {
                read.push(rows.read(&mut input, &line).unwrap().1.unwrap());
            }
            prop_assert_eq!(read, table);
        }
    }
}

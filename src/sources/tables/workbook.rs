//! The sheets of a workbook as CSV. A row's number is its line's, unless a cell has line ends.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::sheet::Sheet;
use crate::sources::damage::carefully;
use crate::sources::unpack::Allowance;

/// The most bytes in a workbook, packed or not, and in its text.
const LIMIT: u64 = 256 << 20;

/// Cells further to the right or down are past what a spreadsheet has.
const MOST_COLUMNS: u32 = 1 << 14;
const MOST_ROWS: u32 = 1 << 20;

const TOO_LARGE: &str = "it holds more than 256 MiB";

type Failure = Box<dyn Error>;

/// The visible sheets that have any text.
pub fn sheets(bytes: impl Read) -> io::Result<Vec<Sheet>> {
    let mut packed = Vec::new();
    bytes.take(LIMIT).read_to_end(&mut packed)?;
    carefully(|| read(&packed)).map_err(|cause| {
        io::Error::other(format!(
            "the workbook cannot be read: {cause}; save a spreadsheet as CSV instead"
        ))
    })
}

fn read(packed: &[u8]) -> Result<Vec<Sheet>, Failure> {
    let allowance = Allowance::default();
    allowance.earn(packed.len() as u64);
    check_size(packed, &allowance)?;
    let mut book = Xlsx::new(Cursor::new(packed))?;
    let sheets = book.sheets_metadata().to_vec();
    let mut filled = Vec::new();
    let mut size = 0;
    for sheet in sheets
        .iter()
        .filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet)
    {
        let mut cells = book.worksheet_cells_reader(&sheet.name)?;
        let mut rows = BTreeMap::<u32, Vec<String>>::new();
        while let Some(cell) = cells.next_cell()? {
            let (row, column) = cell.get_position();
            let text = text(cell.get_value());
            if text.is_empty() || row >= MOST_ROWS || column >= MOST_COLUMNS {
                continue;
            }
            let row = rows.entry(row).or_default();
            let width = row.len().max(column as usize + 1);
            // Any number of cells can share one text.
            let more = (text.len() + (width - row.len()) * size_of::<String>()) as u64;
            allowance.spend(more)?;
            size += more;
            if size > LIMIT {
                return Err(TOO_LARGE.into());
            }
            row.resize(width, String::new());
            row[column as usize] = text;
        }
        if !rows.is_empty() {
            filled.push(Sheet { name: sheet.name.clone(), csv: as_csv(&rows)? });
        }
    }
    Ok(filled)
}

/// Fails if it unpacks to too much, whatever its own index says.
fn check_size(packed: &[u8], allowance: &Allowance) -> Result<(), Failure> {
    let mut archive = zip::ZipArchive::new(Cursor::new(packed))?;
    let mut room = LIMIT;
    for place in 0..archive.len() {
        let size = io::copy(
            &mut archive.by_index(place)?.take(room.min(allowance.left())),
            &mut io::sink(),
        )?;
        allowance.spend(size)?;
        room -= size;
    }
    if room == 0 { Err(TOO_LARGE.into()) } else { Ok(()) }
}

/// Without the empty columns on the left, which would make a plain list a table.
fn as_csv(rows: &BTreeMap<u32, Vec<String>>) -> Result<Vec<u8>, Failure> {
    let margin = rows
        .values()
        .filter_map(|row| row.iter().position(|cell| !cell.is_empty()))
        .min()
        .unwrap_or(0);
    let mut csv = Vec::new();
    let mut next_row = 0;
    for (&number, row) in rows {
        csv.extend(b"\n".repeat((number - next_row) as usize));
        next_row = number + 1;
        csv::Writer::from_writer(&mut csv).write_record(&row[margin..])?;
    }
    Ok(csv)
}

fn text(cell: &DataRef<'_>) -> String {
    match cell {
        DataRef::Empty | DataRef::Error(_) => String::new(),
        DataRef::Int(number) => number.to_string(),
        // A spreadsheet keeps 15 digits. In this form a longer number is refused as an id.
        DataRef::Float(number) if number.abs() >= 1e15 => {
            format!("{number:.14E}").replace('E', "E+")
        }
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        // An hour of the day or a length of time is no date.
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let minutes = (time.as_f64() * 24.0 * 60.0).round() as i64;
            format!("{:02}:{:02}", minutes / 60, minutes % 60)
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
        }
    }
}

//! Tables in binary files. Each is turned into the text that the other readers know, row for line.

#[cfg(feature = "tables")]
mod parquet;
#[cfg(feature = "tables")]
mod parquet_size;
mod sheet;
#[cfg(feature = "tables")]
mod workbook;

use std::fs::File;
use std::io::{self, Read};

pub use sheet::Sheet;

type Text = Box<dyn Read + Send>;

/// A kind of binary table.
#[derive(Clone, Copy)]
pub enum BinaryTable {
    /// A Parquet file.
    Parquet,
    /// A workbook of Excel's.
    Workbook,
}

impl BinaryTable {
    /// The kind of a file that has this `start` and `extension`, if it is one.
    pub fn of(start: &[u8], extension: &str) -> Option<Self> {
        match start {
            // The fifth byte starts a header, and tells it from a text that starts with "PAR1".
            [b'P', b'A', b'R', b'1', 0x15, ..] => Some(Self::Parquet),
            [b'P', b'K', 3, 4, ..] if matches!(extension, "xlsx" | "xlsm") => Some(Self::Workbook),
            _ => None,
        }
    }

    /// The extension of the text that it becomes.
    pub fn text_extension(self) -> &'static str {
        match self {
            Self::Parquet => "jsonl",
            Self::Workbook => "csv",
        }
    }

    /// Its text, and its sheets if it has several. If its `bytes` are those of a `file`, that is read
    /// in place.
    #[cfg(feature = "tables")]
    pub fn text(self, bytes: impl Read, file: Option<File>) -> io::Result<(Text, Vec<Sheet>)> {
        Ok(match self {
            Self::Parquet => (Box::new(parquet::Lines::open(bytes, file)?), Vec::new()),
            Self::Workbook => {
                let mut sheets = workbook::sheets(bytes)?;
                let first = sheets.first().map(|sheet| sheet.csv.clone()).unwrap_or_default();
                if sheets.len() == 1 {
                    sheets.clear();
                }
                (Box::new(io::Cursor::new(first)), sheets)
            }
        })
    }

    /// Fails, since this build cannot read it.
    #[cfg(not(feature = "tables"))]
    pub fn text(self, _: impl Read, _: Option<File>) -> io::Result<(Text, Vec<Sheet>)> {
        let task = "reading Parquet or a workbook".into();
        Err(io::Error::other(crate::error::Invalid::FeatureMissing { feature: "tables", task }))
    }
}

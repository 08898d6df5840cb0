//! Measures what a Parquet file unpacks to, before any row is made of it.
//!
//! A few bytes can stand for any number of rows, or of copies of one text. The file's own index may
//! be wrong, so its pages are read; there a text that is repeated is only referred to.

use std::fs::File;
use std::io::{BufReader, Read};
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::PageReader;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::ByteArrayType;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

use crate::sources::unpack::Allowance;

/// What a cell takes besides its text.
const CELL_BYTES: u64 = 8;

/// How many rows are read at a time, and the most bytes that one column of them, or one page, may take.
const ROWS_A_STEP: usize = 16;
const STEP_BYTES: u64 = 256 << 20;

/// Fails if the columns of `file` that are `wanted`, by their names, unpack to too much.
pub fn check(file: File, index: &ParquetMetaData, wanted: impl Fn(&str) -> bool) -> Result<()> {
    let allowance = Allowance::default();
    allowance.earn(file.len());
    let file = Arc::new(CheckedPages { file, allowance: allowance.clone() });
    for group in index.row_groups() {
        // A row without any wanted column is a record all the same.
        allowance.spend(group.num_rows().unsigned_abs().saturating_mul(CELL_BYTES))?;
        let is_wanted = |chunk: &&ColumnChunkMetaData| {
            chunk.column_path().parts().first().is_some_and(|name| wanted(name))
        };
        for chunk in group.columns().iter().filter(is_wanted) {
            let pages =
                || SerializedPageReader::new(file.clone(), chunk, group.num_rows() as usize, None);
            let has_copies = check_pages(pages()?, chunk, &allowance)?;
            if has_copies && chunk.column_type() == Physical::BYTE_ARRAY {
                check_texts(
                    ColumnReaderImpl::new(chunk.column_descr_ptr(), Box::new(pages()?)),
                    &allowance,
                )?;
            }
        }
    }
    Ok(())
}

/// Counts the bytes and the cells of `pages`, and says whether they can hold a text more than once.
fn check_pages(
    pages: impl PageReader,
    chunk: &ColumnChunkMetaData,
    allowance: &Allowance,
) -> Result<bool> {
    let cell = CELL_BYTES + u64::try_from(chunk.column_descr().type_length()).unwrap_or(0);
    let mut has_copies = false;
    for page in pages {
        let page = page?;
        let cells = u64::from(page.num_values()) * cell;
        allowance.spend(page.buffer().len() as u64 + cells)?;
        // One list can have all the cells of a page.
        if chunk.column_descr().max_rep_level() > 0 && cells > STEP_BYTES {
            return Err(too_large());
        }
        has_copies |= page.encoding() != Encoding::PLAIN;
    }
    Ok(has_copies)
}

fn check_texts(mut column: ColumnReaderImpl<ByteArrayType>, allowance: &Allowance) -> Result<()> {
    let (mut definitions, mut repetitions, mut texts) = (Vec::new(), Vec::new(), Vec::new());
    while let (1.., ..) = column.read_records(
        ROWS_A_STEP,
        Some(&mut definitions),
        Some(&mut repetitions),
        &mut texts,
    )? {
        let bytes: u64 = texts.drain(..).map(|text| text.len() as u64).sum();
        allowance.spend(bytes)?;
        if bytes > STEP_BYTES {
            return Err(too_large());
        }
        definitions.clear();
        repetitions.clear();
    }
    Ok(())
}

fn too_large() -> ParquetError {
    std::io::Error::other("a few of its rows unpack to over 256 MiB").into()
}

/// A file that is read by pages. The crate takes as much memory as a page's header asks for, so
/// each header is looked at first.
struct CheckedPages {
    file: File,
    allowance: Allowance,
}

impl Length for CheckedPages {
    fn len(&self) -> u64 {
        self.file.len()
    }
}

impl ChunkReader for CheckedPages {
    type T = BufReader<File>;

    /// The crate reads headers with this, and their pages with `get_bytes`.
    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut header = Vec::new();
        self.file.get_read(start)?.take(8).read_to_end(&mut header)?;
        // In Thrift's compact form: the page's type, and then twice its size in digits of seven bits.
        let [0x15, _, 0x15, size @ ..] = &header[..] else {
            return Err(ParquetError::General("a page is damaged".into()));
        };
        let digits =
            size.iter().position(|digit| digit & 0x80 == 0).map_or(size, |last| &size[..=last]);
        let size = digits.iter().rev().fold(0, |sum, digit| sum << 7 | u64::from(digit & 0x7f)) / 2;
        if size >= self.allowance.left() {
            self.allowance.spend(size)?;
        }
        if size > STEP_BYTES {
            return Err(too_large());
        }
        self.file.get_read(start)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::General("a page is cut short".into()));
        }
        self.file.get_bytes(start, length)
    }
}

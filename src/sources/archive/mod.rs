//! Crawls in WARC, WET and ARC. A page's address is its id, and the time of the crawl its time.
//!
//! A record is found by the length of the one before it. So a bad page costs only itself, but a
//! record without a length ends the file.

mod head;
mod record;
mod response;
mod visits;

use std::io;

use self::record::ArchiveRecord;
use self::visits::Visits;
use super::feed;
use super::fields::{Parsed, Patience};
use super::input::Input;
use crate::error::{Invalid, Result};
use crate::records::{Document, Rejected};

/// The two formats, of which ARC is the older.
#[derive(Clone, Copy)]
pub enum ArchiveFormat {
    Warc,
    Arc,
}

impl ArchiveFormat {
    /// How a file in it starts.
    pub fn magic(self) -> &'static [u8] {
        match self {
            Self::Warc => b"WARC/",
            Self::Arc => b"filedesc://",
        }
    }
}

/// Gives the text of each page in `input`, and the withdrawal of each that has gone. Other records
/// are passed over.
pub fn read(
    format: ArchiveFormat,
    input: Input,
    mut each: impl FnMut(Parsed<Document>) -> Result<()>,
) -> Result<()> {
    let place = &input.name.clone();
    let allowance = input.allowance.clone();
    let mut bytes = input.into_bytes();
    let mut visits = Visits::default();
    let mut patience = Patience::default();
    for number in 1_u64.. {
        let next = match format {
            ArchiveFormat::Warc => ArchiveRecord::read_warc(&mut bytes),
            ArchiveFormat::Arc => ArchiveRecord::read_arc(&mut bytes),
        };
        let broken = |cause: io::Error| Invalid::BrokenArchive {
            place: place.into(),
            record: number,
            cause: cause.to_string(),
        };
        let Some(record) = next.map_err(broken)? else { break };
        for item in record.feed_items(&allowance) {
            each(feed::checked(item, place))?;
        }
        let document = visits.document(&record, &allowance);
        // A body may be packed on its own, and a revisit repeats a whole page in a few bytes.
        let size = document.iter().flatten().map(Document::size).sum::<usize>();
        allowance.spend(size as u64).map_err(broken)?;
        let Some(document) = document else { continue };
        patience.note(document.is_ok(), place, 0)?;
        each(document.map_err(|cause| {
            let rejected =
                Rejected::new(place, 0, format!("record {number}: {cause}"), record.url());
            rejected.of_document(Some(record.url().into()))
        }))?;
    }
    Ok(())
}

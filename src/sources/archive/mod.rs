//! Crawls in WARC, WET and ARC. A page's address is its id, and the time of the crawl its time.
//!
//! A record is found by the length of the one before it. So a bad page costs only itself, but a
//! record without a length ends the file.

mod head;
mod record;
mod response;
mod visits;

use std::io::BufRead;

use self::record::Record;
use self::visits::Visits;
use super::fields::Parsed;
use crate::error::{Invalid, Result};
use crate::records::{Document, Rejected};

/// The two formats, of which ARC is the older.
#[derive(Clone, Copy)]
pub enum Format {
    Warc,
    Arc,
}

impl Format {
    /// How a file in it starts.
    pub fn magic(self) -> &'static [u8] {
        match self {
            Self::Warc => b"WARC/",
            Self::Arc => b"filedesc://",
        }
    }
}

/// Gives the text of each page in `bytes`, and the withdrawal of each that has gone. Other records
/// are passed over.
pub fn read(
    format: Format,
    place: &str,
    mut bytes: impl BufRead,
    mut each: impl FnMut(Parsed<Document>) -> Result<()>,
) -> Result<()> {
    let mut visits = Visits::default();
    for number in 1_u64.. {
        let next = match format {
            Format::Warc => Record::read_warc(&mut bytes),
            Format::Arc => Record::read_arc(&mut bytes),
        };
        let next = next.map_err(|cause| Invalid::BrokenArchive {
            place: place.into(),
            record: number,
            cause: cause.to_string(),
        })?;
        let Some(record) = next else { break };
        let Some(document) = visits.document(&record) else { continue };
        each(document.map_err(|cause| {
            let rejected =
                Rejected::new(place, 0, format!("record {number}: {cause}"), record.url());
            rejected.of_document(Some(record.url().into()))
        }))?;
    }
    Ok(())
}

//! The text of a Word file, as it reads with all tracked changes accepted.

use std::error::Error;
use std::io::{Read, Seek};

use quick_xml::Reader;
use quick_xml::events::Event;
use zip::ZipArchive;

use crate::sources::unpack::Allowance;
use crate::sources::xml::unescape;

/// The part with the body. Headers, footnotes and comments have parts of their own.
pub const MAIN_PART: &str = "word/document.xml";

/// The most bytes in that part.
const PART_LIMIT: u64 = 256 << 20;

/// The elements whose text is not shown: a copy for older programs, and what was moved elsewhere.
/// A paragraph's properties have no text, but list its tab stops.
const UNSHOWN: [&str; 3] = ["Fallback", "moveFrom", "pPr"];

/// The text of the Word file that `archive` is, with a blank line after each paragraph.
pub fn text(
    archive: &mut ZipArchive<impl Read + Seek>,
    allowance: &Allowance,
) -> Result<String, String> {
    let mut read = || -> Result<String, Box<dyn Error>> {
        let mut xml = String::new();
        let size = archive
            .by_name(MAIN_PART)?
            .take(allowance.left().min(PART_LIMIT))
            .read_to_string(&mut xml)?;
        allowance.spend(size as u64)?;
        if size as u64 == PART_LIMIT {
            return Err("it holds more than 256 MiB".into());
        }
        Ok(text_of(&xml)?)
    };
    read().map_err(|cause| format!("the Word file cannot be read: {cause}"))
}

fn text_of(xml: &str) -> Result<String, quick_xml::Error> {
    let mut reader = Reader::from_str(xml);
    let mut text = String::new();
    let mut is_in_text = false;
    loop {
        match reader.read_event()? {
            Event::Start(tag) if UNSHOWN.contains(&tag.local_name().into_inner()) => {
                reader.read_to_end(tag.name())?;
            }
            Event::Start(tag) => is_in_text = tag.local_name().into_inner() == "t",
            Event::End(tag) => {
                is_in_text = false;
                if tag.local_name().into_inner() == "p" {
                    text += "\n\n";
                }
            }
            Event::Empty(tag) => {
                text += match tag.local_name().into_inner() {
                    "tab" => "\t",
                    "br" | "cr" => "\n",
                    "noBreakHyphen" => "-",
                    _ => "",
                }
            }
            Event::Text(letters) if is_in_text => text += &letters,
            Event::CData(letters) if is_in_text => text += &letters,
            Event::GeneralRef(entity) if is_in_text => {
                text += &unescape(&format!("&{};", &*entity))
            }
            Event::Eof => return Ok(text),
            _ => {}
        }
    }
}

//! The files in a zip or tar archive.

use std::io::{self, Read, Seek};

use zip::ZipArchive;

use super::content::Content;
use super::word;
use crate::error::{Error, Invalid, Result};
use crate::sources::container::spooled;
use crate::sources::input::Input;

/// What only the files of office programs hold, which are zip archives too.
const OFFICE_PARTS: [&str; 2] = ["[Content_Types].xml", "mimetype"];

/// Gives the files in `input`, or its text if it is a Word file.
pub fn read_zip(input: Input, each: &mut dyn FnMut(Content) -> Result<()>) -> Result<()> {
    let mut container = input.container();
    let broken = broken(&input.name);
    let allowance = input.allowance.clone();
    // Its index is at its end.
    let bytes = spooled(input.into_bytes()).map_err(&broken)?;
    let mut archive = ZipArchive::new(bytes).map_err(|cause| broken(cause.into()))?;
    if archive.index_for_name(word::MAIN_PART).is_some() {
        return each(Content::Text(word::text(&mut archive, &allowance)));
    }
    if OFFICE_PARTS.iter().any(|part| archive.index_for_name(part).is_some()) {
        let cause = "of office files, only DOCX and those named .xlsx are read; save it as one";
        return each(Content::Text(Err(cause.into())));
    }
    for place in 0..archive.len() {
        let Some(Ok(name)) = archive.name_for_index(place) else { continue };
        let name = name.into_owned();
        let member = container.open(&name, || entry(&mut archive, place));
        give(member, &name, each)?;
    }
    Ok(())
}

fn entry(archive: &mut ZipArchive<impl Read + Seek>, place: usize) -> io::Result<impl Read> {
    Ok(archive.by_index(place)?)
}

/// Gives the files in `input`.
pub fn read_tar(input: Input, each: &mut dyn FnMut(Content) -> Result<()>) -> Result<()> {
    let mut container = input.container();
    let broken = broken(&input.name);
    let mut archive = tar::Archive::new(input.into_bytes());
    for entry in archive.entries().map_err(&broken)? {
        let entry = entry.map_err(&broken)?;
        if entry.header().entry_type().is_file() {
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            give(container.open(&name, || Ok(entry)), &name, each)?;
        }
    }
    Ok(())
}

/// A `member` that cannot be opened costs no other.
fn give(
    member: Result<Option<Input>>,
    name: &str,
    each: &mut dyn FnMut(Content) -> Result<()>,
) -> Result<()> {
    match member {
        Ok(Some(input)) => each(Content::File(input.into(), None)),
        Ok(None) => Ok(()),
        Err(Error::Io { source, .. }) => each(Content::Message(Err(format!("{name}: {source}")))),
        Err(error) => Err(error),
    }
}

fn broken(name: &str) -> impl Fn(io::Error) -> Error + use<> {
    let place = name.to_owned();
    move |cause| Invalid::UnreadableFile { place: place.clone(), line: 1, cause }.into()
}

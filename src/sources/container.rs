//! Opens the files within an archive or a message, which share its limits.

use std::io::{self, Read, Seek};

use tempfile::SpooledTempFile;

use super::folders::{is_hidden, is_known};
use super::input::{Input, Origin, extension};
use super::notes::Notes;
use super::unpack::Allowance;
use crate::error::{Error, Invalid, Result};

/// A file may lie this many containers deep. An archive can be made to hold itself.
const DEEPEST: usize = 4;

/// A larger file waits on disk.
const MOST_IN_MEMORY: usize = 16 << 20;

/// A file that holds others.
pub struct Container {
    name: String,
    origin: Origin,
    allowance: Allowance,
    notes: Notes,
    /// How many of its files are of unknown kind.
    passed_over: usize,
}

impl Input {
    /// This as a file that holds others.
    pub(super) fn container(&self) -> Container {
        Container {
            name: self.name.clone(),
            origin: Origin { path: self.path(), depth: self.origin.depth + 1 },
            allowance: self.allowance.for_parts(),
            notes: self.notes.clone(),
            passed_over: 0,
        }
    }
}

impl Container {
    /// The file called `name` in it, if that is of a known kind. Only then are its `bytes` asked for.
    pub fn open<R: Read>(
        &mut self,
        name: &str,
        bytes: impl FnOnce() -> io::Result<R>,
    ) -> Result<Option<Input>> {
        let name = name.trim_start_matches("./");
        if name.ends_with('/') || name.split('/').any(is_hidden) {
            return Ok(None);
        }
        let may_be_feed = matches!(&*extension(name), "xml" | "rdf");
        if !may_be_feed && !is_known(name, || Ok(String::new())) {
            self.passed_over += 1;
            return Ok(None);
        }
        let place = format!("{}/{name}", self.name);
        if self.origin.depth > DEEPEST {
            let cause = io::Error::other(format!("it lies more than {DEEPEST} archives deep"));
            return Err(Error::at(&place)(cause));
        }
        let left = self.allowance.left();
        let mut copy =
            bytes().and_then(|bytes| spooled(bytes.take(left))).map_err(Error::at(&place))?;
        let size = copy.seek(io::SeekFrom::End(0)).and_then(|size| copy.rewind().map(|()| size));
        if size.map_err(Error::at(&place))? >= left
            && let Err(cause) = self.allowance.spend(left)
        {
            return Err(Invalid::UnreadableFile { place, line: 1, cause }.into());
        }
        let mut input = Input::of(&place, copy, None, self.allowance.clone())?;
        let path = self.origin.path.as_ref().map(|path| format!("{path}/{name}"));
        input.origin = Origin { path, ..self.origin };
        input.notes = self.notes.clone();
        let is_wanted = is_known(name, || input.start());
        self.passed_over += usize::from(!is_wanted);
        Ok(is_wanted.then_some(input))
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        if self.passed_over > 0 {
            self.notes.add(
                &self.name,
                &format!(
                    "passed over {} of unknown kind",
                    match self.passed_over {
                        1 => "1 file".into(),
                        count => format!("{count} files"),
                    }
                ),
            );
        }
    }
}

/// A copy of `bytes` that can be read in any order, from its start.
pub fn spooled(mut bytes: impl Read) -> io::Result<SpooledTempFile> {
    let mut copy = SpooledTempFile::new(MOST_IN_MEMORY);
    io::copy(&mut bytes, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

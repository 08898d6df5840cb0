//! A file or a pipe as numbered lines of text, whatever its compression and encoding.
//!
//! Memory stays bounded: a line that is longer than a record may be comes in pieces. Looking ahead
//! reads no more lines than were asked for, so that a slow pipe is not waited on.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::encoding::{decode, detect, without_byte_order_mark};
use super::notes::Notes;
use super::tables::{BinaryTable, Sheet};
use super::unpack::{Allowance, unpacked};
use crate::error::{Error, Invalid, Result};
use crate::records::RECORD_LIMIT;

/// Looking ahead keeps fewer blank lines in a row than this, so that they cannot fill its memory.
const BLANKS_KEPT: usize = 1000;

/// This many bytes are read at a time.
const BUFFER_BYTES: usize = 64 << 10;

/// How much of a file tells what markup it is.
const MARKUP_BYTES: usize = 4096;

/// Reads a carriage return as a line's end, as old Mac programs mean it.
struct Returns<R> {
    bytes: R,
    was_return: bool,
}

impl<R: Read> Read for Returns<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.bytes.read(buffer)?;
            let mut kept = 0;
            for at in 0..read {
                let byte = buffer[at];
                // The return before this line feed has ended the line already.
                let is_second_end = self.was_return && byte == b'\n';
                if !is_second_end {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
                self.was_return = byte == b'\r';
            }
            // Giving no bytes would mean the end, so read on if all were dropped.
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}

/// A line, with its number. One that is longer than a record may be comes in several pieces.
#[derive(Clone, Debug)]
pub struct Line {
    /// Counts from 1.
    pub number: u32,
    /// The text, with its line end.
    pub text: String,
}

impl Line {
    fn is_fence(&self) -> bool {
        ["```", "~~~"].iter().any(|mark| self.text.trim_start().starts_with(mark))
    }

    /// Blanks it unless it stands within a code fence, and notes whether the next one does.
    fn keep_if_fenced(&mut self, is_in_fence: &mut bool) {
        *is_in_fence ^= self.is_fence();
        if self.is_fence() || !*is_in_fence {
            self.text = "\n".into();
        }
    }
}

impl Line {
    /// Whether the line goes on in another piece.
    pub fn is_cut(&self) -> bool {
        self.text.len() > RECORD_LIMIT && !self.text.ends_with('\n')
    }

    /// Whether it holds white space alone.
    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

/// Where a file lies that is part of another.
#[derive(Clone, Default)]
pub(super) struct Origin {
    /// The path of that file and its own within it, if that file has one.
    pub path: Option<String>,
    /// How many files it lies within.
    pub depth: usize,
}

/// Text that is being read.
pub struct Input {
    /// What messages call it.
    pub name: String,
    /// The file name's ending in lower case, under that of any compression.
    pub extension: String,
    /// How much more may be unpacked from it.
    pub(super) allowance: Allowance,
    /// What there is to remark on it.
    pub notes: Notes,
    pub(super) origin: Origin,
    /// If it is a workbook of several sheets, all of them. Its own text is the first one's.
    sheets: Vec<Sheet>,
    bytes: Box<dyn BufRead + Send>,
    /// That of its lines that are not UTF-8, once there has been one.
    encoding: Option<&'static encoding_rs::Encoding>,
    unread: VecDeque<Line>,
    next_number: u32,
    /// Whether the first line ended in a carriage return alone.
    has_returns: bool,
    /// If only what stands in Markdown's code fences is read, whether one is open.
    is_in_fence: Option<bool>,
}

impl Input {
    /// Opens `path`, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_through(path, |bytes| bytes)
    }

    /// As [`open`](Self::open), with the raw bytes passing through `meter`.
    pub fn open_through<R: Read + Send + 'static>(
        path: &Path,
        meter: impl FnOnce(Box<dyn Read + Send>) -> R,
    ) -> Result<Self> {
        if path == Path::new("-") {
            return Self::new("standard input", meter(Box::new(io::stdin())));
        }
        let file = File::open(path).map_err(Error::at(path))?;
        let in_place = file.try_clone().ok().filter(|_| path.is_file());
        Self::of(&path.display().to_string(), meter(Box::new(file)), in_place, Allowance::default())
    }

    /// Reads `bytes`. They may be compressed, and UTF-16 if they have a byte-order mark.
    pub fn new(name: &str, bytes: impl Read + Send + 'static) -> Result<Self> {
        Self::of(name, bytes, None, Allowance::default())
    }

    /// The same for `bytes` that may be those of a `file`, and may be a binary table.
    pub(super) fn of(
        name: &str,
        bytes: impl Read + Send + 'static,
        file: Option<File>,
        allowance: Allowance,
    ) -> Result<Self> {
        let mut extension = extension(name);
        let mut bytes = BufReader::with_capacity(BUFFER_BYTES, bytes);
        let (plain, sheets): (Box<dyn Read + Send>, _) =
            match BinaryTable::of(bytes.fill_buf().map_err(Error::at(name))?, &extension) {
                Some(table) => {
                    extension = table.text_extension().into();
                    table.text(bytes, file).map_err(Error::at(name))?
                }
                None => (
                    Box::new(unpacked(bytes, allowance.clone()).map_err(Error::at(name))?),
                    Vec::new(),
                ),
            };
        Ok(Self {
            name: name.into(),
            extension,
            bytes: Box::new(BufReader::with_capacity(BUFFER_BYTES, without_byte_order_mark(plain))),
            allowance,
            notes: Notes::default(),
            origin: Origin::default(),
            sheets,
            encoding: None,
            unread: VecDeque::new(),
            next_number: 1,
            has_returns: false,
            is_in_fence: None,
        })
    }

    /// What it is known by, if it lies somewhere.
    pub(super) fn path(&self) -> Option<String> {
        if self.origin.depth == 0 { full_path(&self.name) } else { self.origin.path.clone() }
    }

    /// Its sheets, or itself alone if it has no more than one.
    pub(super) fn into_sheets(self) -> Result<Vec<Self>> {
        if self.sheets.is_empty() {
            return Ok(vec![self]);
        }
        let path = self.path();
        let open = |sheet: Sheet| {
            let path = path.as_ref().map(|path| format!("{path}/{}", sheet.name));
            let origin = Origin { path, depth: self.origin.depth + 1 };
            let input = Self::new(&self.name, io::Cursor::new(sheet.csv))?;
            let name = format!("{}, sheet {}", self.name, sheet.name);
            Ok(Self {
                name,
                extension: self.extension.clone(),
                notes: self.notes.clone(),
                origin,
                ..input
            })
        };
        self.sheets.into_iter().map(open).collect()
    }

    /// The next line.
    pub fn line(&mut self) -> Result<Option<Line>> {
        if let Some(line) = self.unread.pop_front() {
            return Ok(Some(line));
        }
        let number = self.next_number;
        let bytes = self.line_bytes().map_err(|cause| Invalid::UnreadableFile {
            place: self.name.clone(),
            line: number,
            cause,
        })?;
        if bytes.is_empty() {
            return Ok(None);
        }
        // The first line decides for the whole file: elsewhere a lone return may be part of a cell.
        if number == 1 && !self.has_returns && bytes.trim_ascii_end().contains(&b'\r') {
            let all = Returns { bytes: self.preceded_by(bytes), was_return: false };
            self.bytes = Box::new(BufReader::new(all));
            self.has_returns = true;
            return self.line();
        }
        // The pieces of a long line share its number.
        if bytes.ends_with(b"\n") {
            self.next_number = number.saturating_add(1);
        }
        let mut line = Line { number, text: self.decode(bytes) };
        if let Some(is_in_fence) = &mut self.is_in_fence {
            line.keep_if_fenced(is_in_fence);
        }
        Ok(Some(line))
    }

    /// The text of a line. One line says little about its encoding, so the first that is not UTF-8
    /// is judged with what comes after it, and decides for all such lines.
    fn decode(&mut self, line: Vec<u8>) -> String {
        String::from_utf8(line).unwrap_or_else(|line| {
            let line = line.as_bytes();
            let encoding = *self.encoding.get_or_insert_with(|| {
                let ahead = self
                    .bytes
                    .fill_buf()
                    .unwrap_or_default()
                    .split_inclusive(|&byte| byte == b'\n');
                // Joined files may have lines in UTF-8 too.
                let others =
                    ahead.filter(|other| other.ends_with(b"\n") && str::from_utf8(other).is_err());
                detect(&std::iter::once(line).chain(others).collect::<Vec<_>>())
            });
            decode(line, Some(encoding)).into_owned()
        })
    }

    /// The bytes up to the next line end, or a few more than a record may have.
    fn line_bytes(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.bytes.by_ref().take(RECORD_LIMIT as u64 + 1).read_until(b'\n', &mut bytes)?;
        if bytes.len() > RECORD_LIMIT {
            // A piece must not end within a character, so take UTF-8's continuation bytes too.
            while let Ok(&[next @ 0x80..0xc0, ..]) = self.bytes.fill_buf()
                && bytes.len() < RECORD_LIMIT + 4
            {
                bytes.push(next);
                self.bytes.consume(1);
            }
        }
        Ok(bytes)
    }

    /// Takes the bytes that are left, with `head` put back before them.
    fn preceded_by(&mut self, head: Vec<u8>) -> Box<dyn BufRead + Send> {
        let rest = std::mem::replace(&mut self.bytes, Box::new(io::empty()));
        Box::new(io::Cursor::new(head).chain(rest))
    }

    /// Numbers the lines from `line` on, for a part of a file.
    pub fn starting_at(self, line: u32) -> Self {
        Self { next_number: line, ..self }
    }

    /// Reads only what stands in code fences, if one opens early. A fence and the words around it
    /// come along when a list is copied from a page or a chat.
    pub fn without_fences(mut self) -> Result<Self> {
        const MOST_LINES_BEFORE: usize = 10;
        if self.is_in_fence.is_none() && self.peek(MOST_LINES_BEFORE)?.iter().any(Line::is_fence) {
            let is_in_fence = self.is_in_fence.insert(false);
            self.unread.iter_mut().for_each(|line| line.keep_if_fenced(is_in_fence));
        }
        Ok(self)
    }

    /// The start of the text. It has some kilobytes if it is markup, and else what is there
    /// without waiting. No line must have been read.
    pub fn start(&mut self) -> Result<String> {
        let mut head = Vec::new();
        while head.len() < MARKUP_BYTES && matches!(head.trim_ascii_start(), [] | [b'<', ..]) {
            let more = self.bytes.fill_buf().map_err(Error::at(&self.name))?;
            let length @ 1.. = more.len().min(MARKUP_BYTES) else { break };
            head.extend_from_slice(&more[..length]);
            self.bytes.consume(length);
        }
        let text = String::from_utf8_lossy(&head).into_owned();
        self.bytes = self.preceded_by(head);
        Ok(text)
    }

    /// All its bytes, unless they are more than a record may be. No line must have been read.
    pub fn all_bytes(&mut self) -> Result<Option<Vec<u8>>> {
        self.bytes_up_to(RECORD_LIMIT)
    }

    /// The same with another `limit`.
    pub(super) fn bytes_up_to(&mut self, limit: usize) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        let read = self.bytes.by_ref().take(limit as u64 + 1).read_to_end(&mut bytes);
        read.map_err(|cause| Invalid::UnreadableFile { place: self.name.clone(), line: 1, cause })?;
        Ok((bytes.len() <= limit).then_some(bytes))
    }

    /// Whether the bytes start so. No line must have been read.
    pub fn starts_with(&mut self, magic: &[u8]) -> Result<bool> {
        // The first read may give fewer bytes than `magic` has. Wait for more only if they match.
        let start = self.bytes.fill_buf().map_err(Error::at(&self.name))?;
        if start.is_empty() || !start.iter().zip(magic).all(|(one, other)| one == other) {
            return Ok(false);
        }
        let mut head = Vec::new();
        let mut first_bytes = self.bytes.by_ref().take(magic.len() as u64);
        first_bytes.read_to_end(&mut head).map_err(Error::at(&self.name))?;
        let is_match = head == magic;
        self.bytes = self.preceded_by(head);
        Ok(is_match)
    }

    /// The bytes, for a format that has no lines. No line must have been read.
    pub fn into_bytes(self) -> impl BufRead {
        self.bytes
    }

    /// The next line; of one that is too long, only the first piece.
    pub fn whole_line(&mut self) -> Result<Option<Line>> {
        let line = self.line()?;
        let mut is_cut = line.as_ref().is_some_and(Line::is_cut);
        while is_cut {
            is_cut = self.line()?.is_some_and(|piece| piece.is_cut());
        }
        Ok(line)
    }

    /// Fails if `line` is a piece of a workbook or of another file that is not text.
    pub fn require_text(&self, line: &Line) -> Result<()> {
        if line.text.contains('\0') {
            return Err(Invalid::NotText { place: self.name.clone(), line: line.number }.into());
        }
        Ok(())
    }

    /// Puts lines back, to be read again in the same order.
    pub fn unread(&mut self, lines: impl DoubleEndedIterator<Item = Line>) {
        for line in lines.rev() {
            self.unread.push_front(line);
        }
    }

    /// The next `count` lines that are not blank, which stay to be read.
    pub fn peek(&mut self, count: usize) -> Result<Vec<Line>> {
        let mut filled = Vec::new();
        let mut kept = Vec::new();
        let mut kept_size = 0;
        let mut blanks_in_a_row = 0;
        while filled.len() < count
            && kept_size <= RECORD_LIMIT
            && let Some(line) = self.line()?
        {
            if line.is_blank() {
                blanks_in_a_row += 1;
            } else {
                blanks_in_a_row = 0;
                filled.push(line.clone());
            }
            if blanks_in_a_row < BLANKS_KEPT {
                kept_size += line.text.len() + size_of::<Line>();
                kept.push(line);
            }
        }
        self.unread(kept.into_iter());
        Ok(filled)
    }

    /// All that is left, unless it is more than a record may be.
    pub fn rest(&mut self) -> Result<Option<String>> {
        let mut text = String::new();
        while text.len() <= RECORD_LIMIT
            && let Some(line) = self.line()?
        {
            text.push_str(&line.text);
        }
        Ok((text.len() <= RECORD_LIMIT).then_some(text))
    }
}

/// The ending of a file name in lower case, under that of any compression.
pub fn extension(name: &str) -> String {
    let name = name.to_lowercase();
    let packings = [".gz", ".zst", ".bz2", ".xz"];
    let plain = packings.iter().fold(&*name, |name, packing| name.trim_end_matches(packing));
    match &*Path::new(plain).extension().unwrap_or_default().to_string_lossy() {
        "tgz" | "tbz" | "tbz2" | "txz" => "tar".into(),
        ending => ending.into(),
    }
}

/// A file is known by its path, so that reading it again after a change is an edit.
pub(super) fn full_path(name: &str) -> Option<String> {
    let path = std::fs::canonicalize(name).ok().filter(|path| path.is_file())?;
    Some(path.display().to_string())
}

//! A file or a pipe as numbered lines of text, whatever its compression and encoding.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::{Error, Invalid, Result};
use crate::records::RECORD_LIMIT;

/// Past this many bytes, compressed input may be at most so many times its size. Text seldom
/// shrinks more than tenfold.
const FREELY_UNPACKED: u64 = 32 << 20;
const MOST_RATIO: u64 = 200;

/// Counts the bytes that are read.
struct Counted<R>(R, Arc<AtomicU64>);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&read| _ = self.1.fetch_add(read as u64, Ordering::Relaxed))
    }
}

/// Fails once there is too much for the bytes that it is unpacked from.
struct Bounded {
    plain: Box<dyn Read + Send>,
    packed: Arc<AtomicU64>,
    unpacked: u64,
}

impl Read for Bounded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unpacked > FREELY_UNPACKED.max(MOST_RATIO * self.packed.load(Ordering::Relaxed)) {
            return Err(io::Error::other(format!(
                "it unpacks to over {MOST_RATIO} times its size; if that is right, unpack it first"
            )));
        }
        self.plain.read(buffer).inspect(|&read| self.unpacked += read as u64)
    }
}

/// Reads a carriage return as a line's end, as old Mac programs mean it.
struct Returns<R> {
    bytes: R,
    was_return: bool,
}

impl<R: Read> Read for Returns<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (read, mut kept) = (self.bytes.read(buffer)?, 0);
            for at in 0..read {
                let byte = buffer[at];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(!(self.was_return && byte == b'\n'));
                self.was_return = byte == b'\r';
            }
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
    /// Whether the line goes on in another piece.
    pub fn is_cut(&self) -> bool {
        self.text.len() > RECORD_LIMIT && !self.text.ends_with('\n')
    }
}

/// Text that is being read.
pub struct Input {
    /// What messages call it.
    pub name: String,
    /// The file name's ending in lower case, under any `.gz` or `.zst`.
    pub extension: String,
    bytes: Box<dyn BufRead + Send>,
    unread: VecDeque<Line>,
    next_number: u32,
    /// Whether the first line ended in a carriage return alone.
    has_returns: bool,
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
        Self::new(
            &path.display().to_string(),
            meter(Box::new(File::open(path).map_err(Error::at(path))?)),
        )
    }

    /// Reads `bytes`. They may be gzip or zstd, and UTF-16 if they have a byte-order mark.
    pub fn new(name: &str, bytes: impl Read + Send + 'static) -> Result<Self> {
        let packed = Arc::new(AtomicU64::new(0));
        let mut raw = BufReader::with_capacity(1 << 16, Counted(bytes, packed.clone()));
        let plain: Box<dyn Read + Send> = match raw.fill_buf().map_err(Error::at(name))? {
            [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(raw)),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => {
                Box::new(zstd::Decoder::with_buffer(raw).map_err(Error::at(name))?)
            }
            _ => Box::new(raw),
        };
        let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(Bounded { plain, packed, unpacked: 0 });
        let bytes = Box::new(BufReader::with_capacity(1 << 16, decoded));
        let extension = extension(name);
        Ok(Self {
            name: name.into(),
            extension,
            bytes,
            unread: VecDeque::new(),
            next_number: 1,
            has_returns: false,
        })
    }

    /// The next line.
    pub fn line(&mut self) -> Result<Option<Line>> {
        if let Some(line) = self.unread.pop_front() {
            return Ok(Some(line));
        }
        let (mut bytes, number) = (Vec::new(), self.next_number);
        let read = self.bytes.by_ref().take(RECORD_LIMIT as u64 + 1).read_until(b'\n', &mut bytes);
        read.map_err(|error| {
            Error::Invalid(Invalid::UnreadableFile {
                place: self.name.clone(),
                line: number,
                cause: error,
            })
        })?;
        if bytes.len() > RECORD_LIMIT {
            // A piece must not end within a character.
            while let Ok(&[next @ 0x80..0xc0, ..]) = self.bytes.fill_buf()
                && bytes.len() < RECORD_LIMIT + 4
            {
                bytes.push(next);
                self.bytes.consume(1);
            }
        }
        if number == 1 && !self.has_returns && bytes.trim_ascii_end().contains(&b'\r') {
            let rest = std::mem::replace(&mut self.bytes, Box::new(io::empty()));
            let all = Returns { bytes: io::Cursor::new(bytes).chain(rest), was_return: false };
            (self.bytes, self.has_returns) = (Box::new(BufReader::new(all)), true);
            return self.line();
        }
        self.next_number = number.saturating_add(bytes.ends_with(b"\n").into());
        let text = String::from_utf8(bytes).unwrap_or_else(|error| decoded(error.as_bytes()));
        Ok((!text.is_empty()).then_some(Line { number, text }))
    }

    /// Numbers the lines from `line` on, for a part of a file.
    pub fn starting_at(self, line: u32) -> Self {
        Self { next_number: line, ..self }
    }

    /// Whether the bytes start so. No line must have been read.
    pub fn starts_with(&mut self, magic: &[u8]) -> Result<bool> {
        // The decoder hands over the bytes that it looked for a byte-order mark in on their own.
        let start = self.bytes.fill_buf().map_err(Error::at(&self.name))?;
        if start.is_empty() || !start.iter().zip(magic).all(|(one, other)| one == other) {
            return Ok(false);
        }
        let mut head = Vec::new();
        self.bytes
            .by_ref()
            .take(magic.len() as u64)
            .read_to_end(&mut head)
            .map_err(Error::at(&self.name))?;
        let is_match = head == magic;
        let rest = std::mem::replace(&mut self.bytes, Box::new(io::empty()));
        self.bytes = Box::new(io::Cursor::new(head).chain(rest));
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
        if !line.text.contains('\0') {
            return Ok(());
        }
        Err(Error::Invalid(Invalid::NotText { place: self.name.clone(), line: line.number }))
    }

    /// Puts lines back, to be read again in the same order.
    pub fn unread(&mut self, lines: impl DoubleEndedIterator<Item = Line>) {
        lines.rev().for_each(|line| self.unread.push_front(line));
    }

    /// The next `count` lines that are not blank, which stay to be read.
    pub fn peek(&mut self, count: usize) -> Result<Vec<Line>> {
        let (mut all, mut filled, mut size, mut blanks) = (Vec::new(), Vec::new(), 0, 0);
        while filled.len() < count
            && size <= RECORD_LIMIT
            && let Some(line) = self.line()?
        {
            let is_blank = line.text.trim().is_empty();
            filled.extend((!is_blank).then(|| line.clone()));
            // The thousandth blank line in a row says nothing new.
            blanks = if is_blank { blanks + 1 } else { 0 };
            if blanks < 1000 {
                size += line.text.len() + size_of::<Line>();
                all.push(line);
            }
        }
        self.unread(all.into_iter());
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

/// The ending of a file name in lower case, under any `.gz` or `.zst`.
pub fn extension(name: &str) -> String {
    let name = name.to_lowercase();
    let plain = name.trim_end_matches(".gz").trim_end_matches(".zst");
    Path::new(plain).extension().map_or_else(String::new, |ending| ending.to_string_lossy().into())
}

/// `bytes` as UTF-8, with whatever is not read as Windows-1252.
pub fn decoded(bytes: &[u8]) -> String {
    let legacy = |bytes| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0;
    bytes.utf8_chunks().flat_map(|chunk| [chunk.valid().into(), legacy(chunk.invalid())]).collect()
}

//! One record of an archive. That of an ARC file is given the headers that it would have in WARC.

use std::io::{self, BufRead, Read};

use relflow_core::time::Time;

use super::head::Head;
use super::response::{feed_in, response};
use crate::records::{Document, RECORD_LIMIT, too_large};
use crate::sources::encoding::decode;
use crate::sources::html;
use crate::sources::unpack::Allowance;

/// The most bytes in the line that starts a record in ARC.
const LINE_LIMIT: u64 = 1 << 20;

/// The digits of a time in ARC.
const ARC_TIME: usize = "20240131235959".len();

/// Crawlers file their own logs and look-ups under other schemes.
const SCHEMES: [&str; 4] = ["http", "https", "ftp", "file"];

/// One record of an archive.
pub struct ArchiveRecord {
    pub head: Head,
    block: Vec<u8>,
    /// Whether the block is longer than a record may be, so that only its start was kept.
    is_too_large: bool,
}

impl ArchiveRecord {
    /// The next record of a WARC file, unless that has ended.
    pub fn read_warc(bytes: &mut impl BufRead) -> io::Result<Option<Self>> {
        let Some(head) = Head::read(bytes)? else { return Ok(None) };
        let length = head.get("Content-Length").parse().ok();
        let length = length.filter(|_| head.first_line.starts_with("WARC/"));
        Self::read_block(head, length.ok_or_else(|| lost("WARC"))?, bytes).map(Some)
    }

    /// The next record of an ARC file, unless that has ended.
    pub fn read_arc(bytes: &mut impl BufRead) -> io::Result<Option<Self>> {
        let mut lines = bytes.take(LINE_LIMIT).split(b'\n');
        let is_filled = |line: &io::Result<Vec<u8>>| {
            !line.as_ref().is_ok_and(|bytes| bytes.trim_ascii().is_empty())
        };
        let Some(line) = lines.find(is_filled).transpose()? else { return Ok(None) };
        let (head, length) = arc_head(&decode(&line, None)).ok_or_else(|| lost("ARC"))?;
        Self::read_block(head, length, bytes).map(Some)
    }

    fn read_block(head: Head, length: u64, bytes: &mut impl BufRead) -> io::Result<Self> {
        let mut rest = bytes.take(length);
        let mut block = Vec::new();
        rest.by_ref().take(RECORD_LIMIT as u64).read_to_end(&mut block)?;
        // What is too much must still be read, to reach the next record.
        let skipped = io::copy(&mut rest, &mut io::sink())?;
        if rest.limit() > 0 {
            return Err(io::Error::other("the file ends within it"));
        }
        Ok(Self { head, block, is_too_large: skipped > 0 })
    }

    /// The address that it is a visit to.
    pub fn url(&self) -> &str {
        // Some crawlers put the address in angle brackets.
        self.head.get("WARC-Target-URI").trim_matches(['<', '>'])
    }

    /// Whether it only says that an earlier record has what was found.
    pub fn is_revisit(&self) -> bool {
        self.head.get("WARC-Type") == "revisit"
    }

    /// Its page, or a withdrawal, without id or time. There is none if it holds no text.
    pub fn page(&self, allowance: &Allowance) -> Option<Result<Document, String>> {
        let (scheme, _) = self.url().split_once(':').unwrap_or(("http", ""));
        let is_on_the_web = SCHEMES.iter().any(|known| known.eq_ignore_ascii_case(scheme));
        let page = match self.head.get("WARC-Type") {
            "conversion" => html::document(&self.block, "text/plain; charset=utf-8")?,
            _ if !is_on_the_web || self.url().ends_with("/robots.txt") => return None,
            "response" | "revisit" if self.block.starts_with(b"HTTP/") => {
                response(&self.block, allowance)?
            }
            "resource" | "response" => html::document(&self.block, self.head.get("Content-Type"))?,
            _ => return None,
        };
        if page.as_ref().is_ok_and(|page| !page.deleted && page.body().trim().is_empty()) {
            return None;
        }
        let is_part = ["WARC-Truncated", "WARC-Segment-Number"]
            .iter()
            .any(|name| !self.head.get(name).is_empty());
        if is_part && !self.is_revisit() && page.as_ref().is_ok_and(|page| !page.deleted) {
            // It would replace the whole page, and withdraw what the rest of that says.
            return Some(Err("the crawler has kept only a part of the page".into()));
        }
        Some(if self.is_too_large { Err(too_large()) } else { page })
    }

    /// The items of the feed that it holds, if it holds one. An undated one has the crawl's time.
    pub fn feed_items(&self, allowance: &Allowance) -> Vec<Document> {
        let is_whole = self.head.get("WARC-Type") == "response" && !self.is_too_large;
        let feed = is_whole.then(|| feed_in(&self.block, self.url(), allowance)).flatten();
        let crawled = Time::read(self.head.get("WARC-Date"), None).ok();
        let items = feed.map(|feed| feed.into_saved_documents(self.url())).unwrap_or_default();
        items.into_iter().map(|item| Document { time: item.time.or(crawled), ..item }).collect()
    }

    /// `page` with this record's address and time.
    pub fn with_origin(&self, page: Document) -> Result<Document, String> {
        let date = self.head.get("WARC-Date");
        let time = Time::read(date, None).map_err(|cause| cause.to_string())?;
        let url = Some(self.url().to_owned());
        Document { id: url.clone(), url, time: Some(time), ..page }.checked()
    }
}

fn lost(format: &str) -> io::Error {
    io::Error::other(format!("this is no {format} header, so the records after it cannot be found"))
}

/// The head and the length that a `line` of ARC gives. Its address may hold spaces, and is followed
/// by a host and a time; the length comes last.
fn arc_head(line: &str) -> Option<(Head, u64)> {
    let fields: Vec<_> = line.split_whitespace().collect();
    let is_time =
        |field: &&str| field.len() == ARC_TIME && field.bytes().all(|byte| byte.is_ascii_digit());
    let time = fields.iter().skip(2).position(is_time)? + 2;
    let headers = [
        ("WARC-Type", "response".into()),
        ("WARC-Target-URI", fields[..time - 1].join("%20")),
        ("WARC-Date", fields[time].into()),
        ("Content-Type", fields.get(time + 1)?.to_string()),
    ];
    let headers = headers.map(|(name, value)| (name.into(), value)).into();
    Some((Head { first_line: String::new(), headers }, fields.last()?.parse().ok()?))
}

//! WARC and WET files, as Common Crawl writes them. A page's address is its id.

use std::io::{self, BufRead, Read};

use super::html;
use super::record::Parsed;
use crate::error::{Error, Invalid, Result};
use crate::records::{Document, RECORD_LIMIT, Rejected, too_large};

/// The most bytes in a record's headers.
const HEADER_LIMIT: u64 = 1 << 20;

/// Header lines, the first of which has no name.
struct Headers(Vec<String>);

impl Headers {
    /// Reads up to the first blank line after any that lead.
    fn read(bytes: &mut impl BufRead) -> io::Result<Self> {
        let (mut lines, mut bytes) = (Vec::new(), bytes.take(HEADER_LIMIT));
        loop {
            let mut line = Vec::new();
            let is_end = bytes.read_until(b'\n', &mut line)? == 0;
            match String::from_utf8_lossy(&line).trim() {
                "" if is_end || !lines.is_empty() => return Ok(Self(lines)),
                "" => {}
                line => lines.push(line.to_owned()),
            }
        }
    }

    fn get(&self, name: &str) -> &str {
        let mut fields = self.0.iter().skip(1).filter_map(|line| line.split_once(':'));
        fields.find(|field| field.0.eq_ignore_ascii_case(name)).map_or("", |field| field.1.trim())
    }
}

/// Gives the text of each page in `bytes`. Records that hold none are passed over.
pub fn read(
    place: &str,
    mut bytes: impl BufRead,
    mut each: impl FnMut(Parsed<Document>) -> Result<()>,
) -> Result<()> {
    for number in 1_u64.. {
        let broken = |cause: &dyn std::fmt::Display| {
            Error::Invalid(Invalid::BrokenArchive {
                place: place.into(),
                record: number,
                cause: cause.to_string(),
            })
        };
        let headers = Headers::read(&mut bytes).map_err(|cause| broken(&cause))?;
        let Some(first) = headers.0.first() else { break };
        let length = headers
            .get("Content-Length")
            .parse::<u64>()
            .ok()
            .filter(|_| first.starts_with("WARC/"));
        let length = length.ok_or_else(|| {
            broken(&"this is no WARC header, so the records after it cannot be found")
        })?;
        let (mut block, mut rest) = (Vec::new(), (&mut bytes).take(length));
        let read = (&mut rest)
            .take(RECORD_LIMIT as u64)
            .read_to_end(&mut block)
            .and_then(|_| io::copy(&mut rest, &mut io::sink()));
        let skipped = read.map_err(|cause| broken(&cause))?;
        if rest.limit() > 0 {
            return Err(broken(&"the file ends within it"));
        }
        let page = match headers.get("WARC-Type") {
            "conversion" => html::document(&block, "text/plain; charset=utf-8"),
            "resource" => html::document(&block, headers.get("Content-Type")),
            "response" => response(&block),
            _ => None,
        };
        let url = headers.get("WARC-Target-URI").trim_matches(['<', '>']);
        let dated = |page: Document| {
            let time = Some(
                relflow_core::time::Time::read(headers.get("WARC-Date"), None)
                    .map_err(|cause| cause.to_string())?,
            );
            Document { id: Some(url.into()), url: Some(url.into()), time, ..page }.checked()
        };
        match page {
            Some(Ok(page)) if page.body().trim().is_empty() => {}
            Some(page) => {
                let document = if skipped > 0 { Err(too_large()) } else { page.and_then(dated) };
                each(document.map_err(|cause| {
                    Rejected::new(place, 0, format!("record {number}: {cause}"), url)
                }))?;
            }
            None => {}
        }
    }
    Ok(())
}

/// The page in an HTTP response, if it has one.
fn response(mut block: &[u8]) -> Option<Result<Document, String>> {
    let headers = Headers::read(&mut block).ok()?;
    headers.0.first().filter(|status| status.split(' ').nth(1) == Some("200"))?;
    let is_chunked = headers.get("Transfer-Encoding").eq_ignore_ascii_case("chunked");
    let mut body = is_chunked.then(|| unchunked(block)).flatten().unwrap_or_else(|| block.into());
    if headers.get("Content-Encoding").contains("gzip") && body.starts_with(&[0x1f, 0x8b]) {
        let mut plain = Vec::new();
        // A body that the crawler cut short gives what it has.
        flate2::read::GzDecoder::new(&body[..])
            .take(RECORD_LIMIT as u64)
            .read_to_end(&mut plain)
            .ok();
        body = plain;
    }
    html::document(&body, headers.get("Content-Type"))
}

fn unchunked(mut chunks: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(end) = chunks.iter().position(|&byte| byte == b'\n') {
        let size = usize::from_str_radix(
            str::from_utf8(&chunks[..end]).ok()?.split(';').next()?.trim(),
            16,
        )
        .ok()?;
        let rest = &chunks[end + 1..];
        body.extend(&rest[..size.min(rest.len())]);
        chunks = rest.get(size.saturating_add(2)..).filter(|_| size > 0).unwrap_or_default();
    }
    Some(body)
}

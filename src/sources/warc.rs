//! WARC and WET files, as Common Crawl writes them. A page's address is its id.
//!
//! A record is found by the length of the one before it. So a bad page costs only itself, but a
//! record without a length ends the file.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use encoding_rs::UTF_8;
use httparse::Status;
use relflow_core::time::Time;

use super::encoding::decode;
use super::fields::Parsed;
use super::html;
use crate::error::{Invalid, Result};
use crate::records::{Document, RECORD_LIMIT, Rejected, too_large};

/// The most bytes in a record's headers.
const HEADER_LIMIT: u64 = 1 << 20;

/// The start of a WARC record or of an HTTP response, which have the same form.
struct Head {
    /// The version, and a response's status. `httparse` knows neither `WARC/1.0` nor `HTTP/2`.
    first_line: String,
    headers: Vec<(String, String)>,
}

impl Head {
    /// Reads up to the first blank line after any that lead. There is none at the end of `bytes`.
    fn read(bytes: &mut impl BufRead) -> io::Result<Option<Self>> {
        let mut head: Option<Self> = None;
        for line in bytes.take(HEADER_LIMIT).split(b'\n') {
            match (line?.trim_ascii(), &mut head) {
                // Blank lines stand between records.
                ([], None) => {}
                ([], Some(_)) => break,
                (line, None) => {
                    let first_line = decode(line, Some(UTF_8)).into_owned();
                    head = Some(Self { first_line, headers: Vec::new() });
                }
                (line, Some(head)) => head.headers.extend(header(line)),
            }
        }
        Ok(head)
    }

    /// A header's value, or `""`.
    fn get(&self, wanted: &str) -> &str {
        let found = self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        found.map_or("", |(_, value)| value)
    }
}

/// The name and value in `line`, if it is a header. Each line is parsed alone, because a crawl
/// keeps whatever servers sent, and one malformed header must not cost the page.
fn header(line: &[u8]) -> Option<(String, String)> {
    let section = [line, b"\r\n\r\n"].concat();
    let mut room = [httparse::EMPTY_HEADER];
    let Ok(Status::Complete((_, [header]))) = httparse::parse_headers(&section, &mut room) else {
        return None;
    };
    Some((header.name.into(), decode(header.value, Some(UTF_8)).into_owned()))
}

/// One record of an archive.
struct Record {
    head: Head,
    block: Vec<u8>,
    /// Whether the block is longer than a record may be, so that only its start was kept.
    is_too_large: bool,
}

impl Record {
    /// The next record, unless the file has ended.
    fn read(bytes: &mut impl BufRead) -> io::Result<Option<Self>> {
        let Some(head) = Head::read(bytes)? else { return Ok(None) };
        let length = match head.get("Content-Length").parse() {
            Ok(length) if head.first_line.starts_with("WARC/") => length,
            _ => {
                let cause = "this is no WARC header, so the records after it cannot be found";
                return Err(io::Error::other(cause));
            }
        };
        let mut rest = bytes.take(length);
        let mut block = Vec::new();
        rest.by_ref().take(RECORD_LIMIT as u64).read_to_end(&mut block)?;
        // What is too much must still be read, to reach the next record.
        let skipped = io::copy(&mut rest, &mut io::sink())?;
        if rest.limit() > 0 {
            return Err(io::Error::other("the file ends within it"));
        }
        Ok(Some(Self { head, block, is_too_large: skipped > 0 }))
    }

    fn url(&self) -> &str {
        // Some crawlers put the address in angle brackets.
        self.head.get("WARC-Target-URI").trim_matches(['<', '>'])
    }

    /// Its page with address and date, unless it holds no text.
    fn document(&self) -> Option<Result<Document, String>> {
        let page = match self.head.get("WARC-Type") {
            "conversion" => html::document(&self.block, "text/plain; charset=utf-8")?,
            "resource" => html::document(&self.block, self.head.get("Content-Type"))?,
            "response" => response(&self.block)?,
            _ => return None,
        };
        if page.as_ref().is_ok_and(|page| page.body().trim().is_empty()) {
            return None;
        }
        if self.is_too_large {
            return Some(Err(too_large()));
        }
        Some(page.and_then(|page| self.with_origin(page)))
    }

    fn with_origin(&self, page: Document) -> Result<Document, String> {
        let date = self.head.get("WARC-Date");
        let time = Time::read(date, None).map_err(|cause| cause.to_string())?;
        let url = Some(self.url().to_owned());
        Document { id: url.clone(), url, time: Some(time), ..page }.checked()
    }
}

/// Gives the text of each page in `bytes`. Records that hold none are passed over.
pub fn read(
    place: &str,
    mut bytes: impl BufRead,
    mut each: impl FnMut(Parsed<Document>) -> Result<()>,
) -> Result<()> {
    for number in 1_u64.. {
        let next = Record::read(&mut bytes).map_err(|cause| Invalid::BrokenArchive {
            place: place.into(),
            record: number,
            cause: cause.to_string(),
        })?;
        let Some(record) = next else { break };
        let Some(document) = record.document() else { continue };
        each(document.map_err(|cause| {
            Rejected::new(place, 0, format!("record {number}: {cause}"), record.url())
        }))?;
    }
    Ok(())
}

/// The page in an HTTP response, if it has one.
fn response(mut block: &[u8]) -> Option<Result<Document, String>> {
    let head = Head::read(&mut block).ok()??;
    let status = head.first_line.split(' ').nth(1)?;
    if status != "200" {
        return None;
    }
    // Some crawlers store the decoded body under the original headers, so the body must agree.
    let mut body = Cow::Borrowed(block);
    if head.get("Transfer-Encoding").eq_ignore_ascii_case("chunked")
        && let Some(joined) = join_chunks(block)
    {
        body = joined.into();
    }
    if head.get("Content-Encoding").contains("gzip") && body.starts_with(&[0x1f, 0x8b]) {
        body = gunzip(&body).into();
    }
    html::document(&body, head.get("Content-Type"))
}

fn gunzip(packed: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    // A body that the crawler cut short gives what it has.
    flate2::read::GzDecoder::new(packed).take(RECORD_LIMIT as u64).read_to_end(&mut plain).ok();
    plain
}

/// The body that was sent as `chunks`, as far as it goes, unless they are no chunks.
fn join_chunks(mut chunks: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(first) = chunks.first() {
        // The parser would take a page's blank first line for the size zero.
        if !first.is_ascii_hexdigit() {
            return None;
        }
        let Status::Complete((start, size @ 1..)) = httparse::parse_chunk_size(chunks).ok()? else {
            break;
        };
        let size = usize::try_from(size).ok()?;
        let rest = &chunks[start..];
        body.extend(&rest[..size.min(rest.len())]);
        chunks = rest.get(size.saturating_add(b"\r\n".len())..).unwrap_or_default();
    }
    Some(body)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(block: &[u8]) -> String {
        response(block).unwrap().unwrap().text.unwrap()
    }

    #[test]
    fn a_malformed_header_or_another_version_costs_no_page() {
        let block = b"HTTP/2 200\nno colon\nX: \0\ncontent-type:text/plain; charset=koi8-r\n\n\xcd";
        assert_eq!(text(block), "м");
    }

    #[test]
    fn a_body_under_a_chunked_header_may_be_chunks_cut_short_or_plain() {
        let head = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
        for (body, expected) in [
            ("3;x=y\r\nOne\r\n4\r\n two\r\n0\r\n\r\n", "One two"),
            ("3\r\nOne\r\nff\r\n tw", "One tw"),
            ("Added text\n", "Added text\n"),
            ("\r\nPlain\r\n", "\r\nPlain\r\n"),
        ] {
            assert_eq!(text(format!("{head}{body}").as_bytes()), expected);
        }
    }
}

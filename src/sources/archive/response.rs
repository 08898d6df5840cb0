//! An HTTP response as a crawler has recorded it.
//!
//! Some crawlers store the decoded body under the original headers, so a header is believed only
//! if the body agrees.

use std::borrow::Cow;

use httparse::Status;

use super::head::Head;
use crate::records::{Document, RECORD_LIMIT, too_large};
use crate::sources::feed::{self, ParsedFeed};
use crate::sources::unpack::Allowance;
use crate::sources::{codings, html};

/// The page in a response, or a withdrawal if it says that the page has gone.
pub fn response(block: &[u8], allowance: &Allowance) -> Option<Result<Document, String>> {
    let (head, block) = final_head(block)?;
    match head.first_line.split_whitespace().nth(1)? {
        "200" | "203" => {}
        "404" | "410" => return Some(Ok(Document { deleted: true, ..Document::default() })),
        _ => return None,
    }
    let content_type = head.get("Content-Type");
    if !html::may_be_text(content_type) {
        return None;
    }
    body(&head, block, allowance)?
        .map_or_else(|cause| Some(Err(cause)), |body| html::document(&body, content_type))
}

/// The feed in a response from `url`, if it is one.
pub fn feed_in(block: &[u8], url: &str, allowance: &Allowance) -> Option<ParsedFeed> {
    let (head, block) = final_head(block)?;
    let content_type = head.get("Content-Type");
    let may_be_feed = content_type.contains("xml") && !html::may_be_text(content_type);
    if !may_be_feed || head.first_line.split_whitespace().nth(1)? != "200" {
        return None;
    }
    feed::parse(&body(&head, block, allowance)?.ok()?, content_type, url.parse().ok().as_ref()).ok()
}

/// The head of the response in `block`, and the bytes after it.
fn final_head(mut block: &[u8]) -> Option<(Head, &[u8])> {
    let mut head = Head::read(&mut block).ok()??;
    // An interim response, such as 100 Continue, comes before the real one.
    while head.first_line.split_whitespace().nth(1)?.starts_with('1') {
        head = Head::read(&mut block).ok()??;
    }
    Some((head, block))
}

/// The body that `block` is, unless the archive may unpack no more.
fn body<'a>(
    head: &Head,
    block: &'a [u8],
    allowance: &Allowance,
) -> Option<Result<Cow<'a, [u8]>, String>> {
    let transfer = head.get("Transfer-Encoding").to_lowercase();
    let joined = transfer.contains("chunked").then(|| join_chunks(block)).flatten();
    let body = joined.map_or(Cow::Borrowed(block), Cow::Owned);
    let body = codings::undo(&format!("{}, {transfer}", head.get("Content-Encoding")), body);
    // A body that was refused may have been unpacked up to the limit first.
    let unpacked = body.as_ref().map_or_else(
        |cause| if *cause == too_large() { RECORD_LIMIT } else { 0 },
        |body| body.len(),
    );
    allowance.spend(unpacked.saturating_sub(block.len()) as u64).ok()?;
    Some(body)
}

/// The body that was sent as `chunks`, as far as it goes, unless they are no chunks.
fn join_chunks(mut chunks: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(first) = chunks.first() {
        // The parser would take a page's blank first line for the size zero.
        if !first.is_ascii_hexdigit() {
            return None;
        }
        let (start, size) = match httparse::parse_chunk_size(chunks).ok()? {
            Status::Complete((start, size @ 1..)) => (start, usize::try_from(size).ok()?),
            Status::Partial if body.is_empty() => return None,
            _ => break,
        };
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
        response(block, &Allowance::default()).unwrap().unwrap().text.unwrap()
    }

    #[test]
    fn a_malformed_header_or_another_version_costs_no_page() {
        let block = b"HTTP/2 200\nno colon\nX: \0\ncontent-type:text/plain; charset=koi8-r\n\n\xcd";
        assert_eq!(text(block), "м");
    }

    #[test]
    fn an_interim_response_costs_no_page() {
        assert_eq!(text(b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n\r\nOne"), "One");
    }

    #[test]
    fn a_body_under_a_chunked_header_may_be_chunks_cut_short_or_plain() {
        let head = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
        for (body, expected) in [
            ("3;x=y\r\nOne\r\n4\r\n two\r\n0\r\n\r\n", "One two"),
            ("3\r\nOne\r\nff\r\n tw", "One tw"),
            ("Added text\n", "Added text\n"),
            ("Deface; all on one line", "Deface; all on one line"),
            ("\r\nPlain\r\n", "\r\nPlain\r\n"),
        ] {
            assert_eq!(text(format!("{head}{body}").as_bytes()), expected);
        }
    }
}

//! The first line and the headers of a record, or of the response in it.

use std::io::{self, BufRead, Read};

use encoding_rs::UTF_8;
use httparse::Status;

use crate::sources::encoding::decode;

/// The most bytes in a record's headers.
const HEADER_LIMIT: u64 = 1 << 20;

/// The start of a WARC record or of an HTTP response, which have the same form.
pub struct Head {
    /// The version, and a response's status. `httparse` knows neither `WARC/1.0` nor `HTTP/2`.
    pub first_line: String,
    pub headers: Vec<(String, String)>,
}

impl Head {
    /// Reads up to the first blank line after any that lead. There is none at the end of `bytes`.
    pub fn read(bytes: &mut impl BufRead) -> io::Result<Option<Self>> {
        let mut head: Option<Self> = None;
        for line in bytes.take(HEADER_LIMIT).split(b'\n') {
            let line = line?;
            let is_folded = line.starts_with(b" ") || line.starts_with(b"\t");
            match (line.trim_ascii(), &mut head) {
                // Blank lines stand between records.
                ([], None) => {}
                ([], Some(_)) => break,
                (line, None) => {
                    let first_line = decode(line, Some(UTF_8)).into_owned();
                    head = Some(Self { first_line, headers: Vec::new() });
                }
                (line, Some(head)) => match head.headers.last_mut().filter(|_| is_folded) {
                    Some((_, value)) => {
                        *value = format!("{value} {}", decode(line, Some(UTF_8))).trim().into()
                    }
                    None => head.headers.extend(header(line)),
                },
            }
        }
        Ok(head)
    }

    /// A header's value, or `""`.
    pub fn get(&self, wanted: &str) -> &str {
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

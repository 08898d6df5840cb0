//! Turns bytes into text, for every reader and web source.
//!
//! No other module decodes. Decoding never fails, and nothing is guessed from what the text says:
//! the same bytes under the same declaration always give the same text.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::{Encoding, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// A page's `meta` element is looked for in this many bytes.
const META_WITHIN: usize = 2048;

/// The text of `bytes` in the `declared` encoding, which a byte-order mark overrides.
///
/// Without a declaration the text is UTF-8, and any byte that is not is Windows-1252.
pub fn decode<'a>(bytes: &'a [u8], declared: Option<&'static Encoding>) -> Cow<'a, str> {
    if let Some(encoding) = declared {
        return encoding.decode(bytes).0;
    }
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    // Spreadsheets save Windows-1252 without saying so, and joined files mix it with UTF-8.
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text.into()
}

/// A stream without its byte-order mark. UTF-16 becomes UTF-8, so that a line ends in one byte,
/// and all else passes as it is, for [`decode`].
pub fn without_byte_order_mark(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// The encoding that the first `charset=` in a header or a page names.
pub fn charset(bytes: &[u8]) -> Option<&'static Encoding> {
    const WORD: &[u8] = b"charset";
    let start = bytes.windows(WORD.len()).position(|word| word.eq_ignore_ascii_case(WORD))?;
    let value = bytes[start + WORD.len()..].iter().skip_while(|byte| b" =\"'".contains(byte));
    let label = value.take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
    Encoding::for_label(&label.copied().collect::<Vec<_>>())
}

/// The encoding that a page declares: by its byte-order mark, its header or its `meta` element.
pub fn of_page(body: &[u8], content_type: &str) -> Option<&'static Encoding> {
    let by_mark = Encoding::for_bom(body).map(|(encoding, _)| encoding);
    let by_header = charset(content_type.as_bytes());
    // A `meta` element that can be read as ASCII is not in UTF-16, whatever it says.
    let by_meta = charset(&body[..body.len().min(META_WITHIN)]).map(Encoding::output_encoding);
    by_mark.or(by_header).or(by_meta)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undeclared_text_may_mix_utf_8_and_windows_1252() {
        assert_eq!(decode(b"Caf\xc3\xa9 \x93\xc6r\xf8\x94 \xa35", None), "Café “Ærø” £5");
    }

    #[test]
    fn a_mark_outranks_the_header_and_the_header_outranks_the_page() {
        let text = |body, header| decode(body, of_page(body, header)).into_owned();
        assert_eq!(text(b"\xff\xfe\xe9\0", "text/html; charset=koi8-r"), "é");
        assert_eq!(text(b"charset=koi8-r \xe9", "text/html; Charset=latin1"), "charset=koi8-r é");
        assert_eq!(text(b"charset='utf-16' \xc3\xa9", "text/html"), "charset='utf-16' é");
    }
}

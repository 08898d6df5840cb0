//! Turns bytes into text, for every reader and web source.
//!
//! No other module decodes. Decoding never fails, and nothing is guessed from what the text says:
//! the same bytes under the same declaration always give the same text.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::xml::{Tag, tags};

/// A page's `meta` element is looked for in this many bytes.
const META_WITHIN: usize = 64 << 10;

/// The text of `bytes` in the `declared` encoding.
///
/// Without a declaration the text is UTF-8. In UTF-8, any byte that does not fit is Windows-1252.
pub fn decode<'a>(bytes: &'a [u8], declared: Option<&'static Encoding>) -> Cow<'a, str> {
    let bytes = match declared {
        Some(encoding) if encoding != UTF_8 => return encoding.decode(bytes).0,
        Some(_) => bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes),
        None => bytes,
    };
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

/// The encoding that `bytes` name after `key`, as in `charset=utf-8`.
fn named_after(key: &str, bytes: &[u8]) -> Option<&'static Encoding> {
    let start =
        bytes.windows(key.len()).position(|word| word.eq_ignore_ascii_case(key.as_bytes()))?;
    let value = bytes[start + key.len()..].iter().skip_while(|byte| b" =\"'".contains(byte));
    let label = value.take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
    Encoding::for_label(&label.copied().collect::<Vec<_>>())
}

/// The encoding that XML declares: by its byte-order mark, its header or its first line.
pub fn of_xml(body: &[u8], content_type: &str) -> Option<&'static Encoding> {
    let by_mark = Encoding::for_bom(body).map(|(encoding, _)| encoding);
    let declaration = body
        .trim_ascii_start()
        .strip_prefix(b"<?xml")
        .and_then(|rest| rest.split(|&byte| byte == b'>').next());
    // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    let by_line = || Some(named_after("encoding", declaration?)?.output_encoding());
    by_mark.or_else(|| named_after("charset", content_type.as_bytes())).or_else(by_line)
}

/// The same for a page, which may also have a `meta` element. That of a script does not count.
pub fn of_page(body: &[u8], content_type: &str) -> Option<&'static Encoding> {
    let of_meta = |meta: Tag<'_>| match meta.attribute("charset") {
        Some(label) => Encoding::for_label(label.as_bytes()),
        None => meta
            .attribute("http-equiv")
            .and(named_after("charset", meta.attribute("content")?.as_bytes())),
    };
    of_xml(body, content_type).or_else(|| {
        let start = decode(&body[..body.len().min(META_WITHIN)], None);
        tags(&start).filter(|tag| tag.is("meta")).find_map(of_meta).map(Encoding::output_encoding)
    })
}

/// The content type for a saved page or feed. A program that saves one as UTF-8 leaves its old
/// declaration standing, and this overrides that.
pub fn content_type_of_saved(body: &[u8]) -> &'static str {
    if !body.is_ascii() && str::from_utf8(body).is_ok() { "charset=utf-8" } else { "" }
}

/// Whether `text` came from text, and not from an image or a packed file.
pub fn is_text(text: &str) -> bool {
    // Text in ISO-2022 has escapes.
    let is_stray = |byte: &u8| *byte < b' ' && !byte.is_ascii_whitespace() && *byte != 0x1b;
    100 * text.bytes().filter(is_stray).count() <= text.len() && !text.starts_with("%PDF")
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
        assert_eq!(
            text(b"<meta charset=koi8-r>\xe9", "text/html; Charset=latin1"),
            "<meta charset=koi8-r>é"
        );
        assert_eq!(
            text(b"<meta charset='utf-16'>\xc3\xa9", "text/html"),
            "<meta charset='utf-16'>é"
        );
    }
}

//! Turns bytes into text, for every reader and web source.
//!
//! No other module decodes. Bytes that declare no encoding get the one that a browser would choose.

use std::borrow::Cow;
use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::xml::{XmlTag, tags};

/// A page's `meta` element is looked for in this many bytes.
const META_WITHIN: usize = 64 << 10;

/// The text of `bytes` in the `declared` encoding.
pub fn decode<'a>(bytes: &'a [u8], declared: Option<&'static Encoding>) -> Cow<'a, str> {
    match (declared, str::from_utf8(bytes)) {
        (None, Ok(text)) => text.into(),
        _ => declared.unwrap_or_else(|| detect(&[bytes])).decode(bytes).0,
    }
}

/// The encoding of a text that is not UTF-8, and of which these are some `parts`.
pub fn detect(parts: &[&[u8]]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for part in parts {
        detector.feed(part, false);
    }
    detector.guess(None, Utf8Detection::Deny)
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
    let of_meta = |meta: XmlTag<'_>| match meta.attribute("charset") {
        Some(label) => Encoding::for_label(label.as_bytes()),
        None => meta
            .attribute("http-equiv")
            .and(named_after("charset", meta.attribute("content")?.as_bytes())),
    };
    of_xml(body, content_type).or_else(|| {
        let start = String::from_utf8_lossy(&body[..body.len().min(META_WITHIN)]);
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
    fn undeclared_text_is_read_in_its_own_encoding() {
        for (text, encoding) in [
            ("Société Vélmar paid £5 for “Ærø”.", encoding_rs::WINDOWS_1252),
            ("Компания «Норвейн» купила завод «Телвик».", encoding_rs::WINDOWS_1251),
            ("Spółka z Łodzi przejęła mały zakład w Gdańsku.", encoding_rs::WINDOWS_1250),
            ("ノルベイン社はテルウィック社を買収した。", encoding_rs::SHIFT_JIS),
            ("Société купила", encoding_rs::UTF_8),
        ] {
            assert_eq!(decode(&encoding.encode(text).0, None), text);
        }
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

//! The content codings of HTTP: gzip, deflate, brotli and zstd.

use std::borrow::Cow;
use std::io::{self, Read};

use flate2::read::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};

use super::encoding::{decode, is_text};
use crate::records::{RECORD_LIMIT, too_large};

/// No server applies more codings than this.
const MOST_CODINGS: usize = 4;

/// `body` without the `codings` that a header lists. One that was undone already is passed over,
/// and a body that was cut short gives what it has. Fails with the cause.
pub fn undo<'a>(codings: &str, mut body: Cow<'a, [u8]>) -> Result<Cow<'a, [u8]>, String> {
    let listed = codings.rsplit(',').map(|coding| coding.trim().to_lowercase());
    for coding in
        listed.filter(|coding| !matches!(&**coding, "" | "identity" | "chunked")).take(MOST_CODINGS)
    {
        let mut plain = Vec::new();
        let outcome = decoder(&coding, &body)
            .and_then(|reader| reader.take(RECORD_LIMIT as u64 + 1).read_to_end(&mut plain));
        if plain.len() > RECORD_LIMIT {
            return Err(too_large());
        }
        let is_whole = outcome.is_ok() && !plain.is_empty();
        match outcome {
            _ if !is_whole && is_text(&decode(&body, None)) => {}
            Err(cause) if plain.is_empty() => {
                return Err(format!("its body is not in {coding}: {cause}"));
            }
            _ => body = plain.into(),
        }
    }
    Ok(body)
}

fn decoder<'a>(coding: &str, packed: &'a [u8]) -> io::Result<Box<dyn Read + 'a>> {
    // The standard asks for a zlib header, whose two bytes are a multiple of 31. Many leave it out.
    let has_zlib_header = packed.first_chunk().is_some_and(|&[method, flags]| {
        method & 0x0f == 8 && u16::from_be_bytes([method, flags]).is_multiple_of(31)
    });
    Ok(match coding {
        "gzip" | "x-gzip" => Box::new(MultiGzDecoder::new(packed)),
        "deflate" if has_zlib_header => Box::new(ZlibDecoder::new(packed)),
        "deflate" => Box::new(DeflateDecoder::new(packed)),
        "br" => Box::new(brotli_decompressor::Decompressor::new(packed, 1 << 14)),
        "zstd" => Box::new(zstd::Decoder::with_buffer(packed)?),
        _ => return Err(io::Error::other("no such coding is known")),
    })
}

//! Unpacks gzip, zstd, bzip2 and xz, which are known by their first bytes and not by a file's name.
//!
//! What comes out stays in proportion to what went in, so a small file cannot keep a reader busy
//! without end.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// This many bytes are unpacked whatever their packed size.
const FREELY_UNPACKED: u64 = 32 << 20;

/// Past that, the input may be at most this many times its packed size. Text seldom shrinks more
/// than tenfold.
const MOST_RATIO: u64 = 200;

/// How a frame of zstd starts.
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";

/// How the skippable frame starts in which a `.warc.zst` has its dictionary.
const DICTIONARY_FRAME: u8 = 0x5d;

/// How much may come out of one file, through all its layers. Clones share the counts.
#[derive(Clone, Default)]
pub struct Allowance {
    packed: Arc<AtomicU64>,
    unpacked: Arc<AtomicU64>,
    /// Whether it is that of a file within the file, whose bytes earn nothing more.
    is_of_part: bool,
}

impl Allowance {
    /// The same allowance for the files within this one.
    #[cfg(feature = "documents")]
    pub fn for_parts(&self) -> Self {
        Self { is_of_part: true, ..self.clone() }
    }

    /// Allows for more `bytes` of the file itself.
    pub fn earn(&self, bytes: u64) {
        if !self.is_of_part {
            self.packed.fetch_add(bytes, Ordering::Relaxed);
        }
    }

    /// How much more may come out.
    pub fn left(&self) -> u64 {
        let allowed = FREELY_UNPACKED.max(MOST_RATIO * self.packed.load(Ordering::Relaxed));
        allowed.saturating_sub(self.unpacked.load(Ordering::Relaxed))
    }

    /// Notes the `bytes` that come out, and fails if that is too much.
    pub fn spend(&self, bytes: u64) -> io::Result<()> {
        let left = self.left();
        self.unpacked.fetch_add(bytes.min(left), Ordering::Relaxed);
        if bytes < left {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "it unpacks to over {MOST_RATIO} times its size; if that is right, save it without compression"
        )))
    }
}

/// The plain content of `bytes`, which may or may not be compressed.
pub fn unpacked(
    bytes: impl Read + Send + 'static,
    allowance: Allowance,
) -> io::Result<impl Read + Send + 'static> {
    let mut raw = BufReader::with_capacity(1 << 16, Packed { bytes, allowance: allowance.clone() });
    let plain: Box<dyn Read + Send> = match raw.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(raw)),
        start if start.starts_with(ZSTD) => Box::new(zstd::Decoder::with_buffer(raw)?),
        [0x50..0x60, 0x2a, 0x4d, 0x18, ..] => {
            let dictionary = leading_dictionary(&mut raw)?;
            Box::new(zstd::Decoder::with_dictionary(raw, &dictionary)?)
        }
        #[cfg(feature = "documents")]
        start if is_bzip2(start) => Box::new(bzip2::bufread::MultiBzDecoder::new(raw)),
        #[cfg(feature = "documents")]
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            // The strongest preset needs 65 MiB.
            const MOST_KIBIBYTES: u32 = 256 << 10;
            Box::new(lzma_rust2::XzReader::new_mem_limit(raw, true, MOST_KIBIBYTES))
        }
        _ => Box::new(raw),
    };
    Ok(Unpacked { plain, allowance })
}

/// Whether a file with this `start` is bzip2, whose first bytes are letters.
pub fn is_bzip2(start: &[u8]) -> bool {
    start.starts_with(b"BZh") && start.get(4..10) == Some(b"1AY&SY")
}

/// Reads the skippable frame at the start of `raw`, and gives the dictionary in it, or an empty one.
fn leading_dictionary(raw: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut header = [0; 8];
    raw.read_exact(&mut header)?;
    let [kind, _, _, _, length @ ..] = header;
    let within_limit = |bytes: &mut dyn Read| {
        let mut all = Vec::new();
        match bytes.take(FREELY_UNPACKED).read_to_end(&mut all)? as u64 {
            FREELY_UNPACKED => Err(io::Error::other("its dictionary is larger than 32 MiB")),
            _ => Ok(all),
        }
    };
    let frame = within_limit(&mut raw.take(u32::from_le_bytes(length).into()))?;
    match kind {
        DICTIONARY_FRAME if frame.starts_with(ZSTD) => {
            within_limit(&mut zstd::Decoder::with_buffer(&*frame)?)
        }
        DICTIONARY_FRAME => Ok(frame),
        _ => Ok(Vec::new()),
    }
}

/// Earns an allowance by the bytes that are read.
struct Packed<R> {
    bytes: R,
    allowance: Allowance,
}

impl<R: Read> Read for Packed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer).inspect(|&read| self.allowance.earn(read as u64))
    }
}

/// Spends it.
struct Unpacked {
    plain: Box<dyn Read + Send>,
    allowance: Allowance,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.plain.read(buffer)?;
        self.allowance.spend(read as u64).map(|()| read)
    }
}

//! Files that are not plain text: PDF, Word, RTF, mail, and archives of other files.

#[cfg(feature = "documents")]
mod bundle;
mod content;
#[cfg(feature = "documents")]
mod mail;
#[cfg(feature = "documents")]
mod pdf;
#[cfg(feature = "documents")]
mod rtf;
#[cfg(feature = "documents")]
mod word;

pub use content::Content;

use super::input::Input;
use crate::error::Result;

/// A kind of file that needs a reader of its own.
#[derive(Clone, Copy)]
pub enum Format {
    Pdf,
    Rtf,
    /// An archive, or a Word file, which is one too.
    Zip,
    Tar,
    Mail,
    Mailbox,
}

impl Format {
    /// The format of `input`, if it has one of these. No line must have been read.
    pub fn of(input: &mut Input) -> Result<Option<Self>> {
        let by_start = [
            ("%PDF-", Self::Pdf),
            ("{\\rtf", Self::Rtf),
            ("PK\x03\x04", Self::Zip),
            ("From - ", Self::Mailbox),
        ];
        for (magic, format) in by_start {
            if input.starts_with(magic.as_bytes())? {
                return Ok(Some(format));
            }
        }
        Ok(match &*input.extension {
            "pdf" => Some(Self::Pdf),
            "tar" => Some(Self::Tar),
            "eml" => Some(Self::Mail),
            "mbox" => Some(Self::Mailbox),
            _ => None,
        })
    }

    /// Gives what `input` holds.
    #[cfg(feature = "documents")]
    pub fn read(self, mut input: Input, each: &mut dyn FnMut(Content) -> Result<()>) -> Result<()> {
        let allowance = input.allowance.clone();
        match self {
            Self::Pdf => each(Content::Text(
                whole(&mut input)?.and_then(|bytes| pdf::text(&bytes, &allowance)),
            )),
            Self::Rtf => {
                each(Content::Text(whole(&mut input)?.and_then(|bytes| rtf::text(&bytes))))
            }
            Self::Zip => bundle::read_zip(input, each),
            Self::Tar => bundle::read_tar(input, each),
            Self::Mail => match whole(&mut input)? {
                Ok(bytes) => mail::read_message(&bytes, &mut input.container(), each),
                Err(cause) => each(Content::Message(Err(cause))),
            },
            Self::Mailbox => mail::read_mailbox(input, each),
        }
    }

    /// Says that this build cannot read it.
    #[cfg(not(feature = "documents"))]
    pub fn read(self, _: Input, each: &mut dyn FnMut(Content) -> Result<()>) -> Result<()> {
        let task = "reading PDF, Word, RTF, mail or an archive".into();
        let missing = crate::error::Invalid::FeatureMissing { feature: "documents", task };
        each(Content::Text(Err(missing.to_string())))
    }
}

/// The bytes of a file that is read whole, unless they are too many. Pictures are most of them.
#[cfg(feature = "documents")]
fn whole(input: &mut Input) -> Result<Result<Vec<u8>, String>> {
    const LIMIT: usize = 256 << 20;
    Ok(input.bytes_up_to(LIMIT)?.ok_or_else(|| "it is larger than 256 MiB".into()))
}

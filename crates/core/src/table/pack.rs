//! The packed form of tables: sections, each a length followed by that many bytes.
//!
//! Invariant: every section is padded to a multiple of eight bytes, so a column in a mapped file is
//! aligned and can be read in place.

use std::io::{Result, Write};

use bytemuck::Pod;
use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::column::Column;

/// The bytes of a section's length.
const HEADER: usize = size_of::<u64>();

/// What a section is padded to a multiple of.
const ALIGNMENT: usize = 8;

/// Something that is written as sections, and read back without copying its columns.
pub trait Pack: Sized {
    /// Writes it.
    fn pack(&self, packer: &mut Packer<'_>) -> Result<()>;

    /// Reads it, unless the sections do not fit.
    fn unpack(unpacker: &mut Unpacker) -> Option<Self>;
}

/// Writes sections.
pub struct Packer<'a>(pub &'a mut dyn Write);

impl Packer<'_> {
    fn section(&mut self, bytes: &[u8]) -> Result<()> {
        let Self(writer) = self;
        let padding = bytes.len().next_multiple_of(ALIGNMENT) - bytes.len();
        writer.write_all(&(bytes.len() as u64).to_le_bytes())?;
        writer.write_all(bytes)?;
        writer.write_all(&[0; ALIGNMENT][..padding])
    }

    /// Writes a small value.
    pub fn value(&mut self, value: &impl Serialize) -> Result<()> {
        self.section(&postcard::to_stdvec(value).map_err(std::io::Error::other)?)
    }
}

/// Reads sections.
pub struct Unpacker(pub Bytes);

impl Unpacker {
    fn section(&mut self) -> Option<Bytes> {
        let Self(rest) = self;
        // A damaged file can give any length, so nothing here may overflow or index out of range.
        let length = usize::try_from(u64::from_le_bytes(*rest.first_chunk()?)).ok()?;
        let end = length.checked_next_multiple_of(ALIGNMENT)?.checked_add(HEADER)?;
        if end > rest.len() {
            return None;
        }
        Some(rest.split_to(end).slice(HEADER..HEADER + length))
    }

    /// Reads a small value.
    pub fn value<T: DeserializeOwned>(&mut self) -> Option<T> {
        postcard::from_bytes(&self.section()?).ok()
    }

    /// Reads the next packed thing.
    pub fn read<T: Pack>(&mut self) -> Option<T> {
        T::unpack(self)
    }
}

impl<T: Pod> Pack for Column<T> {
    fn pack(&self, packer: &mut Packer<'_>) -> Result<()> {
        packer.section(bytemuck::cast_slice(self))
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        Self::from_bytes(unpacker.section()?)
    }
}

/// Packs a struct field by field: first those that pack themselves, then the small values.
#[macro_export]
macro_rules! pack_fields {
    ($name:ident $(<$($generic:ident: $bound:path),*>)? { $($packed:ident),* ; $($small:ident),* }) => {
        impl $(<$($generic: $bound),*>)? $crate::table::Pack for $name $(<$($generic),*>)? {
            fn pack(&self, packer: &mut $crate::table::Packer<'_>) -> std::io::Result<()> {
                $($crate::table::Pack::pack(&self.$packed, packer)?;)*
                $(packer.value(&self.$small)?;)*
                Ok(())
            }

            fn unpack(unpacker: &mut $crate::table::Unpacker) -> Option<Self> {
                Some(Self { $($packed: unpacker.read()?,)* $($small: unpacker.value()?,)* })
            }
        }
    };
}

impl<T: Pack> Pack for std::sync::Arc<T> {
    fn pack(&self, packer: &mut Packer<'_>) -> Result<()> {
        T::pack(self, packer)
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        T::unpack(unpacker).map(Self::new)
    }
}

impl<T: Pack> Pack for Option<T> {
    fn pack(&self, packer: &mut Packer<'_>) -> Result<()> {
        packer.value(&self.is_some())?;
        match self {
            Some(value) => value.pack(packer),
            None => Ok(()),
        }
    }

    fn unpack(unpacker: &mut Unpacker) -> Option<Self> {
        let is_some: bool = unpacker.value()?;
        if is_some { unpacker.read().map(Some) } else { Some(None) }
    }
}

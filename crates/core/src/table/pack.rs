//! The packed form of tables: their small values as one run of bytes, and their columns as they are.
//!
//! Invariant: packing copies no column, so whoever stores the result can tell which it has already.

use std::io::Result;

use bytemuck::Pod;
use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::column::Column;

/// Something that can be taken apart into values and columns, and put together again.
pub trait Pack: Sized {
    /// Adds its parts.
    fn pack(&self, packer: &mut Packer) -> Result<()>;

    /// Reads it, unless the parts do not fit.
    fn unpack(unpacker: &mut Unpacker<'_>) -> Option<Self>;
}

/// The parts of what has been packed.
#[derive(Default)]
pub struct Packer {
    /// The small values, end to end.
    pub values: Vec<u8>,
    /// The columns. Each needs an alignment of at most eight bytes.
    pub columns: Vec<Bytes>,
}

impl Packer {
    /// The parts of `whole`.
    pub fn of(whole: &impl Pack) -> Result<Self> {
        let mut packer = Self::default();
        whole.pack(&mut packer)?;
        Ok(packer)
    }

    /// Adds a small value.
    pub fn value(&mut self, value: &impl Serialize) -> Result<()> {
        let values = std::mem::take(&mut self.values);
        self.values = postcard::to_extend(value, values).map_err(std::io::Error::other)?;
        Ok(())
    }
}

/// Reads the parts that a [`Packer`] has made.
pub struct Unpacker<'a> {
    values: &'a [u8],
    columns: std::vec::IntoIter<Bytes>,
}

impl<'a> Unpacker<'a> {
    /// A reader of these parts.
    pub fn new(values: &'a [u8], columns: Vec<Bytes>) -> Self {
        Self { values, columns: columns.into_iter() }
    }

    /// Reads a small value.
    pub fn value<T: DeserializeOwned>(&mut self) -> Option<T> {
        let (value, rest) = postcard::take_from_bytes(self.values).ok()?;
        self.values = rest;
        Some(value)
    }

    /// Reads the next packed thing.
    pub fn read<T: Pack>(&mut self) -> Option<T> {
        T::unpack(self)
    }
}

impl<T: Pod> Pack for Column<T> {
    fn pack(&self, packer: &mut Packer) -> Result<()> {
        packer.columns.push(self.bytes().clone());
        Ok(())
    }

    fn unpack(unpacker: &mut Unpacker<'_>) -> Option<Self> {
        Self::from_bytes(unpacker.columns.next()?)
    }
}

/// Packs a struct field by field: first those that pack themselves, then the small values.
#[macro_export]
macro_rules! pack_fields {
    ($name:ident $(<$($generic:ident: $bound:path),*>)? { $($packed:ident),* ; $($small:ident),* }) => {
        impl $(<$($generic: $bound),*>)? $crate::table::Pack for $name $(<$($generic),*>)? {
            fn pack(&self, packer: &mut $crate::table::Packer) -> std::io::Result<()> {
                $($crate::table::Pack::pack(&self.$packed, packer)?;)*
                $(packer.value(&self.$small)?;)*
                Ok(())
            }

            fn unpack(unpacker: &mut $crate::table::Unpacker<'_>) -> Option<Self> {
                Some(Self { $($packed: unpacker.read()?,)* $($small: unpacker.value()?,)* })
            }
        }
    };
}

impl<T: Pack> Pack for std::sync::Arc<T> {
    fn pack(&self, packer: &mut Packer) -> Result<()> {
        T::pack(self, packer)
    }

    fn unpack(unpacker: &mut Unpacker<'_>) -> Option<Self> {
        T::unpack(unpacker).map(Self::new)
    }
}

impl<T: Pack> Pack for Option<T> {
    fn pack(&self, packer: &mut Packer) -> Result<()> {
        packer.value(&self.is_some())?;
        match self {
            Some(value) => value.pack(packer),
            None => Ok(()),
        }
    }

    fn unpack(unpacker: &mut Unpacker<'_>) -> Option<Self> {
        let is_some: bool = unpacker.value()?;
        if is_some { unpacker.read().map(Some) } else { Some(None) }
    }
}

impl<T: Pack> Pack for Vec<T> {
    fn pack(&self, packer: &mut Packer) -> Result<()> {
        packer.value(&self.len())?;
        self.iter().try_for_each(|item| item.pack(packer))
    }

    fn unpack(unpacker: &mut Unpacker<'_>) -> Option<Self> {
        (0..unpacker.value::<usize>()?).map(|_| unpacker.read()).collect()
    }
}

//! A shared, read-only array that lives on the heap or in a mapped file.
//!
//! Invariant: unless it is empty, a column's bytes have the length and alignment of its values.

use std::marker::PhantomData;

use bytemuck::Pod;
use bytes::Bytes;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An array of plain values. Cloning shares it.
#[derive(Clone, Debug)]
pub struct Column<T> {
    bytes: Bytes,
    values: PhantomData<T>,
}

impl<T: Pod> Column<T> {
    /// `bytes` as an array, if their length and alignment allow it.
    pub fn from_bytes(bytes: Bytes) -> Option<Self> {
        let fits = bytes.is_empty() || bytemuck::try_cast_slice::<u8, T>(&bytes).is_ok();
        fits.then_some(Self { bytes, values: PhantomData })
    }

    pub(super) fn bytes(&self) -> &Bytes {
        &self.bytes
    }
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self { bytes: Bytes::new(), values: PhantomData }
    }
}

impl<T: Pod> std::ops::Deref for Column<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // Only an empty column can be misaligned.
        bytemuck::try_cast_slice(&self.bytes).unwrap_or_default()
    }
}

impl<T: Pod + Send> From<Vec<T>> for Column<T> {
    fn from(values: Vec<T>) -> Self {
        /// Lets `Bytes` own the values where they are, which keeps their alignment.
        struct Owner<T> {
            values: Box<[T]>,
        }

        impl<T: Pod> AsRef<[u8]> for Owner<T> {
            fn as_ref(&self) -> &[u8] {
                bytemuck::cast_slice(&self.values)
            }
        }

        let owner = Owner { values: values.into() };
        Self { bytes: Bytes::from_owner(owner), values: PhantomData }
    }
}

impl<T> Serialize for Column<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.bytes.serialize(serializer)
    }
}

impl<'de, T: Pod + Send> Deserialize<'de> for Column<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = Bytes::deserialize(deserializer)?;
        // They can have any alignment, so they are copied.
        Ok(bytemuck::pod_collect_to_vec(&bytes).into())
    }
}

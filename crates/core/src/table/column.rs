//! A shared, read-only array that lives on the heap or in a mapped file.

use std::marker::PhantomData;

use bytemuck::Pod;
use bytes::Bytes;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An array of plain values. Cloning shares it.
#[derive(Clone, Debug)]
pub struct Column<T>(Bytes, PhantomData<T>);

impl<T: Pod> Column<T> {
    /// `bytes` as an array, if their length and alignment allow it.
    pub fn from_bytes(bytes: Bytes) -> Option<Self> {
        (bytes.is_empty() || bytemuck::try_cast_slice::<u8, T>(&bytes).is_ok())
            .then_some(Self(bytes, PhantomData))
    }
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self(Bytes::new(), PhantomData)
    }
}

impl<T: Pod> std::ops::Deref for Column<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // Only an empty column can be misaligned.
        bytemuck::try_cast_slice(&self.0).unwrap_or_default()
    }
}

impl<T: Pod + Send> From<Vec<T>> for Column<T> {
    fn from(values: Vec<T>) -> Self {
        struct Owner<T>(Box<[T]>);
        impl<T: Pod> AsRef<[u8]> for Owner<T> {
            fn as_ref(&self) -> &[u8] {
                bytemuck::cast_slice(&self.0)
            }
        }
        Self(Bytes::from_owner(Owner(values.into())), PhantomData)
    }
}

impl<T> Serialize for Column<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de, T: Pod + Send> Deserialize<'de> for Column<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Bytes::deserialize(deserializer).map(|bytes| bytemuck::pod_collect_to_vec(&bytes).into())
    }
}

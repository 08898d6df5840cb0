//! Moves large layers off the heap as soon as they are made.
//!
//! A merge can touch every shard of a table at once, so it must let go of each shard's result
//! before it makes the next. A thread therefore names its spill store once, and every table that it
//! changes uses that. Tables themselves know nothing of files.
//!
//! Invariant: a spilled layer has the same entries, so no result depends on whether there is a spill store.

use std::cell::RefCell;
use std::sync::Arc;

use bytes::Bytes;

use super::pack::{Pack, Packer, Unpacker};

/// A place for columns outside the heap.
pub trait SpillStore: Send + Sync {
    /// A layer with more bytes than this belongs in the spill store.
    fn largest_on_heap(&self) -> usize;

    /// Copies of `columns` that take no heap. There are none if they are such copies already, or
    /// if there is no room.
    fn put(&self, columns: &[Bytes]) -> Option<Vec<Bytes>>;
}

thread_local! {
    static SPILL_STORE: RefCell<Option<Arc<dyn SpillStore>>> = const { RefCell::new(None) };
}

/// Has the large layers that this thread makes from now on put in `spill_store`.
pub fn spill_to(spill_store: Arc<dyn SpillStore>) {
    SPILL_STORE.set(Some(spill_store));
}

/// Replaces a `layer`, which takes `bytes`, by a copy in this thread's spill store, if it belongs there.
pub(super) fn spill<L: Pack>(layer: &mut Arc<L>, bytes: usize) {
    let copy = SPILL_STORE.with_borrow(|spill_store| {
        let spill_store =
            spill_store.as_ref().filter(|spill_store| bytes > spill_store.largest_on_heap())?;
        let Packer { values, columns } = Packer::of(layer).ok()?;
        Unpacker::new(&values, spill_store.put(&columns)?).read()
    });
    if let Some(copy) = copy {
        *layer = copy;
    }
}

//! Moves large layers off the heap as soon as they are made.
//!
//! A merge can touch every shard of a table at once, so it must let go of each shard's result
//! before it makes the next. A thread therefore names its shelf once, and every table that it
//! changes uses that. Tables themselves know nothing of files.
//!
//! Invariant: a spilled layer has the same entries, so no result depends on whether there is a shelf.

use std::cell::RefCell;
use std::sync::Arc;

use bytes::Bytes;

use super::pack::{Pack, Packer, Unpacker};

/// A place for columns outside the heap.
pub trait Shelf: Send + Sync {
    /// A layer with more bytes than this belongs on the shelf.
    fn largest_on_heap(&self) -> usize;

    /// Copies of `columns` that take no heap. There are none if they are such copies already, or
    /// if there is no room.
    fn put(&self, columns: &[Bytes]) -> Option<Vec<Bytes>>;
}

thread_local! {
    static SHELF: RefCell<Option<Arc<dyn Shelf>>> = const { RefCell::new(None) };
}

/// Has the large layers that this thread makes from now on put on `shelf`.
pub fn spill_to(shelf: Arc<dyn Shelf>) {
    SHELF.set(Some(shelf));
}

/// Replaces a `layer` of so many `bytes` by a copy on this thread's shelf, if it belongs there.
pub(super) fn spill<L: Pack>(layer: &mut Arc<L>, bytes: usize) {
    let copy = SHELF.with_borrow(|shelf| {
        let shelf = shelf.as_ref().filter(|shelf| bytes > shelf.largest_on_heap())?;
        let Packer { values, columns } = Packer::of(layer).ok()?;
        Unpacker::new(&values, shelf.put(&columns)?).read()
    });
    if let Some(copy) = copy {
        *layer = copy;
    }
}

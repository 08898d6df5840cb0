//! A pass over a table that is read in parallel and added up in order.

use rayon::prelude::*;
use relflow_core::table::SHARDS;

/// What `read` gives for each shard, in order. Only a few results are in memory at a time.
pub fn by_shard<R: Send>(read: impl Fn(usize) -> R + Sync) -> impl Iterator<Item = R> {
    let at_once = 2 * rayon::current_num_threads();
    (0..SHARDS).step_by(at_once).flat_map(move |first| {
        (first..SHARDS.min(first + at_once)).into_par_iter().map(&read).collect::<Vec<_>>()
    })
}

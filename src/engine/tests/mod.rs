//! The engine against its guarantees.

mod batch;
mod clicks;
mod crashes;
mod drift;
mod equivalence;
mod facts;
mod incremental;
mod large;
mod previews;
mod readings;
mod steps;

use crate::engine::Options;
use crate::query::{Export, Reader};

/// Options under which only a test starts refits.
fn manual(workers: usize) -> Options {
    Options::default().workers(workers).set("auto_refit", false)
}

fn export(reader: &Reader, what: Export) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    let plain =
        |value: serde_json::Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let mut keep = |row: Vec<_>| {
        rows.push(row.into_iter().map(plain).collect());
        Ok(())
    };
    reader.export_rows(what, &mut keep).unwrap();
    rows
}

/// Waits until `what` holds, which background threads are to bring about.
fn await_that(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..20_000 {
        if holds() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    panic!("it never came to hold that {what}");
}

//! The `relflow` command: a thin face over the engine and the catalog of queries.
//!
//! It is a crate of its own, so that a change here does not rebuild the library. The Python package
//! has it as a module, so its files name each other by `super`.

mod args;
mod ask;
mod clicks;
mod commands;
mod connection;
mod definition;
mod demo;
mod dispatch;
mod facts;
mod fetch;
mod flags;
mod global;
mod ingest;
mod logging;
#[cfg(feature = "mcp")]
mod mcp;
mod mistake;
mod names;
mod peers;
mod questions;
mod render;
mod review;
mod run;
mod session;
mod setup;
mod teach;
mod telling;
mod terminal;
#[cfg(feature = "mcp")]
mod tools;
mod usage;
mod watch;

use std::io::ErrorKind;
use std::process::ExitCode;

use relflow::internal::error::Error;

use self::session::Session;

/// The workers allocate and free many short-lived buffers across threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const DONE: u8 = 0;
const FAILED: u8 = 1;

/// The exit status of a command that was done, though some records could not be read.
const SOME_REJECTED: u8 = 3;

fn main() -> ExitCode {
    run_words(std::env::args_os().collect()).into()
}

/// Runs the command that `words` give, the program's name first, and returns its exit status.
pub fn run_words(words: Vec<std::ffi::OsString>) -> u8 {
    let (global, invocation) = args::parse(words);
    logging::start(global.verbose);
    relflow::internal::platform::release_memory_with(|| mimalloc::collect(true));
    if let Some(workers) = global.workers {
        // It fails only if a command has run in this process before, and its limit then stands.
        rayon::ThreadPoolBuilder::new().num_threads(workers.into()).build_global().ok();
    }

    let mut session = Session::new(global);
    match session.execute(invocation).and_then(|()| session.terminal.flush()) {
        Ok(()) if session.terminal.rejections > 0 => SOME_REJECTED,
        Ok(()) => DONE,
        // The reader of a pipe, such as `head`, has had all that it wants.
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => DONE,
        Err(error) => {
            session.terminal.note(format_args!("error: {}", error.with_hint()));
            FAILED
        }
    }
}

//! The `relflow` command: a thin face over the engine and the catalog of queries.
//!
//! It is a crate of its own, so that a change here does not rebuild the library.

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
mod names;
mod peers;
mod questions;
mod render;
mod review;
mod run;
mod session;
mod setup;
mod teach;
mod terminal;
mod usage;
mod watch;

use std::io::ErrorKind;
use std::process::ExitCode;

use relflow::internal::error::Error;

use self::session::Session;

/// The workers allocate and free many short-lived buffers across threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit status of a command that was done, though some records could not be read.
const SOME_REJECTED: u8 = 3;

fn main() -> ExitCode {
    let (global, invocation) = args::parse(std::env::args_os());
    logging::start(global.verbose);
    relflow::internal::platform::release_memory_with(|| mimalloc::collect(true));
    if let Some(workers) = global.workers {
        relflow_core::parallel::limit_threads(workers.into());
    }

    let mut session = Session::new(global);
    match session.execute(invocation).and_then(|()| session.terminal.flush()) {
        Ok(()) if session.terminal.rejections > 0 => ExitCode::from(SOME_REJECTED),
        Ok(()) => ExitCode::SUCCESS,
        // The reader of a pipe, such as `head`, has had all that it wants.
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            session.terminal.note(format_args!("error: {}", error.with_hint()));
            ExitCode::FAILURE
        }
    }
}

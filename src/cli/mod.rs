//! The `relflow` command: a thin face over the engine with its writes and its queries.
mod args;
mod ask;
mod clicks;
mod commands;
mod connection;
mod definition;
mod demo;
mod dispatch;

mod fetch;
mod flags;
mod global;
mod ingest;
mod logging;
#[cfg(feature = "mcp")]
mod mcp;
mod mistake;

mod declared;
mod names;
mod peers;
mod render;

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

use crate::error::Error;

use self::session::Session;

const DONE: u8 = 0;
const FAILED: u8 = 1;

/// The exit status of a command that was done, though some records could not be read.
const SOME_REJECTED: u8 = 3;

/// Has `release` called when the engine has freed much memory, for an allocator that would keep it.
pub fn release_memory_with(release: fn()) {
    crate::platform::release_memory_with(release);
}

/// Runs the command that `words` give, the program's name first, and returns its exit status.
pub fn run(words: Vec<std::ffi::OsString>) -> u8 {
    let (global, invocation) = args::parse(words);
    logging::start(global.verbose);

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

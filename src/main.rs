//! The `relflow` command.

/// The workers allocate and free many short-lived buffers across threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    relflow::cli::release_memory_with(|| mimalloc::collect(true));
    relflow::cli::run(std::env::args_os().collect()).into()
}

//! The `relflow` command.

/// The workers allocate and free many short-lived buffers across threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    relflow::internal::main()
}

//! Wrong usage that clap cannot see by itself.

/// Ends the process as clap does for wrong usage.
pub fn misuse(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}

//! Warnings on standard error, from any thread.

use std::io::Write;

/// `text` without the control characters that could command a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

/// Writes a warning.
pub fn warn(warning: impl std::fmt::Display) {
    writeln!(std::io::stderr(), "warning: {}", printable(&warning.to_string())).ok();
}

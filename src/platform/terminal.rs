//! Keeps users' text from commanding a terminal.

/// `text` without control characters, apart from line ends.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

//! Keeps users' text from commanding a terminal.

/// Whether `letter` may start an escape sequence, move the cursor, or turn the text after it round.
fn is_command(letter: char) -> bool {
    let sets_direction = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    (letter.is_control() && letter != '\n') || sets_direction
}

/// `text` with spaces for such characters.
pub fn printable(text: &str) -> String {
    text.replace(is_command, " ")
}

/// `value` as JSON with escapes for them. JSON itself asks for only some.
pub fn inert_json(value: &serde_json::Value) -> String {
    let json = value.to_string();
    if !json.contains(is_command) {
        return json;
    }
    let escaped = |letter: char| match is_command(letter) {
        true => format!("\\u{:04x}", u32::from(letter)),
        false => letter.into(),
    };
    json.chars().map(escaped).collect()
}

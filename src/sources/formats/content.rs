//! What the readers of formats give.

use crate::records::Document;
use crate::sources::input::Input;

/// Something that a file holds.
#[cfg_attr(not(feature = "documents"), expect(dead_code, reason = "no format can be read"))]
pub enum Content {
    /// The text of the whole file, or why it has none.
    Text(Result<String, String>),
    /// A message, or why it cannot be read.
    Message(Result<Document, String>),
    /// Another file, with the message that it is attached to, if any.
    File(Box<Input>, Option<Document>),
}

//! The digest: a briefing on one period that a person can forward, in Markdown, HTML or plain text.

mod content;
mod html;
mod markdown;
mod plain;

pub use content::{Briefing, USUAL_STORIES};
pub use html::html;
pub use markdown::markdown;
pub use plain::plain;

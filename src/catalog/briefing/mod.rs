//! The digest: a briefing on one period that a person can forward, in Markdown or HTML.

mod content;
mod html;
mod markdown;

pub use content::{Briefing, USUAL_STORIES};
pub use html::html;
pub use markdown::markdown;

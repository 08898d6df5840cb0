//! A briefing as Markdown.
//!
//! Invariant: text from documents is escaped, so that a page cannot put markup into the briefing.

use super::content::{Briefing, BriefingItem, Provenance, date, origin};
use crate::catalog::prose::grouped;
use crate::platform::printable;
use crate::query::Sentence;

/// The text of `briefing`.
pub fn markdown(Briefing { title, summary, sections }: &Briefing) -> String {
    let mut text = format!("# {title}\n\n{summary}\n");
    for section in sections {
        text += &format!("\n## {}\n", section.title);
        text.extend(section.stories.iter().map(story));
        if section.more > 0 {
            text += &format!("\nAnd {} more.\n", grouped(section.more));
        }
    }
    text
}

fn story(story @ BriefingItem { headline, details, .. }: &BriefingItem) -> String {
    let title = &story.title();
    let mut text = format!("\n### {}\n\n", escaped(title));
    text.extend(headline.iter().map(quoted));
    for (label, detail) in details {
        text += &format!("- **{label}:** {}\n", escaped(detail));
    }
    text
}

/// The sentence with its date, and where it is from.
fn quoted(sentence: &Sentence) -> String {
    let address = match origin(sentence) {
        Some(Provenance::Link(url)) => format!(" <{url}>"),
        Some(Provenance::Text(place)) => format!(" ({})", escaped(place)),
        None => String::new(),
    };
    format!("> {}: {}{address}\n\n", date(sentence), escaped(&sentence.text))
}

/// `text` on one line, with nothing that Markdown or HTML would read as markup.
fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '#' | '|' | '~' | '$' => format!("\\{c}"),
        '\n' => " ".into(),
        _ => c.to_string(),
    };
    printable(text).chars().map(escape).collect()
}

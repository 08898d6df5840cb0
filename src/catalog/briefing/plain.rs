//! A briefing as plain lines, for a chat, which has room for headlines only.

use super::content::{Briefing, Provenance, date, origin};
use crate::catalog::prose::grouped;
use crate::platform::printable;

/// The text of `briefing`.
pub fn plain(Briefing { title, summary, sections }: &Briefing) -> String {
    let mut lines = vec![title.clone(), summary.clone()];
    for section in sections {
        lines.push(format!("\n{}", section.title));
        for story in &section.stories {
            lines.push(format!("• {}", story.title()));
            lines.extend(story.headline.iter().map(|sentence| {
                let place = origin(sentence)
                    .map_or("", |(Provenance::Link(place) | Provenance::Text(place))| place);
                format!("  {}: {} {place}", date(sentence), sentence.text).trim_end().into()
            }));
        }
        if section.more > 0 {
            lines.push(format!("And {} more.", grouped(section.more)));
        }
    }
    printable(&lines.join("\n"))
}

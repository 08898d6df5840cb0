//! Findings as a Markdown briefing, by pair.
//!
//! Invariant: text from documents is escaped, so that a page cannot put markup into the briefing.

use rustc_hash::FxHashMap;

use super::findings::{headline, sides};
use crate::catalog::prose::count;
use crate::platform::printable;
use crate::query::{Drift, DriftFilter, Sentence};

/// The briefing. Pairs come in the order of their strongest finding, and their findings by time.
pub fn markdown(reports: &[Drift], filter: &DriftFilter) -> String {
    let pairs = by_pair(reports);
    let mut period = String::new();
    if let Some(since) = filter.since {
        period += &format!(" since {since}");
    }
    if let Some(until) = filter.until {
        period += &format!(" until {until}");
    }
    let mut text = format!(
        "# Drift{period}\n\n{} on {}.\n",
        count(reports.len(), "finding"),
        count(pairs.len(), "pair")
    );
    for mut findings in pairs {
        findings.sort_by_key(|finding| finding.time);
        text += &format!("\n## {} : {}\n", escaped(&findings[0].a), escaped(&findings[0].b));
        for finding in findings {
            text += &format!("\n### {} (`{}`)\n", escaped(&headline(finding)), finding.id);
            for side in sides(finding) {
                text += &format!("\n**{}:** {}\n\n", side.name, escaped(side.relation));
                text.extend(side.sentences.iter().map(quoted));
            }
        }
    }
    text
}

/// The reports of each pair, with the pairs in the order of their first reports.
fn by_pair(reports: &[Drift]) -> Vec<Vec<&Drift>> {
    let mut pairs = Vec::<Vec<&Drift>>::new();
    let mut places = FxHashMap::default();
    for report in reports {
        let place = *places.entry((&report.a, &report.b)).or_insert(pairs.len());
        if place == pairs.len() {
            pairs.push(Vec::new());
        }
        pairs[place].push(report);
    }
    pairs
}

/// Whether `url` is on the web, and has nothing that could end a Markdown link early.
fn can_link_to(url: &str) -> bool {
    let is_web = url.starts_with("http://") || url.starts_with("https://");
    is_web && !url.contains(|c: char| c.is_whitespace() || c.is_control() || "<>".contains(c))
}

/// One item of a list: the sentence with its date, and where it is from.
fn quoted(sentence: &Sentence) -> String {
    let address = match (&sentence.url, &sentence.source) {
        (Some(url), _) if can_link_to(url) => format!(" <{url}>"),
        (Some(place), _) | (None, Some(place)) => format!(" ({})", escaped(place)),
        (None, None) => String::new(),
    };
    let date = sentence.time.map_or("undated".into(), |time| time.date().to_string());
    format!("- {date}: {}{address}\n", escaped(&sentence.text))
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

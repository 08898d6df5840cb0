//! Findings as a Markdown briefing, by pair.

use super::findings::{headline, sides};
use crate::catalog::prose::count;
use crate::platform::printable;
use crate::query::{Drift, DriftFilter, Sentence};

/// The briefing. Pairs come in the order of their strongest finding, and their findings by time.
pub fn markdown(reports: &[Drift], filter: &DriftFilter) -> String {
    let mut pairs = Vec::<Vec<&Drift>>::new();
    let mut places = rustc_hash::FxHashMap::default();
    for report in reports {
        let place = *places.entry((&report.a, &report.b)).or_insert(pairs.len());
        pairs.resize_with(pairs.len().max(place + 1), Vec::new);
        pairs[place].push(report);
    }
    let bounds = [(" since", filter.since), (" until", filter.until)];
    let period: String = bounds
        .iter()
        .filter_map(|(word, time)| Some(format!("{word} {}", time.as_ref()?)))
        .collect();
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

fn quoted(sentence: &Sentence) -> String {
    let is_web =
        |url: &&String| ["http://", "https://"].iter().any(|scheme| url.starts_with(scheme));
    let is_safe = |url: &&String| {
        !url.contains(|c: char| c.is_whitespace() || c.is_control() || "<>".contains(c))
    };
    let address = match sentence.url.as_ref().filter(is_web).filter(is_safe) {
        Some(url) => format!(" <{url}>"),
        None => sentence
            .url
            .as_ref()
            .or(sentence.source.as_ref())
            .map_or_else(String::new, |place| format!(" ({})", escaped(place))),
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

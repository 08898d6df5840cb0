//! A briefing as one page of HTML that loads nothing else, so that it can be mailed.
//!
//! Invariant: text from documents is escaped, and only addresses on the web become links.

use super::content::{Briefing, BriefingItem, Provenance, date, origin};
use crate::catalog::prose::grouped;
use crate::platform::printable;
use crate::query::Sentence;

const STYLE: &str = "body{font:16px/1.5 system-ui,sans-serif;max-width:44rem;margin:2rem auto;\
    padding:0 1rem}h2{border-bottom:1px solid #bbb;margin-top:2rem}h3{margin-bottom:0}\
    p,ul{margin:.3rem 0}ul{color:#555;font-size:.9rem}";

/// The page of `briefing`.
pub fn html(Briefing { title, summary, sections }: &Briefing) -> String {
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n\
         <style>{STYLE}</style>\n<h1>{title}</h1>\n<p>{summary}</p>\n"
    );
    for section in sections {
        page += &format!("<h2>{}</h2>\n", section.title);
        page.extend(section.stories.iter().map(story));
        if section.more > 0 {
            page += &format!("<p>And {} more.</p>\n", grouped(section.more));
        }
    }
    page + "</html>\n"
}

fn story(story @ BriefingItem { headline, details, .. }: &BriefingItem) -> String {
    let title = &story.title();
    let mut text = format!("<h3>{}</h3>\n", escaped(title));
    text.extend(headline.iter().map(quoted));
    text += "<ul>\n";
    for (label, detail) in details {
        text += &format!("<li><b>{label}:</b> {}</li>\n", escaped(detail));
    }
    text + "</ul>\n"
}

fn quoted(sentence: &Sentence) -> String {
    let address = match origin(sentence) {
        Some(Provenance::Link(url)) => format!(" <a href=\"{}\">Source</a>", escaped(url)),
        Some(Provenance::Text(place)) => format!(" ({})", escaped(place)),
        None => String::new(),
    };
    format!("<p dir=\"auto\">{}: {}{address}</p>\n", date(sentence), escaped(&sentence.text))
}

fn escaped(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

//! The main text of a web page.

use dom_query::Document as Dom;
use dom_smoothie::{Config, Readability, TextMode};

use crate::Document;

/// A page nested deeper than this is refused, since parsing it takes quadratic time.
const DEEPEST: usize = 512;

/// The title and main text of `html`.
pub fn page(html: &str) -> Result<Document, String> {
    if nesting(html) > DEEPEST {
        return Err(format!("the page's elements are nested more than {DEEPEST} deep"));
    }
    let dom = Dom::from(html);
    dom.select("script, style, noscript, template, nav, aside, body > header, body > footer")
        .remove();
    let title = dom.select("head title").text().to_string();
    let all = dom.select("body").formatted_text().to_string();
    let config = Config { text_mode: TextMode::Formatted, ..Config::default() };
    // Telling main text from the rest needs a page of some length; a short one is taken whole.
    let reader = Readability::with_document(dom, None, Some(config))
        .ok()
        .filter(Readability::is_probably_readable);
    let main = reader
        .and_then(|mut reader| reader.parse().ok())
        .map(|article| article.text_content.to_string());
    Ok(Document { title: Some(title), ..Document::new(main.unwrap_or(all)) })
}

/// The depth of the elements that must be closed, judged by their tags alone.
fn nesting(html: &str) -> usize {
    let nests = [
        "div",
        "span",
        "table",
        "ul",
        "ol",
        "dl",
        "section",
        "article",
        "blockquote",
        "font",
        "b",
        "i",
        "em",
        "strong",
    ];
    let depths = html.split('<').scan(0_usize, |depth, tag| {
        let (closes, tag) = tag.strip_prefix('/').map_or((false, tag), |tag| (true, tag));
        let name = tag.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        if nests.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            *depth = if closes { depth.saturating_sub(1) } else { *depth + 1 };
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

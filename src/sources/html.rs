//! The main text of a web page.
//!
//! No page that is nested deeper than a fixed limit is searched for text, so that the time a page
//! takes stays in proportion to its size.

use dom_query::Document as Dom;
use dom_smoothie::{Config, Readability, TextMode};

use super::encoding;
use crate::records::Document;

/// A page nested deeper than this is refused, since parsing it takes quadratic time.
const DEEPEST: usize = 512;

/// The elements that never hold a page's own text.
const NOT_CONTENT: &str =
    "script, style, noscript, template, nav, aside, body > header, body > footer";

/// The elements that need no closing tag.
const NEVER_NESTED: &str = "a area base br col embed hr img input link meta param source track wbr p li dd dt td th tr option";

/// The elements of SVG and MathML that usually close themselves.
const SHAPES: &str =
    "path circle rect line polygon polyline ellipse use stop g defs animate mspace";

/// The title and main text of `html`.
pub fn page(html: &str) -> Result<Document, String> {
    let dom = parse(html)
        .ok_or_else(|| format!("the page's elements are nested more than {DEEPEST} deep"))?;
    dom.select(NOT_CONTENT).remove();
    let title = dom.select("head title").text().to_string();
    let whole = dom.select("body").formatted_text().to_string();
    // Telling main text from the rest needs a page of some length; a short one is taken whole.
    let text = article(dom).unwrap_or(whole);
    Ok(Document { title: Some(title), ..Document::new(text) })
}

/// The text of the page's article, if one can be told from the rest.
fn article(dom: Dom) -> Option<String> {
    let config = Config { text_mode: TextMode::Formatted, ..Config::default() };
    let mut reader = Readability::with_document(dom, None, Some(config)).ok()?;
    if !reader.is_probably_readable() {
        return None;
    }
    Some(reader.parse().ok()?.text_content.to_string())
}

/// The text of a piece of HTML, without the elements that `unwanted` selects.
#[cfg(feature = "web")]
pub fn text_of(html: &str, unwanted: &str) -> String {
    let Some(dom) = parse(html) else { return String::new() };
    dom.select("script, style").remove();
    // An empty selector is not valid.
    if !unwanted.is_empty() {
        dom.select(unwanted).remove();
    }
    dom.select("body").formatted_text().to_string()
}

/// Whether `text` starts as a web page does.
pub fn starts_as_page(text: &str) -> bool {
    const DOCTYPE: &str = "<!doctype html";
    let start: String = text.trim_start().chars().take(DOCTYPE.len()).collect();
    let start = start.to_lowercase();
    start.starts_with(DOCTYPE) || start.starts_with("<html")
}

/// The document in a body of this content type, unless it is neither HTML nor plain text.
pub fn document(body: &[u8], content_type: &str) -> Option<Result<Document, String>> {
    // Decoding waits for the media type, since archives are full of images.
    let text = || encoding::decode(body, encoding::of_page(body, content_type)).into_owned();
    let media_type = content_type.split(';').next().unwrap_or("").trim().to_lowercase();
    match &*media_type {
        "text/html" | "application/xhtml+xml" => Some(page(&text())),
        "" if starts_as_page(&text()) => Some(page(&text())),
        "" | "text/plain" | "text/markdown" => Some(Ok(Document::new(text()))),
        _ => None,
    }
}

/// The tree of `html`, unless it is too deep.
fn parse(html: &str) -> Option<Dom> {
    // The tags tell the depth cheaply but roughly, which spares the parser the worst pages.
    if nesting(html) > DEEPEST {
        return None;
    }
    // The tree tells it exactly.
    let dom = Dom::from(html);
    let is_shallow =
        dom.root().descendants_it().all(|node| node.ancestors_it(None).nth(DEEPEST).is_none());
    is_shallow.then_some(dom)
}

/// The depth of the elements that must be closed, judged by their tags alone.
fn nesting(html: &str) -> usize {
    let html = html.to_ascii_lowercase();
    let mut rest = &*html;
    let mut open = Vec::new();
    let mut deepest = 0;
    while deepest <= DEEPEST
        && let Some((_, tag)) = rest.split_once('<')
    {
        let is_closing = tag.starts_with('/');
        let name = element_name(tag);
        // What looks like a tag in a comment, a script or a style sheet is none.
        let skip_past = match name {
            _ if tag.starts_with("!--") => Some("-->"),
            "script" if !is_closing => Some("</script"),
            "style" if !is_closing => Some("</style"),
            _ => None,
        };
        if let Some(end) = skip_past {
            rest = tag.split_once(end).map_or("", |(_, after)| after);
            continue;
        }
        rest = tag;
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            continue;
        }
        // Drawings have other rules: there a shape can close itself, and anything else nests.
        let is_drawing = open.iter().any(|&name| name == "svg" || name == "math");
        let stands_alone = if is_drawing {
            !is_closing && is_closed_shape(name, tag)
        } else {
            is_listed(NEVER_NESTED, name)
        };
        if stands_alone {
            continue;
        }
        if !is_closing {
            open.push(name);
            deepest = deepest.max(open.len());
        } else if let Some(at) = open.iter().rposition(|&opened| opened == name) {
            // Closing an element closes all that were left open within it.
            open.truncate(at);
        }
    }
    deepest
}

/// The name at the start of `tag`, which is the text after a `<`.
fn element_name(tag: &str) -> &str {
    let named = tag.strip_prefix('/').unwrap_or(tag);
    let end = named.find(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    &named[..end.unwrap_or(named.len())]
}

/// Whether `tag` is a shape or one of SVG's `fe` filters, and closes itself.
fn is_closed_shape(name: &str, tag: &str) -> bool {
    let is_shape = name.starts_with("fe") || is_listed(SHAPES, name);
    is_shape && tag.split('<').next().is_some_and(|own| own.contains("/>"))
}

fn is_listed(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nesting_counts_any_element_and_nothing_in_scripts() {
        for deep in ["<center>", "<svg><link>", "<svg><div/>", "<li><dd>"] {
            assert!(page(&deep.repeat(600)).is_err(), "{deep}");
        }
        assert!(page(&format!("<svg>{}</svg>", "<path/>".repeat(600))).is_ok());
        assert!(
            page(&format!(
                "<script>{}</script>{}",
                "a<b.length;".repeat(600),
                "<div><u>x</div>".repeat(600)
            ))
            .is_ok()
        );
    }

    #[test]
    fn the_character_set_comes_from_the_header_or_the_page() {
        let text = |body: &[u8], header| {
            document(body, header).unwrap().unwrap().checked().unwrap().text.unwrap()
        };
        assert_eq!(text(b"<p>\xcc\xe8\xf0", "text/html; charset=windows-1251"), "Мир");
        assert_eq!(text(b"<meta charset=\"windows-1251\"><p>\xcc\xe8\xf0", "text/html"), "Мир");
        assert!(document(b"x", "image/png").is_none());
    }
}

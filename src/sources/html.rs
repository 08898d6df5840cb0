//! The main text of a web page.

use dom_query::Document as Dom;
use dom_smoothie::{Config, Readability, TextMode};
use encoding_rs::Encoding;

use crate::records::Document;

/// A page nested deeper than this is refused, since parsing it takes quadratic time.
const DEEPEST: usize = 512;

/// The title and main text of `html`.
pub fn page(html: &str) -> Result<Document, String> {
    let dom = parse(html)
        .ok_or_else(|| format!("the page's elements are nested more than {DEEPEST} deep"))?;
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

/// The text of a piece of HTML, without the elements that `unwanted` selects.
pub fn text_of(html: &str, unwanted: &str) -> String {
    let Some(dom) = parse(html) else { return String::new() };
    ["script, style", unwanted]
        .iter()
        .filter(|selector| !selector.is_empty())
        .for_each(|selector| dom.select(selector).remove());
    dom.select("body").formatted_text().to_string()
}

/// Whether `text` starts as a web page does.
pub fn starts_as_page(text: &str) -> bool {
    let start: String = text.trim_start().chars().take(14).collect::<String>().to_lowercase();
    start.starts_with("<!doctype html") || start.starts_with("<html")
}

/// The character set that a header or a `meta` element in `text` names.
pub fn charset(text: &str) -> Option<&'static Encoding> {
    let text = text.to_lowercase();
    let name = text.split_once("charset")?.1.trim_start_matches([' ', '=', '"', '\'']);
    Encoding::for_label(
        name.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).next()?.as_bytes(),
    )
}

/// `body` in the character set of its byte-order mark, its header or its `meta` element.
fn decode(body: &[u8], content_type: &str) -> String {
    let declared = || {
        charset(&String::from_utf8_lossy(&body[..body.len().min(2048)]))
            .map(Encoding::output_encoding)
    };
    let encoding =
        Encoding::for_bom(body).map(|found| found.0).or(charset(content_type)).or_else(declared);
    encoding.map_or_else(|| super::input::decoded(body), |encoding| encoding.decode(body).0.into())
}

/// The document in a body of this content type, unless it is neither HTML nor plain text.
pub fn document(body: &[u8], content_type: &str) -> Option<Result<Document, String>> {
    let (header, text) = (content_type.to_lowercase(), || decode(body, content_type));
    match header.split(';').next().unwrap_or("").trim() {
        "text/html" | "application/xhtml+xml" => Some(page(&text())),
        "" if starts_as_page(&text()) => Some(page(&text())),
        "" | "text/plain" | "text/markdown" => Some(Ok(Document::new(text()))),
        _ => None,
    }
}

/// The tree of `html`, unless it is too deep. The tags tell that cheaply but roughly, and the tree
/// exactly.
fn parse(html: &str) -> Option<Dom> {
    let dom = (nesting(html) <= DEEPEST).then(|| Dom::from(html))?;
    let is_shallow =
        dom.root().descendants_it().all(|node| node.ancestors_it(None).nth(DEEPEST).is_none());
    is_shallow.then_some(dom)
}

/// The depth of the elements that must be closed, judged by their tags alone.
fn nesting(html: &str) -> usize {
    const NEVER_NESTED: &str = "a area base br col embed hr img input link meta param source track wbr p li dd dt td th tr option";
    const SHAPES: &str =
        "path circle rect line polygon polyline ellipse use stop g defs animate mspace";
    let lists = |names: &str, name: &str| names.split(' ').any(|known| known == name);
    let closes_itself = |tag: &str| tag.split('<').next().is_some_and(|tag| tag.contains("/>"));
    let (html, mut open, mut deepest) = (html.to_ascii_lowercase(), Vec::new(), 0);
    let mut rest = &*html;
    while let Some((_, tag)) = rest.split_once('<').filter(|_| deepest <= DEEPEST) {
        let (closes, named) = tag.strip_prefix('/').map_or((false, tag), |tag| (true, tag));
        let name = &named
            [..named.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(named.len())];
        let past = |end: &str| tag.split_once(end).map_or("", |(_, after)| after);
        let is_drawing = open.iter().any(|&name| name == "svg" || name == "math");
        rest = match name {
            _ if tag.starts_with("!--") => past("-->"),
            "script" if !closes => past("</script"),
            "style" if !closes => past("</style"),
            _ if !name.starts_with(|c: char| c.is_ascii_alphabetic()) => tag,
            // Drawings have other rules: there a shape can close itself, and anything else nests.
            _ if is_drawing
                && !closes
                && (name.starts_with("fe") || lists(SHAPES, name))
                && closes_itself(tag) =>
            {
                tag
            }
            _ if !is_drawing && lists(NEVER_NESTED, name) => tag,
            _ if closes => {
                open.truncate(open.iter().rposition(|&known| known == name).unwrap_or(open.len()));
                tag
            }
            _ => {
                open.push(name);
                tag
            }
        };
        deepest = deepest.max(open.len());
    }
    deepest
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

//! The main text of a web page.
//!
//! No page that is nested deeper than a fixed limit is searched for text, so that the time a page
//! takes stays in proportion to its size.

use dom_query::Document as Dom;
use dom_smoothie::{Config, Readability, TextMode};

use super::xml::{XmlTag, root, tags, unescape};
use super::{dates, encoding};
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

/// The elements that start a line of their own. Their end tags show that a field holds HTML.
const BLOCKS: &str = "p div li ul ol tr table blockquote h1 h2 h3 h4 h5 h6 article section";

/// Those whose end tags may be left out, so that a field which starts with one holds HTML too.
const OPEN_ENDED: &str = "p div li ul ol";

/// More of those, which the formatter of text takes for parts of a line.
const OTHER_BLOCKS: &str = "address, aside, center, dd, dt, figcaption, footer, header, summary";

/// The elements that hold no text. A start tag shows HTML too if it names a file.
const EMBEDDED: &str = "img iframe video audio embed";

/// The elements whose end tags show it too. A start tag alone may be prose, as in "a <b and c> d".
const INLINE: &str = "a b i u em strong span font sup sub small code mark cite";

/// Links that are footnote marks.
const NOTE_LINKS: &str = "a[role=doc-noteref], a[rel=footnote], a[href^='#fn'], a[href^='#_ftn'], \
    a[href^='#cite_note'], a[href^='#footnote']";

/// Where a lead paragraph stands apart from the body of an article.
const LEADS: &str = "article header p, .standfirst, .lead, .lede, .dek";

/// The fewest words in an article that is not the main one of its page.
const ARTICLE_WORDS: usize = 25;

/// The fewest words in a lead, and how many matches of [`LEADS`] are tried.
const LEAD_WORDS: usize = 8;
const MOST_LEADS: usize = 4;

/// The title, main text and time of publication of `html`.
pub fn page(html: &str) -> Result<Document, String> {
    let dom = parse(html)
        .ok_or_else(|| format!("the page's elements are nested more than {DEEPEST} deep"))?;
    let time = dates::of_page(&dom);
    dom.select(NOT_CONTENT).remove();
    remove_footnote_marks(&dom);
    let title = dom.select("head title").text().to_string();
    let whole = text_in(&dom.clone(), "");
    let lead = lead(&dom);
    let articles = articles(&dom);
    let text = match (lead, article(dom).map(|main| with_others(main, articles))) {
        (Some(lead), Some(body)) if !body.contains(&lead) => format!("{lead}\n\n{body}"),
        (_, Some(body)) => body,
        // Telling main text from the rest needs a page of some length; a short one is taken whole.
        (_, None) => whole,
    };
    Ok(Document { title: Some(title), time, ..Document::new(text) })
}

/// The sentence above the article that sums it up, which the search for the article often drops.
fn lead(dom: &Dom) -> Option<String> {
    let all = dom.select(LEADS);
    let mut texts =
        all.nodes().iter().take(MOST_LEADS).map(|node| node.formatted_text().to_string());
    texts.find(|text| {
        text.split_whitespace().count() >= LEAD_WORDS && text.ends_with(['.', '!', '?'])
    })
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

/// The text of each article of a page that has several side by side. A teaser has a link for a
/// heading.
fn articles(dom: &Dom) -> Vec<String> {
    let all = dom.select("article");
    let is_own = |article: &&dom_query::NodeRef<'_>| {
        !article
            .ancestors_it(None)
            .any(|outer| outer.is("article, [class*=comment], [class*=related]"))
            && !article.descendants_it().any(|inner| inner.is("h1 a, h2 a, h3 a, a h1, a h2, a h3"))
    };
    let texts =
        all.nodes().iter().filter(is_own).map(|article| article.formatted_text().to_string());
    texts.filter(|text| text.split_whitespace().count() >= ARTICLE_WORDS).collect()
}

/// The `main` text of a page, followed by those of its `articles` that it leaves out.
fn with_others(mut main: String, articles: Vec<String>) -> String {
    if articles.len() < 2 {
        return main;
    }
    for article in articles {
        let longest = article.lines().max_by_key(|line| line.len()).unwrap_or_default();
        if !main.contains(longest.trim()) {
            main = format!("{main}\n\n{article}");
        }
    }
    main
}

/// A mark after a full stop would join two sentences, and one after a name would hide it. Powers
/// and ordinals stay.
fn remove_footnote_marks(dom: &Dom) {
    for raised in dom.select("sup").nodes() {
        let before = raised.prev_sibling().map(|sibling| sibling.text()).unwrap_or_default();
        let text = raised.text();
        let text = text.trim();
        // A unit, as in "km2", is shorter.
        let follows_word =
            before.chars().rev().take(3).filter(|letter| letter.is_alphabetic()).count() == 3;
        let is_mark = raised.descendants_it().any(|node| node.is("a[href*='#']"))
            || text.starts_with('[')
            || before.ends_with(['.', ',', ';', ':', '!', '?', '"', '”', '’'])
            || (follows_word && !text.contains(char::is_lowercase));
        if is_mark {
            raised.remove_from_parent();
        } else if before.ends_with(char::is_numeric) && text.parse::<u8>().is_ok() {
            raised.set_text(format!("^{text}"));
        }
    }
    dom.select(NOTE_LINKS).remove();
}

/// The text of a piece of HTML, without the elements that `unwanted` selects.
pub fn text_of(html: &str, unwanted: &str) -> String {
    parse(html).map(|dom| text_in(&dom, unwanted)).unwrap_or_default()
}

/// All the text of a page, with a blank line after each block and each row.
pub fn paragraphs_of(html: &str) -> String {
    let Some(dom) = parse(html) else { return String::new() };
    dom.select("div, tr").rename("p");
    text_in(&dom, "")
}

fn text_in(dom: &Dom, unwanted: &str) -> String {
    dom.select("script, style").remove();
    remove_footnote_marks(dom);
    // An empty selector is not valid.
    if !unwanted.is_empty() {
        dom.select(unwanted).remove();
    }
    dom.select(OTHER_BLOCKS).rename("div");
    dom.select("body").formatted_text().to_string()
}

/// `text` without markup and entities, for a field that may or may not hold HTML.
pub fn plain(text: String) -> String {
    let is_among = |names: &str, tag: &XmlTag<'_>| is_listed(names, &tag.name.to_ascii_lowercase());
    // A start tag alone may be prose about it, as in "use the <table> element".
    let is_block = |tag: XmlTag<'_>| tag.is_end() && is_among(BLOCKS, &tag);
    let opens_with_block =
        text.starts_with('<') && root(&text).is_some_and(|tag| is_among(OPEN_ENDED, &tag));
    let is_inline = |tag: XmlTag<'_>| match tag.is_end() {
        true => is_among(INLINE, &tag) || is_among(EMBEDDED, &tag),
        false => {
            is_among(EMBEDDED, &tag)
                && tag.attribute("src").is_some_and(|source| source.contains(['.', '/']))
        }
    };
    let html = if opens_with_block
        || tags(&text).any(is_block)
        || tags(&text).filter(|tag| tag.is("p")).count() > 1
    {
        parse(&with_bare_brackets_escaped(&text))
    } else if tags(&text).any(|tag| tag.is("br")) {
        // Its blank lines are all that parts its paragraphs.
        parse(&with_bare_brackets_escaped(&text).replace("\n\n", "<br><br>"))
    } else if tags(&text).any(is_inline) {
        // With no blocks, its line ends are meant.
        parse(&with_bare_brackets_escaped(&text).replace('\n', "<br>"))
    } else {
        None
    };
    match html {
        Some(dom) => text_in(&dom, ""),
        None if is_escaped_markup(&text) => plain(unescape(&text).into()),
        None if text.contains('&') => unescape(&text).into(),
        None => text,
    }
}

/// Whether `text` is HTML that was escaped once or twice more. Only a paragraph or a link tells
/// that, since prose may quote another tag.
fn is_escaped_markup(text: &str) -> bool {
    let has = |end: &str| {
        ["&lt;", "&amp;lt;"].iter().any(|start| text.contains(&format!("{start}{end}")))
    };
    text.contains("lt;/")
        && !text.contains('<')
        && (has("/p&") || has("/div&") || (has("a href") && has("/a&")))
}

/// `html` with an entity for each `<` that no `>` closes, as in "if a<b then stop". A parser would
/// take all the words after it for a tag.
fn with_bare_brackets_escaped(html: &str) -> String {
    let mut parts = html.split('<');
    let mut escaped = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_markup = part.contains('>') || part.contains("=\"") || part.starts_with('!');
        escaped += if is_markup { "<" } else { "&lt;" };
        escaped += part;
    }
    escaped
}

/// Whether `text` starts as a web page does.
pub fn starts_as_page(text: &str) -> bool {
    const DOCTYPE: &str = "<!doctype html";
    let start: String = text.trim_start().chars().take(DOCTYPE.len()).collect();
    start.eq_ignore_ascii_case(DOCTYPE) || root(text).is_some_and(|tag| tag.is("html"))
}

fn media_type(content_type: &str) -> String {
    content_type.split(';').next().unwrap_or("").trim().to_lowercase()
}

/// Whether a body of this content type may be HTML or plain text.
pub fn may_be_text(content_type: &str) -> bool {
    ["", "text/html", "application/xhtml+xml", "text/plain", "text/markdown"]
        .contains(&&*media_type(content_type))
}

/// The document in a body of this content type, unless it is neither HTML nor plain text.
pub fn document(body: &[u8], content_type: &str) -> Option<Result<Document, String>> {
    // Decoding waits for the media type, since archives are full of images.
    if !may_be_text(content_type) {
        return None;
    }
    let text = encoding::decode(body, encoding::of_page(body, content_type));
    match &*media_type(content_type) {
        "" if !encoding::is_text(&text) => None,
        _ if !encoding::is_text(&text) => Some(Err("its body is not text".into())),
        "" if starts_as_page(&text) => Some(page(&text)),
        stated if stated.contains("html") => Some(page(&text)),
        _ => Some(Ok(Document::new(text))),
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
    is_shape && tag.split('<').next().is_some_and(|opening| opening.contains("/>"))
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

//! The fields that a Markdown file has in YAML before its text.

use yaml_rust2::parser::{Event, Parser};

/// The plain fields in the front matter of `text`, and the text after it, if it has any.
pub fn split(text: &str) -> Option<(Vec<(String, String)>, &str)> {
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut end = start;
    for line in lines {
        if matches!(line.trim_end(), "---" | "...") {
            return Some((fields(&text[start..end])?, &text[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

/// The keys of a mapping that have a plain value. Events are read and no tree is built, since a few
/// aliases can stand for a tree of any size.
fn fields(yaml: &str) -> Option<Vec<(String, String)>> {
    let mut parser = Parser::new_from_str(yaml);
    let mut depth = 0;
    // Keys and values take turns, and one that is not plain is absent.
    let mut items = Vec::new();
    loop {
        match (parser.next_token().ok()?.0, depth) {
            (Event::StreamEnd, _) => break,
            // Between two rules there may be prose too.
            (Event::Scalar(..) | Event::SequenceStart(..), 0) => return None,
            (Event::Scalar(text, ..), 1) => items.push(Some(text)),
            (Event::Alias(_), 1) => items.push(None),
            (Event::MappingStart(..) | Event::SequenceStart(..), _) => {
                items.extend((depth == 1).then_some(None));
                depth += 1;
            }
            (Event::MappingEnd | Event::SequenceEnd, _) => depth -= 1,
            _ => {}
        }
    }
    let is_filled = |(_, value): &(String, String)| !matches!(&**value, "~" | "null");
    let pairs = items.chunks_exact(2).filter_map(|pair| pair[0].clone().zip(pair[1].clone()));
    Some(pairs.filter(is_filled).collect())
}

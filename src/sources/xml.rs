//! Finds elements in XML that may be far from well formed, as feeds are.
//!
//! An element's content is taken as the text up to its end tag, and is not parsed. So a stray
//! ampersand, an unclosed `<br>` or raw markup inside it costs nothing.
//!
//! Invariant: the time is in proportion to the text, whatever that holds.

use std::borrow::Cow;

const CDATA: [&str; 2] = ["<![CDATA[", "]]>"];

/// What holds no tags, by its start and its end.
const OPAQUE: [[&str; 2]; 5] =
    [["<!--", "-->"], CDATA, ["<?", ">"], ["<script", "</script"], ["<style", "</style"]];

/// Among the children of one element, an end tag is sought in vain at most so many times.
const MOST_UNCLOSED: usize = 64;

/// A start tag or an end tag.
#[derive(Clone, Copy)]
pub struct Tag<'a> {
    /// With any prefix.
    pub name: &'a str,
    is_end: bool,
    /// What stands between its name and its `>`.
    attributes: &'a str,
    /// Where it starts and ends in the text.
    start: usize,
    end: usize,
}

impl<'a> Tag<'a> {
    /// Its prefix, which may be empty, and the rest of its name.
    pub fn split_name(&self) -> (&'a str, &'a str) {
        self.name.split_once(':').unwrap_or(("", self.name))
    }

    /// Whether it starts an element with this name, whatever the prefix and the case.
    pub fn is(&self, name: &str) -> bool {
        !self.is_end && self.split_name().1.eq_ignore_ascii_case(name)
    }

    /// Whether it is an end tag.
    pub fn is_end(&self) -> bool {
        self.is_end
    }

    /// The value of an attribute, whatever the case of its `name`.
    pub fn attribute(&self, name: &str) -> Option<Cow<'a, str>> {
        let mut rest = self.attributes;
        while let Some((before, after)) = rest.split_once('=') {
            let after = after.trim_start();
            let (value, next) = match after.chars().next()? {
                quote @ ('"' | '\'') => after[1..].split_once(quote).unwrap_or((&after[1..], "")),
                _ => after.split_once(char::is_whitespace).unwrap_or((after, "")),
            };
            if before
                .split_whitespace()
                .next_back()
                .is_some_and(|own| own.eq_ignore_ascii_case(name))
            {
                return Some(html_escape::decode_html_entities(value.trim()));
            }
            rest = next;
        }
        None
    }
}

/// The tags of `text`, outside comments, scripts and character data.
#[derive(Clone)]
pub struct Tags<'a> {
    text: &'a str,
    at: usize,
}

/// The tags of `text`.
pub fn tags(text: &str) -> Tags<'_> {
    Tags { text, at: 0 }
}

impl<'a> Iterator for Tags<'a> {
    type Item = Tag<'a>;

    fn next(&mut self) -> Option<Tag<'a>> {
        loop {
            let start = self.at + self.text[self.at..].find('<')?;
            let rest = &self.text[start..];
            self.at = start + 1;
            if let Some(length) = opaque_length(rest) {
                self.at = start + length;
                continue;
            }
            let is_end = rest.starts_with("</");
            let named = &rest[1 + usize::from(is_end)..];
            // A tag holds no `<`, so one in running text swallows nothing.
            let within = &named[..named.find('<').unwrap_or(named.len())];
            let Some(close) = tag_end(within).filter(|_| within.starts_with(char::is_alphabetic))
            else {
                continue;
            };
            let is_delimiter = |letter: char| letter.is_whitespace() || "/>".contains(letter);
            let (name, attributes) =
                within[..close].split_at(within.find(is_delimiter).unwrap_or(close));
            self.at = self.text.len() - named.len() + close + 1;
            return Some(Tag { name, is_end, attributes, start, end: self.at });
        }
    }
}

/// The length of the comment or the like at the start of `text`, if one is there.
fn opaque_length(text: &str) -> Option<usize> {
    let starts_with =
        |start: &str| text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    let [start, end] = OPAQUE.into_iter().find(|[start, _]| starts_with(start))?;
    let bytes = &text.as_bytes()[start.len()..];
    let found = bytes.windows(end.len()).position(|own| own.eq_ignore_ascii_case(end.as_bytes()));
    Some(found.map_or(text.len(), |at| start.len() + at + end.len()))
}

/// Where the `>` of a tag is: the first outside quotes, or if these do not close, the first of all.
fn tag_end(tag: &str) -> Option<usize> {
    let mut quote = None;
    for (at, byte) in tag.bytes().enumerate() {
        match (byte, quote) {
            (b'>', None) => return Some(at),
            (b'"' | b'\'', None) => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
    }
    tag.find('>')
}

/// An element, with its content as it is written.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub tag: Tag<'a>,
    pub content: &'a str,
}

/// The outermost elements of `text`. One without an end tag has only its first text, and its
/// children count as outermost too. So do those of the elements that are named as `wrappers`.
pub fn elements<'a>(text: &'a str, wrappers: &[&str]) -> Vec<Element<'a>> {
    let mut all = Vec::new();
    let mut unclosed = 0;
    let mut tags = tags(text);
    while let Some(tag) = tags.next() {
        if tag.is_end || wrappers.iter().any(|name| tag.is(name)) {
            continue;
        }
        let may_close = !tag.attributes.ends_with('/') && unclosed < MOST_UNCLOSED;
        // The next of its kind ends an element too, since none that is read here holds its own kind.
        let is_same = |other: &Tag<'_>| other.name.eq_ignore_ascii_case(tag.name);
        let end = match may_close.then(|| tags.clone().find(is_same)) {
            Some(Some(other)) if other.is_end || tag.is("item") || tag.is("entry") => other.start,
            sought => {
                unclosed += usize::from(sought.is_some());
                text[tag.end..].find('<').map_or(text.len(), |length| tag.end + length)
            }
        };
        tags.at = end;
        all.push(Element { tag, content: &text[tag.end..end] });
    }
    all
}

impl Element<'_> {
    /// Its content with one level of escaping undone. Raw markup stays.
    pub fn text(&self) -> String {
        let [open, close] = CDATA;
        let mut text = String::new();
        let mut rest = self.content;
        while let Some((escaped, after)) = rest.split_once(open) {
            let (data, next) = after.split_once(close).unwrap_or((after, ""));
            text.extend([&html_escape::decode_html_entities(escaped), data]);
            rest = next;
        }
        (text + &html_escape::decode_html_entities(rest)).trim().into()
    }
}

/// The first tag of a text that starts as XML does.
pub fn root(text: &str) -> Option<Tag<'_>> {
    tags(text).next().filter(|_| text.trim_start().starts_with('<'))
}

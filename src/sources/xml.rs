//! Finds elements in XML that may be far from well formed, as feeds are.
//!
//! An element's content is taken as the text up to its end tag, and is not parsed. So a stray
//! ampersand, an unclosed `<br>` or raw markup inside it costs nothing.
//!
//! Invariant: the time is in proportion to the text, whatever that holds.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;

/// The start and the end of character data.
pub const CDATA: [&str; 2] = ["<![CDATA[", "]]>"];

/// What holds no tags, by its start and its end.
const OPAQUE: [[&str; 2]; 5] =
    [["<!--", "-->"], CDATA, ["<?", ">"], ["<script", "</script"], ["<style", "</style"]];

/// The elements that hold one item of a feed.
const ITEMS: [&str; 2] = ["item", "entry"];

/// Among the children of one element, an end tag is sought in vain at most this many times.
const MOST_UNCLOSED: usize = 64;

/// A start tag or an end tag.
#[derive(Clone, Copy)]
pub struct XmlTag<'a> {
    /// With any prefix.
    pub name: &'a str,
    is_end: bool,
    /// What stands between its name and its `>`.
    attributes: &'a str,
    /// Where it starts and ends in the text.
    start: usize,
    end: usize,
}

impl<'a> XmlTag<'a> {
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
                .is_some_and(|actual| actual.eq_ignore_ascii_case(name))
            {
                return Some(unescape(value.trim()));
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
    /// For each of [`OPAQUE`], whether the rest of the text is known to lack its end.
    is_endless: [bool; OPAQUE.len()],
}

/// The tags of `text`.
pub fn tags(text: &str) -> Tags<'_> {
    Tags { text, at: 0, is_endless: Default::default() }
}

impl<'a> Iterator for Tags<'a> {
    type Item = XmlTag<'a>;

    fn next(&mut self) -> Option<XmlTag<'a>> {
        loop {
            let start = self.at + self.text[self.at..].find('<')?;
            let rest = &self.text[start..];
            self.at = start + 1;
            if let Some(length) = self.opaque_length(rest) {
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
            return Some(XmlTag { name, is_end, attributes, start, end: self.at });
        }
    }
}

impl Tags<'_> {
    /// The length of the comment or the like at the start of `text`, if one is there. One that is
    /// left open ends with the item that it is in, and outside any is only text.
    fn opaque_length(&mut self, text: &str) -> Option<usize> {
        let text = text.as_bytes();
        let has_at = |at: usize, word: &str| {
            let ahead = text.get(at..at + word.len());
            ahead.is_some_and(|letters| letters.eq_ignore_ascii_case(word.as_bytes()))
        };
        let kind = OPAQUE.iter().position(|[start, _]| has_at(0, start))?;
        if self.is_endless[kind] {
            return None;
        }
        let [start, end] = OPAQUE[kind];
        let names_item = |at: usize| {
            let is_whole =
                |name: &&str| !text.get(at + name.len()).is_some_and(u8::is_ascii_alphabetic);
            ITEMS.into_iter().filter(is_whole).any(|name| has_at(at, name))
        };
        // Whole items may be commented out.
        let mut holds_items = false;
        for (at, &byte) in text.iter().enumerate().skip(start.len()) {
            if has_at(at, end) {
                return Some(at + end.len());
            }
            if byte == b'<' {
                holds_items |= names_item(at + 1);
                if !holds_items && has_at(at, "</") && names_item(at + 2) {
                    return Some(at);
                }
            }
        }
        self.is_endless[kind] = true;
        None
    }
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
    pub tag: XmlTag<'a>,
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
        let is_same = |other: &XmlTag<'_>| other.name.eq_ignore_ascii_case(tag.name);
        let end = match may_close.then(|| tags.find(is_same)) {
            Some(Some(other)) if other.is_end || ITEMS.iter().any(|item| tag.is(item)) => {
                other.start
            }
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
            text.extend([&unescape(escaped), data]);
            rest = next;
        }
        (text + &unescape(rest)).trim().into()
    }
}

/// The first tag of a text that starts as XML does.
pub fn root(text: &str) -> Option<XmlTag<'_>> {
    tags(text).next().filter(|_| text.trim_start().starts_with('<'))
}

/// `text` with a character for each two entities that are its halves in UTF-16, if it has any.
fn with_surrogates_joined(text: &str) -> Option<String> {
    fn unit(text: &str) -> Option<(u16, &str)> {
        let body = text.strip_prefix("&#")?;
        let end = body.bytes().take(8).position(|byte| byte == b';')?;
        let number = match body[..end].strip_prefix(['x', 'X']) {
            Some(digits) => u16::from_str_radix(digits, 16),
            None => body[..end].parse(),
        };
        Some((number.ok()?, &body[end + 1..]))
    }
    let mut joined = String::new();
    let mut copied = 0;
    for (at, _) in text.match_indices("&#") {
        if let Some((high @ 0xd800..0xdc00, rest)) = unit(&text[at..])
            && let Some((low @ 0xdc00..0xe000, rest)) = unit(rest)
        {
            joined.extend([&text[copied..at], &String::from_utf16_lossy(&[high, low])]);
            copied = text.len() - rest.len();
        }
    }
    (copied > 0).then(|| joined + &text[copied..])
}

/// `text` without its entities. As in browsers, the numbers 128 to 159 are those of Windows-1252.
pub fn unescape(text: &str) -> Cow<'_, str> {
    let is_windows = |letter: char| ('\u{80}'..='\u{9f}').contains(&letter);
    let meant = |letter: char| match is_windows(letter) {
        true => WINDOWS_1252.decode_without_bom_handling(&[letter as u8]).0.into_owned(),
        false => letter.into(),
    };
    if let Some(joined) = with_surrogates_joined(text) {
        return unescape(&joined).into_owned().into();
    }
    match html_escape::decode_html_entities(text) {
        Cow::Owned(text) if text.contains(is_windows) => text.chars().map(meant).collect(),
        text => text,
    }
}

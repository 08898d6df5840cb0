//! Mail. A message is a document with its subject, date and sender, and its attachments are files.

use std::io::{self, BufRead};

use mail_parser::{Message, MessageParser, MessagePart, MimeHeaders, PartType};
use relflow_core::time::Time;
use rustc_hash::FxHashSet;

use super::content::Content;
use crate::error::{Invalid, Result};
use crate::records::Document;
use crate::sources::container::Container;
use crate::sources::html;
use crate::sources::input::Input;

/// Forwarded messages are followed this deep.
const DEEPEST: usize = 8;

/// Gives each message of a mailbox, and its attachments.
pub fn read_mailbox(input: Input, each: &mut dyn FnMut(Content) -> Result<()>) -> Result<()> {
    let mut container = input.container();
    let place = input.name.clone();
    let mut count = 0;
    let mut message = Vec::new();
    let mut lines = input.into_bytes().split(b'\n').peekable();
    while let Some(line) = lines.next() {
        let line = line.map_err(|cause: io::Error| Invalid::BrokenArchive {
            place: place.clone(),
            record: count.max(1),
            cause: cause.to_string(),
        })?;
        if lines
            .peek()
            .is_some_and(|next| next.as_ref().is_ok_and(|next| starts_message(&line, next)))
        {
            if count > 0 {
                read_message(&message, &mut container, each)?;
            }
            count += 1;
            message.clear();
        } else if count > 0 {
            // A ">" that was put before "From " goes with the other marks of quoting.
            message.extend(line);
            message.push(b'\n');
        }
    }
    if count == 0 {
        return each(Content::Message(Err("no line starts a message with \"From \"".into())));
    }
    read_message(&message, &mut container, each)
}

/// Whether `line` is an envelope, with a header `next`. Many programs leave a body's own "From "
/// unmarked, and the crate's reader would part a message there.
fn starts_message(line: &[u8], next: &[u8]) -> bool {
    let Some(envelope) = line.strip_prefix(b"From ") else { return false };
    let is_sender_alone = !envelope.trim_ascii().contains(&b' ');
    let has_hour = envelope.windows(3).any(|own| matches!(own, [b'0'..=b'9', b':', b'0'..=b'9']));
    let colon = next.iter().position(|&byte| byte == b':');
    let is_header = colon.is_some_and(|end| next[..end].iter().all(u8::is_ascii_graphic));
    is_header && (is_sender_alone || has_hour)
}

/// Gives the message in `bytes`, and its attachments.
pub fn read_message(
    bytes: &[u8],
    container: &mut Container,
    each: &mut dyn FnMut(Content) -> Result<()>,
) -> Result<()> {
    match MessageParser::default().parse(bytes) {
        Some(message) => give(&message, 0, container, each),
        None => each(Content::Message(Err("this is no mail, since it has no headers".into()))),
    }
}

fn give(
    message: &Message<'_>,
    depth: usize,
    container: &mut Container,
    each: &mut dyn FnMut(Content) -> Result<()>,
) -> Result<()> {
    let document = document(message);
    let has_text = document.title.is_some() || !document.body().trim().is_empty();
    if has_text || message.attachment_count() == 0 {
        each(Content::Message(document.clone().checked()))?;
    }
    let mut names = FxHashSet::default();
    for (number, part) in (1..).zip(message.attachments()) {
        if let Some(forwarded) = part.message().filter(|_| depth < DEEPEST) {
            give(forwarded, depth + 1, container, each)?;
        } else if let Some(name) = name_of(part) {
            // Two of one name would replace each other.
            let name = if names.insert(name) { name.into() } else { format!("{number}/{name}") };
            match container.open(&name, || Ok(part.contents())) {
                Ok(Some(file)) => each(Content::File(file.into(), Some(document.clone())))?,
                Ok(None) => {}
                Err(error) => each(Content::Message(Err(error.to_string())))?,
            }
        }
    }
    Ok(())
}

/// What an attachment is called, which tells its kind.
fn name_of<'a>(part: &'a MessagePart<'_>) -> Option<&'a str> {
    part.attachment_name().or(match part.body {
        PartType::Html(_) => Some("attachment.html"),
        _ if part.is_content_type("text", "plain") => Some("attachment.txt"),
        _ if part.is_content_type("application", "pdf") => Some("attachment.pdf"),
        _ => None,
    })
}

fn document(message: &Message<'_>) -> Document {
    let parts = message.text_bodies().filter_map(|part| match &part.body {
        PartType::Text(text) => Some(without_quotes(text)),
        PartType::Html(markup) => Some(html::text_of(markup, "")),
        _ => None,
    });
    let sender = message.from().and_then(|from| from.first());
    let date = message.date().filter(|date| date.is_valid());
    Document {
        id: message.message_id().map(|id| format!("mid:{id}")),
        title: message.subject().map(String::from),
        time: date.map(|date| Time(date.to_timestamp().saturating_mul(1_000_000))),
        source: sender.and_then(|sender| sender.name().or(sender.address())).map(String::from),
        ..Document::new(parts.collect::<Vec<_>>().join("\n\n"))
    }
}

/// `text` without the marks before quoted lines, which would stand within their sentences.
fn without_quotes(text: &str) -> String {
    let lines = text.lines().map(|line| match line.starts_with('>') {
        true => line.trim_start_matches(['>', ' ']),
        false => line,
    });
    lines.collect::<Vec<_>>().join("\n")
}

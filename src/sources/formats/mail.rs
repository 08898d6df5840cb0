//! Mail. A message is a document with its subject, date and sender, and its attachments are files.

use mail_parser::mailbox::mbox::MessageIterator;
use mail_parser::{Message, MessageParser, MimeHeaders, PartType};
use relflow_core::time::Time;

use super::Content;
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
    for message in MessageIterator::new(input.into_bytes()) {
        count += 1;
        let message = message.map_err(|cause| Invalid::BrokenArchive {
            place: place.clone(),
            record: count,
            cause: cause.to_string(),
        })?;
        read_message(message.contents(), &mut container, each)?;
    }
    if count == 0 {
        return each(Content::Message(Err("no line starts a message with \"From \"".into())));
    }
    Ok(())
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
    for part in message.attachments() {
        if let Some(forwarded) = part.message().filter(|_| depth < DEEPEST) {
            give(forwarded, depth + 1, container, each)?;
        } else if let Some(name) = part.attachment_name() {
            match container.open(name, || Ok(part.contents())) {
                Ok(Some(file)) => each(Content::File(file.into(), Some(document.clone())))?,
                Ok(None) => {}
                Err(error) => each(Content::Message(Err(error.to_string())))?,
            }
        }
    }
    Ok(())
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

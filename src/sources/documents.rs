//! Documents from a file.
//!
//! A file is a crawl, a feed, a list of records, a download of articles, a container of other
//! files, or itself one document. Every document that is given out has been checked and has its id.

use super::archive::{self, ArchiveFormat};
use super::document_record::{COLUMNS, document};
use super::fields::{Dialect, Parsed, Record};
use super::formats::{Content, Format};
use super::input::Input;
use super::numbering::{Numbering, PartIds};
use super::record::{is_json, is_object, read_records};
use super::{delimited, downloads, encoding, feed, folders, front_matter, html};
use crate::error::{Error, Result};
use crate::records::{BATCH_BYTES, Batch, Dating, Document, Rejected, size, too_large};

/// Receives each document, or the record that is none.
type Each<'a> = dyn FnMut(Parsed<Document>) -> Result<()> + 'a;

/// Gives each document of `input`, checked and with its id.
pub fn read_documents(
    input: Input,
    dialect: &Dialect,
    mut each: impl FnMut(Parsed<Document>) -> Result<()>,
) -> Result<()> {
    let mut ids = PartIds::default();
    for sheet in delimited::sheets(input, dialect, COLUMNS)? {
        ids.start(&sheet.path().unwrap_or_else(|| sheet.name.clone()));
        read_file(sheet, dialect, &mut |record| each(ids.distinct(record)))?;
    }
    Ok(())
}

fn read_file(mut input: Input, dialect: &Dialect, each: &mut Each<'_>) -> Result<()> {
    for format in [ArchiveFormat::Warc, ArchiveFormat::Arc] {
        if input.starts_with(format.magic())? {
            return archive::read(format, input, each);
        }
    }
    let file = OneFile { name: input.name.clone(), path: input.path() };
    let is_records = is_named_as_records(&input);
    if !is_records && let Some(format) = Format::of(&mut input)? {
        return read_format(format, input, &file, dialect, each);
    }
    let start = if is_records { String::new() } else { input.start()? };
    if feed::starts_as_feed(&start) || matches!(&*input.extension, "rss" | "atom") {
        return read_feed(input.all_bytes()?, &file, each);
    }
    if input.extension.contains("htm") || html::starts_as_page(&start) {
        return match input.all_bytes()? {
            Some(bytes) if bytes.trim_ascii().is_empty() => Ok(()),
            bytes => file.give_page(bytes, each),
        };
    }
    if input.peek(1)?.is_empty() {
        Ok(())
    } else if is_json_feed(&mut input)? {
        read_feed(input.rest()?.map(String::into_bytes), &file, each)
    } else if has_records(&mut input, dialect)? {
        read_list(input, dialect, each)
    } else {
        file.give_text(input.rest()?.ok_or_else(too_large), dialect, each)
    }
}

fn read_list(input: Input, dialect: &Dialect, each: &mut Each<'_>) -> Result<()> {
    let (name, notes) = (input.name.clone(), input.notes.clone());
    let partitions = folders::partitions(&name);
    let parse = |mut record: Record<'_>| {
        record.complete_with(&partitions);
        document(record, &|remark| notes.add(&name, remark))
    };
    read_records(input, dialect, COLUMNS, parse, each)
}

fn read_format(
    format: Format,
    input: Input,
    file: &OneFile,
    dialect: &Dialect,
    each: &mut Each<'_>,
) -> Result<()> {
    let mut ids = PartIds::default();
    format.read(input, &mut |content| match content {
        Content::Text(text) => file.give_text(text, dialect, each),
        Content::Message(message) => each(message.map_err(|cause| file.rejected(cause))),
        Content::File(member, message) => {
            let (name, path) = (member.name.clone(), member.path());
            ids.start(path.as_ref().unwrap_or(&name));
            let mut is_refused = false;
            let mut give = |record: Parsed<Document>| {
                let record = record.map(|own| attached(own, path.as_deref(), message.as_ref()));
                each(ids.distinct(record)).inspect_err(|_| is_refused = true)
            };
            match read_documents(*member, dialect, &mut give as &mut Each<'_>) {
                // A file that cannot be read costs no other.
                Err(Error::Invalid(cause)) if !is_refused => {
                    each(Err(Rejected::new(&name, 0, cause.to_string(), "")))
                }
                outcome => outcome,
            }
        }
    })
}

/// `document` as part of the `message` that its file at `path` is attached to, if there is one.
fn attached(mut document: Document, path: Option<&str>, message: Option<&Document>) -> Document {
    let Some(message) = message else { return document };
    // Many messages of a mailbox may have an attachment of one name.
    if let Some(path) = path.filter(|path| document.id.as_deref() == Some(path)) {
        let own = message.clone().checked().ok().and_then(|message| message.id);
        document.id = Some(format!("{path}#{}", own.unwrap_or_default()));
    }
    Document { time: document.time.or(message.time), ..document }
}

/// A file that is read whole.
struct OneFile {
    /// What messages call it.
    name: String,
    /// What it is known by, if it lies somewhere.
    path: Option<String>,
}

impl OneFile {
    fn rejected(&self, cause: String) -> Rejected {
        Rejected::new(&self.name, 0, cause, "")
    }

    /// Gives the `document` that this file is.
    fn give(&self, document: Result<Document, String>, each: &mut Each<'_>) -> Result<()> {
        let known = |document: Document| {
            let source = document.source.clone().or(self.path.clone());
            Document { source, id: self.path.clone(), ..document }.checked()
        };
        each(document.and_then(known).map_err(|cause| self.rejected(cause)))
    }

    fn give_articles(&self, articles: Vec<Document>, each: &mut Each<'_>) -> Result<()> {
        (1..).zip(articles).try_for_each(|(number, article)| {
            each(
                article
                    .checked()
                    .map_err(|cause| self.rejected(format!("article {number}: {cause}"))),
            )
        })
    }

    /// Gives the articles in its `text`, or else that as one document.
    fn give_text(
        &self,
        text: Result<String, String>,
        dialect: &Dialect,
        each: &mut Each<'_>,
    ) -> Result<()> {
        let text = text.and_then(|text| require_text(&text).map(|()| text));
        match text.as_deref().ok().and_then(downloads::articles) {
            Some(articles) => self.give_articles(articles, each),
            None => self.give(text.and_then(|text| with_front_matter(text, dialect)), each),
        }
    }

    /// The same for a page. Its `bytes` are absent if there were too many.
    fn give_page(&self, bytes: Option<Vec<u8>>, each: &mut Each<'_>) -> Result<()> {
        let Some(bytes) = bytes else { return self.give(Err(too_large()), each) };
        let stated = encoding::content_type_of_saved(&bytes);
        let page = encoding::decode(&bytes, encoding::of_page(&bytes, stated));
        // This spares most pages a second parse.
        let may_be_download =
            ["Document", "DOCUMENT", "Dokument"].iter().any(|word| page.contains(word));
        match may_be_download.then(|| downloads::articles(&html::paragraphs_of(&page))).flatten() {
            Some(articles) => self.give_articles(articles, each),
            None => self.give(require_text(&page).and_then(|()| html::page(&page)), each),
        }
    }
}

/// The document of `text`, with the title, time and origin that any front matter gives.
fn with_front_matter(text: String, dialect: &Dialect) -> Result<Document, String> {
    let Some((fields, body)) = front_matter::split(&text) else { return Ok(Document::new(text)) };
    let mut record =
        Record::of(fields.into_iter().map(|(name, value)| (name, value.into())), dialect);
    // Only what describes the text is taken, and this stands in for the text itself.
    record.fields.retain(|(name, _)| !matches!(&**name, "id" | "a" | "b" | "deleted" | "text"));
    record.fields.push(("text".into(), "text".into()));
    let mut about = document(record, &|_| ())?;
    // Web clippers write the page's address there.
    if about.url.is_none() {
        about.url = about.source.take_if(|source| source.starts_with("http"));
    }
    Ok(Document { text: Some(body.into()), given: None, ..about })
}

/// The same as [`read_documents`] a batch at a time, with what there is to remark on the file. What
/// was read before `input` broke off is given all the same.
pub fn read_in_batches(
    input: Input,
    dialect: &Dialect,
    mut each: impl FnMut(Batch) -> Result<()>,
) -> Result<Vec<String>> {
    let notes = input.notes.clone();
    let mut numbering = Numbering::of(&input.name, dialect, 0);
    let mut records = Vec::new();
    let mut bytes = 0;
    let outcome = read_documents(input, dialect, |record| {
        numbering.note(&record);
        bytes += size(&record);
        records.push(record);
        if bytes < BATCH_BYTES {
            return Ok(());
        }
        bytes = 0;
        each(numbering.batch(std::mem::take(&mut records), Dating::AsGiven))
    });
    each(numbering.batch(records, Dating::AsGiven)).and(outcome).map(|()| notes.all())
}

/// Gives the items of the feed that `file` is. Its `bytes` are absent if there were too many.
fn read_feed(bytes: Option<Vec<u8>>, file: &OneFile, each: &mut Each<'_>) -> Result<()> {
    let name = &file.name;
    let parse = |bytes: Vec<u8>| feed::parse(&bytes, encoding::content_type_of_saved(&bytes), None);
    match bytes.ok_or_else(too_large).and_then(parse) {
        Ok(parsed) => {
            parsed.bad_dates(name).into_iter().try_for_each(|report| each(Err(report)))?;
            let items = parsed.into_saved_documents(file.path.as_ref().unwrap_or(name));
            items.into_iter().try_for_each(|item| each(feed::checked(item, name)))
        }
        Err(cause) => {
            each(Err(Rejected::new(name, 0, format!("the feed cannot be read: {cause}"), "")))
        }
    }
}

/// Whether `input` states a version of JSON Feed. A pipe is not waited on for more than a line.
fn is_json_feed(input: &mut Input) -> Result<bool> {
    let lines = input.peek(if input.extension == "json" { 10 } else { 1 })?;
    let states_version = |text: &str| {
        let value = text
            .split_once("\"version\"")
            .map(|(_, after)| after.trim_start_matches([':', ' ', '"']));
        value
            .and_then(|quoted| quoted.split('"').next())
            .is_some_and(|version| version.contains("jsonfeed.org"))
    };
    Ok(lines.iter().any(|line| states_version(&line.text)))
}

fn is_named_as_records(input: &Input) -> bool {
    matches!(&*input.extension, "csv" | "tsv" | "json" | "jsonl" | "ndjson")
}

/// Whether `input` is a list of records, and not one document.
fn has_records(input: &mut Input, dialect: &Dialect) -> Result<bool> {
    if is_named_as_records(input) {
        return Ok(true);
    }
    if matches!(&*input.extension, "md" | "markdown") {
        return Ok(false);
    }
    if is_json(input)? {
        return Ok(true);
    }
    let has_no_ending = input.extension.is_empty();
    if let Some(header) = delimited::header(input, dialect, COLUMNS)? {
        // In a text file, a line like "Title, Author" below other lines is part of the prose.
        return Ok(header.is_table() && (header.is_first() || has_no_ending));
    }
    // A pipe may start with a few broken lines. Naming the format has the JSON reader take it.
    if has_no_ending && input.peek(20)?.iter().any(is_object) {
        input.extension = "jsonl".into();
        return Ok(true);
    }
    Ok(false)
}

fn require_text(text: &str) -> Result<(), String> {
    if text.contains('\0') || text.starts_with("%PDF") {
        return Err("this kind of file is not read; save it as text, PDF, DOCX, HTML or CSV".into());
    }
    Ok(())
}

//! Documents from files and folders.
//!
//! A file is an archive, a feed, a list of records, or itself one document. Every document that is
//! given out has been checked and has its id.

use std::path::{Path, PathBuf};

use relflow_core::time::{DAY, Time};

use super::archive::{self, ArchiveFormat};
use super::fields::{Columns, Dialect, Parsed, Record};
use super::input::{Input, extension, full_path};
use super::numbering::Numbering;
use super::record::{is_json, is_object, read_records};
use super::{delimited, encoding, feed, html};
use crate::error::{Error, Invalid, Result};
use crate::records::{BATCH_BYTES, Batch, Dating, Document, Rejected, size, too_large};

const COLUMNS: Columns = &[&["text"], &["title"], &["id", "deleted"]];

/// A time that is further ahead is a mistake, and no real edit could ever follow it.
const FURTHEST_AHEAD: i64 = 5 * 366 * DAY;

/// The files that are read from a folder.
const KNOWN: &[&str] = &[
    "jsonl", "ndjson", "json", "csv", "tsv", "txt", "text", "md", "html", "htm", "xhtml", "warc",
    "wet", "arc", "rss", "atom", "parquet",
];

/// `path` if it is a file; else the files of known kinds under it, by name, without hidden ones,
/// and how many of other kinds there are.
pub fn files_in(path: &Path) -> Result<(Vec<PathBuf>, usize)> {
    files_where(path, |file| match &*extension(&file.to_string_lossy()) {
        "xml" | "rdf" => Input::open(file)
            .and_then(|mut input| input.start())
            .is_ok_and(|start| feed::starts_as_feed(&start)),
        ending => KNOWN.contains(&ending),
    })
}

/// The same for the files that are `wanted`.
pub fn files_where(path: &Path, wanted: impl Fn(&Path) -> bool) -> Result<(Vec<PathBuf>, usize)> {
    if path == Path::new("-") || !path.metadata().map_err(Error::at(path))?.is_dir() {
        return Ok((vec![path.into()], 0));
    }
    // The folder that was named is read even if it is hidden itself.
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let walk = walkdir::WalkDir::new(path).sort_by_file_name();
    let mut files = Vec::new();
    let mut others = 0;
    for entry in walk.into_iter().filter_entry(is_shown) {
        let path = entry.map_err(Invalid::UnreadableFolder)?.into_path();
        if !path.is_file() {
            continue;
        }
        if wanted(&path) {
            files.push(path);
        } else {
            others += 1;
        }
    }
    Ok((files, others))
}

/// Gives each document of `input`, checked and with its id.
pub fn read_documents(
    mut input: Input,
    dialect: &Dialect,
    mut each: impl FnMut(Parsed<Document>) -> Result<()>,
) -> Result<()> {
    for format in [ArchiveFormat::Warc, ArchiveFormat::Arc] {
        if input.starts_with(format.magic())? {
            return archive::read(format, input, each);
        }
    }
    let start = if is_named_as_records(&input) { String::new() } else { input.start()? };
    if feed::starts_as_feed(&start) || matches!(&*input.extension, "rss" | "atom") {
        return read_feed(input.all_bytes()?, &input.name, each);
    }
    let document = if input.extension.contains("htm") || html::starts_as_page(&start) {
        match input.all_bytes()? {
            Some(bytes) if bytes.trim_ascii().is_empty() => return Ok(()),
            bytes => saved_page(bytes),
        }
    } else if input.peek(1)?.is_empty() {
        return Ok(());
    } else if is_json_feed(&mut input)? {
        return read_feed(input.rest()?.map(String::into_bytes), &input.name, each);
    } else if has_records(&mut input, dialect)? {
        return read_records(input, dialect, COLUMNS, document, each);
    } else {
        input
            .rest()?
            .ok_or_else(too_large)
            .and_then(|text| require_text(&text).map(|()| Document::new(text)))
    };
    let document = document.and_then(|document| {
        let id = full_path(&input.name);
        Document { source: id.clone(), id, ..document }.checked()
    });
    each(document.map_err(|cause| Rejected::new(&input.name, 0, cause, "")))
}

/// The same a batch at a time. What was read before `input` broke off is given all the same.
pub fn read_in_batches(
    input: Input,
    dialect: &Dialect,
    mut each: impl FnMut(Batch) -> Result<()>,
) -> Result<()> {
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
    each(numbering.batch(records, Dating::AsGiven)).and(outcome)
}

/// The document in one JSON object. `id` overrules its own, and `time` dates it if nothing else does.
#[cfg(feature = "kafka")]
pub fn document_in(
    json: &str,
    id: Option<&str>,
    time: Option<Time>,
    dialect: &Dialect,
) -> Result<Document, String> {
    let object: serde_json::Map<_, _> =
        serde_json::from_str(json).map_err(|cause| format!("this is no JSON object: {cause}"))?;
    let named = object.into_iter().map(|(name, value)| (dialect.field(name), value));
    // Of two fields with one name, the first is read.
    let fields = id.map(|id| ("id".into(), id.into())).into_iter().chain(named).collect();
    document(Record { fields, dialect }).map(|read| Document { time: read.time.or(time), ..read })
}

/// Gives the items of the feed called `name`. Its `bytes` are absent if there were too many.
fn read_feed(
    bytes: Option<Vec<u8>>,
    name: &str,
    mut each: impl FnMut(Parsed<Document>) -> Result<()>,
) -> Result<()> {
    let parse = |bytes: Vec<u8>| feed::parse(&bytes, encoding::content_type_of_saved(&bytes), None);
    match bytes.ok_or_else(too_large).and_then(parse) {
        Ok(parsed) => {
            parsed.bad_dates(name).into_iter().try_for_each(|report| each(Err(report)))?;
            let items = parsed.into_saved_documents(&full_path(name).unwrap_or(name.into()));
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
    if input.extension == "md" {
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

/// The document that a page is. Its `bytes` are absent if there were too many.
fn saved_page(bytes: Option<Vec<u8>>) -> Result<Document, String> {
    let bytes = bytes.ok_or_else(too_large)?;
    let text = encoding::decode(
        &bytes,
        encoding::of_page(&bytes, encoding::content_type_of_saved(&bytes)),
    );
    require_text(&text)?;
    html::page(&text)
}

fn require_text(text: &str) -> Result<(), String> {
    if text.contains('\0') || text.starts_with("%PDF") {
        return Err("this is not a text file; save it as text, HTML, CSV or JSON Lines".into());
    }
    Ok(())
}

fn document(mut record: Record<'_>) -> Result<Document, String> {
    let document = Document {
        id: record.text("id")?,
        time: record.time("time")?,
        title: record.text("title")?,
        text: record.text("text")?,
        url: record.text("url")?,
        source: record.text("source")?,
        a: record.text("a")?,
        b: record.text("b")?,
        deleted: record.flag("deleted")?.unwrap_or(false),
        given: None,
    };
    if let Some(time) = document.time.filter(|time| time.0 > Time::now().0 + FURTHEST_AHEAD) {
        return Err(format!("`time`: {time} is far in the future"));
    }
    let lacks_text = document.text.is_none() && document.title.is_none() && !document.deleted;
    document
        .checked()
        .map_err(|cause| if lacks_text { with_unused_fields(cause, &record) } else { cause })
        .and_then(without_markup)
}

/// `document` with the text that any HTML shows, and beside that its fields as they were given. An
/// id that was derived from the record stays.
fn without_markup(mut document: Document) -> Result<Document, String> {
    if !document.texts_mut().into_iter().flatten().any(|text| text.contains(['<', '&'])) {
        return Ok(document);
    }
    let given = document.texts_mut().map(|text| text.clone());
    for text in document.texts_mut().into_iter().flatten() {
        *text = html::plain(std::mem::take(text));
    }
    if document.texts_mut().iter().zip(&given).any(|(shown, given)| *shown != given) {
        document.given = Some(given.into());
    }
    document.checked()
}

/// Adds to `cause` the fields that were not read, since the text is likely in one of them.
fn with_unused_fields(cause: String, record: &Record<'_>) -> String {
    let has_text = |value: &serde_json::Value| value.as_str().is_some_and(|text| !text.is_empty());
    let unused = record.fields.iter().filter(|(_, value)| has_text(value));
    let names: Vec<_> = unused.map(|(name, _)| name.as_str()).take(20).collect();
    let Some(first) = names.first() else { return cause };
    let cause = format!("{cause}, but it has {}", names.join(", "));
    if record.dialect.has_flags {
        return format!("{cause}; map one as in --field text={first}");
    }
    cause
}

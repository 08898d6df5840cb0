//! Documents from files and folders.
//!
//! A file is an archive, a list of records, or itself one document. Every document that is given
//! out has been checked and has its id.

use std::path::{Path, PathBuf};

use super::fields::{Columns, Dialect, Parsed, Record};
use super::input::{Input, extension};
use super::record::{is_json, is_object, read_records};
use super::{delimited, html, warc};
use crate::error::{Error, Invalid, Result};
use crate::records::{Document, Rejected, too_large};

const COLUMNS: Columns = &[&["text"], &["title"], &["id", "deleted"]];

/// The files that are read from a folder.
const KNOWN: &[&str] = &[
    "jsonl", "ndjson", "json", "csv", "tsv", "txt", "text", "md", "html", "htm", "xhtml", "warc",
    "wet",
];

/// `path` if it is a file; else the files of known kinds under it, by name, without hidden ones,
/// and how many of other kinds there are.
pub fn files_in(path: &Path) -> Result<(Vec<PathBuf>, usize)> {
    files_where(path, |file| KNOWN.contains(&&*extension(&file.to_string_lossy())))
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
    if input.starts_with(b"WARC/")? {
        return warc::read(&input.name.clone(), input.into_bytes(), each);
    }
    let Some(first) = input.peek(1)?.pop() else { return Ok(()) };
    let is_html = input.extension.contains("htm") || html::starts_as_page(&first.text);
    if has_records(&mut input, dialect, is_html)? {
        return read_records(input, dialect, COLUMNS, document, each);
    }
    let document = whole_file(input.rest()?, is_html).and_then(|document| {
        // A file is known by its path, so that reading it again after a change is an edit.
        let path = std::fs::canonicalize(&input.name).ok().filter(|path| path.is_file());
        let id = path.map(|path| path.display().to_string());
        Document { source: id.clone(), id, ..document }.checked()
    });
    each(document.map_err(|cause| Rejected::new(&input.name, 0, cause, "")))
}

/// Whether `input` is a list of records, and not one document.
fn has_records(input: &mut Input, dialect: &Dialect, is_html: bool) -> Result<bool> {
    if matches!(&*input.extension, "csv" | "tsv" | "json" | "jsonl" | "ndjson") {
        return Ok(true);
    }
    if input.extension == "md" || is_html {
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

/// The document that a file is. Its `text` is absent if there was too much.
fn whole_file(text: Option<String>, is_html: bool) -> Result<Document, String> {
    let text = text.ok_or_else(too_large)?;
    if text.contains('\0') || text.starts_with("%PDF") {
        return Err("this is not a text file; save it as text, HTML, CSV or JSON Lines".into());
    }
    if is_html { html::page(&text) } else { Ok(Document::new(text)) }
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
    };
    let lacks_text = document.text.is_none() && document.title.is_none() && !document.deleted;
    document
        .checked()
        .map_err(|cause| if lacks_text { with_unused_fields(cause, &record) } else { cause })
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

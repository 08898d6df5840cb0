//! Documents from files and folders.

use std::path::{Path, PathBuf};

use super::input::{Input, extension};
use super::record::{Columns, Dialect, Parsed, Record, is_json, is_object, read_records};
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
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let entries =
        walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown);
    let paths = entries.map(|entry| {
        entry
            .map(walkdir::DirEntry::into_path)
            .map_err(|error| Error::Invalid(Invalid::UnreadableFolder(error)))
    });
    let files = paths.collect::<Result<Vec<_>>>()?.into_iter().filter(|path| path.is_file());
    let (known, other): (Vec<_>, Vec<_>) = files.partition(|file| wanted(file));
    Ok((known, other.len()))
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
    let has_records = match &*input.extension.clone() {
        "csv" | "tsv" | "json" | "jsonl" | "ndjson" => true,
        "md" => false,
        _ if is_html => false,
        _ if is_json(&mut input)? => true,
        // In a text file, what stands above a line like "Title, Author" is prose and no title.
        _ => match delimited::header(&mut input, dialect, COLUMNS)? {
            Some(header) => header.is_table() && (header.is_first() || input.extension.is_empty()),
            None if input.extension.is_empty() && input.peek(20)?.iter().any(is_object) => {
                input.extension = "jsonl".into();
                true
            }
            None => false,
        },
    };
    if has_records {
        return read_records(input, dialect, COLUMNS, document, each);
    }
    let document = match input.rest()? {
        None => Err(too_large()),
        Some(text) if text.contains('\0') || text.starts_with("%PDF") => {
            Err("this is not a text file; save it as text, HTML, CSV or JSON Lines".into())
        }
        Some(text) if is_html => html::page(&text),
        Some(text) => Ok(Document::new(text)),
    };
    // A file is known by its place, so that reading it again after a change is an edit.
    let id = std::fs::canonicalize(&input.name)
        .ok()
        .filter(|path| path.is_file())
        .map(|path| path.display().to_string());
    let document =
        document.and_then(|document| Document { source: id.clone(), id, ..document }.checked());
    each(document.map_err(|cause| Rejected::new(&input.name, 0, cause, "")))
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
    let is_bare = document.text.is_none() && document.title.is_none() && !document.deleted;
    let unused = record
        .fields
        .iter()
        .filter(|(_, value)| value.as_str().is_some_and(|text| !text.is_empty()));
    let unused: Vec<_> = unused.map(|(name, _)| name.as_str()).take(20).collect();
    document.checked().map_err(|cause| match unused.first() {
        Some(_) if is_bare && !record.dialect.has_flags => {
            format!("{cause}, but it has {}", unused.join(", "))
        }
        Some(first) if is_bare => {
            format!("{cause}, but it has {}; map one as in --field text={first}", unused.join(", "))
        }
        _ => cause,
    })
}

//! Which files of a folder or an archive are read, and what their paths say of their records.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::feed;
use super::input::{Input, extension};
use crate::error::{Error, Invalid, Result};

/// The endings of the files that hold documents.
const KNOWN: &str = "jsonl ndjson json csv tsv txt text md markdown html htm xhtml warc wet arc rss \
                     atom parquet xlsx xlsm pdf docx doc rtf eml mbox zip tar";

/// How the names start that programs give to their own working files: Spark's unfinished output and
/// its logs, Office's locks, and what macOS adds to an archive.
const WORKING_FILES: [&str; 10] = [
    ".",
    "~$",
    "__MACOSX",
    "_temporary",
    "_SUCCESS",
    "_committed_",
    "_started_",
    "_delta_log",
    "_metadata",
    "_common_metadata",
];

/// What Hive calls the folder of the rows that have no value.
const NO_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";

/// `path` if it is a file; else the files of known kinds under it, by name, without hidden ones,
/// and how many of other kinds there are.
pub fn files_in(path: &Path) -> Result<(Vec<PathBuf>, usize)> {
    files_where(path, |file| {
        let start = || Input::open(file).and_then(|mut input| input.start());
        is_known(&file.to_string_lossy(), start)
    })
}

/// Whether the file called `name` holds documents. Of XML, only its `start` can tell.
pub fn is_known(name: &str, start: impl FnOnce() -> Result<String>) -> bool {
    match &*extension(name) {
        "xml" | "rdf" => start().is_ok_and(|start| feed::starts_as_feed(&start)),
        ending => KNOWN.split(' ').any(|known| known == ending),
    }
}

/// Whether the file or folder called `name` is none of the user's own.
pub fn is_hidden(name: &str) -> bool {
    WORKING_FILES.iter().any(|start| name.starts_with(start))
}

/// The same as [`files_in`] for the files that are `wanted`.
pub fn files_where(path: &Path, wanted: impl Fn(&Path) -> bool) -> Result<(Vec<PathBuf>, usize)> {
    if path == Path::new("-") || !path.metadata().map_err(Error::at(path))?.is_dir() {
        return Ok((vec![path.into()], 0));
    }
    // The folder that was named is read even if it is hidden itself.
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy())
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

/// The columns that a partitioned table keeps in the folders above the file at `path`, as in
/// `source=Reuters/part-0.parquet`. A year, a month and a day also make a date.
pub fn partitions(path: &str) -> Vec<(String, String)> {
    let folders = path.rsplit(['/', '\\']).skip(1);
    let mut columns: Vec<(String, String)> = folders
        .map_while(|folder| folder.split_once('='))
        .filter(|(_, value)| *value != NO_VALUE)
        .map(|(name, value)| {
            let name = name.rsplit(' ').next().unwrap_or(name);
            (name.to_lowercase(), percent_decode_str(value).decode_utf8_lossy().into())
        })
        .collect();
    let value = |wanted: &str| columns.iter().find(|(name, _)| name == wanted).map(|own| &own.1);
    if let (Some(year), Some(month), Some(day)) = (value("year"), value("month"), value("day")) {
        let date = format!("{year}-{month:0>2}-{day:0>2}");
        columns.push(("time".into(), date));
    }
    columns
}

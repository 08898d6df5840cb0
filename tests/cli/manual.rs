//! The manual's examples print what it shows. With `BLESS=1`, their output is written into it.
//!
//! A `console` block has commands after `$ `, each followed by its output. All blocks of a page share
//! one copy of the tutorial's folder. For other pages, the tutorial's first two steps have been done.

use std::path::Path;
use std::process::Command;

use crate::Place;

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs");

fn shell(place: &Place, line: &str) -> String {
    let binaries = Path::new(env!("CARGO_BIN_EXE_relflow")).parent().unwrap();
    let output = Command::new("sh")
        .args(["-c", &format!("exec 2>&1; {line}")])
        .current_dir(place.path(""))
        .env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()))
        .env_remove("RELFLOW_STORE")
        .env_remove("COLUMNS")
        .output();
    let text = String::from_utf8(output.unwrap().stdout).unwrap();
    text.trim_end().lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

/// `page` with the output that its commands give now.
fn rerun(page: &str, place: &Place) -> String {
    let mut is_in_block = false;
    let mut fresh = String::new();
    for line in page.lines() {
        if line.starts_with("```") {
            is_in_block = line == "```console";
        }
        match line.strip_prefix("$ ").filter(|_| is_in_block) {
            Some(command) => fresh += &format!("{line}\n{}", shell(place, command)),
            None if is_in_block && line != "```console" => {}
            None => fresh += &format!("{line}\n"),
        }
    }
    fresh
}

/// Scores differ in their last digits between processors.
fn without_scores(text: &str) -> String {
    let mut parts = text.split("0.");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.trim_start_matches(|letter: char| letter.is_ascii_digit()));
    [first].into_iter().chain(rest).collect::<Vec<_>>().join("0.")
}

#[test]
fn every_example_prints_what_the_manual_shows() {
    let mut checked = 0;
    for file in std::fs::read_dir(DOCS).unwrap().map(|entry| entry.unwrap().path()) {
        let page = std::fs::read_to_string(&file).unwrap_or_default();
        if !page.contains("```console") {
            continue;
        }
        let place = Place::new();
        shell(&place, &format!("cp -R '{DOCS}/tutorial/.' ."));
        if !file.ends_with("tutorial.md") {
            place.ok("ingest articles --discover");
            place.ok("label --starter business");
        }
        let fresh = rerun(&page, &place);
        match std::env::var_os("BLESS") {
            Some(_) => std::fs::write(&file, fresh).unwrap(),
            None => assert_eq!(without_scores(&page), without_scores(&fresh), "{file:?}"),
        }
        checked += 1;
    }
    assert!(checked > 10);
}

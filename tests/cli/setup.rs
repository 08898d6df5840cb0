//! Getting started.

use crate::Place;

#[test]
fn the_starter_definition_reads_its_inbox_and_is_never_overwritten() {
    let place = Place::new();
    place.ok("init");
    place.fails("init", 1, "exists already");
    let starter = std::fs::read_to_string(place.path("relflow.toml")).unwrap();
    place.write("relflow.toml", starter.replace(":7474", ":0"));
    let _server = place.launch(place.command("run relflow.toml"));
    place.write("inbox/first.txt", "Google bought YouTube.");
    place.await_documents(1);
}

#[test]
fn the_starter_definition_discovers_names_only_if_none_are_watched() {
    let place = Place::new();
    let discovers = |file: &str| {
        place.ok(&format!("init {file}"));
        std::fs::read_to_string(place.path(file))
            .unwrap()
            .lines()
            .any(|line| line == "discover = true")
    };
    assert!(discovers("before.toml"));
    place.ok("watch add Google YouTube");
    assert!(!discovers("after.toml"));
}

#[test]
fn the_demo_serves_the_console_with_every_script_that_it_imports() {
    let place = Place::new();
    let server = place.launch(place.command("demo --serve --listen 127.0.0.1:0 --store .relflow"));
    assert!(server.send("GET /", "", "").1.contains("console/main.js"));
    let console = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("console");
    for file in walkdir::WalkDir::new(&console)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        let name = file.path().strip_prefix(&console).unwrap().display().to_string();
        assert!(
            name == "types.js" || server.send(&format!("GET /console/{name}"), "", "").0 == 200,
            "{name}"
        );
    }
    assert_eq!(server.json("GET /v1/names?prefix=eins", "")["rows"][0]["name"], "Albert Einstein");
}

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Place::new().ok(&format!("completions {shell}")).out.contains("neighbours"));
    }
}

#[test]
fn the_manual_has_a_page_for_each_command() {
    let place = Place::new();
    assert!(place.ok("man").out.contains(".TH relflow 1"));
    place.ok("man pages");
    assert!(
        std::fs::read_to_string(place.path("pages/relflow-facts.1")).unwrap().contains("relation")
    );
}

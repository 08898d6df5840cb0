//! `run`, and the commands beside it.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use crate::Place;

const DEFINITION: &str = include_str!("../../dataflows/stdin.toml");

#[test]
fn run_follows_standard_input_while_others_read_and_a_kill_loses_nothing() {
    let place = Place::filled();
    place.write("flow.toml", DEFINITION);
    let mut run =
        place.command("run flow.toml").stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    writeln!(run.stdin.as_ref().unwrap(), r#"{{"text":"Adobe agreed to buy Figma."}}"#).unwrap();
    let has_arrived = |_| {
        std::thread::sleep(Duration::from_millis(50));
        place.run("explain Adobe Figma").code == 0
    };
    assert!((0..1200).any(has_arrived));
    place.fails("settings theta=0.5", 1, &format!("being written by process {}", run.id()));
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!(place.status("documents"), 5);
}

#[test]
fn run_ends_with_its_input_and_reports_bad_lines() {
    let place = Place::new();
    place.write("flow.toml", DEFINITION);
    place.write("in", "{\"text\":\"Acme sued Globex.\",\"a\":\"Acme\",\"b\":\"Globex\"}\n{\n");
    let output = place
        .command("run flow.toml")
        .stdin(std::fs::File::open(place.path("in")).unwrap())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stderr).contains("standard input, line 2"));
    assert_eq!([place.status("pairs"), place.status("changed_since_refit")], [1, 0]);
}

#[test]
fn a_mistake_in_a_definition_is_reported_with_its_line_before_anything_starts() {
    let place = Place::new();
    for mistake in [
        "[watch]\ndiscovery = true",
        "[settings]\ntheta = 7",
        "[watch]\nnames = [\" \"]",
        "\n[[source]]\nkind = \"stdin\"\nfields = { txt = \"body\" }",
        "[alerts]\ngroups = [\"planets\"]",
        "[watch]\nentities = \"missing.csv\"",
    ] {
        place.write("flow.toml", mistake);
        place.fails("run flow.toml", 1, "flow.toml, line 2: ");
    }
    assert!(!place.path(".relflow").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_is_shown_only_the_end_of_a_burst_of_alerts() {
    let pages = (0..40).flat_map(|pair| {
        [(2001, "rivals"), (2002, "owns")].map(|(time, verb)| {
            let (a, b) = (format!("A{pair}"), format!("B{pair}"));
            let text = format!("{a} {verb} {b}.");
            format!(
                "{}\n",
                serde_json::json!({"id": pair, "time": time, "a": a, "b": b, "text": text})
            )
        })
    });
    let pages: String = pages.collect();
    let run = |output: Stdio| {
        let place = Place::new();
        place.write("flow.toml", DEFINITION);
        place.write("pages.jsonl", &pages);
        let input = std::fs::File::open(place.path("pages.jsonl")).unwrap();
        place.command("run flow.toml").stdin(input).stdout(output).output().unwrap()
    };
    let piped = String::from_utf8(run(Stdio::piped()).stdout).unwrap();
    assert_eq!(piped.matches(" changed 2002").count(), 40);

    let shown = crate::common::on_terminal(|terminal| assert!(run(terminal).status.success()));
    assert!(shown.contains("alerts came at once"), "{shown}");
    assert!((3..=12).contains(&shown.matches(" changed 2002").count()), "{shown}");
}

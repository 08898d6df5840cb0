//! Pages, feeds and files as sources, and the manners of fetching.

use std::io::Write;
use std::time::Duration;

use crate::{Mock, Place, Reply, eventually};

pub const WEB: &str = "[web]\ncontact = \"ops@example.org\"\ndelay = \"10ms\"\n";
const HTML: &str = "Content-Type: text/html";

pub fn source(kind: &str, url: &str) -> String {
    format!("[[source]]\nkind = \"{kind}\"\nurls = [\"{url}\"]\nevery = \"50ms\"\n")
}

pub fn site(answer: impl Fn(&str, usize) -> Reply + Send + Sync + 'static) -> Mock {
    Mock::start(move |request, before| match &*request.target {
        "/robots.txt" => Reply::ok("User-agent: *\nDisallow: /private"),
        target => answer(target, before),
    })
}

#[test]
fn a_watched_page_is_edited_and_deleted_with_its_site() {
    let site = site(|_, before| match before {
        0 => Reply::Whole(
            200,
            "Content-Type: text/html; charset=latin1\r\nETag: \"one\"\r\n".into(),
            b"<nav>Menu</nav><p>Caf\xe9 competes with Globex.".into(),
        ),
        1 => Reply::with(304, "", ""),
        2 | 3 => Reply::with(200, HTML, "<p>Café owns Globex."),
        _ => Reply::with(410, "", ""),
    });
    let place = Place::new();
    let _run = place.start(&format!(
        "{WEB}[watch]\nnames = [\"Café\", \"Globex\"]\n{}",
        source("pages", &format!("{}/a", site.url))
    ));
    let findings = eventually(|| Some(place.json("drift")).filter(|findings| findings.len() == 2));
    assert_eq!(
        [&findings[0]["before"], &findings[0]["after"], &findings[1]["kind"]],
        ["X competes with Y", "X owns Y", "withdrawn"]
    );
    let requests = site.requests("/a");
    assert!(
        requests[0].headers.contains("(ops@example.org)")
            && requests[1].headers.contains("if-none-match: \"one\"")
    );
    assert_eq!(site.requests("/robots.txt").len(), 1);
}

#[test]
fn bad_replies_show_in_status_and_stop_nothing_else() {
    type Case = (fn() -> Reply, &'static str);
    let cases: [Case; 6] = [
        (|| Reply::with(500, "", ""), "answered 500"),
        (
            || Reply::with(429, "Retry-After: 3600", ""),
            "429 Too Many Requests; the server gets no request for",
        ),
        (|| Reply::ok(""), "this is no feed"),
        (|| Reply::CutOff, "broke off"),
        (|| Reply::Endless(1 << 20), "larger than 16 MiB"),
        (|| Reply::Endless(1), "timed out"),
    ];
    let sites = cases.map(|(reply, _)| site(move |_, _| reply()));
    let good = site(|_, _| Reply::ok("Fine."));
    let feeds: String = sites.iter().map(|site| source("feed", &site.url)).collect();
    let pages =
        ["/a", "/private"].map(|path| source("pages", &format!("{}{path}", good.url))).concat();
    let place = Place::new();
    let _run = place.start(&format!("{WEB}timeout = \"1s\"\n{feeds}{pages}"));
    cases.iter().for_each(|(_, message)| place.await_failure(message));
    place.await_failure("robots.txt does not allow it");
    assert_eq!(
        (place.texts(), good.requests("/private").len(), sites[1].requests("/").len()),
        (vec!["Fine.".into()], 0, 2)
    );
    assert!(place.ok("status").out.contains("failing"));
}

#[test]
fn retry_after_is_waited_for() {
    let site =
        site(
            |_, before| {
                if before == 0 {
                    Reply::with(503, "Retry-After: 1", "")
                } else {
                    Reply::ok("Fine.")
                }
            },
        );
    let place = Place::new();
    let _run = place.start(&format!("{WEB}{}", source("pages", &format!("{}/a", site.url))));
    place.await_documents(1);
    let requests = site.requests("/a");
    assert!(requests[1].time - requests[0].time >= Duration::from_secs(1));
}

#[test]
fn feeds_of_each_kind_are_read_once_across_restarts() {
    let site = site(|target, _| {
        Reply::ok(match target {
            "/rss" => {
                "<rss version=\"2.0\"><channel><title>R&D news</title><item><description>&lt;p>A &amp;amp; B.&lt;/p></description><pubDate>Mon, 09 Oct 2006 00:00:00 GMT</pubDate></item></channel></rss>"
            }
            "/atom" => {
                "<feed xmlns=\"http://www.w3.org/2005/Atom\"><title>A</title><entry><id>1</id><title>T</title><summary>From Atom.</summary></entry></feed>"
            }
            _ => {
                r#"{"version":"https://jsonfeed.org/version/1.1","title":"J","items":[{"id":1,"content_text":"From <JSON."}]}"#
            }
        })
    });
    let definition = ["/rss", "/atom", "/json"]
        .iter()
        .fold(WEB.to_owned(), |all, path| all + &source("feed", &format!("{}{path}", site.url)));
    let place = Place::new();
    let run = place.start(&definition);
    place.await_documents(3);
    run.stop();
    let epoch = place.status("epoch");
    let polls = site.requests("/rss").len();
    let _run = place.start(&definition);
    eventually(|| (site.requests("/rss").len() > polls + 2).then_some(()));
    assert_eq!(
        (place.texts(), place.status("epoch")),
        (["A & B.", "From <JSON.", "From Atom."].map(String::from).into(), epoch)
    );
    assert!(place.ok("export documents").out.contains("2006-10-09"));
}

#[test]
fn links_and_redirects_reach_a_private_address_only_if_allowed() {
    let inner = site(|_, _| Reply::with(200, HTML, "<p>The whole story."));
    let link = format!("{}/story", inner.url.replace("127.0.0.1", "localhost"));
    let location = format!("Location: {}/moved", inner.url);
    let outer = site(move |target, _| match target {
        "/feed" => Reply::ok(format!(
            "<rss version=\"2.0\"><channel><item><link>{link}</link><description>Short.</description></item></channel></rss>"
        )),
        _ => Reply::with(302, &location, ""),
    });
    let sources = format!(
        "{}follow_links = true\n{}",
        source("feed", &format!("{}/feed", outer.url)),
        source("pages", &format!("{}/page", outer.url))
    );
    let (guarded, allowed) = (Place::new(), Place::new());
    let _run = guarded.start(&format!("{WEB}{sources}"));
    guarded.await_failure("leads to a private address");
    guarded.await_documents(1);
    assert_eq!((guarded.texts(), inner.requests("").len()), (vec!["Short.".into()], 0));
    let _run = allowed.start(&format!("{WEB}allow_private = true\n{sources}"));
    allowed.await_documents(2);
    assert_eq!(allowed.texts(), ["The whole story."; 2]);
}

#[test]
fn a_folder_is_followed_as_its_files_grow_change_and_go() {
    let place = Place::new();
    place.write("in/a.jsonl", "{\"text\":\"One.\"}\n{\"text\":\"Tw");
    place.write("in/b.txt", "Page.");
    let definition = "[[source]]\nkind = \"files\"\npath = \"in\"\nevery = \"30ms\"";
    let run = place.start(definition);
    place.await_documents(2);
    drop(run);
    write!(
        std::fs::File::options().append(true).open(place.path("in/a.jsonl")).unwrap(),
        "o.\"}}\noops\n"
    )
    .unwrap();
    std::fs::remove_file(place.path("in/b.txt")).unwrap();
    let _run = place.start(definition);
    eventually(|| (place.texts() == ["One.", "Two."]).then_some(()));
    assert_eq!(place.json("rejected").iter().map(|row| &row["line"]).collect::<Vec<_>>(), [3]);
    place.write("in/a.jsonl", "{\"text\":\"A new file that is longer than the old one was.\"}\n");
    place.await_documents(3);
}

#[test]
fn a_table_that_grows_does_not_replay_its_edits() {
    let place = Place::new();
    let rows = "id,text\n1,First.\n1,Second.\n";
    place.write("in/a.csv", rows);
    let _run = place.start("[[source]]\nkind = \"files\"\npath = \"in\"\nevery = \"30ms\"");
    place.await_documents(1);
    place.write("in/a.csv", format!("{rows}2,Third.\n"));
    place.await_documents(2);
    let stored = |source: &serde_json::Value| source["stored"].as_u64().unwrap();
    let total = || place.status("sources").as_array().unwrap().iter().map(stored).sum::<u64>();
    assert_eq!(eventually(|| Some(total()).filter(|&total| total > 2)), 3);
}

#[test]
fn the_shipped_definitions_are_sound() {
    // A store that cannot be made ends each run after its checks and before its sources start.
    let place = Place::new();
    place.write("file", "");
    let definitions = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/dataflows"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for definition in
        definitions.filter(|path| path.extension().is_some_and(|ending| ending == "toml"))
    {
        let output = place
            .command("--store file/store run")
            .arg(&definition)
            .env("RELFLOW_CONTACT", "ops@example.org")
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            message.starts_with("error: file/store") || message.contains("cannot listen"),
            "{definition:?}: {message}"
        );
    }
    place.write("flow.toml", "[[source]]\nkind = \"feed\"\nurl = \"x\"");
    place.fails("run flow.toml --store file/store", 1, "line 3: unknown field `url`");
    place.write("flow.toml", "\n[[source]]\nkind = \"mediawiki\"");
    place.fails("run flow.toml --store file/store", 1, "line 2: sites need a way to reach you");
}

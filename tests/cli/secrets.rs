//! Neither text nor keys reach anyone but the store's owner.

use crate::web::WEB;
use crate::{Mock, Place, Reply, eventually};

#[cfg(unix)]
#[test]
fn a_new_store_and_its_backup_are_their_owners_alone() {
    use std::os::unix::fs::PermissionsExt;

    let place = Place::filled();
    place.write(
        "clicks.csv",
        "query,document,clicks\nlost card,d,1\nstolen card,d,2\nrates,e,1\nfees,e,1\n",
    );
    place.ok("clicks ingest clicks.csv");
    place.ok("clicks train");
    let _server = place.start("");
    place.ok("backup copy");
    for folder in [".relflow", "copy"].map(|name| place.path(name)) {
        let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
        for path in files.chain([folder]) {
            let mode = path.metadata().map_or(0, |about| about.permissions().mode());
            assert_eq!(mode & 0o077, 0, "{path:?}");
        }
    }
}

#[test]
fn a_key_in_an_address_goes_to_its_source_alone() {
    const KEY: &str = "x9sesame4Q";
    let site = Mock::start(|request, _| match &request.target {
        page if page.contains("page") => {
            Reply::with(200, "Content-Type: text/html", "<p>Norvane Corp bought Tellwick Inc.")
        }
        feed if feed.contains("feed") => Reply::ok(
            "<rss><channel><item><link>#x</link><title>Orbix Corp bought Kelda Inc.</title></item></channel></rss>",
        ),
        robots if robots.contains("robots") => Reply::with(404, "", ""),
        _ => Reply::with(403, "", "no"),
    });
    let hook = Mock::start(|_, _| Reply::ok(""));
    let place = Place::new();
    place.ok("label --starter acquirer");
    let server = place.start(&format!(
        "{WEB}[watch]\ndiscover = true\n[alerts]\nfacts = true\nmin_confidence = 0\nmin_sources = 1\nwebhook = \"{0}\"\n\
         [[source]]\nkind = \"pages\"\nurls = [\"{1}/page?key={KEY}\", \"{1}/{KEY}/refused\"]\n",
        hook.url, site.url
    ));
    server.json(&format!("POST /v1/feeds?url={}/{KEY}/feed%3Fkey={KEY}", site.url), "");
    let delivered =
        || hook.requests("").iter().map(|request| request.body.clone()).collect::<String>();
    eventually(|| {
        ["Tellwick", "Kelda"].iter().all(|name| delivered().contains(name)).then_some(())
    });
    place.await_failure("403");

    let mut shown = vec![delivered()];
    let routes = ["/metrics", "/v1/feeds", "/v1/status", "/v1/facts", "/v1/rejected", "/v1/digest"];
    shown.extend(routes.map(|route| server.send(&format!("GET {route}"), "", "").1));
    server.stop();
    shown.extend(["export documents", "export graph --format csv"].map(|line| place.ok(line).out));
    for file in ["log", ".relflow/log.sqlite"] {
        shown.push(String::from_utf8_lossy(&std::fs::read(place.path(file)).unwrap()).into());
    }
    for text in shown {
        assert!(!text.contains(KEY), "{text}");
    }

    // The feed is still followed with its key after a restart.
    let polls = || site.requests(&format!("feed?key={KEY}")).len();
    let before = polls();
    let _server = place.start(WEB);
    eventually(|| (polls() > before).then_some(()));
}

/// Only root can act as another user, so for anyone else this checks the owner's half.
#[cfg(target_os = "linux")]
#[test]
fn without_a_token_a_server_answers_its_own_user_alone() {
    let place = Place::filled();
    let server = place.start("");
    assert_eq!(server.json("GET /v1/status", "")["documents"], 4);
    if rustix::process::geteuid().is_root() {
        let as_nobody = || {
            rustix::thread::set_thread_uid(rustix::thread::Uid::from_raw(65534)).unwrap();
            ["GET /v1/facts", "DELETE /v1/documents?id=1", "GET /healthz"]
                .map(|request| server.send(request, "", "").0)
        };
        let statuses = std::thread::scope(|scope| scope.spawn(as_nobody).join().unwrap());
        assert_eq!(statuses, [403, 403, 200]);
        assert_eq!(place.status("documents"), 4);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn no_escape_sequence_of_a_document_reaches_a_terminal() {
    let place = Place::new();
    let text =
        "Norvane Corp bought Tellwick\u{1b}[2J\u{202e} Inc \u{1b}]0;title\u{7}\u{9b}2J today.";
    place.write(
        "a.jsonl",
        serde_json::json!({"id": text, "time": "2020-01-01", "text": text}).to_string(),
    );
    place.ok("ingest a.jsonl --discover");
    place.ok("label --starter acquirer");
    let exports = [
        "documents",
        "mentions",
        "graph --format csv",
        "graph --format graphml",
        "graph --format turtle",
    ];
    let exports = exports.map(|what| format!("export {what}"));
    for line in exports.iter().map(String::as_str).chain(["facts", "facts --json", "names"]) {
        let shown = crate::common::on_terminal(|terminal| {
            assert!(place.command(line).stdout(terminal).status().unwrap().success());
        });
        assert!(shown.contains('N'), "{line}: {shown:?}");
        for escape in ["\u{1b}[2J", "\u{1b}]", "\u{9b}", "\u{202e}"] {
            assert!(!shown.contains(escape), "{line}: {shown:?}");
        }
    }
}

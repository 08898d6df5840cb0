//! The paper's retrieval, against mocks of each service.

use serde_json::json;

use crate::{Mock, Place, Reply, eventually};

const FAR: &str = "Acme said on a cold morning that it likes Globex.";

#[test]
fn mediawiki_is_asked_near_in_both_orders_page_by_page_and_waited_for() {
    let wiki = Mock::start(|request, before| {
        let hit = |text: &str| json!({"title": "T", "pageid": 7, "snippet": text});
        match &request.target {
            _ if before == 0 && request.target.contains("Globex Acme") => {
                Reply::with(200, "MediaWiki-API-Error: maxlag\nRetry-After: 0", "{}")
            }
            target if target.contains("sroffset=0") => Reply::ok(json!({
                "continue": {"sroffset": 2}, "query": {"search": [hit("<span class=\"searchmatch\">Acme</span> &amp; Globex"), hit(FAR)]}
            })),
            _ => Reply::ok(
                json!({"query": {"search": [hit("Acme and Globex merge"), hit("ACME and Globex merge!"), hit("Acme alone")]}}),
            ),
        }
    });
    let place = Place::new();
    place.write("pairs.csv", "a,b\nAcme,Globex\n");
    let source = format!("[[source]]\nkind = \"search\"\nurl = \"{}/w/api.php\"", wiki.url);
    let _run =
        place.start(&format!("[web]\ndelay = \"5ms\"\n[watch]\npairs = \"pairs.csv\"\n{source}"));
    place.await_documents(2);
    assert_eq!(place.texts(), ["Acme & Globex", "Acme and Globex merge"]);
    assert_eq!(
        ["\"Acme Globex\"~3", "\"Globex Acme\"~3", "\"Acme\" \"Globex\""]
            .map(|query| wiki.requests(query).len()),
        [2, 4, 0]
    );
}

#[test]
fn searxng_falls_back_on_far_hits_and_keeps_what_drops_out_of_the_ranking() {
    let instance = Mock::start(|_, before| {
        Reply::ok(match before {
            0 => json!({"results": [{"url": "https://example.org/1", "content": FAR}]}),
            1 => {
                json!({"results": [{"url": "https://example.org/2", "content": "Acme owns Globex."}]})
            }
            _ => {
                json!({"results": [], "unresponsive_engines": [["one", "timeout"], ["two", "CAPTCHA"]]})
            }
        })
    });
    let place = Place::new();
    place.ok("watch add --pair Acme Globex");
    let _run = place.start(&format!("[web]\ndelay = \"5ms\"\n[[source]]\nkind = \"search\"\nservice = \"searxng\"\nurl = \"{}\"\nevery = \"50ms\"", instance.url));
    place.await_failure("its engines did not answer");
    eventually(|| (place.texts() == ["Acme owns Globex.", FAR]).then_some(()));
}

#[test]
fn brave_gets_its_key_and_nothing_else_does() {
    let brave = Mock::start(|request, _| {
        match request.headers.contains("x-subscription-token: sesame") {
            true => {
                Reply::ok(json!({"query": {"more_results_available": false}, "web": {"results": [
                    {"url": "https://example.org/1", "description": "<strong>Acme</strong> owns Globex.", "page_age": "2024-03-31T00:00:00", "extra_snippets": ["Globex sued Acme."]}
                ]}}))
            }
            false => Reply::with(422, "", &request.headers),
        }
    });
    let place = Place::new();
    let fetch = format!("fetch Acme Globex --service brave --url {}", brave.url);
    let with_key = |key| place.command(&fetch).env("BRAVE_API_KEY", key).output().unwrap();
    let refused = String::from_utf8(with_key("wrong-key").stderr).unwrap();
    assert!(refused.contains("answered 422") && !refused.contains("wrong-key"), "{refused}");
    assert!(with_key("sesame").status.success());
    assert_eq!(place.texts(), ["Acme owns Globex.", "Globex sued Acme."]);
    assert_eq!(place.json("export documents")[0]["time"], "2024-03-31");
    for file in std::fs::read_dir(place.path(".relflow")).unwrap() {
        assert!(
            !std::fs::read(file.unwrap().path())
                .unwrap()
                .windows(6)
                .any(|window| window == b"sesame")
        );
    }
}

fn searching(place: &Place, service: &str, url: &str) -> String {
    place.write(
        "pairs.csv",
        (0..7).fold("a,b\n".to_owned(), |all, number| all + &format!("A{number},Globex\n")),
    );
    format!(
        "[web]\ndelay = \"5ms\"\n[watch]\npairs = \"pairs.csv\"\n[[source]]\nkind = \"search\"\nservice = \"{service}\"\nurl = \"{url}\""
    )
}

#[test]
fn pairs_that_always_fail_starve_no_other() {
    let instance = Mock::start(|request, _| match request.target.contains("A6") {
        true => Reply::ok(
            json!({"results": [{"url": "https://example.org/1", "content": "A6 owns Globex."}]}),
        ),
        false => Reply::with(400, "", r#"{"error": "Invalid query"}"#),
    });
    let place = Place::new();
    let _run = place.start(&searching(&place, "searxng", &instance.url));
    place.await_documents(1);
    place.await_failure("Invalid query");
}

#[test]
fn searxng_is_down_only_if_all_its_engines_are() {
    let engine = |name| json!({"name": name, "enabled": true, "categories": ["general"]});
    let instance = Mock::start(move |request, _| {
        let down =
            if request.target.contains("Hooli") { &["a", "b", "c"][..] } else { &["a", "b"] };
        Reply::ok(match &*request.target {
            "/config" => json!({"engines": (["a", "b", "c"].map(engine))}),
            _ => {
                json!({"results": [], "unresponsive_engines": down.iter().map(|name| [name, &"timeout"]).collect::<Vec<_>>()})
            }
        })
    });
    let place = Place::new();
    place.ok(&format!("fetch Acme Globex --service searxng --url {}", instance.url));
    place.fails(
        &format!("fetch Hooli Globex --service searxng --url {}", instance.url),
        1,
        "did not answer",
    );
}

#[test]
fn a_used_up_quota_is_not_retried_and_the_cost_is_told() {
    let windows =
        "X-RateLimit-Limit: 1, 2000\nX-RateLimit-Remaining: 1, 0\nX-RateLimit-Reset: 1, 1419704";
    let brave = Mock::start(move |_, _| {
        Reply::with(
            429,
            windows,
            r#"{"error": {"detail": "Request quota limit exceeded for plan."}}"#,
        )
    });
    let place = Place::new();
    place.write("flow.toml", searching(&place, "brave", &brave.url));
    let mut command = place.command("run flow.toml");
    command.env("BRAVE_API_KEY", "sesame");
    let _run = place.launch(command);
    place.await_failure(
        "the quota is used up: the server answered 429 Too Many Requests: Request quota limit",
    );
    place.await_failure("and 6 more");
    assert_eq!(brave.requests("").len(), 1);
    let told = std::fs::read_to_string(place.path("log")).unwrap();
    assert!(
        told.contains("7 pairs take 7 to 70 requests a round, or 210 to 2100 in 30 days"),
        "{told}"
    );
}

//! A wiki's pages, against a mock of MediaWiki's Action API.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use crate::{Mock, Place, Reply, Running, eventually};

/// The text of a revision that the wiki cannot render.
const BROKEN: &str = "broken";

/// One page. Its revisions are numbered from 1, and it was first called Acme.
struct Page {
    title: &'static str,
    texts: Vec<&'static str>,
    /// Another page, with the text [`OTHER`], that the title Acme leads to for now.
    usurper: Option<&'static str>,
}

const OTHER: &str = "Something else.";
const OTHERS_REVISION: &str = "1000";

fn answer(page: &Page, target: &str) -> Value {
    let parameter = |name: &str| {
        target
            .split(['?', '&'])
            .find_map(|parameter| parameter.strip_prefix(name)?.strip_prefix('='))
    };
    if parameter("oldid") == Some(OTHERS_REVISION) {
        return json!({"parse": {"text": OTHER}});
    }
    let is_usurped = |title: &&str| [Some("Acme"), Some(*title)].contains(&parameter("titles"));
    if let Some(title) = page.usurper.filter(is_usurped) {
        let redirects =
            Vec::from_iter((title != "Acme").then(|| json!({"from": "Acme", "to": title})));
        let revisions =
            json!([{"revid": 1000, "sha1": OTHER, "timestamp": "2024-03-01T10:00:00Z"}]);
        let info = json!({"pageid": 8, "title": title, "lastrevid": 1000, "revisions": revisions});
        return json!({"query": {"redirects": redirects, "pages": [info]}});
    }
    if let Some(number) = parameter("oldid") {
        return match page.texts[number.parse::<usize>().unwrap() - 1] {
            BROKEN => json!({"error": {"code": "missingcontent", "info": "Missing content."}}),
            text => json!({"parse": {"text": format!("<p>{text}</p>")}}),
        };
    }
    let revision = |(text, number): (&&str, u64)| json!({"revid": number, "sha1": text, "timestamp": format!("2024-03-01T10:{number:02}:00Z")});
    let mut revisions: Vec<_> = page.texts.iter().zip(1..).map(revision).collect();
    revisions.reverse();
    let has_moved = page.title != "Acme" && parameter("titles") == Some("Acme");
    let redirects = Vec::from_iter(has_moved.then(|| json!({"from": "Acme", "to": page.title})));
    let is_redirect = page.usurper.is_some() && page.title == "Acme";
    let info = json!({"pageid": 7, "title": page.title, "redirect": is_redirect, "lastrevid": page.texts.len(), "revisions": revisions});
    json!({"query": {"redirects": redirects, "pages": [info]}})
}

struct Stage {
    page: Arc<Mutex<Page>>,
    wiki: Mock,
    place: Place,
    _run: Running,
}

impl Stage {
    fn new(texts: &[&'static str], keys: &str) -> Self {
        let page = Arc::new(Mutex::new(Page { title: "Acme", texts: texts.into(), usurper: None }));
        let shared = page.clone();
        let wiki = Mock::start(move |request, _| {
            Reply::ok(answer(&shared.lock().unwrap(), &request.target))
        });
        let place = Place::new();
        let _run = place.start(&format!(
            "[web]\ndelay = \"5ms\"\n[watch]\nnames = [\"Acme\", \"Birch\"]\n\
             [[source]]\nkind = \"mediawiki\"\nurl = \"{}/api.php\"\nevery = \"30ms\"\n{keys}",
            wiki.url
        ));
        Self { page, wiki, place, _run }
    }

    fn edit(&self, text: &'static str) {
        self.page.lock().unwrap().texts.push(text);
    }

    fn await_text(&self, text: &str) {
        eventually(|| (self.place.texts() == [text]).then_some(()));
    }

    fn kinds(&self) -> Vec<Value> {
        self.place.json("drift").iter().map(|finding| finding["kind"].clone()).collect()
    }
}

const TITLE: &str = "titles = [\"Acme\"]\n";

#[test]
fn reverted_vandalism_raises_nothing_in_the_past_or_as_it_happens() {
    let good = "Acme owns Birch.";
    let stage = Stage::new(&[good, "lol", good], &format!("{TITLE}settle = \"2s\""));
    stage.await_text(good);
    stage.edit("haha");
    let polls = stage.wiki.requests("prop=info").len();
    eventually(|| (stage.wiki.requests("prop=info").len() > polls + 1).then_some(()));
    stage.edit(good);
    stage.edit("Acme owns Birch. It is large.");
    stage.await_text("Acme owns Birch. It is large.");
    assert_eq!(stage.kinds(), [""; 0]);
}

#[test]
fn a_page_that_moves_stays_one_document() {
    let stage = Stage::new(&["Acme owns Birch."], TITLE);
    stage.await_text("Acme owns Birch.");
    stage.page.lock().unwrap().title = "Acme Group";
    stage.edit("Acme owns Birch. It has moved.");
    stage.await_text("Acme owns Birch. It has moved.");
    assert_eq!(stage.kinds(), [""; 0]);
}

#[test]
fn a_page_that_moves_is_followed_though_another_takes_its_title() {
    let stage = Stage::new(&["Acme owns Birch."], TITLE);
    stage.await_text("Acme owns Birch.");
    let texts = vec!["Acme owns Birch.", "Acme owns Birch. It has moved."];
    *stage.page.lock().unwrap() = Page { title: "Acme_Group", texts, usurper: Some("Acme") };
    eventually(|| {
        let mut texts = stage.place.texts();
        texts.sort();
        (texts == ["Acme owns Birch. It has moved.", OTHER]).then_some(())
    });
    assert_eq!(stage.kinds(), [""; 0]);
}

#[test]
fn a_redirect_withdraws_a_page_only_once_it_has_stood() {
    let good = "Acme owns Birch.";
    let stage = Stage::new(&[good], &format!("{TITLE}settle = \"3s\""));
    stage.await_text(good);
    let edit = |text, usurper| {
        let mut page = stage.page.lock().unwrap();
        page.texts.push(text);
        page.usurper = usurper;
    };
    edit("#REDIRECT", Some("Elsewhere"));
    eventually(|| (stage.wiki.requests("pageids").len() > 1).then_some(()));
    edit(good, None);
    assert_eq!((stage.place.texts(), stage.kinds()), (vec![good.into()], vec![]));
    edit("#REDIRECT", Some("Elsewhere"));
    stage.await_text(OTHER);
    assert_eq!(stage.kinds(), ["withdrawn"]);
}

#[test]
fn a_revision_that_fails_holds_up_no_later_one() {
    let stage = Stage::new(&["One.", BROKEN, "Three."], TITLE);
    stage.await_text("Three.");
    assert!(stage.place.ok("rejected").out.contains("revision 2"));
    stage.edit(BROKEN);
    stage.place.await_failure("missingcontent");
    stage.edit("Five.");
    stage.await_text("Five.");
}

#[test]
fn a_title_that_no_page_can_have_is_not_taken_for_another() {
    let stage = Stage::new(&["One."], "titles = [\"C#\", \"Acme\"]");
    stage.await_text("One.");
    stage.place.await_failure("a title holds no '#'");
    assert!(stage.wiki.requests("titles=C").is_empty());
}

#[test]
fn a_wiki_gets_one_request_at_a_time_and_a_rest_after_a_slow_reply() {
    let slow = Duration::from_millis(1200);
    let wiki = Mock::start(move |_, _| {
        std::thread::sleep(slow);
        Reply::ok(json!({"query": {"pages": []}}))
    });
    let source = |title| {
        format!(
            "[[source]]\nkind = \"mediawiki\"\nurl = \"{}\"\ntitles = [\"{title}\"]\n",
            wiki.url
        )
    };
    let place = Place::new();
    let _run = place.start(&format!("[web]\ndelay = \"5ms\"\n{}{}", source("A"), source("B")));
    let requests = eventually(|| Some(wiki.requests("")).filter(|all| all.len() == 2));
    assert!(requests[1].time - requests[0].time >= slow + Duration::from_secs(5));
}

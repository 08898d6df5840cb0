//! Feeds as publishers write them, saved and polled.

use serde_json::{Value, json};

use crate::web::{WEB, site, source};
use crate::{Mock, Place, Reply, eventually};

/// The documents of a saved feed.
fn saved(name: &str, feed: impl AsRef<[u8]>) -> Vec<Value> {
    let place = Place::new();
    place.write(name, feed);
    place.ok(&format!("ingest {name}"));
    place.json("export documents")
}

fn rss(items: &str) -> String {
    format!("<rss version=\"2.0\"><channel><title>Wire</title>{items}</channel></rss>")
}

fn rss_item(fields: &str) -> Value {
    saved("a.xml", rss(&format!("<item>{fields}</item>"))).remove(0)
}

fn atom_entry(fields: &str) -> Value {
    saved(
        "a.atom",
        format!(
            "<feed xmlns=\"http://www.w3.org/2005/Atom\"><entry><id>1</id>{fields}</entry></feed>"
        ),
    )
    .remove(0)
}

#[test]
fn a_date_may_name_its_zone_lack_one_or_be_foreign() {
    let dates = [
        "Mon, 01 Jul 2024 10:00:00 BST",
        "Mon, 01 Jul 2024 09:00:00",
        "lun., 01 juil. 2024 11:00:00 CEST",
        "Mon, 07/01/2024 - 09:00",
        "월, 01 7월 2024 18:00:00 +0900",
        "Mon, 01 Jul 2024 09:00:00 0000",
    ];
    let items =
        dates.map(|date| format!("<item><title>{date}</title><pubDate>{date}</pubDate></item>"));
    let times: Vec<_> = saved("a.rss", rss(&items.concat()))
        .iter()
        .map(|document| document["time"].clone())
        .collect();
    assert_eq!(times, ["2024-07-01T09:00:00Z"; 6]);
}

#[test]
fn no_text_is_lost_at_stray_markup() {
    for (written, text) in [
        ("Acme <b>bought</b> Birch.", "Acme bought Birch."),
        ("Acme won.<br>Birch lost.", "Acme won.\nBirch lost."),
        ("Acme & Birch merge, as 1 < 2.", "Acme & Birch merge, as 1 < 2."),
        ("<![CDATA[<p>Caf&eacute; &amp; bar</p>]]>", "Café & bar"),
        ("&lt;![CDATA[Acme&#146;s &#128;5]]&gt;", "Acme’s €5"),
    ] {
        assert_eq!(rss_item(&format!("<description>{written}</description>"))["text"], text);
    }
    assert_eq!(rss_item("<title>AT&amp;amp;T&amp;#8217;s bid</title>")["title"], "AT&T’s bid");
}

#[test]
fn what_is_left_open_in_one_item_costs_no_other() {
    for open in ["<!--", "<![CDATA[", "<script>"] {
        let item = |title, text| {
            format!("<item><description>{text}</description><title>{title}</title></item>")
        };
        let hidden = format!("<!-- {} -->", item("Hidden", ""));
        let items = [item("A", open), hidden, item("B", "<![CDATA[b]]><script></script>")];
        let all = saved("a.xml", rss(&items.concat()));
        assert_eq!(
            all.iter().map(|document| &document["title"]).collect::<Vec<_>>(),
            ["A", "B"],
            "{open}"
        );
    }
}

#[test]
fn content_that_is_only_an_embed_gives_way_to_the_description() {
    for embed in ["<iframe src=\"a\"></iframe>", "<img src=\"a.png\">"] {
        let content = format!("<content:encoded><![CDATA[{embed}]]></content:encoded>");
        assert_eq!(rss_item(&format!("{content}<description>Hi.</description>"))["text"], "Hi.");
    }
}

#[test]
fn a_saved_feed_may_follow_its_servers_warning() {
    let feed =
        format!("<b>Warning</b><?xml version=\"1.0\"?>{}", rss("<item><title>A</title></item>"));
    assert_eq!(saved("a.xml", feed)[0]["title"], "A");
}

#[test]
fn a_feed_has_its_declared_encoding_and_survives_a_bad_byte() {
    let item = |declared: &str, text: &[u8]| {
        let start =
            format!("<?xml version=\"1.0\" encoding=\"{declared}\"?><rss><item><description>");
        saved("a.xml", [start.as_bytes(), text, b"</description></item></rss>"].concat())[0]["text"]
            .clone()
    };
    assert_eq!(item("UTF-8", b"Caf\xc3\xa9\x92s bid"), "Café\u{fffd}s bid");
    assert_eq!(item("windows-1251", b"\xcc\xe8\xf0"), "Мир");
}

#[test]
fn atom_has_many_kinds_of_text_and_link() {
    for content in [
        "<content type=\"odd\">Acme grew.</content>",
        "<content type=\"xhtml\"><div><p>Acme <i>grew</i>.</p></div></content>",
        "<content type=\"text/html\" mode=\"base64\">PHA+QWNtZSBncmV3LjwvcD4=</content>",
        "<media:group><media:description>Acme grew.</media:description></media:group>",
    ] {
        assert_eq!(atom_entry(content)["text"], "Acme grew.", "{content}");
    }
    let prefixed = "<content type=\"xhtml\"><x:div><x:p>One</x:p><x:p>Two</x:p></x:div></content>";
    assert_eq!(atom_entry(prefixed)["text"], "One\n\nTwo");
    let links = "<link rel=\"replies\" href=\"http://a.example/1#comments\"/><link href=\"http://a.example/1\"/>";
    assert_eq!(atom_entry(&format!("<title>T</title>{links}"))["url"], "http://a.example/1");

    let old = "<feed version=\"0.3\" xmlns=\"http://purl.org/atom/ns#\"><entry><title>Old</title>\
        <issued>2004-02-03T04:05:06Z</issued></entry></feed>";
    assert_eq!(saved("a.xml", old)[0]["time"], "2004-02-03T04:05:06Z");
}

#[test]
fn a_saved_json_feed_is_its_items() {
    let feed = json!({"version": "https://jsonfeed.org/version/1.1", "items": [{"id": 1, "content_html": "<p>Hi</p>"}]});
    assert_eq!(saved("a.json", format!("{feed:#}"))[0]["text"], "Hi");
}

#[test]
fn an_item_whose_id_changes_stays_one_document() {
    let site = site(|_, before| {
        let text = if before < 2 { "First." } else { "Edited." };
        let item = format!(
            "<guid>http://a.example/1#{before}</guid><link>http://a.example/1#{before}</link><title>T</title>"
        );
        let other = "<item><guid>http://a.example/1#live</guid><title>Other</title><description>Other.</description></item>";
        Reply::ok(rss(&format!("<item>{item}<description>{text}</description></item>{other}")))
    });
    let place = Place::new();
    let _run = place.start(&format!("{WEB}{}", source("feed", &format!("{}/feed", site.url))));
    eventually(|| (site.requests("/feed").len() > 4).then_some(()));
    eventually(|| (place.texts() == ["Edited.", "Other."]).then_some(()));
}

#[test]
fn init_follows_the_feeds_of_an_opml_list() {
    let site = site(|target, _| {
        Reply::ok(rss(&format!("<item><description>{target}</description></item>")))
    });
    let place = Place::new();
    let outlines = format!(
        "<outline xmlUrl=\"{0}/a?x=1&amp;y=2\"/><outline><outline xmlurl='{0}/b'/></outline>",
        site.url
    );
    place.write(
        "FEEDS.OPML",
        format!("<opml><body>{outlines}<outline xmlUrl=\"gopher://c\"/></body></opml>"),
    );
    assert!(place.ok("init FEEDS.OPML").err.contains("Left out \"gopher://c\""));
    let definition = std::fs::read_to_string(place.path("relflow.toml")).unwrap();
    let _run = place.start(&definition.replace("listen =", "# listen ="));
    eventually(|| (place.texts() == ["/a?x=1&y=2", "/b"]).then_some(()));
    place.write("empty.opml", "<opml/>");
    place.fails("init other.toml --opml empty.opml", 1, "lists no feed");
}

#[test]
fn a_feed_that_hangs_holds_up_no_other_and_counts_outlast_a_restart() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let site = Mock::start(|_, before| {
        Reply::ok(format!("<rss><item><title>Item {}.</title></item></rss>", before.min(3)))
    });
    let urls = format!("[\"http://{}/feed\", \"{}/feed\"]", silent.local_addr().unwrap(), site.url);
    let definition = format!("[[source]]\nkind = \"feed\"\nurls = {urls}\nevery = \"50ms\"");
    let place = Place::new();
    let stored = || {
        place.status("sources").as_array()?.iter().filter_map(|own| own["stored"].as_u64()).max()
    };
    let run = place.start(&definition);
    eventually(|| (site.requests("feed").len() > 5).then_some(()));
    let before = stored();
    assert!(before >= Some(2));
    drop(run);
    let _run = place.start(&definition);
    eventually(|| (stored() == before).then_some(()));
}

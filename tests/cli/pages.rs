//! Saved pages, and the marks that pages and spreadsheets leave in other files.

use serde_json::{Value, json};

use crate::{Place, eventually};

fn saved(page: impl AsRef<[u8]>) -> Value {
    let place = Place::new();
    place.write("a.html", page);
    place.ok("ingest a.html");
    place.json("export documents").remove(0)
}

#[test]
fn a_page_has_its_own_charset_and_not_a_scripts() {
    let script = "<script charset=\"koi8-r\">x = '<meta charset=gbk>'</script>";
    let meta = "<meta http-equiv=\"Content-Type\" content=\"text/html; charset=windows-1251\">";
    assert_eq!(
        saved([script.as_bytes(), meta.as_bytes(), b"<p>\xcc\xe8\xf0"].concat())["text"],
        "Мир"
    );
    assert_eq!(saved([script.as_bytes(), b"<p>Caf\xe9"].concat())["text"], "Café");
    assert_eq!(saved(format!("{meta}<p>Мир"))["text"], "Мир");
}

#[test]
fn a_page_is_dated_by_what_it_says_of_itself() {
    let linked = json!({"@graph": [{"@type": "WebSite"}, {"@type": "NewsArticle", "datePublished": "2021-05-06"}]});
    for dated in [
        "<meta property=\"article:modified_time\" content=\"2023-01-01\"><meta name=\"DC.date\" content=\"2021-05-06\">",
        &format!("<script type=\"application/ld+json\">{linked}</script>"),
        "<aside><time datetime=\"2023-01-01\"></time></aside><time datetime=\"2021-05-06\">Thursday</time>",
        "<span class=\"entry-date\">6. Mai 2021</span>",
        "<script type=\"application/ld+json\">{\"datePublished\": \"2021-05-06\",}</script>",
        "<p>Founded on <time>1998-09-04</time>, it grew.<p>Posted on <time>2021-05-06</time>.",
    ] {
        assert_eq!(saved(format!("{dated}<p>News."))["time"], "2021-05-06", "{dated}");
    }
    assert_eq!(saved("<time datetime=\"2999-01-01\"></time><p>Soon.")["time"], Value::Null);
}

#[test]
fn a_followed_page_that_changes_is_an_edit_though_its_date_stays() {
    let place = Place::new();
    let page = |verb| {
        place.write(
            "in/a.html",
            format!("<time datetime=\"2021-05-06\"></time><p>Acme {verb} Birch."),
        )
    };
    page("sued");
    let _run = place.start("[[source]]\nkind = \"files\"\npath = \"in\"\nevery = \"30ms\"");
    place.await_documents(1);
    assert_eq!(place.json("export documents")[0]["time"], "2021-05-06");
    page("owns");
    eventually(|| (place.texts() == ["Acme owns Birch."]).then_some(()));
    assert_ne!(place.json("export documents")[0]["time"], "2021-05-06");
}

#[test]
fn footnote_marks_go_and_powers_stay() {
    let page = "<p>It has 9 m<sup>2</sup>.<sup>4</sup> It grew<sup><a href=\"#n\">5</a></sup>.<sup>[a]</sup> It fell.";
    assert_eq!(saved(page)["text"], "It has 9 m2. It grew. It fell.");
    let page = "<p>Acme<sup>TM</sup> paid Birch<sup>1</sup> 10<sup>6</sup> on the 1<sup>st</sup>";
    assert_eq!(saved(page)["text"], "Acme paid Birch 10^6 on the 1st");
}

#[test]
fn an_articles_lead_is_kept_once() {
    let lead = "Acme will sue Birch over the deal, its lawyers said.";
    let body =
        "<p>The market moved, and analysts, who had waited for weeks, reacted to the news of the \
        day in some detail, at some length, and with little to add to it.</p>"
            .repeat(8);
    for top in ["<header><p>LEAD</p></header><div>", "<div><p class=\"lead\">LEAD</p>"] {
        let page = saved(format!("<article>{}{body}</div></article>", top.replace("LEAD", lead)));
        assert_eq!(page["text"].as_str().unwrap().matches(lead).count(), 1, "{top}");
    }
}

#[test]
fn html_in_a_field_is_read_as_its_text() {
    for (given, shown) in [
        ("<p>Orm &amp; <a href=x>Vask</a>.</p><p>C.</p>", "Orm & Vask."),
        ("If Orm <b and c> Vask", "If Orm <b and c> Vask"),
        ("Orm R&D at Vask &amp; Co", "Orm R&D at Vask & Co"),
    ] {
        let place = Place::new();
        place.write("a.csv", format!("text\n{given}\n"));
        place.ok("watch add Orm Vask");
        place.ok("ingest a.csv");
        assert_eq!(place.texts(), [given]);
        assert_eq!(place.json("explain Orm Vask")[0]["sentences"][0]["text"], shown);
    }
}

#[test]
fn an_id_that_a_spreadsheet_made_a_number_names_its_document() {
    let place = Place::new();
    place.write("a.jsonl", r#"{"id": 17, "text": "Old."}"#);
    place.write("b.csv", "id,text\n17.0,New.\n17.10,Other.\n1.2E+17,Lost.\n");
    place.fails("ingest a.jsonl b.csv", 3, "has lost digits");
    assert_eq!(place.texts(), ["New.", "Other."]);
}

#[test]
fn a_list_may_come_in_a_code_fence() {
    for list in [
        "Here it is:\n```text\n- Acme\n- Birch\n```\nThat is all.",
        "```json\n[\"Acme\", \"Birch\"]\n```",
        "~~~csv\nname,aliases\nAcme,AC\nBirch,\n~~~",
    ] {
        let place = Place::new();
        place.write("names.txt", list);
        place.ok("watch add --entities names.txt");
        let names: Vec<_> =
            place.json("watch list").iter().map(|row| row["name"].clone()).collect();
        assert_eq!(names, ["Acme", "Birch"]);
    }
}

#[test]
fn a_misspelt_column_of_times_is_told() {
    let place = Place::new();
    place.write("a.csv", "text,pub\nOne.,2024-01-02\n");
    assert!(place.ok("ingest a.csv --field time=publ").err.contains("column called \"publ\""));
    assert!(!place.ok("ingest a.csv --field time=pub").err.contains("column called"));
}

//! Alerts to chat services, against mocks that refuse what those do.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{Mock, Place, Reply, Running, eventually};

const RISKY: &str = "<!channel> @everyone *now* [x](y)";

/// Raises two alerts, whose sentences end in marks that chats act on.
fn alerting(place: &Place, hook: &Mock, format: &str) -> Running {
    let said =
        |name| json!({"time": "2020-01-02", "text": format!("Acme bought {name} for {RISKY}")});
    place.write("news.json", json!([said("Birch"), said("Cedar")]).to_string());
    place.ok("watch add Acme Birch Cedar");
    place.ok("label --phrase X_bought_Y owner");
    let run = place.start(&format!(
        "[alerts]\nkinds = [\"surge\"]\nfacts = true\nmin_confidence = 0\nmin_sources = 1\nwebhook = \"{}/secret-path\"\nwebhook_format = \"{format}\"",
        hook.url
    ));
    place.ok("ingest news.json");
    run
}

/// The first body that a service is sent which takes only those with a value at `required`.
fn first_message(format: &str, required: &'static str) -> Value {
    let hook = Mock::start(move |request, _| {
        match request.body.parse::<Value>().unwrap().pointer(required) {
            Some(_) => Reply::with(204, "", ""),
            None => Reply::with(400, "", "invalid_payload"),
        }
    });
    let place = Place::new();
    let _run = alerting(&place, &hook, format);
    let requests = eventually(|| Some(hook.requests("")).filter(|all| all.len() == 2));
    assert!(place.json("rejected").is_empty());
    requests[0].body.parse().unwrap()
}

#[test]
fn slack_gets_plain_text() {
    let text = first_message("slack", "/text")["blocks"][0]["text"].clone();
    assert_eq!(text["type"], "plain_text");
    assert!(text["text"].as_str().unwrap().contains("&lt;!channel&gt; @everyone *now*"), "{text}");
}

#[test]
fn discord_gets_no_markup_and_no_mentions() {
    let message = first_message("discord", "/content");
    assert_eq!(message["allowed_mentions"], json!({"parse": []}));
    assert!(
        message["content"].as_str().unwrap().contains(r"\@everyone \*now\* \[x\](y)"),
        "{message}"
    );
}

#[test]
fn teams_gets_a_card_of_text_runs() {
    let run = first_message("teams", "/attachments/0/content")["attachments"][0]["content"]["body"]
        [1]["inlines"][0]
        .clone();
    assert_eq!(run["type"], "TextRun");
    assert!(run["text"].as_str().unwrap().contains(RISKY), "{run}");
}

#[test]
fn a_refused_alert_is_set_aside_and_a_busy_service_waited_for() {
    let hook = Mock::start(|_, before| match before {
        0 => Reply::with(400, "", "invalid_blocks at /secret-path"),
        1 => Reply::with(429, "Retry-After: 1.5", ""),
        _ => Reply::ok("ok"),
    });
    let place = Place::new();
    let _run = alerting(&place, &hook, "slack");
    let requests = eventually(|| Some(hook.requests("")).filter(|all| all.len() == 3));
    assert!(requests[0].body != requests[1].body && requests[1].body == requests[2].body);
    assert!(requests[2].time - requests[1].time >= Duration::from_millis(1500));
    let status = place.ok("status").out;
    assert!(
        status.contains("set aside")
            && status.contains("invalid_blocks")
            && !status.contains("secret-path"),
        "{status}"
    );
    assert_eq!(place.json("rejected").len(), 1);
}

#[test]
fn alerts_wait_while_a_workflow_of_teams_is_off() {
    let hook = Mock::start(|_, before| match before {
        0 => Reply::with(400, "", r#"{"error": {"code": "WorkflowTriggerIsNotEnabled"}}"#),
        _ => Reply::with(202, "", ""),
    });
    let place = Place::new();
    let _run = alerting(&place, &hook, "teams");
    let requests = eventually(|| Some(hook.requests("")).filter(|all| all.len() == 3));
    assert!(requests[0].body == requests[1].body && place.json("rejected").is_empty());
}

#[test]
fn a_deleted_webhook_of_discord_is_asked_once() {
    let hook = Mock::start(|_, _| Reply::with(404, "", r#"{"message": "Unknown Webhook"}"#));
    let place = Place::new();
    let _run = alerting(&place, &hook, "discord");
    let has_failed_often = |task: &Value| task["failures"].as_u64() >= Some(3);
    eventually(|| place.status("sources").as_array()?.iter().any(has_failed_often).then_some(()));
    assert_eq!((hook.requests("").len(), hook.requests("wait=true").len()), (1, 1));
}

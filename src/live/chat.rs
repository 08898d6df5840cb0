//! A message in the form that each chat service takes.
//!
//! Invariant: the text stays text. Nothing in it mentions anybody or is read as markup.

use serde::Deserialize;
use serde_json::{Value, json};

/// The most characters that each service takes in one message, or in one of its blocks.
const SLACK_BLOCK: usize = 3000;
const SLACK_BLOCKS: usize = 10;
const DISCORD_MESSAGE: usize = 2000;
const TEAMS_MESSAGE: usize = 4000;

/// Discord's flag against previews of links.
const NO_PREVIEWS: u32 = 1 << 2;

/// What a webhook is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WebhookFormat {
    /// relflow's own JSON.
    Json,
    /// A message for an incoming webhook of Slack.
    Slack,
    /// A message for a webhook of Discord.
    Discord,
    /// An adaptive card for a workflow or a connector of Microsoft Teams.
    Teams,
}

impl WebhookFormat {
    /// The format that the service at `url` takes.
    pub fn of(url: &url::Url) -> Self {
        let host = format!(".{}", url.host_str().unwrap_or_default());
        let is_at =
            |domains: &[&str]| domains.iter().any(|domain| host.ends_with(&format!(".{domain}")));
        match () {
            () if is_at(&["hooks.slack.com", "hooks.slack-gov.com"]) => Self::Slack,
            () if is_at(&["discord.com", "discordapp.com"]) => Self::Discord,
            () if is_at(&["webhook.office.com", "logic.azure.com", "api.powerplatform.com"]) => {
                Self::Teams
            }
            () => Self::Json,
        }
    }

    /// The body that says `text` to people, or gives `data` to a program.
    pub fn body(self, text: &str, data: Value) -> Value {
        match self {
            Self::Json => data,
            Self::Slack => slack(text),
            Self::Discord => json!({
                "content": shortened(&without_markdown(text), DISCORD_MESSAGE),
                "allowed_mentions": {"parse": []},
                "flags": NO_PREVIEWS,
            }),
            Self::Teams => teams(text),
        }
    }
}

fn slack(text: &str) -> Value {
    let escaped = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    // Escaping makes a character at most five long.
    let fits = escaped(text).chars().count() <= SLACK_BLOCK;
    let size = if fits { SLACK_BLOCK } else { SLACK_BLOCK / "&amp;".len() };
    let letters: Vec<_> = shortened(text, size * SLACK_BLOCKS).chars().collect();
    let block = |letters: &[char]| {
        let text = escaped(&String::from_iter(letters));
        json!({"type": "section", "text": {"type": "plain_text", "text": text, "emoji": false}})
    };
    json!({
        "text": escaped(&shortened(text.lines().next().unwrap_or_default(), size)),
        "blocks": letters.chunks(size).map(block).collect::<Vec<_>>(),
        "mrkdwn": false,
        "link_names": false,
        "unfurl_links": false,
    })
}

fn teams(text: &str) -> Value {
    // A text block would be read as Markdown, and a text run is not.
    let line = |line: &str| json!({"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": line}]});
    let text = shortened(text, TEAMS_MESSAGE);
    let lines: Vec<_> =
        text.lines().filter(|line| !line.trim().is_empty()).take(100).map(line).collect();
    let card = json!({"type": "AdaptiveCard", "version": "1.2", "body": lines});
    json!({
        "type": "message",
        "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "content": card}],
    })
}

/// `text` with a backslash before all that Discord would read as markup. A plain address keeps its
/// marks, since Discord reads none inside one.
fn without_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for word in text.split_inclusive(char::is_whitespace) {
        let is_plain = |letter: char| letter.is_alphanumeric() || ":/.-_~?=&%#+".contains(letter);
        let is_address = ["http://", "https://"].iter().any(|scheme| word.starts_with(scheme))
            && word.trim_end().chars().all(is_plain);
        for letter in word.chars() {
            if !is_address && r"\*_~`|<>[]#-@".contains(letter) {
                escaped.push('\\');
            }
            escaped.push(letter);
        }
    }
    escaped
}

/// `text`, cut to at most this many UTF-16 units, which is how the services count.
fn shortened(text: &str, most: usize) -> String {
    if text.encode_utf16().count() <= most {
        return text.into();
    }
    let mut units = 0;
    let fits = |letter: &char| {
        units += letter.len_utf16();
        units < most
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_service_is_known_by_its_host() {
        for (url, format) in [
            ("https://hooks.slack.com/services/T0/B0/x", WebhookFormat::Slack),
            ("https://discord.com/api/webhooks/1/x", WebhookFormat::Discord),
            ("https://acme.webhook.office.com/webhookb2/x", WebhookFormat::Teams),
            ("https://prod-1.westus.logic.azure.com/workflows/x", WebhookFormat::Teams),
            ("https://notdiscord.com/api/webhooks/1/x", WebhookFormat::Json),
        ] {
            assert_eq!(WebhookFormat::of(&url.parse().unwrap()), format, "{url}");
        }
    }

    #[test]
    fn a_long_text_is_cut_to_what_each_service_takes() {
        let text = "<*😀".repeat(20_000);
        let length = |value: &Value| value.as_str().unwrap().encode_utf16().count();
        assert!(length(&WebhookFormat::Discord.body(&text, Value::Null)["content"]) <= 2000);
        let slack = WebhookFormat::Slack.body(&text, Value::Null);
        assert!(
            slack["blocks"]
                .as_array()
                .unwrap()
                .iter()
                .all(|block| length(&block["text"]["text"]) <= 3000)
        );
        assert!(WebhookFormat::Teams.body(&text, Value::Null).to_string().len() < 28_000);
    }
}

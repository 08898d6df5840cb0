//! A site's robots.txt.
//!
//! RFC 9309 compares paths after bringing their percent-encoding to one form, which the parser does
//! not. So both its rules and the addresses are brought to that form first.

use std::time::Duration;

use texting_robots::Robot;

use super::address::Address;
use crate::sources::encoding::decode;

/// How many bytes of the file are read.
const LIMIT: usize = 512 << 10;

/// The parser fails on a rule with hundreds of stars. A ban is cut after this many, and a
/// permission with more is left out.
const MOST_STARS: usize = 20;

/// What a site allows relflow.
pub struct Robots {
    rules: Robot,
    delay: Option<f32>,
}

impl Robots {
    /// Reads the file. Fails with the cause.
    pub fn parse(file: &[u8]) -> Result<Self, String> {
        let text = decode(&file[..file.len().min(LIMIT)], Some(encoding_rs::UTF_8));
        let lines: Vec<_> = text.split(['\r', '\n']).map(plain_line).collect();
        let read = |lines: &[String]| {
            Robot::new("relflow", lines.join("\n").as_bytes()).map_err(|cause| cause.to_string())
        };
        // To the parser a delay ends a list of agents, which by the standard only a rule does.
        let is_delay = |line: &&String| line.trim_start().to_lowercase().starts_with("crawl-delay");
        let rules: Vec<_> = lines.iter().filter(|line| !is_delay(line)).cloned().collect();
        Ok(Self { rules: read(&rules)?, delay: read(&lines)?.delay })
    }

    /// Whether `address` may be fetched.
    pub fn allow(&self, address: &Address) -> bool {
        let path = in_one_form(&address.0[url::Position::BeforePath..url::Position::AfterQuery]);
        // A rule escapes these two when it means the characters themselves.
        self.rules.allowed(&path.replace('*', "%2A").replace('$', "%24"))
    }

    /// The pause that is asked for between requests.
    pub fn delay(&self) -> Option<Duration> {
        Duration::try_from_secs_f32(self.delay?).ok()
    }
}

fn plain_line(line: &str) -> String {
    let line = line.split('#').next().unwrap_or_default();
    let Some((key, value)) = line.split_once(':') else { return line.into() };
    match (&*key.trim().to_lowercase(), value.trim()) {
        // An empty rule says nothing, but still ends the list of agents before it.
        ("allow" | "disallow", "") => "Allow: /robots.txt".into(),
        ("allow", path) if path.matches('*').count() > MOST_STARS => "Allow: /robots.txt".into(),
        ("allow" | "disallow", path) => {
            let end = path.match_indices('*').nth(MOST_STARS).map_or(path.len(), |(at, _)| at);
            let (path, anchor) =
                path[..end].strip_suffix('$').map_or((&path[..end], ""), |path| (path, "$"));
            format!("{key}: {}{anchor}", in_one_form(path).replace('$', "%24"))
        }
        // Only the name counts, and not a version after it.
        ("user-agent", agent) => {
            format!("{key}: {}", agent.split(['/', ' ']).next().unwrap_or(agent))
        }
        _ => line.into(),
    }
}

/// `path` with its unreserved characters plain, and all other escapes in capitals.
fn in_one_form(path: &str) -> String {
    let mut plain = String::new();
    let mut rest = path.as_bytes();
    while let Some((&first, after)) = rest.split_first() {
        let digits =
            after.get(..2).filter(|two| first == b'%' && two.iter().all(u8::is_ascii_hexdigit));
        let escaped = digits.and_then(|hex| u8::from_str_radix(str::from_utf8(hex).ok()?, 16).ok());
        let byte = escaped.unwrap_or(first);
        rest = if escaped.is_some() { &after[2..] } else { after };
        let is_unreserved = byte.is_ascii_alphanumeric() || b"-._~".contains(&byte);
        // An escaped slash or star is not the same as a plain one.
        if is_unreserved || (escaped.is_none() && b":/?#[]@!$&()*+,;=".contains(&byte)) {
            plain.push(byte.into());
        } else {
            plain += &format!("%{byte:02X}");
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(file: &str, path: &str) -> bool {
        let address = Address::try_from(format!("http://example.org{path}")).unwrap();
        Robots::parse(file.as_bytes()).unwrap().allow(&address)
    }

    #[test]
    fn a_rule_holds_however_it_or_the_address_is_escaped() {
        for (rule, path) in [
            ("/café", "/caf%c3%a9/menu"),
            ("/caf%c3%a9", "/café"),
            ("/%7Eann", "/~ann/"),
            ("/~ann", "/%7eann/"),
            ("/a b", "/a%20b"),
            ("/*.pdf$", "/%41.pdf"),
            ("/a%2Ab", "/a*b"),
            ("/a%24", "/a$b"),
            ("/a$b", "/a$b"),
        ] {
            assert!(!allows(&format!("User-agent: *\nDisallow: {rule}"), path), "{rule} {path}");
        }
        assert!(allows("User-agent: *\nDisallow: /a%2Fb", "/a/b"));
    }

    #[test]
    fn neither_a_delay_nor_a_huge_rule_changes_the_other_rules() {
        assert!(!allows(
            "User-agent: relflow\nCrawl-delay: 1\nUser-agent: other\nDisallow: /",
            "/a"
        ));
        assert!(allows(&format!("User-agent: *\nDisallow: /{}", "x*".repeat(300)), "/a"));
    }

    #[test]
    fn an_empty_rule_neither_allows_nor_forbids_but_ends_its_group() {
        assert!(!allows("User-agent: *\nDisallow: /\nDisallow:", "/a"));
        assert!(allows(
            "\u{feff}User-agent: relflow/0.1\nDisallow:\nUser-agent: *\nDisallow: /",
            "/a"
        ));
        assert!(!allows("User-agent: other\nDisallow:\nUser-agent: *\nDisallow: /", "/a"));
    }
}

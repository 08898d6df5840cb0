//! The web console's files, which are part of the binary.

use axum::http::header;
use axum::response::{IntoResponse, Response};

/// The page may load only its own scripts and styles, ask only its own server, and make no markup
/// from strings.
pub const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

macro_rules! embedded {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../console/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embedded![
    "address.js",
    "answers.css",
    "api.js",
    "chart.js",
    "csv.js",
    "dom.js",
    "evidence.js",
    "facts.js",
    "failures.js",
    "feeds.js",
    "findings.js",
    "forms.js",
    "icon.svg",
    "index.html",
    "labels.js",
    "main.js",
    "narrow.css",
    "neighbourhood.js",
    "network.js",
    "notice.js",
    "parts.js",
    "place.js",
    "pulse.js",
    "style.css",
    "teach/desk.js",
    "teach/keys.js",
    "teach/lessons.js",
    "teach/question.js",
    "views/briefing.js",
    "views/changes.js",
    "views/clusters.js",
    "views/connections.js",
    "views/documents.js",
    "views/facts.js",
    "views/graph.js",
    "views/name.js",
    "views/pair.js",
    "views/relations.js",
    "views/search.js",
    "views/start.js",
    "views/status.js",
    "views/teach.js",
    "views/watchlist.js"
];

/// The file at `path`, if that is the console's. These hold no data, so they need no token.
pub fn file(path: &str) -> Option<Response> {
    let name = if path == "/" { "index.html" } else { path.strip_prefix("/console/")? };
    let (_, content) = FILES.iter().find(|file| file.0 == name)?;
    let kind = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some(
        ([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "no-cache")], *content)
            .into_response(),
    )
}

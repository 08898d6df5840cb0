//! The Action API of MediaWiki, which its source and its search share.

use serde_json::Value;

use super::address::Address;
use super::client::{ApiCall, Web};
use super::reply::failure;
use crate::error::Result;

/// The API of the English Wikipedia.
pub fn wikipedia() -> Address {
    Address("https://en.wikipedia.org/w/api.php".parse().expect("a valid address"))
}

/// Calls the API, whose errors come with status 200.
pub fn call(web: &Web, api: &Address, parameters: &[(&str, &str)]) -> Result<Value> {
    // With `maxlag`, a wiki that is overloaded says so instead of answering.
    let common = [("format", "json"), ("formatversion", "2"), ("maxlag", "5")];
    let reply = web.call(
        &api.with(&common).with(parameters),
        ApiCall { is_wiki: true, ..ApiCall::default() },
    )?;
    if let Some(code) = reply["error"]["code"].as_str() {
        let info = reply["error"]["info"].as_str().unwrap_or("");
        return Err(failure(api, format_args!("{code}: {info}")));
    }
    if reply["query"].is_null() && reply["parse"].is_null() {
        return Err(failure(api, "this is no MediaWiki API"));
    }
    Ok(reply)
}

/// The address of a page of the wiki, by `curid` or `oldid`.
pub fn link(api: &Address, key: &str, number: u64) -> Option<String> {
    Some(api.join("index.php").ok()?.with(&[(key, &number.to_string())]).link())
}

/// Says why no page can have `title`. The API would take "C#" for "C", and "A|B" for two.
pub fn check_title(title: &str) -> Result<(), String> {
    match title.chars().find(|letter| "#<>[]|{}".contains(*letter) || letter.is_control()) {
        Some(letter) => Err(format!(
            "no page can be called {title:?}, since a title holds no {letter:?}; give the page's own title in `titles`"
        )),
        None => Ok(()),
    }
}

/// The elements of a JSON list, or none.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
